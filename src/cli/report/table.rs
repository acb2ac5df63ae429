//! Rows of plain text, and their alignment for a terminal.

use std::iter;

use unicode_width::UnicodeWidthStr;

use crate::display::{DIM, pad, paint};
use crate::text;

pub struct Table {
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// This many columns hold words, and are aligned left. The rest hold numbers.
    pub word_columns: usize,
}

impl Table {
    pub fn new(head: &[&str]) -> Self {
        Self {
            head: head.iter().map(|&name| name.to_owned()).collect(),
            rows: Vec::new(),
            word_columns: 1,
        }
    }

    pub fn with_words(self, word_columns: usize) -> Self {
        Self {
            word_columns,
            ..self
        }
    }

    pub fn text(&self) -> String {
        let mut widths = vec![0; self.head.len()];
        for row in iter::once(&self.head).chain(&self.rows) {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = text::one_line(cell).width().max(*width);
            }
        }
        let line = |row: &Vec<String>| {
            let mut line = String::new();
            for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
                let cell = text::one_line(cell);
                line += &match column < self.word_columns {
                    true => format!("  {}", pad(&cell, width)),
                    false => format!("  {}{cell}", " ".repeat(width - cell.width())),
                };
            }
            line.trim_end().to_owned()
        };
        let lines = iter::once(paint(DIM, line(&self.head))).chain(self.rows.iter().map(line));
        lines.collect::<Vec<_>>().join("\n")
    }
}
