//! Claude Code's row.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;

use super::{Asks, Host, Row, Run, Version};
use crate::platform;

pub const HOST: Host = Host(&Row {
    id: "claude-code",
    name: "Claude Code",
    program: "claude",
    // Earlier releases load none of a plugin's hooks if one is for the `Interrupt` event.
    least_version: Some(Version([2, 1, 257])),
    sent,
    shares_hooks: false,
    // Its IDE extensions set `CLAUDECODE` in the person's own terminals too.
    shell_signs: &["CLAUDE_CODE_CHILD_SESSION"],
    shell_tools: &["Bash", "Monitor", "PowerShell"],
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    config: ("CLAUDE_CONFIG_DIR", || platform::home().join(".claude")),
    project_folder: ".claude",
    // Our default data directory is in `~/.claude`, so that alone proves nothing.
    sign_of_use: "projects",
    registries: &[
        "/.claude/plugins/installed_plugins.json",
        "/.claude/jev-lens",
        "/plugins/cache/jev-lens",
    ],
    settings_files: &["settings.json", "settings.local.json"],
    guidance_files: &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"],
    home_guidance_files: &[".claude/CLAUDE.md"],
    asks: Asks::Always,
    shows_notices: true,
    can_block: true,
    echoes_blocks: false,
    can_inform: true,
    lists_background: true,
    hooks_lead_sessions: true,
    session_variables: &[
        "CLAUDECODE",
        "CLAUDE_CODE_CHILD_SESSION",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_SESSION_ATTENDED",
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_CODE_SSE_PORT",
        "CLAUDE_PID",
        "CLAUDE_PROJECT_DIR",
    ],
    route_variables: &[],
    billing_variables: &["ANTHROPIC_API_KEY"],
    // There is no login to bill, and the key is for the person's own gateway.
    is_set_up_for_key: |failure| {
        failure.contains("Not logged in") && platform::env_var("ANTHROPIC_BASE_URL").is_some()
    },
    answer: Some(answer),
});

/// Many agents imitate its payloads, so it is told by lacking what they add.
fn sent(payload: &Value) -> bool {
    let has = |key| payload.get(key).is_some();
    let foreign_keys = [
        "conversation_id",
        "cursor_version",
        "hookEventName",
        "tool_result",
    ];
    if !has("hook_event_name") || foreign_keys.into_iter().any(has) {
        return false;
    }
    // A later release may add a time or move its transcripts, and an agent that only inherits
    // this variable has a session of its own.
    let own_session = platform::env_var("CLAUDE_CODE_SESSION_ID");
    if own_session.is_some_and(|id| payload["session_id"] == id) {
        return true;
    }
    // Others keep their transcripts among `sessions`, or give null.
    let is_own_transcript = |path: &Value| {
        path.as_str().is_some_and(|path| {
            let folder = Path::new(path).ancestors().nth(2);
            folder.is_some_and(|it| it.ends_with("projects")) || !path.contains("/sessions/")
        })
    };
    !has("timestamp")
        && (has("prompt_id") || !has("turn_id"))
        && payload.get("transcript_path").is_none_or(is_own_transcript)
}

/// The folder of our plugin, if a host started this process for it. That may be any host.
pub fn calling_plugin() -> Option<PathBuf> {
    let root = PathBuf::from(platform::env_var("CLAUDE_PLUGIN_ROOT")?);
    let manifest = fs::read(root.join(".claude-plugin/plugin.json")).ok()?;
    let manifest: Value = serde_json::from_slice(&manifest).ok()?;
    root.canonicalize()
        .ok()
        .filter(|_| manifest["name"] == "jev-lens")
}

fn answer(run: &Run<'_>) -> io::Result<String> {
    let mut claude = run.command(&["--print", "--tools", "", "--safe-mode"]);
    run.answer(claude.args(["--strict-mcp-config", "--no-session-persistence"]))
}
