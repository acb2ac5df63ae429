//! Reads the index, which is never written or locked.

use std::path::Path;

use anyhow::{Context, Result, bail};
use bstr::{BStr, BString, ByteSlice};
use gix::ObjectId;
use gix::index::entry::Flags;
use gix::index::{State, extension};
use gix::objs::Tree;
use gix::objs::tree::{Editor, EntryKind};

use super::store::Sink;
use super::trees::{components, join, local_tree};
use super::{Change, Oid, Repo};
use crate::platform;
use crate::repo_path::RepoPath;

impl Repo {
    /// What `git diff --cached` lists: the changes from `tree` to the index.
    ///
    /// `index` takes the place of the work tree's own. `git commit -a` and `git commit FILE`
    /// give a pre-commit hook such a file in `GIT_INDEX_FILE`.
    pub fn staged(&self, tree: &Oid, index: Option<&Path>) -> Result<Vec<Change>> {
        let index = read(&self.git, index.unwrap_or(&self.git.index_path()))?;
        let mut editor = as_tree(&self.git, &index)?;
        for entry in index.entries() {
            let path = entry.path(&index);
            if entry.stage_raw() != 0 {
                bail!(
                    "{} is unmerged; resolve the conflicts first",
                    RepoPath::new(path)
                );
            }
            if entry.flags.contains(Flags::INTENT_TO_ADD) {
                editor.remove_if_leaf(components(path))?;
            }
        }
        let writer = self.store.writer()?;
        self.changes(tree, &Oid(editor.write(|tree| writer.write_tree(tree))?))
    }
}

/// An index that does not exist is empty.
pub(super) fn read(git: &gix::Repository, path: &Path) -> Result<State> {
    // git does not verify the checksum either, and it would cost more than the parsing.
    let skip_checksum = true;
    gix::index::File::at_or_default(path, git.object_hash(), skip_checksum, Default::default())
        .map(State::from)
        .with_context(|| format!("cannot read {}; `git status` may say why", path.display()))
}

/// A sparse index folds each directory outside the cone into one entry. Where such a
/// directory exists after all, its files have to be known one by one.
pub(super) fn unfold_present_dirs(
    git: &gix::Repository,
    index: &mut State,
    root: &Path,
) -> Result<()> {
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
        let tree = local_tree(git, id)?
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
pub(super) fn as_tree<'a>(git: &'a gix::Repository, index: &State) -> Result<Editor<'a>> {
    let editor = |root| Editor::new(root, git, git.object_hash());
    let mut rest = index.entries();
    if let Some(cached) = index.tree()
        && is_usable(git, cached, rest.len())
        && let Some(root) = local_tree(git, cached.id)?
    {
        return Ok(editor(root));
    }
    let mut editor = editor(Tree::default());
    while let Some(entry) = rest.first() {
        let path = entry.path(index);
        let mut covered = 1;
        if let Some((dir, id, count)) = cached_dir(git, index, path) {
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
fn cached_dir<'p>(
    git: &gix::Repository,
    index: &State,
    path: &'p BStr,
) -> Option<(&'p [u8], ObjectId, usize)> {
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
            if is_usable(git, cached, count) {
                return Some((dir, cached.id, count));
            }
        }
    }
    None
}

fn is_usable(git: &gix::Repository, cached: &extension::Tree, entries: usize) -> bool {
    cached.num_entries.map(|count| count as usize) == Some(entries) && git.has_object(cached.id)
}
