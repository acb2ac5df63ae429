//! Sending findings back: `send`, proposals and `delivery: agent`.

mod automatic;
mod proposals;
pub mod real_hosts;
mod send;

use std::os::unix::fs::{PermissionsExt, symlink};
use std::{env, fs};

use serde_json::Value;

use crate::support::agent::{Agent, eventually};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::{Sandbox, stdout_of};

pub const RULES: &str = "## API\n\nseverity: error\n\n### Rule\n\nHandlers run no SQL.\n\n\
                     ### Violation\n\nA handler runs a query.\n";
const USER_CONFIG: &str = "../.config/jev-lens/config.yaml";
const PROPOSE: &str = "remediation:\n  enabled: true\n";
const DELIVER: &str = "remediation:\n  enabled: true\n  delivery: agent\n";
const VETO: &str = "version: 1\nremediation:\n  auto_propose: false\n";
const TASK: &str = "Show a total on each order";
const STRATEGY: &str = "Move the query into the store.";
/// Opens every correction.
const OPENING: &str = "Findings of jev-lens";

/// Fails the rule on an added `query(`, and takes every candidate for debris.
fn judge() -> FakeJev {
    FakeJev::with(|request, id| {
        let breaks_rule = id.starts_with("API") && request["state"].to_string().contains("+query(");
        let is_debris = id
            .strip_prefix('d')
            .is_some_and(|n| n.parse::<u32>().is_ok());
        if breaks_rule || is_debris { 0.95 } else { 0.02 }
    })
}

fn repository(jev: &FakeJev) -> Sandbox {
    let mut sandbox = Sandbox::with_files(&[(".jev/rules.md", RULES), ("app.py", "x = 1\n")]);
    sandbox.use_jev(jev);
    sandbox
}

fn project(jev: &FakeJev) -> Sandbox {
    let sandbox = with_own_path(repository(jev));
    mock_host(&sandbox, &format!("echo '{STRATEGY}'"));
    sandbox
}

/// The only host and clipboard on its PATH are the test's own.
pub fn with_own_path(mut sandbox: Sandbox) -> Sandbox {
    let bin = sandbox.home.join("bin");
    fs::create_dir(&bin).unwrap();
    for name in ["git", "cat", "env", "ps", "sh", "sleep", "tmux"] {
        let mut places = env::split_paths(&sandbox.env["PATH"]).map(|dir| dir.join(name));
        symlink(places.find(|path| path.is_file()).unwrap(), bin.join(name)).unwrap();
    }
    sandbox.set("PATH", bin.display());
    sandbox
}

fn mock(sandbox: &Sandbox, program: &str, script: &str) {
    let path = sandbox.home.join("bin").join(program);
    fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// This `claude` notes each call.
pub fn mock_host(sandbox: &Sandbox, answer: &str) {
    let notes = r#"echo "$*" >> "$HOME/calls"; env > "$HOME/env"; cat > "$HOME/prompt""#;
    mock(sandbox, "claude", &format!("{notes}\n{answer}"));
}

pub fn host_calls(sandbox: &Sandbox) -> usize {
    let calls = fs::read_to_string(sandbox.home.join("calls"));
    calls.unwrap_or_default().lines().count()
}

/// Remediation goes on after the verdict, so only the worker's exit shows that it is over.
pub fn await_workers(sandbox: &Sandbox) {
    let worker = format!("worker --cwd {}", sandbox.repo.display());
    eventually("the workers have ended", || {
        let listing = sandbox.command("ps").args(["axww", "-o", "args"]).output();
        !stdout_of(listing.unwrap()).contains(&worker)
    });
}

/// Plays a turn to its very end. Returns the reply to its prompt.
fn turn(sandbox: &Sandbox, agent: &Agent<'_>, files: &[(&str, &str)]) -> Value {
    let reply = agent.prompt(TASK);
    for (path, content) in files {
        agent.write(path, content);
    }
    agent.stop();
    await_workers(sandbox);
    reply
}

/// A new session, whose first turn breaks the rule.
fn break_rule(sandbox: &Sandbox) -> Agent<'_> {
    let agent = Agent::start(sandbox, "session");
    turn(sandbox, &agent, &[("app.py", "query(1)\n")]);
    agent
}

/// What a reply to a prompt tells the agent.
fn told(reply: &Value) -> &str {
    let context = &reply["hookSpecificOutput"]["additionalContext"];
    context.as_str().unwrap_or_default()
}

fn made_up_token() -> String {
    format!("ghp_{}", "a1B2c3D4e5F6".repeat(3))
}
