//! Reads changes between trees as evidence for rules.

use anyhow::Result;

use crate::change::ChangedFile;
use crate::change::{self, Ignore};
use crate::git::{Change, Content, Entry, Oid, Repo};
use crate::repo_path::RepoPath;
use crate::rules::evidence::{FilePatch, Operation, Side, Unread};

/// Once this much patch text is held, further files are too large. No slices could take it all.
const MAX_PATCH_BYTES: usize = 32 << 20;

/// The ignore list applies as the tree `trusted` has it.
pub fn read(
    repo: &Repo,
    ignore: &Ignore<'_>,
    trusted: &Oid,
    changes: Vec<Change>,
) -> Result<Vec<FilePatch>> {
    let (changes, ignored) = ignore.split(changes, trusted)?;
    let (mut patches, mut held) = (Vec::new(), 0);
    for file in change::with_renames(repo, &changes)? {
        let Some(operation) = operation(&file) else {
            continue;
        };
        let patch = if operation.is_secret() {
            FilePatch::unread_for(operation, Unread::Secret)
        } else if held > MAX_PATCH_BYTES {
            FilePatch::unread_for(operation, Unread::TooLarge)
        } else {
            FilePatch::compare(
                operation,
                &content(repo, &file.old)?,
                &content(repo, &file.new)?,
            )
        };
        held += patch.bytes();
        patches.push(patch);
    }
    for Change { path, old, new } in ignored {
        let file = ChangedFile {
            path,
            old_path: None,
            old,
            new,
        };
        patches.extend(operation(&file).map(FilePatch::left_out));
    }
    Ok(patches)
}

fn operation(file: &ChangedFile) -> Option<Operation> {
    let side = |path: &RepoPath, entry: &Option<Entry>| {
        let (path, mode) = (path.clone(), entry.as_ref()?.mode);
        Some(Side { path, mode })
    };
    let old = side(file.old_path.as_ref().unwrap_or(&file.path), &file.old);
    match (old, side(&file.path, &file.new)) {
        (Some(old), Some(new)) => Some(Operation::Modify { old, new }),
        (None, new) => new.map(Operation::Add),
        (old, None) => old.map(Operation::Delete),
    }
}

fn content(repo: &Repo, entry: &Option<Entry>) -> Result<Content> {
    let Some(entry) = entry else {
        return Ok(Content::Bytes(Vec::new()));
    };
    Ok(match repo.read(entry)? {
        Content::Submodule => Content::Bytes(format!("Subproject commit {}\n", entry.id).into()),
        content => content,
    })
}
