//! The verdict inside the agent's window, in a status bar, and beside jev-gates.

use std::path::Path;

use serde_json::{Value, json};

use super::project;
use crate::support::agent::{Agent, eventually, paths};
use crate::support::sandbox::{Sandbox, stdout_of};

#[test]
fn the_person_is_told_once_when_the_verdict_lands() {
    let (sandbox, _fake) = project();
    let agent = Agent::unannounced(&sandbox, "s");
    let started = agent.hook("SessionStart", json!({ "source": "startup" }));
    let watched = started["hookSpecificOutput"]["watchPaths"][0]
        .as_str()
        .unwrap();
    assert!(Path::new(watched).parent().unwrap().is_dir());
    agent.turn("add a file", || agent.write("new.py", "DANGER = 1\n"));
    let changed = || agent.hook("FileChanged", json!({ "file_path": watched }));
    assert_eq!(
        changed(),
        json!({ "systemMessage": "jev-lens: look at new.py" })
    );
    agent.turn("just talk", || {});
    assert_eq!(changed(), Value::Null);
}

#[test]
fn shadow_mode_writes_the_verdict_and_says_nothing() {
    let (mut sandbox, _fake) = project();
    sandbox.set("JEV_LENS", "shadow");
    let agent = Agent::unannounced(&sandbox, "s");
    assert!(agent.hook("SessionStart", json!({})).is_null());
    assert_eq!(
        agent.turn("add a file", || agent.write("new.py", "DANGER = 1\n"))["mode"],
        "shadow"
    );
    assert!(agent.hook("FileChanged", json!({})).is_null());
    assert_eq!(sandbox.stdout(&["statusline"]), "");
}

#[test]
fn slash_commands_are_answered_by_the_hook_and_open_no_turn() {
    let (mut sandbox, _fake) = project();
    Agent::start(&sandbox, "s").turn("add two files", || {
        ["a b.py", "c.py"]
            .iter()
            .for_each(|name| sandbox.write(name, format!("DANGER = '{name}'\n")))
    });
    sandbox.set("CLAUDECODE", 1);
    let agent = Agent::unannounced(&sandbox, "s");
    let command = |name: &str, arguments: &str| {
        agent.prompt(&format!("/{name} {arguments}"));
        let reply = agent.hook(
            "UserPromptExpansion",
            json!({ "command_name": name, "command_args": arguments }),
        );
        assert_eq!(reply["decision"], "block");
        reply["reason"].as_str().unwrap().to_owned()
    };
    let shown = command("jev-lens:verdict", "");
    assert!(shown.contains("a b.py") && !shown.contains('\u{1b}'));
    assert!(command("jev-lens:reviewed", "'a b.py'").contains("1 still pending"));
    assert_eq!(paths(&sandbox.verdict()), ["c.py"]);
    sandbox.commit("the person's");
    assert!(sandbox.verdict().is_null());
}

#[test]
fn the_status_line_shows_the_pending_verdict_of_the_hosts_directory() {
    let (sandbox, _fake) = project();
    assert_eq!(sandbox.stdout(&["statusline"]), "");
    Agent::start(&sandbox, "s").turn("add a file", || sandbox.write("new.py", "DANGER = 1\n"));
    let state = sandbox.home.join("status.json");
    sandbox.write(
        &state,
        json!({ "workspace": { "current_dir": sandbox.repo } }).to_string(),
    );
    let mut from_elsewhere = sandbox.command(crate::support::sandbox::BINARY);
    from_elsewhere
        .arg("statusline")
        .current_dir(&sandbox.home)
        .stdin(std::fs::File::open(state).unwrap());
    assert_eq!(
        stdout_of(from_elsewhere.output().unwrap()),
        "jev-lens: look at new.py\n"
    );
    sandbox.stdout(&["reviewed"]);
    assert_eq!(sandbox.stdout(&["statusline"]), "");
}

fn write_proof(sandbox: &Sandbox, judged_at: &str) {
    let row = |file: &str, risk: f64, proof: f64| json!({ "file": file, "line": 4, "kind": "branch", "summary": "changed", "risk": risk, "proof": proof });
    let scored = [
        row("new.py", 0.9, 0.1),
        row("proven.py", 0.9, 0.8),
        row("safe.py", 0.2, 0.0),
    ];
    let proof = json!({ "repo": sandbox.repo, "judged_at": judged_at, "session_id": "s", "decision": "block", "scored": scored });
    let key = sandbox
        .repo_data()
        .file_name()
        .unwrap()
        .to_str()
        .unwrap()
        .to_owned();
    sandbox.write(
        sandbox
            .home
            .join(format!(".claude/jev-gates/proof/{key}.json")),
        proof.to_string(),
    );
}

#[test]
fn a_late_proof_joins_a_verdict_that_did_not_wait_for_it() {
    let (mut sandbox, _fake) = project();
    sandbox.set("JEV_LENS_PROOF_WAIT_MS", 60_000);
    write_proof(&sandbox, "2020-01-01T00:00:00.000Z");
    let first =
        Agent::start(&sandbox, "s").turn("add a file", || sandbox.write("new.py", "n = 1\n"));
    assert_eq!(first["unverified"], json!([]));

    write_proof(&sandbox, &jiff::Timestamp::now().to_string());
    eventually("the proof is copied", || {
        sandbox.projection("verdict.json")["unverified"] != json!([])
    });
    let second = sandbox.verdict();
    assert_eq!(
        second["unverified"],
        json!([{ "file": "new.py", "line": 4, "kind": "branch", "summary": "changed", "p_risk": 0.9, "p_evidence": 0.1 }])
    );
    assert_eq!(second["id"], first["id"]);
    assert!(second["alert_revision"].as_u64() > first["alert_revision"].as_u64());
}
