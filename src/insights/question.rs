//! The questions whose answers meet a threshold, and who answered them.

use std::fmt;

use serde::Serialize;

use crate::events::Policy;
use crate::rules::outcome::Thresholds;

const LOCAL: &str = "local";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// Is the whole change fine? The one question on which a low score is the concern.
    Green,
    File,
    Debris,
    ErrorRule,
    WarningRule,
}

impl Question {
    pub fn title(self) -> &'static str {
        match self {
            Self::Green => "Is the whole change fine?",
            Self::File => "Does this file need a look?",
            Self::Debris => "Is this debris?",
            Self::ErrorRule => "Does the turn break an error rule?",
            Self::WarningRule => "Does the turn break a warning rule?",
        }
    }

    pub fn setting(self) -> &'static str {
        match self {
            Self::Green => "green",
            Self::File => "file_threshold",
            Self::Debris => "debris_threshold",
            Self::ErrorRule => "rules.error.fail",
            Self::WarningRule => "rules.warning.warn",
        }
    }

    /// Whether the setting is in the repository's config rather than the user's.
    pub fn is_set_by_repository(self) -> bool {
        matches!(self, Self::ErrorRule | Self::WarningRule)
    }

    pub(super) fn threshold(self, policy: &Policy, rules: &Thresholds) -> f64 {
        match self {
            Self::Green => policy.green,
            Self::File => policy.file_threshold,
            Self::Debris => policy.debris_threshold,
            Self::ErrorRule => rules.error_fail,
            Self::WarningRule => rules.warning_warn,
        }
    }

    pub(super) fn thresholds_to_try(self) -> Vec<f64> {
        let percents: Vec<u8> = match self {
            Self::Green => (50..=90).step_by(5).chain([92, 94, 95, 96, 98]).collect(),
            _ => (5..=95).step_by(5).collect(),
        };
        percents.into_iter().map(|n| f64::from(n) / 100.0).collect()
    }

    pub(super) fn raises(self, score: f64, threshold: f64) -> bool {
        (score >= threshold) != (self == Self::Green)
    }

    /// The probability of a real concern that `score` stands for.
    pub(super) fn concern(self, score: f64) -> f64 {
        match self {
            Self::Green => 1.0 - score,
            _ => score,
        }
    }

    /// How many false alarms are as bad as one miss.
    pub(super) fn miss_cost(self) -> usize {
        match self {
            Self::Green => 9,
            Self::File => 2,
            Self::Debris | Self::ErrorRule | Self::WarningRule => 1,
        }
    }
}

/// Scores compare only within one of these.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Version {
    pub model: String,
    pub question_version: u32,
}

impl Version {
    pub fn local(question_version: u32) -> Self {
        Self::of(Some(LOCAL), question_version)
    }

    pub fn of(model: Option<&str>, question_version: u32) -> Self {
        Self {
            model: model.unwrap_or_default().to_owned(),
            question_version,
        }
    }

    pub fn is_local(&self) -> bool {
        self.model == LOCAL
    }

    /// A run names several models when the alias moved while some answers were cached.
    pub fn is_one_model(&self) -> bool {
        !self.model.is_empty() && !self.model.contains(',')
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let judge = match self.is_local() {
            true => "the local judge".into(),
            false => crate::text::one_line(&self.model),
        };
        write!(f, "{judge}, questions v{}", self.question_version)
    }
}
