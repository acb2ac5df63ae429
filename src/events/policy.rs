//! The thresholds that turn the lens's answers into a verdict.

use serde::{Deserialize, Serialize};

/// Recorded with every run, so that a replay needs no environment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    /// The least `p_ok` that is green.
    pub green: f64,
    /// The least `p_ok` that is "unsure" rather than "look".
    pub unsure: f64,
    /// The least attention that flags a file.
    pub file_threshold: f64,
    /// The least confidence at which a file's kind is stated rather than guessed.
    pub kind_confidence: f64,
    /// The least probability at which a candidate is listed as debris.
    pub debris_threshold: f64,
    /// A change of at most this many lines gets a line rather than a popup.
    pub tiny_lines: usize,
    /// The rules of the fold. Since 2, a failed rule flags its files, and an unverified change or an
    /// unreadable event forbids green. Since 3, the local ranking flags no file.
    #[serde(default = "first_fold")]
    pub fold: u32,
}

const FOLD: u32 = 3;

fn first_fold() -> u32 {
    1
}

impl Policy {
    /// The same thresholds under today's rules.
    pub fn current(self) -> Self {
        Self { fold: FOLD, ..self }
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            green: 0.9,
            unsure: 0.6,
            file_threshold: 0.6,
            kind_confidence: 0.7,
            debris_threshold: 0.7,
            tiny_lines: 3,
            fold: FOLD,
        }
    }
}
