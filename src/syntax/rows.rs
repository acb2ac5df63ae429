//! A text by its rows, which count from zero. A byte order mark is no part of a row.

use std::ops::Range;

pub(crate) struct Rows<'a> {
    text: &'a str,
    /// The first byte of each row, and of the empty one after a last line feed.
    starts: Vec<usize>,
}

impl<'a> Rows<'a> {
    pub fn of(text: &'a str) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let first = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        Self {
            text,
            starts: [first].into_iter().chain(breaks).collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - usize::from(self.starts.last() == Some(&self.text.len()))
    }

    pub fn row_of(&self, byte: usize) -> usize {
        let started = self.starts.partition_point(|&start| start <= byte);
        started.saturating_sub(1)
    }

    /// The bytes of `rows` with their line ends, as far as they exist.
    pub fn span(&self, rows: Range<usize>) -> Range<usize> {
        let start = |row: usize| *self.starts.get(row).unwrap_or(&self.text.len());
        start(rows.start)..start(rows.end)
    }

    /// The row without white space at its end; empty past the end of the text.
    pub fn line(&self, row: usize) -> &'a str {
        self.text[self.span(row..row + 1)].trim_end()
    }
}
