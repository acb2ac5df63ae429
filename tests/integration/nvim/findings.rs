//! Diagnostics, the quickfix list, the help and the health check.

use serde_json::{Value, json};

use super::editor::in_each_neovim;
use super::verdicts::{APP, With, crowded, look, project, publish};
use crate::support::agent::row;

const DIAGNOSTICS: &str =
    "vim.tbl_map(function(d) return (d.lnum + 1) .. ' ' .. d.message end, vim.diagnostic.get(0))";

#[test]
fn findings_become_diagnostics_until_the_verdict_is_reviewed() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, crowded());
        let editor = neovim.start_with(&sandbox, "on_startup = false");
        editor.press(":edit src/auth/session.ts<CR>");
        editor.wait_until("#vim.diagnostic.get(0) > 0");
        let verdict = crowded();
        let reasons = row(&verdict, "src/auth/session.ts")["reasons"].as_array();
        let describe = |it: &Value| format!("{} {}", it["line"], it["text"].as_str().unwrap());
        let expected: Value = reasons.unwrap().iter().map(describe).collect();
        assert_eq!(editor.eval(DIAGNOSTICS), expected);
        publish(&sandbox, crowded().with(json!({ "reviewed": true })));
        editor.wait_until("#vim.diagnostic.get() + #vim.fn.getqflist() == 0");
    });
}

#[test]
fn debris_is_not_marked_on_a_line_that_has_changed_since() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        sandbox.write("src/app.ts", APP.replace("console.log", "save"));
        publish(&sandbox, look());
        let editor = neovim.start_with(&sandbox, "on_startup = false");
        editor.press(":edit src/app.ts<CR>");
        editor.wait_until("#vim.diagnostic.get(0) > 0");
        assert_eq!(
            editor.eval(DIAGNOSTICS),
            json!(["2 debris? at lines 2-4", "2 debris: comment 0.92"])
        );
    });
}

#[test]
fn the_quickfix_list_gets_the_findings_without_losing_the_person_s_own_list() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        editor
            .run("vim.fn.setqflist({}, ' ', { title = 'mine', items = { { text = 'my item' } } })");
        publish(&sandbox, crowded());
        editor.popup();
        assert_eq!(editor.eval("vim.fn.getqflist()[1].text"), "my item");
        editor.press("Q<C-w>_");
        let screen = editor.wait_for("0.92: console.log('DEBUG', s);");
        assert!(
            screen.contains("src/auth/session.ts|2 warning| access check removed")
                && screen.contains("src/app.ts|1 error| rules: FAIL ARCH-001")
                && screen.contains("src/app.ts|5 warning| unverified: "),
            "{screen}"
        );
        editor.press(":colder<CR>");
        editor.wait_for("my item");
    });
}

#[test]
fn the_health_check_names_the_binary_and_the_pending_verdict() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, look());
        let editor = neovim.start_with(&sandbox, "on_startup = false");
        editor.run("vim.cmd('silent checkhealth jev-lens')");
        let screen = editor.wait_for("pending: look at src/auth/session.ts");
        assert!(
            !screen.contains("ERROR") && !screen.contains("WARNING"),
            "{screen}"
        );
    });
}

#[test]
fn the_help_opens_and_names_every_key_and_highlight_group() {
    let help = include_str!("../../../doc/jev-lens.txt");
    in_each_neovim(|neovim| {
        let sandbox = project();
        sandbox.write("../copy/doc/jev-lens.txt", help);
        let editor = neovim.start(&sandbox);
        editor.press(":helptags ~/copy/doc | set rtp+=~/copy | help jev-lens-options<CR>");
        editor.wait_for("judge_cmd");
        let names = editor.eval(
            "vim.list_extend(vim.fn.getcompletion('JevLens', 'highlight'),
               vim.tbl_keys(require('jev-lens.config').options.keys))",
        );
        for name in names.as_array().unwrap() {
            assert!(help.contains(name.as_str().unwrap()), "{name}");
        }
    });
}
