//! `jev-lens why`.

use serde_json::json;

use super::playing::{Playing, at_work, literal_jev, project};
use crate::support::fake_jev::FakeJev;

#[track_caller]
fn assert_says(output: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(output.contains(phrase), "no {phrase:?} in\n{output}");
    }
}

#[test]
fn it_explains_gate_decisions_newest_first_and_prints_no_escape_sequence() {
    let jev = literal_jev();
    let sandbox = project(Some(&jev), &[("JEV_LENS_GATE", "standard")]);
    assert_says(&sandbox.stdout(&["why"]), &["Nothing is pending"]);
    let agent = at_work(&sandbox);
    agent.proposes("git reset --hard # \x1b]0;title\x07", "dontAsk");
    agent.proposes("npm publish", "default");

    let all = sandbox.stdout(&["why"]);
    assert_says(
        &all,
        &["denied an action", "git-reset-hard", "\\u{1b}]0;title"],
    );
    let last = sandbox.stdout(&["why", "-n", "1"]);
    assert_says(
        &last,
        &[
            "npm publish",
            "outward_facing 0.97",
            "not part of the request",
        ],
    );
    assert!(!last.contains("git reset"));
    assert_eq!(
        sandbox.json(&["why"])["decisions"][0]["facts"]["decision"],
        "block"
    );
}

#[test]
fn it_explains_the_verdict_and_each_files_row() {
    let jev = FakeJev::reviewer();
    let sandbox = project(Some(&jev), &[]);
    let agent = at_work(&sandbox);
    agent.write("parser.py", "LIMIT = 'DANGER'\n");
    agent.write("calm.py", "SIZE = 1\n");
    agent.write(".env", "A=1\n");
    agent.failed("pytest");
    agent.stop();
    sandbox.verdict();

    let phrases = [
        "needs a look",
        "Not green: tests failed.",
        "tests failed: `pytest`",
        "parser.py is flagged: it scores 0.95",
        ".env was not judged",
    ];
    assert_says(&sandbox.stdout(&["why"]), &phrases);
    let calm = sandbox.stdout(&["why", "calm.py"]);
    assert_says(
        &calm,
        &["is not flagged", "p=0.03", "make the parser accept"],
    );
    let missing = sandbox.run(&["why", "nowhere.py"]);
    assert_eq!(missing.status.code(), Some(2));
    assert_says(
        &String::from_utf8_lossy(&missing.stderr),
        &["not in the verdict"],
    );
}

#[test]
fn it_screens_a_command_without_running_or_sending_it() {
    let jev = literal_jev();
    let sandbox = project(Some(&jev), &[]);
    let facts = |command| sandbox.json(&["why", "--command", command])["facts"].clone();
    let masked = json!({ "screening": "skip", "on_success": { "test": "unknown" } });
    assert_eq!(facts("pytest | tail > out.txt"), masked);
    assert_eq!(facts("echo 'open")["doubt"], "it does not parse");
    assert_eq!(facts("git reset --hard")["pattern"], "git-reset-hard");
    assert!(jev.requests().is_empty() && !sandbox.repo.join("out.txt").exists());
}
