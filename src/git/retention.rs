//! Decides what the store keeps. The user's `git gc` cannot see our trees, so *pinning* one
//! copies what it borrows, and *pruning* drops what nothing needs any more.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use gix::ObjectId;
use gix::objs::Kind;

use super::store::{Sink, Writer};
use super::trees::local_tree;
use super::withheld::{holds_secret, is_never_copied, size_limit};
use super::{Change, Mode, Oid, Repo, refs};
use crate::platform;

/// How many committed files one pin copies. A repository with no remote would otherwise have
/// all of its files copied.
const MAX_COMMITTED_FILES: usize = 2000;

/// How far back a pin looks for the files that were committed most recently.
const MAX_COMMITS_BACK: usize = 256;

impl Repo {
    /// Copies each tree's directories, and the files that no remote's default branch has.
    ///
    /// When those are too many, it copies the uncommitted ones and the most recently committed,
    /// which are what a rebase rewrites. Secret and large files are never copied. What is
    /// already gone stays gone, and is reported by whatever reads it.
    pub fn pin(&self, trees: &[Oid]) -> Result<()> {
        let writer = self.store.writer()?;
        let mut seen = HashSet::new();
        let (pinned, new): (Vec<&Oid>, Vec<&Oid>) =
            trees.iter().partition(|tree| writer.renew_pin(tree.0));
        // The same tree may be named twice.
        for tree in new.into_iter().filter(|tree| !writer.renew_pin(tree.0)) {
            if let Some(pinned) = pinned.first() {
                seen.extend(self.shared_directories(pinned.0, tree.0)?);
            }
            let all_found = self.visit_trees(vec![tree.0], &mut seen, |found| {
                if !writer.owns(found.id) {
                    writer.write(Kind::Tree, &found.data)?;
                }
                Ok(())
            })?;
            if !all_found {
                // The next tree may lack the same directory, and has to find that out.
                seen.clear();
                continue;
            }
            self.copy_files(self.files_at_risk(tree.0)?, &writer)?;
            writer.record_pin(tree.0)?;
        }
        Ok(())
    }

