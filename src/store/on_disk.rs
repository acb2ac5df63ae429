//! Reads `state.json` and `verdict.json` back.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::RepoDir;
use crate::events::{Mode, Seq};
use crate::git::Oid;
use crate::projections::State;
use crate::projections::state_file::Written;
use crate::projections::verdict::Look;

/// What we read back from the file, which an editor may have changed to mark a review.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct OnDisk {
    pub seq: Option<Seq>,
    pub baseline: Option<Oid>,
    pub reviewed_id: Option<String>,
    pub verdict: Option<Written>,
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

    /// The verdict that an editor has marked reviewed, unless `state` knows of that.
    pub fn new_review(&self, state: &State) -> Option<&str> {
        self.reviewed_id
            .as_deref()
            .filter(|&id| Some(id) != state.reviewed_id.as_deref())
    }
}

/// What the files say of a repository, told without opening the journal.
pub struct Glance {
    /// A stop awaits its verdict.
    pub judging: bool,
    /// Unless it is reviewed.
    pub verdict: Option<Headline>,
}

#[derive(Deserialize, Serialize)]
pub struct Headline {
    pub headline: String,
    pub look: Look,
    pub mode: Mode,
    reviewed: bool,
}

impl Glance {
    pub fn of(dir: &RepoDir) -> Self {
        let judging = OnDisk::read(&dir.state()).judging;
        let verdict = fs::read(dir.verdict())
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Headline>(&bytes).ok());
        Self {
            judging,
            verdict: verdict.filter(|verdict| !verdict.reviewed),
        }
    }
}
