//! Hunks without which the new file would be the same program.

use crate::change::diff::TextDiff;
use crate::change::hunks::{self, Hunk};
use crate::syntax::{self, Quiet, Rows};

/// Each proof parses the file again.
const MAX_PROOFS: usize = 12;

pub fn of_each(path: &str, diff: &TextDiff, hunks: &[Hunk]) -> Vec<bool> {
    let (old, new) = (Rows::of(&diff.old), Rows::of(&diff.new));
    let ink = |text: &str| text.replace(|c: char| c.is_whitespace() || c == ',', "");
    let may_be = |at: &usize| {
        let hunk = &hunks[*at];
        ink(&diff.old[old.span(hunk.old_lines())]) == ink(&diff.new[new.span(hunk.new_lines())])
    };
    let is_proved = |suspects: &[usize]| {
        let others = (0..hunks.len()).filter(|at| suspects.binary_search(at).is_err());
        let without = hunks::apply(
            diff.old.as_bytes(),
            diff.new.as_bytes(),
            others.map(|at| &hunks[at]),
        );
        syntax::quiet_change(path, &String::from_utf8_lossy(&without), &diff.new)
            == Some(Quiet::Whitespace)
    };
    // Whatever is proved is proved together, since two changes of indentation can undo each other.
    let suspects: Vec<usize> = (0..hunks.len()).filter(may_be).collect();
    let (mut proved, mut waiting) = (Vec::new(), vec![&suspects[..]]);
    for _ in 0..MAX_PROOFS {
        let Some(tried) = waiting.pop().filter(|it| !it.is_empty()) else {
            break;
        };
        if is_proved(&[&proved[..], tried].concat()) {
            proved.extend(tried);
        } else if tried.len() > 1 {
            let (first, second) = tried.split_at(tried.len() / 2);
            waiting.extend([second, first]);
        }
    }
    (0..hunks.len())
        .map(|at| proved.binary_search(&at).is_ok())
        .collect()
}
