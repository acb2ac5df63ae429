//! The local ranking. Size dominates it, because nothing else predicts a later fix as well.

use super::Sides;
use super::side::{Side, View};
use crate::filekind;
use crate::privacy::pattern::Pattern;

/// The attention at which a file is flagged.
const FLAGGED: f64 = 0.6;
/// The size at which a source file with no signal is flagged.
const FLAGGED_SIZE: f64 = 150.0;

/// What a removed line counts for, against an added one.
const REMOVED: f64 = 0.1;

/// `weight` is the sum of the weights of the kinds of signal found.
pub fn attention(sides: &Sides, weight: f64, decisive: bool) -> f64 {
    let size = reading_effort(&sides.new) + REMOVED * reading_effort(&sides.old);
    let relative_size = (1.0 + size * importance(&sides.new)) / (1.0 + FLAGGED_SIZE);
    let odds = FLAGGED / (1.0 - FLAGGED) * relative_size * weight.exp();
    let attention = odds / (1.0 + odds);
    if decisive {
        FLAGGED + (1.0 - FLAGGED) * attention
    } else {
        attention
    }
}

/// A mistake in prose or in a test does not ship.
fn importance(side: &Side) -> f64 {
    if filekind::is_docs(side.path) {
        0.2
    } else if filekind::is_test(side.path) {
        0.3
    } else if side.is_source() {
        1.0
    } else {
        0.5
    }
}

/// The changed lines, weighted so that a plain statement counts about 1.
fn reading_effort(side: &Side) -> f64 {
    static INERT: Pattern =
        Pattern::new(r"^(?://|/\*|\*|#(?: |$)|-- |import\b|from \S+ import|use |using )|^\W*$");
    static DECISION: Pattern = Pattern::new(
        r"\b(?:if|elif|else|for|while|switch|case|match|catch|except|rescue|await|async|go|defer)\b|&&|\|\||\?\?",
    );
    let is_source = side.is_source();
    let effort = |row| {
        let line = side.line(View::Plain, row);
        // Longer lines hold more, and this also keeps changes of equal length from tying.
        let length = 0.5 + line.len().min(160) as f64 / 80.0;
        if INERT.is_match(line) {
            0.25 * length
        } else if is_source && DECISION.is_match(line) {
            2.0 * length
        } else {
            length
        }
    };
    side.changed_rows().map(effort).sum()
}
