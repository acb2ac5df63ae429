//! Events that are appended together, with the texts they refer to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Event;
use crate::{privacy, text};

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
    pub texts: BTreeMap<String, String>,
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

    /// Redacts `text` and stores it with the batch.
    pub fn text(&mut self, text: &str) -> TextRef {
        self.redacted_text(privacy::redact(text).into_owned())
    }

    /// Stores text that has been through [`privacy::redact`] already.
    pub fn redacted_text(&mut self, text: String) -> TextRef {
        let hash = text::digest(&text, 24);
        self.texts.insert(hash.clone(), text);
        TextRef { hash }
    }
}
