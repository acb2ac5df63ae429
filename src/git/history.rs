//! Commits and their ancestry.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use gix::ObjectId;
use gix::revision::walk::Sorting;

use super::{Commit, Oid, Repo};

impl Repo {
    /// The oldest commits of a shallow clone name parents that are not there.
    pub fn commit(&self, id: &Oid) -> Result<Commit> {
        ensure!(self.has(id), "commit {id} is no longer in the repository");
        let commit = self.git.find_commit(id.0)?;
        Ok(Commit {
            tree: Oid(commit.tree_id()?.detach()),
            parents: commit.parent_ids().map(|id| Oid(id.detach())).collect(),
            subject: commit.message()?.summary().to_string(),
            seconds: commit.time().map_or(0, |time| time.seconds),
        })
    }

    /// What `git rev-list FROM --not HIDDEN` lists. Ids that no longer exist are ignored.
    pub fn commits(&self, from: &[Oid], hidden: &[Oid], limit: usize) -> Result<Vec<Oid>> {
        let walk = self
            .git
            .rev_walk(self.existing(from))
            .with_hidden(self.existing(hidden))
            .sorting(Sorting::ByCommitTime(Default::default()))
            .all()?;
        walk.take(limit).map(|info| Ok(Oid(info?.id))).collect()
    }

    /// Those of `commits` that are one of `tips` or an ancestor of one.
    pub fn reachable(&self, commits: &[Oid], tips: &[Oid]) -> Result<HashSet<Oid>> {
        let mut reached: HashSet<Oid> = commits.iter().filter(|id| self.has(id)).cloned().collect();
        if !reached.is_empty() {
            let from: Vec<Oid> = reached.iter().cloned().collect();
            for apart in self.commits(&from, tips, usize::MAX)? {
                reached.remove(&apart);
            }
        }
        Ok(reached)
    }

    /// `None` for unrelated commits, and when either no longer exists.
    pub fn merge_base(&self, a: &Oid, b: &Oid) -> Result<Option<Oid>> {
        if !self.has(a) || !self.has(b) {
            return Ok(None);
        }
        Ok(self.git.merge_base(a.0, b.0)?.map(|id| Oid(id.detach())))
    }

    /// Several where each of two branches has merged the other. Always in the same order.
    pub fn merge_bases(&self, a: &Oid, b: &Oid) -> Result<Vec<Oid>> {
        if !self.has(a) || !self.has(b) {
            return Ok(Vec::new());
        }
        let bases = self.git.merge_bases_many(a.0, &[b.0])?.into_iter();
        let mut bases: Vec<ObjectId> = bases.map(|id| id.detach()).collect();
        bases.sort();
        Ok(bases.into_iter().map(Oid).collect())
    }

    fn existing(&self, ids: &[Oid]) -> Vec<ObjectId> {
        let commits = ids.iter().filter_map(|id| self.peel(id.clone()));
        commits.map(|id| id.0).collect()
    }
}
