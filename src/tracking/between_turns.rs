//! What changed while no agent was at work is the person's, and their commits are reviews.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::commits::History;
use super::tracker::{Changes, Tracker, tree_of};
use crate::change::keys::{self, Key};
use crate::change::renames;
use crate::events::Picture;

impl Tracker<'_> {
    /// Takes in `picture`. With `unwatched`, no hook could have told of a turn, so uncommitted
    /// edits count as the agent's.
    pub fn between_turns(&mut self, picture: &Picture, unwatched: bool) -> Result<()> {
        let before = self.seen.clone();
        let head_tree = tree_of(self.repo, &picture.head)?;
        let head_moved = head_tree != self.head_tree;
        let was_pending = self.changes(&self.baseline, &before.tree)?;

        self.follow_renames(picture)?;
        if head_moved {
            self.accept_commits(&head_tree, picture)?;
        }
        if before.head != picture.head || before.tips != picture.tips {
            self.accept_merged(
                &History::between(self.repo, &before, picture)?,
                &picture.tree,
            )?;
        }

        let uncommitted = self.changes(&head_tree, &picture.tree)?;
        let mut trusted = Vec::new();
        for (path, change) in self.changes(&self.baseline, &picture.tree)? {
            let earlier = was_pending.get(&path);
            if earlier == Some(&change) {
                continue;
            }
            let marks = self.marks.of(&path)?;
            let content = Key::content(change.new.as_ref());
            let (keys, earlier_keys) = (self.keys(Some(&change))?, self.keys(earlier)?);
            let gained = keys::gained(&keys, &earlier_keys);
            let is_agents = keys.iter().chain([&content]).any(|&key| marks.has(key));
            let earlier_content = earlier.map(|earlier| Key::content(earlier.new.as_ref()));
            let was_agents = earlier_keys
                .iter()
                .chain(&earlier_content)
                .any(|&key| marks.has(key));

            if !is_agents && !uncommitted.contains_key(&path) && (head_moved || !unwatched) {
                trusted.push((path, change.new));
            } else if unwatched {
                self.edit_marks(&path, |marks| {
                    marks.add(gained.into_iter().chain([content]), &[])
                })?;
            } else if was_agents && !is_agents && !gained.is_empty() {
                // A formatter can rewrite every line of the agent's. That is no review.
                self.edit_marks(&path, |now| now.add([content], &marks.latest_prompts()))?;
            }
        }
        self.baseline = self.repo.edit_tree(&self.baseline, &trusted)?;
        (self.seen, self.head_tree) = (picture.clone(), head_tree);
        Ok(())
    }

    /// Moves the baseline with `HEAD`, but for the agent's own commits.
    fn accept_commits(&mut self, head_tree: &crate::git::Oid, picture: &Picture) -> Result<()> {
        let was_uncommitted: Changes = self.changes(&self.head_tree, &self.seen.tree)?;
        let mut moved = BTreeMap::new();
        self.baseline = self.carry(&self.baseline, (&self.head_tree, head_tree), |change| {
            let mut held: HashSet<Key> = self.agents_committed_keys(change)?;
            if !held.is_empty() {
                for key in self.keys(was_uncommitted.get(&change.path))? {
                    held.remove(&key);
                }
            }
            moved.insert(change.path.clone(), (change.clone(), held.clone()));
            Ok(held)
        })?;
        let pending = self.changes(&self.baseline, &picture.tree)?;
        moved
            .values()
            .try_for_each(|(change, held)| self.unmark(change, held, &pending))
    }

    /// The agent's lines are still the agent's in a file that the person has moved.
    fn follow_renames(&mut self, picture: &Picture) -> Result<()> {
        if self.marks.is_empty() {
            return Ok(());
        }
        let mut moves = Vec::new();
        for change in self.repo.changes(&self.seen.tree, &picture.tree)? {
            if change.old.is_none()
                || (change.new.is_none() && !self.marks.of(&change.path)?.is_empty())
            {
                moves.push(change);
            }
        }
        for (from, to) in renames::find(self.repo, &moves)? {
            let (from, to) = (&moves[from], &moves[to]);
            let mut marks = self.marks.of(&from.path)?;
            // A line that the agent removed has no place in the moved file to carry its mark.
            let prompts = marks.latest_prompts();
            marks.add([Key::content(to.new.as_ref())], &prompts);
            self.edit_marks(&to.path, |known| known.include(marks))?;
        }
        Ok(())
    }
}
