//! OpenCode's row.

use std::io;

use serde_json::{Value, json};

use super::{Asks, Host, Row, Run, Version};
use crate::platform;

pub const HOST: Host = Host(&Row {
    id: "opencode",
    name: "OpenCode",
    program: "opencode",
    // The 1.x releases have another plugin interface.
    least_version: Some(Version([2, 2, 0])),
    // The payload is our own plugin's.
    sent: |payload| {
        payload["event"].is_string()
            && payload["session"]["id"].is_string()
            && payload["bridge"] != "pi"
    },
    shares_hooks: false,
    shell_signs: &["OPENCODE"],
    shell_tools: &["shell"],
    project_variable: None,
    config: ("OPENCODE_CONFIG_DIR", || {
        platform::config_dir().join("opencode")
    }),
    project_folder: ".opencode",
    sign_of_use: ".",
    registries: &["opencode/plugins/jev-lens"],
    settings_files: &["opencode.json", "opencode.jsonc"],
    guidance_files: &["AGENTS.md"],
    home_guidance_files: &[],
    asks: Asks::Sometimes,
    shows_notices: true,
    can_block: true,
    echoes_blocks: false,
    can_inform: true,
    lists_background: true,
    hooks_lead_sessions: false,
    session_variables: &[],
    route_variables: &[],
    // A key only makes a provider available. The model that is chosen decides who is billed.
    billing_variables: &[],
    is_set_up_for_key: |_| false,
    answer: Some(answer),
});

const AGENT: &str = "jev-lens-proposal";

/// The shared service would keep its own environment, in which jev-lens is on.
fn answer(run: &Run<'_>) -> io::Result<String> {
    let session = format!("ses_jevlens{:016x}", fastrand::u64(..));
    let config = config()?;
    let standalone = |args: &[&str]| {
        let mut opencode = run.command(args);
        opencode.arg("--standalone");
        opencode.env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
        opencode.env("OPENCODE_CONFIG_CONTENT", &config);
        opencode
    };
    let mut opencode = standalone(&["run", "--session", &session]);
    opencode.args(["--agent", AGENT, "--title", AGENT]);
    let answer = run.answer(&mut opencode);
    run.forget(&session, &mut standalone(&["session", "delete", &session]));
    answer
}

/// An agent that is denied everything, added to whatever config the user passes the same way.
/// The `skill` tool is offered even so, unless its plugin is removed.
fn config() -> io::Result<String> {
    let given = platform::env_var("OPENCODE_CONFIG_CONTENT");
    let mut config: serde_json::Map<String, Value> =
        serde_json::from_str(given.as_deref().unwrap_or("{}"))?;
    let plugins = config.get("plugins").and_then(Value::as_array);
    let mut plugins = plugins.cloned().unwrap_or_default();
    plugins.extend(["-opencode.tool.skill", "-jev-lens"].map(Value::from));
    let deny = json!({"action": "*", "resource": "*", "effect": "deny"});
    let agents = json!({AGENT: {"mode": "primary", "permissions": [deny]}});
    config.insert("plugins".into(), plugins.into());
    config.insert("agents".into(), agents);
    Ok(Value::from(config).to_string())
}
