//! The journal through races, kills, damage and a full disk.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Instant;
use std::{fs, thread};

use jev_lens::store::Lock;
use serde_json::json;

use super::{level, project};
use crate::support::agent::{Agent, paths};
use crate::support::sandbox::{BINARY, Sandbox};

fn edit_payload(agent: &Agent<'_>, file: &str) -> String {
    agent.payload(
        "PostToolUse",
        json!({ "tool_name": "Edit", "tool_input": { "file_path": file } }),
    )
}

fn start_hook(sandbox: &Sandbox, payload: &str) -> Child {
    let mut hook = sandbox
        .command(BINARY)
        .arg("hook")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    hook.stdin
        .take()
        .unwrap()
        .write_all(payload.as_bytes())
        .unwrap();
    hook
}

fn edited_files(sandbox: &Sandbox) -> Vec<String> {
    let calls = sandbox
        .events()
        .into_iter()
        .filter(|event| event["type"] == "tool_call");
    calls
        .map(|event| event["files"][0].as_str().unwrap().to_owned())
        .collect()
}

fn projections(sandbox: &Sandbox) -> [std::path::PathBuf; 3] {
    [
        sandbox.repo_data().join("state.json"),
        sandbox.repo_data().join("verdict.json"),
        sandbox.data.join("decisions.log"),
    ]
}

#[test]
fn two_hundred_hooks_sixteen_at_a_time_lose_nothing() {
    let sandbox = Sandbox::with_files(&[("a", "a\n")]);
    let agent = &Agent::unannounced(&sandbox, "s");
    thread::scope(|scope| {
        for lane in 0..16 {
            scope.spawn(move || {
                (lane..200)
                    .step_by(16)
                    .for_each(|n| agent.write(&format!("f{n}"), ""))
            });
        }
    });
    let files = edited_files(&sandbox);
    assert_eq!(
        (files.len(), files.iter().collect::<BTreeSet<_>>().len()),
        (200, 200)
    );
    assert_eq!(
        sandbox.projection("state.json")["edits"]
            .as_array()
            .unwrap()
            .len(),
        200
    );
}

#[test]
fn killing_a_thousand_hooks_loses_no_event_whose_hook_had_exited() {
    let sandbox = Sandbox::with_files(&[("a", "a\n")]);
    let agent = Agent::start(&sandbox, "s");
    let began = Instant::now();
    start_hook(&sandbox, &edit_payload(&agent, "first"))
        .wait()
        .unwrap();
    // Follows the machine's speed, so that kills keep landing all through a hook's life.
    let mut lifetime = began.elapsed();
    let mut random = fastrand::Rng::with_seed(3);
    let mut exited = BTreeSet::new();
    for n in 0..1000 {
        let file = format!("f{n}");
        let mut hook = start_hook(&sandbox, &edit_payload(&agent, &file));
        thread::sleep(lifetime.mul_f64(random.f64() * 1.5));
        hook.kill().unwrap();
        let finished = hook.wait().unwrap().success();
        lifetime = lifetime.mul_f64(if finished { 0.96 } else { 1.02 });
        exited.extend(finished.then_some(file));
    }
    let files = edited_files(&sandbox);
    let distinct: BTreeSet<String> = files.iter().cloned().collect();
    assert!(
        (100..900).contains(&exited.len()),
        "{} exited",
        exited.len()
    );
    assert!(exited.is_subset(&distinct) && distinct.len() == files.len());
    let journal = rusqlite::Connection::open(sandbox.repo_data().join("journal.db")).unwrap();
    assert_eq!(
        journal
            .query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0))
            .unwrap(),
        "ok"
    );
}

