//! pi's row.

use std::io;

use super::{Asks, Host, Row, Run, Version};
use crate::platform;

pub const HOST: Host = Host(&Row {
    id: "pi",
    name: "pi",
    program: "pi",
    // Before it, an extension cannot register an MCP server.
    least_version: Some(Version([0, 99, 0])),
    // The payload is our own extension's.
    sent: |payload| payload["bridge"] == "pi",
    shares_hooks: false,
    // The person's own `!command` lacks it.
    shell_signs: &["PI_SESSION_ID"],
    shell_tools: &["bash", "powershell"],
    project_variable: None,
    config: ("PI_CODING_AGENT_DIR", || platform::home().join(".pi/agent")),
    project_folder: ".pi",
    sign_of_use: ".",
    registries: &["/extensions/jev-lens"],
    settings_files: &["settings.json"],
    guidance_files: &["AGENTS.md"],
    home_guidance_files: &[],
    // Our extension asks, and refuses where there is nobody to ask.
    asks: Asks::Always,
    shows_notices: true,
    can_block: true,
    echoes_blocks: false,
    can_inform: true,
    // It waits for every command, so the list is empty.
    lists_background: true,
    hooks_lead_sessions: false,
    session_variables: &["PI_SESSION_ID"],
    route_variables: &[],
    // A key only makes a provider available. The model that is chosen decides who is billed.
    billing_variables: &[],
    is_set_up_for_key: |_| false,
    answer: Some(answer),
});

/// Extensions stay on, since one may provide the person's model. They cannot bring a tool back.
fn answer(run: &Run<'_>) -> io::Result<String> {
    let mut pi = run.command(&["--print", "--no-tools", "--no-mcp", "--no-session"]);
    run.answer(pi.args(["--no-skills", "--no-prompt-templates", "--no-context-files"]))
}
