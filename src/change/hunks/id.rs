//! A hunk's id: a hash of its path, its declaration, its lines and the unchanged lines beside them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use sha2::{Digest, Sha256};

use super::pieces::Piece;
use super::side::{Part, Side};
use super::{MAX_GAP, enclosing};
use crate::text;

const DIGITS: usize = 8;

/// One for each of `groups`, and all different.
pub fn of_each(path: &str, groups: &[Vec<Piece>], old: &Side, new: &Side) -> Vec<String> {
    let (mut old_hasher, mut new_hasher) = (Hasher::of(old), Hasher::of(new));
    let content = |group: &Vec<Piece>| {
        let was: Vec<&Part> = group.iter().filter_map(|it| it.old.as_ref()).collect();
        let is: Vec<&Part> = group.iter().filter_map(|it| it.new.as_ref()).collect();
        let is_blank = group.iter().all(|piece| piece.is_blank);
        let names = enclosing(group, old, new).map(|(side, at)| side.names(Some(at)));
        let beside = if is.is_empty() {
            context(old, &was)
        } else {
            context(new, &is)
        };
        let fields = [
            path,
            &names.unwrap_or_default().join("\n"),
            &old_hasher.digest(&was, is_blank),
            &new_hasher.digest(&is, is_blank),
            &beside,
        ];
        text::digest(fields.join("\0"), 64)
    };
    let contents: Vec<String> = groups.iter().map(content).collect();

    let mut twins: HashMap<&str, usize> = HashMap::new();
    for content in &contents {
        *twins.entry(content).or_default() += 1;
    }
    // Hunks that nothing tells apart go by order. Their number is part of the id, so that when
    // one of them goes, its id does not pass to the next.
    let mut taken = HashSet::new();
    let id = |content: &String| {
        let id =
            |nth: usize| text::digest(format!("{content} {nth}/{}", twins[&**content]), DIGITS);
        let free = (0..).map(id).find(|id| taken.insert(id.clone()));
        free.expect("there are more ids than hunks")
    };
    contents.iter().map(id).collect()
}

/// The unchanged lines that touch `parts`, as far as an edit to one would join the hunk anyway.
fn context(side: &Side, parts: &[&Part]) -> String {
    let (first, last) = (parts[0], parts[parts.len() - 1]);
    let beside = |part: &Part, edge: usize, rows: &mut dyn Iterator<Item = usize>| {
        let is_context = |&row: &usize| {
            !side.is_blank(edge..edge + 1)
                && !side.is_blank(row..row + 1)
                && !side.is_changed(row..row + 1)
                && !side.has_secret(row)
                && side.unit(row) == part.unit
        };
        let rows = rows.take(MAX_GAP).take_while(is_context);
        Vec::from_iter(rows.map(|row| side.rows.line(row))).join("\n")
    };
    let above = beside(first, first.rows.start, &mut (0..first.rows.start).rev());
    let below = beside(last, last.rows.end - 1, &mut (last.rows.end..));
    format!("{above}\0{below}")
}

struct Hasher<'s> {
    side: &'s Side<'s>,
    /// The digest of the whole text, once a hunk needs it.
    whole: Option<String>,
}

impl<'s> Hasher<'s> {
    fn of(side: &'s Side<'s>) -> Self {
        Self { side, whole: None }
    }

    /// Of the lines of `parts`, with where they lie from each other.
    fn digest(&mut self, parts: &[&Part], keeps_blanks: bool) -> String {
        let side = self.side;
        let mut rows: Vec<usize> = parts.iter().flat_map(|it| it.rows.clone()).collect();
        // Blank lines at the edges come and go with the declarations next door.
        let counts = |&row: &usize| keeps_blanks || !side.is_blank(row..row + 1);
        rows.truncate(rows.iter().rposition(counts).map_or(0, |last| last + 1));
        rows.drain(..rows.iter().position(counts).unwrap_or(0));

        let text = |rows: Range<usize>| side.text[side.rows.span(rows)].replace("\r\n", "\n");
        let mut hash = Sha256::new();
        for &row in &rows {
            hash.update(format!("{} {}", row - rows[0], text(row..row + 1)));
        }
        // Guesses at a secret could be tried against the hash of a few lines. With the whole file
        // in it, that takes all that guessing against a blob id does.
        if rows.iter().any(|&row| side.has_secret(row)) {
            let whole = || text::digest(text(0..side.rows.count()), 64);
            hash.update(self.whole.get_or_insert_with(whole));
        }
        hex::encode(hash.finalize())
    }
}
