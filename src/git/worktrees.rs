//! Finds a repository's other work trees from a few small files, without opening it.

use std::fs;
use std::path::{Path, PathBuf};

use gix::discover::path::{from_gitdir_file, from_plain_file};

/// The real path of each work tree of the repository at `root`. The main one is first.
pub fn worktrees(root: &Path) -> Vec<PathBuf> {
    let target = |dir: &Path, file| {
        dir.join(from_plain_file(&dir.join(file))?.ok()?)
            .canonicalize()
            .ok()
    };
    let mut git_dir = root.join(".git");
    if git_dir.is_file() {
        git_dir = from_gitdir_file(&git_dir).unwrap_or(git_dir);
    }
    let common = target(&git_dir, "commondir").unwrap_or(git_dir);
    let linked = fs::read_dir(common.join("worktrees"))
        .into_iter()
        .flatten()
        .flatten();
    let linked = linked.filter_map(|entry| target(&entry.path(), "gitdir"));
    let links = [common.clone()].into_iter().chain(linked);
    let links = links.filter(|link| link.ends_with(".git"));
    let mut roots: Vec<PathBuf> = links
        .filter_map(|link| Some(link.parent()?.into()))
        .collect();
    if !roots.iter().any(|known| known == root) {
        roots.insert(0, root.to_owned());
    }
    roots
}
