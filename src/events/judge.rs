//! Who judged a run.

use serde::{Deserialize, Serialize};

use super::reviewer::Consulted;
use crate::privacy::Redacted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backend {
    Jev,
    /// The reviewer alone.
    Reviewer,
    Local,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judge {
    pub backend: Backend,
    /// The versions that answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Why no model was used, or how the one that judges failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Redacted>,
    /// The error is a fault rather than a choice.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    /// A model that answered is not trusted for green.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untrusted: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reviewer: Option<Consulted>,
}

impl Judge {
    /// No model has judged, for the reason given.
    pub fn local(why: Redacted, failed: bool) -> Self {
        Self {
            backend: Backend::Local,
            model: None,
            error: Some(why),
            failed,
            untrusted: false,
            reviewer: None,
        }
    }

    /// Who was to judge.
    pub fn who(&self) -> &'static str {
        match (self.backend, &self.reviewer) {
            (Backend::Reviewer, _) => "the reviewer",
            // It is the only one to have failed, or else Jev would have given the error.
            (Backend::Local, Some(reviewer)) if reviewer.error == self.error => "the reviewer",
            _ => "Jev",
        }
    }

    pub fn awaits_reviewer(&self) -> bool {
        self.reviewer.as_ref().is_some_and(|it| it.waiting)
    }
}
