//! Cuts a file's change into what each model is asked about, and what its answers are cached by.
//!
//! Jev gets a *part*: one hunk as a patch. The reviewer gets a *passage*: the hunks of one
//! declaration, with all of that declaration. One that is too long is divided, and never clipped.

use std::ops::Range;

use crate::change::diff::Line;
use crate::change::hunks::{Hunk, Window};
use crate::change::sections::RedactedDiff;
use crate::change::{ChangedFile, Reading};
use crate::events::Seq;
use crate::privacy::Redacted;

/// A row's number, sign and line feed.
const ROW_OVERHEAD: usize = 7;

pub struct Part {
    /// Absent when no line changed.
    pub hunk: Option<usize>,
    pub symbol: Option<Redacted>,
    pub patch: Redacted,
    /// The prompts behind it.
    pub causes: Vec<Seq>,
}

#[derive(Default)]
pub struct Passage {
    pub hunks: Range<usize>,
    /// What changed besides lines. Only a file's first passage has that.
    pub header: Redacted,
    pub symbols: Vec<Redacted>,
    pub rows: Vec<Line<Redacted>>,
    /// For each row, the line of the file at which a finding on it stands.
    pub lines: Vec<Option<u32>>,
    pub causes: Vec<Seq>,
}

impl Passage {
    pub fn bytes(&self) -> usize {
        let rows = self.rows.iter().map(|row| row.text.len() + ROW_OVERHEAD);
        self.header.len() + rows.sum::<usize>()
    }
}

pub struct Material<'a> {
    pub file: &'a ChangedFile,
    pub reading: &'a Reading,
    pub redacted: &'a RedactedDiff<'a>,
    pub hunks: &'a [Hunk],
    /// The prompts behind each hunk, and behind the whole file.
    pub causes: &'a [Vec<Seq>],
    pub files_causes: &'a [Seq],
    /// The most bytes in one part or passage.
    pub room: usize,
}

impl Material<'_> {
    pub fn parts(&self) -> Vec<Part> {
        let windows = Window::narrow(self.hunks, self.row_count());
        let mut parts = Vec::new();
        for (at, section) in self
            .redacted
            .through(self.hunks, &windows)
            .iter()
            .enumerate()
        {
            parts.extend(section.parts(self.room).into_iter().map(|patch| Part {
                hunk: Some(at),
                symbol: self.hunks[at].symbol.clone(),
                patch,
                causes: self.causes[at].clone(),
            }));
        }
        let header = Redacted::from(self.file.header());
        match parts.first_mut() {
            Some(first) => first.patch = Redacted::join([&header, &first.patch], ""),
            None => parts.push(Part {
                hunk: None,
                symbol: None,
                patch: header,
                causes: self.files_causes.to_vec(),
            }),
        }
        parts
    }

    pub fn passages(&self) -> Vec<Passage> {
        let count = self.row_count();
        let windows = Window::wide(self.hunks, count);
        let line = |row: &Line<Redacted>| {
            self.reading
                .line_in_file(row.new_line.min(count as u32).max(1))
        };
        let mut passages = Vec::new();
        for (window, section) in windows
            .iter()
            .zip(self.redacted.through(self.hunks, &windows))
        {
            let hunks = self.hunks[window.hunks.clone()].iter();
            let mut symbols: Vec<Redacted> = hunks.filter_map(|hunk| hunk.symbol.clone()).collect();
            symbols.dedup();
            let mut causes = self.causes[window.hunks.clone()].concat();
            causes.sort_unstable();
            causes.dedup();
            let runs = section.runs(self.room).into_iter();
            let changed = runs.filter(|rows| rows.iter().any(|row| row.sign != ' '));
            passages.extend(changed.map(|rows| Passage {
                hunks: window.hunks.clone(),
                header: Redacted::default(),
                symbols: symbols.clone(),
                lines: rows.iter().map(line).collect(),
                rows,
                causes: causes.clone(),
            }));
        }
        if passages.is_empty() {
            passages.push(Passage {
                causes: self.files_causes.to_vec(),
                ..Passage::default()
            });
        }
        passages[0].header = self.file.header().into();
        passages
    }

    fn row_count(&self) -> usize {
        self.reading.diff.new.split_terminator('\n').count()
    }
}
