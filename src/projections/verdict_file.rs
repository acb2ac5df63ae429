//! The format of `verdict.json`. `docs/files.md` describes it.
//!
//! Lua takes JSON's null for true, so an optional flag is left out rather than null.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::checks::{CheckRow, FalseClaim};
use super::rules::RuleRow;
use crate::debris;
use crate::events::{Author, Judge, Level, Mode, ProofSource, Seq, Session, Status, Unverified};
use crate::git::Oid;
use crate::repo_path::RepoPath;

pub const UNJUDGED: &str = "unjudged";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub version: u32,
    pub id: String,
    pub revision: Seq,
    pub alert_revision: Seq,
    pub repo: String,
    pub mode: Mode,
    /// "stop" or "manual".
    pub reason: String,
    pub judged_at: String,
    pub session: Option<Session>,
    pub baseline: Oid,
    pub tree: Oid,
    pub headline: String,
    pub judge: Judge,
    pub summary: Summary,
    pub look: Look,
    pub files: Vec<FileRow>,
    pub debris: Vec<Debris>,
    pub rules: Vec<RuleRow>,
    pub checks: Vec<CheckRow>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub false_claim: Option<FalseClaim>,
    pub unverified: Vec<Unverified>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<ProofSource>,
    pub prompts: Vec<String>,
    pub notes: Vec<String>,
    /// "tiny", "strip" or "ignored": why a line will do instead of a popup.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notify_only: Option<String>,
    pub reviewed: bool,
    pub stale: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub files: usize,
    pub added: usize,
    pub removed: usize,
    pub skipped: Vec<RepoPath>,
    pub unverified: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub p_ok: f64,
    pub verdict: Level,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRow {
    pub path: RepoPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<RepoPath>,
    pub status: Status,
    pub added: usize,
    pub removed: usize,
    pub blob: String,
    pub author: Author,
    /// Null when the file is unjudged.
    pub attention: Option<f64>,
    pub flagged: bool,
    pub dismissed: bool,
    /// Jev did not score it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub local: bool,
    pub kind: String,
    pub kind_top: Option<String>,
    pub kind_confidence: Option<f64>,
    pub prompt_index: Option<usize>,
    pub prompt_confidence: Option<f64>,
    pub reasons: Vec<Reason>,
    pub debris: BTreeMap<debris::Kind, usize>,
}

impl FileRow {
    pub fn is_unjudged(&self) -> bool {
        self.attention.is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    pub code: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Debris {
    pub file: RepoPath,
    pub line: u32,
    pub end_line: u32,
    pub kind: debris::Kind,
    /// As on disk, with any carriage return and without the line feed.
    pub lines: Vec<String>,
    pub p: f64,
    /// The local model gave `p`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub local: bool,
}
