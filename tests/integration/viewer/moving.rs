//! Finding one's way in the viewer.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use insta::assert_snapshot;

use super::terminal::Terminal;
use crate::by_hunk::turns::after_two_turns;
use crate::by_hunk::{FILE, after_a_turn, lines, sandbox};
use crate::support::agent::Agent;
use crate::support::sandbox::Sandbox;

const CLICK: u8 = 0;
const DRAG: u8 = 32;
const WHEEL_DOWN: u8 = 65;

#[test]
fn keys_go_through_hunks_and_files_and_the_place_is_kept() {
    let sandbox = sandbox();
    after_two_turns(&sandbox);
    let terminal = Terminal::review(&sandbox, 100, 20);
    terminal.after(&["]", "]", "]", "]"], "1 + two");
    terminal.after(&["g", "k"], "28   line 28");
    terminal.after(&["[", "[", "j", "j", "j", "j"], "hunk 3 of 4");
    let line = terminal.cursor_line();
    assert!(line.contains("15"), "{line}");
    terminal.after(&["C-c"], "status 0");
    assert_eq!(Terminal::review(&sandbox, 100, 20).cursor_line(), line);
}

#[test]
fn context_and_gaps_open_and_a_search_goes_into_other_files() {
    let sandbox = sandbox();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("change two files", || {
        agent.write(FILE, lines(&[4, 5]));
        agent.write("other.txt", "a Needle\n");
    });
    let terminal = Terminal::review(&sandbox, 100, 44);
    terminal.wait_for("22 unchanged lines");
    terminal.after(&["+"], "17 unchanged lines");
    terminal.after(&["G", "Enter"], "30   line 30");
    terminal.after(&["/", "needle", "Enter"], "1 + a Needle");
    assert!(terminal.cursor_line().contains("Needle"));
    terminal.after(&["/", "NEEDLE", "Enter"], "No line of the diffs has that");
}

#[test]
fn a_fold_is_one_line_that_opens_and_a_search_finds_what_it_holds() {
    let moved = "def first(a):\n    b = a + 1\n    return b * 'hidden'\n";
    let others: String = (0..9)
        .map(|n| format!("def stays_{n}():\n    return {n}\n"))
        .collect();
    let sandbox = Sandbox::with_files(&[("a.py", &format!("{moved}{others}"))]);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("move it down", || {
        agent.write("a.py", format!("{others}{moved}"))
    });
    let terminal = Terminal::review(&sandbox, 110, 30);
    let screen = terminal.wait_for("3 lines moved");
    assert!(
        screen.contains("0 lines left") && !screen.contains("hidden"),
        "{screen}"
    );
    assert_eq!(
        terminal.after(&["z"], "hidden").matches("hidden").count(),
        2
    );
    assert!(
        !terminal
            .after(&["z", "g"], "▸ lines 19-21")
            .contains("hidden")
    );
    terminal.after(&["/", "hidden", "Enter"], "return b * 'hidden'");
}

#[test]
fn a_wide_window_has_both_sides_and_the_words_that_differ_stand_out() {
    let sandbox = sandbox();
    after_a_turn(&sandbox);
    let terminal = Terminal::review(&sandbox, 190, 18);
    assert_snapshot!("side_by_side", terminal.wait_for("LINE 5"));
    let screen = terminal.after(&["b"], "   - line 5");
    assert!(
        !screen
            .lines()
            .any(|line| line.contains("line 5") && line.contains("LINE 5"))
    );

    let sandbox = Sandbox::with_files(&[("a.txt", "pay the total now\n")]);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("change a word", || {
        agent.write("a.txt", "pay the rest now\n")
    });
    let terminal = Terminal::review(&sandbox, 100, 18);
    terminal.wait_for("pay the rest");
    let coloured = terminal.tmux(&["capture-pane", "-p", "-e", "-t", "test"]);
    assert!(
        coloured.contains("pay the \u{1b}[7m\u{1b}[38;5;2mrest\u{1b}[0m"),
        "{coloured:?}"
    );
}

#[test]
fn the_mouse_picks_a_file_scrolls_selects_and_closes_a_hunk() {
    let sandbox = sandbox();
    after_two_turns(&sandbox);
    let terminal = Terminal::review(&sandbox, 100, 24);
    terminal.point(CLICK, "3   line 3");
    terminal.point(DRAG, "4   line 4");
    terminal.after(&["m"], "Note on src/list.txt:3-4");
    terminal.after(&["Escape"], "LINE 10");
    terminal.point(CLICK, "▾ line 5");
    terminal.wait_for("▸ line 5");
    terminal.point(WHEEL_DOWN, "▸ line 5");
    terminal.wait_for("↑ 2 more");
    terminal.point(CLICK, "other.txt");
    terminal.wait_for("1 + two");
}

#[test]
fn o_opens_the_line_in_the_person_s_editor_and_their_edit_is_judged() {
    let mut sandbox = sandbox();
    after_a_turn(&sandbox);
    let editor = sandbox.home.join("my editor");
    sandbox.write(&editor, "#!/bin/sh\necho \"$1 $2\" >> \"$3\"\n");
    fs::set_permissions(&editor, fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.set("EDITOR", format!("'{}' --wait", editor.display()));
    let terminal = Terminal::review(&sandbox, 100, 50);
    assert!(
        terminal
            .after(&["]", "o"], "31 + --wait +15")
            .contains("partly yours")
    );
}

#[test]
fn with_work_in_several_worktrees_it_opens_on_their_status() {
    let sandbox = sandbox();
    sandbox.git(&["worktree", "add", "-q", "../side"]);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("change both", || {
        agent.write("other.txt", "here\n");
        agent.write(
            "../side/merged.py",
            "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> b\n",
        );
    });
    sandbox.stdout(&["show", "--wait", "--cwd", "../side"]);
    let terminal = Terminal::review(&sandbox, 100, 20);
    terminal.wait_for("work is pending in 2 places");
    terminal.after(&["Enter"], "merge conflict");
    terminal.after(&["w"], "2 places");
    terminal.after(&["j", "Enter"], "1 + here");
}
