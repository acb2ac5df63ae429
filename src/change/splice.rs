//! Makes a file with only some of a change in it, and follows lines from one version to the next.

use std::ops::Range;

use super::diff::{self, Replacement};
use super::keys;
use crate::events::Portion;

/// `old` with only `chosen` applied, which are any of the replacements up to `new`, in order.
pub fn apply<'r>(
    old: &[u8],
    new: &[u8],
    chosen: impl IntoIterator<Item = &'r Replacement>,
) -> Vec<u8> {
    let new = keys::lines(new);
    let edits = chosen
        .into_iter()
        .map(|it| (it.old.clone(), &new[it.new.clone()]));
    edited(&keys::lines(old), edits)
}

/// Divides a file's `replacements` among `portions`. `None` unless those share them out exactly.
pub fn divide(replacements: &[Replacement], portions: &[Portion]) -> Option<Vec<Vec<Replacement>>> {
    let take = |from: &mut Range<usize>, wanted: &mut usize| {
        let taken = from.start..from.start + from.len().min(*wanted);
        (from.start, *wanted) = (taken.end, *wanted - taken.len());
        taken
    };
    let mut left: Vec<Replacement> = replacements.iter().rev().cloned().collect();
    let mut shares = Vec::new();
    for portion in portions {
        let (mut removed, mut added) = (portion.removed.len(), portion.added.len());
        let mut share = Vec::new();
        while removed + added > 0 {
            let next = left.last_mut()?;
            let (old, new) = (
                take(&mut next.old, &mut removed),
                take(&mut next.new, &mut added),
            );
            if old.is_empty() && new.is_empty() {
                return None;
            }
            share.push(Replacement { old, new });
            left.pop_if(|it| it.old.is_empty() && it.new.is_empty());
        }
        shares.push(share);
    }
    left.is_empty().then_some(shares)
}

/// Takes `chosen`, which are some of the replacements from `old` to `new`, out of `now`, which
/// is `new` with later edits. If that would lose one of those, it gives its line in `now`.
pub fn take_out(
    now: &[u8],
    (old, new): (&[u8], &[u8]),
    chosen: &[Replacement],
) -> Result<Vec<u8>, u32> {
    let [now_lines, old_lines, new_lines] = [now, old, new].map(keys::lines);
    let chosen = joined(chosen);
    let mut edits: Vec<_> = chosen
        .iter()
        .map(|it| (it.new.clone(), &old_lines[it.old.clone()]))
        .collect();
    for later in diff::replacements(new, now) {
        let (at, lines) = (&later.old, &now_lines[later.new.clone()]);
        let first = chosen.partition_point(|it| it.new.end < at.start);
        let near = || {
            chosen[first..]
                .iter()
                .take_while(|it| it.new.start <= at.end)
        };
        let goes_the_same_way = |it: &Replacement| {
            it.new.start <= at.start
                && at.end <= it.new.end
                && is_among(lines, &old_lines[it.old.clone()])
        };
        if near().any(goes_the_same_way) {
            continue;
        }
        if near().any(|it| it.new.start < at.end && at.start < it.new.end) {
            return Err(later.new.start as u32 + 1);
        }
        edits.push((later.old, lines));
    }
    edits.sort_by_key(|(lines, _)| (lines.start, lines.end));
    Ok(edited(&new_lines, edits))
}

/// Whether all that `now` changes in `old` is a part of what `new` does.
pub fn is_on_the_way(now: &[u8], (old, new): (&[u8], &[u8])) -> bool {
    let changed = |text| {
        let (lines, replacements) = (keys::lines(text), diff::replacements(old, text));
        let removed: Vec<usize> = replacements.iter().flat_map(|it| it.old.clone()).collect();
        let added = replacements
            .iter()
            .flat_map(|it| lines[it.new.clone()].to_vec());
        (removed, added.collect::<Vec<_>>())
    };
    let ((removed, added), (all_removed, all_added)) = (changed(now), changed(new));
    is_among(&removed, &all_removed) && is_among(&added, &all_added)
}

