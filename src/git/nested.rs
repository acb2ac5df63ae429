//! Names the state of a submodule, or of any other repository inside the work tree.
//!
//! git records only its commit, which would hide uncommitted work in it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gix::ObjectId;
use gix::objs::Kind;

use super::content::Filters;
use super::snapshot::Capture;
use super::store::{HashOnly, Sink};
use super::{open, refs, stand_in};

struct State {
    commit: Option<ObjectId>,
    work_tree: ObjectId,
    is_clean: bool,
}

/// The commit checked out at `root`, if that and the repositories within it are clean.
/// Otherwise an id, of kind `hash`, that changes when any of their files does.
pub(super) fn identify(
    root: &Path,
    hash: gix::hash::Kind,
    leave_out: &[PathBuf],
) -> Result<ObjectId> {
    let mut commits = Vec::new();
    let mut all_clean = true;
    let mut description = Vec::new();
    let mut pending = vec![root.to_owned()];
    while let Some(root) = pending.pop() {
        match inspect(&root, leave_out, &mut pending) {
            Ok(state) => {
                all_clean &= state.is_clean;
                commits.push(state.commit);
                description.extend(state.commit.iter().flat_map(|id| id.as_bytes()));
                description.extend(state.work_tree.as_bytes());
            }
            Err(error) => {
                tracing::debug!("cannot read the nested repository {root:?}: {error:#}");
                all_clean = false;
                describe_files(&root, &mut description);
            }
        }
    }
    match commits.first() {
        Some(&Some(commit)) if all_clean && commit.kind() == hash => Ok(commit),
        _ => HashOnly(hash).write(Kind::Commit, &description),
    }
}

/// Hashes the work tree at `root`, and adds the repositories within it to `inner`.
fn inspect(root: &Path, leave_out: &[PathBuf], inner: &mut Vec<PathBuf>) -> Result<State> {
    let git = open::repository(root)?;
    let hash = git.object_hash();
    let commit = refs::head(&git)?.commit.map(|id| id.0);
    let capture = Capture {
        git: &git,
        sink: &HashOnly(hash),
        // Its configuration may have come in an archive, and the user never ran git there.
        filters: Filters::Skip,
        leave_out,
    };
    let work_tree = capture.tree(|root| {
        inner.push(root.to_owned());
        let commit = refs::read_head(root).unwrap_or_default().commit;
        let commit = commit.map(|id| id.0).filter(|id| id.kind() == hash);
        Ok(commit.unwrap_or(ObjectId::empty_tree(hash)))
    })?;
    let is_clean = match commit {
        Some(id) => git.find_commit(id)?.tree_id()? == work_tree,
        None => false,
    };
    Ok(State {
        commit,
        work_tree,
        is_clean,
    })
}

/// Without a usable index or configuration, the stat data of every file has to do.
fn describe_files(root: &Path, description: &mut Vec<u8>) {
    let files = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .sort_by_file_name(Ord::cmp)
        .build();
    for file in files.flatten() {
        description.extend(stand_in::unreadable(file.path()));
    }
}
