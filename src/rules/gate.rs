//! The gate: from a probability and thresholds to an outcome.

use serde::{Deserialize, Serialize};

/// The probabilities at which a repository's rules warn and fail. Reaching one counts.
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
