//! Finds the line that a finding quotes.

use super::request;
use crate::change::diff::CONTEXT;
use crate::judge::material::Passage;

/// Less than this places nothing, unless it is a whole line.
const MIN_CHARS: usize = 3;

/// The passage, by its index, and the row. Only a changed line counts, or one that a patch would
/// show beside it. Of several, it is the one nearest to the `line` that the reviewer gave.
pub fn place(
    quote: &str,
    line: Option<u64>,
    passages: &[(usize, &Passage)],
) -> Option<(usize, usize)> {
    let copied: Vec<&str> = quote
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let as_given: Vec<String> = copied.iter().map(|line| squeezed(line)).collect();
    let bare: Vec<String> = copied
        .iter()
        .map(|line| squeezed(without_margin(line)))
        .collect();
    [as_given, bare]
        .iter()
        .find_map(|lines| find(lines, line, passages))
}

fn find(
    quoted: &[String],
    line: Option<u64>,
    passages: &[(usize, &Passage)],
) -> Option<(usize, usize)> {
    let mut places = Vec::new();
    for &(index, Passage { rows, .. }) in passages {
        let texts: Vec<String> = rows
            .iter()
            .map(|row| squeezed(&request::visible(&row.text)))
            .collect();
        if !quoted
            .iter()
            .all(|part| texts.iter().any(|text| text.contains(part)))
        {
            continue;
        }
        for (at, (row, text)) in rows.iter().zip(&texts).enumerate() {
            let is_quoted = |part: &String| {
                !part.is_empty() && (text == part || part.len() >= MIN_CHARS && text.contains(part))
            };
            let near = &rows[at.saturating_sub(CONTEXT)..rows.len().min(at + CONTEXT + 1)];
            if quoted.iter().any(is_quoted) && near.iter().any(|row| row.sign != ' ') {
                let distance = line.map_or(0, |line| line.abs_diff(row.new_line.into()));
                let is_first = quoted.first().is_some_and(is_quoted);
                places.push((
                    (row.sign == ' ', !is_first, distance, row.sign == '-'),
                    (index, at),
                ));
            }
        }
    }
    places.into_iter().min().map(|(_, place)| place)
}

/// Without blank space, which models copy loosely, and with an at sign however it was sent.
fn squeezed(text: &str) -> String {
    text.replace("\\u0040", "@")
        .replace("\\u{d}", "")
        .split_whitespace()
        .collect()
}

/// Without the number and the sign that the request puts before a line.
fn without_margin(line: &str) -> &str {
    let rest = line
        .trim_start()
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .trim_start();
    rest.strip_prefix(['+', '-']).unwrap_or(rest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::diff::TextDiff;

    /// The line of the row that `quote` is placed at.
    fn placed(quote: &str, line: u64) -> Option<(char, u32)> {
        let old = "far()\n1\n2\n3\nnear()\ncheck(user)\npay(total)\nend\n";
        let new = "far()\n1\n2\n3\nnear()\n@cache\npay(total)\r\nx = 1\npay(total)\nend\n";
        let diff = TextDiff::new(old, new);
        let far = crate::change::diff::Line {
            sign: ' ',
            old_line: 1,
            new_line: 1,
            text: "far()",
        };
        let rows = [far].into_iter().chain(diff.sections().concat());
        let rows = rows.map(|it| crate::change::diff::Line {
            sign: it.sign,
            old_line: it.old_line,
            new_line: it.new_line,
            text: it.text.into(),
        });
        let passage = Passage {
            rows: rows.collect(),
            ..Passage::default()
        };
        let (_, at) = place(quote, Some(line), &[(0, &passage)])?;
        Some((passage.rows[at].sign, passage.rows[at].new_line))
    }

    #[test]
    fn the_quote_places_a_finding_whatever_line_is_claimed() {
        assert_eq!(placed("x=1", 99), Some(('+', 8)));
        assert_eq!(placed("8 +x = 1", 1), Some(('+', 8)));
        assert_eq!(placed("\\u0040cache", 1), Some(('+', 6)));
        assert_eq!(placed("  -check(user)", 1), Some(('-', 6)));
        assert_eq!(placed("near()\n@cache", 5), Some(('+', 6)));
        assert_eq!(placed("near()", 5), Some((' ', 5)));
    }

    #[test]
    fn a_changed_line_wins_over_its_unchanged_twin() {
        assert_eq!(placed("pay(total)", 9), Some(('+', 7)));
    }

    #[test]
    fn an_invented_distant_or_empty_quote_places_nothing() {
        for quote in [
            "refund(total)",
            "x = 1\nrefund()",
            "far()",
            "",
            " ",
            "+",
            "(t",
        ] {
            assert_eq!(placed(quote, 7), None, "{quote:?}");
        }
    }
}
