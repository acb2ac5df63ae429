//! A *piece* is as much of one replacement as lies in one declaration and fits in a hunk.

use std::collections::{HashMap, VecDeque};

use super::side::{Part, Side, Unit};
use super::{Replacement, cuts};

#[derive(Clone)]
pub struct Piece {
    pub lines: Replacement,
    pub old: Option<Part>,
    pub new: Option<Part>,
    /// Blank lines go with whatever is next to them.
    pub is_blank: bool,
    /// Whether it was cut from the piece before for its size.
    pub follows_cut: bool,
    /// Its unit in the new file, where that is known.
    place: Option<Unit>,
}

impl Piece {
    /// Whether the two are in one declaration.
    pub fn goes_with(&self, next: &Self, old: &Side, new: &Side) -> bool {
        let names = |piece: &Self| match &piece.old {
            Some(part) if piece.place.is_none() => old.names(part.unit),
            _ => new.names(piece.place.flatten()),
        };
        match (self.place.zip(next.place), &self.old, &next.old) {
            (Some((a, b)), ..) => a == b,
            (None, Some(a), Some(b)) => a.unit == b.unit,
            _ => names(self) == names(next),
        }
    }
}

type Pair = (Option<Part>, Option<Part>);

/// The pieces of `whole`, in order on both sides.
pub fn of(whole: &Replacement, old: &Side, new: &Side) -> Vec<Piece> {
    let (mut old_row, mut new_row) = (whole.old.start, whole.new.start);
    let mut pieces = Vec::new();
    for (was, is) in pair(whole, old, new) {
        for (index, (was, is)) in cut(was, is, old, new).into_iter().enumerate() {
            let lines = Replacement {
                old: was.as_ref().map_or(old_row..old_row, |it| it.rows.clone()),
                new: is.as_ref().map_or(new_row..new_row, |it| it.rows.clone()),
            };
            (old_row, new_row) = (lines.old.end, lines.new.end);
            let place = is.as_ref().map(|part| part.unit).or_else(|| {
                // Lines taken from the midst of a declaration are its own, even if it was renamed.
                let unit = new.unit(new_row.checked_sub(1)?);
                let is_within = unit.is_some() && unit == new.unit(new_row);
                (is_within && !old.is_named_in(was.as_ref()?)).then_some(unit)
            });
            pieces.push(Piece {
                is_blank: old.is_blank(lines.old.clone()) && new.is_blank(lines.new.clone()),
                follows_cut: index > 0,
                lines,
                old: was,
                new: is,
                place,
            });
        }
    }
    pieces
}

/// Pairs what `whole` removes with what it adds: by name, and between equal names by order.
fn pair(whole: &Replacement, old: &Side, new: &Side) -> Vec<Pair> {
    let (was, is) = (old.parts(whole.old.clone()), new.parts(whole.new.clone()));
    let mut by_name: HashMap<Vec<&str>, VecDeque<usize>> = HashMap::new();
    for (at, part) in is.iter().enumerate().filter(|(_, it)| it.unit.is_some()) {
        let places = by_name.entry(new.names(part.unit)).or_default();
        places.push_back(at);
    }
    let mut pairs = Vec::new();
    let (mut old_done, mut new_done) = (0, 0);
    for (at, part) in was.iter().enumerate() {
        let Some(places) = by_name.get_mut(&old.names(part.unit)) else {
            continue;
        };
        if let Some(other) = std::iter::from_fn(|| places.pop_front()).find(|&it| it >= new_done) {
            pair_in_order(
                &was[old_done..at],
                &is[new_done..other],
                old,
                new,
                &mut pairs,
            );
            pairs.push((Some(part.clone()), Some(is[other].clone())));
            (old_done, new_done) = (at + 1, other + 1);
        }
    }
    pair_in_order(&was[old_done..], &is[new_done..], old, new, &mut pairs);
    pairs
}

/// A name that takes the place of another is a rename. A new function does not replace a statement.
fn pair_in_order(was: &[Part], is: &[Part], old: &Side, new: &Side, pairs: &mut Vec<Pair>) {
    let (mut was, mut is) = (was.iter().peekable(), is.iter().peekable());
    while was.peek().is_some() || is.peek().is_some() {
        let old_names = was.peek().map(|part| old.is_named_in(part));
        let new_names = is.peek().map(|part| new.is_named_in(part));
        pairs.push(match (old_names, new_names) {
            (Some(false), Some(true)) => (was.next().cloned(), None),
            (Some(true), Some(false)) => (None, is.next().cloned()),
            _ => (was.next().cloned(), is.next().cloned()),
        });
    }
}

/// Cuts a pair into ones that fit in a hunk.
fn cut(was: Option<Part>, is: Option<Part>, old: &Side, new: &Side) -> Vec<Pair> {
    let lengths = |part: &Option<Part>, side| match part {
        Some(part) => cuts::lengths(side, part.rows.clone()),
        None => Vec::new(),
    };
    let new_lengths = lengths(&is, new);
    let old_lengths = match (&was, &is) {
        // Lines that were rewritten one for one, as by a new indentation, stay with their own.
        (Some(was), Some(is)) if was.rows.len() == is.rows.len() => new_lengths.clone(),
        _ => lengths(&was, old),
    };
    let count = old_lengths.len().max(new_lengths.len());
    let slices = |mut rest: Option<Part>, lengths: Vec<usize>| {
        (0..count).map(move |index| {
            let (rest, length) = (rest.as_mut()?, lengths.get(index)?);
            rest.rows.start += length;
            let rows = rest.rows.start - length..rest.rows.start;
            Some(Part { rows, ..*rest })
        })
    };
    (slices(was, old_lengths).zip(slices(is, new_lengths))).collect()
}
