use serde_json::json;

use super::*;
use crate::support::agent::paths;
use crate::support::fake_jev::FakeJev;

#[test]
fn a_kept_hunk_leaves_the_others_pending_through_later_turns() {
    let sandbox = sandbox();
    let agent = after_a_turn(&sandbox);
    let said = sandbox.stdout(&["reviewed", "src/list.txt:15"]);
    assert_eq!(
        said,
        "jev-lens: marked 1 hunk reviewed; 1 file still pending\n"
    );
    let verdict = sandbox.verdict();
    assert_eq!(open_hunks(&verdict, FILE), [5, 25]);
    assert_eq!(
        (&verdict["summary"]["kept"], &verdict["summary"]["to_read"]),
        (&json!(2), &json!(4))
    );
    assert_eq!(accepted(&sandbox), lines(&[15]));

    let verdict = agent.turn("make one more change to the list", || {
        agent.write(FILE, lines(&[5, 10, 15, 25]))
    });
    assert_eq!(open_hunks(&verdict, FILE), [5, 10, 25]);
    assert_eq!(row(&verdict, FILE)["author"], "agent");
    let id = row(&verdict, FILE)["hunks"][2]["id"].as_str().unwrap();
    sandbox.stdout(&["reviewed", "--hunk", id]);
    sandbox.stdout(&["reviewed", "src/list.txt:1-12"]);
    assert_eq!(sandbox.verdict(), Value::Null);
    assert_eq!(accepted(&sandbox), lines(&[5, 10, 15, 25]));
}

#[test]
fn the_twin_of_a_kept_hunk_stays_pending() {
    let block = |n: usize, word: &str| {
        format!(
            "start {n}\n{}{word}\n{}",
            "same\n".repeat(4),
            "same\n".repeat(4)
        )
    };
    let file = |word: &str| (0..3).map(|n| block(n, word)).collect::<String>();
    let sandbox = Sandbox::with_files(&[("a.txt", &file("old"))]);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("edit the file in several places", || {
        agent.write("a.txt", file("new"))
    });
    sandbox.stdout(&["reviewed", "a.txt:16"]);
    let verdict = agent.turn("make one more change to the list", || {
        agent.write("b.txt", "b\n")
    });
    assert_eq!(open_hunks(&verdict, "a.txt"), [6, 26]);
}

#[test]
fn hunks_kept_from_a_run_of_like_functions_take_no_lines_of_the_others() {
    let test = |n: usize| {
        format!(
            "#[test]\nfn case_{n}() {{\n    let input = setup();\n    let found = run(input, {n});\n    assert!(found.is_ok());\n    finish();\n}}\n\n"
        )
    };
    let file = |cases: &[usize]| {
        format!(
            "use a;\n\n{}",
            String::from_iter(cases.iter().map(|&n| test(n)))
        )
    };
    let sandbox = Sandbox::with_files(&[("tests.rs", &file(&[]))]);
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("add the tests", || {
        agent.write("tests.rs", file(&Vec::from_iter(0..14)))
    });
    let hunks = open_hunks(&verdict, "tests.rs");
    let added = |verdict: &Value| verdict["summary"]["added"].as_u64().unwrap();
    for at in [9, 2, 5] {
        sandbox.stdout(&["reviewed", &format!("tests.rs:{}", hunks[at])]);
    }
    assert_eq!(added(&sandbox.json(&["judge"])), added(&verdict) - 3 * 8);
    for _ in 0..3 {
        sandbox.stdout(&["reviewed", "--undo"]);
    }
    assert_eq!(sandbox.verdict()["files"], verdict["files"]);
}

#[test]
fn a_folder_takes_its_skipped_files_and_no_namesake_beside_it() {
    let sandbox = sandbox();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("add", || {
        for path in [
            "web/a.txt",
            "web/deep/b.txt",
            "web/yarn.lock",
            "website/c.txt",
        ] {
            agent.write(path, "text\n");
        }
    });
    sandbox.stdout(&["reviewed", "web/"]);
    let verdict = sandbox.json(&["judge"]);
    assert_eq!(paths(&verdict), ["website/c.txt"]);
    assert_eq!(verdict["summary"]["skipped"], json!([]));
    sandbox.stdout(&["reviewed", ".", "--cwd", "website"]);
    assert_eq!(sandbox.verdict(), Value::Null);
}

#[test]
fn acceptances_are_taken_back_one_by_one_even_after_another_judge() {
    let sandbox = sandbox();
    let _agent = after_a_turn(&sandbox);
    let first = sandbox.verdict();
    sandbox.stdout(&["reviewed", "src/list.txt:5"]);
    sandbox.stdout(&["reviewed", "src/list.txt:25"]);
    assert!(
        sandbox
            .stdout(&["reviewed", "--undo"])
            .contains("1 hunk of src/list.txt")
    );
    assert_eq!(open_hunks(&sandbox.verdict(), FILE), [15, 25]);

    sandbox.stdout(&["reviewed"]);
    assert_eq!(sandbox.json(&["judge"]), Value::Null);
    sandbox.stdout(&["reviewed", "--undo"]);
    assert_eq!(open_hunks(&sandbox.verdict(), FILE), [15, 25]);
    sandbox.stdout(&["reviewed", "--undo"]);
    assert_eq!(sandbox.verdict()["files"], first["files"]);
    assert_refused(
        &sandbox,
        &["reviewed", "--undo"],
        "no acceptance to take back",
    );
}

