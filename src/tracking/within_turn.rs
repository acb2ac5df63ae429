//! What changed during a turn is the agent's, except what it pulled, merged or switched to.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::commits::{Foundation, History};
use super::merge;
use super::tracker::{Changes, Tracker, tree_of};
use crate::change::keys::{self, Key};
use crate::events::{Picture, Seq};
use crate::git::{Change, Oid};
use crate::repo_path::RepoPath;

/// Of the commits that one turn rewrites. The lines of any more count as the agent's.
const MAX_COMMITS_READ: usize = 500;

/// The prompts that may have changed a file.
pub type PromptsFor<'a> = &'a dyn Fn(&RepoPath) -> Vec<Seq>;

type KeysByPath = BTreeMap<RepoPath, HashSet<Key>>;

impl Tracker<'_> {
    /// Takes in `picture`, and returns the tree that the turn's own work started from.
    pub fn within_turn(&mut self, picture: &Picture, prompts: PromptsFor<'_>) -> Result<Oid> {
        let before = self.seen.clone();
        let head_tree = tree_of(self.repo, &picture.head)?;
        let was_pending = self.changes(&self.baseline, &before.tree)?;
        if before.head == picture.head && before.tips == picture.tips {
            self.mark_edits(&before.tree, picture, &was_pending, prompts)?;
            self.unmark_overwritten(picture, &was_pending)?;
            self.seen = picture.clone();
            return Ok(before.tree);
        }

        let was_committed = self.changes(&self.baseline, &self.head_tree)?;
        let history = History::between(self.repo, &before, picture)?;
        let foundation = history.foundation()?;
        let rewritten = self.unmarked_keys_of(&history.rewritten(MAX_COMMITS_READ)?)?;
        let switched = before.head.branch != picture.head.branch || picture.head.branch.is_none();

        // First, since commits that were pushed can arrive back beneath other people's.
        let own = self.mark_work_elsewhere(&foundation.elsewhere, &rewritten, prompts)?;
        let mut start = before.tree.clone();
        for (from, to) in self.arrivals(&history, &foundation, switched)? {
            self.baseline = self.carry(&self.baseline, (&from, &to), |change| {
                self.agents_committed_keys(change)
            })?;
            start = self.carry(&start, (&from, &to), |change| {
                Ok(own.get(&change.path).cloned().unwrap_or_default())
            })?;
        }
        if switched {
            self.baseline = self.with_keys(&self.baseline, &head_tree, &rewritten)?;
            start = self.with_keys(&start, &head_tree, &rewritten)?;
        }
        self.mark_edits(&start, picture, &was_pending, prompts)?;
        self.mark_commits(&head_tree, &was_committed, &was_pending, prompts)?;

        self.mark_stashes(&history.new_stashes()?, &was_pending, prompts)?;
        self.accept_merged(&history, &picture.tree)?;
        (self.seen, self.head_tree) = (picture.clone(), head_tree);
        Ok(start)
    }

    /// The changes, as pairs of trees, that came from commits which the turn did not make.
    fn arrivals(
        &self,
        history: &History<'_>,
        foundation: &Foundation,
        switched: bool,
    ) -> Result<Vec<(Oid, Oid)>> {
        let Some(base) = &foundation.base else {
            return Ok(Vec::new());
        };
        let tree = |commit: &Oid| Ok::<_, anyhow::Error>(self.repo.commit(commit)?.tree);
        // On one branch history only gains. Whatever an amend or a reset took off it is either
        // still in the working tree or was removed by the agent.
        let fork = match &self.seen.head.commit {
            Some(old_head) if !switched => history.merge_base(old_head, base)?,
            _ => None,
        };
        let from = fork
            .as_ref()
            .map_or_else(|| Ok(self.head_tree.clone()), tree)?;
        let mut arrivals = vec![(from, tree(base)?)];
        let mut reached = vec![base.clone()];
        // Oldest first, so that each merge starts from the one before it.
        for merged in &foundation.merged {
            let mut fork: Option<Oid> = None;
            for earlier in &reached {
                let candidate = history.merge_base(earlier, merged)?;
                fork = match (fork, candidate) {
                    (Some(a), Some(b)) if history.merge_base(&a, &b)?.as_ref() == Some(&a) => {
                        Some(b)
                    }
                    (known, candidate) => known.or(candidate),
                };
            }
            arrivals.push((
                fork.as_ref()
                    .map_or_else(|| Ok(self.repo.empty_tree()), tree)?,
                tree(merged)?,
            ));
            reached.push(merged.clone());
        }
        Ok(arrivals)
    }

    /// Marks what is newly pending in the files that the turn itself changed.
    fn mark_edits(
        &mut self,
        start: &Oid,
        picture: &Picture,
        was_pending: &Changes,
        prompts: PromptsFor<'_>,
    ) -> Result<()> {
        let touched = self.changes(start, &picture.tree)?;
        for (path, change) in self.changes(&self.baseline, &picture.tree)? {
            if touched.contains_key(&path) {
                let gained = keys::gained(
                    &self.keys(Some(&change))?,
                    &self.keys(was_pending.get(&path))?,
                );
                let keys = gained
                    .into_iter()
                    .chain([Key::content(change.new.as_ref())]);
                self.edit_marks(&path, |marks| marks.add(keys, &prompts(&path)))?;
            }
        }
        Ok(())
    }

    /// With no stash or switch to bring them back, lines that the agent wrote over are gone.
    fn unmark_overwritten(&mut self, picture: &Picture, was_pending: &Changes) -> Result<()> {
        let pending = self.changes(&self.baseline, &picture.tree)?;
        for earlier in was_pending
            .values()
            .filter(|earlier| pending.get(&earlier.path) != Some(earlier))
        {
            let committed = self.agents_committed_keys(earlier)?;
            self.unmark(earlier, &committed, &pending)?;
        }
        Ok(())
    }

    fn mark_commits(
        &mut self,
        head_tree: &Oid,
        was_committed: &Changes,
        was_pending: &Changes,
        prompts: PromptsFor<'_>,
    ) -> Result<()> {
        let moved = self.changes(&self.head_tree, head_tree)?;
        for (path, change) in self.changes(&self.baseline, head_tree)? {
            if moved.contains_key(&path) {
                let gained = keys::gained(
                    &self.keys(Some(&change))?,
                    &self.keys(was_committed.get(&path))?,
                );
                let keys = self.without_the_persons(gained, &path, was_pending)?;
                self.edit_marks(&path, |marks| marks.add_committed(keys, &prompts(&path)))?;
            }
        }
        Ok(())
    }

    /// The agent may commit on a branch and leave it within the turn. No snapshot sees that work.
    fn mark_work_elsewhere(
        &mut self,
        commits: &[Oid],
        rewritten: &KeysByPath,
        prompts: PromptsFor<'_>,
    ) -> Result<KeysByPath> {
        let mut own = KeysByPath::new();
        for commit in commits {
            for change in self.own_changes(commit)? {
                let mut keys = self.keys(Some(&change))?;
                keys.retain(|key| {
                    !rewritten
                        .get(&change.path)
                        .is_some_and(|old| old.contains(key))
                });
                own.entry(change.path.clone()).or_default().extend(&keys);
                self.edit_marks(&change.path, |marks| {
                    marks.add_committed(keys, &prompts(&change.path))
                })?;
            }
        }
        Ok(own)
    }

    fn mark_stashes(
        &mut self,
        stashes: &[Oid],
        was_pending: &Changes,
        prompts: PromptsFor<'_>,
    ) -> Result<()> {
        for stash in stashes {
            // Its parents are `HEAD`, the index and, if any were stashed, the untracked files.
            let stash = self.repo.commit(stash)?;
            let Some(head) = stash.parents.first() else {
                continue;
            };
            let mut changes = self
                .repo
                .changes(&self.repo.commit(head)?.tree, &stash.tree)?;
            if let Some(untracked) = stash.parents.get(2) {
                changes.extend(self.own_changes(untracked)?);
            }
            for change in changes {
                let marks = self.marks.of(&change.path)?;
                let mut keys =
                    self.without_the_persons(self.keys(Some(&change))?, &change.path, was_pending)?;
                keys.retain(|&key| !marks.has(key));
                self.edit_marks(&change.path, |marks| {
                    marks.add(keys, &prompts(&change.path))
                })?;
            }
        }
        Ok(())
    }

    /// The person's pending lines stay theirs when the agent commits or stashes them.
    fn without_the_persons(
        &self,
        mut keys: Vec<Key>,
        path: &RepoPath,
        was_pending: &Changes,
    ) -> Result<Vec<Key>> {
        let marks = self.marks.of(path)?;
        let earlier: HashSet<Key> = self.keys(was_pending.get(path))?.into_iter().collect();
        keys.retain(|&key| marks.has(key) || !earlier.contains(&key));
        Ok(keys)
    }

    /// What a commit changed. A merge is taken to change nothing of its own.
    fn own_changes(&self, commit: &Oid) -> Result<Vec<Change>> {
        let commit = self.repo.commit(commit)?;
        match &commit.parents[..] {
            [] => self.repo.changes(&self.repo.empty_tree(), &commit.tree),
            [parent] => self
                .repo
                .changes(&self.repo.commit(parent)?.tree, &commit.tree),
            _ => Ok(Vec::new()),
        }
    }

    /// The changes in `commits` that needed no review. A rebase does not make them need one.
    fn unmarked_keys_of(&self, commits: &[Oid]) -> Result<KeysByPath> {
        let mut trusted = KeysByPath::new();
        for commit in commits {
            for change in self.own_changes(commit)? {
                let marks = self.marks.of(&change.path)?;
                let keys = self
                    .keys(Some(&change))?
                    .into_iter()
                    .filter(|&key| !marks.has(key));
                trusted.entry(change.path).or_default().extend(keys);
            }
        }
        Ok(trusted)
    }

    /// `target` with those of its differences from `source` that `wanted` lists.
    fn with_keys(&self, target: &Oid, source: &Oid, wanted: &KeysByPath) -> Result<Oid> {
        let mut edits = Vec::new();
        for (path, keys) in wanted {
            let (old, new) = (
                self.repo.entry(target, path)?,
                self.repo.entry(source, path)?,
            );
            let others = |key| !keys.contains(&key);
            let merged = merge::apply(
                self.repo,
                path,
                old.as_ref(),
                (old.as_ref(), new.as_ref()),
                Some(&others),
            )?;
            edits.push((path.clone(), merged));
        }
        self.repo.edit_tree(target, &edits)
    }
}
