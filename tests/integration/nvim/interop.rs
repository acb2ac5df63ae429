//! What jev-lens.nvim, the other reader of these files, needs of them.
//!
//! It indexes the decoded JSON without checks, and in Lua a JSON null is true.

use serde_json::Value;

use crate::support::fake_jev::{ALWAYS, Fault};
use crate::viewer::scene::Scene;

/// Checks the verdict on disk, and returns whether that plugin would open its popup.
#[track_caller]
fn opens_its_popup(scene: &Scene) -> bool {
    let verdict = scene.projection("verdict.json");
    let all = |value: &Value, names: &[&str], holds: fn(&Value) -> bool| {
        for name in names {
            assert!(holds(&value[name]), "{name} in {value:#}");
        }
    };
    assert_eq!(verdict["version"], 1);
    all(&verdict, &["id", "tree", "mode"], Value::is_string);
    all(&verdict, &["reviewed", "stale"], Value::is_boolean);
    all(&verdict, &["files", "debris"], Value::is_array);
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
    verdict["notify_only"].is_null()
        && verdict["look"]["verdict"] != "ok"
        && files
            .iter()
            .any(|file| file["flagged"] == true && file["kind"] != "cosmetic")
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
