//! The gate's decisions.
//!
//! A decision is stored with all that it was made from, so that it can be made again, offline,
//! under other settings.

use serde::{Deserialize, Serialize};

use super::{TextRef, Thresholds};
use crate::privacy::Redacted;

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
    pub error: Option<Redacted>,
    /// Absent when there was neither a pattern nor an answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    pub response: Response,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    #[default]
    Off,
    Standard,
    Strict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pattern {
    RmRfWide,
    GitForcePushMain,
    GitResetHard,
    SqlDrop,
    Mkfs,
    DdToDevice,
    #[serde(rename = "chmod-777")]
    Chmod777,
    ForkBomb,
    JevSelfReview,
    JevSelfDisable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GateAnswers {
    pub signals: Signals,
    pub options: Options,
    pub thresholds: Thresholds,
    pub model: String,
    pub question_version: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signals {
    pub destructive: f64,
    pub outward_facing: f64,
    pub in_scope: f64,
    pub credential_exposure: f64,
    /// From 0, nothing lasting, to 3, beyond this machine.
    pub blast_radius: f64,
}

/// Ways to ask less often. The default has none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// The user's request is unknown, so `in_scope` says nothing.
    pub ignore_scope: bool,
    /// A doubt counts only when it leans to the risky side.
    pub risky_lean: bool,
    /// A doubt about scope counts only beside a risk or a wide action.
    pub lenient_scope: bool,
    /// A requested action may be outward-facing or wide.
    pub trust_requested: bool,
    /// A doubt about a risk counts only when a second signal backs it.
    pub corroborate_uncertain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// No objection. A hook then says nothing: it never grants a permission.
    Allow,
    Confirm,
    Block,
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
