//! `rules check`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Output;

use serde_json::json;

use super::*;
use crate::support::sandbox::BINARY;

fn adding(path: &str, line: &str) -> String {
    format!(
        "diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n"
    )
}

fn piped(sandbox: &Sandbox, diff: impl AsRef<[u8]>, options: &[&str]) -> Output {
    sandbox.run_with_input(
        &[&["rules", "check", "--diff", "-"], options].concat(),
        diff,
    )
}

#[track_caller]
fn report(output: Output) -> (i32, Value) {
    let report = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    (output.status.code().unwrap(), report)
}

fn check(sandbox: &Sandbox, options: &[&str]) -> (i32, Value) {
    report(sandbox.run(&[&["rules", "check", "--json"], options].concat()))
}

#[track_caller]
fn refused(output: Output, words: &str) {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(stderr.contains(words), "{stderr}");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
}

#[test]
fn the_exit_code_is_one_for_a_fail_and_two_for_what_could_not_be_checked() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let secret = adding("api/.env", "PRIVATE_SETTING=1");
    for (diff, code, outcome) in [
        (String::new(), 0, "SKIPPED"),
        (adding("web/a.py", "query(1)"), 0, "SKIPPED"),
        (adding("api/a.py", "a()"), 0, "PASS"),
        (adding("api/a.py", "maybe_query()"), 0, "WARN"),
        (adding("api/a.py", "query(1)"), 1, "FAIL"),
        (adding("api/a.py", "query(1)") + &secret, 1, "FAIL"),
        (adding("api/a.py", "a()") + &secret, 2, "UNAVAILABLE"),
    ] {
        let (status, report) = report(piped(&sandbox, &diff, &["--json"]));
        assert_eq!(
            (status, &report["outcome"]),
            (code, &json!(outcome)),
            "{diff}"
        );
    }
    assert!(
        !json!(jev.requests())
            .to_string()
            .contains("PRIVATE_SETTING")
    );
    assert!(asked_about(&jev, "COMPLEXITY").is_empty());
    let is_a_request = |event: &Value| event["lane"] == "rules_check";
    assert!(sandbox.events()[1..].iter().all(is_a_request));
}

#[test]
fn the_text_names_outcome_probability_severity_and_file_but_not_the_diff() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    sandbox.write(
        RULES,
        rule("API", "error", "api/**") + &rule("WEB-1", "warning", "web/**"),
    );
    let diff = adding("api/a.py", "a()") + &adding("api/b.py", "query(1)") + &adding("go.sum", "x");
    let expected = "\
FAIL     API    error    0.90  api/b.py
         Handlers run no SQL.
SKIPPED  WEB-1  warning  NO_SCOPE_MATCH
FAIL: 1 fail, 1 skipped, 1 ignored file not read
";
    assert_eq!(
        String::from_utf8_lossy(&piped(&sandbox, diff, &[]).stdout),
        expected
    );
}

#[test]
fn a_diff_and_a_task_are_redacted() {
    let jev = rule_judge();
    let token = made_up_token();
    let output = piped(
        &project(&jev),
        adding("api/a.py", &token),
        &["--task", &format!("Use {token}")],
    );
    assert!(output.status.success());
    let state = &jev.requests()[0]["state"];
    assert_eq!(state["task"], "Use [redacted:github-token]");
    assert!(
        state["diff"]
            .as_str()
            .unwrap()
            .ends_with("+[redacted:github-token]\n")
    );
}

#[test]
fn bad_input_is_refused_whole_and_nothing_is_sent() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let good = adding("api/a.py", "a()");
    refused(
        piped(&sandbox, format!("{good}+more\n"), &["--json"]),
        "line 7 of the diff",
    );
    refused(
        piped(&sandbox, good.repeat((17 << 20) / good.len()), &[]),
        "over 16 MiB",
    );
    refused(
        piped(&sandbox, &good, &["--rule", "NOPE"]),
        "no rule `NOPE`",
    );
    refused(piped(&sandbox, &good, &["--staged"]), "cannot be used with");
    refused(sandbox.run(&["rules", "check"]), "--diff");
    refused(
        sandbox.run(&["rules", "check", "--diff", "absent.diff"]),
        "absent.diff",
    );
    refused(
        sandbox.run(&["rules", "check", "--range", "HEAD"]),
        "not a range",
    );
    refused(
        sandbox.run(&["rules", "check", "--range", "nope..HEAD"]),
        "`nope` is not a commit",
    );
    fs::remove_file(sandbox.repo.join(RULES)).unwrap();
    refused(piped(&sandbox, &good, &[]), "rules init");
    assert!(jev.requests().is_empty());
}

