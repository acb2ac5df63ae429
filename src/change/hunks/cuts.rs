//! Where to cut a run of rows that is too long for a hunk and has no declarations to cut at.
//!
//! A row starts a hunk if it is the best start among those near it. Counting off rows from the top
//! instead would move every cut, and change every id, when a line is inserted above.

use std::ops::Range;

use super::MAX_LINES;
use super::side::Side;
use crate::change::keys::Key;

/// How far a start must be the best, and so the least length of a hunk that is cut from a run.
const REACH: usize = 20;

/// The lengths of the hunks that `rows` make, in order.
pub fn lengths(side: &Side, rows: Range<usize>) -> Vec<usize> {
    let total = rows.len();
    if total <= MAX_LINES {
        return vec![total];
    }
    let ranks: Vec<_> = rows.map(|row| rank(side, row)).collect();
    let is_best = |&at: &usize| {
        ranks[at - REACH..at].iter().all(|it| ranks[at] < *it)
            && ranks[at..at + REACH].iter().all(|it| ranks[at] <= *it)
    };
    let (mut lengths, mut start) = (Vec::new(), 0);
    for end in (REACH..total - REACH).filter(is_best).chain([total]) {
        while start < end {
            let cut = if end - start <= MAX_LINES {
                end
            } else {
                let choices = start + REACH..=(start + MAX_LINES).min(end - REACH);
                choices.rev().min_by_key(|&at| &ranks[at]).unwrap_or(end)
            };
            lengths.push(cut - start);
            start = cut;
        }
    }
    lengths
}

/// Lowest for a heading or a comment at the margin, after a blank line. A hash breaks ties.
fn rank(side: &Side, row: usize) -> impl Ord + use<> {
    let line = side.rows.line(row);
    let text = line.trim_start();
    let is_poor = text.is_empty() || text.starts_with(['}', ']', ')']) || side.has_secret(row);
    (!is_poor)
        .then(|| {
            (
                row == 0 || !side.is_blank(row - 1..row),
                line.len() - text.len(),
                !text.starts_with(['#', '[', '/']),
                Key::added(text.as_bytes()),
            )
        })
        .ok_or(())
}
