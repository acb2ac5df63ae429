//! Which recorded folds hold in a verdict, and what they leave to read.

use super::{FileRow, HunkRow, Reason};
use crate::events::{Fold, Stretch};
use crate::text::{self, count};

/// Fewer folded lines go unmentioned, unless they are half of a file's change.
const NOTABLE_LINES: usize = 30;

/// The rows of a hunk: one for each stretch. What is flagged or has a reason stays open.
pub(super) fn rows(whole: HunkRow, stretches: &[Stretch], reasons: &[Reason]) -> Vec<HunkRow> {
    let row = |(nth, stretch): (usize, &Stretch)| {
        let is_on_it = |reason: &Reason| {
            reason
                .line
                .is_some_and(|line| (stretch.line..=stretch.end_line).contains(&line))
        };
        HunkRow {
            // The first keeps the hunk's own.
            id: if nth == 0 {
                whole.id.clone()
            } else {
                text::digest(format!("{} {nth}", whole.id), whole.id.len())
            },
            line: stretch.line,
            end_line: stretch.end_line,
            added: stretch.added,
            removed: stretch.removed,
            fold: stretch.fold.filter(|_| !reasons.iter().any(is_on_it)),
            repeats: stretch.repeats,
            ..whole.clone()
        }
    };
    let rows: Vec<HunkRow> = stretches.iter().enumerate().map(row).collect();
    match !whole.flagged && rows.iter().any(|it| it.fold.is_some()) {
        true => rows,
        false => vec![HunkRow {
            repeats: stretches.first().and_then(|it| it.repeats),
            ..whole
        }],
    }
}

impl Fold {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Moved => "moved",
            Self::Repeat => "repeating an edit",
            Self::Imports => "of imports",
            Self::Layout => "of layout",
        }
    }
}

impl FileRow {
    pub fn folded_lines(&self) -> usize {
        let folded = self.hunks.iter().filter(|hunk| hunk.fold.is_some());
        folded.map(|hunk| hunk.added + hunk.removed).sum()
    }
}

/// "folded: 40 lines moved, 2 of imports", and what is repeated.
pub(super) fn in_words(file: &FileRow) -> Vec<String> {
    let mut sorts: Vec<String> = Vec::new();
    for fold in [Fold::Moved, Fold::Repeat, Fold::Imports, Fold::Layout] {
        let own = file.hunks.iter().filter(|hunk| hunk.fold == Some(fold));
        match own.map(|hunk| hunk.added + hunk.removed).sum() {
            0 => {}
            lines if sorts.is_empty() => {
                sorts.push(format!("{} {}", count(lines, "line"), fold.describe()))
            }
            lines => sorts.push(format!("{lines} {}", fold.describe())),
        }
    }
    let most_repeated = file
        .hunks
        .iter()
        .filter_map(|hunk| Some((hunk.repeats?, hunk.line)))
        .max();
    let repeated =
        most_repeated.map(|(times, line)| format!("the edit at line {line} is made {times} times"));
    let lines = file.folded_lines();
    let is_worth_saying =
        lines >= NOTABLE_LINES || (lines > 0 && 2 * lines >= file.added + file.removed);
    let folded = is_worth_saying.then(|| format!("folded: {}", sorts.join(", ")));
    repeated.into_iter().chain(folded).collect()
}

pub(super) fn aside(hunk: &HunkRow) -> Option<String> {
    let lines = || count(hunk.added + hunk.removed, "line");
    let folded = hunk
        .fold
        .map(|fold| format!("{} {}", lines(), fold.describe()));
    folded.or_else(|| Some(format!("this edit is made {} times", hunk.repeats?)))
}
