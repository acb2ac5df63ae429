//! Line diffs of one file, and their rendering as unified patches of bounded size.

use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput};

/// Unchanged lines shown on each side of a change.
const CONTEXT: usize = 3;

/// Lines `old` were replaced by lines `new`. Both count from zero, and either may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The hunks between two contents. A line includes its terminator.
pub fn hunks(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let widen = |lines: Range<u32>| lines.start as usize..lines.end as usize;
    diff.hunks()
        .map(|hunk| Hunk {
            old: widen(hunk.before),
            new: widen(hunk.after),
        })
        .collect()
}

/// Git's test for content that has no lines.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().take(8000).any(|&byte| byte == 0)
}

/// Two versions of a text file. An absent side is empty.
#[derive(Clone, Debug, Default)]
pub struct TextDiff {
    pub old: String,
    pub new: String,
    pub hunks: Vec<Hunk>,
}

/// One row of a unified diff. Line numbers count from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row<'a> {
    /// `'+'`, `'-'` or `' '`.
    pub sign: char,
    /// The row's number in the old file; for an added row, that of the next old line.
    pub old_line: u32,
    /// The row's number in the new file; for a removed row, that of the next new line.
    pub new_line: u32,
    /// Without its line feed.
    pub text: &'a str,
}

impl TextDiff {
    /// Compares bytes, so a change is seen even where decoding replaces them.
    pub fn new(old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Self {
        let (old, new) = (old.as_ref(), new.as_ref());
        Self {
            hunks: hunks(old, new),
            old: String::from_utf8_lossy(old).into_owned(),
            new: String::from_utf8_lossy(new).into_owned(),
        }
    }

    /// The same hunks over text rewritten by `rewrite`, which must keep the number of lines.
    ///
    /// Redaction goes through here, since it must see whole files: a key block can open
    /// outside a hunk.
    pub fn map_text(&self, rewrite: impl Fn(&str) -> String) -> Self {
        Self {
            old: rewrite(&self.old),
            new: rewrite(&self.new),
            hunks: self.hunks.clone(),
        }
    }

    pub fn added(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.new.len()).sum()
    }

    pub fn removed(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.old.len()).sum()
    }

    /// Whether the new file's line `index`, counted from zero, was added.
    pub fn is_added(&self, index: usize) -> bool {
        let at = self.hunks.partition_point(|hunk| hunk.new.end <= index);
        self.hunks.get(at).is_some_and(|h| h.new.contains(&index))
    }

    /// The changes with their context, grouped as the `@@` sections of a unified diff.
    pub fn sections(&self) -> Vec<Vec<Row<'_>>> {
        let old: Vec<&str> = self.old.split_terminator('\n').collect();
        let new: Vec<&str> = self.new.split_terminator('\n').collect();
        let row = |sign, at_old: usize, at_new: usize| {
            let text = if sign == '+' {
                new.get(at_new)
            } else {
                old.get(at_old)
            };
            Row {
                sign,
                old_line: at_old as u32 + 1,
                new_line: at_new as u32 + 1,
                text: text.unwrap_or(&""),
            }
        };
        self.hunks
            .chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT)
            .map(|group| {
                let mut rows = Vec::new();
                let mut shown = group[0].old.start.saturating_sub(CONTEXT);
                for Hunk { old, new } in group {
                    rows.extend((shown..old.start).map(|i| row(' ', i, new.start + i - old.start)));
                    rows.extend(old.clone().map(|i| row('-', i, new.start)));
                    rows.extend(new.clone().map(|i| row('+', old.end, i)));
                    shown = old.end;
                }
                let last = &group[group.len() - 1];
                let after = shown..old.len().min(shown + CONTEXT);
                rows.extend(after.map(|i| row(' ', i, last.new.end + i - shown)));
                rows
            })
            .collect()
    }

    /// The whole patch, in parts of at most `max_bytes`. See [`patch_parts`].
    pub fn patch_parts(&self, max_bytes: usize) -> Vec<String> {
        patch_parts(&self.sections(), max_bytes)
    }
}

/// Room for the longest `@@` line.
const HEADER_BYTES: usize = 56;

/// Renders `sections` in parts of at most `max_bytes` (or 128, if that is more).
///
/// Nothing is dropped: parts break between sections, then between lines, then within a line.
pub fn patch_parts(sections: &[Vec<Row<'_>>], max_bytes: usize) -> Vec<String> {
    let max_bytes = max_bytes.max(128);
    let mut parts: Vec<String> = Vec::new();
    for section in sections {
        for piece in split_section(section, max_bytes - HEADER_BYTES) {
            let rendered = render(&piece);
            match parts.last_mut() {
                Some(part) if part.len() + rendered.len() <= max_bytes => part.push_str(&rendered),
                _ => parts.push(rendered),
            }
        }
    }
    parts
}

fn split_section<'a>(section: &[Row<'a>], room: usize) -> Vec<Vec<Row<'a>>> {
    const SIGN_AND_FEED: usize = 2;
    let mut pieces: Vec<Vec<Row<'a>>> = Vec::new();
    let mut used = room;
    for row in section {
        let mut rest = row.text;
        loop {
            let (text, tail) = rest.split_at(rest.floor_char_boundary(room - SIGN_AND_FEED));
            let size = text.len() + SIGN_AND_FEED;
            if used + size > room {
                pieces.push(Vec::new());
                used = 0;
            }
            used += size;
            let last = pieces.len() - 1;
            pieces[last].push(Row { text, ..*row });
            rest = tail;
            if rest.is_empty() {
                break;
            }
        }
    }
    pieces
}

fn render(rows: &[Row<'_>]) -> String {
    // An empty side names the line before it, as git does.
    let side = |first: u32, absent: char| {
        let lines = rows.iter().filter(|row| row.sign != absent).count();
        format!("{},{lines}", first.saturating_sub(u32::from(lines == 0)))
    };
    let (old, new) = (side(rows[0].old_line, '+'), side(rows[0].new_line, '-'));
    let mut patch = format!("@@ -{old} +{new} @@\n");
    for row in rows {
        patch.push(row.sign);
        patch.push_str(row.text);
        patch.push('\n');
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
            diff.patch_parts(1000),
            ["@@ -2,5 +2,5 @@\n 2\n 3\n 4\n-5\n+five\n 6\n"]
        );
        assert_eq!(
            TextDiff::new("", "a\n").patch_parts(1000),
            ["@@ -0,0 +1,1 @@\n+a\n"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn splitting_keeps_every_added_character_within_the_limit(
            new in "([aя🙂]{0,150}\n){1,8}",
            limit in 128usize..400,
        ) {
            let parts = TextDiff::new("", &new).patch_parts(limit);
            prop_assert!(parts.iter().all(|part| part.len() <= limit));
            let added: String =
                parts.iter().flat_map(|part| part.lines()).filter_map(|l| l.strip_prefix('+')).collect();
            prop_assert_eq!(added, new.replace('\n', ""));
        }
    }
}
