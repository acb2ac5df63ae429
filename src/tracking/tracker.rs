//! The tracker's working state, and the steps that both kinds of interval and a review share.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::commits::History;
use super::marks::{FileMarks, Marks};
use super::merge::{self, Hold};
use crate::change::keys::{self, Key};
use crate::events::{Picture, Position, Reviewed};
use crate::git::{Change, Head, Oid, Repo};
use crate::repo_path::RepoPath;

/// The differences between two trees, by path.
pub type Changes = BTreeMap<RepoPath, Change>;

pub fn tree_of(repo: &Repo, head: &Head) -> Result<Oid> {
    head.commit.as_ref().map_or_else(
        || Ok(repo.empty_tree()),
        |commit| Ok(repo.commit(commit)?.tree),
    )
}

pub struct Tracker<'a> {
    pub repo: &'a Repo,
    pub baseline: Oid,
    pub marks: Marks<'a>,
    pub seen: Picture,
    pub head_tree: Oid,
}

impl<'a> Tracker<'a> {
    pub fn resume(repo: &'a Repo, position: &Position) -> Result<Self> {
        let Position {
            baseline,
            marks,
            seen,
            head_tree,
        } = position.clone();
        Ok(Self {
            repo,
            baseline,
            marks: Marks::open(repo, &marks)?,
            seen,
            head_tree,
        })
    }

    pub fn finish(self) -> Result<Position> {
        let Self {
            baseline,
            marks,
            seen,
            head_tree,
            ..
        } = self;
        Ok(Position {
            baseline,
            marks: marks.save()?,
            seen,
            head_tree,
        })
    }

    pub fn changes(&self, old: &Oid, new: &Oid) -> Result<Changes> {
        Ok(self
            .repo
            .changes(old, new)?
            .into_iter()
            .map(|change| (change.path.clone(), change))
            .collect())
    }

    /// The keys of `change`, and none where there is no change.
    pub fn keys(&self, change: Option<&Change>) -> Result<Vec<Key>> {
        change.map_or(Ok(Vec::new()), |c| {
            keys::between(self.repo, &c.path, c.old.as_ref(), c.new.as_ref())
        })
    }

