//! Findings sent back to the agent.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivered {}
