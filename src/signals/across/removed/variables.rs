//! A variable of the environment that no code reads any more, and that is still set or described.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::writing;
use crate::filekind;
use crate::names::{File, Limit, Names};
use crate::privacy::pattern::Pattern;
use crate::signals::across::{Check, Kind, Note, Search, Subject, note_about};
use crate::signals::line_in_place_of;

static READ: Pattern = Pattern::new(
    r#"(?x) (?: \benv\. | (?: \benv\[ | environ\[ | (?:environ\.get|[gG]etenv|LookupEnv|env::var(?:_os)?)\( )["'] )
    ([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\b"#,
);
/// Other programs read these too.
static SHARED: Pattern =
    Pattern::new(r"^(?:NODE|GITHUB|XDG|AWS|GIT|NO|FORCE|HTTPS?|CARGO|RUST|PYTHON)_");

pub fn plan<'a>(search: &'a Search<'a>, subject: &'a Subject<'a>) -> Vec<Check<'a>> {
    let old = &subject.versions.old;
    if filekind::is_test(old.path.as_str()) {
        return Vec::new();
    }
    let mut dropped: BTreeMap<&str, usize> = BTreeMap::new();
    for lines in subject
        .diff
        .replacements
        .iter()
        .filter(|it| !it.old.is_empty())
    {
        let bytes = old.bytes_of(lines.old.clone());
        let text = &old.text[bytes.clone()];
        for at in READ.ranges(text) {
            dropped
                .entry(&text[at.clone()])
                .or_insert(old.row_of(bytes.start + at.start));
        }
    }
    dropped.retain(|name, _| !SHARED.is_match(name) && subject.new.places(name).is_empty());
    let check = |(name, row): (&'a str, usize)| {
        search.names.expect(name);
        Check::new(name, move || {
            left(search.names, name, line_in_place_of(&subject.diff, row))
        })
    };
    dropped.into_iter().map(check).collect()
}

fn left(names: &Names<'_>, name: &str, line: Option<u32>) -> Result<Option<Note>, Limit> {
    let mut files = Vec::new();
    for path in names
        .holders(name)?
        .iter()
        .filter(|it| !filekind::is_test(it.as_str()))
    {
        files.extend(names.file(path)?);
    }
    // A script or a template may read it itself.
    let forms = [format!("${name}"), format!("${{{name}")];
    let expands_it = |file: &Rc<File>| {
        !filekind::is_docs(file.path.as_str()) && forms.iter().any(|it| file.text.contains(it))
    };
    if files.iter().any(expands_it) {
        return Ok(None);
    }
    files.retain(|file| !file.places(name).is_empty());
    files
        .iter()
        .try_for_each(|file| names.symbols(file).map(drop))?;
    let text = format!("no code names `{name}` any more, but {{}} still does");
    Ok(note_about(
        Kind::ReferenceLeft,
        line,
        &text,
        writing::naming(&files, name),
    ))
}
