//! Reads `state.json` and `verdict.json` back.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{RepoDir, gap};
use crate::events::{Level, Mode, Seq};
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
    reviewing: bool,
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
    /// A stop awaits its verdict, and a worker is at it.
    pub judging: bool,
    pub setback: Option<Setback>,
    /// Unless it is reviewed, or is a green that later work has overtaken.
    pub verdict: Option<Headline>,
}

/// Why the latest turn has no verdict, and will get none until the next hook or command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setback {
    Unrecorded,
    WorkerGone,
}

impl Setback {
    pub fn headline(self) -> &'static str {
        match self {
            Self::Unrecorded => "a turn could not be recorded; run `jev-lens`",
            Self::WorkerGone => "the last turn was not judged; run `jev-lens`",
        }
    }
}

#[derive(Deserialize, Serialize)]
pub struct Headline {
    pub headline: String,
    pub look: Look,
    pub mode: Mode,
    reviewed: bool,
    #[serde(default, skip_serializing)]
    labels: Lines,
}

#[derive(Default, Deserialize)]
struct Lines {
    news: Option<String>,
}

impl Headline {
    /// The line after a stop.
    pub fn news(self) -> String {
        self.labels.news.unwrap_or(self.headline)
    }

    pub(super) fn read(dir: &RepoDir) -> Option<Self> {
        let verdict: Self = serde_json::from_slice(&fs::read(dir.verdict()).ok()?).ok()?;
        (!verdict.reviewed).then_some(verdict)
    }
}

impl Glance {
    pub fn of(dir: &RepoDir) -> Self {
        let owes_work = |it: OnDisk| it.judging || it.reviewing;
        let on_disk = OnDisk::read(&dir.state());
        let (awaits_verdict, awaited) = (on_disk.judging, owes_work(on_disk));
        let is_at_work = awaited && (dir.expects_worker() || dir.has_worker());
        let judging = awaits_verdict && is_at_work;
        let setback = if gap::flags(dir).is_empty() {
            // The worker may have finished since the first look.
            (awaited && !is_at_work && owes_work(OnDisk::read(&dir.state())))
                .then_some(Setback::WorkerGone)
        } else {
            Some(Setback::Unrecorded)
        };
        let stands = |it: &Headline| it.look.verdict != Level::Ok || setback.is_none();
        Self {
            judging,
            setback,
            verdict: Headline::read(dir).filter(stands),
        }
    }
}
