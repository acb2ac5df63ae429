//! The verification ledger: the latest result of each kind of check.

use serde::{Deserialize, Serialize};

use crate::events::Record;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChecksState {}

impl ChecksState {
    /// Returns whether the verdict changed.
    pub fn apply(&mut self, _record: &Record) -> bool {
        false
    }

    pub fn rows(&self) -> Vec<CheckRow> {
        Vec::new()
    }

    pub fn false_claim(&self) -> Option<FalseClaim> {
        None
    }

    /// A name for each thing that is wrong. A new one announces the verdict again.
    pub fn alarms(&self) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckRow {
    pub kind: String,
    pub status: String,
    pub command: String,
    pub edits_since: u32,
}

impl CheckRow {
    pub fn failed(&self) -> bool {
        self.status == "failed"
    }

    /// "tests failed, 2 edits since".
    pub fn describe(&self) -> String {
        format!("{} {}", self.kind, self.status)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FalseClaim {
    pub kind: String,
    pub command: String,
    pub p: f64,
}

impl FalseClaim {
    pub fn describe(&self) -> String {
        format!("the agent says checks pass, but `{}` failed", self.command)
    }
}
