//! Applies a change to a version of a file that may have drifted from where the change starts.
//!
//! There are no conflicts: lines that only the target has are kept, and lines that only the
//! change's starting point has stay out.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;

use crate::change::diff::{self, Replacement};
use crate::change::keys::{self, Side};
use crate::git::{Change, Entry, Mode, Oid, Repo};
use crate::repo_path::RepoPath;

type Merge = for<'a> fn(&'a [u8], &'a [u8], &'a [u8]) -> Vec<&'a [u8]>;

/// The tree `target` with the changes from tree `from` to tree `to` applied.
pub fn carry(repo: &Repo, target: &Oid, (from, to): (&Oid, &Oid)) -> Result<Oid> {
    if from == to || from == target {
        return Ok(if from == to { target } else { to }.clone());
    }
    let drift = repo.changes(from, target)?.into_iter();
    let drift: HashMap<_, _> = drift.map(|change| (change.path, change.new)).collect();
    let mut edits = Vec::new();
    for Change { path, old, new } in repo.changes(from, to)? {
        let current = drift.get(&path).unwrap_or(&old);
        let merged = apply(repo, &path, current.as_ref(), (old.as_ref(), new.as_ref()))?;
        edits.push((path, merged));
    }
    repo.edit_tree(target, &edits)
}

/// `target` with the change from `from` to `to` applied.
pub fn apply(
    repo: &Repo,
    path: &RepoPath,
    target: Side<'_>,
    change: (Side<'_>, Side<'_>),
) -> Result<Option<Entry>> {
    Ok(merge_files(repo, path, target, change, merge_lines)?.unwrap_or(change.1.cloned()))
}

/// As [`apply`], for a change that takes lines out again: they go even if they have moved since.
/// A file without lines that was replaced since holds nothing to take out.
pub fn undo(
    repo: &Repo,
    path: &RepoPath,
    target: Side<'_>,
    change: (Side<'_>, Side<'_>),
) -> Result<Option<Entry>> {
    Ok(merge_files(repo, path, target, change, undo_lines)?.unwrap_or(target.cloned()))
}

/// `None` if it takes merging, and one of the three has no lines.
fn merge_files(
    repo: &Repo,
    path: &RepoPath,
    target: Side<'_>,
    (from, to): (Side<'_>, Side<'_>),
    merge: Merge,
) -> Result<Option<Option<Entry>>> {
    if from == to {
        return Ok(Some(target.cloned()));
    }
    if target == to || target == from {
        return Ok(Some(to.cloned()));
    }
    let text = |side| keys::text_of(repo, path, side);
    let (Some(target_text), Some(from_text), Some(to_text)) =
        (text(target)?, text(from)?, text(to)?)
    else {
        return Ok(None);
    };
    let merged = keys::join(merge(&target_text, &from_text, &to_text));

    let mode_of = |side: Side<'_>| side.map(|entry| entry.mode);
    let mode_follows = mode_of(from) != mode_of(to);
    let mode = match mode_of(if mode_follows { to } else { target }) {
        None if merged.is_empty() => return Ok(Some(None)),
        mode => mode
            .or(mode_of(target))
            .or(mode_of(to))
            .unwrap_or(Mode::File),
    };
    let id = repo.write_blob(&merged)?;
    Ok(Some(Some(Entry { mode, id })))
}

fn merge_lines<'a>(target: &'a [u8], from: &'a [u8], to: &'a [u8]) -> Vec<&'a [u8]> {
    let (target_lines, to_lines) = (keys::lines(target), keys::lines(to));
    let new_since = |text| -> HashSet<usize> {
        let replacements = diff::replacements(from, text).into_iter();
        replacements.flat_map(|lines| lines.new).collect()
    };
    let (targets_own, added) = (new_since(target), new_since(to));
    let replacements = diff::replacements(target, to);
    let arrivals = |new: &Range<usize>| -> Vec<&[u8]> {
        let arrived = new.clone().filter(|line| added.contains(line));
        arrived.map(|line| to_lines[line]).collect()
    };
    // Where lines repeat, the three alignments may disagree. Counting keeps the bystanders.
    let arrived = replacements.iter().flat_map(|lines| arrivals(&lines.new));
    let mut may_go = surplus(keys::lines(from).into_iter().chain(arrived), &to_lines);
    let (mut merged, mut copied) = (Vec::new(), 0);
    for Replacement { old, new } in &replacements {
        merged.extend(&target_lines[copied..old.start]);
        copied = old.end;
        for line in old.clone() {
            match may_go.get_mut(target_lines[line]) {
                Some(count) if *count > 0 && !targets_own.contains(&line) => *count -= 1,
                _ => merged.push(target_lines[line]),
            }
        }
        merged.extend(arrivals(new));
    }
    merged.extend(&target_lines[copied..]);
    merged
}

