//! Looks into, compares and edits trees. A *leaf* is any entry that is not a directory.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use bstr::{BString, ByteSlice};
use gix::ObjectId;
use gix::objs::tree::{self, Editor, EntryKind};
use gix::objs::{Kind, Tree};

use super::store::Sink;
use super::{Change, Content, Entry, Mode, Oid, Repo};
use crate::repo_path::RepoPath;

impl Repo {
    /// The leaves that differ, in path order. A rename is a deletion and an addition.
    pub fn changes(&self, old_tree: &Oid, new_tree: &Oid) -> Result<Vec<Change>> {
        let mut changes = self.some_changes(old_tree.0, new_tree.0, usize::MAX)?;
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    /// Unordered, and cut short once there are more than `enough`.
    pub(super) fn some_changes(
        &self,
        old_tree: ObjectId,
        new_tree: ObjectId,
        enough: usize,
    ) -> Result<Vec<Change>> {
        let empty = self.empty_tree().0;
        let mut changes = Vec::new();
        let mut pending = vec![(BString::default(), old_tree, new_tree)];
        while changes.len() <= enough
            && let Some((dir, old, new)) = pending.pop()
        {
            if old == new {
                continue;
            }
            let (old, new) = (self.tree(old)?, self.tree(new)?);
            let mut sides: BTreeMap<_, [Option<&tree::Entry>; 2]> = BTreeMap::new();
            for (side, tree) in [&old, &new].into_iter().enumerate() {
                for entry in &tree.entries {
                    sides.entry(&entry.filename).or_default()[side] = Some(entry);
                }
            }
            for (name, pair) in sides.into_iter().filter(|(_, [old, new])| old != new) {
                let path = join(&dir, name);
                let [old, new] = pair.map(|entry| entry.and_then(leaf));
                if old != new {
                    let path = RepoPath::new(&path);
                    changes.push(Change { path, old, new });
                }
                let [old, new] = pair.map(|entry| entry.and_then(subtree).unwrap_or(empty));
                pending.push((path, old, new));
            }
        }
        Ok(changes)
    }

    /// The leaf at `path`.
    pub fn entry(&self, tree: &Oid, path: &RepoPath) -> Result<Option<Entry>> {
        let mut dir = Some(tree.0);
        let mut found = None;
        for name in components(&path.bytes()) {
            let Some(id) = dir else { return Ok(None) };
            let tree = self.tree(id)?;
            let entry = tree.entries.iter().find(|entry| entry.filename == name);
            (dir, found) = (entry.and_then(subtree), entry.and_then(leaf));
        }
        Ok(found)
    }

    /// Every leaf of `tree` as an addition, in no order, or else more than `limit` of them.
    pub fn files_in(&self, tree: &Oid, limit: usize) -> Result<Vec<Change>> {
        self.some_changes(self.empty_tree().0, tree.0, limit)
    }

    /// The names in `folder`. Those of folders end in a slash.
    pub fn listing(&self, tree: &Oid, folder: &str) -> Result<Vec<String>> {
        let mut entries = self.tree(tree.0)?.entries;
        for name in components(folder.as_bytes()) {
            let Some(id) = entries
                .iter()
                .find(|it| it.filename == name)
                .and_then(subtree)
            else {
                return Ok(Vec::new());
            };
            entries = self.tree(id)?.entries;
        }
        let name = |it: &tree::Entry| {
            format!(
                "{}{}",
                it.filename,
                if it.mode.is_tree() { "/" } else { "" }
            )
        };
        Ok(entries.iter().map(name).collect())
    }

    /// About `limit` ordinary files of `tree`, from the folders nearest to those of `paths`.
    pub fn files_near(
        &self,
        tree: &Oid,
        paths: &[&RepoPath],
        limit: usize,
    ) -> Result<Vec<(RepoPath, Entry)>> {
        let mut files = Vec::new();
        let mut waiting = BTreeSet::from([(0, BString::default(), tree.0)]);
        while files.len() < limit
            && let Some((_, dir, id)) = waiting.pop_first()
        {
            // A partial clone is not made to download a folder for this.
            for entry in local_tree(&self.git, id)?
                .into_iter()
                .flat_map(|it| it.entries)
            {
                let path = join(&dir, &entry.filename);
                if let Some(id) = subtree(&entry) {
                    let steps = paths
                        .iter()
                        .map(|near| steps_to(&path, &near.bytes()))
                        .min();
                    waiting.insert((steps.unwrap_or(0), path, id));
                } else if let Some(file) = leaf(&entry).filter(|_| entry.mode.is_blob()) {
                    files.push((RepoPath::new(&path), file));
                }
            }
        }
        Ok(files)
    }

    /// `tree` with leaves set, or removed where the edit is `None`. Removals come first.
    pub fn edit_tree(&self, tree: &Oid, edits: &[(RepoPath, Option<Entry>)]) -> Result<Oid> {
        let mut editor = Editor::new(self.tree(tree.0)?, &self.git, self.git.object_hash());
        let writer = self.store.writer()?;
        for (path, _) in edits.iter().filter(|(_, entry)| entry.is_none()) {
            editor.remove_if_leaf(components(&path.bytes()))?;
        }
        for (path, entry) in edits {
            if let Some(Entry { mode, id }) = entry {
                editor.upsert(components(&path.bytes()), kind_of(*mode), id.0)?;
            }
        }
        editor.write(|tree| writer.write_tree(tree)).map(Oid)
    }

    fn tree(&self, id: ObjectId) -> Result<Tree> {
        ensure!(!self.is_foreign(id), "tree {id} is from another repository");
        if let Some(tree) = local_tree(&self.git, id)? {
            return Ok(tree);
        }
        if let Some(promisor) = &self.promisor
            && let Content::Bytes(data) = promisor.fetch(&self.git, Kind::Tree, id)
        {
            self.store.writer()?.write(Kind::Tree, &data)?;
        }
        match local_tree(&self.git, id)? {
            Some(tree) => Ok(tree),
            None => bail!("tree {id} is no longer in the repository"),
        }
    }
}

/// The tree, unless it is gone or a partial clone has yet to download it.
pub(super) fn local_tree(git: &gix::Repository, id: ObjectId) -> Result<Option<Tree>> {
    let Some(object) = git.try_find_object(id)? else {
        return Ok(None);
    };
    Ok(Some(object.try_into_tree()?.decode()?.into()))
}

/// The steps up and down from the folder of `file` to `dir`. A folder above the file takes none.
fn steps_to(dir: &[u8], file: &[u8]) -> usize {
    let shared = components(dir)
        .zip(components(file))
        .take_while(|(a, b)| a == b)
        .count();
    match components(dir).count() - shared {
        0 => 0,
        down => down + components(file).count().saturating_sub(shared + 1),
    }
}

pub(super) fn components(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split_str("/").filter(|name| !name.is_empty())
}

pub(super) fn join(dir: &[u8], name: &[u8]) -> BString {
    match dir {
        [] => name.into(),
        _ => [dir, b"/", name].concat().into(),
    }
}

fn kind_of(mode: Mode) -> EntryKind {
    match mode {
        Mode::File => EntryKind::Blob,
        Mode::Executable => EntryKind::BlobExecutable,
        Mode::Link => EntryKind::Link,
        Mode::Submodule => EntryKind::Commit,
    }
}

fn leaf(entry: &tree::Entry) -> Option<Entry> {
    let mode = match entry.mode.kind() {
        EntryKind::Tree => return None,
        EntryKind::Blob => Mode::File,
        EntryKind::BlobExecutable => Mode::Executable,
        EntryKind::Link => Mode::Link,
        EntryKind::Commit => Mode::Submodule,
    };
    let id = Oid(entry.oid);
    Some(Entry { mode, id })
}

fn subtree(entry: &tree::Entry) -> Option<ObjectId> {
    entry.mode.is_tree().then_some(entry.oid)
}
