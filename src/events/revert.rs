//! Changes of the agent's that the person took out of the working tree, and put back.

use serde::{Deserialize, Serialize};

use super::{Seq, TextRef};
use crate::oid::Oid;
use crate::repo_path::RepoPath;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reverted {
    pub files: Vec<Rewrite>,
    /// Whose each line was just before.
    pub marks: Option<Oid>,
    pub notice: Notice,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RevertUndone {
    pub revert: Seq,
    pub files: Vec<Rewrite>,
    /// Needed only if the agent has heard of the revert.
    pub notice: Notice,
}

/// A side is absent where there is no file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewrite {
    pub path: RepoPath,
    pub before: Option<Saved>,
    pub after: Option<Saved>,
    /// Whose the lines that come back were. Without it they count as the agent's.
    pub marks: Option<Oid>,
}

/// A file as it was on disk, in our object store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub blob: Oid,
    pub permissions: u32,
}

/// What the agent is told with its next prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    /// Absent when no session is alive, so that the next one to be prompted is told.
    pub session_id: Option<String>,
    pub words: TextRef,
}
