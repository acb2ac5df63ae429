//! One turn's share of a verdict. It is for drawing, and is never greener than the whole.

use std::collections::HashMap;

use super::{FileRow, HunkRow, Verdict, file_labels, findings, labels};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Which {
    /// The latest that changed anything.
    Last,
    /// That of the verdict's prompt with this index.
    Prompt(usize),
}

impl Which {
    pub fn has_hunk(self, hunk: &HunkRow) -> bool {
        match self {
            Self::Last => hunk.latest,
            Self::Prompt(index) => hunk.prompt_index == Some(index),
        }
    }

    /// Whether some of its work there is still pending.
    pub fn has_file(self, file: &FileRow) -> bool {
        match self {
            _ if !file.hunks.is_empty() => file
                .hunks
                .iter()
                .any(|hunk| self.has_hunk(hunk) && !hunk.kept),
            Self::Last => file.latest,
            Self::Prompt(index) => file.prompt_index == Some(index),
        }
    }
}

/// "the last turn".
impl std::fmt::Display for Which {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Last => f.write_str("the last turn"),
            Self::Prompt(index) => write!(f, "prompt {}", index + 1),
        }
    }
}

impl Verdict {
    /// With only the files, hunks, reasons and debris of one turn.
    pub fn of_turn(&self, which: Which) -> Self {
        let files = self.files.iter().filter(|file| which.has_file(file));
        let mut own = Self {
            files: files
                .filter_map(|file| file.narrowed(true, |it| which.has_hunk(it)))
                .collect(),
            ..self.clone()
        };
        own.files.sort_by_key(|file| !file.flagged);
        let files: HashMap<_, _> = own.files.iter().map(|file| (&file.path, file)).collect();
        own.debris.retain(|item| {
            let hunks = files.get(&item.file).map_or(&[][..], |file| &file.hunks);
            hunks.iter().any(|hunk| hunk.has_line(item.line))
        });
        own.summary.files = own.files.iter().map(FileRow::file_count).sum();
        own.summary.added = own.files.iter().map(|file| file.added).sum();
        own.summary.removed = own.files.iter().map(|file| file.removed).sum();
        own.count_lines();
        own.labels.size = format!("{which}: {}", labels::size_to_read(&own.summary));
        own.findings = findings::of(&own);
        own
    }

    /// The turns that can be shown alone, the latest first. None if there is only one.
    pub fn turns(&self) -> Vec<Which> {
        let last = self.turn.as_ref().and_then(|turn| turn.prompt_index);
        let earlier = (0..self.prompts.len())
            .rev()
            .filter(|&index| Some(index) != last);
        let mut turns = Vec::from_iter([Which::Last].into_iter().chain(earlier.map(Which::Prompt)));
        turns.retain(|which| self.files.iter().any(|file| which.has_file(file)));
        let is_all = |which: &Which| {
            let has = |file: &FileRow| {
                file.hunks
                    .iter()
                    .all(|hunk| which.has_hunk(hunk) || hunk.kept)
            };
            self.files
                .iter()
                .all(|file| which.has_file(file) && has(file))
        };
        turns.retain(|which| !is_all(which));
        turns
    }
}

impl FileRow {
    /// With only the `wanted` hunks, and what is said of them. A file that has no hunks is taken
    /// if it `is_wanted`.
    pub(super) fn narrowed(
        &self,
        is_wanted: bool,
        wanted: impl Fn(&HunkRow) -> bool,
    ) -> Option<Self> {
        if self.hunks.is_empty() {
            return is_wanted.then(|| self.clone());
        }
        let (hunks, others): (Vec<_>, Vec<_>) = self.hunks.iter().cloned().partition(wanted);
        hunks.first()?;
        let holds = |hunks: &[HunkRow], line| hunks.iter().any(|hunk| hunk.has_line(line));
        let mut own = self.clone();
        own.reasons.retain(|it| {
            it.line
                .is_none_or(|line| holds(&hunks, line) || !holds(&others, line))
        });
        own.added = hunks.iter().map(|hunk| hunk.added).sum();
        own.removed = hunks.iter().map(|hunk| hunk.removed).sum();
        if own.flagged && !others.is_empty() && !hunks.iter().any(|hunk| hunk.flagged) {
            (own.flagged, own.flagged_by, own.kind_top) = (false, None, None);
            let attention = hunks
                .iter()
                .filter_map(|hunk| hunk.attention)
                .reduce(f64::max);
            own.attention = attention.or(own.attention);
        }
        own.hunks = hunks;
        own.labels = file_labels::of_file(&own, self.labels.standing.clone());
        Some(own)
    }
}
