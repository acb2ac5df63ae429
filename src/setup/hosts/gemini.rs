//! Gemini CLI: hooks and the MCP server in `settings.json`, and the skills.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::entries::{Hooks, InJson, Server};
use super::{Installer, Layout, SERVER_VARIABLES, deciding_file};
use crate::hosts::gemini::HOST;
use crate::setup::assets::{self, Files};
use crate::setup::config_file::Edit;
use crate::setup::folder::Folder;
use crate::setup::{Binary, Check};

pub const INSTALLER: Installer = Installer { host: HOST, layout };

fn layout(config_dir: &Path, in_project: bool, binary: &Binary) -> Layout {
    // It hides from a server whatever is named like a secret.
    let hidden = SERVER_VARIABLES.split(' ').filter(|it| it.contains("KEY"));
    let passed_on = hidden.map(|name| (name, format!("${name}"))).collect();
    Layout {
        folders: skill_folders(config_dir, binary),
        edits: vec![Edit {
            path: config_dir.join("settings.json"),
            summary: "the hooks and the MCP server",
            entries: Box::new(InJson {
                hooks: Some(Hooks::new(HOST, in_project, binary)),
                server: Some(Server::new(binary).with("env", passed_on)),
                is_settings: true,
            }),
        }],
        next_step: "restart Gemini CLI (it runs hooks only in a folder that you trust)",
        obstacle,
        remove_traces: |_| Ok(()),
    }
}

/// It looks for skills only one level down.
fn skill_folders(config_dir: &Path, binary: &Binary) -> Vec<Folder> {
    let mut skills: BTreeMap<PathBuf, Files> = BTreeMap::new();
    for (path, text) in assets::skills(binary) {
        let mut parts = path.iter();
        let name = format!(
            "skills/jev-lens-{}",
            parts.next().unwrap_or_default().display()
        );
        let files = skills.entry(config_dir.join(name)).or_default();
        files.push((parts.collect(), text));
    }
    let folder = |(path, files)| Folder {
        path,
        summary: "a skill",
        files,
    };
    skills.into_iter().map(folder).collect()
}

fn obstacle(_: &Path, root: Option<&Path>) -> Option<Check> {
    let lists_us = |names: &Value| {
        names
            .as_array()
            .is_some_and(|it| it.contains(&"jev-lens".into()))
    };
    let path = deciding_file(HOST, root, "/hooksConfig/enabled", |it| *it == false)
        .or_else(|| deciding_file(HOST, root, "/hooksConfig/disabled", lists_us))?;
    let message = format!("`hooksConfig` in {} turns our hooks off", path.display());
    Some(Check::warn("DISABLED", message, "remove that setting"))
}
