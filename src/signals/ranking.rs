//! The local ranking. Size dominates it, because nothing else predicts a later fix as well.
//! It orders rows, and flags none.

use super::Sides;
use super::side::{Side, View};
use crate::filekind;
use crate::privacy::pattern::Pattern;

/// The score, in lines, at which attention is a half.
const MIDDLE_SCORE: f64 = 50.0;

/// The least attention for a file with a decisive signal.
pub const DECISIVE: f64 = 0.7;

/// What a removed line counts for. The removals that matter are signals.
const REMOVED_LINE: f64 = 0.02;
/// Each separate place that gains lines has its own surroundings to get right.
const PLACE: f64 = 2.0;
/// A new file cannot break what was there.
const NEW_FILE: f64 = 0.7;

/// `score` is the size of the change and the weights of the kinds of signal found.
pub fn attention(score: f64, decisive: bool) -> f64 {
    let attention = score / (MIDDLE_SCORE + score);
    if decisive {
        DECISIVE + (1.0 - DECISIVE) * attention
    } else {
        attention
    }
}

pub fn size(sides: &Sides) -> f64 {
    lines(sides) * importance(&sides.new)
}

fn lines(Sides { old, new, diff }: &Sides) -> f64 {
    if old.rows.count() == 0 {
        return NEW_FILE * (added_lines(new) + PLACE);
    }
    let places = new
        .replacements
        .iter()
        .filter(|replacement| !replacement.is_empty())
        .count();
    added_lines(new) + PLACE * places as f64 + REMOVED_LINE * diff.removed() as f64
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

/// Weighted so that a plain statement counts about 1.
fn added_lines(side: &Side) -> f64 {
    static INERT: Pattern =
        Pattern::new(r"^(?://|/\*|\*|#(?: |$)|-- |import\b|from \S+ import|use |using )|^\W*$");
    static DECISION: Pattern = Pattern::new(
        r"\b(?:if|elif|else|for|while|switch|case|match|catch|except|rescue|await|async)\b|^(?:go|defer) |&&|\|\||\?\?",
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
