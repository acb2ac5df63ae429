//! A data directory that 0.1.0 left with work pending, as `fixtures/journal/README.md` describes.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use jev_lens::store::Lock;
use serde_json::{Value, json};

use super::{files_under, journal, refusal, tamper};
use crate::support::agent::{Agent, paths, row};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::{BINARY, Sandbox};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/journal/v1-pending");

fn released() -> Sandbox {
    let mut sandbox = Sandbox::empty();
    // The journal names the commit, so it must come out with the same id.
    for variable in ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
        sandbox.set(variable, "2026-01-01T00:00:00Z");
    }
    sandbox.write("app.py", "a = 1\n");
    sandbox.commit("start");
    for (path, content) in [
        ("app.py", "a = 2\n"),
        ("limit.py", "DANGER = 1\n"),
        ("total.py", "t = 1\n"),
    ] {
        sandbox.write(path, content);
    }
    for file in files_under(Path::new(FIXTURE)) {
        let copy = sandbox
            .repo_data()
            .join(file.strip_prefix(FIXTURE).unwrap());
        sandbox.write(copy, fs::read(&file).unwrap());
    }
    let opened = json!({ "root": sandbox.repo });
    tamper(
        &sandbox,
        &format!("UPDATE events SET payload = '{opened}' WHERE seq = 1; PRAGMA journal_mode = WAL"),
    );
    sandbox
}

fn format_of(sandbox: &Sandbox) -> u32 {
    journal(sandbox)
        .pragma_query_value(None, "user_version", |row| row.get(0))
        .unwrap()
}

/// Every column of every event.
fn stored_events(sandbox: &Sandbox) -> Vec<String> {
    let journal = journal(sandbox);
    let mut query = journal
        .prepare("SELECT json_array(seq, ts, type, version, payload) FROM events")
        .unwrap();
    query
        .query_map([], |row| row.get(0))
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn pending_work_labels_and_history_come_through_and_the_work_goes_on() {
    let (mut sandbox, fake) = (released(), FakeJev::reviewer());
    let (before, events) = (sandbox.projection("verdict.json"), stored_events(&sandbox));
    let verdict = sandbox.use_jev(&fake).verdict();
    assert_eq!(format_of(&sandbox), 2);
    assert_eq!(stored_events(&sandbox)[..events.len()], events);
    for field in [
        "id",
        "headline",
        "prompts",
        "judge",
        "stale",
        "alert_revision",
    ] {
        assert_eq!(verdict[field], before[field], "{field}");
    }
    for (field, value) in before["summary"].as_object().unwrap() {
        assert_eq!(verdict["summary"][field], *value, "{field}");
    }
    assert_eq!(row(&verdict, "app.py")["prompt_index"], 2);
    assert_eq!(verdict["blockers"][0]["code"], "file_flagged");
    assert_eq!(sandbox.projection("verdict.json"), verdict);
    assert_eq!(sandbox.json(&["report"])["labels"], json!({ "right": 1 }));
    // Two runs, a one-off run and a fault.
    assert_eq!(sandbox.json(&["replay", "--verify"])["verdicts"], 4);

    let agent = Agent::start(&sandbox, "t");
    let next = agent.turn("add a file", || agent.write("new.py", "n = 1\n"));
    assert_eq!(paths(&next), ["app.py", "limit.py", "new.py"]);
    let prompt = row(&next, "limit.py")["prompt_index"].as_u64().unwrap();
    assert_eq!(
        next["prompts"][prompt as usize],
        "Add the limit and the total"
    );
    assert_eq!(sandbox.json(&["replay", "--verify"])["verdicts"], 5);
    sandbox.stdout(&["reviewed"]);
    assert_eq!(sandbox.json(&["judge"]), Value::Null);
}

#[test]
fn an_editors_review_that_was_not_yet_taken_in_comes_through() {
    let sandbox = released();
    let mut state = sandbox.projection("state.json");
    state["reviewed_id"] = sandbox.projection("verdict.json")["id"].clone();
    sandbox.write(sandbox.repo_data().join("state.json"), state.to_string());
    assert_eq!(sandbox.json(&["judge"]), Value::Null);
}

#[test]
fn nothing_migrates_while_another_process_holds_the_lock() {
    let sandbox = released();
    let lock = Lock::exclusive(&sandbox.repo_data().join("journal.lock")).unwrap();
    Agent::unannounced(&sandbox, "t").write("new.py", "n = 1\n");
    assert_eq!(format_of(&sandbox), 1);
    drop(lock);
    assert!(
        sandbox
            .events()
            .iter()
            .any(|event| event["files"] == json!(["new.py"]))
    );
}

#[test]
fn a_migration_that_is_killed_at_any_moment_loses_nothing() {
    let sandbox = released();
    let events = stored_events(&sandbox);
    // Dropping a large table keeps the transaction open for a while.
    let bulk = "REPLACE INTO checkpoint VALUES (1, '0.1.0/1', hex(zeroblob(20000000)))";
    assert_eq!(journal(&sandbox).execute(bulk, []).unwrap(), 1);
    let mut kills = 0;
    while format_of(&sandbox) == 1 {
        let mut command = sandbox.command(BINARY);
        let mut child = command.arg("log").stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(Duration::from_millis(kills * 2));
        child.kill().unwrap();
        child.wait().unwrap();
        kills += 1;
        assert_eq!(stored_events(&sandbox), events);
    }
    assert!(kills > 1);
    assert_eq!(paths(&sandbox.verdict()), ["app.py", "limit.py"]);
    assert_eq!(sandbox.json(&["replay", "--verify"])["verdicts"], 4);
}

#[test]
fn a_journal_that_cannot_be_migrated_is_named_and_kept_and_no_green_stands() {
    let sandbox = released();
    let (mut green, events) = (sandbox.projection("verdict.json"), stored_events(&sandbox));
    green["look"]["verdict"] = "ok".into();
    sandbox.write(sandbox.repo_data().join("verdict.json"), green.to_string());
    // The second half of the migration fails, after the first has dropped a table.
    tamper(&sandbox, "CREATE TABLE checkpoints (obstacle)");

    let agent = Agent::unannounced(&sandbox, "t");
    let told = agent.prompt("add a file")["systemMessage"].to_string();
    assert!(
        told.contains("no turn is judged for now: cannot bring"),
        "{told}"
    );
    agent.write("new.py", "n = 1\n");
    assert!(sandbox.projection("verdict.json").is_null());
    assert!(
        refusal(&sandbox, &["show"]).contains("from format 1 up to date, so it is left as it was")
    );
    assert_eq!((format_of(&sandbox), stored_events(&sandbox)), (1, events));

    tamper(&sandbox, "DROP TABLE checkpoints");
    agent.stop();
    assert_eq!(paths(&sandbox.verdict()), ["app.py", "limit.py", "new.py"]);
}
