//! Divides a rule's evidence into slices that each fit one request. Nothing is dropped.

use std::iter::Sum;
use std::ops::{Add, Div, Sub};

use serde_json::Value;

use super::evidence::FilePatch;
use super::outcome::Reason;
use crate::jev;
use crate::repo_path::RepoPath;

/// The most slices that one rule may take.
pub const MAX_SLICES: usize = 16;

/// The keys, quotes and commas around a piece in a state.
const PIECE_FRAME: Size = Size {
    bytes: 20,
    tokens: 16,
};

/// A patch cannot be split finer than this; see [`crate::change::diff::patch_parts`].
const SMALLEST_PART: usize = 128;

/// Room in a request's state, by both of the measures that limit it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub bytes: usize,
    pub tokens: usize,
}

/// One file's patch, or part of it.
pub struct Piece<'a> {
    pub path: &'a RepoPath,
    pub patch: String,
}

pub type Slice<'a> = Vec<Piece<'a>>;

/// Fills slices in file order, splitting a file only if it does not fit a slice by itself.
pub fn slice<'a>(files: &[&'a FilePatch], room: Size) -> Result<Vec<Slice<'a>>, Reason> {
    let bytes: usize = files.iter().map(|file| file.bytes()).sum();
    if room.bytes < SMALLEST_PART {
        return Err(Reason::OversizedDiff);
    }
    if bytes / MAX_SLICES > room.bytes {
        return Err(Reason::SliceLimitExceeded);
    }
    let mut slices: Vec<Slice<'a>> = Vec::new();
    let mut used = Size::default();
    for file in files {
        for piece in pieces(file, room)? {
            let size = piece.size();
            match slices.last_mut() {
                Some(slice) if (used + size).fits(room) => {
                    slice.push(piece);
                    used = used + size;
                }
                _ => {
                    slices.push(vec![piece]);
                    used = size;
                }
            }
        }
        if slices.len() > MAX_SLICES {
            return Err(Reason::SliceLimitExceeded);
        }
    }
    Ok(slices)
}

/// Headers, escapes and dense text take room that is known only after splitting, hence the loop.
fn pieces(file: &FilePatch, room: Size) -> Result<Vec<Piece<'_>>, Reason> {
    let mut max_bytes = room.bytes;
    loop {
        let path = file.path();
        let parts = file.parts(max_bytes).into_iter();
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

impl Size {
    /// The most that a state may hold.
    pub fn limit(max_chars: usize) -> Self {
        Self {
            bytes: max_chars,
            tokens: jev::MAX_STATE_TOKENS as usize,
        }
    }

    /// What `text` takes as a JSON string, with a separator.
    pub fn of(text: &str) -> Self {
        Self {
            bytes: Value::from(text).to_string().len() + 1,
            tokens: jev::estimate_tokens(text) as usize + 2,
        }
    }

    pub fn fits(self, room: Self) -> bool {
        self.bytes <= room.bytes && self.tokens <= room.tokens
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            bytes: self.bytes + other.bytes,
            tokens: self.tokens + other.tokens,
        }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Add::add)
    }
}

/// Stops at zero.
impl Sub for Size {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.saturating_sub(other.bytes),
            tokens: self.tokens.saturating_sub(other.tokens),
        }
    }
}

impl Div<usize> for Size {
    type Output = Self;

    fn div(self, parts: usize) -> Self {
        Self {
            bytes: self.bytes / parts,
            tokens: self.tokens / parts,
        }
    }
}
