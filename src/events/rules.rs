//! Judgments of a change against the repository's rules.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::TextRef;
use crate::oid::Oid;
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;

/// Jev's answers about the change from `before` to `tree`. Outcomes follow from them and
/// `thresholds`, which a replay may alter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RulesJudged {
    pub before: Oid,
    pub tree: Oid,
    /// The baseline at the time.
    pub baseline: Oid,
    pub tasks: Vec<TextRef>,
    pub thresholds: Thresholds,
    pub question_version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// How a request failed. Why none was sent at all is the run's to say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Redacted>,
    /// Absent when this is the judgment of a turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recheck: Option<Recheck>,
    pub rules: Vec<RuleJudged>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleJudged {
    #[serde(flatten)]
    pub judgment: Judgment,
    /// The rule as it stood, in JSON. Absent when it or the config was invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<TextRef>,
    /// The worst outcome at the time, for a replay to check itself against. No fold reads it.
    pub outcome: Outcome,
}

/// Names the earlier findings that were judged again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recheck {
    /// The `before` of the judgment that made them.
    pub since: Oid,
    pub ids: Vec<Option<String>>,
    /// If not, they were WARN or FAIL, depending on the thresholds.
    pub was_unavailable: bool,
    /// The files that they named.
    pub named: Vec<RepoPath>,
    /// Those files as they are now called, less any that the baseline has taken in. Other files
    /// were shown only as context.
    pub paths: Vec<RepoPath>,
    /// Nothing was judged: the findings only follow their files.
    pub follows_only: bool,
    /// They were waiting for the reviewer, so this is their turn's first judgment.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_awaited: bool,
}

/// What was learnt about one rule and one change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Judgment {
    /// Absent when the fault is the rules file's.
    pub id: Option<String>,
    pub severity: Option<Severity>,
    #[serde(rename = "fixed_gate", skip_serializing_if = "Option::is_none")]
    pub fixed_cutoffs: Option<Cutoffs>,
    /// The start of the rule's text.
    pub summary: Option<Redacted>,
    pub answers: Vec<SliceAnswer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<Gap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SliceAnswer {
    pub paths: Vec<RepoPath>,
    /// The probability that the slice breaks the rule.
    pub p: f64,
    /// The same for each file. Asked only when the slice warns or fails, and holds several.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub by_file: BTreeMap<RepoPath, f64>,
}

/// What was not judged, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub reason: Reason,
    pub paths: Vec<RepoPath>,
    /// The cause and the remedy, where the reason alone does not give them.
    pub detail: Option<Redacted>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Outcome {
    /// There was nothing for the rule to judge.
    Skipped,
    Pass,
    Warn,
    /// Some of the evidence was not judged.
    Unavailable,
    Fail,
}

/// Why a rule is [`Outcome::Skipped`] (the first three) or [`Outcome::Unavailable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Reason {
    NoAttributedPatch,
    NoScopeMatch,
    NoTask,
    InvalidRule,
    InvalidConfig,
    MissingAttributedDiff,
    OversizedDiff,
    BlockedEvidence,
    SliceLimitExceeded,
    JevFailure,
    AwaitsReviewer,
}

/// The three are shown as they are spelt in JSON.
macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

display_as_serialized!(Severity, Outcome, Reason);

/// The probabilities at which a repository's rules warn and fail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    pub error_warn: f64,
    pub error_fail: f64,
    pub warning_warn: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            error_warn: 0.40,
            error_fail: 0.70,
            warning_warn: 0.60,
        }
    }
}

/// The thresholds of one rule. Reaching one counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cutoffs {
    pub warn: f64,
    pub fail: Option<f64>,
}
