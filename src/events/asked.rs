//! A request to a model.

use serde::{Deserialize, Serialize};

use super::TextRef;
use crate::privacy::Redacted;

/// One request to a model, from any lane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    /// Such as "lens", "gate" or "mcp". SECURITY.md lists them.
    pub lane: String,
    pub request: TextRef,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    pub input_tokens: u64,
    pub latency_ms: u64,
    #[serde(default, skip_serializing_if = "Price::is_jevs")]
    pub price: Price,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Redacted>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Price {
    /// Jev's, for each input token.
    #[default]
    Jevs,
    /// As the provider stated it.
    Usd(f64),
    Unknown,
}

impl Price {
    fn is_jevs(&self) -> bool {
        *self == Self::Jevs
    }
}