    /// Drops our objects, except those named, those used within `older_than`, and all that
    /// either refers to. It does nothing while another process is writing to the store.
    pub fn prune(
        &self,
        keep_trees: &[Oid],
        keep_blobs: &[Oid],
        older_than: Duration,
    ) -> Result<()> {
        let Some(sweeper) = self.store.sweeper()? else {
            return Ok(());
        };
        let files = sweeper.files()?;
        let (mut old, young): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| file.age >= older_than);
        if old.is_empty() {
            return Ok(());
        }
        let is_tree = |id: &ObjectId| {
            !self.is_foreign(*id)
                && (self.git.find_header(*id)).is_ok_and(|header| header.kind() == Kind::Tree)
        };
        let mut roots: Vec<_> = keep_trees.iter().map(|tree| tree.0).collect();
        roots.extend(young.iter().filter_map(|file| file.id).filter(is_tree));
        let mut needed: HashSet<_> = keep_blobs.iter().map(|blob| blob.0).collect();
        self.visit_trees(roots, &mut HashSet::new(), |tree| {
            needed.insert(tree.id);
            for entry in tree.iter() {
                needed.insert(entry?.object_id());
            }
            Ok(())
        })?;
        old.retain(|file| !file.id.is_some_and(|id| needed.contains(&id)));
        // Pins go first, so that a kill cannot leave one that promises too much.
        old.sort_by_key(|file| !file.is_pin);
        for file in old {
            platform::remove_if_present(&file.path)?;
        }
        Ok(())
    }

    pub fn is_damaged(&self, id: &Oid) -> bool {
        self.store.is_damaged(id.0)
    }

    /// Removes our damaged objects, which hide the user's sound ones, and returns how many.
    /// It reads the whole store. Pins go too, since what they promise may be gone.
    pub fn discard_damaged(&self) -> Result<usize> {
        let sweeper = self.store.await_sweeper()?;
        let mut discarded = 0;
        for file in sweeper.files()? {
            let is_damaged = !file.is_pin && file.id.is_some_and(|id| self.store.is_damaged(id));
            if is_damaged || file.is_pin {
                platform::remove_if_present(&file.path)?;
            }
            discarded += usize::from(is_damaged);
        }
        Ok(discarded)
    }

    /// The tree of the last commit that `head` shares with a remote's default branch, or else
    /// the empty tree.
    pub fn published_tree(&self, head: &Oid) -> Result<Oid> {
        self.published(head).map(Oid)
    }

    /// The topmost directories that are the same in both trees. A pin on one has copied them.
    fn shared_directories(&self, a: ObjectId, b: ObjectId) -> Result<Vec<ObjectId>> {
        let directories = |id| -> Result<HashMap<_, _>> {
            let entries = local_tree(&self.git, id)?
                .into_iter()
                .flat_map(|tree| tree.entries);
            Ok(entries
                .filter(|it| it.mode.is_tree())
                .map(|it| (it.filename, it.oid))
                .collect())
        };
        let (mut shared, mut differing) = (Vec::new(), vec![(a, b)]);
        while let Some((a, b)) = differing.pop() {
            if self.is_foreign(a) || self.is_foreign(b) {
                continue;
            }
            let theirs = directories(a)?;
            for (name, id) in directories(b)? {
                match theirs.get(&name) {
                    Some(&same) if same == id => shared.push(id),
                    other => differing.extend(other.map(|&other| (other, id))),
                }
            }
        }
        Ok(shared)
    }

    /// Visits each tree at or below `roots` that is not in `seen`, and says if all were found.
    fn visit_trees(
        &self,
        roots: Vec<ObjectId>,
        seen: &mut HashSet<ObjectId>,
        mut visit: impl FnMut(&gix::Tree<'_>) -> Result<()>,
    ) -> Result<bool> {
        let (mut pending, mut all_found) = (roots, true);
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            if !self.has(&Oid(id)) {
                all_found = false;
                continue;
            }
            let tree = self.git.find_tree(id)?;
            for entry in tree.iter() {
                let entry = entry?;
                pending.extend(entry.mode().is_tree().then(|| entry.object_id()));
            }
            visit(&tree)?;
        }
        Ok(all_found)
    }

    fn copy_files(&self, files: Vec<Change>, writer: &Writer<'_>) -> Result<()> {
        let (mut ids, mut sizes) = (Vec::new(), Vec::new());
        for file in files {
            if let Some(entry) = file.new
                && entry.mode != Mode::Submodule
                && !is_never_copied(&file.path.bytes())
                && let Some(header) = self.git.try_find_header(entry.id.0)?
            {
                ids.push((entry.id.0, file.path));
                sizes.push(header.size());
            }
        }
        let limit = size_limit(&sizes);
        for ((id, path), size) in ids.into_iter().zip(sizes) {
            if size <= limit && !writer.owns(id) {
                let blob = self.git.find_object(id)?;
                if !holds_secret(&path.bytes(), &blob.data) {
                    writer.write(Kind::Blob, &blob.data)?;
                }
            }
        }
        Ok(())
    }

    fn files_at_risk(&self, tree: ObjectId) -> Result<Vec<Change>> {
        let Some(head) = refs::head(&self.git)?.commit else {
            return self.some_changes(self.empty_tree().0, tree, usize::MAX);
        };
        let unpublished = self.some_changes(self.published(&head)?, tree, MAX_COMMITTED_FILES)?;
        if unpublished.len() <= MAX_COMMITTED_FILES {
            return Ok(unpublished);
        }
        let mut commit = self.commit(&head)?;
        let mut files = self.some_changes(commit.tree.0, tree, usize::MAX)?;
        let limit = files.len() + MAX_COMMITTED_FILES;
        let mut committed = Vec::new();
        for distance in 1..=MAX_COMMITS_BACK {
            let Some(parent) = commit.parents.first().filter(|parent| self.has(parent)) else {
                break;
            };
            commit = self.commit(parent)?;
            // A partial clone may lack it, and a pin is not worth a download.
            if !self.has(&commit.tree) {
                break;
            }
            if distance.is_power_of_two() || commit.parents.is_empty() {
                match self.some_changes(commit.tree.0, tree, limit)? {
                    since if since.len() <= limit => committed = since,
                    _ => break,
                }
            }
        }
        files.append(&mut committed);
        Ok(files)
    }

    /// The tree of the last commit that `head` shares with a remote's default branch.
    fn published(&self, head: &Oid) -> Result<ObjectId> {
        // A shallow clone lets go of published commits as it moves on.
        if self.git.shallow_commits()?.is_none() {
            for (_, tip) in self.remote_defaults()? {
                if let Some(base) = self.merge_base(head, &tip)?
                    && let tree = self.commit(&base)?.tree
                    && self.has(&tree)
                {
                    return Ok(tree.0);
                }
            }
        }
        Ok(self.empty_tree().0)
    }
}
