//! Applies a trusted change to a version of a file that may have drifted from where it starts.
//!
//! There are no conflicts: lines that only the target has are kept, and lines that only the
//! change's starting point has stay out. A misplaced line can only leave more to review.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;

use crate::change::diff::{self, Replacement};
use crate::change::keys::{self, Key, Side};
use crate::git::{Entry, Mode, Repo};
use crate::repo_path::RepoPath;

/// Says which parts of a change must not be applied.
pub type Hold<'a> = &'a dyn Fn(Key) -> bool;

/// `target` with the change from `from` to `to` applied, less what `hold` holds back.
pub fn apply(
    repo: &Repo,
    path: &RepoPath,
    target: Side<'_>,
    (from, to): (Side<'_>, Side<'_>),
    hold: Option<Hold<'_>>,
) -> Result<Option<Entry>> {
    if target == to || (target == from && hold.is_none()) {
        return Ok(to.cloned());
    }
    let hold = hold.unwrap_or(&|_| false);
    let text = |side| keys::text_of(repo, path, side);
    let (Some(target_text), Some(from_text), Some(to_text)) =
        (text(target)?, text(from)?, text(to)?)
    else {
        return Ok(if hold(Key::content(to)) { target } else { to }.cloned());
    };
    let merged = merge_lines(&target_text, &from_text, &to_text, hold);

    let mode_of = |side: Side<'_>| side.map(|entry| entry.mode);
    let mode_follows = mode_of(from) != mode_of(to) && !hold(Key::mode(to));
    let mode = match mode_of(if mode_follows { to } else { target }) {
        None if merged.is_empty() => return Ok(None),
        mode => mode
            .or(mode_of(target))
            .or(mode_of(to))
            .unwrap_or(Mode::File),
    };
    Ok(Some(Entry {
        mode,
        id: repo.write_blob(&merged)?,
    }))
}

fn merge_lines(target: &[u8], from: &[u8], to: &[u8], hold: Hold<'_>) -> Vec<u8> {
    let (target_lines, from_lines, to_lines) =
        (keys::lines(target), keys::lines(from), keys::lines(to));
    let (drift, change) = (
        diff::replacements(from, target),
        diff::replacements(from, to),
    );
    let new_side = |replacements: &[Replacement]| {
        replacements
            .iter()
            .flat_map(|replacement| replacement.new.clone())
            .collect::<HashSet<usize>>()
    };
    let old_side = |replacements: &[Replacement]| {
        replacements
            .iter()
            .flat_map(|replacement| replacement.old.clone())
            .collect::<HashSet<usize>>()
    };
    let (targets_own, added) = (new_side(&drift), new_side(&change));

    // A held line that is pending already, and stays where it is, is not the one arriving now.
    let moved = old_side(&change);
    let staying = old_side(&drift)
        .into_iter()
        .filter(|line| !moved.contains(line));
    let mut accounted: HashSet<Key> = staying.map(|line| Key::added(from_lines[line])).collect();
    accounted.extend(
        targets_own
            .iter()
            .map(|&line| Key::removed(target_lines[line])),
    );
    let hold = |key| hold(key) && !accounted.contains(&key);

    let mut merged: Vec<&[u8]> = Vec::new();
    let mut copied = 0;
    for Replacement { old, new } in diff::replacements(target, to) {
        merged.extend(&target_lines[copied..old.start]);
        copied = old.end;
        let removals = applied(
            &target_lines,
            old.clone(),
            |line| !targets_own.contains(&line),
            |text| hold(Key::removed(text)),
        );
        merged.extend(
            old.filter(|line| !removals.contains(line))
                .map(|line| target_lines[line]),
        );
        let additions = applied(
            &to_lines,
            new.clone(),
            |line| added.contains(&line),
            |text| hold(Key::added(text)),
        );
        merged.extend(
            new.filter(|line| additions.contains(line))
                .map(|line| to_lines[line]),
        );
    }
    merged.extend(&target_lines[copied..]);

    let mut bytes = Vec::new();
    for line in merged {
        if bytes.last().is_some_and(|&byte| byte != b'\n') {
            bytes.push(b'\n');
        }
        bytes.extend_from_slice(line);
    }
    bytes
}

/// The lines of one side of a replacement that belong to the change and are not held.
///
/// A blank line or a lone brace says nothing of who wrote it, so it goes with its neighbours.
fn applied(
    lines: &[&[u8]],
    range: Range<usize>,
    in_change: impl Fn(usize) -> bool,
    held: impl Fn(&[u8]) -> bool,
) -> HashSet<usize> {
    let has_words = |line: usize| {
        lines[line]
            .iter()
            .any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
    };
    let own: Vec<usize> = range.filter(|&line| in_change(line)).collect();
    let mut worded = own.iter().filter(|&&line| has_words(line)).peekable();
    let all_trusted = worded.peek().is_some() && worded.all(|&line| !held(lines[line]));
    own.into_iter()
        .filter(|&line| all_trusted || !held(lines[line]))
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn merge(target: &str, from: &str, to: &str, held: &[&str]) -> String {
        let key = |line: &&str| match line.split_at(1) {
            ("+", text) => Key::added(text.as_bytes()),
            (_, text) => Key::removed(text.as_bytes()),
        };
        let held: Vec<Key> = held.iter().map(key).collect();
        let merged = merge_lines(target.as_bytes(), from.as_bytes(), to.as_bytes(), &|key| {
            held.contains(&key)
        });
        String::from_utf8(merged).unwrap()
    }

    #[test]
    fn upstream_lines_arrive_and_the_agents_stay_out() {
        assert_eq!(
            merge(
                "a\nb\n",
                "a\nagent\nb\n",
                "a\nagent\nupstream\nb\n",
                &["+agent"]
            ),
            "a\nupstream\nb\n"
        );
    }

    #[test]
    fn reviewed_lines_survive_a_change_beside_them() {
        assert_eq!(
            merge("a\nreviewed\nb\n", "a\nb\n", "a\nc\n", &[]),
            "a\nreviewed\nc\n"
        );
    }

    #[test]
    fn work_that_comes_back_is_held() {
        assert_eq!(
            merge("a\ncheck\n", "a\ncheck\n", "new\na\n", &["+new", "-check"]),
            "a\ncheck\n"
        );
    }

    #[test]
    fn an_upstream_line_like_one_of_the_agents_still_arrives() {
        let merged = merge("a\nb\nc\n", "x\na\nb\nc\n", "x\na\nb\nc\nx\n", &["+x"]);
        assert_eq!(merged, "a\nb\nc\nx\n");
        assert_eq!(merge("a\n", "a\n", "a\nf {\n}\n", &["+}"]), "a\nf {\n}\n");
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn an_undrifted_target_becomes_the_new_version(from in "([abc]\n){0,12}", to in "([abc]\n){0,12}") {
            prop_assert_eq!(merge(&from, &from, &to, &[]), to);
        }

        #[test]
        fn the_agents_line_never_reaches_the_baseline(
            target in "([abc]\n){0,10}",
            from in "([abc]\n){0,5}(x\n)?([abc]\n){0,5}",
            to in "([abc]\n){0,5}x\n([abc]\n){0,5}",
        ) {
            prop_assert!(!merge(&target, &from, &to, &["+x"]).contains('x'));
        }
    }
}
