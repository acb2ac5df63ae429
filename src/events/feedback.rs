//! The person's word on whether a finding was right.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::oid::Oid;
use crate::repo_path::RepoPath;

/// A later one on the same subject takes its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feedback {
    pub subject: Subject,
    pub label: Label,
}

/// Named by content, since one pending change appears in many verdicts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Subject {
    Rule {
        id: String,
        before: Oid,
        tree: Oid,
    },
    File {
        path: RepoPath,
        blob: String,
    },
    Debris {
        path: RepoPath,
        blob: String,
        line: u32,
    },
    /// One of the reviewer's, by the hash of its words.
    Finding {
        path: RepoPath,
        id: String,
    },
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule { id, .. } => write!(f, "rule {id}"),
            Self::File { path, .. } | Self::Finding { path, .. } => write!(f, "{path}"),
            Self::Debris { path, line, .. } => write!(f, "{path}:{line}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    /// It was raised, and rightly.
    Right,
    /// It was raised, and was a false alarm.
    Wrong,
    /// It was passed, and should have been raised.
    Missed,
    /// It was passed, and rightly.
    Fine,
}

impl Label {
    /// Whether the subject was a real concern.
    pub fn is_real(self) -> bool {
        matches!(self, Self::Right | Self::Missed)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Wrong => "wrong",
            Self::Missed => "missed",
            Self::Fine => "fine",
        }
    }
}