    /// `target` with the changes from tree `from` to tree `to` applied. For each of them,
    /// `held` gives the keys to hold back.
    pub fn carry(
        &self,
        target: &Oid,
        (from, to): (&Oid, &Oid),
        mut held: impl FnMut(&Change) -> Result<HashSet<Key>>,
    ) -> Result<Oid> {
        if from == to {
            return Ok(target.clone());
        }
        let drift = self.changes(from, target)?;
        let mut edits = Vec::new();
        for change in self.repo.changes(from, to)? {
            let held = held(&change)?;
            let is_held = |key| held.contains(&key);
            let hold: Option<Hold<'_>> = if held.is_empty() {
                None
            } else {
                Some(&is_held)
            };
            let current = drift
                .get(&change.path)
                .map_or(&change.old, |drifted| &drifted.new);
            let sides = (change.old.as_ref(), change.new.as_ref());
            let merged = merge::apply(self.repo, &change.path, current.as_ref(), sides, hold)?;
            if merged != *current {
                edits.push((change.path, merged));
            }
        }
        self.repo.edit_tree(target, &edits)
    }

    /// The parts of `change` that are the agent's unreviewed commits coming back.
    pub fn agents_committed_keys(&self, change: &Change) -> Result<HashSet<Key>> {
        let marks = self.marks.of(&change.path)?;
        if marks.is_empty() {
            return Ok(HashSet::new());
        }
        let keys = self
            .keys(Some(change))?
            .into_iter()
            .chain([Key::content(change.new.as_ref())]);
        Ok(keys.filter(|&key| marks.is_committed(key)).collect())
    }

    /// Changes the marks of `path`.
    pub fn edit_marks(&mut self, path: &RepoPath, edit: impl FnOnce(&mut FileMarks)) -> Result<()> {
        let before = self.marks.of(path)?;
        let mut marks = before.clone();
        edit(&mut marks);
        if marks != before {
            self.marks.set(path, marks);
        }
        Ok(())
    }

    /// Unmarks the parts of `change` that were accepted, which is all but `held`.
    pub fn unmark(
        &mut self,
        change: &Change,
        held: &HashSet<Key>,
        pending: &Changes,
    ) -> Result<()> {
        if self.marks.of(&change.path)?.is_empty() {
            return Ok(());
        }
        let accepted = self
            .keys(Some(change))?
            .into_iter()
            .chain([Key::content(change.new.as_ref())]);
        let pending = pending.get(&change.path);
        let mut still_pending = self.keys(pending)?;
        still_pending.extend(pending.map(|pending| Key::content(pending.new.as_ref())));
        self.edit_marks(&change.path, |marks| {
            marks.remove(accepted.filter(|key| !held.contains(key)), &still_pending);
            if pending.is_none() && held.is_empty() {
                marks.remove_blanket();
            }
        })
    }

    /// Accepts the agent's commits that have come back from a remote's default branch.
    pub fn accept_merged(&mut self, history: &History<'_>, tree: &Oid) -> Result<()> {
        if self.marks.is_empty() {
            return Ok(());
        }
        for (from, to) in history.pulled_from_default_branch()? {
            let (from, to) = (self.repo.commit(&from)?.tree, self.repo.commit(&to)?.tree);
            let mut edits = Vec::new();
            let mut merged = Vec::new();
            for change in self.repo.changes(&from, &to)? {
                let agents = self.agents_committed_keys(&change)?;
                if !agents.is_empty() {
                    let current = self.repo.entry(&self.baseline, &change.path)?;
                    let sides = (change.old.as_ref(), change.new.as_ref());
                    let others = |key| !agents.contains(&key);
                    edits.push((
                        change.path.clone(),
                        merge::apply(
                            self.repo,
                            &change.path,
                            current.as_ref(),
                            sides,
                            Some(&others),
                        )?,
                    ));
                    merged.push(change);
                }
            }
            self.baseline = self.repo.edit_tree(&self.baseline, &edits)?;
            let pending = self.changes(&self.baseline, tree)?;
            for change in &merged {
                self.unmark(change, &HashSet::new(), &pending)?;
            }
        }
        Ok(())
    }

    /// Accepts what a verdict showed, and no more.
    pub fn review(&mut self, review: &Reviewed) -> Result<()> {
        let mut shown = self.repo.changes(&review.baseline, &review.tree)?;
        if let Some(files) = &review.files {
            shown.retain(|change| files.contains(&change.path));
        }
        let was_pending = self.changes(&self.baseline, &self.seen.tree)?;
        let drift = self.changes(&review.baseline, &self.baseline)?;
        let mut edits = Vec::new();
        for Change { path, old, new } in &shown {
            let current = drift.get(path).map_or(old, |drifted| &drifted.new);
            edits.push((
                path.clone(),
                merge::apply(
                    self.repo,
                    path,
                    current.as_ref(),
                    (old.as_ref(), new.as_ref()),
                    None,
                )?,
            ));
        }
        self.baseline = self.repo.edit_tree(&self.baseline, &edits)?;

        let pending = self.changes(&self.baseline, &self.seen.tree)?;
        for change in &shown {
            let marks = self.marks.of(&change.path)?;
            self.unmark(change, &HashSet::new(), &pending)?;
            // A later edit to the reviewed lines reads differently against the new baseline.
            if let Some(rest) = pending.get(&change.path).filter(|_| !marks.is_empty()) {
                let mut unseen = keys::gained(
                    &self.keys(Some(rest))?,
                    &self.keys(was_pending.get(&change.path))?,
                );
                unseen.push(Key::content(rest.new.as_ref()));
                self.edit_marks(&change.path, |now| now.add(unseen, &marks.latest_prompts()))?;
            }
        }
        Ok(())
    }
}
