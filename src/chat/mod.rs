//! One question to a host's model: in a new session and an empty folder, with no tools.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io};

use serde_json::{Value, json};

use crate::hosts::Host;
use crate::platform::{self, bounded};

const PATIENCE: Duration = Duration::from_secs(120);
const CLEANUP_PATIENCE: Duration = Duration::from_secs(30);

/// What would tie the run to the session whose hook started us, and our own keys.
const WITHHELD_VARIABLES: [&str; 11] = [
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_THREAD_ID",
    "JEV_API_KEY",
    "TMUX_PANE",
    "TYPESAFE_API_KEY",
];

/// Codex has no one switch for its tools. With its model catalogue, these remove them all.
const CODEX_OVERRIDES: [&str; 18] = [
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

const OPENCODE_AGENT: &str = "jev-lens-proposal";

/// The answer of `model`, or of the host's default one.
pub fn ask(host: Host, model: Option<&str>, prompt: &str) -> io::Result<String> {
    let folder = tempfile::Builder::new().prefix("jev-lens-").tempdir()?;
    let run = Run {
        folder: folder.path(),
        model: model.map(|model| format!("--model={model}")),
        prompt,
        deadline: Instant::now() + PATIENCE,
    };
    match host {
        Host::ClaudeCode => run.claude_code(),
        Host::Codex => run.codex(),
        Host::Opencode => run.opencode(),
    }
}

struct Run<'a> {
    folder: &'a Path,
    /// A flag that all three hosts take.
    model: Option<String>,
    prompt: &'a str,
    deadline: Instant,
}

impl Run<'_> {
    fn claude_code(&self) -> io::Result<String> {
        let mut claude = self.command("claude", &["--print", "--tools", "", "--safe-mode"]);
        claude.args(["--strict-mcp-config", "--no-session-persistence"]);
        self.answer(&mut claude)
    }

    fn codex(&self) -> io::Result<String> {
        let mut codex = self.command("codex", &["exec", "--ephemeral", "--sandbox=read-only"]);
        codex.arg("--skip-git-repo-check");
        let particular = [self.codex_catalogue()?, self.codex_servers()?];
        let particular = particular.iter().map(String::as_str);
        for setting in particular.chain(CODEX_OVERRIDES) {
            codex.args(["--config", setting]);
        }
        self.answer(&mut codex)
    }

    /// A model's entry grants tools that no setting takes away.
    fn codex_catalogue(&self) -> io::Result<String> {
        let mut catalogue = self.codex_report(&["debug", "models"])?;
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
        let path = self.folder.join("models.json");
        fs::write(&path, catalogue.to_string())?;
        let path = toml_edit::Value::from(&*path.to_string_lossy());
        Ok(format!("model_catalog_json={path}"))
    }

    /// An override is merged with the user's table, so each server is turned off by name.
    fn codex_servers(&self) -> io::Result<String> {
        let servers = self.codex_report(&["mcp", "list", "--json", "--disable=plugins"])?;
        let servers = servers.as_array().ok_or(io::ErrorKind::InvalidData)?;
        let off = toml_edit::InlineTable::from_iter([("enabled", false)]);
        let names = servers.iter().filter_map(|server| server["name"].as_str());
        let table: toml_edit::InlineTable = names.map(|name| (name, off.clone())).collect();
        Ok(format!("mcp_servers={table}"))
    }

    fn codex_report(&self, args: &[&str]) -> io::Result<Value> {
        let printed = bounded::run(&mut self.command("codex", args), "", self.deadline)?;
        Ok(serde_json::from_str(&printed)?)
    }

    /// The shared service would keep its own environment, in which jev-lens is on.
    fn opencode(&self) -> io::Result<String> {
        let session = format!("ses_jevlens{:016x}", fastrand::u64(..));
        let config = opencode_config()?;
        let standalone = |args: &[&str]| {
            let mut opencode = self.command("opencode", args);
            opencode.arg("--standalone");
            opencode.env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
            opencode.env("OPENCODE_CONFIG_CONTENT", &config);
            opencode
        };
        let mut opencode = standalone(&["run", "--session", &session]);
        opencode.args(["--agent", OPENCODE_AGENT, "--title", OPENCODE_AGENT]);
        let answer = self.answer(&mut opencode);
        let mut forget = standalone(&["session", "delete", &session]);
        if bounded::run(&mut forget, "", Instant::now() + CLEANUP_PATIENCE).is_err() {
            tracing::warn!("OpenCode may have kept the session {session}");
        }
        answer
    }

    fn answer(&self, command: &mut Command) -> io::Result<String> {
        bounded::run(command.args(&self.model), self.prompt, self.deadline)
    }

    fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(self.folder);
        command.env("PWD", self.folder).env("JEV_LENS", "off");
        for name in WITHHELD_VARIABLES {
            command.env_remove(name);
        }
        command
    }
}

/// An agent that is denied everything, added to whatever config the user passes the same way.
/// The `skill` tool is offered even so, unless its plugin is removed.
fn opencode_config() -> io::Result<String> {
    let given = platform::env_var("OPENCODE_CONFIG_CONTENT");
    let mut config: serde_json::Map<String, Value> =
        serde_json::from_str(given.as_deref().unwrap_or("{}"))?;
    let plugins = config.get("plugins").and_then(Value::as_array);
    let mut plugins = plugins.cloned().unwrap_or_default();
    plugins.extend(["-opencode.tool.skill", "-jev-lens"].map(Value::from));
    let deny = json!({"action": "*", "resource": "*", "effect": "deny"});
    let agents = json!({OPENCODE_AGENT: {"mode": "primary", "permissions": [deny]}});
    config.insert("plugins".into(), plugins.into());
    config.insert("agents".into(), agents);
    Ok(Value::from(config).to_string())
}
