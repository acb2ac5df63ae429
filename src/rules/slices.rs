//! Divides a rule's evidence into slices that each fit one request. Nothing is dropped.

use super::outcome::Reason;
use crate::change::Patch;
use crate::change::sections::SMALLEST_PART;
use crate::jev::{self, Size};
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;

/// The most slices that one rule may take.
pub const MAX_SLICES: usize = 16;

/// The keys, quotes and commas around a piece in a state.
const PIECE_FRAME: Size = Size {
    bytes: 20,
    tokens: 16,
};

/// One file's patch, or part of it.
pub struct Piece<'a> {
    pub path: &'a RepoPath,
    pub patch: Redacted,
}

pub type Slice<'a> = Vec<Piece<'a>>;

/// Fills slices in file order, splitting a file only if it does not fit a slice by itself.
pub fn slice<'a>(files: &[&'a Patch], room: Size) -> Result<Vec<Slice<'a>>, Reason> {
    let bytes: usize = files.iter().map(|file| file.bytes()).sum();
    if room.bytes < SMALLEST_PART {
        return Err(Reason::OversizedDiff);
    }
    if bytes / MAX_SLICES > room.bytes {
        return Err(Reason::SliceLimitExceeded);
    }
    let pieces = files.iter().map(|file| pieces(file, room));
    let pieces = pieces.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
    let slices = jev::pack(pieces, usize::MAX, room, Piece::size);
    match slices.len() {
        ..=MAX_SLICES => Ok(slices),
        _ => Err(Reason::SliceLimitExceeded),
    }
}

/// Headers, escapes and dense text take room that is known only after splitting, hence the loop.
fn pieces(patch: &Patch, room: Size) -> Result<Vec<Piece<'_>>, Reason> {
    let mut max_bytes = room.bytes;
    loop {
        let path = &patch.file.path;
        let parts = patch.parts(max_bytes).into_iter();
        let pieces: Vec<Piece<'_>> = parts.map(|patch| Piece { path, patch }).collect();
        if pieces.iter().all(|piece| piece.size().fits(room)) {
            return Ok(pieces);
        }
        if max_bytes <= SMALLEST_PART {
            return Err(Reason::OversizedDiff);
        }
        let longest = pieces.iter().map(|piece| piece.patch.len()).max();
        max_bytes = max_bytes.min(longest.unwrap_or_default()) / 8 * 7;
    }
}

impl Piece<'_> {
    fn size(&self) -> Size {
        Size::of(self.path.as_str()) + Size::of(&self.patch) + PIECE_FRAME
    }
}
