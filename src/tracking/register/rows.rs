//! What the register holds.

use serde::{Deserialize, Serialize};

use crate::events::Time;
use crate::git::{Change, Oid};
use crate::repo_path::RepoPath;
use crate::tracking::delta::{Delta, Lines};

/// Which lines of a change nobody has accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unreviewed {
    Nothing,
    Everything,
    Only(Lines),
}

impl Unreviewed {
    pub fn of(delta: &Delta, lines: Lines) -> Self {
        match lines.len() {
            0 => Self::Nothing,
            count if count == delta.lines().len() => Self::Everything,
            _ => Self::Only(lines),
        }
    }

    pub fn lines(&self, delta: &Delta) -> Lines {
        match self {
            Self::Nothing => Lines::new(),
            Self::Everything => delta.lines(),
            Self::Only(lines) => lines & &delta.lines(),
        }
    }
}

/// One file's change. It is *open* if it is a commit's and has unreviewed lines.
#[derive(Clone, Debug)]
pub struct Record {
    pub n: i64,
    pub commit: Option<Oid>,
    pub change: Change,
    pub unreviewed: Unreviewed,
}

/// The part of the register that a review may change.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct BeforeReview {
    pub last_record: i64,
    /// The open records of its files, by number and commit.
    pub open: Vec<(i64, Option<Oid>, Unreviewed)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CommitFacts {
    /// Above that of every ancestor.
    pub rank: i64,
    /// When it was first seen.
    pub at: Time,
    /// The store of the work tree that made it, if that is known.
    pub member: Option<String>,
    /// When an agent last pushed it, and the stores of the work trees that may have.
    pub pushed: Option<(Time, Vec<String>)>,
    /// An agent got it merged, so finding it merged is no sign of review.
    pub landed: bool,
}

/// Why some of the agent's work stopped being pending.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Acceptance {
    pub at: Time,
    #[serde(flatten)]
    pub act: Act,
    pub files: usize,
    /// The first few.
    pub paths: Vec<RepoPath>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Act {
    Reviewed {
        verdict: String,
    },
    Committed {
        commit: Oid,
    },
    Merged {
        into: String,
    },
    Pushed {
        to: String,
    },
    /// The agent did it, because the person's prompt asked.
    Asked {
        verdict: String,
    },
    MergedByOthers {
        into: String,
    },
}
