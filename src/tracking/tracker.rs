//! One work tree's baseline, and how it follows `HEAD` and the register.
//!
//! The baseline is the reviewed part of `HEAD`, with whatever was accepted here that no commit has.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::delta::Fit;
use super::marks::{FileMarks, Marks};
use super::merge;
use super::register::{Register, Unreviewed};
use crate::change::keys::{self, Key};
use crate::events::{Edition, Picture, Position, ReviewedHead, Seq, Time};
use crate::git::{Change, Head, Oid, Repo};
use crate::repo_path::RepoPath;

/// Of the uncommitted files that one step accepts. Any more are known in this work tree alone.
pub const MAX_REMEMBERED: usize = 2000;

/// The differences between two trees, by path.
pub type Changes = BTreeMap<RepoPath, Change>;

/// The prompts that may have changed a file.
pub type PromptsFor<'a> = &'a dyn Fn(&RepoPath) -> Vec<Seq>;

pub fn tree_of(repo: &Repo, head: &Head) -> Result<Oid> {
    head.commit.as_ref().map_or_else(
        || Ok(repo.empty_tree()),
        |commit| Ok(repo.commit(commit)?.tree),
    )
}

pub struct Tracker<'a> {
    pub repo: &'a Repo,
    pub register: &'a Register<'a>,
    /// The name of this work tree's store.
    pub member: String,
    pub baseline: Oid,
    pub marks: Marks<'a>,
    pub seen: Picture,
    pub head_tree: Oid,
    pub reviewed_head: Oid,
    /// Absent until this register has been read here.
    as_of: Option<Edition>,
    pub owed: BTreeSet<RepoPath>,
    /// What agents have lately stashed in other work trees.
    pub stashed_elsewhere: Vec<Change>,
    /// The contents that a revert has just written.
    pub restored: BTreeSet<Oid>,
}

/// How things stood before a step.
pub struct Before {
    pub seen: Picture,
    pub head_tree: Oid,
    pub pending: Changes,
    baseline: Oid,
    reviewed_head: Oid,
}

impl<'a> Tracker<'a> {
    pub fn resume(
        register: &'a Register<'a>,
        member: String,
        position: &Position,
        stashed_elsewhere: Vec<Change>,
    ) -> Result<Self> {
        let Position {
            baseline,
            marks,
            seen,
            head_tree,
            reviewed_head,
            owed,
        } = position.clone();
        let id = register.db.edition()?.register;
        let known = reviewed_head.filter(|head| head.as_of.register == id);
        let mut tracker = Self {
            repo: register.repo,
            register,
            member,
            baseline,
            marks: Marks::open(register.repo, &marks)?,
            seen,
            as_of: known.as_ref().map(|head| head.as_of),
            // Whatever the baseline lacks of this then stays out of it.
            reviewed_head: known.map_or_else(|| head_tree.clone(), |head| head.tree),
            head_tree,
            owed: owed.into_iter().collect(),
            stashed_elsewhere,
            restored: BTreeSet::new(),
        };
        if tracker.as_of.is_none() {
            if tracker.marks.is_empty() {
                register.db.retire_marks(&tracker.member)?;
            }
            tracker.follow_register()?;
            tracker.remember_start()?;
        }
        Ok(tracker)
    }

    pub fn finish(self) -> Result<Position> {
        let tree = self.reviewed_head;
        Ok(Position {
            baseline: self.baseline,
            marks: self.marks.save(self.register, &self.member)?,
            seen: self.seen,
            head_tree: self.head_tree,
            reviewed_head: self.as_of.map(|as_of| ReviewedHead { tree, as_of }),
            owed: self.owed.into_iter().collect(),
        })
    }

    pub fn changes(&self, old: &Oid, new: &Oid) -> Result<Changes> {
        let changes = self.repo.changes(old, new)?.into_iter();
        Ok(changes
            .map(|change| (change.path.clone(), change))
            .collect())
    }