/// Where `lines` are after `replacements`, and whether any of them was changed. They count from zero.
pub fn follow(lines: &Range<usize>, replacements: &[Replacement]) -> (Range<usize>, bool) {
    let place = |line: usize| match replacements
        [..replacements.partition_point(|it| it.old.start <= line)]
        .last()
    {
        Some(it) if line < it.old.end => it.new.clone(),
        Some(it) => it.new.end + line - it.old.end..it.new.end + line - it.old.end + 1,
        None => line..line + 1,
    };
    let is_changed = replacements
        .iter()
        .any(|it| it.old.start < lines.end && lines.start < it.old.end);
    (
        place(lines.start).start..place(lines.end - 1).end,
        is_changed,
    )
}

fn is_among<T: PartialEq>(some: &[T], all: &[T]) -> bool {
    let mut all = all.iter();
    some.iter().all(|item| all.any(|other| other == item))
}

/// With neighbours as one, since a later edit need not end where a hunk does.
fn joined(replacements: &[Replacement]) -> Vec<Replacement> {
    let runs = replacements.chunk_by(|a, b| (a.old.end, a.new.end) == (b.old.start, b.new.start));
    let join = |run: &[Replacement]| Replacement {
        old: run[0].old.start..run[run.len() - 1].old.end,
        new: run[0].new.start..run[run.len() - 1].new.end,
    };
    runs.map(join).collect()
}

/// `base` with each range replaced. A last line gains a line ending if another now follows.
fn edited<'a>(
    base: &[&'a [u8]],
    edits: impl IntoIterator<Item = (Range<usize>, &'a [&'a [u8]])>,
) -> Vec<u8> {
    let (mut lines, mut copied) = (Vec::<&[u8]>::new(), 0);
    for (range, others) in edits {
        lines.extend(&base[copied..range.start]);
        lines.extend(others);
        copied = range.end;
    }
    lines.extend(&base[copied..]);
    let has_returns = lines.iter().any(|line| line.ends_with(b"\r\n"));
    let mut text = Vec::new();
    for line in lines {
        if text.last().is_some_and(|&byte| byte != b'\n') {
            text.extend_from_slice(if has_returns { b"\r\n" } else { b"\n" });
        }
        text.extend_from_slice(line);
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn taken_out(now: &str, old: &str, new: &str) -> Result<String, u32> {
        let (old, new) = (old.as_bytes(), new.as_bytes());
        let text = take_out(now.as_bytes(), (old, new), &diff::replacements(old, new))?;
        Ok(String::from_utf8(text).unwrap())
    }

    #[test]
    fn a_later_edit_beside_a_change_stays_and_one_in_it_is_named() {
        let (old, new) = ("a\nb\nc\n", "a\nX\nY\nc\n");
        assert_eq!(
            taken_out("top\na\nX\nY\nmine\nc\n", old, new).unwrap(),
            "top\na\nb\nmine\nc\n"
        );
        assert_eq!(taken_out("top\na\nX\nmine\nY\nc\n", old, new), Err(4));
        assert_eq!(taken_out("a\nX\nmine\nc\n", old, new), Err(3));
        assert_eq!(
            taken_out("top\na\nX\nc\n", old, new).unwrap(),
            "top\na\nb\nc\n"
        );
    }

    #[test]
    fn lines_are_followed_past_edits_and_know_their_own() {
        let after = |now: &str| {
            follow(
                &(1..3),
                &diff::replacements(b"a\nb\nc\nd\n", now.as_bytes()),
            )
        };
        assert_eq!(after("a\nnew\nb\nc\nmore\nd\n"), (2..4, false));
        assert_eq!(after("a\nb\nnew\nc\nd\n"), (1..4, true));
        assert_eq!(after("a\nd\n"), (1..1, true));
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn with_no_later_edit_the_old_bytes_come_back(old in "([abc]\r?\n){0,9}a?", new in "([abc]\r?\n){0,9}b?") {
            prop_assert_eq!(taken_out(&new, &old, &new), Ok(old));
        }

        #[test]
        fn a_later_line_is_never_lost(old in "([abc]\n){0,8}", new in "([abc]\n){0,8}", now in "([abcM]\n){0,9}") {
            if let Ok(text) = taken_out(&now, &old, &new) {
                prop_assert_eq!(text.matches('M').count(), now.matches('M').count());
            }
            prop_assert!(!now.contains('M') || !is_on_the_way(now.as_bytes(), (old.as_bytes(), new.as_bytes())));
        }
    }
}
