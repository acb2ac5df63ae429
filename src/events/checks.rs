//! Verification commands, gate decisions and stop checks.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckRan {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GateDecided {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StopChecked {}
