//! What expires, and what pending work keeps alive.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::story::{MESSY, play, project, risky, scripted_jev};
use super::{files_holding, files_under, journal, tamper};
use crate::support::agent::{Agent, eventually, row};
use crate::support::sandbox::Sandbox;

fn age_file(path: &Path, days: u64) {
    let then = SystemTime::now() - Duration::from_hours(24 * days);
    File::open(path).unwrap().set_modified(then).unwrap();
}

/// Makes all that is stored `days` older.
fn age(sandbox: &Sandbox, days: u64) {
    let ms = days * 86_400_000;
    let sql = format!(
        "UPDATE events SET ts = ts - {ms}; DELETE FROM checkpoints;
         UPDATE texts SET used_at = used_at - {ms}; UPDATE answers SET used_at = used_at - {ms}"
    );
    tamper(sandbox, &sql);
    for file in files_under(&sandbox.data) {
        age_file(&file, days);
    }
}

/// Ends a turn that changes nothing, and waits for its worker's sweep.
fn sweep(sandbox: &Sandbox) {
    let agent = Agent::start(sandbox, "later");
    eventually("a worker has swept", || {
        // A worker leaves the sweep to a later one if it meets another judge.
        agent.stop();
        std::thread::sleep(Duration::from_millis(300));
        sandbox.repo_data().join("swept.json").exists()
    });
    sandbox.verdict();
}

fn prompts(sandbox: &Sandbox) -> Vec<Value> {
    let events = sandbox.events().into_iter();
    let prompts = events.filter(|event| event["type"] == "prompt");
    prompts.map(|prompt| prompt["text"].clone()).collect()
}

fn stored_texts(sandbox: &Sandbox) -> Vec<Vec<u8>> {
    let journal = journal(sandbox);
    let mut query = journal
        .prepare("SELECT body FROM texts WHERE length(body) > 16")
        .unwrap();
    let bodies = query.query_map([], |row| row.get(0)).unwrap();
    bodies.map(Result::unwrap).collect()
}

fn has_object(sandbox: &Sandbox, id: &str) -> bool {
    let objects = sandbox.repo_data().join("objects");
    objects.join(&id[..2]).join(&id[2..]).exists()
}

#[test]
fn old_text_leaves_the_disk_and_every_outcome_still_replays() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    sandbox.stdout(&["reviewed"]);
    let (texts, replay) = (stored_texts(&sandbox), sandbox.json(&["replay"]));
    assert!(!files_holding(&sandbox.data, "marmalade").is_empty());
    let session = sandbox.data.join("sessions/killed");
    fs::create_dir(&session).unwrap();
    age_file(&session, 31);

    age(&sandbox, 31);
    sweep(&sandbox);
    assert!(prompts(&sandbox).iter().all(Value::is_null));
    for text in texts.iter().map(Vec::as_slice).chain([&b"marmalade"[..]]) {
        assert_eq!(files_holding(&sandbox.data, text), [] as [PathBuf; 0]);
    }
    assert!(!sandbox.repo_data().join("last-request.json").exists());
    eventually("the session's folder is gone", || !session.exists());
    let after = sandbox.json(&["replay", "--verify"]);
    assert_eq!(after["lanes"], replay["lanes"]);
}

#[test]
fn young_text_stays_and_a_snapshot_that_nothing_refers_to_goes() {
    let jev = scripted_jev();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Add a total", || agent.write("total.py", risky(70)));
    let first_draft = sandbox.git(&["hash-object", "total.py"]);
    agent.turn("Lower the total", || agent.write("total.py", risky(20)));
    agent.turn("Lower it further", || agent.write("total.py", risky(10)));
    sandbox.stdout(&["reviewed"]);
    assert!(has_object(&sandbox, &first_draft));
    age(&sandbox, 29);
    sweep(&sandbox);
    assert_eq!(prompts(&sandbox)[0], "Add a total");
    assert!(!has_object(&sandbox, &first_draft));
}

