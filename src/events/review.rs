//! What the person decided about a verdict.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Seq;
use crate::oid::Oid;
use crate::repo_path::RepoPath;

/// The person accepted what one run showed. Edits made since stay pending.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reviewed {
    pub run: Seq,
    pub verdict_id: String,
    pub baseline: Oid,
    pub tree: Oid,
    /// Absent when the whole verdict was accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<RepoPath>>,
}

/// The person closed the popup on these files. Each comes back when its content changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dismissed {
    pub verdict_id: String,
    /// Each file's content id.
    pub files: BTreeMap<RepoPath, String>,
}
