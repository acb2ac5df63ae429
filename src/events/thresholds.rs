//! How a probability becomes a yes, a no or a doubt.

use serde::{Deserialize, Serialize};

/// Absorbs rounding, so that 0.1 leans no when `auto` is 0.9.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    /// An answer this sure is acted on.
    pub auto: f64,
    /// An answer this sure is more than a guess.
    pub review: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            auto: 0.85,
            review: 0.6,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Lean {
    Yes,
    No,
    Uncertain,
}

impl Thresholds {
    pub fn lean(&self, p: f64) -> Lean {
        if p >= self.auto {
            Lean::Yes
        } else if p <= 1.0 - self.auto + ROUNDING {
            Lean::No
        } else {
            Lean::Uncertain
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_bounds_are_firm_despite_rounding() {
        let thresholds = Thresholds {
            auto: 0.9,
            review: 0.6,
        };
        let leans = [0.1, 0.11, 0.89, 0.9].map(|p| thresholds.lean(p));
        let expected = [Lean::No, Lean::Uncertain, Lean::Uncertain, Lean::Yes];
        assert_eq!(leans, expected);
    }
}
