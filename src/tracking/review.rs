//! How the baseline and the marks follow the person's decisions.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::delta::Fit;
use super::marks::Marks;
use super::merge;
use super::register::{Accepted, Act, Unreviewed};
use super::tracker::{MAX_REMEMBERED, Tracker};
use crate::change::keys::Key;
use crate::events::revert::Rewrite;
use crate::events::{ReviewUndone, Reviewed, Seq, Time};
use crate::git::{Change, Entry, Mode, Oid};
use crate::repo_path::RepoPath;

impl Tracker<'_> {
    /// Accepts what a verdict showed, and no more. `event` is the number and time of `review`.
    pub fn review(&mut self, review: &Reviewed, event: (Seq, Time)) -> Result<()> {
        let shown = self.accepted_by(review)?;
        let before = self.before()?;
        let drift = self.changes(&review.baseline, &self.baseline)?;
        let (mut edits, mut accepted) = (Vec::new(), Accepted::new());
        self.register.prepare_undo(&self.name_of(event), &shown)?;
        self.register.db.revise()?;
        for (nth, change) in shown.iter().enumerate() {
            let Change { path, old, new } = change;
            let current = drift.get(path).map_or(old, |drifted| &drifted.new);
            let sides = (old.as_ref(), new.as_ref());
            edits.push((
                path.clone(),
                merge::apply(self.repo, path, current.as_ref(), sides)?,
            ));
            let open = self.register.db.open_in_file(path)?;
            self.register
                .accept_in(open, (change, &Unreviewed::Nothing), Fit::Any)?;
            if nth < MAX_REMEMBERED {
                self.register
                    .remember(change, &Unreviewed::Nothing, false)?;
            }
            if review.part_at(path).is_none() {
                self.edit_marks(path, |marks| marks.remove([Key::discarded()], &[]))?;
            }
            accepted.insert(path.clone());
        }
        self.baseline = self.repo.edit_tree(&self.baseline, &edits)?;
        let verdict = review.verdict_id.clone();
        self.register
            .log(event.1, Act::Reviewed { verdict }, accepted)?;
        self.unmark_accepted(&before)?;
        self.follow_register()
    }

    /// Makes pending again what the review of time `at` accepted.
    pub fn undo_review(&mut self, undo: &ReviewUndone, at: Time) -> Result<()> {
        let accepted = self.accepted_by(&undo.of)?;
        self.register
            .undo_acceptance(&self.name_of((undo.review, at)), &accepted, at)?;
        let mut edits = Vec::new();
        for Change { path, old, new } in &accepted {
            let current = self.repo.entry(&self.baseline, path)?;
            let back = (new.as_ref(), old.as_ref());
            edits.push((
                path.clone(),
                merge::undo(self.repo, path, current.as_ref(), back)?,
            ));
        }
        self.baseline = self.repo.edit_tree(&self.baseline, &edits)?;
        self.follow_register()?;
        let renamed = undo.of.parts.iter().filter(|it| it.old_path.is_some());
        let renamed = renamed.map(|it| Ok((&it.path, self.repo.entry(&undo.of.tree, &it.path)?)));
        let mut files = renamed.collect::<Result<Vec<_>>>()?;
        files.extend(accepted.iter().map(|it| (&it.path, it.new.clone())));
        self.mark_again(
            files
                .into_iter()
                .map(|(path, new)| (path, new, undo.marks.as_ref())),
        )
    }

    /// The lines that a revert or its undoing brings back are whose they were.
    pub fn restore(&mut self, files: &[Rewrite]) -> Result<()> {
        let written = files.iter().flat_map(|file| &file.after);
        self.restored.extend(written.map(|it| it.blob.clone()));
        self.mark_again(files.iter().map(|file| {
            let entry = |id| Entry {
                mode: Mode::File,
                id,
            };
            (
                &file.path,
                file.after.as_ref().map(|it| entry(it.blob.clone())),
                file.marks.as_ref(),
            )
        }))
    }

    /// Gives each file the marks that it has in an earlier tree of marks. If that tree is gone, all
    /// that is pending in the given version of the file is the agent's.
    fn mark_again<'f>(
        &mut self,
        files: impl Iterator<Item = (&'f RepoPath, Option<Entry>, Option<&'f Oid>)>,
    ) -> Result<()> {
        let mut opened = HashMap::new();
        for (path, new, tree) in files {
            let open = || Marks::open(self.repo, tree?).ok();
            let earlier = opened.entry(tree).or_insert_with(open).as_ref();
            match earlier.and_then(|marks| marks.of(path).ok()) {
                Some(earlier) => self.edit_marks(path, |marks| {
                    let later = std::mem::replace(marks, earlier);
                    marks.include(later);
                })?,
                None => {
                    let (path, old) = (path.clone(), self.repo.entry(&self.baseline, path)?);
                    let change = Change { path, old, new };
                    let keys = self.keys(Some(&change))?;
                    self.edit_marks(&change.path, |marks| marks.add(keys, &[]))?;
                }
            }
        }
        Ok(())
    }

    fn accepted_by(&self, review: &Reviewed) -> Result<Vec<Change>> {
        let mut changes = self.repo.changes(&review.baseline, &review.tree)?;
        if let Some(files) = review.files.as_ref().map(BTreeSet::from_iter) {
            changes.retain(|it| files.contains(&it.path) || review.part_at(&it.path).is_some());
        }
        Ok(changes)
    }

    /// The time tells apart the events of a journal and of one that has replaced it.
    fn name_of(&self, (seq, at): (Seq, Time)) -> String {
        format!("{} {seq} {}", self.member, at.0)
    }
}
