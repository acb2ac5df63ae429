//! The coding agents that jev-lens knows.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::platform;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    #[default]
    ClaudeCode,
    Codex,
    Opencode,
}

impl Host {
    /// The host that a session names, if this release knows it.
    pub fn named(id: &str) -> Option<Self> {
        clap::ValueEnum::from_str(id, false).ok()
    }

    /// Its name in the journal and on the command line.
    pub fn id(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Opencode => "opencode",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Opencode => "OpenCode",
        }
    }

    /// Whether a hook can have the person confirm a tool call.
    pub fn can_ask(self) -> bool {
        self != Self::Codex
    }

    /// Whether such a question is sure to reach the person.
    pub fn always_asks(self) -> bool {
        self == Self::ClaudeCode
    }
}

/// The folder of our Claude Code plugin, if a host started this process for that plugin.
pub fn calling_plugin() -> Option<PathBuf> {
    let root = PathBuf::from(platform::env_var("CLAUDE_PLUGIN_ROOT")?);
    let manifest = fs::read(root.join(".claude-plugin/plugin.json")).ok()?;
    let manifest: Value = serde_json::from_slice(&manifest).ok()?;
    (manifest["name"] == "jev-lens").then_some(root)
}
