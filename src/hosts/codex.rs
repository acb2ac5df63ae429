//! Codex's row.

use std::{fs, io};

use serde_json::{Value, json};

use super::{Asks, Host, Row, Run};
use crate::platform::{self, bounded};

pub const HOST: Host = Host(&Row {
    id: "codex",
    name: "Codex",
    program: "codex",
    least_version: None,
    sent,
    shares_hooks: false,
    shell_signs: &[
        "CODEX_THREAD_ID",
        "CODEX_SANDBOX",
        "CODEX_SANDBOX_NETWORK_DISABLED",
    ],
    shell_tools: &["Bash"],
    project_variable: None,
    config: ("CODEX_HOME", || platform::home().join(".codex")),
    project_folder: ".codex",
    sign_of_use: ".",
    registries: &["/.codex/hooks.json"],
    settings_files: &["config.toml"],
    guidance_files: &["AGENTS.md"],
    home_guidance_files: &[],
    asks: Asks::Never,
    shows_notices: false,
    can_block: true,
    echoes_blocks: false,
    can_inform: true,
    lists_background: false,
    hooks_lead_sessions: true,
    session_variables: &["CODEX_THREAD_ID"],
    route_variables: &[],
    billing_variables: &["CODEX_API_KEY", "OPENAI_API_KEY"],
    // A provider in its config names the variable.
    is_set_up_for_key: |failure| failure.contains("Missing environment variable"),
    answer: Some(answer),
});

/// Codex has no one switch for its tools. With its model catalogue, these remove them all.
const OVERRIDES: [&str; 18] = [
    "agents.enabled=false",
    "features.apps=false",
    "features.code_mode=false",
    "features.code_mode_only=false",
    "features.goals=false",
    "features.hooks=false",
    "features.image_generation=false",
    "features.memories=false",
    "features.multi_agent=false",
    "features.multi_agent_v2=false",
    "features.plugins=false",
    "features.shell_tool=false",
    "features.sleep_tool=false",
    "features.view_image=false",
    "project_doc_max_bytes=0",
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
    "web_search=disabled",
];

/// Only the events within a turn have its id. The others are told by their transcript.
fn sent(payload: &Value) -> bool {
    let has = |key| payload.get(key).is_some();
    let transcript = payload["transcript_path"].as_str().unwrap_or_default();
    let file = transcript.rsplit('/').next().unwrap_or_default();
    has("hook_event_name") && !has("timestamp") && (has("turn_id") || file.starts_with("rollout-"))
}

fn answer(run: &Run<'_>) -> io::Result<String> {
    let mut codex = run.command(&["exec", "--ephemeral", "--sandbox=read-only"]);
    codex.arg("--skip-git-repo-check");
    let particular = [catalogue(run)?, servers(run)?];
    let particular = particular.iter().map(String::as_str);
    for setting in particular.chain(OVERRIDES) {
        codex.args(["--config", setting]);
    }
    run.answer(&mut codex)
}

/// A model's entry grants tools that no setting takes away.
fn catalogue(run: &Run<'_>) -> io::Result<String> {
    let mut catalogue = report(run, &["debug", "models"])?;
    let models = catalogue.get_mut("models").and_then(Value::as_array_mut);
    let models = models.ok_or(io::ErrorKind::InvalidData)?;
    for model in models.iter_mut().filter_map(Value::as_object_mut) {
        for grant in ["apply_patch_tool_type", "multi_agent_version", "tool_mode"] {
            model.remove(grant);
        }
        model.insert("experimental_supported_tools".into(), json!([]));
        model.insert("shell_type".into(), "disabled".into());
        model.insert("supports_search_tool".into(), false.into());
    }
    let path = run.folder.join("models.json");
    fs::write(&path, catalogue.to_string())?;
    let path = toml_edit::Value::from(&*path.to_string_lossy());
    Ok(format!("model_catalog_json={path}"))
}

/// An override is merged with the user's table, so each server is turned off by name.
fn servers(run: &Run<'_>) -> io::Result<String> {
    let servers = report(run, &["mcp", "list", "--json", "--disable=plugins"])?;
    let servers = servers.as_array().ok_or(io::ErrorKind::InvalidData)?;
    let off = toml_edit::InlineTable::from_iter([("enabled", false)]);
    let names = servers.iter().filter_map(|server| server["name"].as_str());
    let table: toml_edit::InlineTable = names.map(|name| (name, off.clone())).collect();
    Ok(format!("mcp_servers={table}"))
}

fn report(run: &Run<'_>, args: &[&str]) -> io::Result<Value> {
    let printed = bounded::run(&mut run.command(args), "", run.deadline)?;
    Ok(serde_json::from_str(&printed)?)
}
