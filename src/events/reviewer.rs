//! What the reviewer said of a change.

use serde::{Deserialize, Serialize};

use super::TextRef;
use crate::privacy::Redacted;

/// The reviewer's part in a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Consulted {
    /// The models that answered, or else the one that was to be asked.
    pub model: String,
    /// It has yet to answer, and the run will be revised when it does.
    pub waiting: bool,
    /// Why it gave no answer to some request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Redacted>,
}

/// Its word on one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// Its highest probability of a defect, among the parts that it has read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub p: Option<f64>,
    /// The likeliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flaw: Option<Flaw>,
    /// It has yet to read some of the file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaited: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Where its quote stands now. A removed line stands at the line after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub p: f64,
    /// [`Words`], as JSON.
    pub words: TextRef,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Words {
    pub quote: Redacted,
    pub text: Redacted,
}

impl Words {
    pub fn read(stored: &str) -> Option<Self> {
        serde_json::from_str(stored).ok()
    }
}

impl Finding {
    /// `None` once the text has expired.
    pub fn read(&self, texts: impl Fn(&TextRef) -> Option<Redacted>) -> Option<Words> {
        Words::read(&texts(&self.words)?)
    }
}

/// What is wrong with a reply. Such a reply can flag a file, and cannot clear one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    Wrapped,
    Cut,
    Malformed,
    InventedPath,
    InventedQuote,
}

impl Flaw {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Wrapped => "the reviewer put prose or a code fence around its answer",
            Self::Cut => "the reviewer's answer was cut short",
            Self::Malformed => "part of the reviewer's answer could not be read",
            Self::InventedPath => "the reviewer named a file that it was not shown",
            Self::InventedQuote => "the reviewer quoted a line that is not in the change",
        }
    }
}
