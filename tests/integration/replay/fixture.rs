//! A journal of each format, which every later release must open and verify.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::journal;
use super::story::{FIRST_PROMPT, play, scripted_jev};
use crate::support::agent::Agent;
use crate::support::sandbox::Sandbox;

fn fixture(format: u32) -> PathBuf {
    format!(
        "{}/fixtures/journal/v{format}.db",
        env!("CARGO_MANIFEST_DIR")
    )
    .into()
}

#[test]
fn the_journal_of_format_1_opens_and_verifies() {
    opens_and_verifies(1);
}

#[test]
fn the_journal_of_format_2_opens_and_verifies() {
    opens_and_verifies(2);
}

fn opens_and_verifies(format: u32) {
    let sandbox = Sandbox::empty();
    fs::create_dir_all(sandbox.repo_data()).unwrap();
    fs::copy(fixture(format), sandbox.repo_data().join("journal.db")).unwrap();
    let replay = sandbox.json(&["replay", "--verify"]);
    assert_eq!(replay["undecodable"], 0);
    let decisions = ["lens", "rules", "gate", "stop"].map(|it| &replay["lanes"][it]["decisions"]);
    assert_eq!(json!(decisions), json!([6, 16, 2, 2]));
    let report = sandbox.json(&["report"]);
    assert_eq!(
        report["labels"],
        json!({ "missed": 1, "right": 2, "wrong": 1 })
    );
    assert_eq!(report["rules"]["API"]["fail"], 2);
    let events = sandbox.events();
    assert!(events.iter().any(|event| event["text"] == FIRST_PROMPT));
    for kind in ["check_ran", "stripped", "correction", "delivered"] {
        assert!(events.iter().any(|event| event["type"] == kind), "{kind}");
    }
}

/// It never replaces one: a fixture stands for the journals that people already have.
#[test]
#[ignore = "writes fixtures/journal/; run it once for each new format"]
fn write_the_journal_fixture() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    sandbox.stdout(&["feedback", "--file=calm.py", "missed"]);
    sandbox.stdout(&["feedback", "--file=total.py", "wrong"]);
    sandbox.stdout(&["feedback", "--file=web/user.js", "--line=4", "right"]);
    sandbox.stdout(&["feedback", "--rule=API", "right"]);
    sandbox.stdout(&["reviewed", "total.py"]);
    sandbox.stdout(&["send"]);
    Agent::unannounced(&sandbox, "story").prompt("Mend what was found");
    let journal = journal(&sandbox);
    let format = journal.pragma_query_value(None, "user_version", |row| row.get(0));
    let path = fixture(format.unwrap());
    journal.execute("VACUUM INTO ?1", [path.to_str()]).unwrap();
}
