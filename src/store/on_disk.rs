//! Reads `state.json` back.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::RepoDir;
use crate::events::Seq;
use crate::git::Oid;

/// What we read back from the file, which an editor may have changed to mark a review.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct OnDisk {
    pub seq: Option<Seq>,
    pub baseline: Option<Oid>,
    pub reviewed_id: Option<String>,
    judging: bool,
}

impl OnDisk {
    /// A file that is missing or unreadable says nothing.
    pub fn read(path: &Path) -> Self {
        fs::read(path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }
}

/// Whether a stop awaits its verdict, told without opening the journal.
pub fn is_judging(dir: &RepoDir) -> bool {
    OnDisk::read(&dir.state()).judging
}
