//! The `@@` sections of a patch, redacted, and their rendering in parts of bounded size.

use super::diff::{Line, Row, TextDiff};
use crate::privacy::Redacted;

/// No part is held to less than this.
pub const SMALLEST_PART: usize = 128;
/// Room for the longest `@@` line.
const HEADER_BYTES: usize = 56;
const SIGN_AND_FEED: usize = 2;

#[derive(Clone, Debug, Default)]
pub struct Sections(Vec<Vec<Line<Redacted>>>);

impl Sections {
    /// Those of `diff`, and all of its new file. Redaction sees each file whole, since a key block
    /// can open outside a hunk.
    pub fn of(diff: &TextDiff) -> (Self, Redacted) {
        let (old, new) = (Redacted::new(&diff.old), Redacted::new(&diff.new));
        let own = |row: &Row<'_>| {
            let file = if row.sign == '+' { &new } else { &old };
            row.with_text(file.part(row.text))
        };
        let sections = diff.sections_over(&old, &new).into_iter();
        let sections = sections.map(|rows| rows.iter().map(own).collect());
        (Self(sections.collect()), new)
    }

    /// For a patch whose files are not at hand. Each side is redacted as running text, since a
    /// secret can span lines and signs would break it up.
    pub(super) fn without_files(sections: &[Vec<Line<String>>]) -> Self {
        let [old, new] = ['+', '-'].map(|absent| {
            let lines = sections.iter().flatten().filter(|it| it.sign != absent);
            Redacted::from(Vec::from_iter(lines.map(|line| &*line.text)).join("\n"))
        });
        let (mut old_lines, mut new_lines) = (old.split('\n'), new.split('\n'));
        let mut redact = |line: &Line<String>| {
            let was = (line.sign != '+').then(|| old_lines.next()).flatten();
            let is = (line.sign != '-').then(|| new_lines.next()).flatten();
            let text = match (was, is) {
                (Some(was), is) if is.is_none_or(|is| is == line.text) => old.part(was),
                (_, is) => new.part(is.unwrap_or_default()),
            };
            line.with_text(text.rewrite(hide_key_material))
        };
        let sections = sections.iter();
        Self(
            sections
                .map(|rows| rows.iter().map(&mut redact).collect())
                .collect(),
        )
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = &Line<Redacted>> {
        self.0.iter().flatten()
    }

    /// A lower bound on their size.
    pub(super) fn bytes(&self) -> usize {
        self.lines().map(|it| it.text.len() + SIGN_AND_FEED).sum()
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

/// A hunk can fall inside a key block and show neither end of it. What gives such a line away is
/// that it holds nothing but base64, as wide as PEM or OpenSSH wraps it.
fn hide_key_material(line: &str) -> String {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/".contains(c);
    let is_mixed =
        |word: &str| word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
    let mut words = line.split(|c| !is_base64(c)).filter(|word| word.len() > 1);
    match (words.next(), words.next()) {
        (Some(word), None) if matches!(word.len(), 64 | 70) && is_mixed(word) => {
            line.replace(word, "[redacted:possible-key]")
        }
        _ => line.to_owned(),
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
        format!("{},{lines}", first.saturating_sub(u32::from(lines == 0)))
    };
    let (old, new) = (side(rows[0].old_line, '+'), side(rows[0].new_line, '-'));
    let mut patch = Redacted::from(format!("@@ -{old} +{new} @@\n"));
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
            Sections::of(&diff).0.parts(1000),
            ["@@ -2,5 +2,5 @@\n 2\n 3\n 4\n-5\n+five\n 6\n"]
        );
        assert_eq!(
            Sections::of(&TextDiff::new("", "a\n")).0.parts(1000),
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
            let parts = Sections::of(&TextDiff::new("", &new)).0.parts(limit);
            prop_assert!(parts.iter().all(|part| part.len() <= limit));
            let added: String =
                parts.iter().flat_map(|part| part.lines()).filter_map(|l| l.strip_prefix('+')).collect();
            prop_assert_eq!(added, new.replace('\n', ""));
        }
    }
}
