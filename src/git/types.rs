//! The values that cross this module's boundary. No gix type does.

use std::fmt;
use std::str::FromStr;

use anyhow::anyhow;
use serde::{Deserialize, Serialize};

use crate::repo_path::RepoPath;

/// Content over this size is never read or stored.
pub const MAX_FILE_BYTES: u64 = 4 << 20;

/// The id of a git object, SHA-1 or SHA-256.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Oid(pub(super) gix::ObjectId);

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_string())
    }
}

impl fmt::Debug for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Oid {
    type Err = anyhow::Error;

    fn from_str(hex: &str) -> anyhow::Result<Self> {
        gix::ObjectId::from_hex(hex.as_bytes())
            .map(Self)
            .map_err(|_| anyhow!("{hex:?} is not a git object id"))
    }
}

impl TryFrom<String> for Oid {
    type Error = anyhow::Error;

    fn try_from(hex: String) -> anyhow::Result<Self> {
        hex.parse()
    }
}

impl From<Oid> for String {
    fn from(id: Oid) -> Self {
        id.to_string()
    }
}

/// Where `HEAD` points.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// Absent before the first commit.
    pub commit: Option<Oid>,
    /// The short name. Absent when `HEAD` is detached.
    pub branch: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    File,
    Executable,
    Link,
    /// A submodule, or any other repository inside the work tree.
    Submodule,
}

impl Mode {
    /// As git writes it in a patch.
    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
            Self::Submodule => "160000",
        }
    }
}

/// What a tree holds at a path that is not a directory.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    pub mode: Mode,
    pub id: Oid,
}

/// A path at which two trees differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: RepoPath,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Bytes(Vec<u8>),
    /// The size, which is over [`MAX_FILE_BYTES`] or over a lower limit for bulky untracked data.
    TooLarge(u64),
    Submodule,
    /// Secret, unreadable when the snapshot was taken, or gone from the repository since.
    Missing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub tree: Oid,
    pub parents: Vec<Oid>,
    pub subject: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReflogEntry {
    /// Absent when this entry created the reference.
    pub old: Option<Oid>,
    pub new: Oid,
    /// Since the Unix epoch.
    pub seconds: i64,
    pub message: String,
}
