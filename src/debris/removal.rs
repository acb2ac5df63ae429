//! Deleting candidates from a file, with proof that nothing else changed.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use super::{Piece, pieces};
use crate::syntax::{Item, Shape, Source};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsafe {
    #[error("the file can no longer be parsed")]
    Unparsed,
    /// The first line of each range that is not a candidate.
    #[error("no longer safe to delete")]
    NotCandidates(BTreeSet<u32>),
    #[error("deleting these lines would change the code around them")]
    ChangesCode,
}

/// `content` without `lines`, which count from one and must each be exactly one candidate.
///
/// Nothing is taken on trust from whoever listed them: they are vetted again, and the result must
/// parse to the old tree less their nodes.
pub fn remove(
    path: &str,
    content: &[u8],
    lines: &[RangeInclusive<u32>],
) -> Result<Vec<u8>, Unsafe> {
    let text = String::from_utf8_lossy(content);
    let source = Source::parse(path, &text).ok_or(Unsafe::Unparsed)?;
    let line_count = text.lines().count();
    let to_rows = |lines: &RangeInclusive<u32>| {
        (*lines.start() as usize).wrapping_sub(1)
            ..=(*lines.end() as usize).wrapping_sub(1).min(line_count)
    };
    let open: HashSet<usize> = lines.iter().flat_map(to_rows).collect();
    let pieces = pieces(&source, |row| open.contains(&row));
    let found: HashSet<RangeInclusive<usize>> = pieces.iter().map(Piece::rows).collect();
    let strays = lines
        .iter()
        .filter(|lines| !found.contains(&to_rows(lines)));
    let strays: BTreeSet<u32> = strays.map(|lines| *lines.start()).collect();
    if !strays.is_empty() {
        return Err(Unsafe::NotCandidates(strays));
    }
    if !is_proved(&source, &pieces) {
        return Err(Unsafe::ChangesCode);
    }
    Ok(without(content, &pieces))
}

/// Whether deleting the lines of `pieces` leaves every other node and comment as it was.
pub(super) fn is_proved(source: &Source<'_>, pieces: &[Piece<'_>]) -> bool {
    if pieces.is_empty() {
        return true;
    }
    let stripped = without(source.text.as_bytes(), pieces);
    let stripped = String::from_utf8_lossy(&stripped);
    let Some(after) = Source::parse(source.path, &stripped) else {
        return false;
    };
    let removed: HashSet<usize> = pieces
        .iter()
        .flat_map(Piece::items)
        .map(|item| item.index)
        .collect();
    let is_removed = |item: Item<'_>| removed.contains(&item.index);
    let kept = source
        .root()
        .subtree()
        .filter(|item| item.is_comment() && !is_removed(*item));
    let left = after.root().subtree().filter(|item| item.is_comment());
    kept.map(Item::text).eq(left.map(Item::text))
        && Shape::without(source, is_removed).matches(&Shape::of(&after))
}

/// Every byte of `content` but the rows of `pieces`. A byte order mark is no part of a row.
fn without(content: &[u8], pieces: &[Piece<'_>]) -> Vec<u8> {
    let rows: HashSet<usize> = pieces.iter().flat_map(Piece::rows).collect();
    let body = content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(content);
    let mut kept = content[..content.len() - body.len()].to_vec();
    for (row, line) in body.split_inclusive(|&byte| byte == b'\n').enumerate() {
        if !rows.contains(&row) {
            kept.extend_from_slice(line);
        }
    }
    kept
}
