//! Where each host keeps its configuration, and what we put there.

mod claude_code;
mod codex;
mod codex_trust;
mod opencode;
#[cfg(test)]
mod tests;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::config_file::Edit;
use super::folder::Folder;
use super::{Binary, Check, assets};
use crate::hosts::Host;
use crate::platform;

/// What the hosts call our MCP server.
const SERVER: &str = "jev";

pub struct Layout {
    /// As `--host` takes it.
    pub name: &'static str,
    pub title: &'static str,
    pub config_dir: PathBuf,
    pub folders: Vec<Folder>,
    pub edits: Vec<Edit>,
    pub next_step: &'static str,
    /// Given `config_dir` and the current repository, finds what keeps our hooks from running.
    pub obstacle: fn(&Path, Option<&Path>) -> Option<Check>,
    /// Given `config_dir`, removes what the host has itself recorded about us.
    pub remove_traces: fn(&Path) -> Result<()>,
}

pub fn layout(host: Host, project: Option<&Path>, binary: &Binary) -> Layout {
    match host {
        Host::ClaudeCode => claude_code::layout(project, binary),
        Host::Codex => codex::layout(project, binary),
        Host::Opencode => opencode::layout(project, binary),
    }
}

/// Whether the host is on PATH or has been used here.
pub fn is_present(host: Host) -> bool {
    let (program, sign_of_use) = match host {
        // Our default data directory is in `~/.claude`, so that alone proves nothing.
        Host::ClaudeCode => ("claude", claude_code::user_dir().join("projects")),
        Host::Codex => ("codex", codex::user_dir()),
        Host::Opencode => ("opencode", opencode::user_dir()),
    };
    sign_of_use.exists() || find_program(program).is_some()
}

pub fn find_program(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let mut candidates = env::split_paths(&path).map(|dir| dir.join(name));
    candidates.find(|path| path.is_absolute() && path.is_file())
}

/// With links resolved, as Codex has it in its record of trust.
fn dir_from_env(variable: &str) -> Option<PathBuf> {
    let dir = std::path::absolute(platform::env_var(variable)?).ok()?;
    Some(
        dir.canonicalize()
            .unwrap_or_else(|_| platform::real_location(&dir)),
    )
}

/// Codex and OpenCode search `skills/` at any depth, so ours need not mix with the user's.
fn skills_folder(config_dir: &Path, binary: &Binary) -> Folder {
    Folder {
        path: config_dir.join("skills/jev-lens"),
        summary: "the skills",
        files: assets::skills(binary),
    }
}
