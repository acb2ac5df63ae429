//! pi: the bridge extension. It registers the skills and the MCP server itself, so no file of the
//! user's is edited.

use std::path::Path;

use super::{Installer, Layout};
use crate::hosts::pi::HOST;
use crate::setup::folder::Folder;
use crate::setup::{Binary, assets};

pub const INSTALLER: Installer = Installer { host: HOST, layout };

fn layout(config_dir: &Path, in_project: bool, binary: &Binary) -> Layout {
    // In pi's own `skills`, the `.gitignore` that marks a folder as ours would hide them.
    let skills = assets::skills(binary).into_iter();
    let mut files = assets::bridge(HOST, binary);
    files.extend(skills.map(|(path, text)| (Path::new("skills").join(path), text)));
    Layout {
        folders: vec![Folder {
            path: config_dir.join("extensions/jev-lens"),
            summary: "the extension: hooks, notices, commands, skills, MCP server",
            files,
        }],
        edits: Vec::new(),
        next_step: match in_project {
            true => "restart pi, and trust this project when it asks",
            false => "restart pi",
        },
        obstacle: |_, _| None,
        remove_traces: |_| Ok(()),
    }
}
