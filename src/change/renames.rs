//! Pairs deleted files with the added files that they became.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::keys::{self, Key};
use crate::git::{Change, Repo};

/// Past this many deleted or added files, only identical contents are paired.
const MAX_COMPARED: usize = 200;

/// Indexes into `changes`, as (deleted, added). Half of their lines must be the same.
pub fn find(repo: &Repo, changes: &[Change]) -> Result<Vec<(usize, usize)>> {
    let mut deleted: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, change) in changes.iter().enumerate().rev() {
        if let (Some(old), None) = (&change.old, &change.new) {
            deleted.entry(&old.id).or_default().push(index);
        }
    }
    let (mut pairs, mut added) = (Vec::new(), Vec::new());
    for (index, change) in changes.iter().enumerate() {
        if let (None, Some(new)) = (&change.old, &change.new) {
            match deleted.get_mut(&new.id).and_then(Vec::pop) {
                Some(source) => pairs.push((source, index)),
                None => added.push(index),
            }
        }
    }
    let mut deleted: Vec<usize> = deleted.into_values().flatten().collect();
    if deleted.is_empty() || deleted.len().max(added.len()) > MAX_COMPARED {
        return Ok(pairs);
    }

    deleted.sort_unstable();
    let lines = |index: usize| -> Result<HashSet<Key>> {
        let Change { path, old, new } = &changes[index];
        let text = keys::text_of(repo, path, old.as_ref().or(new.as_ref()))?.unwrap_or_default();
        Ok(keys::lines(&text).into_iter().map(Key::added).collect())
    };
    let mut sources = deleted
        .into_iter()
        .map(|index| Ok((index, lines(index)?)))
        .collect::<Result<Vec<_>>>()?;
    for index in added {
        let target = lines(index)?;
        let percent_same = |source: &HashSet<Key>| {
            100 * source.intersection(&target).count() / source.len().max(target.len()).max(1)
        };
        let scores = sources
            .iter()
            .map(|(_, source)| percent_same(source))
            .enumerate();
        if let Some((best, 50..)) = scores.max_by_key(|&(_, percent)| percent) {
            pairs.push((sources.remove(best).0, index));
        }
    }
    Ok(pairs)
}
