//! A change to one file, with its lines known by their hashes, and how to find those lines in
//! another change to the same file.
//!
//! Lines are matched by aligning the two files, so the same text in another place is another line.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::change::diff::{self, Replacement};
use crate::change::keys::{self, Key, Side};
use crate::git::{Change, Entry, Repo};
use crate::repo_path::RepoPath;

/// A file's mode and then its lines, each as a hash. A file that has no lines is one line, and an
/// absent file is nothing.
pub type Print = Rc<[u64]>;

pub fn print(repo: &Repo, path: &RepoPath, side: Side<'_>) -> Result<Print> {
    let Some(entry) = side else {
        return Ok(Print::default());
    };
    let mode = hash(b'm', entry.mode.octal().as_bytes(), false);
    let line = |line: &[u8]| {
        let text = line.strip_suffix(b"\n").unwrap_or(line);
        hash(b'l', text, keys::has_words(text))
    };
    let lines = match keys::text_of(repo, path, side)? {
        Some(text) => keys::lines(&text).into_iter().map(line).collect(),
        None => vec![hash(b'c', entry.id.to_string().as_bytes(), true)],
    };
    Ok([mode].into_iter().chain(lines).collect())
}

/// The lowest bit says whether the line has words.
fn hash(tag: u8, bytes: &[u8], has_words: bool) -> u64 {
    let digest = Sha256::new().chain_update([tag]).chain_update(bytes);
    let first = digest.finalize()[..8].try_into().expect("it has 32 bytes");
    u64::from_le_bytes(first) << 1 | u64::from(has_words)
}

pub fn has_words(line: u64) -> bool {
    line & 1 == 1
}

/// A changed line, by its place in the old or the new [`Print`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Line {
    #[serde(rename = "-")]
    Removed(usize),
    #[serde(rename = "+")]
    Added(usize),
}

pub type Lines = BTreeSet<Line>;

/// Gives the key by which marks know each line of `change`.
pub fn keys(
    repo: &Repo,
    Change { path, old, new }: &Change,
) -> Result<impl Fn(Line) -> Key + use<>> {
    let [old_text, new_text] = [old, new].map(|side| keys::text_of(repo, path, side.as_ref()));
    let (old_text, new_text) = old_text?.zip(new_text?).unwrap_or_default();
    let removed: Vec<Key> = keys::lines(&old_text)
        .into_iter()
        .map(Key::removed)
        .collect();
    let added: Vec<Key> = keys::lines(&new_text).into_iter().map(Key::added).collect();
    let (mode, content) = (Key::mode(new.as_ref()), Key::content(new.as_ref()));
    Ok(move |line| match line {
        Line::Removed(0) | Line::Added(0) => mode,
        Line::Removed(at) => removed.get(at - 1).copied().unwrap_or(content),
        Line::Added(at) => added.get(at - 1).copied().unwrap_or(content),
    })
}

/// How much of an accepted change must be there for its lines to count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// For work that is older than the acceptance, and may be a step on the way to it.
    Any,
    /// For later work. A line beside one that has gone is not what the person read.
    Unbroken,
}

#[derive(Clone)]
pub struct Delta {
    pub old: Print,
    pub new: Print,
    pub blocks: Vec<Replacement>,
}

pub fn lines_of(block: &Replacement) -> impl Iterator<Item = Line> + use<> {
    let removed = block.old.clone().map(Line::Removed);
    removed.chain(block.new.clone().map(Line::Added))
}

impl Delta {
    pub fn new(old: Print, new: Print) -> Self {
        let blocks = diff::replacements_by_hash(&old, &new);
        Self { old, new, blocks }
    }

    pub fn lines(&self) -> Lines {
        self.blocks.iter().flat_map(lines_of).collect()
    }

    pub fn hash(&self, line: Line) -> u64 {
        let hash = match line {
            Line::Removed(at) => self.old.get(at),
            Line::Added(at) => self.new.get(at),
        };
        hash.copied().unwrap_or_default()
    }

    pub fn has_words(&self, line: Line) -> bool {
        has_words(self.hash(line))
    }

    /// The change that takes this one back, with `lines` as they are in that.
    pub fn reversed(&self, lines: &Lines) -> (Self, Lines) {
        let swap = |block: &Replacement| Replacement {
            old: block.new.clone(),
            new: block.old.clone(),
        };
        let flip = |line: &Line| match *line {
            Line::Removed(at) => Line::Added(at),
            Line::Added(at) => Line::Removed(at),
        };
        let reversed = Self {
            old: self.new.clone(),
            new: self.old.clone(),
            blocks: self.blocks.iter().map(swap).collect(),
        };
        (reversed, lines.iter().map(flip).collect())
    }

    /// The changed lines that are `wanted`. One without words goes with the others of its block.
    pub fn select(&self, wanted: impl Fn(Line) -> bool) -> Lines {
        let mut selected = Lines::new();
        for block in &self.blocks {
            let worded = || lines_of(block).filter(|&line| self.has_words(line));
            if worded().next().is_none() || worded().any(&wanted) {
                selected.extend(lines_of(block).filter(|&line| wanted(line)));
            }
        }
        selected
    }

