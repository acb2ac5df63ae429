//! What a verdict makes of hunks that the person has kept, in files that are still pending.

use std::ops::Range;

use super::{FileRow, Flag, HunkRow};
use crate::events::Portion;

impl FileRow {
    /// The lines of each hunk. The hunks share out the file's changed lines in order.
    pub fn portions(&self) -> Vec<Portion> {
        let (mut removed, mut added) = (0..0, 0..0);
        let next = |hunk: &HunkRow| {
            removed = removed.end..removed.end + hunk.removed;
            added = added.end..added.end + hunk.added;
            Portion {
                removed: removed.clone(),
                added: added.clone(),
            }
        };
        self.hunks.iter().map(next).collect()
    }

    pub fn kept_lines(&self) -> usize {
        let kept = self.hunks.iter().filter(|hunk| hunk.kept);
        kept.map(|hunk| hunk.added + hunk.removed).sum()
    }

    /// Marks the hunks that lie in `kept`, and drops what was said of them. Returns whether that
    /// was all that flagged the file.
    pub(super) fn keep(&mut self, kept: &[Portion]) -> bool {
        let portions = self.portions();
        for (hunk, own) in self.hunks.iter_mut().zip(portions) {
            if is_covered(own.removed, kept.iter().map(|it| &it.removed))
                && is_covered(own.added, kept.iter().map(|it| &it.added))
            {
                (hunk.kept, hunk.flagged, hunk.fold) = (true, false, None);
            }
        }
        self.reasons.retain(|reason| {
            let holders = self
                .hunks
                .iter()
                .filter(|hunk| reason.line.is_some_and(|line| hunk.has_line(line)));
            let mut holders = holders.peekable();
            holders.peek().is_none() || holders.any(|hunk| !hunk.kept)
        });
        let is_lifted = matches!(self.flagged_by, Some(Flag::Signal | Flag::Score))
            && !self.hunks.iter().any(|hunk| hunk.flagged);
        if is_lifted {
            let left = self.hunks.iter().filter(|hunk| !hunk.kept);
            let attention = left.filter_map(|hunk| hunk.attention).reduce(f64::max);
            (self.flagged, self.flagged_by) = (false, None);
            self.attention = attention.or(self.attention);
        }
        is_lifted
    }
}

/// The reviewer's answer can join hunks that were kept one by one.
fn is_covered<'a>(mut lines: Range<usize>, kept: impl Iterator<Item = &'a Range<usize>>) -> bool {
    let near: Vec<_> = kept
        .filter(|it| it.start < lines.end && lines.start < it.end)
        .collect();
    lines.all(|line| near.iter().any(|it| it.contains(&line)))
}
