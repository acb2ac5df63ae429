//! How much of a file a model is shown with each hunk.
//!
//! A window depends only on what lies near it, so that an edit elsewhere leaves its answer valid.

use std::ops::Range;

use super::Hunk;
use crate::change::diff::CONTEXT;

/// A declaration of up to this many rows is shown whole.
const MAX_WHOLE_ROWS: usize = 120;
/// The rows on each side of a hunk in a longer one.
const IN_LONG_DECLARATION: usize = 30;
const OUTSIDE_DECLARATIONS: usize = 10;

/// Rows of the new file, from zero, that hold some hunks and no part of another.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub hunks: Range<usize>,
    pub rows: Range<usize>,
}

impl Window {
    /// Each hunk with the context that a patch has. The new file has `count` rows.
    pub fn narrow(hunks: &[Hunk], count: usize) -> Vec<Self> {
        let window = |(at, hunk)| Self {
            hunks: at..at + 1,
            rows: widened(hunk, (CONTEXT, CONTEXT)),
        };
        kept_apart(hunks.iter().enumerate().map(window).collect(), hunks, count)
    }

    /// Each hunk with the declaration around it. Those in one declaration share a window.
    pub fn wide(hunks: &[Hunk], count: usize) -> Vec<Self> {
        // Each with the rows of its whole declarations, which alone join hunks.
        let mut windows: Vec<(Self, Range<usize>)> = Vec::new();
        for (at, hunk) in hunks.iter().enumerate() {
            let is_short = |&(above, below): &(usize, usize)| {
                above + hunk.new_lines().len() + below <= MAX_WHOLE_ROWS
            };
            let whole = hunk.reach.filter(is_short);
            let shown = whole.unwrap_or_else(|| match hunk.reach {
                Some((above, below)) => (
                    above.min(IN_LONG_DECLARATION),
                    below.min(IN_LONG_DECLARATION),
                ),
                None => (OUTSIDE_DECLARATIONS, OUTSIDE_DECLARATIONS),
            });
            let rows = widened(hunk, (shown.0.max(CONTEXT), shown.1.max(CONTEXT)));
            let (mut window, mut joining) = (
                Self {
                    hunks: at..at + 1,
                    rows,
                },
                widened(hunk, whole.unwrap_or((0, 0))),
            );
            while let Some((earlier, its)) = windows.pop_if(|(_, its)| its.end > joining.start) {
                (window.hunks.start, window.rows) =
                    (earlier.hunks.start, span(&earlier.rows, &window.rows));
                joining = span(&its, &joining);
            }
            windows.push((window, joining));
        }
        kept_apart(
            windows.into_iter().map(|(window, _)| window).collect(),
            hunks,
            count,
        )
    }
}

fn widened(hunk: &Hunk, (above, below): (usize, usize)) -> Range<usize> {
    let own = hunk.new_lines();
    own.start.saturating_sub(above)..own.end + below
}

fn span(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// Another hunk's lines must not pass for unchanged ones.
fn kept_apart(mut windows: Vec<Window>, hunks: &[Hunk], count: usize) -> Vec<Window> {
    for Window { hunks: own, rows } in &mut windows {
        let first = hunks[..own.start].last().map_or(0, |it| it.new_lines().end);
        let end = hunks.get(own.end).map_or(count, |it| it.new_lines().start);
        *rows = rows.start.max(first)..rows.end.min(end);
    }
    windows
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::change::diff::TextDiff;
    use crate::change::sections::RedactedDiff;

    fn function(name: &str, body: &[&str]) -> String {
        format!(
            "def {name}():\n{}\n",
            body.iter()
                .map(|it| format!("    {it}\n"))
                .collect::<String>()
        )
    }

    #[test]
    fn hunks_share_a_window_only_within_one_declaration() {
        let file = |a, b, c| {
            function("f", &[a, "1", "2", "3", "4", "5", b, "6"])
                + &function("g", &["7", "8", "9", "10", c])
        };
        let diff = TextDiff::new(file("a", "b", "c"), file("A", "B", "C"));
        let hunks = super::super::split("app.py", &diff);
        let windows = Window::wide(&hunks, diff.new.lines().count());
        let expected = [
            Window {
                hunks: 0..2,
                rows: 0..11,
            },
            Window {
                hunks: 2..3,
                rows: 10..17,
            },
        ];
        assert_eq!(windows, expected);
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn every_changed_line_is_shown_once_and_every_row_has_its_own_number(
            old in "(def [fg]\\(\\):\n|    [abc]\n|\n){0,40}",
            new in "(def [fg]\\(\\):\n|    [abc]\n|\n){0,40}",
        ) {
            let diff = TextDiff::new(&old, &new);
            let (hunks, count) = (super::super::split("app.py", &diff), new.lines().count());
            for windows in [Window::narrow(&hunks, count), Window::wide(&hunks, count)] {
                let sections = RedactedDiff::of(&diff).through(&hunks, &windows);
                let rows: Vec<_> = sections.iter().flat_map(|it| it.runs(1 << 20)).flatten().collect();
                let signed = |sign| rows.iter().filter(|row| row.sign == sign).count();
                prop_assert_eq!((signed('+'), signed('-')), (diff.added(), diff.removed()));
                for row in &rows {
                    let stands = |text: &str, line: u32| text.lines().nth(line as usize - 1) == Some(&row.text);
                    prop_assert!(row.sign == '+' || stands(&old, row.old_line));
                    prop_assert!(row.sign == '-' || stands(&new, row.new_line));
                }
            }
        }
    }
}
