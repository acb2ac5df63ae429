//! Events that are appended together, with the texts they refer to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Event;
use crate::privacy::Redacted;
use crate::text;

/// Stands in an event for text that is bulky or private, so that the text can expire.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TextRef {
    #[serde(rename = "text_ref")]
    pub hash: String,
}

#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub events: Vec<Event>,
    /// By hash.
    pub texts: BTreeMap<String, Redacted>,
}

impl Batch {
    pub fn of(event: impl Into<Event>) -> Self {
        Self {
            events: vec![event.into()],
            ..Self::default()
        }
    }

    pub fn push(&mut self, event: impl Into<Event>) {
        self.events.push(event.into());
    }

    pub fn extend(&mut self, other: Self) {
        self.events.extend(other.events);
        self.texts.extend(other.texts);
    }

    /// Stores `text` with the batch.
    pub fn text(&mut self, text: Redacted) -> TextRef {
        let hash = text::digest(text.as_str(), 24);
        self.texts.insert(hash.clone(), text);
        TextRef { hash }
    }
}
