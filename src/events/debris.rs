//! Lines that an agent left behind.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Comment,
    Debug,
    Todo,
    Suppression,
    /// Always part of a line of code, so it is reported and never a candidate.
    AnyCast,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Comment => "comment",
            Self::Debug => "debug print",
            Self::Todo => "to-do",
            Self::Suppression => "suppression",
            Self::AnyCast => "cast",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Comment => "comment",
            Self::Debug => "debug",
            Self::Todo => "todo",
            Self::Suppression => "suppression",
            Self::AnyCast => "any_cast",
        }
    }
}