#[test]
fn a_hook_that_cannot_have_the_lock_spools_its_event() {
    let sandbox = Sandbox::with_files(&[("a", "a\n")]);
    let agent = Agent::start(&sandbox, "s");
    let held = Lock::exclusive(&sandbox.repo_data().join("journal.lock")).unwrap();
    agent.write("spooled", "");
    drop(held);
    agent.write("direct", "");
    assert_eq!(edited_files(&sandbox), ["spooled", "direct"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_stop_whose_judge_was_killed_is_picked_up_by_the_next_hook() {
    use std::time::Duration;

    use crate::support::agent::eventually;

    let (sandbox, fake) = project();
    let agent = Agent::start(&sandbox, "s");
    fake.set_latency(Duration::from_secs(10));
    agent.prompt("add a file");
    agent.write("new.py", "DANGER = 1\n");
    agent.stop();
    eventually("the judge asks", || !fake.requests().is_empty());
    let ours = format!("{BINARY}\0worker\0--cwd\0{}\0", sandbox.repo.display());
    let mut processes = fs::read_dir("/proc").unwrap().flatten();
    let worker = processes
        .find(|process| {
            fs::read(process.path().join("cmdline")).is_ok_and(|line| line == ours.as_bytes())
        })
        .unwrap();
    assert!(
        sandbox
            .command("sh")
            .args(["-c", "kill -9 $0"])
            .arg(worker.file_name())
            .status()
            .unwrap()
            .success()
    );
    drop(Lock::exclusive(&sandbox.repo_data().join("workers.lock")).unwrap());

    fake.set_latency(Duration::ZERO);
    Agent::start(&sandbox, "next");
    eventually("the verdict is out", || {
        level(&sandbox.projection("verdict.json")) == "look"
    });
}

#[test]
fn a_judge_killed_at_any_point_leaves_a_journal_that_the_next_one_finishes() {
    let (sandbox, _fake) = project();
    let began = Instant::now();
    sandbox.write("new.py", "DANGER = 0\n");
    sandbox.stdout(&["judge"]);
    let lifetime = began.elapsed();
    for step in 1..=20 {
        sandbox.write("new.py", format!("DANGER = {step}\n"));
        let mut judge = sandbox
            .command(BINARY)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        thread::sleep(lifetime * step / 20);
        judge.kill().unwrap();
        judge.wait().unwrap();
    }
    let verdict = sandbox.json(&["judge"]);
    assert_eq!(
        (level(&verdict), &verdict["stale"], &verdict["notes"]),
        ("look", &json!(false), &json!([]))
    );
    let live = projections(&sandbox).map(|path| fs::read_to_string(path).unwrap());
    sandbox.stdout(&["export"]);
    assert_eq!(
        projections(&sandbox).map(|path| fs::read_to_string(path).unwrap()),
        live
    );
}

/// With no file allowed to grow, every write fails as it does on a full disk.
fn hook_on_a_full_disk(sandbox: &Sandbox, payload: &str) {
    let script = r#"trap '' XFSZ; ulimit -f 0; printf %s "$1" | "$0" hook"#;
    let output = sandbox
        .command("sh")
        .args(["-c", script, BINARY, payload])
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn a_full_disk_loses_nothing_that_was_recorded() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("add a file", || agent.write("new.py", "DANGER = 1\n"));
    let recorded = sandbox.events();
    hook_on_a_full_disk(&sandbox, &edit_payload(&agent, "late"));
    hook_on_a_full_disk(&sandbox, &agent.payload("Stop", json!({})));
    assert_eq!(level(&sandbox.projection("verdict.json")), "look");
    assert!(sandbox.events().starts_with(&recorded));
}

#[test]
fn a_stop_that_cannot_be_recorded_withdraws_the_green() {
    let (sandbox, _fake) = project();
    let agent = Agent::unannounced(&sandbox, "s");
    sandbox.write("new.py", "n = 1\n");
    assert_eq!(level(&sandbox.json(&["judge"])), "ok");
    sandbox.write("new.py", "DANGER = 1\n");
    hook_on_a_full_disk(&sandbox, &agent.payload("Stop", json!({})));
    assert!(sandbox.projection("verdict.json").is_null());
    assert_eq!(level(&sandbox.verdict()), "look");
}

#[test]
fn export_restores_the_projections_byte_for_byte() {
    let (sandbox, _fake) = project();
    sandbox.git(&["clone", "-q", ".", "../other"]);
    let agent = Agent::start(&sandbox, "s");
    for n in 0..12 {
        agent.turn(&format!("step {n}"), || {
            agent.write(&format!("f{n}.py"), "# Set it\nit = DANGER\n")
        });
        sandbox.write(format!("../other/f{n}.py"), "o = 1\n");
        sandbox.stdout(&["judge", "--cwd", "../other"]);
        if n % 5 == 0 {
            sandbox.stdout(&["reviewed"]);
        }
    }
    sandbox.stdout(&["dismiss"]);
    let live = projections(&sandbox).map(|path| fs::read_to_string(path).unwrap());
    projections(&sandbox)
        .iter()
        .for_each(|path| fs::remove_file(path).unwrap());
    sandbox.stdout(&["export"]);
    assert_eq!(
        projections(&sandbox).map(|path| fs::read_to_string(path).unwrap()),
        live
    );
    sandbox.stdout(&["export", "--out", "../copy"]);
    assert_eq!(
        fs::read_to_string(sandbox.home.join("copy/verdict.json")).unwrap(),
        live[1]
    );
}

#[test]
fn a_corrupt_state_file_changes_nothing() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("add a file", || {
        agent.write("new.py", "DANGER = 1\n");
        fs::write(sandbox.repo_data().join("state.json"), "{ torn").unwrap();
    });
    assert_eq!(paths(&verdict), ["new.py"]);
    assert_eq!(
        sandbox.projection("state.json")["baseline"],
        verdict["baseline"]
    );
}

#[test]
fn a_damaged_journal_is_set_aside_and_the_agents_commit_stays_pending() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("add and commit", || {
        agent.write("new.py", "n = 1\n");
        sandbox.commit("the agent's");
    });
    let _ = fs::remove_file(sandbox.repo_data().join("journal.db-wal"));
    fs::write(
        sandbox.repo_data().join("journal.db"),
        "not a database ".repeat(100),
    )
    .unwrap();
    let verdict = agent.turn("carry on", || {});
    assert_eq!(
        (level(&verdict), paths(&verdict)),
        ("unsure", vec!["new.py"])
    );
    let note = verdict["notes"][0].as_str().unwrap();
    let aside = note
        .split(' ')
        .find(|word| word.contains("journal.damaged-"))
        .unwrap()
        .trim_end_matches('.');
    assert!(
        fs::read_to_string(aside)
            .unwrap()
            .starts_with("not a database")
    );
}

#[test]
fn a_newer_journal_is_refused_untouched() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    let path = sandbox.repo_data().join("journal.db");
    rusqlite::Connection::open(&path)
        .unwrap()
        .pragma_update(None, "user_version", 999)
        .unwrap();
    let before = fs::read(&path).unwrap();
    agent.prompt("add a file");
    agent.write("new.py", "n = 1\n");
    agent.stop();
    let output = sandbox.run(&["judge"]);
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("upgrade jev-lens")
    );
    assert!(fs::read(&path).unwrap() == before && !sandbox.repo_data().join("spool").exists());
}

