//! The coding agents that jev-lens knows.

use serde::{Deserialize, Serialize};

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
