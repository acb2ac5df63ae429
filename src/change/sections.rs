//! The `@@` sections of a patch, redacted, and their rendering in parts of bounded size.

use std::ops::Range;

use super::diff::{Line, Replacement, Row, TextDiff, rows_in, rows_of};
use super::hunks::{Hunk, Window};
use crate::privacy::{Redacted, fragments};

/// No part is held to less than this.
pub const SMALLEST_PART: usize = 128;
/// Room for the longest `@@` line.
const HEADER_BYTES: usize = 56;
const SIGN_AND_FEED: usize = 2;

#[derive(Clone, Debug, Default)]
pub struct Sections(Vec<Vec<Line<Redacted>>>);

/// A diff with both of its files redacted whole, since a key block can open outside a hunk.
pub struct RedactedDiff<'d> {
    diff: &'d TextDiff,
    old: Redacted,
    pub new: Redacted,
}

impl<'d> RedactedDiff<'d> {
    pub fn of(diff: &'d TextDiff) -> Self {
        let (old, new) = (Redacted::new(&diff.old), Redacted::new(&diff.new));
        Self { diff, old, new }
    }

    /// One section for each of `windows` on `hunks`.
    pub fn through(&self, hunks: &[Hunk], windows: &[Window]) -> Vec<Sections> {
        let bounds = |window: &Window| {
            let hunks = hunks[window.hunks.clone()].iter();
            (
                Vec::from_iter(hunks.flat_map(|hunk| hunk.replacements.clone())),
                window.rows.clone(),
            )
        };
        let sections = self.rows(windows.iter().map(bounds)).into_iter();
        sections.map(|rows| Sections(vec![rows])).collect()
    }

    fn rows(
        &self,
        bounds: impl Iterator<Item = (impl AsRef<[Replacement]>, Range<usize>)>,
    ) -> Vec<Vec<Line<Redacted>>> {
        let Self { diff, old, new } = self;
        let [old_rows, new_rows, written] = [&**old, new, &diff.new].map(rows_of);
        let own = |row: &Row<'_>| {
            let at = row.new_line as usize - 1;
            row.with_text(match (row.sign, new_rows.get(at).zip(written.get(at))) {
                ('+', _) => new.part(row.text),
                (' ', Some((now, written))) => {
                    old.part(row.text).with_secrets_of(new.part(now), written)
                }
                _ => old.part(row.text),
            })
        };
        let rows =
            bounds.map(|(lines, window)| rows_in(&old_rows, &new_rows, lines.as_ref(), window));
        rows.map(|rows| rows.iter().map(own).collect()).collect()
    }
}

impl Sections {
    pub fn of(diff: &TextDiff) -> Self {
        let bounds = diff.section_bounds(rows_of(&diff.new).len());
        Self(RedactedDiff::of(diff).rows(bounds))
    }

