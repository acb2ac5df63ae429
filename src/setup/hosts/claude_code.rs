//! Claude Code: a local marketplace that holds the plugin, and two settings that point to it.
//!
//! Claude Code installs the plugin from those settings when it next starts. `claude plugin install`
//! would do the same, but it reformats the settings and needs `claude` on PATH.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Installer, Layout, all_hooks_disabled, deciding_file};
use crate::hosts::claude_code::HOST;
use crate::setup::config_file::{self, Edit, Entries};
use crate::setup::folder::Folder;
use crate::setup::{Binary, Check, assets, json};

const MARKETPLACE: &str = "jev-lens";
const PLUGIN: &str = "jev-lens@jev-lens";

pub const INSTALLER: Installer = Installer { host: HOST, layout };

fn layout(config_dir: &Path, in_project: bool, binary: &Binary) -> Layout {
    // The local settings are the ones that are not committed, and the path is this machine's.
    let settings = if in_project {
        "settings.local.json"
    } else {
        "settings.json"
    };
    // Claude Code knows a marketplace by its name, so all targets share one.
    let marketplace = HOST.config_dir().join("jev-lens-plugin");
    let mut files = assets::files("claude-code", binary);
    for (path, _) in &mut files {
        *path = Path::new("integrations/claude-code").join(&path);
    }
    files.push((
        ".claude-plugin/marketplace.json".into(),
        assets::MARKETPLACE.into(),
    ));
    Layout {
        edits: vec![Edit {
            path: config_dir.join(settings),
            summary: "the plugin and its marketplace",
            entries: Box::new(Settings::new(&marketplace)),
        }],
        folders: vec![Folder {
            path: marketplace,
            summary: "the plugin: hooks, commands, skills, MCP server",
            files,
        }],
        next_step: "restart Claude Code",
        obstacle,
        remove_traces,
    }
}

/// Our settings, as (section, name, value).
struct Settings([(&'static str, &'static str, Value); 2]);

impl Settings {
    fn new(marketplace: &Path) -> Self {
        let source = json!({"source": "directory", "path": marketplace.to_string_lossy()});
        Self([
            (
                "extraKnownMarketplaces",
                MARKETPLACE,
                json!({"source": source}),
            ),
            ("enabledPlugins", PLUGIN, json!(true)),
        ])
    }
}

impl Entries for Settings {
    fn add_to(&self, text: &str) -> Result<String> {
        json::edit(text, |root| {
            for (section, name, value) in &self.0 {
                json::set(&json::section(root, section)?, name, value);
            }
            Ok(())
        })
    }

    fn remove_from(&self, text: &str) -> Result<String> {
        json::edit(text, |root| {
            for (section, name, _) in &self.0 {
                if let Some(object) = root.object_value(section)
                    && json::remove(&object, name)
                {
                    json::prune(root, section);
                }
            }
            Ok(())
        })
    }
}

fn obstacle(_: &Path, root: Option<&Path>) -> Option<Check> {
    if let Some(check) = all_hooks_disabled(HOST, root) {
        return Some(check);
    }
    let path = deciding_file(HOST, root, &format!("/enabledPlugins/{PLUGIN}"), |it| {
        *it == false
    })?;
    let remedy = format!("run `claude plugin enable {PLUGIN}`");
    let message = format!("the plugin is disabled in {}", path.display());
    Some(Check::warn("DISABLED", message, remedy))
}

/// Without this, `/plugin` would go on listing a marketplace whose folder is gone.
fn remove_traces(_: &Path) -> Result<()> {
    let plugins = HOST.config_dir().join("plugins");
    for (file, section, name) in [
        ("known_marketplaces.json", None, MARKETPLACE),
        ("installed_plugins.json", Some("plugins"), PLUGIN),
    ] {
        config_file::rewrite(&plugins.join(file), |text| {
            json::edit(text, |root| {
                let object = section.map_or(Some(root.clone()), |name| root.object_value(name));
                if let Some(object) = object {
                    json::remove(&object, name);
                }
                Ok(())
            })
        })?;
    }
    // Neither exists if Claude Code has not been started since `setup`.
    let _ = fs::remove_dir_all(plugins.join("cache").join(MARKETPLACE));
    let _ = fs::remove_dir(plugins.join("data").join(PLUGIN.replace('@', "-")));
    Ok(())
}
