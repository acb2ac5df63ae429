//! Codex's payloads and replies.

use anyhow::Result;
use serde_json::Value;

use super::input::{Input, Reply};

pub fn parse(_payload: &Value) -> Result<Option<Input>> {
    Ok(None)
}

pub fn render(_payload: &Value, _reply: Reply) -> Option<Value> {
    None
}