    /// As [`Self::select`], by the key of each line of `change`, which this was made from.
    pub fn select_keys(
        &self,
        repo: &Repo,
        change: &Change,
        wanted: impl Fn(Key) -> bool,
    ) -> Result<Lines> {
        let key_of = keys(repo, change)?;
        Ok(self.select(|line| wanted(key_of(line))))
    }

    pub fn hashes(&self, lines: &Lines) -> HashSet<u64> {
        lines.iter().map(|&line| self.hash(line)).collect()
    }

    /// The lines whose text is both added and removed.
    pub fn reordered(&self) -> Lines {
        let is_added = |line: &Line| matches!(line, Line::Added(_));
        let (added, removed): (Lines, Lines) = self.lines().into_iter().partition(is_added);
        let moved = &self.hashes(&added) & &self.hashes(&removed);
        self.select(|line| moved.contains(&self.hash(line)))
    }

    /// The changed lines that are `theirs` in `source`, another change to the same file.
    pub fn shared_with(&self, source: &Self, theirs: &Lines, fit: Fit) -> Lines {
        let own = self.lines();
        if (&self.old, &self.new) == (&source.old, &source.new) {
            return &own & theirs;
        }
        let texts: HashSet<u64> = own.iter().map(|&line| self.hash(line)).collect();
        if !theirs
            .iter()
            .any(|&line| texts.contains(&source.hash(line)))
        {
            return Lines::new();
        }
        let (old, new) = (
            Alignment::of(&source.old, &self.old),
            Alignment::of(&source.new, &self.new),
        );
        let place = |line: Line| match line {
            Line::Removed(at) => old.places[at].map(Line::Removed),
            Line::Added(at) => new.places[at].map(Line::Added),
        };
        let mut shared = Lines::new();
        for block in &source.blocks {
            let lines: Vec<Line> = lines_of(block).filter(|it| theirs.contains(it)).collect();
            let (mut found, slid): (Lines, Lines) = lines
                .iter()
                .filter_map(|&line| place(line))
                .partition(|line| own.contains(line));
            let needs_words = lines.iter().any(|&line| source.has_words(line));
            if needs_words && !found.iter().any(|&line| self.has_words(line)) {
                continue;
            }
            self.add_slid(&mut found, &slid);
            if fit == Fit::Unbroken {
                let is_lost =
                    |&at: &usize| has_words(source.new[at]) && theirs.contains(&Line::Added(at));
                let gaps = block.new.clone().filter(is_lost);
                let gaps: BTreeSet<usize> = gaps.filter_map(|at| new.gaps[at]).collect();
                self.break_at(&mut found, &gaps);
            }
            shared.append(&mut found);
        }
        shared
    }

    /// Where a block begins as the lines after it do, two diffs may pick different ones as changed.
    fn add_slid(&self, found: &mut Lines, slid: &Lines) {
        let mut spare: HashMap<(bool, u64), usize> = HashMap::new();
        let kind = |line: Line| (matches!(line, Line::Added(_)), self.hash(line));
        for &line in slid {
            *spare.entry(kind(line)).or_default() += 1;
        }
        for block in self.blocks.iter().filter(|_| !slid.is_empty()) {
            if lines_of(block).any(|line| found.contains(&line)) {
                for line in lines_of(block) {
                    if let Some(count @ 1..) = spare.get_mut(&kind(line)) {
                        *count -= usize::from(found.insert(line));
                    }
                }
            }
        }
    }

    /// Takes out the line nearest to each gap, or all if there is no added line to show it by.
    fn break_at(&self, found: &mut Lines, gaps: &BTreeSet<usize>) {
        let shown: BTreeSet<Line> = found
            .range(Line::Added(0)..)
            .copied()
            .filter(|&line| self.has_words(line))
            .collect();
        for &gap in gaps {
            let after = shown.range(Line::Added(gap)..).next();
            match after.or(shown.last()) {
                Some(nearest) => drop(found.remove(nearest)),
                None => found.clear(),
            }
        }
    }

