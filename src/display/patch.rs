//! The lines that a command is about to change.

use super::{DIM, GREEN, RED, paint};
use crate::change::diff::TextDiff;
use crate::text;

/// Each row with its number in the file as it is now.
pub fn patch(diff: &TextDiff) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, section) in diff.sections().iter().enumerate() {
        if index > 0 {
            lines.push(paint(DIM, "    ⋮"));
        }
        for row in section {
            let content = row.text.trim_end_matches('\r').replace('\t', "    ");
            let (style, number) = match row.sign {
                '+' => (GREEN, String::new()),
                '-' => (RED, row.old_line.to_string()),
                _ => (DIM, row.old_line.to_string()),
            };
            let line = format!("{number:>5} {} {}", row.sign, text::one_line(&content));
            lines.push(paint(style, line.trim_end()));
        }
    }
    lines
}