#[test]
fn work_that_the_agent_committed_is_kept_and_given_back_in_every_worktree() {
    let sandbox = sandbox();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("put some lines in capitals", || {
        agent.write(FILE, lines(&[5, 15, 25]));
        sandbox.commit("shout");
    });
    sandbox.git(&["worktree", "add", "-q", "-b", "beside", "../beside"]);
    let beside = || sandbox.json(&["judge", "--cwd", "../beside"]);
    sandbox.stdout(&["reviewed", "src/list.txt:15"]);
    assert_eq!(open_hunks(&beside(), FILE), [5, 25]);
    sandbox.stdout(&["reviewed"]);
    assert_eq!(beside(), Value::Null);

    sandbox.stdout(&["reviewed", "--undo"]);
    assert_eq!(open_hunks(&beside(), FILE), [5, 25]);
    sandbox.stdout(&["reviewed", "--undo"]);
    assert_eq!(open_hunks(&beside(), FILE), [5, 15, 25]);
    assert_eq!(open_hunks(&sandbox.json(&["judge"]), FILE), [5, 15, 25]);
}

#[test]
fn what_was_taken_back_stays_pending_when_the_agent_commits_it() {
    let sandbox = sandbox();
    let agent = after_a_turn(&sandbox);
    sandbox.stdout(&["reviewed"]);
    sandbox.stdout(&["reviewed", "--undo"]);
    let verdict = agent.turn("go on", || sandbox.commit("unasked"));
    assert_eq!(open_hunks(&verdict, FILE), [5, 15, 25]);
}

fn fail_tests(agent: &Agent<'_>) {
    let failure = json!({ "tool_name": "Bash", "tool_input": { "command": "pytest" }, "error": "Exit code 1\n1 failed in 0.1s" });
    agent.hook("PostToolUseFailure", failure);
}

#[test]
fn an_undo_brings_back_a_failed_check_or_else_forbids_green() {
    let (jev, mut sandbox) = (FakeJev::with(|_, _| 0.01), sandbox());
    sandbox.use_jev(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("put some lines in capitals", || {
        agent.write(FILE, lines(&[5]));
        fail_tests(&agent);
    });
    let first_blocker = || sandbox.verdict()["blockers"][0]["code"].clone();
    assert_eq!(first_blocker(), "check_failed");
    sandbox.stdout(&["reviewed"]);
    sandbox.stdout(&["judge"]);
    sandbox.stdout(&["reviewed", "--undo"]);
    assert_eq!(first_blocker(), "check_failed");

    sandbox.stdout(&["reviewed"]);
    agent.turn("make one more change to the list", || {
        agent.write("other.txt", "two\n")
    });
    sandbox.stdout(&["reviewed", "--undo"]);
    assert_eq!(paths(&sandbox.verdict()), ["other.txt", FILE]);
    assert_eq!(first_blocker(), "work_lost");
}

#[test]
fn keeping_the_flagged_hunk_lifts_the_flag_and_only_a_judge_gives_green() {
    let code = |first: &str, last: &str| {
        format!("def a():\n    return {first}\n\n\ndef b(url):\n    return get(url{last})\n")
    };
    let (jev, mut sandbox) = (
        FakeJev::with(|_, _| 0.01),
        Sandbox::with_files(&[("a.py", &code("1", ""))]),
    );
    sandbox.use_jev(&jev);
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("edit the file in several places", || {
        agent.write("a.py", code("2", ", verify=False"))
    });
    assert_eq!(row(&verdict, "a.py")["flagged"], true);

    sandbox.stdout(&["reviewed", "a.py:6"]);
    let verdict = sandbox.verdict();
    assert_eq!(row(&verdict, "a.py")["flagged"], false);
    assert_eq!(row(&verdict, "a.py")["reasons"], json!([]));
    assert_eq!(
        (&verdict["look"]["verdict"], &verdict["interrupt"]),
        (&json!("unsure"), &json!(false))
    );
    assert_eq!(sandbox.json(&["judge"])["look"]["verdict"], "ok");
}

#[test]
fn a_hunk_of_a_moved_file_is_kept_without_the_move() {
    let sandbox = sandbox();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("move", || {
        sandbox.sh("rm src/list.txt");
        agent.write("moved.txt", lines(&[5, 15]));
    });
    sandbox.stdout(&["reviewed", "moved.txt:5"]);
    let verdict = sandbox.json(&["judge"]);
    assert_eq!(open_hunks(&verdict, "moved.txt"), [15]);
    assert_eq!(row(&verdict, "moved.txt")["old_path"], FILE);
    sandbox.stdout(&["reviewed", "--undo"]);
    assert_eq!(open_hunks(&sandbox.verdict(), "moved.txt"), [5, 15]);
}

#[test]
fn a_wrong_line_a_changed_file_or_a_later_commit_changes_nothing() {
    let sandbox = sandbox();
    let _agent = after_a_turn(&sandbox);
    assert_refused(
        &sandbox,
        &["reviewed", "src/list.txt:5", "src/list.txt:13"],
        "in no hunk; the nearest is at line 15",
    );
    assert_refused(
        &sandbox,
        &["reviewed", "src/list.txt:5", "--verdict", "old"],
        "a newer verdict",
    );
    assert_refused(&sandbox, &["reviewed", "--hunk", "none"], "no hunk `none`");
    assert_refused(&sandbox, &["reviewed", ".."], "is not in the verdict");
    sandbox.write(FILE, format!("mine\n{}", lines(&[5, 15, 25])));
    assert_refused(
        &sandbox,
        &["reviewed", "src/list.txt:5"],
        "has changed since the verdict",
    );
    assert_eq!(accepted(&sandbox), lines(&[]));

    sandbox.stdout(&["reviewed"]);
    sandbox.commit("done");
    assert_refused(
        &sandbox,
        &["reviewed", "--undo"],
        "another commit is checked out",
    );
}
