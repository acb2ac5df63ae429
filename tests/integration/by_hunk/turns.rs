//! The latest turn first, and one turn alone.

use serde_json::json;

use super::*;
use crate::support::agent::paths;

const CONFLICT: &str = "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> side\n";

fn told(agent: &Agent<'_>) -> String {
    let reply = agent.hook("FileChanged", json!({}));
    reply["systemMessage"].as_str().unwrap().to_owned()
}

/// A second turn, which changes line 10 and another file.
pub fn after_two_turns(sandbox: &Sandbox) -> Agent<'_> {
    let agent = after_a_turn(sandbox);
    agent.turn("and one more line", || {
        agent.write(FILE, lines(&[5, 10, 15, 25]));
        agent.write("other.txt", "two\n");
    });
    agent
}

#[test]
fn the_line_after_a_stop_tells_of_that_turn_and_then_counts_what_is_older() {
    let sandbox = sandbox();
    let agent = Agent::start(&sandbox, "s");
    let turn = |prompt, path, content| {
        agent.turn(prompt, || agent.write(path, content));
        told(&agent)
    };
    assert_eq!(
        turn("merge the two", "merged.py", CONFLICT),
        "jev-lens: changed merged.py +5 -0 · look at merged.py:1: merge conflict left unresolved: \
         `<<<<<<< HEAD` · local judge only"
    );
    assert_eq!(
        turn("add a limit", "limit.py", "LIMIT = 3\n"),
        "jev-lens: changed limit.py +1 -0 (adds `LIMIT`) · no flag on that · \
         earlier: 1 file, look at merged.py · local judge only"
    );
    assert_eq!(
        turn("add a stub", "stub.py", "limit = 3  # TODO: read it\n"),
        "jev-lens: changed stub.py +1 -0 · stub.py:1: unfinished work noted: `limit = 3  # TODO: read it` · \
         earlier: 2 files, look at merged.py · local judge only"
    );
    assert_eq!(
        sandbox.verdict()["headline"],
        "look at merged.py · local judge only"
    );
}

#[test]
fn a_hunk_that_is_mostly_an_earlier_turn_s_is_the_latest_s_too_once_that_touches_it() {
    let sandbox = sandbox();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("put lines in capitals", || {
        agent.write(FILE, lines(&[5, 6, 7, 25]))
    });
    let verdict = agent.turn("and one more", || {
        agent.write(FILE, lines(&[5, 6, 7, 8, 25]))
    });
    let hunks = row(&verdict, FILE)["hunks"].as_array().unwrap().iter();
    let marks =
        Value::from_iter(hunks.map(|it| json!([it["line"], it["prompt_index"], it["latest"]])));
    assert_eq!(marks, json!([[5, 0, true], [25, 0, null]]));
}

#[test]
fn one_turn_is_shown_and_accepted_alone() {
    let sandbox = sandbox();
    after_two_turns(&sandbox);
    let (last, first) = (
        sandbox.json(&["show", "--turn=last"]),
        sandbox.json(&["show", "--turn=1"]),
    );
    assert_eq!((open_hunks(&last, FILE), paths(&last).len()), (vec![10], 2));
    assert_eq!(
        (open_hunks(&first, FILE), paths(&first)),
        (vec![5, 15, 25], vec![FILE])
    );
    let page = sandbox.stdout(&["show", "--turn=last"]);
    assert!(
        page.contains("the last turn: 2 files +2 -2") && page.contains("reviewed --turn last"),
        "{page}"
    );
    assert_eq!(
        sandbox.stdout(&["baseline", "--turn=last", FILE]),
        lines(&[5, 15, 25])
    );

    sandbox.stdout(&["reviewed", "--turn=last"]);
    assert_eq!(accepted(&sandbox), lines(&[10]));
    assert_eq!(sandbox.stdout(&["baseline", FILE]), lines(&[10]));
    assert_eq!(paths(&sandbox.verdict()), [FILE]);
    assert_refused(
        &sandbox,
        &["reviewed", "--turn=last"],
        "nothing of the last turn is pending",
    );
    assert_refused(
        &sandbox,
        &["show", "--turn=9"],
        "nothing of prompt 9 is pending",
    );
}

#[test]
fn a_calm_turn_fails_a_job_as_long_as_an_earlier_one_is_flagged() {
    let sandbox = sandbox();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("merge the two", || agent.write("merged.py", CONFLICT));
    agent.turn("add a limit", || agent.write("limit.py", "LIMIT = 3\n"));
    let output = sandbox.run(&["show", "--turn=last", "--fail-on=flagged"]);
    let page = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.code() == Some(1) && page.contains("needs a look"),
        "{page}"
    );
    assert!(
        sandbox
            .stdout(&["show"])
            .contains("merged.py:1: merge conflict")
    );
}

#[test]
fn a_turn_that_changes_nothing_is_not_said_to_have_done_the_last_one_s_work() {
    let sandbox = sandbox();
    let agent = after_a_turn(&sandbox);
    assert!(told(&agent).contains("changed list.txt +3 -3"));
    sandbox.stdout(&["revert", "--yes", &format!("{FILE}:15")]);
    agent.turn("what do you think?", || {});
    assert_eq!(
        told(&agent),
        "jev-lens: no file stands out among 1 file · local judge only"
    );
}
