//! The popup's keys against the real binary, on verdicts that came from real hooks.

use super::editor::{ERROR, INFO, POPUP, in_each_neovim};
use crate::support::agent::{paths, row};
use crate::viewer::scene::{AUTH, AUTH_EDITED, CART_EDITED, Scene};

#[test]
fn a_harmless_turn_gets_a_line_and_a_risky_one_the_popup_which_r_clears() {
    in_each_neovim(|neovim| {
        let scene = Scene::new();
        let editor = neovim.start(&scene);
        scene.turn(&[("notes.py", "LIMIT = 3\n")]);
        assert_eq!(editor.wait_for_message("nothing needs a look").1, INFO);
        scene.usual_turn();
        assert!(
            editor
                .wait_for("● auth.py")
                .contains("// Loop over the items")
        );
        editor.press("r");
        editor.wait_for("Accept everything shown, in 3 files (1 flagged)?");
        editor.press("y");
        editor.wait_while(POPUP);
        editor.wait_for_message("marked 3 files reviewed");
        scene.wait_for_events(1, "reviewed");
        assert!(scene.verdict().is_null());
    });
}

#[test]
fn x_marks_one_file_reviewed_and_only_its_later_changes_come_back() {
    in_each_neovim(|neovim| {
        let scene = Scene::judged();
        let editor = neovim.start(&scene);
        editor.select("auth.py");
        editor.press("x");
        editor.wait_while("auth.py");
        assert_eq!(paths(&scene.verdict()), ["src/cart.js"]);

        editor.press(":q<CR>:cd src<CR>:edit cart.js<CR>:JevLens reviewed %<CR>");
        editor.wait_until("require('jev-lens').pending() == nil");

        scene.turn(&[("auth.py", &format!("{AUTH_EDITED}MODE = 'DANGER'\n"))]);
        editor.wait_for("1 file +1 -0");
    });
}

#[test]
fn a_dismissed_file_stays_quiet_until_its_content_changes() {
    in_each_neovim(|neovim| {
        let scene = Scene::judged();
        let editor = neovim.start(&scene);
        editor.wait_for(POPUP);
        editor.press("q");
        scene.wait_for_events(1, "dismissed");

        scene.turn(&[(
            "src/cart.js",
            &format!("{CART_EDITED}export const LIMIT = 3;\n"),
        )]);
        editor.wait_for_message("look at auth.py");
        editor.assert_no_popup();
        neovim.start(&scene).assert_no_popup();

        scene.turn(&[("auth.py", &format!("{AUTH_EDITED}MODE = 'DANGER'\n"))]);
        editor.wait_for(POPUP);
    });
}

#[test]
fn saving_a_file_makes_the_verdict_stale_and_capital_r_judges_again() {
    in_each_neovim(|neovim| {
        let scene = Scene::judged();
        let editor = neovim.start_with(&scene, "on_startup = false");
        editor.press(":edit auth.py<CR>:2s/DANGER/root/<CR>:write<CR>");
        editor.wait_until("require('jev-lens').statusline():find('stale') ~= nil");
        editor.press(":JevLens<CR>");
        editor.wait_for("stale  needs a look");
        editor.press("R");
        editor.wait_for("partly yours");
        editor.wait_while("stale");
    });
}

#[test]
fn a_commit_made_elsewhere_clears_the_verdict_when_the_editor_regains_focus() {
    in_each_neovim(|neovim| {
        let scene = Scene::judged();
        let editor = neovim.start(&scene);
        editor.wait_for(POPUP);
        scene.commit("looks fine");
        editor.run("vim.cmd.doautocmd('FocusGained')");
        editor.wait_while(POPUP);
    });
}

#[test]
fn the_judge_command_tells_when_nothing_is_pending_and_shows_what_is() {
    in_each_neovim(|neovim| {
        let scene = Scene::new();
        let editor = neovim.start(&scene);
        editor.press(":JevLens judge<CR>");
        editor.wait_for_message("nothing is waiting for a review");
        scene.write("auth.py", format!("{AUTH}MODE = 'DANGER'\n"));
        for _ in 0..2 {
            editor.press(":JevLens judge<CR>");
            editor.wait_for("● auth.py");
            editor.press(":q<CR>");
            editor.wait_while(POPUP);
        }
    });
}

#[test]
fn the_binary_s_refusal_of_an_agent_s_shell_is_shown() {
    in_each_neovim(|neovim| {
        let mut scene = Scene::judged();
        scene.sandbox.set("CLAUDE_CODE_CHILD_SESSION", "1");
        let editor = neovim.start(&scene);
        editor.wait_for(POPUP);
        editor.accept_everything();
        assert_eq!(
            editor.wait_for_message("CLAUDE_CODE_CHILD_SESSION").1,
            ERROR
        );
        assert!(editor.screen().contains(POPUP));
        assert_eq!(row(&scene.verdict(), "auth.py")["flagged"], true);
    });
}

#[test]
fn odd_file_names_reach_the_binary_whole() {
    in_each_neovim(|neovim| {
        let scene = Scene::new();
        let names = ["--all.txt", "line\nbreak.txt", "設定 [1].txt"];
        scene.turn(&names.map(|name| (name, "DANGER\n")));
        let editor = neovim.start(&scene);
        for shown in ["--all.txt", r#""line\nbreak.txt""#, "設定 [1].txt"] {
            editor.select(shown);
            editor.press("x");
            editor.wait_while(shown);
        }
        assert!(scene.verdict().is_null());
    });
}

#[test]
fn f_labels_the_file_under_the_cursor_and_c_queues_a_correction() {
    in_each_neovim(|neovim| {
        let scene = Scene::judged();
        let editor = neovim.start(&scene);
        editor.wait_for(POPUP);
        editor.press("f");
        let feedback = scene.wait_for_events(1, "feedback");
        assert_eq!(feedback["subject"]["path"], "auth.py");
        assert_eq!(feedback["label"], "wrong");
        editor.press("c");
        scene.wait_for_events(1, "correction");
    });
}
