//! GitHub Copilot CLI's row.

use std::{fs, io};

use serde_json::Value;

use super::{Asks, Host, Row, Run};
use crate::platform;

pub const HOST: Host = Host(&Row {
    id: "copilot",
    name: "Copilot CLI",
    program: "copilot",
    least_version: None,
    sent,
    // VS Code's own agent reads its `hooks` folder.
    shares_hooks: true,
    shell_signs: &["COPILOT_AGENT_SESSION_ID"],
    shell_tools: &["Bash"],
    project_variable: None,
    config: ("COPILOT_HOME", || platform::home().join(".copilot")),
    project_folder: ".github/copilot",
    sign_of_use: "session-state",
    registries: &["/hooks/jev-lens.json"],
    settings_files: &["settings.json", "settings.local.json"],
    guidance_files: &["AGENTS.md", ".github/copilot-instructions.md"],
    home_guidance_files: &[],
    asks: Asks::Always,
    shows_notices: false,
    can_block: true,
    echoes_blocks: true,
    can_inform: true,
    lists_background: false,
    hooks_lead_sessions: false,
    // A subagent's shell has an id of its own, so that would not tie it to the session.
    session_variables: &[],
    route_variables: &[
        "COPILOT_OFFLINE",
        "COPILOT_PROVIDER_AZURE_API_VERSION",
        "COPILOT_PROVIDER_BASE_URL",
        "COPILOT_PROVIDER_MODEL_ID",
        "COPILOT_PROVIDER_TYPE",
        "COPILOT_PROVIDER_WIRE_API",
        "COPILOT_PROVIDER_WIRE_MODEL",
    ],
    billing_variables: &[],
    is_set_up_for_key: |_| false,
    answer: Some(answer),
});

/// It uses Claude Code's event names. What it adds and leaves out tells it from others that do.
fn sent(payload: &Value) -> bool {
    let foreign_keys = ["permission_mode", "tool_use_id", "tool_response"];
    let is_own = |path: &Value| {
        path.as_str()
            .is_some_and(|it| it.ends_with("/events.jsonl"))
    };
    payload["hook_event_name"].is_string()
        && payload["session_id"].is_string()
        && payload["timestamp"].is_string()
        && foreign_keys.iter().all(|key| payload.get(key).is_none())
        && payload.get("transcript_path").is_none_or(is_own)
}

fn answer(run: &Run<'_>) -> io::Result<String> {
    let session = Run::session_id();
    // An empty list would leave every tool available.
    let mut copilot = run.command(&["--silent", "--available-tools=none"]);
    copilot.args(["--disable-builtin-mcps", "--no-custom-instructions"]);
    copilot.args(["--no-auto-update", "--no-remote-export"]);
    copilot.args(["--session-id", &session]);
    let answer = run.answer(copilot.env_remove("COPILOT_ALLOW_ALL"));
    // It has no command for this, and no folder if it failed early.
    let _ = fs::remove_dir_all(HOST.config_dir().join("session-state").join(session));
    answer
}
