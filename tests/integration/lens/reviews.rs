//! Marking work reviewed, and dismissing it.

use std::fs;

use serde_json::json;

use super::{level, module_with, project, size};
use crate::support::agent::{Agent, paths, row};

#[test]
fn a_review_accepts_what_was_shown_and_no_more() {
    for command in [&["reviewed"][..], &["judge", "--reviewed"]] {
        let (sandbox, _fake) = project();
        let agent = Agent::start(&sandbox, "s");
        let shown = agent.turn("change a", || {
            agent.write("app.py", module_with(&[("a = 1", "a = 0")]))
        });
        agent.prompt("change j");
        sandbox.write(
            "app.py",
            module_with(&[("a = 1", "a = 0"), ("j = 10", "j = DANGER")]),
        );
        sandbox.stdout(command);
        let state = sandbox.projection("state.json");
        assert_eq!(
            (&state["baseline"], &state["reviewed_id"]),
            (&shown["tree"], &shown["id"])
        );
        assert_eq!(sandbox.projection("verdict.json")["reviewed"], true);
        agent.stop();
        let rest = sandbox.verdict();
        assert_eq!((level(&rest), size(&rest, "app.py")), ("look", (1, 1)));
    }
}

#[test]
fn after_a_files_review_only_its_later_changes_are_pending() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    let first = agent.turn("change two files", || {
        agent.write("app.py", module_with(&[("a = 1", "a = DANGER")]));
        agent.write("sub/calm.py", "c = 1\n");
    });
    sandbox.stdout(&["reviewed", "../app.py", "--cwd", "sub"]);
    let rest = sandbox.verdict();
    assert_eq!((level(&rest), paths(&rest)), ("ok", vec!["sub/calm.py"]));
    assert_eq!(
        agent.turn("just talk", || {})["alert_revision"],
        first["alert_revision"]
    );

    let later = agent.turn("change j", || {
        agent.write(
            "app.py",
            module_with(&[("a = 1", "a = DANGER"), ("j = 10", "j = 0")]),
        )
    });
    assert_eq!((level(&later), size(&later, "app.py")), ("ok", (1, 1)));
    sandbox.stdout(&["reviewed", "app.py"]);
    sandbox.stdout(&["reviewed", "sub/calm.py"]);
    assert!(sandbox.verdict().is_null());
    assert!(sandbox.json(&["judge", "--force"]).is_null());
}

#[test]
fn a_review_does_not_accept_a_file_that_was_stashed_out_of_sight() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("change two files", || {
        agent.write("app.py", "DANGER = 1\n");
        agent.write("calm.py", "c = 1\n");
    });
    sandbox.git(&["stash", "-q"]);
    assert_eq!(paths(&sandbox.verdict()), ["calm.py"]);
    sandbox.stdout(&["reviewed"]);
    sandbox.git(&["stash", "pop", "-q"]);
    assert_eq!(paths(&agent.turn("anything else", || {})), ["app.py"]);
}

#[test]
fn a_review_of_an_older_verdict_or_an_unlisted_file_is_refused() {
    let (sandbox, _fake) = project();
    Agent::start(&sandbox, "s").turn("add a file", || sandbox.write("new.py", "n = 1\n"));
    for (args, cause) in [
        (&["reviewed", "--verdict", "0123"][..], "newer verdict"),
        (&["dismiss", "--verdict", "0123"], "newer verdict"),
        (&["reviewed", "app.py"], "not in the verdict"),
    ] {
        let output = sandbox.run(args);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause));
    }
    assert_eq!(paths(&sandbox.verdict()), ["new.py"]);
}

#[test]
fn the_agent_cannot_clear_its_own_work() {
    let (mut sandbox, _fake) = project();
    Agent::start(&sandbox, "s").turn("add a file", || sandbox.write("new.py", "DANGER = 1\n"));
    sandbox.set("CLAUDE_CODE_CHILD_SESSION", 1);
    for command in [&["reviewed"][..], &["judge", "--reviewed"], &["dismiss"]] {
        assert_eq!(sandbox.run(command).status.code(), Some(2));
    }
    assert_eq!(row(&sandbox.verdict(), "new.py")["dismissed"], false);
}

#[test]
fn an_editors_direct_edit_of_the_state_is_a_review() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    let mut shown = agent.turn("add a file", || agent.write("first.py", "f = DANGER\n"));
    agent.turn("add another", || agent.write("second.py", "s = DANGER\n"));

    // The editor still has the first verdict, and writes it back over the second.
    let mut state = sandbox.projection("state.json");
    (state["baseline"], state["reviewed_id"]) = (shown["tree"].clone(), shown["id"].clone());
    (state["baseline_reason"], state["baseline_at"]) =
        (json!("reviewed"), json!("2026-01-01T00:00:00Z"));
    shown["reviewed"] = true.into();
    fs::write(sandbox.repo_data().join("state.json"), state.to_string()).unwrap();
    fs::write(sandbox.repo_data().join("verdict.json"), shown.to_string()).unwrap();

    assert_eq!(paths(&sandbox.verdict()), ["second.py"]);
    assert_eq!(sandbox.projection("verdict.json")["reviewed"], false);
    assert_eq!(paths(&agent.turn("just talk", || {})), ["second.py"]);
    assert_eq!(
        sandbox
            .events()
            .iter()
            .filter(|event| event["type"] == "reviewed")
            .count(),
        1
    );
}

#[test]
fn a_dismissed_file_comes_back_when_it_changes() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("add a file", || agent.write("new.py", "DANGER = 1\n"));
    sandbox.stdout(&["dismiss"]);
    assert_eq!(
        row(
            &agent.turn("add another", || agent.write("calm.py", "c = 1\n")),
            "new.py"
        )["dismissed"],
        true
    );
    assert_eq!(
        row(
            &agent.turn("change it", || agent.write("new.py", "DANGER = 2\n")),
            "new.py"
        )["dismissed"],
        false
    );
}
