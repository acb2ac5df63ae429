//! Facts that take more than one file, and what the rest of a change makes of each file's signals.
//!
//! Each fact sits on a changed line and names the other place. Where a name could mean something
//! else, or a search has no answer, there is no fact.

mod callers;
mod duplicates;
mod hidden;
mod imports;
mod moved;
mod removed;
mod repeated;
mod unused;
mod users;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use super::draft::{Note, presentable};
use super::{Draft, Kind};
use crate::change::diff::{Replacement, TextDiff};
use crate::change::hunks::Hunk;
use crate::events::Location;
use crate::names::{File, Limit, Names};
use crate::repo_path::RepoPath;
use crate::syntax::symbols::{Definition, Symbols};

/// Both versions of a changed file. One that is absent is empty.
pub struct Versions {
    pub old: Rc<File>,
    pub new: Rc<File>,
    /// Whether the old path is gone, by deletion or by a rename.
    pub has_left: bool,
    pub diff: TextDiff,
    pub hunks: Vec<Hunk>,
}

pub struct Changed {
    pub draft: Draft,
    /// Absent when the change is past the limit of what is compared.
    pub versions: Option<Versions>,
    /// Why a fact about it may be missing, each as a sentence.
    pub gaps: Vec<String>,
}

/// The work tree, for what no snapshot shows.
pub struct OnDisk<'a> {
    pub root: &'a Path,
    pub is_agents: &'a dyn Fn(&RepoPath) -> bool,
}

pub fn examine(files: &mut [Changed], names: &Names<'_>, disk: &OnDisk<'_>) {
    let compared = files
        .iter()
        .enumerate()
        .filter_map(|(at, file)| Some((at, file.versions.as_ref()?)));
    let subjects: Vec<Subject<'_>> = compared
        .map(|(at, versions)| Subject::new(at, versions))
        .collect();
    for it in subjects.iter().filter(|it| !it.new.text.is_empty()) {
        names.know(&it.new);
    }
    let search = Search::new(names, &subjects);
    // All are planned before any is run, so that one pass over the cache answers them.
    let plans = [
        removed::plan,
        callers::plan,
        imports::plan,
        unused::plan,
        duplicates::plan,
    ];
    let mut checks = Vec::new();
    for plan in plans {
        checks.extend(subjects.iter().flat_map(|subject| {
            plan(&search, subject)
                .into_iter()
                .map(move |it| (subject, it))
        }));
    }
    let mut told = BTreeSet::new();
    for (subject, Check { about, run }) in checks {
        match run() {
            Ok(note) => {
                // One place is named once for one sort of fact, however many changes lead to it.
                let is_news = |it: &Note| {
                    it.kind == Kind::ImportUnresolved
                        || it.kind == Kind::CodeDuplicated
                        || it
                            .other
                            .clone()
                            .is_none_or(|other| told.insert((it.kind, other, it.decisive)))
                };
                subject.notes.borrow_mut().extend(note.filter(is_news));
            }
            Err(Limit::Short) => {}
            Err(limit) => subject.gaps.borrow_mut().push(presentable(&format!(
                "Nothing is said of `{about}`: {limit}."
            ))),
        }
    }
    let found: Vec<_> = subjects
        .into_iter()
        .map(|it| (it.at, it.notes.take(), it.gaps.take()))
        .collect();
    for (at, notes, gaps) in found {
        files[at].draft.notes.extend(notes);
        files[at].gaps.extend(gaps);
    }
    moved::excuse(files, names);
    hidden::judge_rules(files, disk);
    repeated::fold(files);
}

/// A changed file, and what has been found about it.
struct Subject<'a> {
    at: usize,
    versions: &'a Versions,
    notes: RefCell<Vec<Note>>,
    gaps: RefCell<Vec<String>>,
}

struct Search<'a> {
    names: &'a Names<'a>,
    subjects: &'a [Subject<'a>],
    /// What the changed files defined and no longer do, by name and by likeness.
    removed_names: HashSet<&'a str>,
    removed_likenesses: HashSet<u64>,
}

