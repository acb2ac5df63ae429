//! A tool call, as the gate sees it on any host.

use std::path::PathBuf;

use serde_json::Value;

use crate::shell::Script;

#[derive(Debug)]
pub enum Action<'a> {
    Shell(&'a Script),
    /// A file tool: the files it changes, and its whole input.
    Edit {
        paths: &'a [PathBuf],
        input: &'a Value,
    },
    /// A tool of an MCP server, by the host's full name for it.
    Mcp {
        name: &'a str,
    },
}
