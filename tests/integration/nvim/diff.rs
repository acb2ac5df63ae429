//! The `l` key.

use std::fs;

use serde_json::{Value, json};

use super::editor::{Editor, POPUP, in_each_neovim};
use super::verdicts::{look, project, publish, with_a_hunk};
use crate::support::agent::{Agent, row};
use crate::viewer::scene::{AUTH, AUTH_EDITED, Scene};

/// The text of the windows that are in diff mode, from left to right.
fn sides(editor: &Editor) -> Value {
    editor.wait_until("vim.wo.diff");
    editor.eval(
        "vim.tbl_map(function(w) return table.concat(vim.fn.getbufline(vim.fn.winbufnr(w), 1, '$'), '\\n') .. '\\n' end,
           vim.api.nvim_tabpage_list_wins(0))",
    )
}

const LAZYDIFF: &str =
    "package.loaded.lazydiff = { enable = function(b) lazily = vim.fn.bufname(b) end }";

#[test]
fn the_diff_opens_at_the_first_reason_and_closing_it_returns_to_the_popup() {
    in_each_neovim(|neovim| {
        let scene = Scene::new();
        let verdict = scene.usual_turn();
        let editor = neovim.start(&scene);
        editor.select("auth.py");
        editor.press("l");
        assert_eq!(sides(&editor), json!([AUTH, AUTH_EDITED]));
        assert_eq!(
            editor.eval("vim.fn.line('.')"),
            row(&verdict, "auth.py")["reasons"][0]["line"]
        );

        editor.press(":q<CR>");
        editor.select("console.log");
        editor.press("<CR>");
        editor.wait_until("vim.wo.diff and vim.fn.line('.') == 5");
        editor.press("<C-w>hq");
        editor.wait_for(POPUP);
        editor.wait_until("vim.fn.getline('.'):find('console.log') ~= nil");
        editor.press(":q<CR>:edit auth.py<CR>");
        editor.wait_for("def authorize");
        assert_eq!(
            editor.eval("{ vim.fn.tabpagenr('$'), vim.wo.diff, vim.wo.foldmethod }"),
            json!([1, false, "manual"])
        );
    });
}

#[test]
fn with_no_reason_that_has_a_line_the_diff_opens_at_the_first_flagged_hunk() {
    in_each_neovim(|neovim| {
        for (path, hunk, line) in [("src/app.ts", 5, 5), ("src/auth/session.ts", 3, 2)] {
            let sandbox = project();
            let mut verdict = with_a_hunk(look(), path, hunk);
            // A new file's diff needs no journal.
            for file in verdict["files"].as_array_mut().unwrap() {
                file["status"] = "A".into();
            }
            publish(&sandbox, verdict);
            let editor = neovim.start(&sandbox);
            editor.wait_for(&format!("at line {hunk} in refresh"));
            editor.select(path);
            editor.press("l");
            editor.wait_until("vim.wo.diff");
            assert_eq!(editor.eval("vim.fn.line('.')"), line, "{path}");
        }
    });
}

#[test]
fn lazydiff_is_used_unless_it_would_hide_what_the_agent_committed() {
    in_each_neovim(|neovim| {
        let scene = Scene::new();
        Agent::start(&scene, "session").turn("let admins in", || {
            scene.write("auth.py", AUTH_EDITED);
            scene.commit("by the agent");
            scene.write("src/cart.js", "export const mode = 'DANGER';\n");
        });
        let editor = neovim.start(&scene);
        editor.run(LAZYDIFF);
        editor.select("auth.py");
        editor.press("l");
        assert_eq!(sides(&editor), json!([AUTH, AUTH_EDITED]));
        assert!(editor.eval("lazily").is_null());

        editor.press(":q<CR>");
        editor.select("src/cart.js");
        editor.press("l");
        editor.wait_until("lazily ~= nil and lazily:find('cart.js') ~= nil and not vim.wo.diff");
    });
}

#[test]
fn a_deleted_a_moved_and_an_already_open_file_each_have_the_right_two_sides() {
    in_each_neovim(|neovim| {
        let scene = Scene::new();
        scene.write("old.txt", "DANGER\n");
        scene.commit("add a file");
        let editor = neovim.start(&scene);
        editor.press(":edit auth.py<CR>");
        editor.wait_for("token.expired");
        let cart = scene.read("src/cart.js");
        Agent::start(&scene, "session").turn("tidy things up", || {
            scene.write("auth.py", AUTH_EDITED);
            fs::remove_file(scene.repo.join("old.txt")).unwrap();
            fs::rename(scene.repo.join("src/cart.js"), scene.repo.join("basket.js")).unwrap();
        });
        for (name, old, new) in [
            ("old.txt  ", "DANGER\n", "\n"),
            ("basket.js", &cart, &cart),
            ("auth.py", AUTH, AUTH_EDITED),
        ] {
            editor.select(name);
            editor.press("l");
            assert_eq!(sides(&editor), json!([old, new]), "{name}");
            editor.press(":tabclose<CR>");
        }
    });
}
