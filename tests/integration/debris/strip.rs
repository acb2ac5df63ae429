//! Choosing, confirming, recording and undoing a strip.

use std::fs;
use std::process::Output;

use jev_lens::actions::strip::Plan;
use jev_lens::store::Store;
use serde_json::{Value, json};

use super::after_turn;
use crate::support::agent::{Agent, row};
use crate::support::sandbox::Sandbox;

const MESSY: &str = "function f(id) {\n  // Get the user\n  const user = getUser(id);\n  console.log('user:', user);\n  // TODO: cache\n  return user;\n}\n";
const CLEAN: &str = "function f(id) {\n  const user = getUser(id);\n  return user;\n}\n";
const TWO_FILES: &[(&str, &[u8])] = &[("a.js", MESSY.as_bytes()), ("src/b.js", MESSY.as_bytes())];

fn events(sandbox: &Sandbox, kind: &str) -> Vec<Value> {
    sandbox
        .events()
        .into_iter()
        .filter(|event| event["type"] == kind)
        .collect()
}

#[track_caller]
fn refusal(output: Output) -> String {
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_strip_removes_what_is_listed_and_judges_again_quietly() {
    let (sandbox, _jev, before) = after_turn(&[], TWO_FILES);
    let shown = sandbox.stdout(&["strip", "--yes"]);
    assert!(shown.contains("    2 -   // Get the user\n"), "{shown}");
    assert!(
        shown.contains("stripped 6 items (6 lines) from 2 files"),
        "{shown}"
    );
    assert_eq!([sandbox.read("a.js"), sandbox.read("src/b.js")], [CLEAN; 2]);

    let after = sandbox.projection("verdict.json");
    assert_ne!(after["id"], before["id"]);
    assert_eq!(
        (&after["debris"], &after["notify_only"]),
        (&json!([]), &json!("strip"))
    );
    assert_eq!(row(&after, "a.js")["author"], "agent");
}

#[test]
fn nothing_changes_in_a_dry_run_or_without_consent() {
    let (sandbox, _jev, _) = after_turn(&[], TWO_FILES);
    let report = sandbox.json(&["strip", "--dry-run", "--yes"]);
    assert_eq!(
        report["message"],
        "would strip 6 items (6 lines) from 2 files"
    );
    assert!(refusal(sandbox.run_with_input(&["strip"], "y\n")).contains("--yes"));
    assert_eq!(sandbox.read("a.js"), MESSY);
    assert!(events(&sandbox, "stripped").is_empty());
}

#[test]
fn a_file_is_named_from_the_current_directory() {
    let (sandbox, _jev, _) = after_turn(&[], TWO_FILES);
    sandbox.stdout(&["strip", "--cwd", "src", "b.js", "--yes"]);
    assert_eq!(
        [sandbox.read("a.js"), sandbox.read("src/b.js")],
        [MESSY, CLEAN]
    );
}

#[test]
fn the_event_tells_removed_from_deselected_items() {
    let (sandbox, _jev, verdict) = after_turn(&[], TWO_FILES);
    sandbox.stdout(&["strip", "--only", "a.js:4", "--only", "a.js:2", "--yes"]);
    assert_eq!(
        sandbox.read("a.js"),
        CLEAN.replace("  return", "  // TODO: cache\n  return")
    );

    let event = &events(&sandbox, "stripped")[0];
    let item = |line, kind, choice| json!({ "file": "a.js", "line": line, "end_line": line, "kind": kind, "p": 0.95, "judge": "jev", "fate": choice });
    assert_eq!(event["verdict_id"], verdict["id"]);
    assert_eq!(
        event["items"],
        json!([
            item(2, "comment", "removed"),
            item(4, "debug", "removed"),
            item(5, "todo", "deselected")
        ])
    );
}

#[test]
fn naming_what_is_not_listed_changes_nothing() {
    let (sandbox, _jev, _) = after_turn(&[], TWO_FILES);
    let refuse = |extra: &[&str]| {
        refusal(sandbox.run(&[&["strip", "--yes", "--only", "a.js:2"], extra].concat()))
    };
    assert!(refuse(&["--only", "a.js:3"]).contains("no debris at a.js:3"));
    assert!(refuse(&["--only", "a.js"]).contains("a line number"));
    assert!(refuse(&["c.js"]).contains("not in the verdict"));
    assert_eq!(sandbox.read("a.js"), MESSY);
}

#[test]
fn lines_that_moved_or_became_unsafe_are_skipped() {
    let (sandbox, _jev, _) = after_turn(&[], TWO_FILES);
    let shifted = format!("start();\n{MESSY}");
    sandbox.write("a.js", &shifted);
    // The print and the TODO keep their text and place, but are now inside a string.
    let quoted = MESSY
        .replace("getUser(id);", "`")
        .replace("return user;", "`;");
    sandbox.write("src/b.js", &quoted);

    let report = sandbox.json(&["strip", "--yes"]);
    let reasons: Vec<&Value> = report["skipped"]
        .as_array()
        .unwrap()
        .iter()
        .map(|s| &s["reason"])
        .collect();
    assert_eq!(
        reasons,
        [
            ["content moved"; 3].as_slice(),
            &["no longer safe to delete"; 2]
        ]
        .concat()
    );
    assert_eq!(sandbox.read("a.js"), shifted);
    assert_eq!(
        sandbox.read("src/b.js"),
        quoted.replace("  // Get the user\n", "")
    );
}

#[test]
fn an_edit_made_while_the_question_is_open_is_not_overwritten() {
    let (sandbox, _jev, _) = after_turn(&[], TWO_FILES);
    let store = Store::new(&sandbox.data, &sandbox.repo);
    let verdict = store.pending_verdict().unwrap().unwrap();
    let plan = Plan::new(&sandbox.repo, verdict.debris.clone(), Vec::new());
    let edited = format!("{MESSY}more();\n");
    sandbox.write("a.js", &edited);

    let applied = plan.apply(&store, &verdict, false).unwrap();
    assert_eq!(
        applied.to_string(),
        "stripped 3 items (3 lines) from 1 file; skipped 3, content moved"
    );
    assert_eq!(
        [sandbox.read("a.js"), sandbox.read("src/b.js")],
        [&edited, CLEAN]
    );
}

#[test]
fn a_strip_does_not_silence_work_that_came_after_the_verdict() {
    let (sandbox, _jev, _) = after_turn(&[], TWO_FILES);
    let agent = Agent::unannounced(&sandbox, "s");
    agent.prompt("go on with it");
    agent.write("c.js", "DANGER();\n");
    sandbox.stdout(&["strip", "--yes"]);
    let verdict = sandbox.projection("verdict.json");
    assert_eq!(
        (&row(&verdict, "c.js")["flagged"], &verdict["notify_only"]),
        (&json!(true), &Value::Null)
    );
}

#[test]
fn strips_are_undone_newest_first_and_the_debris_is_listed_again() {
    let (sandbox, _jev, before) = after_turn(&[], TWO_FILES);
    sandbox.stdout(&["strip", "a.js", "--yes"]);
    sandbox.stdout(&["strip", "src/b.js", "--yes"]);
    assert_eq!(
        sandbox.json(&["strip", "--undo"])["restored"],
        json!(["src/b.js"])
    );
    assert_eq!(
        sandbox.json(&["strip", "--undo"])["restored"],
        json!(["a.js"])
    );
    assert!(refusal(sandbox.run(&["strip", "--undo"])).contains("no strip to undo"));

    assert_eq!([sandbox.read("a.js"), sandbox.read("src/b.js")], [MESSY; 2]);
    let after = sandbox.projection("verdict.json");
    assert_eq!(after["debris"], before["debris"]);
    assert_eq!(row(&after, "a.js")["author"], "agent");
    assert_eq!(events(&sandbox, "strip_undone").len(), 2);
}

#[test]
fn work_that_was_all_debris_is_pending_again_after_an_undo() {
    let (sandbox, _jev, before) = after_turn(&[("a.js", CLEAN)], &[("a.js", MESSY.as_bytes())]);
    sandbox.stdout(&["strip", "--yes"]);
    assert_eq!(sandbox.verdict(), Value::Null);
    sandbox.stdout(&["strip", "--undo"]);
    assert_eq!(sandbox.verdict()["debris"], before["debris"]);
}

#[test]
fn undo_refuses_a_file_edited_since_and_restores_the_others() {
    let (sandbox, _jev, _) = after_turn(&[], TWO_FILES);
    sandbox.stdout(&["strip", "--yes"]);
    sandbox.write("a.js", "mine();\n");
    let said = refusal(sandbox.run(&["strip", "--undo"]));
    assert!(
        said.contains("restored 1 file; left a.js alone: it was edited since"),
        "{said}"
    );
    assert_eq!(
        [sandbox.read("a.js"), sandbox.read("src/b.js")],
        ["mine();\n", MESSY]
    );

    sandbox.write("a.js", CLEAN);
    sandbox.stdout(&["strip", "--undo"]);
    assert_eq!(sandbox.read("a.js"), MESSY);
}

#[test]
fn undo_survives_the_person_s_garbage_collection() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.write("a.js", MESSY);
    sandbox.git(&["add", "-A"]);
    sandbox.stdout(&["strip", "--base", "HEAD", "--yes"]);
    sandbox.git(&["add", "-A"]);
    sandbox.git(&["gc", "-q", "--prune=now"]);
    sandbox.stdout(&["strip", "--undo"]);
    assert_eq!(sandbox.read("a.js"), MESSY);
}

