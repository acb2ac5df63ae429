//! A *fold* is changed lines that syntax trees prove to hold nothing new to read.
//!
//! Whatever cannot be proved stays open: a wrong fold hides a line from the reader.

mod imports;
mod layout;
mod moves;
mod repeats;
mod stretches;

pub use self::imports::Origin;
use super::diff::TextDiff;
use super::hunks::Hunk;
use crate::events::{Fold, Stretch};
use crate::syntax::symbols::{Import, Symbols};
use crate::syntax::{Declaration, Language, Layout};

/// A changed file of which both versions parse.
pub struct Parsed<'a> {
    pub diff: &'a TextDiff,
    pub hunks: &'a [Hunk],
    pub trees: &'a FromTrees,
    /// Old and new, where the language has them.
    pub symbols: Option<[&'a Symbols; 2]>,
    /// What is known of an import of the new version.
    pub origin: &'a dyn Fn(&Import) -> Origin,
}

/// What folds need of a file's trees, taken while those are at hand.
pub struct FromTrees {
    outlines: [Vec<Declaration>; 2],
    /// For each hunk, whether it changes only layout.
    is_layout: Vec<bool>,
    indents_matter: bool,
}

impl FromTrees {
    pub(crate) fn of(
        (path, language): (&str, &Language),
        diff: &TextDiff,
        hunks: &[Hunk],
        outlines: [Vec<Declaration>; 2],
    ) -> Self {
        Self {
            outlines,
            is_layout: layout::of_each(path, diff, hunks),
            indents_matter: language.layout == Layout::Indented,
        }
    }
}

/// By row, for the old and the new version of a file, how it is folded if it is a changed one.
type Marks = [Vec<Option<Fold>>; 2];

/// For each hunk of each file, its stretches. A hunk with nothing to say of it has none.
pub fn find(files: &[Parsed<'_>]) -> Vec<Vec<Vec<Stretch>>> {
    let unmarked = |file: &Parsed<'_>| {
        [&file.diff.old, &file.diff.new].map(|text| vec![None; text.lines().count() + 1])
    };
    let mut marks: Vec<Marks> = files.iter().map(unmarked).collect();
    let moved = moves::mark(files, &mut marks);
    for (file, marks) in files.iter().zip(&mut marks) {
        imports::mark(file, &moved, marks);
    }
    let of_file = |(file, marks): (&Parsed<'_>, &Marks)| stretches::of_each(file, marks);
    let mut all: Vec<Vec<Vec<Stretch>>> = files.iter().zip(&marks).map(of_file).collect();
    repeats::add(files, &mut all);
    all
}
