//! What the person decided about a verdict.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Seq;
use crate::oid::Oid;
use crate::repo_path::RepoPath;

/// The person accepted what one run showed. Edits made since stay pending.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reviewed {
    pub run: Seq,
    pub verdict_id: String,
    /// The verdict's, with the hunks that were kept before.
    pub baseline: Oid,
    /// The verdict's, but with each of `parts` as far as it is now kept.
    pub tree: Oid,
    /// Absent when the whole verdict was accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<RepoPath>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<KeptPart>,
}

impl Reviewed {
    pub fn accepts_something(&self) -> bool {
        self.baseline != self.tree
    }

    /// The part that is kept at `path` of the baseline, if the file is not accepted whole.
    pub fn part_at(&self, path: &RepoPath) -> Option<&KeptPart> {
        let mut parts = self.parts.iter();
        parts.find(|part| part.old_path.as_ref().unwrap_or(&part.path) == path)
    }
}

/// Some of a file's hunks. Its new name or mode is not accepted with them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptPart {
    pub path: RepoPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<RepoPath>,
    pub portions: Vec<Portion>,
}

/// Some changed lines of a file, by their places among all its removed lines and all its added ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Portion {
    pub removed: Range<usize>,
    pub added: Range<usize>,
}

/// The person took an acceptance back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewUndone {
    pub review: Seq,
    pub of: Reviewed,
    /// Whose each line was before it.
    pub marks: Option<Oid>,
}

/// The person closed the popup on these files. Each comes back when its content changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dismissed {
    pub verdict_id: String,
    /// Each file's content id.
    pub files: BTreeMap<RepoPath, String>,
}
