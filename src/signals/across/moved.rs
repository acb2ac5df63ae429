//! Takes back what one file's change seemed to say, where another file's explains it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::{Changed, Kind, Note, Versions};
use crate::filekind;
use crate::names::links::is_distinctive;
use crate::names::modules::stem_of;
use crate::names::{Audience, File, Names, words};
use crate::signals::draft::Basis;
use crate::signals::test_suite;
use crate::syntax::symbols::Role;

/// A shorter line could be any test's.
const TELLING_BYTES: usize = 12;

/// What the whole change adds and removes.
#[derive(Default)]
struct Traffic<'a> {
    /// Each line, with the files that it came to and the declarations that it came into.
    added: HashMap<&'a str, Vec<(usize, &'a str)>>,
    removed: HashMap<&'a str, Vec<usize>>,
    new_tests: HashSet<String>,
    new_names: HashSet<&'a str>,
    /// Modules and definitions of shipped code that no changed file has any more.
    lost_modules: HashSet<&'a str>,
    lost_names: HashSet<&'a str>,
    /// Names of any sort that a file of shipped code no longer has, and that came to no other.
    lost_words: HashSet<&'a str>,
    /// Those in the strings and markup on the changed lines of shipped code.
    reworded: HashSet<&'a str>,
}

pub fn excuse(files: &mut [Changed], names: &Names<'_>) {
    let notes: Vec<Vec<Note>> = files
        .iter_mut()
        .map(|it| std::mem::take(&mut it.draft.notes))
        .collect();
    let has_basis = notes
        .iter()
        .flatten()
        .any(|it| !matches!(it.basis, Basis::Nothing));
    let has_lost_tests = notes
        .iter()
        .flatten()
        .any(|it| it.kind == Kind::TestRemoved);
    let mut traffic = if has_basis {
        Traffic::of(files)
    } else {
        Traffic::default()
    };
    traffic
        .lost_names
        .iter()
        .chain(&traffic.lost_words)
        .filter(|_| has_lost_tests)
        .for_each(|&word| names.expect(word));
    let mut kept = Vec::new();
    for (at, notes) in notes.into_iter().enumerate() {
        let Some(versions) = &files[at].versions else {
            kept.push(notes);
            continue;
        };
        let revise = |note: Note| match &note.basis {
            Basis::AddedLine(line) => {
                let sources = traffic.removed.get_mut(line.as_str());
                let has_moved = sources
                    .and_then(|it| Some(it.swap_remove(it.iter().position(|&from| from != at)?)));
                has_moved.is_none().then_some(note)
            }
            Basis::RemovedLine(line) => {
                (!traffic.still_applies(line, (at, versions), note.decisive)).then_some(note)
            }
            Basis::Test { name, body } if traffic.has_test(name, body, at) => None,
            Basis::Test { name, body } => Some(
                match traffic.lost_subject(body, versions.old.path.as_str(), names) {
                    Some(lost) => retired(&note, name, lost),
                    None => note,
                },
            ),
            Basis::Assertions(lines) => {
                let is_about_what_went =
                    |line: &String| words(line).any(|word| traffic.lost_words.contains(word));
                (!lines.iter().any(is_about_what_went)).then_some(note)
            }
            // A message that the code words anew is read there.
            Basis::Wording(words) => (words.is_empty()
                || !words.iter().all(|it| traffic.reworded.contains(&**it)))
            .then_some(note),
            Basis::PublicName(name) => {
                let has_moved = traffic.new_names.contains(name.as_str());
                (!has_moved
                    && !is_program(&versions.old)
                    && names.audience(&versions.old) != Ok(Audience::Project))
                .then_some(note)
            }
            Basis::Nothing | Basis::IgnoreRule(_) => Some(note),
        };
        kept.push(notes.into_iter().filter_map(revise).collect());
    }
    for (file, notes) in files.iter_mut().zip(kept) {
        file.draft.notes = notes;
    }
}

impl<'a> Traffic<'a> {
    fn of(files: &'a [Changed]) -> Self {
        let (mut traffic, mut surviving, mut deleted) =
            (Self::default(), HashSet::new(), Vec::new());
        for (at, it) in files
            .iter()
            .enumerate()
            .filter_map(|(at, file)| Some((at, file.versions.as_ref()?)))
        {
            // A line that is quoted in a manual has not moved there.
            if filekind::is_docs(it.new.path.as_str()) {
                continue;
            }
            for hunk in &it.hunks {
                let symbol = hunk
                    .symbol
                    .as_deref()
                    .and_then(|it| it.rsplit('.').next())
                    .unwrap_or_default();
                for lines in &hunk.replacements {
                    lines.new.clone().for_each(|row| {
                        traffic
                            .added
                            .entry(it.new.line(row))
                            .or_default()
                            .push((at, symbol))
                    });
                    lines.old.clone().for_each(|row| {
                        traffic
                            .removed
                            .entry(it.old.line(row))
                            .or_default()
                            .push(at)
                    });
                }
            }
            traffic
                .new_tests
                .extend(test_suite::added_names(it.new.path.as_str(), &it.diff));
            traffic
                .new_names
                .extend(it.added().into_iter().map(|it| &*it.name));
            if filekind::is_source(it.old.path.as_str()) && !filekind::is_test(it.old.path.as_str())
            {
                let is_shipped = |row| it.old.symbols().is_some_and(|old| !old.is_test_row(row));
                let removed = it.removed().into_iter().filter(|it| is_shipped(it.row));
                traffic.lost_names.extend(removed.map(|it| &*it.name));
                deleted.extend(it.new.text.is_empty().then_some(it));
                for lines in &it.diff.replacements {
                    traffic
                        .reworded
                        .extend(texts_on(&it.old, &lines.old).chain(texts_on(&it.new, &lines.new)));
                }
                let kept: HashSet<&str> = words(&it.new.text).collect();
                traffic.lost_words.extend(
                    words(&it.old.text).filter(|word| is_distinctive(word) && !kept.contains(word)),
                );
                surviving.extend(
                    it.new
                        .symbols()
                        .iter()
                        .flat_map(|it| &it.definitions)
                        .map(|it| &*it.name),
                );
            }
        }
        for word in traffic.added.keys().flat_map(|line| words(line)) {
            traffic.lost_words.remove(word);
        }
        traffic.lost_names.retain(|name| !surviving.contains(name));
        deleted.retain(|it| {
            !it.removed()
                .iter()
                .any(|it| traffic.new_names.contains(&*it.name))
        });
        traffic
            .lost_modules
            .extend(deleted.iter().map(|it| own_stem(it.old.path.as_str())));
        traffic
    }

