//! A branch against its base, and verdicts for editors and CI.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::agent::{Agent, paths};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

const ODD: &str = "src/a, b%[x].py";

/// Flagged for a name that is still used, beside a lesser signal in a file with an odd name.
fn changed() -> Sandbox {
    let sandbox = Sandbox::with_files(&[
        ("src/rates.py", "x = 1\ndef load_rates():\n    pass\n"),
        ("src/cart.py", "from rates import load_rates\n"),
    ]);
    sandbox.write("src/rates.py", "x = 1\n");
    sandbox.write(ODD, "y = {1: [2]}  # TODO 100%\n");
    sandbox
}

fn printed(sandbox: &Sandbox, format: &str) -> String {
    sandbox.stdout(&["judge", "--base", "HEAD", "--format", format])
}

#[test]
fn a_base_is_where_the_branch_left_it_unless_the_exact_revision_is_asked_for() {
    let sandbox = Sandbox::with_files(&[("a.py", "x = 1\n")]);
    sandbox.git(&["branch", "trunk"]);
    sandbox.git(&["checkout", "-q", "trunk"]);
    sandbox.write("theirs.py", "y = 1\n");
    sandbox.commit("theirs");
    sandbox.git(&["checkout", "-qb", "feature", "HEAD~1"]);
    sandbox.write("ours.py", "# Set z\nz = 1\nprint('DEBUG', z)\n");
    sandbox.commit("ours");

    assert_eq!(
        paths(&sandbox.json(&["judge", "--base", "trunk"])),
        ["ours.py"]
    );
    assert_eq!(
        paths(&sandbox.json(&["judge", "--base", "trunk", "--exact"])),
        ["ours.py", "theirs.py"]
    );
    assert!(
        sandbox
            .stdout(&["judge", "--base", "trunk", "--exact"])
            .contains("strip --base trunk --exact")
    );
    assert_eq!(
        sandbox.json(&["strip", "--base", "trunk", "--dry-run"])["removed"][0]["file"],
        "ours.py"
    );

    sandbox.git(&["checkout", "-q", "--orphan", "apart"]);
    sandbox.commit("apart");
    let refused = sandbox.run(&["judge", "--base", "trunk"]);
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("--exact"));
}

#[test]
fn quickfix_lines_lead_to_their_files_from_where_they_are_printed() {
    let sandbox = changed();
    assert_eq!(
        printed(&sandbox, "quickfix"),
        "src/rates.py:1:1: warning: `load_rates` was removed, but src/cart.py:1 still uses it [reference_left]\n\
         src/a, b%[x].py:1:1: note: unfinished work noted: `y = {1: [2]}  # TODO 100%` [todo_added]\n"
    );
    let below = sandbox.stdout(&[
        "judge", "--base", "HEAD", "--format", "quickfix", "--cwd", "src",
    ]);
    assert!(below.starts_with("../src/rates.py:1:1: "), "{below}");
}

#[test]
fn github_annotations_keep_paths_and_code_as_text() {
    assert_eq!(
        printed(&changed(), "github"),
        "::warning file=src/rates.py,line=1,endLine=1,title=reference_left::`load_rates` was removed, but src/cart.py:1 still uses it\n\
         ::notice file=src/a%2C b%25[x].py,line=1,endLine=1,title=todo_added::unfinished work noted: `y = {1: [2]}  # TODO 100%25`\n"
    );
}

/// What the schema has against `log`.
fn faults_in(sandbox: &Sandbox, log: &str) -> String {
    let checkout = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    let tools = crate::support::sandbox::tools();
    let saved = sandbox.data.join("log.sarif");
    fs::write(&saved, log).unwrap();
    let mut node = sandbox.command("node");
    let node = node
        .arg(checkout.join("tests/rigs/check_sarif.cjs"))
        .arg(tools.join("sarif"));
    let output = node.stdin(fs::File::open(saved).unwrap()).output().unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()
}

#[test]
fn a_sarif_log_fits_its_schema_with_findings_and_with_none() {
    let sandbox = changed();
    let text = printed(&sandbox, "sarif");
    assert_eq!(faults_in(&sandbox, &text), "");
    assert_ne!(
        faults_in(&sandbox, &text.replace("\"warning\"", "\"grave\"")),
        ""
    );

    let log: Value = serde_json::from_str(&text).unwrap();
    let results = &log["runs"][0]["results"];
    let uri = |at: usize, list: &str| {
        &results[at][list][0]["physicalLocation"]["artifactLocation"]["uri"]
    };
    assert_eq!(
        [uri(0, "locations"), uri(0, "relatedLocations")],
        ["src/rates.py", "src/cart.py"]
    );
    assert_eq!(uri(1, "locations"), "src/a%2C%20b%25%5Bx%5D.py");
    assert_eq!(
        results[1]["message"]["text"],
        r"unfinished work noted: `y = {{1: \[2\]}}  # TODO 100%`"
    );

    sandbox.commit("all");
    let empty = printed(&sandbox, "sarif");
    assert_eq!(faults_in(&sandbox, &empty), "");
    assert_eq!(
        serde_json::from_str::<Value>(&empty).unwrap()["runs"][0]["results"],
        json!([])
    );
}

#[test]
fn show_lists_a_failed_check_and_the_hunk_that_jev_flagged() {
    let (mut sandbox, jev) = (
        Sandbox::with_files(&[("a.py", "x = 1\n")]),
        FakeJev::reviewer(),
    );
    sandbox.use_jev(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Change it", || {
        agent.write("a.py", "x = 1\nDANGER()\n");
        let (input, error) = (
            json!({ "command": "pytest" }),
            "Exit code 1\n1 failed in 0.1s",
        );
        agent.hook(
            "PostToolUseFailure",
            json!({ "tool_name": "Bash", "tool_input": input, "error": error }),
        );
    });
    let lines = sandbox.stdout(&["show", "--format", "quickfix"]);
    let lines: Vec<&str> = lines.lines().collect();
    assert!(
        lines[0].starts_with("jev-lens: error: tests failed")
            && lines[0].ends_with("[check_failed]"),
        "{lines:?}"
    );
    assert!(
        lines[1].starts_with("a.py:2:1: warning: ") && lines[1].ends_with("[flagged]"),
        "{lines:?}"
    );
    assert_eq!(
        faults_in(&sandbox, &sandbox.stdout(&["show", "--format", "sarif"])),
        ""
    );
}

#[test]
fn fail_on_flagged_passes_a_change_that_is_only_not_green() {
    let sandbox = changed();
    let status = |flags: &[&str]| {
        sandbox
            .run(&[&["judge", "--base", "HEAD"], flags].concat())
            .status
            .code()
    };
    assert_eq!(status(&["--fail-on", "flagged"]), Some(1));
    sandbox.write("src/cart.py", "z = 1\n");
    assert_eq!(status(&["--fail-on", "flagged"]), Some(0));
    assert_eq!(status(&["--exit-code"]), Some(1));
    assert_eq!(status(&["--format", "sarif", "--json"]), Some(2));

    sandbox.write("blob.bin", b"\0\x01");
    assert_eq!(status(&["--fail-on", "flagged"]), Some(1));
}