#[test]
fn without_a_key_or_a_verdict_the_local_judge_lists_comments_and_prints() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.write("a.js", MESSY);
    sandbox.stdout(&["strip", "--yes"]);
    assert_eq!(
        sandbox.read("a.js"),
        CLEAN.replace("  return", "  // TODO: cache\n  return")
    );
    assert_eq!(
        events(&sandbox, "stripped")[0]["items"][0]["judge"],
        "local"
    );
}

#[test]
fn base_strips_committed_work_and_publishes_no_verdict() {
    let sandbox = Sandbox::with_files(&[("a.js", CLEAN)]);
    sandbox.write("a.js", MESSY);
    sandbox.commit("work");
    let report = sandbox.json(&["strip", "--base", "HEAD~1", "--yes"]);
    assert_eq!(report["message"], "stripped 2 items (2 lines) from 1 file");
    sandbox.stdout(&["strip", "--undo"]);
    assert_eq!(sandbox.read("a.js"), MESSY);
    assert!(!fs::exists(sandbox.repo_data().join("verdict.json")).unwrap());
}

#[test]
fn the_diff_cannot_drive_the_terminal() {
    let (mut sandbox, _jev, _) = after_turn(&[], &[("a.js", b"// Run \x1b[2J it\nrun();\n")]);
    sandbox.set("CLICOLOR_FORCE", 1);
    assert!(
        sandbox
            .stdout(&["strip", "--dry-run"])
            .contains("// Run \\u{1b}[2J it")
    );
}
