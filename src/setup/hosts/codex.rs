//! Codex: hooks in `hooks.json`, the MCP server in `config.toml`, and the skills.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use jsonc_parser::cst::{CstArray, CstNode};
use serde_json::{Map, Value};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::{Installer, Layout, SERVER, codex_trust, skills_folder};
use crate::hosts::codex::HOST;
use crate::setup::config_file::{Edit, Entries};
use crate::setup::{Binary, assets, json};

const HOOK_ARGUMENTS: &str = " hook --host codex";

/// Codex gives an MCP server almost none of its environment unless told to.
const SERVER_VARIABLES: &str = "TYPESAFE_API_KEY JEV_API_KEY JEV_KEY_FILE \
    JEV_LENS JEV_LENS_JUDGE JEV_LENS_DIR TYPESAFE_BASE_URL JEV_LENS_BASE_URL \
    TYPESAFE_DEFAULT_MODEL JEV_MODEL JEV_LENS_MODEL JEV_TIMEOUT_MS JEV_MAX_RETRIES \
    JEV_MAX_CONCURRENCY JEV_AUTO_THRESHOLD JEV_REVIEW_THRESHOLD \
    XDG_CONFIG_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS \
    HTTPS_PROXY https_proxy NO_PROXY no_proxy SSL_CERT_FILE SSL_CERT_DIR";

pub const INSTALLER: Installer = Installer { host: HOST, layout };

fn layout(config_dir: &Path, _: bool, binary: &Binary) -> Layout {
    Layout {
        folders: vec![skills_folder(config_dir, binary)],
        edits: vec![
            Edit {
                path: config_dir.join("hooks.json"),
                summary: "the hooks",
                entries: Box::new(Hooks(format!("{}{HOOK_ARGUMENTS}", binary.shell_word()))),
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

/// Whether a group of hooks is ours: one that the user has added to is theirs.
pub fn is_our_group(group: &Value) -> bool {
    let Some([hook]) = group["hooks"].as_array().map(Vec::as_slice) else {
        return false;
    };
    let command = hook["command"].as_str().unwrap_or("");
    command.ends_with(HOOK_ARGUMENTS)
}

/// The parser's own message would quote the line, which may hold a secret.
pub fn parse_toml(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(offset).filter(|&b| b == b'\n').count();
        anyhow!("it is not valid TOML: {} at line {line}", error.message())
    })
}

/// Our hooks, by the command that they run.
struct Hooks(String);

impl Hooks {
    /// One group for each event.
    fn groups(&self) -> Result<Vec<(String, Value)>> {
        let mut file: Value = serde_json::from_str(assets::CODEX_HOOKS)?;
        let events: Map<String, Value> = serde_json::from_value(file["hooks"].take())?;
        let groups = events.into_iter().map(|(event, mut groups)| {
            groups[0]["hooks"][0]["command"] = self.0.as_str().into();
            (event, groups[0].take())
        });
        Ok(groups.collect())
    }
}

fn our_groups(groups: &CstArray) -> impl Iterator<Item = CstNode> {
    let ours = |node: &CstNode| node.to_serde_value().is_some_and(|it| is_our_group(&it));
    groups.elements().into_iter().filter(ours)
}

impl Entries for Hooks {
    fn add_to(&self, text: &str) -> Result<String> {
        json::edit(text, |root| {
            let events = json::section(root, "hooks")?;
            for (event, group) in self.groups()? {
                let groups = events.array_value_or_create(&event);
                let groups = groups.with_context(|| format!("`hooks.{event}` is not a list"))?;
                // Codex remembers trust by position, so no group may move.
                match our_groups(&groups).find_map(|node| node.as_object()) {
                    Some(old) if old.to_serde_value().as_ref() == Some(&group) => {}
                    Some(old) => drop(old.replace_with(json::input(&group))),
                    None => drop(groups.append(json::input(&group))),
                }
            }
            Ok(())
        })
    }

    fn remove_from(&self, text: &str) -> Result<String> {
        json::edit(text, |root| {
            let Some(events) = root.object_value("hooks") else {
                return Ok(());
            };
            for event in events.properties() {
                let Some(groups) = event.array_value() else {
                    continue;
                };
                let removed = our_groups(&groups).map(CstNode::remove).count();
                if removed > 0 && groups.elements().is_empty() {
                    event.remove();
                }
            }
            Ok(())
        })
    }
}

/// Our MCP server, by the path of its binary.
struct Server(String);

impl Server {
    fn is_ours(&self, server: &Item) -> bool {
        let command = server.get("command").and_then(Item::as_str).unwrap_or("");
        let name = command.rsplit('/').next().unwrap_or(command);
        command == self.0 || name.starts_with("jev-lens")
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
