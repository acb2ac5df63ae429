//! Finds and opens a repository by its path alone, whatever the environment points at.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gix::open::{Options, Permissions};
use gix::sec::Permission;

/// The variables that send git to another repository, or to other parts of this one. A git hook
/// or a dotfiles alias passes them on to everything it starts.
pub(super) const REDIRECTS: [&str; 10] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_NAMESPACE",
    "GIT_SHALLOW_FILE",
    "GIT_GRAFT_FILE",
];

/// The real path of the work tree that holds `dir`. Its `.git` counts as part of it.
pub fn discover(dir: &Path) -> Option<PathBuf> {
    for dir in dir.canonicalize().ok()?.ancestors() {
        // Every hook comes here, and this spares it opening the repository.
        if has_index(dir) {
            return Some(dir.to_owned());
        }
        if dir.join(".git").exists() && is_root(dir) {
            // A damaged repository is still one, and whoever opens it will report the cause.
            let is_bare = repository(dir).is_ok_and(|git| git.workdir().is_none());
            return (!is_bare).then(|| dir.to_owned());
        }
    }
    None
}

fn has_index(root: &Path) -> bool {
    let mut git_dir = root.join(".git");
    if git_dir.is_file() {
        git_dir = gix::discover::path::from_gitdir_file(&git_dir).unwrap_or(git_dir);
    }
    ["index", "HEAD"]
        .iter()
        .all(|name| git_dir.join(name).is_file())
}

pub(super) fn is_root(dir: &Path) -> bool {
    gix::discover::is_git(&dir.join(".git")).is_ok()
}

pub(super) fn repository(root: &Path) -> Result<gix::Repository> {
    let mut permissions = Permissions::all();
    // gix heeds all `GIT_*` variables or none, and `GIT_CONFIG_GLOBAL` is worth heeding.
    if REDIRECTS.iter().any(|name| env::var_os(name).is_some()) {
        permissions.env.git_prefix = Permission::Deny;
    }
    let context = || format!("cannot open the git repository at {}", root.display());
    let root = root.canonicalize().with_context(context)?;
    gix::open_opts(root, Options::default().permissions(permissions)).with_context(context)
}

pub(super) fn work_tree(git: &gix::Repository) -> Result<&Path> {
    git.workdir()
        .with_context(|| format!("{} is a bare repository", git.git_dir().display()))
}
