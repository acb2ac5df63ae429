//! What `judge`, `show` and `log` print and leave behind.

use std::fs;

use serde_json::json;

use super::{level, project, sent};
use crate::support::agent::{Agent, paths};

#[test]
fn the_verdict_is_aligned_with_a_reason_on_each_row_and_a_hint() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("add the cleanup job", || {
        agent.write("jobs/清理.py", "DANGER = 1\n");
        agent.write("util.py", "u = 2\n");
        agent.write(".env", "A=1\n");
        agent.write("Cargo.lock", "");
    });
    insta::assert_snapshot!(sandbox.stdout(&["show"]));
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let (mut sandbox, _fake) = project();
    sandbox.write("new.py", "n = 1\n");
    assert!(!sandbox.stdout(&[]).contains('\u{1b}'));
    assert!(
        sandbox
            .set("CLICOLOR_FORCE", 1)
            .stdout(&["show"])
            .contains('\u{1b}')
    );
    assert!(
        !sandbox
            .set("NO_COLOR", 1)
            .stdout(&["show"])
            .contains('\u{1b}')
    );
}

#[test]
fn the_exit_code_tells_green_from_the_rest_only_when_asked() {
    let (sandbox, _fake) = project();
    for (content, code) in [(None, 0), (Some("n = 1\n"), 0), (Some("DANGER = 1\n"), 1)] {
        content.inspect(|content| sandbox.write("new.py", content));
        for command in [
            &["--exit-code"][..],
            &["judge", "--exit-code"],
            &["show", "--exit-code"],
        ] {
            assert_eq!(
                sandbox.run(command).status.code(),
                Some(code),
                "{command:?}"
            );
        }
        assert!(sandbox.run(&["judge"]).status.success());
    }
}

#[test]
fn a_one_off_comparison_leaves_the_pending_verdict_alone() {
    let (sandbox, fake) = project();
    sandbox.write("old.py", "DANGER = 1\n");
    sandbox.commit("earlier");
    let pending =
        Agent::start(&sandbox, "s").turn("add a file", || sandbox.write("new.py", "n = 1\n"));
    let one_off = sandbox.json(&["judge", "--base", "HEAD~1", "--task", "ship the feature"]);
    assert_eq!(
        (level(&one_off), paths(&one_off)),
        ("look", vec!["new.py", "old.py"])
    );
    assert!(sent(&fake).contains("ship the feature"));
    assert_eq!(sandbox.projection("verdict.json"), pending);
    assert_eq!(
        sandbox.projection("state.json")["baseline"],
        pending["baseline"]
    );
}

#[test]
fn the_files_keep_their_documented_form() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("add a file", || agent.write("new.py", "DANGER = 1\n"));
    let pair = format!(
        "{}:{}",
        verdict["baseline"].as_str().unwrap(),
        verdict["tree"].as_str().unwrap()
    );
    assert_eq!(verdict["id"], jev_lens::text::digest(pair, 16));
    assert_eq!(
        verdict["baseline"],
        sandbox.git(&["rev-parse", "HEAD^{tree}"])
    );
    for (field, value) in [
        ("version", json!(1)),
        ("reason", json!("stop")),
        ("reviewed", json!(false)),
        ("stale", json!(false)),
    ] {
        assert_eq!(verdict[field], value);
    }
    // Lua would take a null in any of these for true, or fail on it.
    assert!(verdict["files"][0]["debris"].is_object() && verdict["summary"]["skipped"].is_array());
    assert!(verdict.get("notify_only").is_none() && verdict["session"].get("name").is_none());

    let state = sandbox.projection("state.json");
    assert_eq!(
        (&state["prompts"][0]["text"], &state["edits"][0]["tool"]),
        (&json!("add a file"), &json!("Write"))
    );
    assert_eq!(state["last_judged_tree"], verdict["tree"]);
    let log = fs::read_to_string(sandbox.data.join("decisions.log")).unwrap();
    let columns: Vec<&str> = log.lines().last().unwrap().split('\t').collect();
    let (root, id) = (
        sandbox.repo.to_str().unwrap(),
        verdict["id"].as_str().unwrap(),
    );
    assert_eq!(
        columns[1..11],
        [
            "judge",
            "active",
            "verdict",
            root,
            id,
            "look",
            "0.05",
            "1 files",
            "0 debris",
            "0 unverified"
        ]
    );
    assert_eq!(
        sandbox.projection("last-request.json")["requests"][0]["response"]["answers"]["look"]["noul"],
        0.95
    );
}

#[test]
fn the_log_has_one_numbered_event_a_line_with_its_text() {
    let (sandbox, _fake) = project();
    Agent::start(&sandbox, "s").turn("add a\u{1b}[2J file", || sandbox.write("new.py", "n = 1\n"));
    let events = sandbox.events();
    assert!(
        events
            .iter()
            .zip(1..)
            .all(|(event, seq)| event["seq"] == seq && event["ts"].is_string())
    );
    assert_eq!(
        events
            .iter()
            .find(|event| event["type"] == "prompt")
            .unwrap()["text"],
        "add a\u{1b}[2J file"
    );
    let text = sandbox.stdout(&["log"]);
    assert!(text.lines().count() == events.len() && text.contains("add a\\u{1b}[2J file"));
}

#[test]
fn thresholds_come_from_the_environment_before_the_config_file() {
    let (mut sandbox, _fake) = project();
    sandbox.write("new.py", "n = 1\n");
    sandbox.write(
        "../.config/jev-lens/config.yaml",
        "\u{feff}# Strict\r\nGreen: 0.99\r\n",
    );
    assert_eq!(level(&sandbox.json(&["judge"])), "unsure");
    assert_eq!(
        level(&sandbox.set("JEV_LENS_GREEN", 0.9).json(&["judge"])),
        "ok"
    );
    assert_eq!(
        level(
            &sandbox
                .set("JEV_LENS_FILE_THRESHOLD", 0.01)
                .json(&["judge"])
        ),
        "look"
    );
}
