//! The files under `integrations/` and `editors/`, embedded so that `setup` needs no checkout.

use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};
use serde_json::Value;

use super::Binary;
use crate::hosts::Host;

static INTEGRATIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/integrations");
static EXTENSION: Dir = include_dir!("$CARGO_MANIFEST_DIR/editors/vscode");

pub const MARKETPLACE: &str = include_str!("../../.claude-plugin/marketplace.json");

pub type Files = Vec<(PathBuf, String)>;

/// The files under `integrations/<folder>`, by their paths below it, made to call `binary`.
pub fn files(folder: &str, binary: &Binary) -> Files {
    below(&INTEGRATIONS, folder, Some(binary))
}

/// The files of a host's bridge, with those that all bridges share.
pub fn bridge(host: Host, binary: &Binary) -> Files {
    [files(host.id(), binary), files("bridge", binary)].concat()
}

/// The text of a host's `hooks.json`.
pub fn hooks(host: Host, binary: &Binary) -> String {
    let mut files = files(host.id(), binary).into_iter();
    let hooks = files.find(|(path, _)| path == Path::new("hooks.json"));
    hooks.expect("the host has command hooks").1
}

/// The files of the VS Code extension.
pub fn extension(binary: Option<&Binary>) -> Files {
    below(&EXTENSION, "", binary)
}

fn below(top: &Dir, folder: &str, binary: Option<&Binary>) -> Files {
    let mut files = Files::new();
    let mut entries: Vec<&DirEntry> = top.entries().iter().collect();
    while let Some(entry) = entries.pop() {
        entries.extend(entry.children());
        let text = entry.as_file().and_then(|file| file.contents_utf8());
        if let (Some(text), Ok(path)) = (text, entry.path().strip_prefix(folder)) {
            let named = binary.map(|binary| naming_binary(path, text, binary));
            files.push((path.to_owned(), named.unwrap_or_else(|| text.into())));
        }
    }
    files
}

/// The skills, which are the same for every host.
pub fn skills(binary: &Binary) -> Files {
    files("claude-code/skills", binary)
}

fn naming_binary(path: &Path, text: &str, binary: &Binary) -> String {
    if path.ends_with("SKILL.md") && !binary.on_path {
        let command = binary.shell_word();
        return format!(
            "{text}\nOn this machine `jev-lens` is not on PATH. Run it as `{command}`.\n"
        );
    }
    let quoted = Value::from(binary.path.as_str());
    let hook = Value::from(format!("{} hook", binary.shell_word())).to_string();
    let hook = hook.strip_suffix('"').unwrap_or(&hook);
    [
        (r#""command": "#, r#""jev-lens""#, quoted.to_string()),
        (r#""command": "#, r#""jev-lens hook"#, hook.to_owned()),
        ("BINARY = ", r#""jev-lens""#, quoted.to_string()),
    ]
    .iter()
    .fold(text.to_owned(), |text, (lead, bare, full)| {
        text.replace(&format!("{lead}{bare}"), &format!("{lead}{full}"))
    })
}
