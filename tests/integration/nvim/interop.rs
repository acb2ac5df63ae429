//! What jev-lens.nvim, the other reader of these files, needs of them.
//!
//! It indexes the decoded JSON without checks, and in Lua a JSON null is true.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::script::{self, RULES};
use crate::support::agent::{Agent, eventually};
use crate::support::fake_jev::{ALWAYS, Fault};
use crate::support::sandbox::Sandbox;
use crate::viewer::scene::Scene;

#[track_caller]
fn opens_its_popup(scene: &Scene) -> bool {
    opens_for(&scene.projection("verdict.json"), scene)
}

/// It announces each `id` once, so only the first verdict on disk can open its popup.
fn first_written(sandbox: &Sandbox) -> Value {
    let mut verdict = Value::Null;
    eventually("there is a verdict", || {
        verdict = sandbox.projection("verdict.json");
        !verdict.is_null()
    });
    verdict
}

/// Checks `verdict`, and returns whether that plugin would open its popup.
#[track_caller]
pub fn opens_for(verdict: &Value, scene: &Sandbox) -> bool {
    let all = |value: &Value, names: &[&str], holds: fn(&Value) -> bool| {
        for name in names {
            assert!(holds(&value[name]), "{name} in {value:#}");
        }
    };
    assert_eq!(verdict["version"], 1);
    all(verdict, &["id", "tree", "mode"], Value::is_string);
    all(verdict, &["reviewed", "stale"], Value::is_boolean);
    all(verdict, &["files", "debris"], Value::is_array);
    all(&verdict["look"], &["p_ok"], Value::is_number);
    all(
        &verdict["summary"],
        &["files", "added", "removed"],
        Value::is_u64,
    );
    all(&verdict["summary"], &["skipped"], Value::is_array);
    assert_ne!(verdict["session"].get("name"), Some(&Value::Null));
    assert_ne!(scene.projection("state.json")["reviewed_id"], verdict["id"]);

    let files = verdict["files"].as_array().unwrap();
    for file in files {
        all(file, &["path", "kind"], |text| {
            text.as_str().is_some_and(|text| !text.contains('\n'))
        });
        all(file, &["flagged"], Value::is_boolean);
        all(file, &["debris"], Value::is_object);
    }
    // It deletes whole lines, after comparing their bytes.
    for item in verdict["debris"].as_array().unwrap() {
        let content = scene.read(item["file"].as_str().unwrap());
        let line = |name: &str| item[name].as_u64().unwrap() as usize;
        let on_disk: Vec<&str> = content.split('\n').collect();
        assert_eq!(
            item["lines"],
            Value::from(&on_disk[line("line") - 1..line("end_line")])
        );
    }
    let is_worth_a_row = |file: &Value| file["flagged"] == true && file["kind"] != "cosmetic";
    let has_unverified = verdict["unverified"]
        .as_array()
        .is_some_and(|rows| !rows.is_empty());
    has_unverified
        || verdict["notify_only"].is_null()
            && verdict["look"]["verdict"] != "ok"
            && files.iter().any(is_worth_a_row)
}

#[test]
fn every_kind_of_verdict_has_the_fields_that_it_reads_and_routes_as_it_should() {
    let scene = Scene::new();
    scene.turn(&[("Cargo.lock", "version = 4\n")]);
    assert!(!opens_its_popup(&scene), "only an ignored file");

    let script = "run();\r\n// Run it again\r\nrun();\r\n";
    let green = scene.turn(&[("run.js", script), ("line\nbreak.txt", "x\n")]);
    assert_eq!(green["debris"].as_array().unwrap().len(), 1);
    assert!(!opens_its_popup(&scene), "green");

    scene.usual_turn();
    assert!(opens_its_popup(&scene), "a flagged file");

    scene.stdout(&["reviewed"]);
    scene.jev.fail(Fault::BadKey, ALWAYS);
    let failed = scene.turn(&[("data.bin", "\0\0"), ("more.py", "LIMIT = 3\n")]);
    assert_eq!(failed["judge"]["failed"], true);
    assert!(opens_its_popup(&scene), "an unjudged file");
}

#[test]
fn a_failed_rule_opens_its_popup_though_the_change_is_tiny_and_no_score_flags_it() {
    let jev = script::jev();
    let mut sandbox = Sandbox::with_files(&[RULES, ("src/db.ts", "start();\n")]);
    sandbox.use_jev(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.prompt("count the users");
    agent.write("src/db.ts", "start();\nquery(1);\n");
    agent.stop();
    let first = first_written(&sandbox);
    assert_eq!(first["files"][0]["flagged_by"], "rule");
    assert!(opens_for(&first, &sandbox));
    assert_eq!(sandbox.verdict()["id"], first["id"]);
}

#[test]
fn a_proof_that_lands_within_the_wait_opens_its_popup() {
    let mut scene = Scene::new();
    scene.sandbox.set("JEV_LENS_PROOF_WAIT_MS", 60_000);
    script::write_proof(&scene, "old.py", 1, Timestamp::UNIX_EPOCH);
    let agent = Agent::start(&scene, "s");
    agent.prompt("add a limit");
    agent.write("limit.py", "LIMIT = 3\n");
    agent.stop();
    eventually("Jev has answered", || {
        scene.repo_data().join("last-request.json").exists()
    });
    assert_eq!(scene.projection("verdict.json"), json!(null));

    script::write_proof(&scene, "limit.py", 1, Timestamp::now());
    let first = first_written(&scene);
    assert_eq!(first["files"][0]["flagged"], false);
    assert!(opens_for(&first, &scene));
    assert_eq!(scene.verdict()["id"], first["id"]);
}
