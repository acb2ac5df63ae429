//! What can be said about a change without a model.
//!
//! A *signal* is one fact that a reviewer would want pointed out, such as a deleted test. The few
//! that are nearly always worth a look are *decisive*. *Attention* ranks a file from its signals
//! and the size of its change.

pub mod across;
mod additions;
mod draft;
mod expectations;
mod guards;
mod kind;
mod project;
mod ranking;
mod side;
mod signatures;
mod test_suite;
mod unsent;

use crate::change::diff::TextDiff;
use crate::git::Mode;
use crate::{events, filekind, syntax, text};
pub use draft::Draft;
use draft::{Basis, Note};
pub use expectations::{bent_to_pass, changes_expectations, changes_only_tests};
use kind::Kind;
pub use kind::{EXPECTATION_CHANGED, reaches_across};
pub use ranking::DECISIVE;
use side::Side;
pub use unsent::{DISCARDED, REWRITTEN, discarded, of_lockfile, only_adds_snapshots, rewritten};

/// Of one kind in one file. More add nothing but a number.
const MAX_FINDINGS: usize = 500;

#[derive(Clone, Copy)]
pub struct FileChange<'a> {
    pub path: &'a str,
    /// Set for a rename.
    pub old_path: Option<&'a str>,
    /// `None` for an added file.
    pub old_mode: Option<Mode>,
    /// `None` for a deleted file.
    pub new_mode: Option<Mode>,
    /// Not redacted, or an added secret could not be seen.
    pub diff: &'a TextDiff,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    /// The weightiest first.
    pub signals: Vec<Signal>,
    /// Between 0 and 1. A rank, not a probability.
    pub attention: f64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signal {
    pub code: &'static str,
    /// In the new file, from one. For something removed, the line that now stands in its place.
    pub line: Option<u32>,
    /// One short line, redacted.
    pub text: String,
    /// Whether it flags the file whatever Jev says.
    pub decisive: bool,
    pub other: Option<events::Location>,
    /// The lines of the decisive findings of its kind that got no signal of their own.
    pub further: Vec<Option<u32>>,
}

impl From<Signal> for events::Signal {
    fn from(signal: Signal) -> Self {
        Self {
            code: signal.code.into(),
            line: signal.line,
            text: signal.text.into(),
            decisive: signal.decisive,
            other: signal.other,
            further: signal.further,
        }
    }
}

/// What can be said of one file by itself.
pub fn draft(change: &FileChange) -> Draft {
    let sides = Sides::of(change);
    let mut findings = project::find(change, &sides);
    findings.extend(additions::find(&sides));
    findings.extend(test_suite::find(&sides));
    if sides.is_generated() {
        // It is made again from source, where these would be seen.
        findings.retain(|it| it.decisive || !sides.new.is_source());
    } else if sides.new.is_source() && !filekind::is_test(change.path) {
        findings.extend(guards::find(&sides));
        findings.extend(signatures::find(&sides));
    }
    findings.sort_by_key(|finding| (finding.kind, !finding.decisive));
    let groups = findings.chunk_by(|a, b| a.kind == b.kind);
    let kept = groups.flat_map(|group| group.iter().take(MAX_FINDINGS));
    Draft {
        notes: kept.map(|finding| sides.word(finding)).collect(),
        size: ranking::size(&sides),
    }
}

/// A signal before it is worded for a reader.
struct Finding {
    kind: Kind,
    place: Place,
    text: String,
    /// Whether the line itself follows the text.
    quotes_line: bool,
    decisive: bool,
    basis: Basis,
    together: Option<(&'static str, String)>,
}

/// Rows count from zero.
#[derive(Clone, Copy)]
enum Place {
    File,
    Old(usize),
    New(usize),
}

impl Finding {
    fn new(kind: Kind, place: Place, text: impl Into<String>) -> Self {
        Self {
            kind,
            place,
            text: text.into(),
            quotes_line: false,
            decisive: false,
            basis: Basis::Nothing,
            together: None,
        }
    }

    fn quoting(kind: Kind, place: Place, text: &str) -> Self {
        Self {
            quotes_line: true,
            ..Self::new(kind, place, text)
        }
    }

    fn decisive_if(self, decisive: bool) -> Self {
        Self { decisive, ..self }
    }

    fn resting_on(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }

    /// `wording` has `{}` for how many there are.
    fn among(self, wording: &'static str, name: &str) -> Self {
        let together = Some((
            wording,
            format!("`{}`", text::shorten(&draft::presentable(name), 50)),
        ));
        Self { together, ..self }
    }
}

/// The file before and after the change.
struct Sides<'a> {
    old: Side<'a>,
    new: Side<'a>,
    diff: &'a TextDiff,
}

impl<'a> Sides<'a> {
    fn of(change: &FileChange<'a>) -> Self {
        let FileChange { path, diff, .. } = *change;
        let replacements = diff.replacements.iter();
        let (removed, added) = replacements.map(|h| (h.old.clone(), h.new.clone())).unzip();
        Self {
            old: Side::new(change.old_path.unwrap_or(path), &diff.old, removed),
            new: Side::new(path, &diff.new, added),
            diff,
        }
    }

    /// A file cannot become so by saying that it is.
    fn is_generated(&self) -> bool {
        syntax::is_generated(self.new.text)
            && (self.old.text.is_empty() || syntax::is_generated(self.old.text))
    }

    fn word(&self, finding: &Finding) -> Note {
        let (line, quoted) = match finding.place {
            Place::File => (None, None),
            Place::Old(row) => (line_in_place_of(self.diff, row), Some((&self.old, row))),
            Place::New(row) => (Some(row as u32 + 1), Some((&self.new, row))),
        };
        let mut note = Note {
            decisive: finding.decisive,
            basis: finding.basis.clone(),
            together: finding.together.clone(),
            ..Note::new(finding.kind, line, &finding.text)
        };
        if let Some((side, row)) = quoted.filter(|_| finding.quotes_line) {
            let quote = text::shorten(side.redacted_line(row).trim(), 70);
            note.text += &format!(": `{}`", text::one_line(&quote));
        }
        note
    }
}

/// The line of the new file that stands where a row of the old one did. `None` if there is none.
fn line_in_place_of(diff: &TextDiff, old_row: usize) -> Option<u32> {
    let replacements = &diff.replacements;
    let started = replacements.partition_point(|replacement| replacement.old.start <= old_row);
    let row = match replacements[..started].last() {
        None => old_row,
        Some(replacement) if old_row < replacement.old.end => replacement.new.start,
        Some(replacement) => replacement.new.end + old_row - replacement.old.end,
    };
    // Only a row from the last replacement on can lie past the end.
    let count = if started == replacements.len() {
        diff.new.lines().count()
    } else {
        usize::MAX
    };
    Some(row.min(count.checked_sub(1)?) as u32 + 1)
}