    /// Whether a check that left the file at `at` came to another.
    ///
    /// For a check on access, the file must also name the function that it came into. Otherwise a
    /// new route with the same check would hide that an old one lost it.
    fn still_applies(
        &self,
        line: &str,
        (at, versions): (usize, &Versions),
        guards_access: bool,
    ) -> bool {
        let mut arrivals = self
            .added
            .get(line)
            .into_iter()
            .flatten()
            .filter(|(to, _)| *to != at);
        arrivals.any(|(_, symbol)| {
            !guards_access || (!symbol.is_empty() && !versions.new.places(symbol).is_empty())
        })
    }

    /// Whether most of a test that left the file at `at` came to another, or the test itself did.
    fn has_test(&self, name: &str, body: &str, at: usize) -> bool {
        let lines: Vec<&str> = body
            .lines()
            .skip(1)
            .map(str::trim)
            .filter(|line| line.len() > TELLING_BYTES)
            .collect();
        let has_arrived = |line: &&&str| {
            self.added
                .get(**line)
                .is_some_and(|it| it.iter().any(|(to, _)| *to != at))
        };
        let arrived = lines.iter().filter(has_arrived).count();
        self.new_tests.contains(name) || (lines.len() >= 3 && arrived + 1 >= lines.len())
    }

    /// The code that a deleted test was about, if that is gone from the whole repository too.
    fn lost_subject<'t>(&self, body: &'t str, path: &'t str, names: &Names<'_>) -> Option<&'t str> {
        let is_lost = |word: &&str| match body.contains(&format!("{word}(")) {
            true => self.lost_names.contains(word) || self.lost_words.contains(word),
            false => self.lost_names.contains(word) && is_distinctive(word),
        };
        let is_nowhere = |word: &&str| {
            let uses = |file: &Rc<File>| {
                let path = file.path.as_str();
                filekind::is_source(path)
                    && !filekind::is_test(path)
                    && (file.symbols().is_none()
                        || file
                            .mentions(word)
                            .iter()
                            .any(|it| it.role != Role::Comment))
            };
            names
                .files_with(word, word)
                .is_ok_and(|files| !files.iter().any(uses))
        };
        let module = Some(tested_stem(path)).filter(|it| self.lost_modules.contains(it));
        module.or_else(|| words(body).filter(is_lost).find(is_nowhere))
    }
}

/// Whether the file is run rather than imported.
fn is_program(file: &File) -> bool {
    file.text.starts_with("#!") || file.text.contains("__name__ == ")
}

fn retired(note: &Note, test: &str, lost: &str) -> Note {
    let wording = "{} tests were deleted with the code that they tested";
    Note {
        together: note.together.clone().map(|(_, name)| (wording, name)),
        ..Note::new(
            Kind::TestRetired,
            note.line,
            &format!("test `{test}` was deleted along with `{lost}`"),
        )
    }
}

/// The words in strings on `rows`, outside tests.
fn texts_on<'f>(file: &'f File, rows: &Range<usize>) -> impl Iterator<Item = &'f str> + use<'f> {
    let is_text = move |word: &&str| {
        let byte = file.byte_of(word);
        file.symbols().is_some_and(|it| {
            it.mention_at(byte).role == Role::Text && !it.is_test_row(file.row_of(byte))
        })
    };
    words(&file.text[file.bytes_of(rows.clone())]).filter(is_text)
}

/// A Go file's own name, where its module is its folder.
fn own_stem(path: &str) -> &str {
    filekind::file_name(path)
        .strip_suffix(".go")
        .unwrap_or(stem_of(path))
}

/// `cart` for `test_cart.py`, `cart_test.go` and `cart.spec.ts`.
fn tested_stem(path: &str) -> &str {
    let stem = filekind::file_name(path)
        .split('.')
        .next()
        .unwrap_or_default();
    stem.trim_start_matches("test_")
        .trim_end_matches("_test")
        .trim_end_matches("_spec")
}
