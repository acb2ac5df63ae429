//! `undo`, which takes back whatever came last.

use super::*;

#[test]
fn keeps_reverts_and_strips_are_taken_back_newest_first() {
    const MESSY: &str = "def total(items):\n    print('debug', items)\n    return sum(items)\n";
    let sandbox = sandbox();
    assert_refused(&sandbox, &["undo"], "there is nothing to undo");
    let agent = after_a_turn(&sandbox);
    agent.turn("add a total", || agent.write("total.py", MESSY));
    sandbox.stdout(&["revert", "--yes", &format!("{FILE}:15")]);
    sandbox.stdout(&["strip", "--yes"]);
    sandbox.stdout(&["reviewed", &format!("{FILE}:5")]);

    assert!(
        sandbox
            .stdout(&["undo"])
            .contains("took back the acceptance of 1 hunk")
    );
    assert_eq!(accepted(&sandbox), lines(&[]));
    assert_refused(&sandbox, &["undo"], "pass --yes");
    assert!(
        sandbox
            .stdout(&["undo", "--yes"])
            .contains("the strip of total.py")
    );
    assert_eq!(
        (sandbox.read("total.py"), sandbox.read(FILE)),
        (MESSY.into(), lines(&[5, 25]))
    );
    sandbox.stdout(&["undo", "--yes"]);
    assert_eq!(open_hunks(&sandbox.verdict(), FILE), [5, 15, 25]);
}

#[test]
fn an_undo_that_was_confirmed_for_something_else_is_refused() {
    let mut sandbox = sandbox();
    after_a_turn(&sandbox);
    sandbox.stdout(&["reviewed", &format!("{FILE}:5")]);
    let event = sandbox.json(&["undo", "--dry-run"])["event"].to_string();
    sandbox.stdout(&["revert", "--yes", &format!("{FILE}:15")]);
    assert_refused(
        &sandbox,
        &["undo", "--yes", "--event", &event],
        "more has been done meanwhile",
    );
    sandbox.set("CLAUDE_CODE_CHILD_SESSION", 1);
    assert_refused(&sandbox, &["undo", "--yes"], "agent's shell");
}