    /// The keys of `change`, and none where there is no change.
    pub fn keys(&self, change: Option<&Change>) -> Result<Vec<Key>> {
        change.map_or(Ok(Vec::new()), |c| {
            keys::between(self.repo, &c.path, c.old.as_ref(), c.new.as_ref())
        })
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

    pub fn before(&self) -> Result<Before> {
        Ok(Before {
            seen: self.seen.clone(),
            head_tree: self.head_tree.clone(),
            pending: self.changes(&self.baseline, &self.seen.tree)?,
            baseline: self.baseline.clone(),
            reviewed_head: self.reviewed_head.clone(),
        })
    }

    /// Whether any pending file holds an agent's work.
    pub fn has_agents_work(&self) -> Result<bool> {
        for change in self.repo.changes(&self.baseline, &self.seen.tree)? {
            let marks = self.marks.of(&change.path)?;
            let content = Key::content(change.new.as_ref());
            if !marks.is_empty()
                && self
                    .keys(Some(&change))?
                    .into_iter()
                    .chain([content])
                    .any(|key| marks.has(key))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes in what has been accepted elsewhere, with no new snapshot.
    pub fn follow_register(&mut self) -> Result<()> {
        if self.as_of != Some(self.register.db.edition()?) {
            let before = self.before()?;
            self.follow(&before.seen, &before, None)?;
            self.mend_marks(&before, &|_| Vec::new())?;
        }
        Ok(())
    }

    /// Moves to `picture`, and takes all that is reviewed there into the baseline.
    ///
    /// With `fork`, the baseline keeps what `HEAD` has lost since that commit.
    pub fn follow(&mut self, picture: &Picture, before: &Before, fork: Option<&Oid>) -> Result<()> {
        let head_moved = picture.head.commit != self.seen.head.commit;
        if head_moved {
            self.head_tree = tree_of(self.repo, &picture.head)?;
        }
        self.seen = picture.clone();
        self.baseline = self.put_away(&self.baseline, &self.reviewed_head, before)?;
        let edition = self.register.db.edition()?;
        if head_moved || self.as_of != Some(edition) {
            let from = match fork {
                Some(fork) => self.reviewed(&self.repo.commit(fork)?.tree, Some(fork))?,
                None => self.reviewed_head.clone(),
            };
            self.reviewed_head = self.reviewed(&self.head_tree, picture.head.commit.as_ref())?;
            self.baseline = merge::carry(self.repo, &self.baseline, (&from, &self.reviewed_head))?;
        }
        self.absorb(before)?;
        self.as_of = Some(edition);
        Ok(())
    }

    fn reviewed(&self, tree: &Oid, commit: Option<&Oid>) -> Result<Oid> {
        let open = self.register.open_under(commit)?;
        self.register.undo(tree, open.iter().map(|(id, _)| id))
    }

    /// `tree` without what it has beyond `base` that went into a commit on a branch since left.
    pub fn put_away(&self, tree: &Oid, base: &Oid, before: &Before) -> Result<Oid> {
        if tree == base || before.seen.tips == self.seen.tips {
            return Ok(tree.clone());
        }
        let made = self.register.db.commits_since(before.seen.at)?.into_iter();
        let made =
            made.filter(|(_, it)| it.member.as_ref().is_none_or(|name| *name == self.member));
        let mut made: Vec<Oid> = made.map(|(id, _)| id).collect();
        let here = self
            .repo
            .reachable(&made, self.seen.head.commit.as_slice())?;
        made.retain(|id| !here.contains(id));
        if made.is_empty() {
            return Ok(tree.clone());
        }
        let mut extra = self.changes(base, tree)?;
        for commit in self
            .repo
            .reachable(&made, &Vec::from_iter(self.repo.tips()?.into_values()))?
        {
            for committed in self.register.changes_of(&commit)? {
                if let Some(change) = extra.get_mut(&committed.path) {
                    let (delta, source) = (
                        self.register.delta(change)?,
                        self.register.delta(&committed)?,
                    );
                    let gone = delta.shared_with(&source, &source.lines(), Fit::Any);
                    change.new = delta.without(self.repo, change, &gone)?;
                }
            }
        }
        let edits: Vec<_> = extra.into_values().map(|it| (it.path, it.new)).collect();
        self.repo.edit_tree(tree, &edits)
    }

    /// Uncommitted lines are not pending if they were accepted before, here or elsewhere.
    fn absorb(&mut self, before: &Before) -> Result<()> {
        let Some(as_of) = self.as_of else {
            return Ok(());
        };
        let accepted = self.register.db.paths_reviewed_since(as_of.revision)?;
        let mut edits = Vec::new();
        for change in self.repo.changes(&self.baseline, &self.seen.tree)? {
            if before.pending.get(&change.path) == Some(&change) && !accepted.contains(&change.path)
            {
                continue;
            }
            let left =
                (self.register).unreviewed_in(&change, self.seen.head.commit.as_slice(), false)?;
            if left != Unreviewed::Everything {
                let delta = self.register.delta(&change)?;
                let read = delta.without(self.repo, &change, &left.lines(&delta))?;
                edits.push((change.path, read));
            }
        }
        self.baseline = self.repo.edit_tree(&self.baseline, &edits)?;
        Ok(())
    }

    /// Ends a step: marks what is unreviewed in `HEAD`, and unmarks what was accepted.
    pub fn mend_marks(&mut self, before: &Before, prompts: PromptsFor<'_>) -> Result<()> {
        let mut moved = self.changes(&before.reviewed_head, &self.reviewed_head)?;
        moved.append(&mut self.changes(&before.head_tree, &self.head_tree)?);
        let mut committed = Changes::new();
        if !moved.is_empty() {
            committed = self.changes(&self.reviewed_head, &self.head_tree)?;
        }
        self.unmark_accepted(before)?;
        for (path, change) in committed
            .iter()
            .filter(|(path, _)| moved.contains_key(path))
        {
            // What the baseline has of it was accepted here, though the register could not tell.
            let old = self.repo.entry(&self.baseline, path)?;
            let unread = self.keys(Some(&Change {
                old,
                ..change.clone()
            }))?;
            let mut keys = self.keys(Some(change))?;
            keys = keys::gained(&keys, &keys::gained(&keys, &unread));
            self.edit_marks(path, |marks| marks.add_committed(keys, &prompts(path)))?;
        }
        Ok(())
    }

    pub fn unmark_accepted(&mut self, before: &Before) -> Result<()> {
        if before.baseline == self.baseline {
            return Ok(());
        }
        let pending = self.changes(&self.baseline, &self.seen.tree)?;
        for (path, accepted) in self.changes(&before.baseline, &self.baseline)? {
            let marks = self.marks.of(&path)?;
            if marks.is_empty() {
                continue;
            }
            let (was, now) = (before.pending.get(&path), pending.get(&path));
            let (was_keys, now_keys) = (self.keys(was)?, self.keys(now)?);
            // The mark of a line that is away, as in a stash, is not that of one like it here.
            let was_here: BTreeSet<&Key> = was_keys.iter().collect();
            let mut read = self.keys(Some(&accepted))?;
            read.retain(|key| was_here.contains(key));
            read.push(Key::content(accepted.new.as_ref()));
            self.unmark(&path, read, now)?;
            // An edit to lines that are now accepted reads differently against the new baseline.
            if let Some(now) = now
                && now.new == self.repo.entry(&before.seen.tree, &path)?
            {
                let mut unseen = keys::gained(&now_keys, &was_keys);
                let was_agents = marks.has(Key::content(now.new.as_ref()));
                if was_agents || was.is_none() {
                    unseen.retain(|&key| !marks.has(key));
                    self.edit_marks(&path, |it| it.add(unseen, &marks.latest_prompts()))?;
                }
            }
        }
        Ok(())
    }

    /// Forgets `keys`, but for those in `pending`, which is what is left of the file's change.
    pub fn unmark(
        &mut self,
        path: &RepoPath,
        keys: Vec<Key>,
        pending: Option<&Change>,
    ) -> Result<()> {
        let mut still_pending = self.keys(pending)?;
        still_pending.extend(pending.map(|pending| Key::content(pending.new.as_ref())));
        self.edit_marks(path, |marks| {
            marks.remove(keys, &still_pending);
            if pending.is_none() {
                marks.remove([Key::discarded()], &[]);
                marks.remove_blanket();
            }
        })
    }

    /// A file that is as `HEAD` has it loses any other difference from the reviewed part of that,
    /// such as accepted lines that were stashed, unless the difference is the agent's doing.
    pub fn drop_leftovers(&mut self, before: &Before) -> Result<()> {
        if self.baseline == self.reviewed_head {
            return Ok(());
        }
        let mut edits = Vec::new();
        let pending = self.changes(&self.baseline, &self.seen.tree)?;
        let uncommitted = self.changes(&self.head_tree, &self.seen.tree)?;
        for change in self.repo.changes(&self.baseline, &self.reviewed_head)? {
            let path = &change.path;
            if uncommitted.contains_key(path) || before.pending.get(path) == pending.get(path) {
                continue;
            }
            let marks = self.marks.of(path)?;
            let keys = self.keys(Some(&change))?;
            if pending.contains_key(path) && !keys.into_iter().any(|key| marks.has(key)) {
                edits.push((change.path, change.new));
            }
        }
        self.baseline = self.repo.edit_tree(&self.baseline, &edits)?;
        Ok(())
    }

    /// What was uncommitted when tracking began stays the person's if the agent commits it. That
    /// leaves out what an agent wrote elsewhere, as in a stash that was popped here.
    fn remember_start(&mut self) -> Result<()> {
        let changes = self.repo.changes(&self.reviewed_head, &self.baseline)?;
        let mut edits = Vec::new();
        for change in changes.iter().take(MAX_REMEMBERED) {
            let delta = self.register.delta(change)?;
            let keys = self.written_elsewhere(change)?;
            let agents = delta.select_keys(self.repo, change, |key| keys.contains(&key))?;
            if agents.iter().any(|&line| delta.has_words(line)) {
                let head = self.seen.head.commit.as_slice();
                let unread = self.register.unreviewed_in(change, head, false)?;
                let unread = &agents & &unread.lines(&delta);
                let read = delta.without(self.repo, change, &unread)?;
                edits.push((change.path.clone(), read));
                self.edit_marks(&change.path, |marks| marks.add(keys, &[]))?;
            }
            self.remember_own(change, &Unreviewed::of(&delta, agents), self.seen.at)?;
        }
        self.baseline = self.repo.edit_tree(&self.baseline, &edits)?;
        Ok(())
    }

    /// `change` is the person's edit, but for `others`. It was made before `at`.
    pub fn remember_own(&self, change: &Change, others: &Unreviewed, at: Time) -> Result<()> {
        if *others == Unreviewed::Everything {
            return Ok(());
        }
        self.register.remember(change, others, true)?;
        // Another work tree may have seen the agent commit it before we saw the edit.
        let mut later = Vec::new();
        for record in self.register.db.open_in_file(&change.path)? {
            let commit = record.commit.as_ref();
            let facts = commit
                .map(|id| self.register.db.facts(id))
                .transpose()?
                .flatten();
            if facts.is_some_and(|it| it.at > at && it.member.as_ref() == Some(&self.member)) {
                later.push(record);
            }
        }
        self.register
            .accept_in(later, (change, others), Fit::Unbroken)
            .map(drop)
    }
}
