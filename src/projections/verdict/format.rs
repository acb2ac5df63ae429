//! The format of `verdict.json`. `docs/files.md` describes it.
//!
//! Lua takes JSON's null for true, so an optional flag is left out rather than null.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::events::{
    Author, Fold, Judge, Level, Location, Mode, ProofSource, Seq, Session, Status, Unverified,
    debris,
};
use crate::git::Oid;
use crate::projections::checks::{CheckRow, FalseClaim};
use crate::projections::rules::RuleRow;
use crate::repo_path::RepoPath;
use crate::text;

/// The codes of reasons that are not signals.
pub const UNJUDGED: &str = "unjudged";
pub const RULE: &str = "rule";
pub const SIZE: &str = "size";
/// One of the reviewer's findings.
pub const MODEL: &str = "model";
/// Why the reviewer's answer says less than it should.
pub const DOUBT: &str = "doubt";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub version: u32,
    pub id: String,
    /// The id that it takes once the reviewer has answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_id: Option<String>,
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
    /// Everything that forbids green, gravest first.
    pub blockers: Vec<Blocker>,
    /// There is something new that deserves a popup.
    pub interrupt: bool,
    /// In shadow mode, which never interrupts, what `interrupt` would have been.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub would_interrupt: bool,
    pub labels: Labels,
    pub judge: Judge,
    pub summary: Summary,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<Turn>,
    pub look: Look,
    pub files: Vec<FileRow>,
    pub debris: Vec<Debris>,
    /// All that has been found, as one list.
    #[serde(default)]
    pub findings: Vec<Finding>,
    pub rules: Vec<RuleRow>,
    pub checks: Vec<CheckRow>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub false_claim: Option<FalseClaim>,
    pub unverified: Vec<Unverified>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<ProofSource>,
    pub prompts: Vec<String>,
    pub notes: Vec<String>,
    /// Why a line will do instead of a popup.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notify_only: Option<NotifyOnly>,
    pub reviewed: bool,
    pub stale: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub files: usize,
    pub added: usize,
    pub removed: usize,
    /// The changed lines that are folded, those that are kept, and the rest.
    #[serde(default)]
    pub folded: usize,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub kept: usize,
    #[serde(default)]
    pub to_read: usize,
    pub skipped: Vec<RepoPath>,
    pub unverified: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blocker {
    pub code: Cause,
    /// The best that the verdict can be while it stands.
    pub level: Level,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    FalseClaim,
    CheckFailed,
    CheckInDoubt,
    RuleFailed,
    RuleUnchecked,
    FileFlagged,
    FileUnjudged,
    Fault,
    WorkLeft,
    WorkLost,
    EventUnreadable,
    UnknownAgent,
    Unverified,
    ModelUnsure,
    ModelFailed,
    ModelUntrusted,
    ReviewerReading,
    LocalJudge,
    FlagKept,
    Stale,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NotifyOnly {
    Tiny,
    Strip,
    Ignored,
}

/// What the latest turn that changed anything did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub prompt_index: Option<usize>,
    pub files: usize,
    pub added: usize,
    pub removed: usize,
    /// The file in which it changed the most lines.
    #[serde(skip)]
    pub largest: Option<RepoPath>,
}

/// How a label is to be coloured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Ok,
    Unsure,
    Look,
    Unjudged,
    #[default]
    Plain,
    Muted,
}

