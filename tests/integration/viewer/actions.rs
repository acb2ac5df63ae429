//! What the viewer's keys do.

use super::scene::Scene;
use super::terminal::Terminal;
use crate::support::agent::{paths, row};

#[test]
fn files_are_marked_reviewed_one_by_one_or_all_at_once() {
    let scene = Scene::judged();
    let terminal = Terminal::review(&scene, 100, 20);
    terminal.press(&["x"]);
    assert!(
        terminal
            .wait_for("auth.py marked reviewed")
            .contains("Loop over")
    );
    assert_eq!(paths(&scene.verdict()), ["src/cart.js"]);
    terminal.press(&["r"]);
    terminal.wait_for("Nothing is waiting for a review");
    assert!(scene.verdict().is_null());
}

#[test]
fn q_dismisses_and_ctrl_c_does_not_and_both_restore_the_terminal() {
    let scene = Scene::judged();
    for (key, dismissed) in [("C-c", false), ("q", true)] {
        let terminal = Terminal::review(&scene, 100, 20);
        terminal.press(&[key]);
        assert!(!terminal.wait_for("status 0").contains("auth.py"));
        assert_eq!(row(&scene.verdict(), "auth.py")["dismissed"], dismissed);
        terminal.press(&["stty -a | grep -o ' icanon'", "Enter"]);
        terminal.wait_for("\n icanon");
    }
}

#[test]
fn an_agent_cannot_mark_its_work_reviewed_through_the_viewer() {
    let mut scene = Scene::judged();
    scene.sandbox.set("CLAUDECODE", "1");
    let terminal = Terminal::review(&scene, 100, 20);
    terminal.press(&["r"]);
    terminal.wait_for("CLAUDECODE");
    assert_eq!(paths(&scene.verdict()).len(), 2);
}

#[test]
fn pasted_text_is_not_taken_for_keys() {
    let scene = Scene::judged();
    let terminal = Terminal::review(&scene, 100, 20);
    terminal.tmux(&["set-buffer", "rq", ";", "paste-buffer", "-p", "-t", "test"]);
    terminal.press(&["?"]);
    terminal.wait_for("any key closes this");
    assert_eq!(paths(&scene.verdict()).len(), 2);
}
