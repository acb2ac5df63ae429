//! `replay`, `--verify` and `--set`.

use std::fs;

use serde_json::{Value, json};

use super::story::{play, scripted_jev};
use super::{attempt, refusal, tamper};
use crate::support::sandbox::Sandbox;

/// The rows of `lane` that `setting` changes.
fn changed_by(sandbox: &Sandbox, setting: &str, lane: &str) -> Vec<Value> {
    let replay = sandbox.json(&["replay", "--set", setting]);
    let mut rows = replay["rows"].as_array().unwrap().clone();
    rows.retain(|row| row["changed"] == true && row["lane"] == lane);
    rows
}

#[test]
fn every_lane_replays_from_events_alone() {
    let jev = scripted_jev();
    let mut sandbox = play(&jev);
    let events = sandbox.events();
    let runs = events
        .iter()
        .filter(|event| event["type"] == "judged" || event["type"] == "compared");
    let requests = jev.requests().len();
    fs::remove_dir_all(sandbox.repo_data().join("objects")).unwrap();
    tamper(
        &sandbox,
        "DELETE FROM texts; DELETE FROM answers; DELETE FROM checkpoints",
    );
    sandbox
        .set("JEV_LENS_GREEN", "0.1")
        .set("JEV_LENS_GATE", "off");

    let replay = sandbox.json(&["replay", "--verify"]);
    assert_eq!(replay["verdicts"], runs.count());
    assert_eq!(replay["changed"], 0);
    for lane in ["lens", "rules", "gate", "stop"] {
        assert!(
            replay["lanes"][lane]["decisions"].as_u64() > Some(0),
            "{lane}"
        );
    }
    fs::remove_dir_all(sandbox.repo.join(".git")).unwrap();
    assert_eq!(sandbox.json(&["replay", "--verify", "--all"]), replay);
    assert_eq!(jev.requests().len(), requests);
}

#[test]
fn another_setting_shows_what_would_have_changed_and_writes_nothing() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    let before = (sandbox.events(), sandbox.projection("verdict.json"));

    let lenient = changed_by(&sandbox, "green=0.75", "lens");
    assert_eq!(lenient.len(), 1, "{lenient:#?}");
    assert_eq!(lenient[0]["recorded"]["level"], "unsure");
    assert_eq!(lenient[0]["replayed"]["level"], "ok");
    let keen = changed_by(&sandbox, "FILE_THRESHOLD = 0.1", "lens");
    assert_eq!(keen[0]["replayed"]["flagged"], json!(["limit.py"]));
    let tidy = changed_by(&sandbox, "debris_threshold=0.9", "lens");
    assert_eq!(tidy[0]["replayed"]["debris"], 0);
    for (setting, lane, was, now) in [
        ("rules.error.fail=0.95", "rules", "FAIL", json!("WARN")),
        ("auto_threshold=0.95", "stop", "false_claim", json!("clear")),
        ("gate=off", "gate", "confirm", Value::Null),
    ] {
        let row = &changed_by(&sandbox, setting, lane)[0];
        assert_eq!((&row["recorded"], &row["replayed"]), (&json!(was), &now));
    }
    let text = sandbox.stdout(&["replay", "--set", "green=0.75"]);
    assert!(
        text.contains("1 decision would have been different"),
        "{text}"
    );
    assert!(text.contains("unsure → ok"), "{text}");
    assert_eq!(
        (sandbox.events(), sandbox.projection("verdict.json")),
        before
    );
}

#[test]
fn verify_fails_on_any_decision_that_its_evidence_does_not_give() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    for (kind, field, value, lane) in [
        ("gate_decided", "$.decision", "allow", "gate"),
        ("stop_checked", "$.decision", "stopped_short", "stop"),
        ("rules_judged", "$.rules[0].outcome", "WARN", "rules"),
        ("judged", "$.outcome.level", "look", "lens"),
    ] {
        let first = format!("(SELECT min(seq) FROM events WHERE type = '{kind}')");
        let edit = format!("payload = json_set(payload, '{field}', '{value}')");
        tamper(
            &sandbox,
            &format!("UPDATE events SET {edit} WHERE seq = {first}"),
        );
        let (status, replay) = attempt(&sandbox, &["replay", "--verify"]);
        assert_eq!((status, &replay["lanes"][lane]["changed"]), (1, &json!(1)));
    }
    assert_eq!(sandbox.json(&["replay"])["changed"], 1);
}

#[test]
fn an_undecodable_event_is_counted_and_named() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    tamper(
        &sandbox,
        "INSERT INTO events VALUES (900, 1, 'from_the_future', 3, '{}')",
    );
    let replay = sandbox.json(&["replay", "--verify"]);
    let named =
        json!([{ "type": "from_the_future", "version": 3, "count": 1, "first_seqs": [900] }]);
    assert_eq!(replay["undecodable_types"], named);

    tamper(
        &sandbox,
        "INSERT INTO events VALUES (901, 1, 'judged', 1, '{')",
    );
    let (status, replay) = attempt(&sandbox, &["replay", "--verify"]);
    assert_eq!((status, &replay["undecodable"]), (1, &json!(2)));
    for args in [
        &["replay"][..],
        &["replay", "--calibrate"],
        &["report"],
        &["feedback"],
    ] {
        let text = sandbox.stdout(args);
        assert!(text.contains("`judged`, version 1 (#901)"), "{text}");
    }
}

#[test]
fn since_takes_a_date_a_time_or_a_span() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    let all = sandbox.json(&["replay"]);
    let verdicts =
        |since| sandbox.json(&["replay", "--verify", "--since", since])["verdicts"].clone();
    assert_eq!(
        [verdicts("2001-01-01"), verdicts("7d")],
        [all["verdicts"].clone(), all["verdicts"].clone()]
    );
    assert_eq!(verdicts("2999-01-01"), 0);
    let last = all["rows"].as_array().unwrap().last().unwrap();
    assert_eq!(verdicts(last["ts"].as_str().unwrap()), 1);
}

#[test]
fn bad_input_names_what_would_be_valid() {
    let sandbox = Sandbox::empty();
    for (args, expected) in [
        (["--set", "gren=0.8"], "green, unsure, file_threshold"),
        (["--set", "green=2"], "a number from 0 to 1"),
        (["--set", "green"], "write green=VALUE"),
        (["--set", "gate=loud"], "off, standard, strict"),
        (["--since", "Tuesday"], "such as 7d"),
    ] {
        let said = refusal(&sandbox, &["replay", args[0], args[1]]);
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn an_empty_history_is_an_empty_report_and_stays_empty() {
    let sandbox = Sandbox::empty();
    let replay = sandbox.json(&["replay", "--verify"]);
    assert_eq!(
        (&replay["verdicts"], &replay["rows"]),
        (&json!(0), &json!([]))
    );
    assert_eq!(sandbox.json(&["report", "--all"])["verdicts"], 0);
    assert_eq!(sandbox.json(&["feedback"])["items"], json!([]));
    assert!(
        sandbox
            .stdout(&["replay", "--calibrate"])
            .contains("Too few labels")
    );
    sandbox.stdout(&["report", "--html", "report.html"]);
    assert!(
        sandbox
            .read("report.html")
            .contains("Nothing has been recorded")
    );
    assert!(!sandbox.data.exists());
}
