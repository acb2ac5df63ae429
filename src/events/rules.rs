//! Judgments of a change against the repository's rules.

use serde::{Deserialize, Serialize};

use super::TextRef;
use crate::git::Oid;
use crate::repo_path::RepoPath;
use crate::rules::gate::{Finding, Judgment, Outcome, Thresholds};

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
    pub error: Option<String>,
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

impl RuleJudged {
    pub fn new(judgment: Judgment, source: Option<TextRef>, thresholds: &Thresholds) -> Self {
        Self {
            outcome: judgment.findings(thresholds)[0].outcome,
            judgment,
            source,
        }
    }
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
}

impl RulesJudged {
    pub fn findings(&self) -> Vec<Finding> {
        let findings = |rule: &RuleJudged| rule.judgment.findings(&self.thresholds);
        self.rules.iter().flat_map(findings).collect()
    }
}
