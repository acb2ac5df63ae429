//! Gemini CLI's row.

use std::path::PathBuf;
use std::{fs, io};

use serde_json::Value;

use super::{Asks, Host, Row, Run};
use crate::platform;

pub const HOST: Host = Host(&Row {
    id: "gemini",
    name: "Gemini CLI",
    program: "gemini",
    least_version: None,
    sent,
    shares_hooks: false,
    shell_signs: &["GEMINI_CLI"],
    shell_tools: &["run_shell_command"],
    project_variable: None,
    // Its variable moves the home directory, and not this folder.
    config: ("", || {
        let home = platform::env_var("GEMINI_CLI_HOME").map(PathBuf::from);
        home.unwrap_or_else(platform::home).join(".gemini")
    }),
    project_folder: ".gemini",
    // Antigravity keeps its files in `~/.gemini` too.
    sign_of_use: "tmp",
    registries: &[],
    settings_files: &["settings.json"],
    guidance_files: &["GEMINI.md"],
    home_guidance_files: &[],
    // It takes an undocumented "ask", and then waits for ever if it has no terminal.
    asks: Asks::Never,
    shows_notices: false,
    can_block: true,
    echoes_blocks: true,
    can_inform: true,
    lists_background: false,
    hooks_lead_sessions: false,
    session_variables: &["GEMINI_SESSION_ID"],
    route_variables: &[],
    // Its settings say whether a key or a login is used.
    billing_variables: &[],
    is_set_up_for_key: |_| false,
    answer: Some(answer),
});

const DENY_EVERY_TOOL: &str = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n";

fn sent(payload: &Value) -> bool {
    let transcript = payload["transcript_path"].as_str().unwrap_or_default();
    match payload["hook_event_name"].as_str() {
        Some("BeforeAgent" | "AfterAgent" | "BeforeTool" | "AfterTool") => true,
        Some("SessionStart" | "SessionEnd") => transcript.contains("/chats/session-"),
        _ => false,
    }
}

fn answer(run: &Run<'_>) -> io::Result<String> {
    let policy = run.folder.join("policy.toml");
    fs::write(&policy, DENY_EVERY_TOOL)?;
    // It registers for good each folder that it runs in, so all runs share an empty one.
    let folder = &platform::state_dir().join("jev-lens/reviewer");
    platform::create_private_dir(folder)?;
    let (run, session) = (Run { folder, ..*run }, Run::session_id());

    let mut gemini = run.command(&["--skip-trust", "--session-id", &session]);
    gemini.args(["--extensions=none", "--allowed-mcp-server-names=none"]);
    // The stronger of the two is ignored where an administrator has policies.
    for flag in ["--admin-policy", "--policy"] {
        gemini.arg(flag).arg(&policy);
    }
    let answer = run.answer(&mut gemini);
    let mut delete = run.command(&["--skip-trust", "--delete-session", &session]);
    run.forget(&session, &mut delete);
    answer
}
