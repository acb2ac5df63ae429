//! Debris that was removed, and put back.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stripped {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StripUndone {}