impl From<Level> for Tone {
    fn from(level: Level) -> Self {
        match level {
            Level::Ok => Self::Ok,
            Level::Unsure => Self::Unsure,
            Level::Look => Self::Look,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    /// To "do I need to look?".
    pub answer: String,
    pub tone: Tone,
    pub size: String,
    /// Who judged, with the model's own number.
    pub judge: String,
    /// For a status bar. It holds nothing from the repository.
    pub status: String,
    /// The line after a stop: what that turn did and its top reason, then what is older.
    #[serde(default)]
    pub news: String,
    /// The model's number beside the threshold, as a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chance: Option<String>,
    /// Why there is no popup, as a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quiet: Option<String>,
    pub remarks: Vec<Remark>,
}

/// A line about the change as a whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub topic: Topic,
    pub tone: Tone,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

impl Remark {
    pub fn new(topic: Topic, tone: Tone, text: String) -> Self {
        Self {
            topic,
            tone,
            text: text::one_line(&text).into(),
            path: None,
            line: None,
            rule: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Claim,
    Checks,
    Rules,
    Unverified,
    Skipped,
    Turn,
    Note,
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// Kept below the threshold unless the verdict is green.
    pub p_ok: f64,
    /// The model's own number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model_p_ok: Option<f64>,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flagged_by: Option<Flag>,
    pub dismissed: bool,
    /// No model scored it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub local: bool,
    /// The reviewer is about to read some of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaited: bool,
    pub kind: String,
    pub kind_top: Option<String>,
    pub kind_confidence: Option<f64>,
    pub prompt_index: Option<usize>,
    pub prompt_confidence: Option<f64>,
    /// The latest turn touched it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub latest: bool,
    pub labels: FileLabels,
    pub hunks: Vec<HunkRow>,
    pub reasons: Vec<Reason>,
    /// Why a fact across files or a fold may be missing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
    pub debris: BTreeMap<debris::Kind, usize>,
    /// If `path` is a folder, the unread files in it that this row stands for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pile: Vec<Piled>,
}

impl FileRow {
    pub fn is_unjudged(&self) -> bool {
        self.attention.is_none()
    }

    /// The reviewer's, the likeliest first.
    pub fn findings(&self) -> impl Iterator<Item = &Reason> {
        self.reasons.iter().filter(|reason| reason.code == MODEL)
    }

    pub fn lines_to_read(&self) -> usize {
        match self.hunks.is_empty() {
            true => self.added + self.removed,
            false => self.hunks.iter().map(HunkRow::lines_to_read).sum(),
        }
    }

    /// Its reasons, less what it declares, which warns of nothing.
    pub fn warnings(&self) -> impl Iterator<Item = &Reason> {
        self.reasons.iter().filter(|reason| reason.code != SIZE)
    }

    pub fn file_count(&self) -> usize {
        self.pile.len().max(1)
    }

    /// Every path that accepting this row accepts.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        let own = [(&self.path, &self.old_path)].into_iter();
        let files = own.chain(self.pile.iter().map(|it| (&it.path, &it.old_path)));
        files.flat_map(|(path, old_path)| [path].into_iter().chain(old_path))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piled {
    pub path: RepoPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<RepoPath>,
}

/// What flagged a file: the first of these that holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    Unjudged,
    Signal,
    Score,
    Rule,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileLabels {
    pub tone: Tone,
    pub score: String,
    pub kind: String,
    /// Such as "new" or "partly yours".
    pub asides: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub debris: Option<String>,
    /// The flagged hunks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub places: Option<String>,
    /// Why it is flagged or not, as a sentence that follows its path.
    pub standing: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HunkRow {
    pub id: String,
    pub line: u32,
    pub end_line: u32,
    pub added: usize,
    pub removed: usize,
    pub symbol: Option<String>,
    pub prompt_index: Option<usize>,
    pub attention: Option<f64>,
    pub flagged: bool,
    /// What the hunk is, where a syntax tree proves that it holds nothing else.
    pub fold: Option<Fold>,
    /// In how many places this edit was made, if it is the one that stays open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<usize>,
    /// The person has accepted it. It is listed until the next judge.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub kept: bool,
    /// The latest turn wrote or changed some of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub latest: bool,
    /// What it is if it is folded or repeated, such as "12 lines moved".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aside: Option<String>,
}

impl HunkRow {
    pub fn has_line(&self, line: u32) -> bool {
        (self.line..=self.end_line).contains(&line)
    }

    /// "40-58 in Session.refresh".
    pub fn place(&self) -> String {
        let lines = match self.end_line - self.line {
            0 => self.line.to_string(),
            _ => format!("{}-{}", self.line, self.end_line),
        };
        match self.symbol.as_deref().map(text::one_line) {
            // A test's title would run into the sentence.
            Some(title) if title.contains(' ') => format!("{lines} in \"{title}\""),
            Some(name) => format!("{lines} in {name}"),
            None => lines,
        }
    }

    /// Its changed lines, unless it is kept or folded.
    pub fn lines_to_read(&self) -> usize {
        match self.kept || self.fold.is_some() {
            true => 0,
            false => self.added + self.removed,
        }
    }
}

/// "lines 40-58 in Session.refresh".
impl fmt::Display for HunkRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.end_line == self.line {
            "line"
        } else {
            "lines"
        };
        write!(f, "{noun} {}", self.place())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    pub code: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub text: String,
    /// The code that a finding is about, as the reviewer quoted it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// The other place that it names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<Location>,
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
    pub label: String,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.text),
            None => f.write_str(&self.text),
        }
    }
}
