//! What the viewer's keys do.

use super::scene::{CART_EDITED, Scene};
use super::terminal::Terminal;
use crate::support::agent::{paths, row};

#[test]
fn files_are_marked_reviewed_one_by_one_or_all_at_once() {
    let scene = Scene::judged();
    let terminal = Terminal::review(&scene, 100, 20);
    terminal.press(&["x"]);
    assert!(
        terminal
            .wait_for("marked 1 file reviewed")
            .contains("Loop over")
    );
    assert_eq!(paths(&scene.verdict()), ["src/cart.js"]);
    // It is a slip of Shift away from the key that judges.
    terminal.after(&["r"], "Accept everything shown, in 1 file?");
    assert!(
        !terminal
            .after(&["r"], "src/cart.js")
            .contains("Accept everything")
    );
    assert_eq!(paths(&scene.verdict()), ["src/cart.js"]);
    terminal.press(&["r", "y"]);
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
    scene.sandbox.set("CLAUDE_CODE_CHILD_SESSION", "1");
    let terminal = Terminal::review(&scene, 100, 20);
    terminal.press(&["r"]);
    terminal.wait_for("CLAUDE_CODE_CHILD_SESSION");
    assert_eq!(paths(&scene.verdict()).len(), 2);
}

#[test]
fn pasted_text_is_not_taken_for_keys() {
    let scene = Scene::judged();
    let terminal = Terminal::review(&scene, 100, 20);
    terminal.tmux(&["set-buffer", "ryq", ";", "paste-buffer", "-p", "-t", "test"]);
    terminal.press(&["?"]);
    terminal.wait_for("any key closes this");
    assert_eq!(paths(&scene.verdict()).len(), 2);
}

#[test]
fn only_the_picked_debris_is_stripped_and_only_after_a_confirm() {
    let scene = Scene::judged();
    let terminal = Terminal::review(&scene, 100, 20);
    terminal.press(&["n", "Space", "s"]);
    terminal.wait_for("Strip 1 item (1 line) from 1 file?");
    terminal.press(&["Enter"]);
    terminal.press(&["s"]);
    terminal.wait_for("5 -     console.log");
    assert_eq!(scene.read("src/cart.js"), CART_EDITED);

    terminal.press(&["y"]);
    assert!(
        terminal
            .wait_for("stripped 1 item")
            .contains("[ ] debris: comment")
    );
    let expected = CART_EDITED.replace("    console.log(\"item\", item);\n", "");
    assert_eq!(scene.read("src/cart.js"), expected);
    assert_eq!(
        scene.wait_for_events(1, "stripped")["items"]
            .to_string()
            .matches("deselected")
            .count(),
        1
    );

    terminal.after(&["u"], "Take back the strip of src/cart.js?");
    terminal.after(&["y"], "took back");
    assert_eq!(scene.read("src/cart.js"), CART_EDITED);
}

#[test]
fn a_new_verdict_withdraws_the_confirm() {
    let scene = Scene::judged();
    let terminal = Terminal::review(&scene, 100, 20);
    terminal.press(&["}", "s"]);
    terminal.wait_for("Strip 2 items");
    scene.turn(&[(
        "src/cart.js",
        &CART_EDITED.replace("Loop over", "Go through"),
    )]);
    assert!(
        !terminal
            .wait_for("A new verdict has arrived")
            .contains("Strip 2")
    );
}

#[test]
fn capital_j_switches_to_the_session_s_tmux_pane() {
    let scene = Scene::new();
    let terminal = Terminal::review(&scene, 100, 20);
    terminal.attach_beside_an_agent();
    scene.write(
        "../.claude/sessions/1.json",
        r#"{"sessionId":"session","name":"base-7a","tmux":"agent"}"#,
    );
    scene.usual_turn();
    terminal.wait_for("base-7a");
    terminal.press(&["J"]);
    terminal.wait_for_client_in("agent");
}

#[test]
fn f_labels_the_selected_file() {
    let scene = Scene::judged();
    let terminal = Terminal::review(&scene, 100, 20);
    terminal.press(&["f"]);
    let feedback = scene.wait_for_events(1, "feedback");
    assert_eq!(feedback["subject"]["path"], "auth.py");
    assert_eq!(feedback["label"], "wrong");
}