    /// The new side of `change`, which this was made from, with the `undone` lines taken back.
    pub fn without(&self, repo: &Repo, change: &Change, undone: &Lines) -> Result<Option<Entry>> {
        let Change { path, old, new } = change;
        if undone.is_empty() {
            return Ok(new.clone());
        }
        if self.lines().is_subset(undone) {
            return Ok(old.clone());
        }
        let [old_text, new_text] = [old, new].map(|side| keys::text_of(repo, path, side.as_ref()));
        let Some((old_text, new_text)) = old_text?.zip(new_text?) else {
            return Ok(old.clone());
        };
        let (old_lines, new_lines) = (keys::lines(&old_text), keys::lines(&new_text));
        let (mut kept, mut copied) = (Vec::new(), 0);
        for block in &self.blocks {
            kept.extend((copied..block.new.start).map(Line::Added));
            let stays = |line: &Line| matches!(line, Line::Removed(_)) == undone.contains(line);
            kept.extend(lines_of(block).filter(stays));
            copied = block.new.end;
        }
        kept.extend((copied..self.new.len()).map(Line::Added));
        let text = keys::join(kept.into_iter().filter_map(|line| match line {
            Line::Removed(at) => old_lines.get(at.checked_sub(1)?).copied(),
            Line::Added(at) => new_lines.get(at.checked_sub(1)?).copied(),
        }));
        let mode_is_undone = [Line::Removed(0), Line::Added(0)]
            .iter()
            .any(|line| undone.contains(line));
        let (first, second) = if mode_is_undone {
            (old, new)
        } else {
            (new, old)
        };
        let stands_for = first
            .as_ref()
            .or(second.as_ref().filter(|_| !text.is_empty()));
        let entry = |mode| {
            Ok(Entry {
                mode,
                id: repo.write_blob(&text)?,
            })
        };
        stands_for.map(|side| entry(side.mode)).transpose()
    }
}

/// Where each line of one file is in another.
struct Alignment {
    places: Vec<Option<usize>>,
    /// For a line that is gone with nothing in its stead, the place of the line after it.
    gaps: Vec<Option<usize>>,
}

impl Alignment {
    fn of(from: &[u64], to: &[u64]) -> Self {
        let (mut places, mut gaps) = (Vec::new(), vec![None; from.len()]);
        let mut reached = 0;
        for Replacement { old, new } in diff::replacements_by_hash(from, to) {
            places.extend((reached..new.start).map(Some));
            places.extend(old.clone().map(|_| None));
            if !to[new.clone()].iter().any(|&line| has_words(line)) {
                gaps[old].fill(Some(new.end));
            }
            reached = new.end;
        }
        places.extend((reached..to.len()).map(Some));
        Self { places, gaps }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each character is a line.
    fn delta(old: &str, new: &str) -> Delta {
        let line = |byte: u8| u64::from(byte) << 1 | u64::from(keys::has_words(&[byte]));
        Delta::new(
            old.bytes().map(line).collect(),
            new.bytes().map(line).collect(),
        )
    }

    /// The lines of the change that the accepted one does not account for.
    fn left(change: (&str, &str), accepted: (&str, &str), fit: Fit) -> String {
        let (change, accepted) = (delta(change.0, change.1), delta(accepted.0, accepted.1));
        let left = &change.lines() - &change.shared_with(&accepted, &accepted.lines(), fit);
        let show = |&line: &Line| {
            let sign = if matches!(line, Line::Added(_)) {
                '+'
            } else {
                '-'
            };
            [sign, (change.hash(line) >> 1) as u8 as char]
        };
        left.iter().flat_map(show).collect()
    }

    #[test]
    fn a_change_is_found_on_top_of_other_work() {
        assert_eq!(left(("uabc", "uaxcy"), ("abc", "axc"), Fit::Unbroken), "+y");
    }

    #[test]
    fn the_same_line_in_another_place_is_another_line() {
        assert_eq!(left(("abcd", "abcxd"), ("abcd", "axbcd"), Fit::Any), "+x");
        assert_eq!(
            left(("axbcxd", "axbcd"), ("axbcxd", "abcxd"), Fit::Any),
            "-x"
        );
    }

    #[test]
    fn a_brace_is_not_accepted_without_what_it_closes() {
        assert_eq!(left(("ab", "ay}b"), ("ab", "ax}b"), Fit::Any), "+y+}");
    }

    #[test]
    fn later_work_that_drops_an_accepted_line_is_not_wholly_accepted() {
        assert_eq!(left(("ab", "axzb"), ("ab", "axyzb"), Fit::Unbroken), "+z");
        assert_eq!(left(("agb", "ab"), ("agb", "ahb"), Fit::Unbroken), "-g");
        assert_eq!(left(("ab", "axwzb"), ("ab", "axyzb"), Fit::Unbroken), "+w");
        assert_eq!(left(("ab", "axzb"), ("ab", "axyzb"), Fit::Any), "");
    }

    #[test]
    fn later_work_that_reorders_accepted_lines_is_not_wholly_accepted() {
        assert_ne!(left(("ab", "ayxb"), ("ab", "axyb"), Fit::Unbroken), "");
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_line_that_nobody_accepted_is_left(
            old in "[abc}]{0,10}",
            new in "[abc}]{0,5}x[abc}]{0,5}",
            accepted in ("[abcx}]{0,10}", "[abc}]{0,10}"),
        ) {
            prop_assert!(left((&old, &new), (&accepted.0, &accepted.1), Fit::Any).contains("+x"));
        }

        #[test]
        fn an_accepted_change_is_found_below_new_lines(old in "[abc}]{0,10}", new in "[abc}]{0,10}") {
            let (moved_old, moved_new) = (format!("uv{old}"), format!("uv{new}"));
            prop_assert_eq!(left((&moved_old, &moved_new), (&old, &new), Fit::Unbroken), "");
        }
    }
}
