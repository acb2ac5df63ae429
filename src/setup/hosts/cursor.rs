//! Cursor: hooks in `hooks.json`, the MCP server in `mcp.json`, and the skills.

use std::path::Path;

use serde_json::json;

use super::entries::{Hooks, InJson, Server};
use super::{Installer, Layout, skills_folder};
use crate::hosts::cursor::HOST;
use crate::setup::Binary;
use crate::setup::config_file::Edit;

pub const INSTALLER: Installer = Installer { host: HOST, layout };

fn layout(config_dir: &Path, in_project: bool, binary: &Binary) -> Layout {
    // It does not start a server in the project, whose settings may forbid sending.
    let arguments = json!(["mcp", "--cwd", "${workspaceFolder}"]);
    Layout {
        folders: vec![skills_folder(config_dir, binary)],
        edits: vec![
            Edit {
                path: config_dir.join("hooks.json"),
                summary: "the hooks",
                entries: Box::new(InJson::hooks(Hooks::new(HOST, in_project, binary))),
            },
            Edit {
                path: config_dir.join("mcp.json"),
                summary: "the MCP server",
                entries: Box::new(InJson::server(Server::new(binary).with("args", arguments))),
            },
        ],
        next_step: "restart Cursor",
        obstacle: |_, _| None,
        remove_traces: |_| Ok(()),
    }
}
