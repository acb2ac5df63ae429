//! Reads rules and patches out of git trees.

use std::collections::BTreeMap;

use anyhow::Result;

use super::config::{self, ConfigError, RepoConfig};
use super::evidence::{FilePatch, Operation, Side};
use super::policy::Policy;
use super::{CONFIG_PATH, RULES_PATH, parse};
use crate::filekind;
use crate::git::{Change, Content, Entry, Mode, Oid, Repo};
use crate::repo_path::RepoPath;

const UNREADABLE: &str = "this is a link, too large or unreadable; make it a small, plain file";

/// The rules and config that `tree` holds, if it has a rules file.
pub fn policy_at(repo: &Repo, tree: &Oid) -> Result<Option<Policy>> {
    let Some(rules) = repo.entry(tree, &RepoPath::new(RULES_PATH))? else {
        return Ok(None);
    };
    let blocks = match text(repo, &rules)? {
        Some(rules) => parse::parse(&rules),
        None => vec![parse::unreadable(UNREADABLE)],
    };
    let config = match config_at(repo, tree)? {
        Some(config) => RepoConfig::parse(&config),
        None => Err(ConfigError {
            line: 1,
            message: UNREADABLE.to_owned(),
        }),
    };
    Ok(Some(Policy { blocks, config }))
}

/// Whether the config that `tree` holds keeps everything on the machine.
pub fn demands_local_at(repo: &Repo, tree: &Oid) -> Result<bool> {
    Ok(config_at(repo, tree)?.is_none_or(|config| config::demands_local(&config)))
}

/// Empty when there is no config, and `None` when there is one that cannot be read.
fn config_at(repo: &Repo, tree: &Oid) -> Result<Option<String>> {
    match repo.entry(tree, &RepoPath::new(CONFIG_PATH))? {
        Some(entry) => text(repo, &entry),
        None => Ok(Some(String::new())),
    }
}

fn text(repo: &Repo, entry: &Entry) -> Result<Option<String>> {
    Ok(match (entry.mode, repo.read(entry)?) {
        (Mode::File | Mode::Executable, Content::Bytes(bytes)) => {
            Some(String::from_utf8_lossy(&bytes).into_owned())
        }
        _ => None,
    })
}

/// The patches of `changes`, in their order.
///
/// A deleted and an added file become one rename when they have the same content, or else the
/// same name, so that a move does not answer for lines that it did not write. `may_move` can
/// deny that to a deleted file.
pub fn patches(
    repo: &Repo,
    changes: &[Change],
    may_move: impl Fn(&Change) -> bool,
) -> Result<Vec<FilePatch>> {
    let sources = pair_renames(changes, may_move);
    let mut is_source = vec![false; changes.len()];
    for &source in sources.values() {
        is_source[source] = true;
    }
    let mut patches = Vec::new();
    for (index, change) in changes.iter().enumerate().filter(|(i, _)| !is_source[*i]) {
        let before = sources
            .get(&index)
            .map_or(change, |&source| &changes[source]);
        let (old, new) = (before.old.as_ref(), change.new.as_ref());
        let side = |path: &RepoPath, entry: &Entry| Side {
            path: path.clone(),
            mode: entry.mode,
        };
        let operation = match (old, new) {
            (Some(old), Some(new)) => Operation::Modify {
                old: side(&before.path, old),
                new: side(&change.path, new),
            },
            (None, Some(new)) => Operation::Add(side(&change.path, new)),
            (Some(old), None) => Operation::Delete(side(&change.path, old)),
            (None, None) => continue,
        };
        patches.push(FilePatch::compare(
            operation,
            &content(repo, old)?,
            &content(repo, new)?,
        ));
    }
    Ok(patches)
}

/// For each added file that is a rename, the deleted file it came from. Both are indices.
fn pair_renames(changes: &[Change], may_move: impl Fn(&Change) -> bool) -> BTreeMap<usize, usize> {
    let by_content = |_: &Change, entry: &Entry| entry.id.to_string();
    let by_name = |change: &Change, _: &Entry| filekind::file_name(change.path.as_str()).to_owned();
    let mut unpaired: Vec<usize> = (0..changes.len())
        .filter(|&i| changes[i].new.is_none() && may_move(&changes[i]))
        .collect();
    let mut sources = BTreeMap::new();
    for key in [by_content, by_name] {
        let mut deleted: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for index in unpaired {
            if let Some(entry) = &changes[index].old {
                deleted
                    .entry(key(&changes[index], entry))
                    .or_default()
                    .push(index);
            }
        }
        for (index, change) in changes.iter().enumerate() {
            if let (None, Some(entry)) = (&change.old, &change.new)
                && !sources.contains_key(&index)
                && let Some(source) = deleted.get_mut(&key(change, entry)).and_then(Vec::pop)
            {
                sources.insert(index, source);
            }
        }
        unpaired = deleted.into_values().flatten().collect();
    }
    sources
}

fn content(repo: &Repo, entry: Option<&Entry>) -> Result<Content> {
    let Some(entry) = entry else {
        return Ok(Content::Bytes(Vec::new()));
    };
    Ok(match repo.read(entry)? {
        Content::Submodule => Content::Bytes(format!("Subproject commit {}\n", entry.id).into()),
        content => content,
    })
}