/// How much more often each line is in `lines` than in `others`.
fn surplus<'a>(
    lines: impl IntoIterator<Item = &'a [u8]>,
    others: &[&'a [u8]],
) -> HashMap<&'a [u8], isize> {
    let mut counts = HashMap::new();
    let others = others.iter().map(|line| (*line, -1));
    for (line, step) in lines.into_iter().map(|line| (line, 1)).chain(others) {
        *counts.entry(line).or_default() += step;
    }
    counts
}

fn undo_lines<'a>(target: &'a [u8], from: &'a [u8], to: &'a [u8]) -> Vec<&'a [u8]> {
    let texts = |text| -> HashSet<&[u8]> {
        let lines = keys::lines(text).into_iter();
        lines.map(<[u8]>::trim_ascii).collect()
    };
    let mut merged = merge_lines(target, from, to);
    let mut strays = &texts(from) - &texts(to);
    // Where the line was found in its place, another with its text is someone else's.
    let before = keys::lines(target).into_iter().map(<[u8]>::trim_ascii);
    let after: Vec<&[u8]> = merged.iter().map(|line| line.trim_ascii()).collect();
    let counts = surplus(before, &after);
    strays.retain(|line| keys::has_words(line) && counts.get(line) == Some(&0));
    merged.retain(|line| !strays.contains(line.trim_ascii()));
    merged
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn merged(merge: Merge, target: &str, from: &str, to: &str) -> String {
        let lines = merge(target.as_bytes(), from.as_bytes(), to.as_bytes());
        String::from_utf8(keys::join(lines)).unwrap()
    }

    #[test]
    fn upstream_lines_arrive_and_the_agents_stay_out() {
        let found = merged(
            merge_lines,
            "a\nb\n",
            "a\nagent\nb\n",
            "a\nagent\nupstream\nb\n",
        );
        assert_eq!(found, "a\nupstream\nb\n");
    }

    #[test]
    fn reviewed_lines_survive_a_change_beside_them() {
        let found = merged(merge_lines, "a\nreviewed\nb\n", "a\nb\n", "a\nc\n");
        assert_eq!(found, "a\nreviewed\nc\n");
    }

    #[test]
    fn a_line_is_undone_though_it_was_moved_or_indented() {
        let found = merged(undo_lines, "a\nb\nc\n  x\n", "x\na\nb\nc\n", "a\nb\nc\n");
        assert_eq!(found, "a\nb\nc\n");
    }

    #[test]
    fn another_line_like_the_undone_one_stays() {
        let found = merged(undo_lines, "x\na\nb\nx\n", "x\na\nb\n", "a\nb\n");
        assert_eq!(found, "a\nb\nx\n");
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn an_undrifted_target_becomes_the_new_version(from in "([abc]\n){0,12}", to in "([abc]\n){0,12}") {
            prop_assert_eq!(merged(merge_lines, &from, &from, &to), to);
        }

        #[test]
        fn a_line_that_the_change_does_not_remove_stays(
            target in "([abc]\n){0,6}", from in "([abc]\n){0,6}", to in "([abc]\n){0,6}",
        ) {
            let found = merged(undo_lines, &target, &from, &to);
            let count = |text: &str| text.matches('a').count();
            prop_assert!(count(&from) > count(&to) || count(&found) >= count(&target), "{found:?}");
        }

        #[test]
        fn an_undone_line_never_reaches_the_baseline(
            target in "([abc]\n){0,5}x\n([abc]\n){0,5}",
            from in "([abc]\n){0,5}x\n([abc]\n){0,5}",
        ) {
            let to = from.replace("x\n", "");
            prop_assert!(!merged(undo_lines, &target, &from, &to).contains('x'));
        }
    }
}