    /// For a patch whose files are not at hand. Each side is redacted as running text, since a
    /// secret can span lines and signs would break it up. Each section comes with the heading of
    /// its `@@` line, which may be the name that its values belong to.
    pub(super) fn without_files(sections: &[(String, Vec<Line<String>>)], is_table: bool) -> Self {
        let [old, new] = ['+', '-'].map(|absent| {
            let lines = sections.iter().flat_map(|(heading, rows)| {
                let rows = rows.iter().filter(|it| it.sign != absent);
                std::iter::once(&**heading).chain(rows.map(|line| &*line.text))
            });
            Redacted::from(Vec::from_iter(lines).join("\n"))
        });
        let first = sections.iter().flat_map(|(_, rows)| rows).next();
        let lacks_header =
            is_table && first.is_some_and(|line| line.old_line.max(line.new_line) > 1);
        let hide = if lacks_header {
            fragments::hide_cells
        } else {
            fragments::hide_lone_value
        };
        let (mut old_lines, mut new_lines) = (old.split('\n'), new.split('\n'));
        let redact = |(_, rows): &(String, Vec<Line<String>>)| {
            let _headings = (old_lines.next(), new_lines.next());
            let redact = |line: &Line<String>| {
                let was = (line.sign != '+').then(|| old_lines.next()).flatten();
                let is = (line.sign != '-').then(|| new_lines.next()).flatten();
                let text = match (was.map(|it| old.part(it)), is.map(|it| new.part(it))) {
                    (Some(was), Some(is)) => was.with_secrets_of(is, &line.text),
                    (was, is) => was.or(is).unwrap_or_default(),
                };
                line.with_text(text.rewrite(hide))
            };
            rows.iter().map(redact).collect()
        };
        Self(sections.iter().map(redact).collect())
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = &Line<Redacted>> {
        self.0.iter().flatten()
    }

    /// A lower bound on their size.
    pub(super) fn bytes(&self) -> usize {
        self.lines().map(|it| it.text.len() + SIGN_AND_FEED).sum()
    }

    /// Their rows, in runs of at most `max_bytes`. A longer line goes on in the next row.
    pub fn runs(&self, max_bytes: usize) -> Vec<Vec<Line<Redacted>>> {
        let runs = self
            .0
            .iter()
            .flat_map(|rows| split(rows, max_bytes.max(SMALLEST_PART)));
        runs.collect()
    }

    /// Renders them in parts of at most `max_bytes`.
    ///
    /// Nothing is dropped: parts break between sections, then between lines, then within a line.
    pub fn parts(&self, max_bytes: usize) -> Vec<Redacted> {
        let max_bytes = max_bytes.max(SMALLEST_PART);
        let mut parts: Vec<Redacted> = Vec::new();
        for section in &self.0 {
            for piece in split(section, max_bytes - HEADER_BYTES) {
                let rendered = render(&piece);
                match parts.last_mut() {
                    Some(part) if part.len() + rendered.len() <= max_bytes => part.push(&rendered),
                    _ => parts.push(rendered),
                }
            }
        }
        parts
    }
}

fn split(section: &[Line<Redacted>], room: usize) -> Vec<Vec<Line<Redacted>>> {
    let mut pieces: Vec<Vec<Line<Redacted>>> = Vec::new();
    let mut used = room;
    for line in section {
        let mut rest = line.text.as_str();
        loop {
            let (text, tail) = rest.split_at(rest.floor_char_boundary(room - SIGN_AND_FEED));
            let size = text.len() + SIGN_AND_FEED;
            if used + size > room {
                pieces.push(Vec::new());
                used = 0;
            }
            used += size;
            let last = pieces.len() - 1;
            pieces[last].push(line.with_text(line.text.part(text)));
            rest = tail;
            if rest.is_empty() {
                break;
            }
        }
    }
    pieces
}

fn render(rows: &[Line<Redacted>]) -> Redacted {
    // An empty side names the line before it, as git does.
    let side = |first: u32, absent: char| {
        let lines = rows.iter().filter(|row| row.sign != absent).count();
        (first.saturating_sub(u32::from(lines == 0)) as usize, lines)
    };
    let (old, new) = (side(rows[0].old_line, '+'), side(rows[0].new_line, '-'));
    let mut patch = Redacted::default();
    for (words, number) in [("@@ -", old.0), (",", old.1), (" +", new.0), (",", new.1)] {
        patch.push_fixed(words);
        patch.push_number(number);
    }
    patch.push_fixed(" @@\n");
    for row in rows {
        patch.push_fixed(match row.sign {
            '+' => "+",
            '-' => "-",
            _ => " ",
        });
        patch.push(&row.text);
        patch.push_fixed("\n");
    }
    patch
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_patch_has_context_and_git_s_line_numbers() {
        let diff = TextDiff::new("1\n2\n3\n4\n5\n6\n", "1\n2\n3\n4\nfive\n6\n");
        assert_eq!(
            Sections::of(&diff).parts(1000),
            ["@@ -2,5 +2,5 @@\n 2\n 3\n 4\n-5\n+five\n 6\n"]
        );
        assert_eq!(
            Sections::of(&TextDiff::new("", "a\n")).parts(1000),
            ["@@ -0,0 +1,1 @@\n+a\n"]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn splitting_keeps_every_added_character_within_the_limit(
            new in "([aя🙂]{0,150}\n){1,8}",
            limit in 128usize..400,
        ) {
            let parts = Sections::of(&TextDiff::new("", &new)).parts(limit);
            prop_assert!(parts.iter().all(|part| part.len() <= limit));
            let added: String =
                parts.iter().flat_map(|part| part.lines()).filter_map(|l| l.strip_prefix('+')).collect();
            prop_assert_eq!(added, new.replace('\n', ""));
        }
    }
}
