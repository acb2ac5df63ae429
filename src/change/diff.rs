//! Line diffs of one file.

use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput};

/// Unchanged lines shown on each side of a change.
pub const CONTEXT: usize = 3;

/// Lines `old` were replaced by lines `new`. Both count from zero, and either may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The replacements between two contents. A line includes its terminator.
pub fn replacements(old: &[u8], new: &[u8]) -> Vec<Replacement> {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    hunks_of(&diff)
}

/// The replacements between two files whose lines are known only by their hashes.
pub fn replacements_by_hash(old: &[u64], new: &[u64]) -> Vec<Replacement> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    hunks_of(&diff)
}

fn hunks_of(diff: &Diff) -> Vec<Replacement> {
    let widen = |lines: Range<u32>| lines.start as usize..lines.end as usize;
    diff.hunks()
        .map(|lines| Replacement {
            old: widen(lines.before),
            new: widen(lines.after),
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
    pub replacements: Vec<Replacement>,
}

/// One row of a unified diff. Line numbers count from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<Text> {
    /// `'+'`, `'-'` or `' '`.
    pub sign: char,
    /// The row's number in the old file; for an added row, that of the next old line.
    pub old_line: u32,
    /// The row's number in the new file; for a removed row, that of the next new line.
    pub new_line: u32,
    /// Without its line feed.
    pub text: Text,
}

pub type Row<'a> = Line<&'a str>;

impl<Text> Line<Text> {
    pub(super) fn with_text<Other>(&self, text: Other) -> Line<Other> {
        Line {
            sign: self.sign,
            old_line: self.old_line,
            new_line: self.new_line,
            text,
        }
    }
}

impl TextDiff {
    /// Compares bytes, so a change is seen even where decoding replaces them.
    pub fn new(old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Self {
        let (old, new) = (old.as_ref(), new.as_ref());
        Self {
            replacements: replacements(old, new),
            old: String::from_utf8_lossy(old).into_owned(),
            new: String::from_utf8_lossy(new).into_owned(),
        }
    }

    pub fn added(&self) -> usize {
        self.replacements.iter().map(|lines| lines.new.len()).sum()
    }

    pub fn removed(&self) -> usize {
        self.replacements.iter().map(|lines| lines.old.len()).sum()
    }

    /// Whether the new file's line `index`, counted from zero, was added.
    pub fn is_added(&self, index: usize) -> bool {
        let at = self
            .replacements
            .partition_point(|lines| lines.new.end <= index);
        self.replacements
            .get(at)
            .is_some_and(|h| h.new.contains(&index))
    }

    /// The changes with their context, grouped as the `@@` sections of a unified diff.
    pub fn sections(&self) -> Vec<Vec<Row<'_>>> {
        let [old, new] = [&self.old, &self.new].map(|text| rows_of(text));
        let rows = |(lines, window): (&[Replacement], _)| rows_in(&old, &new, lines, window);
        self.section_bounds(new.len()).map(rows).collect()
    }

    /// The replacements of each section, and its rows among the new file's `count`.
    pub(super) fn section_bounds(
        &self,
        count: usize,
    ) -> impl Iterator<Item = (&[Replacement], Range<usize>)> {
        let groups = self
            .replacements
            .chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT);
        groups.map(move |group| {
            let (start, end) = (group[0].new.start, group[group.len() - 1].new.end);
            (
                group,
                start.saturating_sub(CONTEXT)..count.min(end + CONTEXT),
            )
        })
    }
}

pub(super) fn rows_of(text: &str) -> Vec<&str> {
    text.split_terminator('\n').collect()
}

/// The diff's rows for `window` of the new file, in which `replacements` are the only changes.
pub(super) fn rows_in<'a>(
    old: &[&'a str],
    new: &[&'a str],
    replacements: &[Replacement],
    window: Range<usize>,
) -> Vec<Row<'a>> {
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
    let (mut rows, mut shown) = (Vec::new(), window.start);
    for Replacement { old, new } in replacements {
        rows.extend((shown..new.start).map(|i| row(' ', old.start + i - new.start, i)));
        rows.extend(old.clone().map(|i| row('-', i, new.start)));
        rows.extend(new.clone().map(|i| row('+', old.end, i)));
        shown = new.end;
    }
    let old_end = replacements.last().map_or(shown, |last| last.old.end);
    rows.extend((shown..window.end).map(|i| row(' ', old_end + i - shown, i)));
    rows
}
