//! What the journal costs a turn and a reader.

use std::fs;

use jev_lens::store::Lock;
use rusqlite::Connection;
use serde_json::json;

use super::{level, project};
use crate::support::agent::{Agent, eventually, paths};
use crate::support::sandbox::Sandbox;

fn event_bytes(sandbox: &Sandbox) -> u32 {
    let journal = Connection::open(sandbox.repo_data().join("journal.db")).unwrap();
    let sql = "SELECT sum(length(CAST(payload AS BLOB))) FROM events";
    journal.query_row(sql, [], |row| row.get(0)).unwrap()
}

fn write_files(sandbox: &Sandbox, count: usize, word: &str) {
    for n in 0..count {
        sandbox.write(format!("pkg/module_{n}.py"), format!("{word} = {n}\n"));
    }
}

#[test]
fn a_one_line_turn_adds_little_however_much_is_pending() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("add many files", || write_files(&sandbox, 390, "DANGER"));
    let before = event_bytes(&sandbox);
    let verdict = agent.turn("change one line", || agent.write("util.py", "u = 2\n"));
    assert_eq!(paths(&verdict).len(), 391);
    let added = event_bytes(&sandbox) - before;
    assert!(added < 8000, "{added} bytes");

    let on_disk = sandbox.projection("verdict.json");
    sandbox.stdout(&["export"]);
    assert_eq!(sandbox.projection("verdict.json"), on_disk);
    assert_eq!(sandbox.json(&["replay", "--verify"])["verdicts"], 2);
}

#[test]
fn an_edit_withdraws_a_large_green_at_once_and_a_worker_writes_it_again_as_stale() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    assert_eq!(
        level(&agent.turn("add many files", || write_files(&sandbox, 40, "calm"))),
        "ok"
    );
    agent.prompt("change one line");
    agent.write("util.py", "u = 2\n");
    assert_ne!(level(&sandbox.projection("verdict.json")), "ok");
    eventually("the verdict is back", || {
        sandbox.projection("verdict.json")["stale"] == true
    });
}

#[test]
fn a_plain_read_takes_no_lock_and_writes_nothing() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("add a file", || agent.write("new.py", "DANGER = 1\n"));
    let written = || {
        ["state.json", "verdict.json"].map(|name| {
            fs::metadata(sandbox.repo_data().join(name))
                .unwrap()
                .modified()
                .unwrap()
        })
    };
    let before = (written(), event_bytes(&sandbox));

    let locks = ["journal.lock", "tracker.lock"]
        .map(|name| Lock::exclusive(&sandbox.repo_data().join(name)).unwrap());
    assert_eq!(sandbox.json(&["show"]), verdict);
    for command in [
        &["why"][..],
        &["log"],
        &["report"],
        &["replay"],
        &["statusline"],
        &["baseline", "new.py"],
    ] {
        sandbox.stdout(command);
    }
    drop(locks);
    sandbox.stdout(&["show"]);
    assert_eq!((written(), event_bytes(&sandbox)), before);
}

#[test]
fn one_off_runs_and_faults_are_events_of_their_own() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("add a file", || agent.write("new.py", "n = 1\n"));
    sandbox.stdout(&["judge", "--base", "HEAD"]);
    let index = fs::read(sandbox.repo.join(".git/index")).unwrap();
    let fault = agent.turn("break the index", || {
        sandbox.write(
            ".git/index",
            "not an index, and long enough to be read as one",
        )
    });
    assert_eq!(fault["blockers"][0]["code"], "fault");

    sandbox.write(".git/index", index);
    assert_eq!(paths(&sandbox.json(&["judge"])), ["new.py"]);
    let mut kinds: Vec<_> = sandbox
        .events()
        .iter()
        .map(|event| event["type"].clone())
        .collect();
    kinds.retain(|kind| ["judged", "compared", "fault"].contains(&kind.as_str().unwrap()));
    kinds.dedup();
    assert_eq!(
        json!(kinds),
        json!(["judged", "compared", "fault", "judged"])
    );
    assert_eq!(sandbox.json(&["replay", "--verify"])["changed"], 0);
}