impl<'a> Search<'a> {
    fn new(names: &'a Names<'a>, subjects: &'a [Subject<'a>]) -> Self {
        let removed: Vec<&Definition> = subjects
            .iter()
            .flat_map(|it| it.versions.removed())
            .collect();
        Self {
            names,
            subjects,
            removed_names: removed.iter().map(|it| &*it.name).collect(),
            removed_likenesses: removed
                .iter()
                .filter_map(|it| Some(it.likeness.as_ref()?.hash))
                .collect(),
        }
    }

    fn changed(&self, file: &File) -> Option<&'a Subject<'a>> {
        self.subjects.iter().find(|it| it.new.path == file.path)
    }
}

/// One question about one name.
struct Check<'a> {
    about: String,
    run: Box<dyn FnOnce() -> Result<Option<Note>, Limit> + 'a>,
}

impl<'a> Check<'a> {
    fn new(
        about: impl Into<String>,
        run: impl FnOnce() -> Result<Option<Note>, Limit> + 'a,
    ) -> Self {
        let (about, run) = (about.into(), Box::new(run));
        Self { about, run }
    }
}

impl std::ops::Deref for Subject<'_> {
    type Target = Versions;

    fn deref(&self) -> &Versions {
        self.versions
    }
}

impl<'a> Subject<'a> {
    fn new(at: usize, versions: &'a Versions) -> Self {
        let (notes, gaps) = Default::default();
        Self {
            at,
            versions,
            notes,
            gaps,
        }
    }
}

impl Versions {
    /// Old and new, if both parse.
    pub fn symbols(&self) -> Option<[&Symbols; 2]> {
        Some([self.old.symbols()?, self.new.symbols()?])
    }

    /// The definitions whose names the old version lacks.
    fn added(&self) -> Vec<&Definition> {
        self.symbols()
            .map_or(Vec::new(), |[old, new]| lacking(new, old))
    }

    fn removed(&self) -> Vec<&Definition> {
        self.symbols()
            .map_or(Vec::new(), |[old, new]| lacking(old, new))
    }

    /// Whether the new definition `is` stands just where `was` stood.
    fn is_rename(&self, was: &Definition, is: &Definition) -> bool {
        let replacements = &self.diff.replacements;
        let lines = replacements.get(replacements.partition_point(|it| it.old.end <= was.row));
        let is_in_place = |it: &Replacement| {
            it.old.len() == it.new.len() && is.row + it.old.start == was.row + it.new.start
        };
        (is.sort, &is.owner) == (was.sort, &was.owner) && lines.is_some_and(is_in_place)
    }

    /// The line at which the change first touches `rows` of the new version.
    fn line_of_change(&self, rows: &Range<usize>) -> Option<u32> {
        let mut touching = self
            .diff
            .replacements
            .iter()
            .filter(|it| it.new.end.max(it.new.start + 1) > rows.start);
        let row = touching
            .next()
            .map(|it| it.new.start.max(rows.start))
            .filter(|row| rows.contains(row));
        Some(row.unwrap_or(rows.start) as u32 + 1)
    }
}

fn lacking<'s>(symbols: &'s Symbols, others: &Symbols) -> Vec<&'s Definition> {
    let known: HashSet<_> = others
        .definitions
        .iter()
        .map(|it| (&it.name, &it.owner))
        .collect();
    symbols
        .definitions
        .iter()
        .filter(|it| !known.contains(&(&it.name, &it.owner)))
        .collect()
}

fn location(file: &File, row: usize) -> Location {
    Location {
        path: file.path.clone(),
        line: row as u32 + 1,
    }
}

/// A note that names the first of `places`, where `text` has `{}`, and counts the others.
fn note_about(
    kind: Kind,
    line: Option<u32>,
    text: &str,
    mut places: Vec<Location>,
) -> Option<Note> {
    places.dedup();
    let first = places.first()?;
    let others = match places.len() - 1 {
        0 => String::new(),
        more => format!(" (and {})", crate::text::count(more, "more place")),
    };
    let (before, after) = text.rsplit_once("{}")?;
    Some(Note {
        other: Some(first.clone()),
        ..Note::new(kind, line, &format!("{before}{first}{after}{others}"))
    })
}
