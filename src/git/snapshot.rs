//! Builds the tree of a work tree: the index's tree, with what the scan found laid over it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::{BStr, BString, ByteSlice};
use gix::ObjectId;
use gix::index::entry::Flags;
use gix::index::{State, extension};
use gix::objs::tree::{Editor, EntryKind};
use gix::objs::{Kind, Tree};

use super::content::{Converter, Filters};
use super::scan::{self, Found};
use super::store::Sink;
use super::trees::{join, local_tree};
use super::{Oid, Repo, nested, open, stand_in};
use crate::platform;

impl Repo {
    /// The work tree as a tree. `leave_out` is our data directory, in case it lies inside.
    ///
    /// A secret file has its true id and no stored content. A large or unreadable file, and a
    /// nested repository with uncommitted work, has a stand-in.
    pub fn snapshot(&self, leave_out: &Path) -> Result<Oid> {
        let mut ours = vec![self.store.dir().to_owned()];
        ours.extend(leave_out.canonicalize());
        let capture = Capture {
            git: &self.git,
            sink: &self.store.writer()?,
            filters: Filters::Run,
            leave_out: &ours,
        };
        let hash = self.git.object_hash();
        capture
            .tree(|root| nested::identify(root, hash, &ours))
            .map(Oid)
    }
}

pub(super) struct Capture<'a> {
    pub git: &'a gix::Repository,
    pub sink: &'a dyn Sink,
    pub filters: Filters,
    pub leave_out: &'a [PathBuf],
}

impl Capture<'_> {
    /// `identify` gives the id for a repository that is nested in this one.
    pub fn tree(&self, mut identify: impl FnMut(&Path) -> Result<ObjectId>) -> Result<ObjectId> {
        let root = open::work_tree(self.git)?;
        let index = self.index(root)?;
        let scan = scan::scan(self.git, &index, self.leave_out)?;
        let mut editor = self.index_tree(&index)?;

        let config = self.git.config_snapshot();
        let is_sparse = config.boolean("core.sparseCheckout").unwrap_or(false);
        for (entry, unchanged) in index.entries().iter().zip(scan.unchanged) {
            let may_be_absent = is_sparse && entry.flags.contains(Flags::SKIP_WORKTREE);
            if !unchanged && !may_be_absent {
                editor.remove_if_leaf(components(entry.path(&index)))?;
            }
        }

        let mut converter = Converter::new(self.git, &index, self.filters)?;
        for (path, found) in scan.found {
            let on_disk = root.join(platform::path_from_bytes(&path));
            let entry = match found {
                Found::File => converter.convert(path.as_ref(), self.sink)?,
                Found::Repository => Some((EntryKind::Commit, identify(&on_disk)?)),
                Found::Unreadable => {
                    let id = self
                        .sink
                        .write(Kind::Blob, &stand_in::unreadable(&on_disk))?;
                    Some((EntryKind::Blob, id))
                }
            };
            if let Some((kind, id)) = entry {
                editor.upsert(components(&path), kind, id)?;
            }
        }
        editor.write(|tree| self.sink.write_tree(tree))
    }

    fn index(&self, root: &Path) -> Result<State> {
        // git does not verify the checksum either, and it would cost more than the parsing.
        let (path, skip_checksum) = (self.git.index_path(), true);
        let hash = self.git.object_hash();
        let file = gix::index::File::at_or_default(&path, hash, skip_checksum, Default::default())
            .with_context(|| format!("cannot read {}; `git status` may say why", path.display()))?;
        let mut index = State::from(file);
        if index.is_sparse() {
            self.unfold_present_dirs(&mut index, root)?;
        }
        Ok(index)
    }

    /// A sparse index folds each directory outside the cone into one entry. Where such a
    /// directory exists after all, its files have to be known one by one.
    fn unfold_present_dirs(&self, index: &mut State, root: &Path) -> Result<()> {
        let mut pending = Vec::new();
        index.remove_entries(|_, path, entry| {
            let is_present =
                entry.mode.is_sparse() && root.join(platform::path_from_bytes(path)).is_dir();
            if is_present {
                pending.push((
                    BString::from(path.trim_end_with(|last| last == '/')),
                    entry.id,
                ));
            }
            is_present
        });
        while let Some((dir, id)) = pending.pop() {
            let tree = local_tree(self.git, id)?
                .with_context(|| format!("the sparse index names tree {id}, which is missing"))?;
            for entry in tree.entries {
                let path = join(&dir, &entry.filename);
                if entry.mode.is_tree() {
                    pending.push((path, entry.oid));
                } else {
                    let (stat, flags) = (Default::default(), Flags::SKIP_WORKTREE);
                    index.dangerously_push_entry(
                        stat,
                        entry.oid,
                        flags,
                        entry.mode.into(),
                        path.as_ref(),
                    );
                }
            }
        }
        index.sort_entries();
        Ok(())
    }

    /// The index as a tree, taking whole directories from its tree cache where that is valid.
    fn index_tree(&self, index: &State) -> Result<Editor<'_>> {
        let editor = |root| Editor::new(root, self.git, self.git.object_hash());
        let mut rest = index.entries();
        if let Some(cached) = index.tree()
            && self.is_usable(cached, rest.len())
            && let Some(root) = local_tree(self.git, cached.id)?
        {
            return Ok(editor(root));
        }
        let mut editor = editor(Tree::default());
        while let Some(entry) = rest.first() {
            let path = entry.path(index);
            let mut covered = 1;
            if let Some((dir, id, count)) = self.cached_dir(index, path) {
                editor.upsert(components(dir), EntryKind::Tree, id)?;
                covered = count;
            } else if let Some(mode) = entry.mode.to_tree_entry_mode() {
                editor.upsert(components(path), mode.kind(), entry.id)?;
            }
            rest = &rest[covered..];
        }
        Ok(editor)
    }

    /// The outermost cached directory above `path`, with its tree and its number of entries.
    fn cached_dir<'p>(&self, index: &State, path: &'p BStr) -> Option<(&'p [u8], ObjectId, usize)> {
        let mut cached = index.tree()?;
        for (name, slash) in components(path).zip(path.find_iter("/")) {
            // gix keeps the children sorted by name.
            let child = cached
                .children
                .binary_search_by(|child| child.name[..].cmp(name));
            cached = &cached.children[child.ok()?];
            let dir = &path[..=slash];
            if cached.num_entries.is_some() {
                let count = index.prefixed_entries_range(dir)?.len();
                if self.is_usable(cached, count) {
                    return Some((dir, cached.id, count));
                }
            }
        }
        None
    }

    fn is_usable(&self, cached: &extension::Tree, entries: usize) -> bool {
        cached.num_entries.map(|count| count as usize) == Some(entries)
            && self.git.has_object(cached.id)
    }
}

fn components(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split_str("/").filter(|name| !name.is_empty())
}
