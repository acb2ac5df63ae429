//! Hands a waiting correction to the session's next turn.

use anyhow::Result;

use super::Hook;
use super::input::Reply;

/// Called once the prompt is recorded.
pub fn with_prompt(_hook: &Hook<'_>) -> Result<Reply> {
    Ok(Reply::Nothing)
}
