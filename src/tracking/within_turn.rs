//! What changed during a turn is the agent's, except what it pulled, merged or switched to.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::tracker::{Before, PromptsFor, Tracker};
use super::{history, merge};
use crate::change::keys::{self, Key};
use crate::events::Picture;
use crate::git::{Change, Oid};
use crate::repo_path::RepoPath;

/// What the journal says of the agent's work between two snapshots.
pub struct Work<'a> {
    pub prompts: PromptsFor<'a>,
    /// The files that its tools are known to have written.
    pub written: BTreeSet<RepoPath>,
    /// Whether the agent may have run git. If only a server was running, that was the person.
    pub may_discard: bool,
}

impl Tracker<'_> {
    /// Takes in `picture`, and returns the tree that the turn's own work started from.
    pub fn within_turn(&mut self, picture: &Picture, work: &Work<'_>) -> Result<Oid> {
        let fork = self.fork(picture)?;
        if fork.is_some() {
            // Following from the fork would skip what has been accepted under it meanwhile.
            self.follow_register()?;
        }
        let before = self.before()?;
        self.follow(picture, &before, fork.as_ref())?;
        let (start, start_head) = self.start_of_work(&before, fork.as_ref())?;
        if work.may_discard {
            self.show_discarded(&start_head, &start)?;
        }
        self.mark_edits(&start, &before, work.prompts)?;
        if before.seen.head == picture.head && before.seen.tips == picture.tips {
            self.unmark_overwritten(&before)?;
        }
        self.mark_stashes(&before, work.prompts)?;
        self.drop_leftovers(&before)?;
        self.mend_marks(&before, work.prompts)?;

        self.owed.clear();
        for path in &work.written {
            if self.repo.entry(&start, path)? == self.repo.entry(&picture.tree, path)? {
                self.owed.insert(path.clone());
            }
        }
        Ok(start)
    }

    /// Where the branch was rewound to, if it was. On one branch history only gains: whatever an
    /// amend or a reset took off it is either still in the working tree or was removed by the agent.
    fn fork(&self, picture: &Picture) -> Result<Option<Oid>> {
        let (old, new) = (&self.seen.head, &picture.head);
        let (Some(from), Some(to)) = (&old.commit, &new.commit) else {
            return Ok(None);
        };
        if from == to || old.branch != new.branch || new.branch.is_none() {
            return Ok(None);
        }
        Ok(self.repo.merge_base(from, to)?.filter(|fork| fork != from))
    }

    /// The working tree and the tree of `HEAD` as they would be had the turn only pulled and
    /// switched. Unreviewed work that it merged in from another work tree counts as its own.
    fn start_of_work(&self, before: &Before, fork: Option<&Oid>) -> Result<(Oid, Oid)> {
        let start = self.put_away(&before.seen.tree, &before.head_tree, before)?;
        let (old_head, head) = (&before.seen.head.commit, &self.seen.head.commit);
        if old_head == head {
            return Ok((start, self.head_tree.clone()));
        }
        let open = self.register.open_under(head.as_ref())?;
        let ids: Vec<Oid> = open.iter().map(|(id, _)| id.clone()).collect();
        let were_here = self.repo.reachable(&ids, old_head.as_slice())?;
        let own = open.iter().filter(|(id, facts)| {
            let from_elsewhere = facts
                .member
                .as_ref()
                .is_some_and(|name| *name != self.member);
            !were_here.contains(id) && (facts.at > before.seen.at || from_elsewhere)
        });
        let arrived = self.register.undo(&self.head_tree, own.map(|(id, _)| id))?;
        let from = match fork {
            Some(fork) => self.repo.commit(fork)?.tree,
            None => before.head_tree.clone(),
        };
        let start = merge::carry(self.repo, &start, (&from, &arrived))?;
        let start_head = merge::carry(self.repo, &before.head_tree, (&from, &arrived))?;
        Ok((start, start_head))
    }

    /// Marks what is newly pending in the files that the turn itself changed.
    fn mark_edits(&mut self, start: &Oid, before: &Before, prompts: PromptsFor<'_>) -> Result<()> {
        let touched = self.changes(start, &self.seen.tree)?;
        for (path, change) in self.changes(&self.baseline, &self.seen.tree)? {
            if touched.contains_key(&path) {
                let earlier = self.keys(before.pending.get(&path))?;
                let mut keys = keys::gained(&self.keys(Some(&change))?, &earlier);
                keys.push(Key::content(change.new.as_ref()));
                self.edit_marks(&path, |marks| marks.add(keys, &prompts(&path)))?;
            }
        }
        Ok(())
    }

    /// With no stash or switch to bring them back, lines that the agent wrote over are gone. A file
    /// that is wholly as it was keeps its marks: a commit hook may have set its edits aside.
    fn unmark_overwritten(&mut self, before: &Before) -> Result<()> {
        for (path, now) in self.changes(&self.baseline, &self.seen.tree)? {
            if let Some(earlier) = before.pending.get(&path).filter(|it| **it != now) {
                let marks = self.marks.of(&path)?;
                let mut gone = self.keys(Some(earlier))?;
                gone.push(Key::content(earlier.new.as_ref()));
                gone.retain(|&key| !marks.is_committed(key));
                self.unmark(&path, gone, Some(&now))?;
            }
        }
        Ok(())
    }

    /// No snapshot sees what the agent writes and stashes within one turn.
    fn mark_stashes(&mut self, before: &Before, prompts: PromptsFor<'_>) -> Result<()> {
        for stash in history::new_stashes(self.repo, &before.seen, &self.seen)? {
            for change in self.register.changes_of_stash(&stash)? {
                let marks = self.marks.of(&change.path)?;
                // What was uncommitted and unmarked already is the person's, or was accepted.
                let uncommitted = Change {
                    path: change.path.clone(),
                    old: self.repo.entry(&before.head_tree, &change.path)?,
                    new: self.repo.entry(&before.seen.tree, &change.path)?,
                };
                let earlier: HashSet<Key> = self.keys(Some(&uncommitted))?.into_iter().collect();
                let mut keys = self.keys(Some(&change))?;
                keys.retain(|key| !marks.has(*key) && !earlier.contains(key));
                self.edit_marks(&change.path, |marks| {
                    marks.add(keys, &prompts(&change.path))
                })?;
            }
        }
        Ok(())
    }
}
