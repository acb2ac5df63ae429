//! Keeping, reverting and commenting in the viewer.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::terminal::Terminal;
use crate::by_hunk::turns::after_two_turns;
use crate::by_hunk::{FILE, accepted, after_a_turn, await_accepted, lines, open_hunks, sandbox};
use crate::support::agent::{Agent, paths};
use crate::support::fake_reviewer::{FakeReviewer, SENTENCE};

#[test]
fn a_keeps_the_hunk_and_goes_on_and_u_takes_that_back() {
    let sandbox = sandbox();
    after_a_turn(&sandbox);
    let terminal = Terminal::review(&sandbox, 100, 40);
    terminal.wait_for("6 lines left");
    let screen = terminal.after(&["a", "]", "a"], "2 lines left");
    assert!(
        screen.contains("✓ line 5") && !screen.contains("LINE 25"),
        "{screen}"
    );
    await_accepted(&sandbox, &[5, 25]);
    assert!(terminal.cursor_line().contains("line 15"));
    terminal.after(&["u"], "4 lines left");
    assert_eq!(open_hunks(&sandbox.verdict(), FILE), [15, 25]);
    terminal.after(&["g", "]", "v", "G", "a"], "Nothing is waiting");
    await_accepted(&sandbox, &[5, 15, 25]);
}

#[test]
fn d_shows_what_would_go_and_reverts_only_after_y() {
    let sandbox = sandbox();
    after_a_turn(&sandbox);
    let terminal = Terminal::review(&sandbox, 100, 40);
    assert!(
        terminal
            .after(&["]", "d"], "Revert line 15 of src/list.txt (+1 -1)?")
            .contains("15 - LINE 15")
    );
    terminal.after(&["Enter", "?"], "any key closes");
    assert_eq!(sandbox.read(FILE), lines(&[5, 15, 25]));
    terminal.after(&["Escape"], "hunk 2 of 3");
    terminal.after(&["d"], "y reverts");
    assert!(
        terminal
            .after(&["y"], "the agent hears of it")
            .contains("4 lines left")
    );
    assert_eq!(sandbox.read(FILE), lines(&[5, 25]));
    terminal.after(&["u"], "Take back the revert");
    terminal.after(&["y"], "6 lines left");
    assert_eq!(sandbox.read(FILE), lines(&[5, 15, 25]));
}

#[test]
fn a_file_that_has_changed_meanwhile_or_is_read_only_gets_a_message_and_stays() {
    let sandbox = sandbox();
    after_a_turn(&sandbox);
    let terminal = Terminal::review(&sandbox, 100, 40);
    terminal.after(&["d"], "y reverts");
    let mine = lines(&[5, 15, 25]).replace("LINE 5", "mine");
    sandbox.write(FILE, &mine);
    terminal.after(&["y"], "it has just changed");
    terminal.after(&["a"], "has changed since the verdict");
    fs::set_permissions(sandbox.repo.join(FILE), fs::Permissions::from_mode(0o444)).unwrap();
    terminal.after(&["]", "d"], "it is read-only");
    assert_eq!((sandbox.read(FILE), accepted(&sandbox)), (mine, lines(&[])));
}

#[test]
fn a_note_is_written_changed_and_removed_and_is_only_ever_text() {
    let sandbox = sandbox();
    after_a_turn(&sandbox);
    let terminal = Terminal::review(&sandbox, 100, 40);
    terminal.after(&["j", "v", "j", "m"], "Note on src/list.txt:2-3");
    terminal.tmux(&[
        "set-buffer",
        "q \u{1b}[2J--yes\nand",
        ";",
        "paste-buffer",
        "-p",
        "-t",
        "test",
    ]);
    terminal.after(
        &["C-j", "more", "Enter"],
        "✎ q [2J--yes and more  lines 2-3 · not sent",
    );
    assert_eq!(sandbox.json(&["note"])[0]["text"], "q [2J--yes\nand\nmore");

    terminal.after(&["n", "m", ", please", "Enter"], "and more, please");
    let notes = sandbox.json(&["note"]);
    assert!(
        notes[1].is_null() && notes[0]["line"] == 2 && notes[0]["end_line"] == 3,
        "{notes:#}"
    );
    terminal.after(&["g", "n", "d"], "Remove this note?");
    terminal.after(&["y"], "removed the note");
    assert!(sandbox.json(&["note"])[0].is_null());
}

