//! GitHub Copilot CLI: hooks, the MCP server and the skills.

use std::path::Path;

use super::entries::{Hooks, InJson, Server};
use super::{Installer, Layout, all_hooks_disabled, skills_folder};
use crate::hosts::copilot::HOST;
use crate::setup::Binary;
use crate::setup::config_file::Edit;

pub const INSTALLER: Installer = Installer { host: HOST, layout };

fn layout(config_dir: &Path, in_project: bool, binary: &Binary) -> Layout {
    // A repository's `.github/hooks` is committed and run in the cloud, and the path is this machine's.
    let (hooks, top, servers) = match config_dir.parent().filter(|_| in_project) {
        Some(github) => ("settings.local.json", github, "mcp.json"),
        None => ("hooks/jev-lens.json", config_dir, "mcp-config.json"),
    };
    Layout {
        folders: vec![skills_folder(top, binary)],
        edits: vec![
            Edit {
                path: config_dir.join(hooks),
                summary: "the hooks",
                entries: Box::new(InJson {
                    hooks: Some(Hooks::new(HOST, in_project, binary)),
                    server: None,
                    is_settings: in_project,
                }),
            },
            Edit {
                path: top.join(servers),
                summary: "the MCP server",
                entries: Box::new(InJson::server(Server::new(binary))),
            },
        ],
        next_step: match in_project {
            true => "restart Copilot CLI, and trust this folder when it asks",
            false => "restart Copilot CLI",
        },
        obstacle: |_, root| all_hooks_disabled(HOST, root),
        remove_traces: |_| Ok(()),
    }
}
