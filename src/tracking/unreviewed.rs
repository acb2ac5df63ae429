//! The prompts that pending work still owes something to.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Authorship;
use crate::events::{Position, Seq};
use crate::git::Repo;

/// The prompts behind unreviewed lines in the working tree, on a branch or in the latest stash.
///
/// A mark alone is not enough: that of a line which was thrown away stays for good.
pub fn unreviewed_prompts(repo: &Repo, position: &Position) -> Result<BTreeSet<Seq>> {
    let mut prompts = BTreeSet::new();
    if position.marks == repo.empty_tree() {
        return Ok(prompts);
    }
    let mut trees = BTreeSet::from([position.seen.tree.clone()]);
    for (name, tip) in repo.tips()? {
        if name.starts_with("refs/heads/") {
            trees.insert(repo.commit(&tip)?.tree);
        } else if name == "refs/stash" {
            let stash = repo.commit(&tip)?;
            if let Some(untracked_files) = stash.parents.get(2) {
                trees.insert(repo.commit(untracked_files)?.tree);
            }
            trees.insert(stash.tree);
        }
    }
    let authorship = Authorship::at(repo, position)?;
    for tree in trees {
        for change in repo.changes(&position.baseline, &tree)? {
            prompts.extend(authorship.of(&change)?.prompts);
        }
    }
    Ok(prompts)
}