#[test]
fn a_pending_turn_can_be_reverted_after_a_sweep() {
    let jev = scripted_jev();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Add a total", || agent.write("total.py", risky(70)));
    agent.turn("Lower the total", || agent.write("total.py", risky(20)));
    agent.turn("Lower it further", || agent.write("total.py", risky(10)));
    age(&sandbox, 29);
    sweep(&sandbox);
    for turn in ["3", "2"] {
        sandbox.stdout(&["revert", "--yes", "--turn", turn]);
    }
    assert_eq!(sandbox.read("total.py"), risky(70));
}

#[test]
fn pending_work_keeps_its_prompt_its_rule_its_baseline_and_its_undo() {
    let jev = scripted_jev();
    let sandbox = project(&jev);
    sandbox.write("notes.py", "draft = 1\n");
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Add an order total", || {
        agent.write("notes.py", "draft = 2\n");
        agent.write("api/orders.py", "query(1)\n");
        agent.write("web/user.js", MESSY);
    });
    sandbox.stdout(&["strip", "--yes", "--only", "web/user.js:4"]);
    age(&sandbox, 400);
    sweep(&sandbox);

    let verdict = sandbox.verdict();
    let prompt = row(&verdict, "notes.py")["prompt_index"].as_u64().unwrap();
    assert_eq!(verdict["prompts"][prompt as usize], "Add an order total");
    assert_eq!(verdict["debris"][0]["lines"][0], "  // Get the user");
    assert_eq!(sandbox.stdout(&["baseline", "notes.py"]), "draft = 1\n");
    sandbox.stdout(&["strip", "--undo"]);
    assert_eq!(sandbox.read("web/user.js"), MESSY);
    let mended = agent.turn("Take the query out", || {
        agent.write("api/orders.py", "total()\n")
    });
    assert_eq!(mended["rules"][0]["outcome"], "PASS");
    assert_eq!(mended["notes"], serde_json::json!([]));
}

#[test]
fn stashed_work_comes_back_with_its_prompt() {
    let jev = scripted_jev();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Add an order total", || agent.write("total.py", risky(70)));
    sandbox.git(&["stash", "-uq"]);
    assert!(sandbox.json(&["judge"]).is_null());
    age(&sandbox, 31);
    sweep(&sandbox);
    sandbox.git(&["stash", "pop", "-q"]);
    let verdict = sandbox.json(&["judge"]);
    assert_eq!(row(&verdict, "total.py")["author"], "agent");
    assert_eq!(verdict["prompts"][0], "Add an order total");
}

#[test]
fn a_deleted_repository_is_swept_by_the_worker_of_another() {
    let jev = scripted_jev();
    let mut sandbox = play(&jev);
    age(&sandbox, 31);
    let (stored, other) = (sandbox.repo_data(), sandbox.home.join("other"));
    sandbox.git(&["clone", "-q", ".", "../other"]);
    fs::remove_dir_all(&sandbox.repo).unwrap();
    sandbox.repo = other;
    Agent::start(&sandbox, "s").turn("Add more", || sandbox.write("more.py", risky(10)));
    eventually("it is swept", || stored.join("swept.json").exists());
    assert_eq!(files_holding(&stored, "marmalade"), [] as [PathBuf; 0]);
    assert!(!stored.join("objects").exists());
    sandbox.stdout(&["replay", "--verify", "--all"]);
}

#[test]
fn past_the_size_limit_the_oldest_text_goes_early_but_recent_prompts_stay() {
    let jev = scripted_jev();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Add a total", || agent.write("total.py", risky(10)));
    sandbox.stdout(&["reviewed"]);
    let bulk = "INSERT INTO texts
        SELECT 'bulk' || value, (SELECT max(ts) FROM events) + value, zeroblob(3 << 20)
        FROM json_each('[1, 2, 3]')";
    tamper(&sandbox, bulk);
    age(&sandbox, 2);
    sweep(&sandbox);
    let left = "SELECT group_concat(hash ORDER BY hash) FROM texts WHERE hash LIKE 'bulk%'";
    let left = journal(&sandbox).query_row(left, [], |row| row.get::<_, String>(0));
    assert_eq!(left.unwrap(), "bulk2,bulk3");
    assert_eq!(prompts(&sandbox)[0], "Add a total");
}
