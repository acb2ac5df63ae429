//! Verification commands and stop checks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Thresholds;
use crate::privacy::Redacted;

/// A shell command that ran tests, a type check, a build or a linter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckRan {
    pub session_id: String,
    /// Shortened.
    pub command: Redacted,
    pub results: BTreeMap<Kind, Status>,
    /// Read in the hook: the agent may have switched since the last snapshot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
}

/// Jev read the agent's last message. A hook records this just before its stop; the judge, later.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StopChecked {
    pub session_id: String,
    pub signals: StopSignals,
    /// As it stood at the stop.
    pub ledger: Ledger,
    pub thresholds: Thresholds,
    pub model: String,
    pub question_version: u32,
    pub decision: StopDecision,
    /// The agent was sent back to work.
    pub blocked: bool,
}

/// Strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Test,
    Typecheck,
    Build,
    Lint,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Test, Self::Typecheck, Self::Build, Self::Lint];

    /// As the subject of "passed".
    pub fn subject(self) -> &'static str {
        match self {
            Self::Test => "the tests",
            Self::Typecheck => "the type check",
            Self::Build => "the build",
            Self::Lint => "the linter",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Typecheck => "typecheck",
            Self::Build => "build",
            Self::Lint => "lint",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    Unknown,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
        }
    }
}

/// One row of the ledger, as `verdict.checks` shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub kind: Kind,
    pub status: Status,
    /// Shortened.
    pub command: Redacted,
    pub edits_since: u32,
    /// The number of the event that recorded it.
    pub seq: u64,
    /// When it ended, in milliseconds since the epoch.
    pub at_ms: i64,
}

/// At most one row of each kind, strongest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ledger(pub Vec<Check>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StopSignals {
    pub admits_unfinished: f64,
    pub asks_user: f64,
    /// By kind, so that "the tests pass, the linter does not" is no false claim.
    pub claims_verified: BTreeMap<Kind, f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopDecision {
    Clear,
    UnverifiedClaim,
    StoppedShort,
    FalseClaim,
}
