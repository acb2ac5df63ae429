//! Where the viewer gets its verdict and its diffs.

use std::fs;
use std::time::SystemTime;

use anyhow::{Result, anyhow};

use crate::actions::accept;
use crate::change::diff::TextDiff;
use crate::projections::Verdict;
use crate::projections::verdict::FileRow;
use crate::store::Store;

/// A file's change, as it was judged.
#[derive(Default)]
pub struct Change {
    /// What changed besides lines, such as the mode.
    pub header: String,
    pub diff: TextDiff,
}

/// Differs after `verdict.json` was written or removed.
type Stamp = Option<(SystemTime, u64)>;

pub struct Source {
    store: Store,
    last_read: Option<Stamp>,
}

impl Source {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            last_read: None,
        }
    }

    /// The pending verdict, unless it is the same as at the last call.
    ///
    /// The file only tells when to look. The verdict comes from the journal, which cannot be
    /// half-written.
    pub fn poll(&mut self) -> Option<Result<Option<Verdict>>> {
        let metadata = fs::metadata(self.store.dir.verdict()).ok();
        let stamp = metadata.and_then(|file| Some((file.modified().ok()?, file.len())));
        let changed = self.last_read.replace(stamp) != Some(stamp);
        changed.then(|| self.store.pending_verdict())
    }

    pub fn change(&self, verdict: &Verdict, row: &FileRow) -> Result<Change> {
        let repo = self.store.repo()?;
        let file = accept::changed_file(&repo, verdict, row)?;
        let diff = file.read(&repo)?.map_err(|why| anyhow!(why.describe()))?;
        Ok(Change {
            header: file.header(),
            diff,
        })
    }
}
