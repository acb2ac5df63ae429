//! Verification commands, gate decisions and stop checks.
//!
//! A decision is stored with all that it was made from, so that it can be made again, offline,
//! under other settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{TextRef, Thresholds};
use crate::gate::{self, Options, Pattern, Ruling};
use crate::jev::Reply;
use crate::ledger::{Kind, Ledger, Status, stop};
use crate::settings::{Gate, Settings};

/// A shell command that ran tests, a type check, a build or a linter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckRan {
    pub session_id: String,
    /// Redacted and shortened.
    pub command: String,
    pub results: BTreeMap<Kind, Status>,
    /// Read in the hook: the agent may have switched since the last snapshot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
}

/// An action that met a hard pattern, or that the prefilter would not skip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GateDecided {
    pub session_id: String,
    pub tool: String,
    /// The start of the action.
    pub text: TextRef,
    pub gate: Gate,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub permission_mode: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<Pattern>,
    /// Why the prefilter passed it on to Jev.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answers: Option<GateAnswers>,
    /// Why Jev did not judge it, or not all of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Absent when there was neither a pattern nor an answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<gate::Decision>,
    pub response: Response,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GateAnswers {
    pub signals: gate::Signals,
    pub options: Options,
    pub thresholds: Thresholds,
    pub model: String,
    pub question_version: u32,
}

/// What the hook told the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    Silent,
    /// The person was told that the gate could not judge.
    Warned,
    /// The action went ahead with a note.
    Advised,
    Asked,
    Denied,
}

impl GateDecided {
    /// The decision and its reasons, from what was recorded.
    pub fn ruling(&self) -> Option<Ruling> {
        let answered = |it: &GateAnswers| gate::decide(&it.signals, &it.options, &it.thresholds);
        let by_pattern = self.pattern.map(Pattern::ruling);
        by_pattern.or_else(|| self.answers.as_ref().map(answered))
    }

    /// The ruling that another mode and other thresholds would have given.
    pub fn ruling_under(&self, gate: Gate, thresholds: Thresholds) -> Option<Ruling> {
        let mut changed = self.clone();
        if let Some(answers) = &mut changed.answers {
            answers.options = options(gate, answers.options.ignore_scope);
            answers.thresholds = thresholds;
        }
        changed.ruling().filter(|_| gate != Gate::Off)
    }
}

pub fn options(gate: Gate, ignore_scope: bool) -> Options {
    let options = match gate {
        Gate::Standard => Options::STANDARD,
        Gate::Strict | Gate::Off => Options::default(),
    };
    Options {
        ignore_scope,
        ..options
    }
}

pub fn thresholds(settings: &Settings) -> Thresholds {
    Thresholds {
        auto: settings.auto_threshold,
        review: settings.review_threshold,
    }
}

/// Jev read the agent's last message. A hook records this just before its stop; the judge, later.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StopChecked {
    pub session_id: String,
    pub signals: stop::Signals,
    /// As it stood at the stop.
    pub ledger: Ledger,
    pub thresholds: Thresholds,
    pub model: String,
    pub question_version: u32,
    pub decision: stop::Decision,
    /// The agent was sent back to work.
    pub blocked: bool,
}

impl StopChecked {
    pub fn new(session_id: &str, reply: &Reply, ledger: Ledger, thresholds: Thresholds) -> Self {
        let signals = stop::signals(reply);
        Self {
            session_id: session_id.to_owned(),
            decision: stop::decide(&signals, &ledger, &thresholds),
            signals,
            ledger,
            thresholds,
            model: reply.model.clone(),
            question_version: stop::QUESTION_VERSION,
            blocked: false,
        }
    }

    /// The decision that other thresholds would have given.
    pub fn decision_under(&self, thresholds: Thresholds) -> stop::Decision {
        stop::decide(&self.signals, &self.ledger, &thresholds)
    }
}
