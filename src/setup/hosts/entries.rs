//! Our hooks and our MCP server as entries in a host's JSON files.

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::{CstArray, CstNode, CstObject};
use serde_json::{Map, Value, json};

use super::{SERVER, is_our_program};
use crate::hosts::Host;
use crate::setup::config_file::Entries;
use crate::setup::{Binary, assets, json};

const HOOKS: &str = "hooks";
const SERVERS: &str = "mcpServers";

pub struct InJson {
    pub hooks: Option<Hooks>,
    pub server: Option<Server>,
    /// The file holds the host's other settings, and may have comments.
    pub is_settings: bool,
}

impl InJson {
    /// For a file that holds only hooks.
    pub fn hooks(hooks: Hooks) -> Self {
        Self {
            hooks: Some(hooks),
            server: None,
            is_settings: false,
        }
    }

    /// For a file that holds only MCP servers.
    pub fn server(server: Server) -> Self {
        Self {
            hooks: None,
            server: Some(server),
            is_settings: false,
        }
    }

    fn edit(&self, text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
        match self.is_settings {
            true => json::edit_commented(text, change),
            false => json::edit(text, change),
        }
    }
}

impl Entries for InJson {
    fn add_to(&self, text: &str) -> Result<String> {
        self.edit(text, |root| {
            if let Some(hooks) = &self.hooks {
                if !self.is_settings {
                    hooks.add_version(root);
                }
                hooks.add_to(root)?;
            }
            self.server.iter().try_for_each(|it| it.add_to(root))
        })
    }

    fn remove_from(&self, text: &str) -> Result<String> {
        self.edit(text, |root| {
            if self.hooks.as_ref().is_some_and(|it| it.remove_from(root)) && self.is_settings {
                json::prune(root, HOOKS);
            }
            if self.server.as_ref().is_some_and(|it| it.remove_from(root)) {
                json::prune(root, SERVERS);
            }
            Ok(())
        })
    }
}

/// One entry for each event of `integrations/ID/hooks.json`.
pub struct Hooks {
    host: Host,
    file: Value,
}

impl Hooks {
    pub fn new(host: Host, in_project: bool, binary: &Binary) -> Self {
        let mut text = assets::hooks(host, binary);
        if in_project {
            text = text.replace(&arguments(host), &format!("{} --project", arguments(host)));
        }
        let file = serde_json::from_str(&text).expect("our hooks are JSON");
        Self { host, file }
    }

    fn add_version(&self, root: &CstObject) {
        if let (Some(version), None) = (self.file.get("version"), root.get("version")) {
            json::set(root, "version", version);
        }
    }

    fn add_to(&self, root: &CstObject) -> Result<()> {
        let events = json::section(root, HOOKS)?;
        for (event, ours) in self.file[HOOKS].as_object().into_iter().flatten() {
            let entries = events.array_value_or_create(event);
            let entries = entries.with_context(|| format!("`hooks.{event}` is not a list"))?;
            // Codex remembers trust by position, so no entry may move.
            match self.among(&entries).find_map(|node| node.as_object()) {
                Some(old) if old.to_serde_value().as_ref() == Some(&ours[0]) => {}
                Some(old) => drop(old.replace_with(json::input(&ours[0]))),
                None => drop(entries.append(json::input(&ours[0]))),
            }
        }
        Ok(())
    }

    /// Tells whether there were any.
    fn remove_from(&self, root: &CstObject) -> bool {
        let events = root.object_value(HOOKS).map(|it| it.properties());
        let mut has_removed = false;
        for event in events.unwrap_or_default() {
            if let Some(entries) = event.array_value()
                && self.among(&entries).map(CstNode::remove).count() > 0
            {
                has_removed = true;
                if entries.elements().is_empty() {
                    event.remove();
                }
            }
        }
        has_removed
    }

    fn among(&self, entries: &CstArray) -> impl Iterator<Item = CstNode> {
        let is_ours = |it: Value| is_our_hook(self.host, &it);
        let nodes = entries.elements().into_iter();
        nodes.filter(move |node| node.to_serde_value().is_some_and(is_ours))
    }
}

fn arguments(host: Host) -> String {
    format!(" hook --host {}", host.id())
}

/// `entry` is a hook or a group of hooks. A group that the user has added to is theirs.
pub fn is_our_hook(host: Host, entry: &Value) -> bool {
    let hook = match entry[HOOKS].as_array().map(Vec::as_slice) {
        Some([hook]) => hook,
        Some(_) => return false,
        None => entry,
    };
    let command = hook["command"].as_str().unwrap_or_default();
    let command = command.trim_end_matches(" || true");
    (command.trim_end_matches(" --project")).ends_with(&arguments(host))
}

/// An entry under `mcpServers`.
pub struct Server {
    binary: String,
    /// What it holds beside its command.
    rest: Map<String, Value>,
}

impl Server {
    pub fn new(binary: &Binary) -> Self {
        Self {
            binary: binary.path.clone(),
            rest: Map::from_iter([("args".into(), json!(["mcp"]))]),
        }
    }

    pub fn with(mut self, name: &str, value: Value) -> Self {
        self.rest.insert(name.into(), value);
        self
    }

    fn ours_in(&self, servers: &CstObject) -> Option<CstObject> {
        servers.object_value(SERVER).filter(|server| {
            let server = server.to_serde_value().unwrap_or_default();
            is_our_program(server["command"].as_str().unwrap_or_default(), &self.binary)
        })
    }

    fn add_to(&self, root: &CstObject) -> Result<()> {
        let (servers, command) = (json::section(root, SERVERS)?, json!(self.binary));
        if let Some(server) = self.ours_in(&servers) {
            // The user may have tuned the rest.
            json::set(&server, "command", &command);
            return Ok(());
        }
        ensure!(
            servers.get(SERVER).is_none(),
            "another MCP server is already named `{SERVER}`"
        );
        let fields = [("command".into(), command)].into_iter();
        json::set(&servers, SERVER, &fields.chain(self.rest.clone()).collect());
        Ok(())
    }

    /// Tells whether it was there.
    fn remove_from(&self, root: &CstObject) -> bool {
        let servers = root.object_value(SERVERS);
        servers.is_some_and(|it| self.ours_in(&it).is_some() && json::remove(&it, SERVER))
    }
}
