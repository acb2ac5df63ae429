//! Where each file lives under the data directory.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{platform, text};

#[derive(Clone, Debug)]
pub struct DataDir(pub PathBuf);

impl DataDir {
    /// The directory of the repository whose real path is `root`.
    pub fn repo(&self, root: &Path) -> RepoDir {
        self.repo_named(text::digest(platform::path_bytes(root), 16))
    }

    pub(super) fn repo_named(&self, name: impl AsRef<Path>) -> RepoDir {
        RepoDir(self.0.join("repos").join(name))
    }

    /// Every repository that has a journal, in key order.
    pub fn repos(&self) -> io::Result<Vec<RepoDir>> {
        let entries = match fs::read_dir(self.0.join("repos")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut repos = entries
            .map(|entry| Ok(RepoDir(entry?.path())))
            .collect::<io::Result<Vec<_>>>()?;
        repos.retain(|repo| repo.journal().is_file());
        repos.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(repos)
    }

    pub fn sessions(&self) -> PathBuf {
        self.0.join("sessions")
    }

    pub(super) fn folders(&self) -> PathBuf {
        self.0.join("folders")
    }

    /// Covers moving a store.
    pub(super) fn folders_lock(&self) -> PathBuf {
        self.0.join("folders.lock")
    }

    pub fn decisions(&self) -> PathBuf {
        self.0.join("decisions.log")
    }

    pub fn decisions_lock(&self) -> PathBuf {
        self.0.join("decisions.lock")
    }

    pub fn reviewer_usage(&self) -> PathBuf {
        self.0.join("reviewer-usage.json")
    }

    pub fn eval_results(&self) -> PathBuf {
        self.0.join("eval-results.json")
    }

    pub fn diagnostics(&self) -> PathBuf {
        self.0.join("diagnostics.log")
    }
}

#[derive(Clone, Debug)]
pub struct RepoDir(pub PathBuf);

impl RepoDir {
    pub fn name(&self) -> String {
        super::shared_dir::name_of(&self.0)
    }

    pub fn journal(&self) -> PathBuf {
        self.0.join("journal.db")
    }

    pub fn state(&self) -> PathBuf {
        self.0.join("state.json")
    }

    pub fn verdict(&self) -> PathBuf {
        self.0.join("verdict.json")
    }

    pub fn last_request(&self) -> PathBuf {
        self.0.join("last-request.json")
    }

    pub fn objects(&self) -> PathBuf {
        self.0.join("objects")
    }

    /// A cache of which files hold which words.
    pub fn names(&self) -> PathBuf {
        self.0.join("names.db")
    }

    /// The person's place in the viewer, for what is pending or for a comparison with `base`.
    pub fn bookmark(&self, base: Option<&str>) -> PathBuf {
        let of_base = base.map(|revision| format!("-{}", text::digest(revision, 8)));
        self.0
            .join(format!("viewer{}.json", of_base.unwrap_or_default()))
    }

    pub fn spool(&self) -> PathBuf {
        self.0.join("spool")
    }

    pub(super) fn folder(&self) -> PathBuf {
        self.0.join("folder.json")
    }

    pub(super) fn looked(&self) -> PathBuf {
        self.0.join("looked")
    }

    pub fn owed_start(&self) -> PathBuf {
        self.0.join("owed-start.json")
    }

    pub(super) fn worker_expected(&self) -> PathBuf {
        self.0.join("worker-expected")
    }

    /// Covers an append and its projections, and nothing slower.
    pub fn journal_lock(&self) -> PathBuf {
        self.0.join("journal.lock")
    }

    /// Covers moving the baseline.
    pub fn tracker_lock(&self) -> PathBuf {
        self.0.join("tracker.lock")
    }

    /// Covers one judge run, requests included.
    pub fn judge_lock(&self) -> PathBuf {
        self.0.join("judge.lock")
    }

    /// Covers the reviewer's requests about one verdict, and its revision.
    pub fn reviewer_lock(&self) -> PathBuf {
        self.0.join("reviewer.lock")
    }

    /// Shared by every live worker.
    pub fn workers_lock(&self) -> PathBuf {
        self.0.join("workers.lock")
    }
}
