//! Where each host keeps its configuration, and what we put there.

mod claude_code;
mod codex;
mod codex_trust;
mod copilot;
mod cursor;
mod entries;
mod gemini;
mod opencode;
mod pi;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;

use super::config_file::Edit;
use super::folder::Folder;
use super::{Binary, Check, assets, json};
use crate::hosts::{Host, Version};
use crate::platform::{self, bounded};

const INSTALLERS: [Installer; Host::ALL.len()] = [
    claude_code::INSTALLER,
    codex::INSTALLER,
    opencode::INSTALLER,
    copilot::INSTALLER,
    gemini::INSTALLER,
    pi::INSTALLER,
    cursor::INSTALLER,
];

/// What the hosts call our MCP server.
const SERVER: &str = "jev";
/// What it reads from the environment. Some hosts pass on only what they are told to.
const SERVER_VARIABLES: &str = "TYPESAFE_API_KEY JEV_API_KEY JEV_KEY_FILE \
    JEV_LENS JEV_LENS_JUDGE JEV_LENS_DIR TYPESAFE_BASE_URL JEV_LENS_BASE_URL \
    TYPESAFE_DEFAULT_MODEL JEV_MODEL JEV_LENS_MODEL JEV_TIMEOUT_MS JEV_MAX_RETRIES \
    JEV_MAX_CONCURRENCY JEV_AUTO_THRESHOLD JEV_REVIEW_THRESHOLD \
    XDG_CONFIG_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS \
    HTTPS_PROXY https_proxy NO_PROXY no_proxy SSL_CERT_FILE SSL_CERT_DIR";
const VERSION_PATIENCE: Duration = Duration::from_secs(20);

pub struct Installer {
    host: Host,
    /// Given the host's configuration directory, and whether that is a repository's.
    layout: fn(&Path, bool, &Binary) -> Layout,
}

pub struct Layout {
    pub folders: Vec<Folder>,
    pub edits: Vec<Edit>,
    pub next_step: &'static str,
    /// Given the configuration directory and the current repository, finds what keeps our hooks
    /// from running.
    pub obstacle: fn(&Path, Option<&Path>) -> Option<Check>,
    /// Given the configuration directory, removes what the host has itself recorded about us.
    pub remove_traces: fn(&Path) -> Result<()>,
}

/// The configuration directory for the repository at `project` or else for all, and what goes there.
pub fn layout(host: Host, project: Option<&Path>, binary: &Binary) -> (PathBuf, Layout) {
    let dir = project.map_or_else(|| host.config_dir(), |root| root.join(host.project_folder));
    let installer = INSTALLERS.iter().find(|it| it.host == host);
    let installer = installer.expect("every host has an installer");
    let layout = (installer.layout)(&dir, project.is_some(), binary);
    (dir, layout)
}

/// Whether the host is on PATH or has been used here.
pub fn is_present(host: Host) -> bool {
    host.config_dir().join(host.sign_of_use).exists()
        || platform::find_program(host.program).is_some()
}

/// What is wrong with the release of `host` that is on PATH, if anything.
pub fn check_version(host: Host) -> Option<Check> {
    let (least, name) = (host.least_version?, host.name());
    let mut command = Command::new(platform::find_program(host.program)?);
    // Away from the repository, whose files a host may read as it starts.
    command.arg("--version").current_dir("/");
    let printed = bounded::run(&mut command, "", Instant::now() + VERSION_PATIENCE);
    match Version::find_in(&printed.unwrap_or_default()) {
        Some(version) if version >= least => None,
        Some(version) => Some(Check::fail(
            "HOST_TOO_OLD",
            format!("{name} {version} does not load our hooks"),
            format!("upgrade {name} to {least} or later"),
        )),
        None => Some(Check::warn(
            "VERSION_UNKNOWN",
            format!("`{} --version` gave no version", host.program),
            format!("make sure that {name} is {least} or later"),
        )),
    }
}

/// Most hosts search `skills/` at any depth, so ours need not mix with the user's.
fn skills_folder(config_dir: &Path, binary: &Binary) -> Folder {
    Folder {
        path: config_dir.join("skills/jev-lens"),
        summary: "the skills",
        files: assets::skills(binary),
    }
}

/// Whether `command` is `binary`, or what an earlier `setup` called.
fn is_our_program(command: &str, binary: &str) -> bool {
    let name = command.rsplit('/').next().unwrap_or(command);
    command == binary || name.starts_with("jev-lens")
}

/// The settings file of `host` that decides the setting at `pointer`, if that is `wanted`. The first
/// that has it does: the repository's local one, its shared one, then the user's.
fn deciding_file(
    host: Host,
    root: Option<&Path>,
    pointer: &str,
    wanted: impl Fn(&Value) -> bool,
) -> Option<PathBuf> {
    let names = host.settings_files.iter().rev();
    let in_project = names.filter_map(|name| Some(root?.join(host.project_folder).join(name)));
    let mut paths = in_project.chain([host.config_dir().join("settings.json")]);
    let found = |path: PathBuf| Some((json::read(&path).pointer(pointer)?.clone(), path));
    let (value, path) = paths.find_map(found)?;
    wanted(&value).then_some(path)
}

/// The obstacle of a host that has the setting `disableAllHooks`.
fn all_hooks_disabled(host: Host, root: Option<&Path>) -> Option<Check> {
    let path = deciding_file(host, root, "/disableAllHooks", |it| *it == true)?;
    let message = format!("`disableAllHooks` is set in {}", path.display());
    Some(Check::warn("DISABLED", message, "remove that setting"))
}
