//! Who clears work, and where: the table in `docs/internals/tracking.md`, row by row.

mod asked;
mod discarded;
mod model;
mod persons;
mod pull_requests;
mod real_claude;
mod register;
mod status;
mod worktrees;

use serde_json::{Value, json};

use crate::support::agent::{Agent, paths};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

const RISK: &str = "echo 'x = DANGER' >> app.py";

/// A project with an `origin`, judged by a fake that flags whatever says DANGER.
fn project() -> (Sandbox, FakeJev) {
    let fake = FakeJev::reviewer();
    let mut sandbox = Sandbox::with_files(&[("app.py", "a = 1\n"), ("util.py", "u = 1\n")]);
    sandbox.use_jev(&fake);
    sandbox.sh("git init -q --bare ../origin.git; git remote add origin ../origin.git; git push -qu origin main");
    (sandbox, fake)
}

/// A session in a new worktree beside the project, on a branch of the same name.
fn agent_in<'a>(sandbox: &'a Sandbox, name: &str) -> Agent<'a> {
    sandbox.git(&["worktree", "add", "-q", &format!("../{name}")]);
    let mut agent = Agent::unannounced(sandbox, name);
    agent.cwd = sandbox.home.join(name);
    agent.hook("SessionStart", json!({ "source": "startup" }));
    agent
}

/// A turn that runs `script` with no tool hook, and its verdict in the agent's own folder.
#[track_caller]
fn turn(sandbox: &Sandbox, agent: &Agent<'_>, prompt: &str, script: &str) -> Value {
    agent.prompt(prompt);
    sandbox.sh(&format!("cd {}; {script}", agent.cwd.display()));
    agent.stop();
    sandbox.json(&["show", "--wait", "--cwd", agent.cwd.to_str().unwrap()])
}

/// Tells the hooks of `command` without running it.
fn report(agent: &Agent<'_>, command: &str) {
    for event in ["PreToolUse", "PostToolUse"] {
        agent.hook(
            event,
            json!({ "tool_name": "Bash", "tool_input": { "command": command } }),
        );
    }
}

/// What `jev-lens` finds pending in the project now.
fn pending(sandbox: &Sandbox) -> Vec<String> {
    paths(&sandbox.json(&["judge"]))
        .into_iter()
        .map(str::to_owned)
        .collect()
}

fn level(verdict: &Value) -> &str {
    verdict["look"]["verdict"].as_str().unwrap_or("none")
}

/// The reason that `why` gives for the latest acceptance.
fn accepted_for(sandbox: &Sandbox) -> Value {
    sandbox.json(&["why"])["acceptances"][0]["facts"]["reason"].clone()
}
