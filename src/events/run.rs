//! What a judge found. A run holds evidence, answers and policy: all that its verdict needs.

use serde::{Deserialize, Serialize};

use super::reviewer::{Finding, Review};
use super::{Judge, Mode, Policy, Seq, Session, TextRef, debris};
use crate::oid::Oid;
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    Stop,
    Manual,
    Strip,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: String,
    /// The id that it takes once the reviewer has answered. Some editors announce an id only once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_id: Option<String>,
    pub mode: Mode,
    pub trigger: Trigger,
    /// Stops up to this event are judged by it.
    pub covers: Seq,
    pub session: Option<Session>,
    pub baseline: Oid,
    pub tree: Oid,
    pub policy: Policy,
    pub question_version: u32,
    pub judge: Judge,
    /// Oldest first.
    pub prompts: Vec<RunPrompt>,
    /// In the order of their paths, as is `skipped`.
    pub files: Vec<FileEvidence>,
    /// Changed files that the ignore list keeps from the judge.
    pub skipped: Vec<RepoPath>,
    pub overall: Option<Overall>,
    /// What the latest turn that changed anything did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<LatestTurn>,
    /// What jev-gates had found by then. A later finding is an event of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    /// Summed over its requests.
    pub latency_ms: u64,
    /// What the verdict came to at the time, for a replay to check itself against. No fold reads it.
    pub outcome: Outcome,
}

impl Run {
    /// Where the prompt that event `seq` recorded stands in `prompts`.
    pub fn prompt_index(&self, seq: Seq) -> Option<usize> {
        self.prompts
            .binary_search_by_key(&seq, |prompt| prompt.seq)
            .ok()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunPrompt {
    /// The event that recorded it, by which files and hunks name it.
    pub seq: Seq,
    #[serde(flatten)]
    pub text: TextRef,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LatestTurn {
    pub prompt: Option<Seq>,
    pub files: usize,
    pub added: usize,
    pub removed: usize,
    /// The file in which it changed the most lines. Only the first run after the turn names it,
    /// since the turn is no news afterwards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub largest: Option<RepoPath>,
    /// What it touched that is mostly another prompt's: a hunk by its id, and a file that has
    /// none by its blob. In order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
}

impl LatestTurn {
    pub fn touched(&self, id: &String, prompt: Option<Seq>) -> bool {
        prompt == self.prompt || self.also.binary_search(id).is_ok()
    }
}

/// Jev's highest probability that a group of files, read together, needs a look.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overall {
    pub look: f64,
    /// One group held everything that is pending.
    pub whole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    #[serde(rename = "A")]
    Added,
    #[serde(rename = "M")]
    Modified,
    #[serde(rename = "D")]
    Deleted,
    #[serde(rename = "R")]
    Renamed,
}

impl Status {
    /// As git has it.
    pub fn letter(self) -> &'static str {
        match self {
            Self::Added => "A",
            Self::Modified => "M",
            Self::Deleted => "D",
            Self::Renamed => "R",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    Agent,
    Person,
    Both,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEvidence {
    pub path: RepoPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<RepoPath>,
    pub status: Status,
    pub added: usize,
    pub removed: usize,
    /// Changes whenever the file's content or mode does.
    pub blob: String,
    pub author: Author,
    /// The prompt behind most of it, and how sure that is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<(Seq, f64)>,
    /// Why some or all of the change was not read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unread: Option<Redacted>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unasked: Option<Unasked>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signals: Vec<Signal>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hunks: Vec<Hunk>,
    /// The declarations that it adds, changes and removes, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declarations: Option<Redacted>,
    /// Why a fact or a fold may be missing, each as a sentence.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Redacted>,
    /// The local judge's attention.
    pub local: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jev: Option<FileAnswer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Candidate>,
    /// A JSON array with the lines of each candidate, as they are on disk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub candidate_lines: Option<TextRef>,
}

impl FileEvidence {
    /// A change of which nothing is known yet but its place.
    pub fn new(path: RepoPath, status: Status, blob: String) -> Self {
        Self {
            path,
            old_path: None,
            status,
            added: 0,
            removed: 0,
            blob,
            author: Author::Agent,
            prompt: None,
            unread: None,
            unasked: None,
            signals: Vec::new(),
            hunks: Vec::new(),
            declarations: None,
            gaps: Vec::new(),
            local: 0.0,
            jev: None,
            review: None,
            candidates: Vec::new(),
            candidate_lines: None,
        }
    }

    /// The higher of Jev's answer and the reviewer's, if there is either.
    pub fn by_models(&self) -> Option<f64> {
        let jev = self.jev.iter().map(|answer| answer.look);
        let reviewer = self.review.as_ref().and_then(|review| review.p);
        jev.chain(reviewer).reduce(f64::max)
    }

    pub fn findings(&self) -> &[Finding] {
        self.review.as_ref().map_or(&[], |review| &review.findings)
    }

    pub fn awaits_reviewer(&self) -> bool {
        self.review.as_ref().is_some_and(|review| review.awaited)
    }
}

/// Why no model was asked about a file, where the verdict depends on that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unasked {
    /// It was renamed and is the same to the byte.
    Moved,
    /// Syntax trees prove that only its layout changed.
    Layout,
    OverLimit,
    /// It belongs to this folder of installed packages.
    Package(RepoPath),
    /// It is in no snapshot, so no commit or stash clears it.
    Unseen,
}

/// The unit of judging, accepting and reverting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hunk {
    /// It survives edits elsewhere in the file.
    pub id: String,
    /// Its first changed line in the new file, from one. A removal stands at the line after it.
    pub line: u32,
    pub end_line: u32,
    pub added: usize,
    pub removed: usize,
    /// The declaration that encloses it, such as `Session.refresh`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<Redacted>,
    /// The prompt behind most of its lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<Seq>,
    /// The models' highest answer on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub look: Option<f64>,
    /// All its lines in the order of a patch, if any is folded or it is the first of a repeat.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stretches: Vec<Stretch>,
}

/// Changed lines of one hunk that are folded alike, or not at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub line: u32,
    pub end_line: u32,
    pub added: usize,
    pub removed: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fold: Option<Fold>,
    /// In how many places this edit was made, if this is the one that stays open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<usize>,
}

/// Why changed lines hold nothing new to read. Lines of several sorts go by the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fold {
    Moved,
    Repeat,
    Imports,
    Layout,
}

