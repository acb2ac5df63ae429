//! The gate, the ledger and the stop check, as hooks run them.

use anyhow::Result;

use super::Hook;
use super::input::{Reply, ToolOutcome, ToolUse, TurnEnd};
use crate::events::Batch;
use crate::repo_path::RepoPath;

pub fn before_tool(_hook: &Hook<'_>, _tool: &ToolUse) -> Result<Reply> {
    Ok(Reply::Nothing)
}

/// Events for the repository of the working directory, appended after the tool call, which
/// lists `written`.
pub fn after_tool(
    _hook: &Hook<'_>,
    _tool: &ToolUse,
    _outcome: &ToolOutcome,
    _written: &[RepoPath],
) -> Batch {
    Batch::default()
}

/// Events for the repository of the working directory, appended before the stop.
pub fn at_stop(_hook: &Hook<'_>, _end: &TurnEnd) -> Result<(Batch, Reply)> {
    Ok((Batch::default(), Reply::Nothing))
}
