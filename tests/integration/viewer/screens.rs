//! What the viewer shows.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use insta::assert_snapshot;

use super::scene::{AUTH, AUTH_EDITED, Scene};
use super::terminal::Terminal;
use crate::support::agent::{Agent, eventually};
use crate::support::fake_jev::{ALWAYS, Fault};

#[test]
fn ranked_files_stand_beside_a_diff_with_its_findings_in_place() {
    let scene = Scene::judged();
    let terminal = Terminal::review(&scene, 110, 20);
    assert_snapshot!("reason", terminal.wait_for("╰─ "));
    terminal.press(&["n"]);
    terminal.wait_for("[x] debris: comment");
    terminal.press(&["Space"]);
    assert_snapshot!("debris", terminal.wait_for("[ ] debris: comment"));
    terminal.press(&["h", "g"]);
    assert_snapshot!("overview", terminal.wait_for("judge   "));
    terminal.press(&["?"]);
    terminal.wait_for("any key closes this");
}

#[test]
fn at_sixty_columns_wide_characters_wrap_and_control_characters_are_spelled_out() {
    let scene = Scene::new();
    let text = format!(
        "DANGER {}\n\tbell\u{7} clear\u{1b}[2J flip\u{202e}\n",
        "設定を変更する。".repeat(5)
    );
    scene.turn(&[
        ("文書/とても長い名前のフォルダー/設定ファイル.txt", &text),
        ("line\nbreak.txt", "x\n"),
    ]);
    let terminal = Terminal::review(&scene, 60, 22);
    assert_snapshot!("narrow", terminal.wait_for("DANGER"));
}

#[test]
fn code_is_coloured_by_its_syntax() {
    let scene = Scene::judged();
    let terminal = Terminal::review(&scene, 110, 20);
    let coloured = || terminal.tmux(&["capture-pane", "-p", "-e", "-t", "test"]);
    eventually("the keyword has its colour", || {
        coloured().contains("\u{1b}[38;5;5mreturn")
    });
}

#[test]
fn the_screen_follows_each_new_verdict() {
    let scene = Scene::new();
    let terminal = Terminal::review(&scene, 100, 20);
    terminal.wait_for("Nothing is waiting for a review");
    scene.turn(&[("auth.py", AUTH_EDITED)]);
    terminal.wait_for("'DANGER'");
    scene.turn(&[("auth.py", &format!("{AUTH}LIMIT = 3\n"))]);
    assert!(
        terminal
            .wait_for("LIMIT = 3")
            .contains("nothing needs a look")
    );
    scene.stdout(&["reviewed"]);
    terminal.wait_for("Nothing is waiting for a review");
}

#[test]
fn the_diff_is_the_one_that_was_judged_and_later_edits_make_it_stale() {
    let scene = Scene::judged();
    scene.write("auth.py", "something_else = 1\n");
    let terminal = Terminal::review(&scene, 100, 20);
    let screen = terminal.wait_for("stale");
    assert!(screen.contains("'DANGER'") && !screen.contains("something_else"));
    terminal.press(&["R"]);
    assert!(!terminal.wait_for("something_else").contains("stale"));
}

#[test]
fn a_failed_or_a_local_judge_is_named_with_the_reason() {
    let mut scene = Scene::new();
    scene.jev.fail(Fault::BadKey, ALWAYS);
    scene.usual_turn();
    let terminal = Terminal::review(&scene, 120, 20);
    terminal.press(&["h", "g"]);
    assert!(
        terminal
            .wait_for("so the local judge ranked")
            .lines()
            .next()
            .unwrap()
            .contains("Jev failed")
    );
    drop(terminal);

    scene
        .sandbox
        .env
        .retain(|name, _| name != "TYPESAFE_API_KEY" && name != "JEV_LENS_BASE_URL");
    scene.stdout(&["judge", "--force"]);
    Terminal::review(&scene, 120, 20).wait_for("local judge");
}

#[test]
fn a_secret_file_has_a_row_and_no_content() {
    let scene = Scene::new();
    scene.write(".env", "COLOUR=old-value\n");
    scene.commit("add settings");
    scene.turn(&[(".env", "COLOUR=new-value\n")]);
    let screen = Terminal::review(&scene, 100, 20).wait_for("secret file");
    assert!(
        screen.contains("not judged") && !screen.contains("-value"),
        "{screen}"
    );
}

#[test]
fn a_change_of_mode_or_of_line_endings_can_be_seen() {
    let scene = Scene::new();
    Agent::start(&scene, "session").turn("make it a script", || {
        scene.write("auth.py", AUTH.replace('\n', "\r\n"));
        fs::set_permissions(
            scene.repo.join("auth.py"),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
    });
    let screen = Terminal::review(&scene, 100, 24).after(&["z"], "return user.is_admin␍");
    assert!(screen.contains("new mode 100755"), "{screen}");
}

#[test]
fn a_long_diff_scrolls_to_its_end_at_any_size_of_window() {
    let scene = Scene::new();
    let lines: String = (1..=3000).map(|n| format!("value_{n} = {n}\n")).collect();
    scene.turn(&[("values.py", &lines)]);
    let terminal = Terminal::review(&scene, 100, 20);
    terminal.press(&["l", "G"]);
    terminal.wait_for("value_3000 = 3000");
    for (columns, rows) in [("1", "1"), ("9", "4"), ("20", "8"), ("70", "30")] {
        terminal.tmux(&["resize-window", "-t", "test", "-x", columns, "-y", rows]);
        terminal.press(&["?", "?", "PageUp", "G"]);
        terminal.wait_for("");
    }
    terminal.wait_for("value_3000 = 3000");
}

#[test]
fn without_a_terminal_it_points_to_show() {
    let output = Scene::new().run(&["review"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("`jev-lens show` prints"));
}

#[test]
fn a_failed_rule_has_an_entry_and_stands_above_the_file_that_broke_it() {
    let scene = Scene::new();
    let rule = "## AUTH-001\n\nseverity: error\nscope: *.py\n\n### Rule\n\nNo user is named in code.\n\n\
                ### Violation\n\nA check compares with a user's name.\n";
    scene.write(".jev/rules.md", rule);
    scene.commit("add a rule");
    scene.usual_turn();
    let screen = Terminal::review(&scene, 120, 30).wait_for("│ ✗ rule AUTH-001");
    assert!(screen.contains("No user is named in code"), "{screen}");
}
