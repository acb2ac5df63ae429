//! Debris that was removed, and put back.

use serde::{Deserialize, Serialize};

use super::{Backend, Seq, debris};
use crate::oid::Oid;
use crate::repo_path::RepoPath;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stripped {
    pub verdict_id: String,
    /// The verdict was a one-off comparison, not the pending one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub one_off: bool,
    /// What the person decided on. Listed items outside their selection are not here.
    pub items: Vec<Item>,
    pub files: Vec<Rewritten>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub file: RepoPath,
    pub line: u32,
    pub end_line: u32,
    pub kind: debris::Kind,
    pub p: f64,
    /// Who gave `p`.
    pub judge: Backend,
    #[serde(rename = "fate")]
    pub choice: Choice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Removed,
    /// The person chose to keep it.
    Deselected,
    /// The person chose to remove it, but that was no longer safe.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewritten {
    pub path: RepoPath,
    /// The bytes as they were on disk, in our object store.
    pub before: Oid,
    /// SHA-256 of the bytes that replaced them.
    pub after: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StripUndone {
    pub strip: Seq,
    /// Those put back, which may be only some of the strip's.
    pub files: Vec<RepoPath>,
}
