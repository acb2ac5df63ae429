//! Declarations that left one place and came to another, as they were or with an edit.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Marks, Parsed};
use crate::change::diff::{self, Replacement};
use crate::events::Fold;
use crate::syntax::{Declaration, Nature, Rows};

const OLD: usize = 0;
const NEW: usize = 1;
/// With more of one name than this, none is paired.
const MAX_NAMESAKES: usize = 20;

/// A declaration on one side of the change.
struct Placed<'a> {
    file: usize,
    declaration: &'a Declaration,
    key: (&'a str, &'a str),
    lines: Vec<&'a str>,
    /// For each of `lines`, whether the file's diff shows it as changed.
    is_changed: Vec<bool>,
}

/// Marks the rows that moved, and gives the names that they declare.
pub fn mark<'a>(files: &[Parsed<'a>], marks: &mut [Marks]) -> HashSet<&'a str> {
    let [gone, come] = [OLD, NEW].map(|side| {
        let each = files.iter().enumerate();
        Vec::from_iter(each.flat_map(|(at, file)| placed(at, file, side)))
    });
    let mut by_key: HashMap<_, Vec<&Placed<'_>>> = HashMap::new();
    for it in &come {
        by_key.entry(it.key).or_default().push(it);
    }
    let counts =
        [OLD, NEW].map(|side| Vec::from_iter(files.iter().map(|file| count_keys(file, side))));
    let count =
        |side: usize, it: &Placed<'_>| counts[side][it.file].get(&it.key).copied().unwrap_or(0);
    // Of two definitions of one name the last counts, and a value may be needed by the next line.
    let may_pair = |from: &Placed<'_>, to: &Placed<'_>| match from.file == to.file {
        true => {
            count(OLD, from) == 1 && count(NEW, to) == 1 && from.declaration.nature != Nature::Value
        }
        false => count(NEW, from) < count(OLD, from) && count(OLD, to) < count(NEW, to),
    };

    let mut names = HashSet::new();
    for allows_edit in [false, true] {
        for from in &gone {
            let namesakes = by_key.get(&from.key).filter(|it| it.len() <= MAX_NAMESAKES);
            let is_free = |it: &Placed<'_>, side: usize| {
                marks[it.file][side][it.declaration.name_row].is_none()
            };
            let mut free = namesakes
                .into_iter()
                .flatten()
                .filter(|to| is_free(from, OLD) && is_free(to, NEW) && may_pair(from, to));
            let Some((to, edits)) =
                free.find_map(|to| Some((to, edits_between(from, to, allows_edit)?)))
            else {
                continue;
            };
            for (side, it) in [(OLD, from), (NEW, to)] {
                let rows = &mut marks[it.file][side][it.declaration.rows.clone()];
                let before = rows.to_vec();
                rows.fill(Some(Fold::Moved));
                for edited in edits.iter().map(|edit| rows_on(side, edit)) {
                    rows[edited.clone()].copy_from_slice(&before[edited]);
                }
            }
            names.insert(from.key.1);
        }
    }
    names
}

fn rows_on(side: usize, lines: &Replacement) -> Range<usize> {
    if side == OLD {
        lines.old.clone()
    } else {
        lines.new.clone()
    }
}

/// A test is the same test in any group.
fn key_of<'a>(declaration: &'a Declaration, outline: &'a [Declaration]) -> (&'a str, &'a str) {
    let parent = declaration
        .parent
        .filter(|_| declaration.nature != Nature::Test);
    (parent.map_or("", |at| &outline[at].name), &declaration.name)
}

fn count_keys<'a>(file: &Parsed<'a>, side: usize) -> HashMap<(&'a str, &'a str), usize> {
    let (outline, mut counts) = (&file.trees.outlines[side], HashMap::new());
    for declaration in outline {
        *counts.entry(key_of(declaration, outline)).or_default() += 1;
    }
    counts
}

/// The declarations of one side whose names stand on changed rows, each before its members.
fn placed<'a>(at: usize, file: &Parsed<'a>, side: usize) -> Vec<Placed<'a>> {
    let (text, outline) = (
        [&file.diff.old, &file.diff.new][side],
        &file.trees.outlines[side],
    );
    let rows = Rows::of(text);
    let mut is_changed = vec![false; rows.count() + 1];
    for lines in &file.diff.replacements {
        is_changed[rows_on(side, lines)].fill(true);
    }
    let place = |declaration: &'a Declaration| {
        let line = |row: usize| text[rows.span(row..row + 1)].trim_end_matches(['\r', '\n']);
        let first = line(declaration.name_row);
        // Any other declaration that changes its depth has come under another condition.
        let indent = match declaration.nature {
            Nature::Test => &first[..first.len() - first.trim_start().len()],
            _ => "",
        };
        Placed {
            file: at,
            declaration,
            key: key_of(declaration, outline),
            lines: declaration
                .rows
                .clone()
                .map(line)
                .map(|it| it.strip_prefix(indent).unwrap_or(it))
                .collect(),
            is_changed: is_changed[declaration.rows.clone()].to_vec(),
        }
    };
    let moves = |it: &&Declaration| it.nature != Nature::Local && is_changed[it.name_row];
    outline.iter().filter(moves).map(place).collect()
}

/// How the lines of `to` differ from those of `from`, if the one is the other moved.
fn edits_between(
    from: &Placed<'_>,
    to: &Placed<'_>,
    allows_edit: bool,
) -> Option<Vec<Replacement>> {
    if from.lines == to.lines {
        return Some(Vec::new());
    }
    let has_words = |line: &&str| line.contains(char::is_alphanumeric);
    let worded = |lines: &[&str]| lines.iter().copied().filter(has_words).count();
    // One that stayed where it was has lines that the diff pairs already.
    let has_left = |it: &Placed<'_>| {
        it.lines
            .iter()
            .zip(&it.is_changed)
            .all(|(line, &is_changed)| is_changed || !has_words(line))
    };
    if !allows_edit || !has_left(from) || !has_left(to) {
        return None;
    }
    let [old, new] = [from, to].map(|it| it.lines.join("\n") + "\n");
    let edits = diff::replacements(old.as_bytes(), new.as_bytes());
    let kept = worded(&from.lines)
        - edits
            .iter()
            .map(|it| worded(&from.lines[it.old.clone()]))
            .sum::<usize>();
    let is_shown = |it: &Placed<'_>, rows: Range<usize>| {
        rows.into_iter()
            .all(|row| it.is_changed[row] || it.lines[row].trim().is_empty())
    };
    let are_shown = edits
        .iter()
        .all(|it| is_shown(from, it.old.clone()) && is_shown(to, it.new.clone()));
    (are_shown && kept >= 2 && 2 * kept >= worded(&from.lines)).then_some(edits)
}