#[test]
fn a_note_outlasts_a_new_verdict_and_a_refusal_and_lands_where_its_line_has_gone() {
    let sandbox = sandbox();
    let agent = after_a_turn(&sandbox);
    let terminal = Terminal::review(&sandbox, 100, 40);
    terminal.after(&["m", "half a thought"], "Note on src/list.txt:5");
    agent.turn("add a title", || {
        agent.write(FILE, format!("title\n{}", lines(&[5, 15, 25])))
    });
    terminal.wait_for("A new verdict has arrived");
    terminal.tmux(&[
        "set-buffer",
        &"x".repeat(2000),
        ";",
        "paste-buffer",
        "-p",
        "-t",
        "test",
    ]);
    terminal.after(&["Enter"], "a note holds at most");
    terminal.after(&["C-w", "Enter"], "note 1 is on src/list.txt:6");
    assert_eq!(sandbox.json(&["note"])[0]["text"], "half a");
}

#[test]
fn with_one_turn_on_show_no_key_accepts_another_s_work() {
    let sandbox = sandbox();
    after_two_turns(&sandbox);
    let terminal = Terminal::review(&sandbox, 110, 40);
    let screen = terminal.after(&["t"], "the last turn  2 files  +2 -2");
    assert!(
        screen.contains("LINE 10") && !screen.contains("LINE 15"),
        "{screen}"
    );
    terminal.after(&["t"], "prompt 1  1 file  +3 -3");
    terminal.after(
        &["t", "t", "x"],
        "the last turn  1 file  +1 -1  2 lines left",
    );
    await_accepted(&sandbox, &[10]);
    terminal.after(&["r", "y"], "jev-lens  1 file  +4 -4  6 lines left");
    assert_eq!(open_hunks(&sandbox.verdict(), FILE), [5, 15, 25]);
}

#[test]
fn e_asks_the_reviewer_and_its_finding_stands_under_its_line() {
    let (mut sandbox, reviewer) = (sandbox(), FakeReviewer::new());
    let agent = Agent::start(&sandbox, "s");
    agent.turn("add a risk", || agent.write("other.txt", "one\nDANGER\n"));
    Terminal::review(&sandbox, 100, 24).after(&["e"], "the reviewer is off");
    sandbox.set("JEV_LENS_REVIEWER", reviewer.url());
    let screen = Terminal::review(&sandbox, 140, 24).after(&["e"], "1 finding from");
    assert!(screen.contains(&format!("╰─ {SENTENCE}")), "{screen}");
}

#[test]
fn a_branch_is_read_from_its_merge_base_and_nothing_is_accepted() {
    let sandbox = sandbox();
    sandbox.git(&["branch", "start"]);
    after_a_turn(&sandbox);
    let terminal = Terminal::review_with(&sandbox, "--base start", (110, 40));
    assert!(
        terminal
            .after(&["a"], "4 lines left")
            .contains("since start")
    );
    terminal.after(&["d"], "A comparison changes no verdict");
    terminal.after(&["m", "Why?", "Enter"], "note 1 is on src/list.txt:15");
    terminal.after(&["q"], "status 0");
    assert_eq!(open_hunks(&sandbox.verdict(), FILE), [5, 15, 25]);
    assert_eq!(paths(&sandbox.verdict()), [FILE]);
    Terminal::review_with(&sandbox, "--base start", (110, 40)).wait_for("✓ line 5");
}
