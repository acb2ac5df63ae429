//! OpenCode: the bridge plugin and the skills. The plugin registers the MCP server itself, so no
//! file of the user's is edited.

use std::path::Path;

use super::{Installer, Layout, skills_folder};
use crate::hosts::opencode::HOST;
use crate::setup::folder::Folder;
use crate::setup::{Binary, assets};

pub const INSTALLER: Installer = Installer { host: HOST, layout };

fn layout(config_dir: &Path, _: bool, binary: &Binary) -> Layout {
    let plugin = Folder {
        path: config_dir.join("plugins/jev-lens"),
        summary: "the plugin: hooks, notices, MCP server",
        files: assets::bridge(HOST, binary),
    };
    Layout {
        folders: vec![plugin, skills_folder(config_dir, binary)],
        edits: Vec::new(),
        next_step: "restart OpenCode, with `opencode service restart` if it is running",
        obstacle: |_, _| None,
        remove_traces: |_| Ok(()),
    }
}
