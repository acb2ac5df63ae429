//! The room that text takes in a request, and the packing of items into that room.

use std::ops::{Add, Div, Sub};

use serde_json::Value;

use super::{MAX_STATE_TOKENS, estimate_tokens};

/// Room in a request, by both of the measures that limit it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub bytes: usize,
    pub tokens: usize,
}

/// Fills groups of at most `max_items` in order. An item that is too large gets its own.
pub fn pack<T>(
    items: impl IntoIterator<Item = T>,
    max_items: usize,
    room: Size,
    size_of: impl Fn(&T) -> Size,
) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    let mut used = Size::default();
    for item in items {
        let size = size_of(&item);
        used = used + size;
        match groups.last_mut() {
            Some(group) if group.len() < max_items && used.fits(room) => group.push(item),
            _ => {
                used = size;
                groups.push(vec![item]);
            }
        }
    }
    groups
}

impl Size {
    /// The most that a state may hold.
    pub fn limit(max_chars: usize) -> Self {
        Self {
            bytes: max_chars,
            tokens: MAX_STATE_TOKENS as usize,
        }
    }

    /// What `text` takes as a JSON string, with a separator.
    pub fn of(text: &str) -> Self {
        Self {
            bytes: Value::from(text).to_string().len() + 1,
            tokens: estimate_tokens(text) as usize + 2,
        }
    }

    pub fn bytes(bytes: usize) -> Self {
        Self { bytes, tokens: 0 }
    }

    pub fn tokens(tokens: u64) -> Self {
        let tokens = tokens as usize;
        Self { bytes: 0, tokens }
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
