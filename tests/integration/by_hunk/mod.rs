//! Keeping, reverting and commenting on an agent's work, hunk by hunk.

mod keep;
mod notes;
mod property;
mod real_claude;
mod revert;
pub mod turns;
mod undo;

use serde_json::Value;

use crate::support::agent::{Agent, eventually, row};
use crate::support::sandbox::{Sandbox, stdout_of};

pub const FILE: &str = "src/list.txt";

/// Thirty numbered lines, with those in `changed` in capitals. Each of those is a hunk.
pub fn lines(changed: &[usize]) -> String {
    let line = |n| match changed.contains(&n) {
        true => format!("LINE {n}\n"),
        false => format!("line {n}\n"),
    };
    (1..=30).map(line).collect()
}

pub fn sandbox() -> Sandbox {
    Sandbox::with_files(&[(FILE, &lines(&[])), ("other.txt", "one\n")])
}

/// A session that has changed lines 5, 15 and 25.
pub fn after_a_turn(sandbox: &Sandbox) -> Agent<'_> {
    let agent = Agent::start(sandbox, "s");
    agent.turn("put some lines in capitals", || {
        agent.write(FILE, lines(&[5, 15, 25]))
    });
    agent
}

/// The file as the baseline now has it.
pub fn accepted(sandbox: &Sandbox) -> String {
    let state = sandbox.projection("state.json");
    let mut git = sandbox.command("git");
    git.env(
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        sandbox.repo_data().join("objects"),
    );
    let file = format!("{}:{FILE}", state["baseline"].as_str().unwrap());
    stdout_of(git.args(["show", &file]).output().unwrap())
}

/// For a surface, which moves the baseline a moment after it shows the verdict.
#[track_caller]
pub fn await_accepted(sandbox: &Sandbox, changed: &[usize]) {
    eventually(&format!("lines {changed:?} are accepted"), || {
        accepted(sandbox) == lines(changed)
    });
}

/// The first line of each hunk that is still to be read.
pub fn open_hunks(verdict: &Value, path: &str) -> Vec<u64> {
    let hunks = row(verdict, path)["hunks"].as_array().unwrap().iter();
    hunks
        .filter(|it| it["kept"] != true)
        .map(|it| it["line"].as_u64().unwrap())
        .collect()
}

/// Runs a command that must fail with `words`, and leave the working tree as it was.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, args: &[&str], words: &str) {
    let tree = || sandbox.sh("find . -name .git -prune -o -type f -print | sort | xargs cksum");
    let (before, output) = (tree(), sandbox.run(args));
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && said.contains(words),
        "{output:?}"
    );
    assert_eq!(tree(), before);
}

/// What the agent is given with its next prompt.
fn told(agent: &Agent<'_>) -> String {
    let reply = agent.prompt("go on");
    reply["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}
