//! Setup and upkeep, the hosts' wire formats, and the real hosts.

mod config;
mod doctor;
mod editors;
mod install;
mod login;
pub mod player;
mod real_claude;
mod real_codex;
pub mod real_copilot;
pub mod real_gemini;
mod real_opencode;
pub mod real_pi;
mod recorded;
mod release;
pub mod rig;
mod rows;
mod scenario;
mod setup;
mod unknown;
mod upgrade;
mod wire;
mod wrapped;

use std::os::unix::fs::symlink;
use std::{env, fs};

use serde_json::Value;

use crate::support::sandbox::Sandbox;

/// A sandbox that can find no host on PATH and no credential store on the session bus.
fn without_hosts() -> Sandbox {
    let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    let bin = sandbox.home.join("bin");
    fs::create_dir(&bin).unwrap();
    let mut gits = env::split_paths(&sandbox.env["PATH"]).map(|dir| dir.join("git"));
    symlink(gits.find(|git| git.is_file()).unwrap(), bin.join("git")).unwrap();
    let no_bus = format!("unix:path={}/no-bus", sandbox.home.display());
    sandbox.set("PATH", bin.display());
    sandbox.set("DBUS_SESSION_BUS_ADDRESS", no_bus);
    sandbox
}

/// The codes of `doctor`'s checks on `subject`, between spaces.
fn doctor_codes(sandbox: &Sandbox, subject: &str) -> String {
    let report: Value = serde_json::from_slice(&sandbox.run(&["doctor", "--json"]).stdout).unwrap();
    let checks = report["checks"].as_array().unwrap().iter();
    let codes = checks.filter(|check| check["id"] == subject).map(|check| {
        assert_eq!(check["remedy"].is_string(), check["status"] != "OK");
        check["code"].as_str().unwrap()
    });
    codes.collect::<Vec<_>>().join(" ")
}
