//! Codex: hooks in `hooks.json`, the MCP server in `config.toml`, and the skills.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::entries::{Hooks, InJson};
use super::{
    Installer, Layout, SERVER, SERVER_VARIABLES, codex_trust, is_our_program, skills_folder,
};
use crate::hosts::codex::HOST;
use crate::setup::Binary;
use crate::setup::config_file::{Edit, Entries};

pub const INSTALLER: Installer = Installer { host: HOST, layout };

fn layout(config_dir: &Path, in_project: bool, binary: &Binary) -> Layout {
    Layout {
        folders: vec![skills_folder(config_dir, binary)],
        edits: vec![
            Edit {
                path: config_dir.join("hooks.json"),
                summary: "the hooks",
                entries: Box::new(InJson::hooks(Hooks::new(HOST, in_project, binary))),
            },
            Edit {
                path: config_dir.join("config.toml"),
                summary: "the MCP server",
                entries: Box::new(Server(binary.path.clone())),
            },
        ],
        next_step: "start `codex` and trust the hooks when it asks (it skips them until you do)",
        obstacle: codex_trust::obstacle,
        remove_traces: codex_trust::withdraw,
    }
}

/// The parser's own message would quote the line, which may hold a secret.
pub fn parse_toml(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(offset).filter(|&b| b == b'\n').count();
        anyhow!("it is not valid TOML: {} at line {line}", error.message())
    })
}

/// Our MCP server, by the path of its binary.
struct Server(String);

impl Server {
    fn is_ours(&self, server: &Item) -> bool {
        let command = server.get("command").and_then(Item::as_str).unwrap_or("");
        is_our_program(command, &self.0)
    }
}

impl Entries for Server {
    fn add_to(&self, text: &str) -> Result<String> {
        let mut document = parse_toml(text)?;
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let servers = document.entry("mcp_servers").or_insert(implicit.into());
        let servers = servers.as_table_like_mut();
        let servers = servers.context("`mcp_servers` is not a table")?;
        if let Some(server) = servers.get_mut(SERVER) {
            ensure!(
                self.is_ours(server),
                "another MCP server is already named `{SERVER}`"
            );
            if server["command"].as_str() == Some(&self.0) {
                return Ok(text.to_owned());
            }
            // The user may have tuned the rest.
            server["command"] = value(&self.0);
        } else {
            let mut server = Table::new();
            server["command"] = value(&self.0);
            server["args"] = value(Array::from_iter(["mcp"]));
            server["env_vars"] = value(Array::from_iter(SERVER_VARIABLES.split(' ')));
            servers.insert(SERVER, server.into());
        }
        Ok(document.to_string())
    }

    fn remove_from(&self, text: &str) -> Result<String> {
        let mut document = parse_toml(text)?;
        let servers = document.as_table_mut().get_mut("mcp_servers");
        match servers.and_then(Item::as_table_like_mut) {
            Some(servers) if servers.get(SERVER).is_some_and(|it| self.is_ours(it)) => {
                servers.remove(SERVER);
                Ok(document.to_string())
            }
            _ => Ok(text.to_owned()),
        }
    }
}
