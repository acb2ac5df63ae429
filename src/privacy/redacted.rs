//! Text that has been through redaction. Only such text can be stored or sent.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{MARKER_START, redact};
use crate::text;

/// Every way to make one redacts, cuts or joins, except reading back one that we stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Redacted(pub(super) String);

impl Redacted {
    pub fn new(text: &str) -> Self {
        Self(redact(text).into_owned())
    }

    /// Words of our own.
    pub fn fixed(words: &'static str) -> Self {
        Self(words.into())
    }

    /// `value` as JSON. Its strings are redacted one by one, since escaping can hide a secret.
    pub fn json(value: &impl Serialize) -> Self {
        fn redact_strings(value: &mut Value) {
            match value {
                Value::String(text) => *text = redact(text).into_owned(),
                Value::Array(items) => items.iter_mut().for_each(redact_strings),
                Value::Object(fields) => fields.values_mut().for_each(redact_strings),
                _ => {}
            }
        }
        let mut value = serde_json::to_value(value).expect("it is plain data");
        redact_strings(&mut value);
        Self(value.to_string())
    }

    /// For the journal alone, which holds nothing else.
    pub(crate) fn from_journal(stored: String) -> Self {
        Self(stored)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// See [`text::shorten`]. Cutting comes after redaction, so it cannot split a secret.
    pub fn shorten(&self, limit: usize) -> Self {
        Self(text::shorten(&self.0, limit).into_owned())
    }

    /// The last `limit` characters.
    pub fn tail(&self, limit: usize) -> Self {
        Self(text::tail(&self.0, limit).to_owned())
    }

    /// See [`text::one_line`].
    pub fn one_line(&self) -> Self {
        Self(text::one_line(&self.0).into_owned())
    }

    /// `piece`, which costs nothing if it was borrowed from this text, and is redacted if not.
    pub fn part(&self, piece: &str) -> Self {
        let is_ours = self.as_bytes().as_ptr_range().contains(&piece.as_ptr());
        match is_ours || piece.is_empty() {
            true => Self(piece.to_owned()),
            false => Self::new(piece),
        }
    }

    /// What may be shown of `line`, which two files share, and which is `self` in the one and
    /// `other` in the other. Either file may hold the name that gives a value away.
    pub fn with_secrets_of(self, other: Self, line: &str) -> Self {
        if other == line || other == self {
            return self;
        }
        if self == line {
            return other;
        }
        let start = |text: &str| text.find(MARKER_START).unwrap_or(0);
        let end = |text: &str| {
            let marker = text.rfind(MARKER_START).map_or("", |at| &text[at..]);
            marker.split_once(']').map_or(0, |(_, rest)| rest.len())
        };
        let head = &self[..self.floor_char_boundary(start(&self).min(start(&other)))];
        let tail = &self[self.ceil_char_boundary(self.len() - end(&self).min(end(&other)))..];
        Self(format!("{head}{MARKER_START}secret]{tail}"))
    }

    /// Only its two ends, if it is longer than `limit` bytes.
    pub fn without_middle(&self, limit: usize) -> Self {
        if self.len() <= limit {
            return self.clone();
        }
        let head = &self[..self.floor_char_boundary(limit / 2)];
        let tail = &self[self.ceil_char_boundary(self.len() - limit / 2)..];
        Self(format!("{head}\n[…]\n{tail}"))
    }

    /// Escapes or hides more of it. A plain function can bring in no other text.
    pub fn rewrite(&self, rewrite: fn(&str) -> String) -> Self {
        Self(rewrite(self))
    }

    /// `texts` within `room` bytes in all. Only the longest lose their middles, and only if they must.
    pub fn fit_all(texts: &[&Self], mut room: usize) -> Vec<Self> {
        let mut lengths: Vec<usize> = texts.iter().map(|text| text.len()).collect();
        lengths.sort_unstable();
        let mut share = room;
        for (fitted, &length) in lengths.iter().enumerate() {
            share = room / (lengths.len() - fitted);
            if length > share {
                break;
            }
            room -= length;
        }
        texts
            .iter()
            .map(|text| text.without_middle(share))
            .collect()
    }

    pub fn push(&mut self, more: &Self) {
        self.0.push_str(more);
    }

    /// Adds words of our own.
    pub fn push_fixed(&mut self, words: &'static str) {
        self.0.push_str(words);
    }

    pub fn push_number(&mut self, number: usize) {
        self.0.push_str(&number.to_string());
    }

    pub fn join<'a>(parts: impl IntoIterator<Item = &'a Self>, separator: &'static str) -> Self {
        let parts: Vec<&str> = parts.into_iter().map(Self::as_str).collect();
        Self(parts.join(separator))
    }
}

impl From<&str> for Redacted {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Redacted {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl From<Redacted> for String {
    fn from(text: Redacted) -> Self {
        text.0
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl PartialEq<&str> for Redacted {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
