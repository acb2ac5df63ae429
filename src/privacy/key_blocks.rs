//! Private keys written out as text.
//!
//! Only *material*, the runs of base64 next to a block's edge, is secret. Nothing is blanked for
//! lying between two markers, so source that merely mentions one stays readable, and it does not
//! matter how the lines are quoted, prefixed, escaped or cut off.

use std::ops::Range;

use super::Secret;
use super::pattern::Pattern;
use super::values::is_wordy;

pub const KIND: &str = "private-key";

/// The last three start the encoding of a key itself, for one pasted without its markers.
const KEYWORDS: &[&str] = &[
    "PRIVATE KEY",
    "Static key",
    "Private-Lines",
    "IBAAKCA",
    "IBADANBgkq",
    "b3BlbnNzaC1rZXktdjE",
];
static BEGIN: Pattern = Pattern::new(
    r"(?x) BEGIN\ (?:[A-Z0-9\ ]{0,30}PRIVATE\ KEY|OpenVPN\ Static\ key) | Private-Lines:
    | \bMII[\w+/]{3}IBA(?:AKCA|DANBgkq) | b3BlbnNzaC1rZXktdjE",
);
static END: Pattern = Pattern::new(r"-* ?END (?:[A-Z0-9 ]{0,30}PRIVATE KEY|OpenVPN Static key)");
/// An escape such as `\n` is matched apart, so that its letter does not join the next run.
static RUN: Pattern = Pattern::new(r"\\[nrt]|[A-Za-z0-9/](?:[A-Za-z0-9+/]|\\/)*=*");

/// Visible characters allowed between two runs of material: room for an encrypted key's headers.
const MAX_GAP: usize = 120;
const MIN_MATERIAL: usize = 16;

pub fn find(text: &str) -> Vec<Secret> {
    if !KEYWORDS.iter().any(|word| text.contains(word)) {
        return Vec::new();
    }
    let is_escape = |run: &Range<usize>| text[run.clone()].starts_with('\\');
    let runs: Vec<_> = RUN.ranges(text).filter(|run| !is_escape(run)).collect();
    let mut block = Block {
        text,
        taken: vec![false; runs.len()],
        runs: &runs,
    };
    for begin in BEGIN.ranges(text) {
        let first = runs.partition_point(|run| run.end <= begin.start);
        block.take_material(first..runs.len());
    }
    for end in END.ranges(text) {
        let after = runs.partition_point(|run| run.start < end.start);
        block.take_material((0..after).rev());
    }
    block.take_last_lines();
    let taken = runs.iter().zip(block.taken).filter(|(_, taken)| *taken);
    let secret = |(run, _): (&Range<usize>, bool)| Secret {
        kind: KIND,
        range: run.clone(),
    };
    taken.map(secret).collect()
}

struct Block<'a> {
    text: &'a str,
    runs: &'a [Range<usize>],
    taken: Vec<bool>,
}

impl Block<'_> {
    /// Walks away from a marker, taking material until it dries up.
    fn take_material(&mut self, indexes: impl Iterator<Item = usize>) {
        let mut gap = 0;
        for index in indexes {
            let run = &self.runs[index];
            let written = &self.text[run.clone()];
            // A walk that meets an earlier one stops, which keeps the whole search linear.
            if self.taken[index] || gap > MAX_GAP || written == "CERTIFICATE" {
                return;
            }
            let is_call = self.text[run.end..].starts_with('(');
            if written.len() >= MIN_MATERIAL && !is_call && !is_wordy(written) {
                self.taken[index] = true;
                gap = 0;
            } else {
                gap += written.len() + 1;
            }
        }
    }

    /// A key's last line may be too short to be told from a word, except by where it stands.
    fn take_last_lines(&mut self) {
        static BREAK: Pattern = Pattern::new(r#"^(?:[\s"'+,#*>=-]|\\[nr]?)+$"#);
        for index in 1..self.runs.len() {
            let (previous, run) = (&self.runs[index - 1], &self.runs[index]);
            let written = &self.text[run.clone()];
            let follows_key = self.taken[index - 1] || &self.text[previous.clone()] == "KEY";
            if !follows_key || !BREAK.is_match(&self.text[previous.end..run.start]) {
                continue;
            }
            let ends_block = self.runs.get(index + 1).is_some_and(|next| {
                let between = &self.text[run.end..next.start];
                &self.text[next.clone()] == "END"
                    && between.ends_with('-')
                    && BREAK.is_match(between)
            });
            let is_padded = written.ends_with('=') && written.len().is_multiple_of(4);
            let ends_line = self.text[run.end..]
                .chars()
                .next()
                .is_none_or(|c| "\r\n\\".contains(c));
            self.taken[index] |= if self.taken[index - 1] {
                ends_block || (is_padded && ends_line)
            } else {
                ends_block && (written.len() >= MIN_MATERIAL || !is_wordy(written))
            };
        }
    }
}
