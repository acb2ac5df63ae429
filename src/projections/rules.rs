//! What the rules lane has to say about the pending work.

use serde::{Deserialize, Serialize};

use crate::events::{FileEvidence, Record};
use crate::repo_path::RepoPath;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RulesState {}

impl RulesState {
    /// Returns whether the verdict changed.
    pub fn apply(&mut self, _record: &Record) -> bool {
        false
    }

    /// The rows of a verdict in which `pending` are the files still to be reviewed.
    pub fn rows(&self, _pending: &[&FileEvidence]) -> Vec<RuleRow> {
        Vec::new()
    }

    /// A name for each thing that is wrong. A new one announces the verdict again.
    pub fn alarms(&self) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleRow {
    pub id: Option<String>,
    pub outcome: String,
    pub p: Option<f64>,
    pub paths: Vec<RepoPath>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl RuleRow {
    pub fn failed(&self) -> bool {
        self.outcome == "FAIL"
    }

    pub fn unavailable(&self) -> bool {
        self.outcome == "UNAVAILABLE"
    }
}

/// A few words for the headline, unless every rule passed or was skipped.
pub fn summary(rows: &[RuleRow]) -> Option<String> {
    let failed = rows.iter().find(|row| row.failed())?;
    Some(format!("rule {} FAIL", failed.id.as_deref()?))
}

/// The lines that the terminal verdict and the viewer show, worst first, each with how bad it is.
pub fn lines(rows: &[RuleRow]) -> Vec<(crate::events::Level, String)> {
    summary(rows)
        .map(|line| (crate::events::Level::Look, line))
        .into_iter()
        .collect()
}
