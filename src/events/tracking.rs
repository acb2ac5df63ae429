//! What the repository looked like, and what that made of the baseline.

use serde::{Deserialize, Serialize};

use super::Seq;
use crate::oid::Oid;
use crate::repo_path::RepoPath;

/// The repository at one moment. Its objects are in the private store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// The working tree.
    pub tree: Oid,
    pub head: Head,
    /// A blob that lists where each branch, tag and the stash pointed.
    pub tips: Oid,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    #[serde(flatten)]
    pub picture: Picture,
    /// The newest event when the snapshot was begun. It may have missed later work.
    pub after: Seq,
}

/// All that the tracker carries from one snapshot to the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// What needs no review. Pending work is the diff from here to the working tree.
    pub baseline: Oid,
    /// A tree that lists, per file, the lines that are the agent's and unreviewed.
    pub marks: Oid,
    pub seen: Picture,
    /// Kept apart from the commit, which the user's gc may take.
    pub head_tree: Oid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BaselineReason {
    SessionStart,
    FirstRun,
    Reviewed,
    /// `HEAD` moved: the person committed, or other people's work arrived.
    CommitClean,
}

/// The work of one turn, or of the part of it between two snapshots.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnSpan {
    /// The prompts that may have caused it: none, one, or several when sessions overlap.
    pub prompts: Vec<Seq>,
    /// The working tree when the turn began.
    pub began: Oid,
    /// The tree before the work, with whatever the turn pulled or switched to applied.
    pub before: Oid,
    pub after: Oid,
}

/// The tracker took in some snapshots and reviews.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tracked {
    /// The newest event it took in.
    pub through: Seq,
    pub position: Position,
    /// Why the baseline moved, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<BaselineReason>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<TurnSpan>,
    /// Every file of the verdict that is not pending now.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cleared: Vec<RepoPath>,
}

/// Where `HEAD` points.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// Absent before the first commit.
    pub commit: Option<Oid>,
    /// The short name. Absent when `HEAD` is detached.
    pub branch: Option<String>,
}
