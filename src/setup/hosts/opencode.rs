//! OpenCode: the bridge plugin and the skills. The plugin registers the MCP server itself, so no
//! file of the user's is edited.

use std::path::{Path, PathBuf};

use super::{Layout, dir_from_env, skills_folder};
use crate::platform;
use crate::setup::folder::Folder;
use crate::setup::{Binary, assets};

pub fn user_dir() -> PathBuf {
    dir_from_env("OPENCODE_CONFIG_DIR").unwrap_or_else(|| platform::config_dir().join("opencode"))
}

pub fn layout(project: Option<&Path>, binary: &Binary) -> Layout {
    let config_dir = project.map_or_else(user_dir, |root| root.join(".opencode"));
    let plugin = Folder {
        path: config_dir.join("plugins/jev-lens"),
        summary: "the plugin: hooks, notices, MCP server",
        files: assets::files("opencode", binary),
    };
    Layout {
        name: "opencode",
        title: "OpenCode",
        folders: vec![plugin, skills_folder(&config_dir, binary)],
        edits: Vec::new(),
        config_dir,
        next_step: "restart OpenCode (2.2 or later), with `opencode service restart` if it is running",
        obstacle: |_, _| None,
        remove_traces: |_| Ok(()),
    }
}
