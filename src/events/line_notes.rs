//! The person's notes on lines.

use serde::{Deserialize, Serialize};

use super::{Seq, TextRef};
use crate::oid::Oid;
use crate::repo_path::RepoPath;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Noted {
    pub path: RepoPath,
    pub line: u32,
    pub end_line: u32,
    /// The snapshot whose lines those are. If it lacks the file, the note is on its deletion.
    pub tree: Oid,
    pub text: TextRef,
    pub excerpt: TextRef,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotesRemoved {
    pub notes: Vec<Seq>,
}

/// A note as the agent is to read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worded {
    pub note: Seq,
    pub words: TextRef,
}