#[test]
fn one_rule_can_be_tried_from_a_draft_outside_any_repository() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let draft = format!("## BROKEN\n{}", rule("NEW", "error", "**"));
    fs::write(sandbox.home.join("draft.md"), draft).unwrap();
    fs::write(sandbox.home.join("a.diff"), adding("a.py", "query(1)")).unwrap();
    let home = sandbox.home.to_str().unwrap();
    let (code, report) = check(
        &sandbox,
        &[
            "--cwd", home, "--diff", "a.diff", "--rules", "draft.md", "--rule", "new",
        ],
    );
    assert_eq!(
        (code, rows(&report, "NEW")),
        (1, vec!["FAIL a.py".to_owned()])
    );
    assert_eq!(report["rules"].as_array().unwrap().len(), 1);
}

#[test]
fn nothing_is_sent_without_a_key_or_from_a_repository_that_is_kept_local() {
    let diff = adding("api/a.py", "a()");
    let keyless = Sandbox::with_files(&[(RULES, &rule("API", "error", "**"))]);
    let (code, keyless) = report(piped(&keyless, &diff, &["--json"]));
    assert_eq!(
        (code, rows(&keyless, "API")),
        (2, vec!["UNAVAILABLE JEV_FAILURE api/a.py".to_owned()])
    );
    assert!(keyless["error"].as_str().unwrap().contains("no API key"));

    let jev = rule_judge();
    let sandbox = project(&jev);
    sandbox.write(CONFIG, "judge: local\n");
    assert_eq!(piped(&sandbox, &diff, &[]).status.code(), Some(2));
    sandbox.commit("keep it local");
    sandbox.git(&["rm", "-q", CONFIG]);
    sandbox.write("api/a.py", "a()\n");
    sandbox.commit("lift the ban");
    assert_eq!(check(&sandbox, &["--range", "HEAD~..HEAD"]).0, 2);
    assert!(jev.requests().is_empty());
}

#[test]
fn a_pre_commit_hook_sees_exactly_what_is_being_committed() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let hook = sandbox.repo.join(".git/hooks/pre-commit");
    sandbox.write(
        &hook,
        format!("#!/bin/sh\nexec '{BINARY}' rules check --staged\n"),
    );
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    let commits = |options: &[&str]| {
        let mut git = sandbox.command("git");
        git.args(["commit", "-qm", "change"])
            .args(options)
            .output()
            .unwrap()
            .status
            .success()
    };
    sandbox.write("api/new.py", "new()\n");
    sandbox.git(&["add", "api/new.py"]);
    sandbox.write("api/orders.py", "query(1)\n");
    assert!(!commits(&["--all"]));
    assert!(commits(&[]));
    sandbox.git(&["add", "api/orders.py"]);
    assert!(!commits(&[]));
}

#[test]
fn a_range_is_its_net_change_since_the_fork_under_the_base_s_rules() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    sandbox.write("api/legacy.py", "query(old)\n".to_owned() + &filler());
    sandbox.commit("legacy");
    sandbox.git(&["branch", "feature"]);
    sandbox.git(&["rm", "-q", "api/legacy.py"]);
    sandbox.commit("main moves on");
    sandbox.git(&["switch", "-q", "feature"]);
    sandbox.write("api/a.py", "query(1)\n");
    sandbox.commit("Add a");
    sandbox.write("api/a.py", "a()\n");
    sandbox.git(&["mv", "api/legacy.py", "api/moved.py"]);
    sandbox.commit("Fix a");
    for range in ["main..feature", "main...HEAD", "main.."] {
        assert_eq!(
            rows(&check(&sandbox, &["--range", range]).1, "API"),
            ["PASS"],
            "{range}"
        );
    }
    assert_eq!(jev.requests()[0]["state"]["task"], "Add a\nFix a");

    sandbox.write("api/b.py", "query(2)\n");
    sandbox.write(RULES, rule("API", "error", "nothing/**"));
    sandbox.commit("Break the rule and loosen it");
    assert_eq!(
        rows(&check(&sandbox, &["--range", "main..HEAD"]).1, "API"),
        ["FAIL api/b.py"]
    );
}

#[test]
fn github_annotations_point_at_the_file_and_escape_its_name() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    sandbox.write(
        RULES,
        rule("API", "error", "api/**") + &rule("SOFT", "warning", "api/**") + "## BAD\n",
    );
    let diff = "--- a/api/a,b:%.py\n+++ b/api/a,b:%.py\n@@ -7,1 +7,2 @@\n a()\n+query(1)\n";
    let output = piped(&sandbox, diff, &["--format", "github"]);
    let expected = "\
::error file=api/a%2Cb%3A%25.py,line=8,title=API FAIL::api/a,b:%25.py: Handlers run no SQL. (p = 0.90)
::warning file=api/a%2Cb%3A%25.py,line=8,title=SOFT WARN::api/a,b:%25.py: Handlers run no SQL. (p = 0.90)
::error title=BAD UNAVAILABLE::.jev/rules.md:27: no severity; add `severity: error` or `severity: warning` under the heading
FAIL: 1 warn, 1 fail, 1 unavailable
";
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
    assert_eq!(output.status.code(), Some(1));
}
