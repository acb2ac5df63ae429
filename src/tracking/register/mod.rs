//! The *register*: what is reviewed and what is not, for all work trees of a repository.
//!
//! For each commit that was made here it holds the lines that nobody has accepted, and for each
//! file the changes that somebody has. Commits say where work is, and content says whether it was
//! read, so a status outlasts a merge, a squash, a rebase and the work tree that it began in.

mod accept;
mod db;
mod recognise;
mod rows;
mod undo;

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

pub use self::accept::Accepted;
pub use self::db::{Db, Newer, is_damage};
pub use self::rows::{Acceptance, Act, CommitFacts, Record, Unreviewed};
use super::delta::{self, Delta, Print};
use super::merge;
use crate::events::Time;
use crate::git::{Change, Entry, Oid, Repo};
use crate::repo_path::RepoPath;
use crate::store::{Lock, SharedDir};

/// How long an accepted change is recognised, and a commit that no branch has is remembered.
const MEMORY: Duration = Duration::from_hours(180 * 24);

/// Past this many lines in memory, the prints are read again as needed.
const MAX_CACHED_LINES: usize = 4_000_000;

/// How far back two branches that keep merging each other are followed.
const MAX_CROSSINGS: usize = 8;

type Prints = HashMap<(RepoPath, Entry), Print>;

/// Open for writing. Dropping it without [`Self::commit`] changes nothing.
pub struct Register<'a> {
    pub repo: &'a Repo,
    pub db: Db,
    /// With the number of lines in them all.
    prints: RefCell<(Prints, usize)>,
    _lock: Lock,
}

impl<'a> Register<'a> {
    pub fn open(repo: &'a Repo, shared: &SharedDir) -> Result<Self> {
        let lock = Lock::exclusive(&shared.register_lock())?;
        Ok(Self {
            repo,
            db: Db::write(&shared.register())?,
            prints: RefCell::default(),
            _lock: lock,
        })
    }

    pub fn commit(self) -> Result<()> {
        self.db.commit()
    }

    pub fn delta(&self, Change { path, old, new }: &Change) -> Result<Delta> {
        Ok(Delta::new(self.print(path, old)?, self.print(path, new)?))
    }

    fn print(&self, path: &RepoPath, side: &Option<Entry>) -> Result<Print> {
        let Some(entry) = side else {
            return Ok(Print::default());
        };
        let (cache, lines) = &mut *self.prints.borrow_mut();
        let key = (path.clone(), entry.clone());
        if let Some(print) = cache.get(&key) {
            return Ok(print.clone());
        }
        let kept = if self.repo.has(&entry.id) {
            None
        } else {
            self.db.print(entry)?
        };
        let print = kept.map_or_else(|| delta::print(self.repo, path, Some(entry)), Ok)?;
        if *lines > MAX_CACHED_LINES {
            (*cache, *lines) = Default::default();
        }
        *lines += print.len();
        cache.insert(key, print.clone());
        Ok(print)
    }

    /// What a commit changed itself. For a merge, that is how it differs from its parents combined.
    pub fn changes_of(&self, commit: &Oid) -> Result<Vec<Change>> {
        let commit = self.repo.commit(commit)?;
        let expected = self.combined(&commit.parents, MAX_CROSSINGS)?;
        self.repo.changes(&expected, &commit.tree)
    }

    /// The tree that merging `commits` gives. As in git, several merge bases are themselves merged
    /// first: against one alone, the lines of the others would arrive twice and be undone once.
    fn combined(&self, commits: &[Oid], crossings: usize) -> Result<Oid> {
        let repo = self.repo;
        let tree = |id: Option<&Oid>| match id.filter(|id| repo.has(id)) {
            Some(id) => Ok::<_, anyhow::Error>(repo.commit(id)?.tree),
            None => Ok(repo.empty_tree()),
        };
        let mut combined = tree(commits.first())?;
        for merged in commits.iter().skip(1) {
            let mut bases = repo.merge_bases(&commits[0], merged)?;
            if crossings == 0 {
                bases.truncate(1);
            }
            let fork = self.combined(&bases, crossings.saturating_sub(1))?;
            combined = merge::carry(repo, &combined, (&fork, &tree(Some(merged))?))?;
        }
        Ok(combined)
    }

    /// Its parents are `HEAD`, the index and, if any were stashed, the untracked files.
    pub fn changes_of_stash(&self, stash: &Oid) -> Result<Vec<Change>> {
        let stash = self.repo.commit(stash)?;
        let Some(head) = stash.parents.first() else {
            return Ok(Vec::new());
        };
        let mut changes = self
            .repo
            .changes(&self.repo.commit(head)?.tree, &stash.tree)?;
        if let Some(untracked) = stash.parents.get(2) {
            changes.extend(self.changes_of(untracked)?);
        }
        Ok(changes)
    }

    /// The record's change, with both sides readable from our own store.
    fn readable(&self, record: &Record) -> Result<Change> {
        let is_missing = |side: &Entry| !self.repo.has(&side.id);
        if let Some(commit) = record.commit.as_ref().filter(|id| self.repo.has(id))
            && record.change.old.as_ref().is_some_and(is_missing)
            && self.repo.commit(commit)?.parents.len() > 1
        {
            // The old side of a merge is in the store of whichever work tree recorded it.
            self.changes_of(commit)?;
        }
        Ok(record.change.clone())
    }

    fn delta_of(&self, record: &Record) -> Result<Delta> {
        self.delta(&self.readable(record)?)
    }

    /// Forgets what is too old to turn up again. What is under `tips` stays.
    pub fn sweep(&self, tips: &[Oid]) -> Result<()> {
        let cutoff = Time(Time::now().0 - MEMORY.as_millis() as i64);
        let open = self.db.open_commits()?.into_iter();
        let doubtful = open.filter(|(id, facts)| facts.at < cutoff || !self.repo.has(id));
        let mut gone: Vec<Oid> = doubtful.map(|(id, _)| id).collect();
        let kept = self.repo.reachable(&gone, tips)?;
        gone.retain(|id| !kept.contains(id));
        self.db.sweep(&gone, cutoff)
    }
}
