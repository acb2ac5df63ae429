//! What changed while no agent was at work is the person's, unless it is known to be an agent's.

use std::collections::HashSet;

use anyhow::Result;

use super::delta::{self, Line};
use super::marks;
use super::register::Unreviewed;
use super::tracker::{Before, MAX_REMEMBERED, Tracker};
use crate::change::keys::{self, Key};
use crate::change::renames;
use crate::events::Picture;
use crate::git::Change;

impl Tracker<'_> {
    /// Takes in `picture`. With `unwatched`, no hook could have told of a turn, so uncommitted
    /// edits count as the agent's.
    pub fn between_turns(&mut self, picture: &Picture, unwatched: bool) -> Result<()> {
        let before = self.before()?;
        self.follow_renames(picture)?;
        self.follow(picture, &before, None)?;
        if !unwatched || before.head_tree != self.head_tree {
            self.drop_leftovers(&before)?;
        }
        self.mend_marks(&before, &|_| Vec::new())?;

        let touched = self.changes(&before.seen.tree, &picture.tree)?;
        for (path, change) in self.changes(&self.baseline, &picture.tree)? {
            let earlier = before.pending.get(&path);
            if earlier != Some(&change) {
                let is_owed = touched.contains_key(&path) && self.owed.remove(&path);
                self.mark_agents_part(&change, earlier, unwatched || is_owed)?;
            }
        }
        if !unwatched {
            self.remember_edits(touched.into_values(), &before)?;
        }
        Ok(())
    }

    fn mark_agents_part(
        &mut self,
        change: &Change,
        earlier: Option<&Change>,
        is_all: bool,
    ) -> Result<()> {
        let marks = self.marks.of(&change.path)?;
        let content = Key::content(change.new.as_ref());
        let (keys, mut earlier_keys) = (self.keys(Some(change))?, self.keys(earlier)?);
        let mut gained = keys::gained(&keys, &earlier_keys);
        earlier_keys.extend(earlier.map(|earlier| Key::content(earlier.new.as_ref())));
        let is_agents = keys.iter().chain([&content]).any(|&key| marks.has(key));
        let was_agents = earlier_keys.iter().any(|&key| marks.has(key));
        if is_all {
            gained.push(content);
            return self.edit_marks(&change.path, |marks| marks.add(gained, &[]));
        }
        let is_restored = change.new.iter().any(|it| self.restored.contains(&it.id));
        if was_agents && !is_agents && !gained.is_empty() && !is_restored {
            // A formatter can rewrite every line of the agent's. That is no review.
            self.edit_marks(&change.path, |now| {
                now.add([content], &marks.latest_prompts())
            })?;
        }
        gained.retain(|&key| !marks.has(key));
        if !gained.is_empty() {
            let agents = self.written_elsewhere(change)?;
            gained.retain(|key| agents.contains(key));
            self.edit_marks(&change.path, |marks| marks.add(gained, &[]))?;
        }
        Ok(())
    }

    /// The parts of `change` that an agent wrote in another work tree or on another branch. A
    /// stash, a patch or a squash can bring them here without a commit.
    pub fn written_elsewhere(&self, change: &Change) -> Result<HashSet<Key>> {
        let marks = marks::elsewhere(self.register, &change.path, &self.member)?;
        let open = self.register.db.open_in_file(&change.path)?;
        let mut stashed = HashSet::new();
        for stash in self
            .stashed_elsewhere
            .iter()
            .filter(|it| it.path == change.path)
        {
            stashed.extend(self.keys(Some(stash))?);
        }
        if marks.is_empty() && open.is_empty() && stashed.is_empty() {
            return Ok(HashSet::new());
        }
        let delta = self.register.delta(change)?;
        let is_agents = |key| marks.has(key) || stashed.contains(&key);
        let mut lines = delta.select_keys(self.repo, change, is_agents)?;
        lines.extend(self.register.copied_in(change, &open, 0.0)?.lines(&delta));
        let key_of = delta::keys(self.repo, change)?;
        Ok(lines.into_iter().map(key_of).collect())
    }

    /// The person's lines stay theirs if the agent commits them, unless they replaced its own.
    fn remember_edits(&self, edits: impl Iterator<Item = Change>, before: &Before) -> Result<()> {
        let by_git = self.changes(&before.head_tree, &self.head_tree)?;
        let pending = self.changes(&self.baseline, &self.seen.tree)?;
        let edits =
            edits.filter(|it| pending.contains_key(&it.path) && !by_git.contains_key(&it.path));
        for edit in edits.take(MAX_REMEMBERED) {
            let (marks, delta) = (self.marks.of(&edit.path)?, self.register.delta(&edit)?);
            let mut others = delta.select_keys(self.repo, &edit, |key| marks.has(key))?;
            let back = Change {
                path: edit.path.clone(),
                old: edit.new.clone(),
                new: edit.old.clone(),
            };
            let key_of = delta::keys(self.repo, &back)?;
            let is_agents =
                |at| delta.has_words(Line::Removed(at)) && marks.has(key_of(Line::Added(at)));
            for block in delta
                .blocks
                .iter()
                .filter(|block| block.old.clone().any(is_agents))
            {
                others.extend(block.new.clone().map(Line::Added));
            }
            self.remember_own(&edit, &Unreviewed::of(&delta, others), self.seen.at)?;
        }
        Ok(())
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
