//! `code_duplicated`: a new function repeats another, up to its own name and those of its locals.

use std::rc::Rc;

use super::{Check, Kind, Note, Search, Subject, location};
use crate::filekind;
use crate::names::{File, Limit};
use crate::syntax::symbols::{Definition, Likeness, Reach};

/// Of the files that have all the words of a function, the nearest are compared with it.
const MAX_COMPARED: usize = 20;
/// A shorter method that a supertype asks for is boilerplate.
const MIN_HOOK_ROWS: usize = 12;

pub fn plan<'a>(search: &'a Search<'a>, subject: &'a Subject<'a>) -> Vec<Check<'a>> {
    let check = |definition: &'a Definition| {
        let likeness = definition
            .likeness
            .as_ref()
            .filter(|_| is_shared_code(&subject.new, definition))?;
        // One that was only moved or renamed repeats no more than it did.
        if search.removed_likenesses.contains(&likeness.hash) {
            return None;
        }
        search.names.expect(&likeness.words);
        Some(Check::new(definition.title(), move || {
            original(search, subject, definition, likeness)
        }))
    };
    subject.added().into_iter().filter_map(check).collect()
}

/// Tests repeat themselves to be read alone, and a supertype may leave no choice.
fn is_shared_code(file: &File, definition: &Definition) -> bool {
    let path = file.path.as_str();
    let is_sample = path
        .split('/')
        .any(|part| filekind::is_among(part, "examples example templates migrations versions"));
    let is_hook = definition.reach == Reach::Implicit
        && definition.owner.is_some()
        && definition.rows.len() < MIN_HOOK_ROWS;
    let is_test = filekind::is_test(path)
        || file
            .symbols()
            .is_none_or(|it| it.is_test_row(definition.row));
    !(is_test || is_sample || is_hook || filekind::is_in_tool_folder(path) || file.is_generated())
}

fn is_like(definition: &Definition, likeness: &Likeness) -> bool {
    definition
        .likeness
        .as_ref()
        .is_some_and(|it| it.hash == likeness.hash)
}

fn original(
    search: &Search<'_>,
    subject: &Subject<'_>,
    copy: &Definition,
    likeness: &Likeness,
) -> Result<Option<Note>, Limit> {
    let own = &subject.new;
    let mut holders = search.names.holders(&likeness.words)?;
    holders.retain(|path| filekind::is_source(path.as_str()) && !filekind::is_test(path.as_str()));
    let shared = |path: &str| {
        path.split('/')
            .zip(own.path.as_str().split('/'))
            .take_while(|(a, b)| a == b)
            .count()
    };
    holders.sort_by_key(|path| std::cmp::Reverse(shared(path.as_str())));
    let (mut limit, mut compared) = (None, 0);
    let reach = 2 * own.bytes_of(copy.rows.clone()).len();
    for path in &holders {
        let may_hold_it = |file: &Rc<File>| {
            file.family == own.family && has_together(file, &likeness.words, reach)
        };
        let Some(file) = search.names.file(path)?.filter(may_hold_it) else {
            continue;
        };
        compared += 1;
        if compared > MAX_COMPARED {
            return Err(Limit::Alike(MAX_COMPARED));
        }
        let definitions = search.names.symbols(&file).map_err(|why| limit = Some(why));
        let edited = search.changed(&file);
        // Of two new ones, the later repeats the earlier.
        let is_earlier = |it: &Definition| {
            edited.is_none_or(|other| {
                (path, it.row) < (&own.path, copy.row)
                    || !other.added().iter().any(|new| new.row == it.row)
            })
        };
        let mut all = definitions
            .ok()
            .flatten()
            .into_iter()
            .flat_map(|it| &it.definitions);
        // Go keeps one function of a name for each platform.
        let is_variant = |it: &Definition| it.is_same(copy) && file.text.contains("//go:build");
        if let Some(found) = all.find(|it| {
            is_like(it, likeness) && is_earlier(it) && is_shared_code(&file, it) && !is_variant(it)
        }) {
            let (place, title) = (location(&file, found.row), copy.title());
            let text = match found.title() {
                same if same == title => format!("`{title}` is a copy of the one at {place}"),
                other => format!("`{title}` repeats `{other}` at {place}"),
            };
            return Ok(Some(Note {
                other: Some(place),
                ..Note::new(Kind::CodeDuplicated, Some(copy.row as u32 + 1), &text)
            }));
        }
    }
    limit.map_or(Ok(None), Err)
}

/// Whether all of `words` stand within `reach` bytes of one place, which spares most parsing.
fn has_together(file: &File, words: &str, reach: usize) -> bool {
    let places: Vec<Vec<usize>> = words.split(' ').map(|word| file.places(word)).collect();
    let is_near = |others: &Vec<usize>, at: usize| {
        let first = others.partition_point(|&it| it + reach < at);
        others.get(first).is_some_and(|&it| it <= at + reach)
    };
    let mut rarest = places
        .iter()
        .min_by_key(|it| it.len())
        .into_iter()
        .flatten();
    rarest.any(|&at| places.iter().all(|others| is_near(others, at)))
}