impl Hunk {
    pub fn raise_to(&mut self, look: f64) {
        self.look = Some(self.look.map_or(look, |known| known.max(look)));
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    pub code: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub text: Redacted,
    /// Flags the file whatever Jev says.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub decisive: bool,
    /// The other place that it speaks of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<Location>,
    /// The lines of the decisive findings of its kind that got no signal of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further: Vec<Option<u32>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    pub path: RepoPath,
    pub line: u32,
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

/// Jev's answers on the part of a file that worried it most.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileAnswer {
    pub look: f64,
    /// The likeliest kind of change, and Jev's confidence in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<(String, f64)>,
}

/// Lines that are safe to delete, and how likely they are to be debris.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub line: u32,
    pub end_line: u32,
    pub kind: debris::Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub local: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jev: Option<f64>,
}

/// Best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Ok,
    #[default]
    Unsure,
    Look,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Unsure => "unsure",
            Self::Look => "look",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub level: Level,
    pub p_ok: f64,
    /// In order.
    pub flagged: Vec<RepoPath>,
    pub debris: usize,
}

/// A judge ran and gave no new verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub mode: Mode,
    pub covers: Seq,
    pub why: Skip,
    pub tree: Oid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Skip {
    NoDiff,
    NoAgentEdits,
    WhitespaceOnly,
    CommentRemovalOnly,
    /// The verdict there is still holds. Every other skip withdraws it.
    Coalesced,
}

/// Risky changes for which jev-gates saw no proof.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    pub source: ProofSource,
    pub rows: Vec<Unverified>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProofSource {
    pub judged_at: String,
    pub session_id: Option<String>,
    pub decision: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unverified {
    pub file: RepoPath,
    pub line: u32,
    pub kind: String,
    pub summary: Redacted,
    pub p_risk: f64,
    pub p_evidence: f64,
}
