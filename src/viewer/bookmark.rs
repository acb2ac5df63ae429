//! Where the person was, kept between runs. Losing it loses nothing else.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::source::Source;
use crate::platform;
use crate::projections::Verdict;
use crate::projections::verdict::FileRow;
use crate::repo_path::RepoPath;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    pub path: Option<RepoPath>,
    pub hunk: Option<String>,
    /// How far below the hunk's head the cursor was, in rows.
    pub offset: usize,
    /// The files that were flagged.
    pub flagged: BTreeSet<RepoPath>,
    /// A comparison accepts nothing, so what has been read of it is noted here: each hunk by its
    /// id, and a file that has none by its blob.
    pub read: BTreeSet<String>,
}

impl Bookmark {
    pub fn load(source: &Source) -> Self {
        let saved = fs::read(file(source)).unwrap_or_default();
        serde_json::from_slice(&saved).unwrap_or_default()
    }

    pub fn save(&self, source: &Source) {
        let saved = serde_json::to_vec(self).map_err(Into::into);
        if let Err(error) = saved.and_then(|it| platform::write_derived(&file(source), &it)) {
            tracing::error!("cannot keep the viewer's place: {error}");
        }
    }

    /// A file that has been flagged since comes before the old place.
    pub fn holds_for(&self, verdict: &Verdict) -> bool {
        verdict
            .files
            .iter()
            .all(|file| !file.flagged || self.flagged.contains(&file.path))
    }

    pub fn has_read(&self, file: &FileRow) -> bool {
        file.hunks.is_empty() && self.read.contains(&file.blob)
    }

    /// Shows what has been read of a comparison as kept, and forgets what is no longer in it.
    pub fn mark(&mut self, verdict: &mut Verdict) {
        let mut read = BTreeSet::new();
        for file in &mut verdict.files {
            read.extend(self.read.take(&file.blob));
            for hunk in &mut file.hunks {
                hunk.kept = self.read.contains(&hunk.id);
                read.extend(hunk.kept.then(|| hunk.id.clone()));
            }
        }
        self.read = read;
    }
}

fn file(source: &Source) -> PathBuf {
    source
        .store
        .dir
        .bookmark(source.base.as_ref().map(|base| base.revision.as_str()))
}
