//! A *hunk* is the unit of judging, accepting and reverting: the changed lines that lie close
//! together in one declaration. Every changed line is in exactly one.

mod cuts;
mod id;
mod pieces;
mod side;
mod windows;

use std::ops::Range;

use super::diff::{Replacement, TextDiff};
use super::splice;
use crate::events::{self, Seq};
use crate::privacy::Redacted;
use pieces::Piece;
use side::Side;
pub use windows::Window;

/// Changes with at most this many unchanged lines between them are close together.
const MAX_GAP: usize = 3;
/// The most lines that a hunk adds, and the most that it removes.
const MAX_LINES: usize = 80;
/// Past this many in a file, neighbours are joined, whatever their size and declaration.
const MAX_HUNKS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Hunk {
    /// Eight hex digits, unique in the file. `docs/internals/hunks.md` says what changes them.
    pub id: String,
    /// The first and last changed line of the new file, from one.
    pub line: u32,
    pub end_line: u32,
    /// The declaration around it, such as `Session.refresh`.
    pub symbol: Option<Redacted>,
    /// How many rows of that declaration stand above it and below it.
    reach: Option<(usize, usize)>,
    /// Exactly its changed lines, in order. Never empty.
    pub replacements: Vec<Replacement>,
}

impl Hunk {
    /// From its first old line to its last, counted from zero, with the unchanged ones between.
    pub fn old_lines(&self) -> Range<usize> {
        self.replacements[0].old.start..self.replacements[self.replacements.len() - 1].old.end
    }

    /// As [`Self::old_lines`], in the new file.
    pub fn new_lines(&self) -> Range<usize> {
        self.replacements[0].new.start..self.replacements[self.replacements.len() - 1].new.end
    }

    /// As the journal records it.
    pub fn recorded(&self, prompt: Option<Seq>) -> events::Hunk {
        events::Hunk {
            id: self.id.clone(),
            line: self.line,
            end_line: self.end_line,
            added: self.replacements.iter().map(|lines| lines.new.len()).sum(),
            removed: self.replacements.iter().map(|lines| lines.old.len()).sum(),
            symbol: self.symbol.clone(),
            prompt,
            look: None,
            stretches: Vec::new(),
        }
    }
}

/// The hunks of the file at `path`, in order.
///
/// `diff` must not be redacted: redaction can change how a file parses, and hide an edit.
pub fn split(path: &str, diff: &TextDiff) -> Vec<Hunk> {
    let (old, new) = Side::both(path, diff);
    let pieces = (diff.replacements.iter()).flat_map(|lines| pieces::of(lines, &old, &new));
    let groups = within_limit(gather(pieces, &old, &new));
    let ids = id::of_each(path, &groups, &old, &new);
    let stands_at = |row: usize| (row + 1).min(new.rows.count()).max(1) as u32;
    let hunk = |(group, id): (Vec<Piece>, String)| {
        let (first, last) = (&group[0].lines.new, &group[group.len() - 1].lines.new);
        let around = enclosing(&group, &old, &new);
        let reach = around.map(|(side, at)| {
            let own = |piece: &Piece| match std::ptr::eq(side, &new) {
                true => piece.lines.new.clone(),
                false => piece.lines.old.clone(),
            };
            let (rows, start, end) = (
                side.rows_of(at),
                own(&group[0]).start,
                own(&group[group.len() - 1]).end,
            );
            (
                start.saturating_sub(rows.start),
                rows.end.saturating_sub(end),
            )
        });
        Hunk {
            id,
            reach,
            line: stands_at(first.start),
            end_line: stands_at(last.clone().last().unwrap_or(last.start)),
            symbol: around.and_then(|(side, at)| side.symbol(at)),
            replacements: group.into_iter().map(|piece| piece.lines).collect(),
        }
    };
    groups.into_iter().zip(ids).map(hunk).collect()
}

/// `old` with only `hunks` applied, which are any of those between `old` and `new`, in order.
pub fn apply<'h>(old: &[u8], new: &[u8], hunks: impl IntoIterator<Item = &'h Hunk>) -> Vec<u8> {
    splice::apply(
        old,
        new,
        hunks.into_iter().flat_map(|hunk| &hunk.replacements),
    )
}

/// Joins the pieces that lie close together in one declaration.
fn gather(pieces: impl Iterator<Item = Piece>, old: &Side, new: &Side) -> Vec<Vec<Piece>> {
    let mut groups: Vec<Vec<Piece>> = Vec::new();
    let (mut removed, mut added) = (0, 0);
    for piece in pieces {
        removed += piece.lines.old.len();
        added += piece.lines.new.len();
        let continues = |group: &&mut Vec<Piece>| {
            let last = &group[group.len() - 1];
            let mut placed = group.iter().rev().filter(|piece| !piece.is_blank);
            removed.max(added) <= MAX_LINES
                && !piece.follows_cut
                && piece.lines.old.start - last.lines.old.end <= MAX_GAP
                && (piece.is_blank
                    || placed
                        .next()
                        .is_none_or(|it| it.goes_with(&piece, old, new)))
        };
        match groups.last_mut().filter(continues) {
            Some(group) => group.push(piece),
            None => {
                (removed, added) = (piece.lines.old.len(), piece.lines.new.len());
                groups.push(vec![piece]);
            }
        }
    }
    groups
}

fn within_limit(groups: Vec<Vec<Piece>>) -> Vec<Vec<Piece>> {
    match groups.len().div_ceil(MAX_HUNKS) {
        0 | 1 => groups,
        size => groups.chunks(size).map(<[_]>::concat).collect(),
    }
}

/// The declaration around `group`: in the new file, unless the group only removes.
fn enclosing<'s>(
    group: &[Piece],
    old: &'s Side<'s>,
    new: &'s Side<'s>,
) -> Option<(&'s Side<'s>, usize)> {
    let adds = |piece: &Piece| !new.is_blank(piece.lines.new.clone());
    let removes = |piece: &Piece| !old.is_blank(piece.lines.old.clone());
    if group.iter().any(adds) || !group.iter().any(removes) {
        let parts = group.iter().filter_map(|piece| piece.new.as_ref());
        Some((new, new.around(parts)?))
    } else {
        let parts = group.iter().filter_map(|piece| piece.old.as_ref());
        Some((old, old.around(parts)?))
    }
}

#[cfg(test)]
mod tests;
