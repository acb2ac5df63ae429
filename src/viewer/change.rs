//! One file's change as it was judged, with the lines of each hunk.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use bstr::ByteSlice;

use super::highlight::Colours;
use crate::actions::accept;
use crate::change::diff::{self, Replacement};
use crate::change::splice;
use crate::git::Repo;
use crate::projections::Verdict;
use crate::projections::verdict::FileRow;
use crate::repo_path::RepoPath;

/// One side of a change. Its lines count from zero.
#[derive(Default)]
pub struct Text {
    pub whole: String,
    /// Of each line, and of the end.
    starts: Vec<usize>,
}

impl Text {
    pub fn new(whole: String) -> Self {
        let ends = whole.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        let starts = [0].into_iter().chain(ends).collect();
        Self { whole, starts }
    }

    pub fn count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub fn bytes_of(&self, lines: &Range<usize>) -> Range<usize> {
        self.starts[lines.start]..self.starts[lines.end]
    }

    /// Without its line feed.
    pub fn line(&self, index: usize) -> &str {
        let line = &self.whole[self.bytes_of(&(index..index + 1))];
        line.strip_suffix('\n').unwrap_or(line)
    }
}

/// Changed lines that adjoin, and the index of the verdict's hunk that they are in.
pub struct Block {
    pub lines: Replacement,
    pub hunk: Option<usize>,
}

pub struct Change {
    pub path: RepoPath,
    /// What changed besides lines, such as the mode.
    pub header: String,
    pub old: Text,
    pub new: Text,
    pub blocks: Vec<Block>,
    /// The line endings changed, which could not be seen otherwise.
    pub shows_returns: bool,
    /// Of the new side. Another thread sets them.
    pub colours: OnceLock<Colours>,
}

impl Change {
    pub fn of(repo: &Repo, verdict: &Verdict, row: &FileRow) -> Result<Self> {
        let file = accept::changed_file(repo, verdict, row)?;
        let diff = file.read(repo)?.map_err(|why| anyhow!(why.describe()))?;
        let blocks = match splice::divide(&diff.replacements, &row.portions()) {
            Some(hunks) => (hunks.into_iter().enumerate())
                .flat_map(|(at, own)| {
                    own.into_iter().map(move |lines| Block {
                        lines,
                        hunk: Some(at),
                    })
                })
                .collect(),
            None => (diff.replacements.into_iter())
                .map(|lines| Block { lines, hunk: None })
                .collect(),
        };
        Ok(Self {
            path: row.path.clone(),
            header: file.header(),
            shows_returns: !diff.old.is_empty()
                && !diff.new.is_empty()
                && diff.old.contains("\r\n") != diff.new.contains("\r\n"),
            old: Text::new(diff.old),
            new: Text::new(diff.new),
            blocks,
            colours: OnceLock::new(),
        })
    }

    pub fn has_both_sides(&self) -> bool {
        self.old.count() > 0 && self.new.count() > 0
    }

    /// Where the new side's `lines` are in the working tree, and whether they have changed there.
    pub fn on_disk(&self, root: &Path, lines: (u32, u32)) -> ((u32, u32), bool) {
        let [judged, now] = self.versions(root);
        follow(lines, &diff::replacements(&judged, &now))
    }

    /// Where each of `places` in the working tree is on the new side.
    pub fn as_judged(&self, root: &Path, places: &[(u32, u32)]) -> Vec<(u32, u32)> {
        let [judged, now] = self.versions(root);
        let back = diff::replacements(&now, &judged);
        places.iter().map(|&lines| follow(lines, &back).0).collect()
    }

    /// As judged and as it is now. Git may have converted the line endings.
    fn versions(&self, root: &Path) -> [Vec<u8>; 2] {
        let now = fs::read(self.path.under(root)).unwrap_or_default();
        [&self.new.whole[..], &now.to_str_lossy()].map(|text| text.as_bytes().replace("\r\n", "\n"))
    }
}

/// These lines count from one.
fn follow((first, last): (u32, u32), edits: &[Replacement]) -> ((u32, u32), bool) {
    let (lines, is_changed) = splice::follow(&(first as usize - 1..last as usize), edits);
    let first = lines.start as u32 + 1;
    ((first, first.max(lines.end as u32)), is_changed)
}