#[test]
fn an_unknown_event_forbids_green_until_a_review_and_no_event_can_be_changed() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    let journal = rusqlite::Connection::open(sandbox.repo_data().join("journal.db")).unwrap();
    journal
        .execute(
            "INSERT INTO events VALUES (NULL, 0, 'teleport', 1, '{}')",
            [],
        )
        .unwrap();
    assert!(
        journal.execute("UPDATE events SET ts = 0", []).is_err()
            && journal.execute("DELETE FROM events", []).is_err()
    );
    let verdict = agent.turn("add a file", || agent.write("new.py", "n = 1\n"));
    assert_eq!(verdict["blockers"][0]["code"], "event_unreadable");
    assert_eq!(sandbox.projection("state.json")["unknown_events"], 1);
    sandbox.stdout(&["reviewed"]);
    assert_eq!(
        level(&agent.turn("add another", || agent.write("other.py", "n = 2\n"))),
        "ok"
    );
}

#[test]
fn a_fault_in_the_repository_replaces_the_green() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    assert_eq!(
        level(&agent.turn("add a file", || agent.write("new.py", "n = 1\n"))),
        "ok"
    );
    let index = fs::read(sandbox.repo.join(".git/index")).unwrap();
    let verdict = agent.turn("break git", || {
        sandbox.write(
            ".git/index",
            "not an index, and long enough to be read as one",
        )
    });
    assert_eq!(
        (
            level(&verdict),
            &verdict["judge"]["failed"],
            &verdict["files"][0]["flagged"]
        ),
        ("unsure", &json!(true), &json!(true))
    );
    sandbox.stdout(&["reviewed"]);
    sandbox.write(".git/index", index);
    assert_eq!(paths(&sandbox.json(&["judge"])), ["new.py"]);
}
