//! Cursor's row, from its documentation. Cursor needs a login, so no test runs it.

use super::{Asks, Host, Row};
use crate::platform;

pub const HOST: Host = Host(&Row {
    id: "cursor",
    name: "Cursor",
    program: "cursor-agent",
    least_version: None,
    sent: |payload| payload["cursor_version"].is_string(),
    shares_hooks: false,
    shell_signs: &["CURSOR_AGENT"],
    shell_tools: &["Shell"],
    project_variable: None,
    config: ("", || platform::home().join(".cursor")),
    project_folder: ".cursor",
    sign_of_use: ".",
    registries: &["/.cursor/hooks.json"],
    settings_files: &["mcp.json"],
    guidance_files: &["AGENTS.md"],
    home_guidance_files: &[],
    // It takes "ask" before a tool, and runs the tool without asking.
    asks: Asks::Never,
    shows_notices: false,
    can_block: true,
    echoes_blocks: true,
    can_inform: false,
    lists_background: false,
    hooks_lead_sessions: false,
    session_variables: &[],
    route_variables: &[],
    billing_variables: &[],
    is_set_up_for_key: |_| false,
    // Even its read-only mode has tools, with which a change could have it read any file.
    answer: None,
});
