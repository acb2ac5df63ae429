//! When a verdict opens the popup, when it gets one line, and when it gets nothing.

use std::fs;

use serde_json::{Value, json};

use super::editor::{ERROR, Editor, INFO, POPUP, WARN, in_each_neovim};
use super::verdicts::{With, green, look, project, publish};
use crate::support::sandbox::Sandbox;

fn each_file(mut verdict: Value, field: &str, value: Value) -> Value {
    for file in verdict["files"].as_array_mut().unwrap() {
        file[field] = value.clone();
    }
    verdict
}

fn hide(editor: &Editor) {
    editor.wait_for(POPUP);
    editor.run("vim.cmd('JevLens toggle')");
    editor.wait_while(POPUP);
}

#[test]
fn a_verdict_that_needs_no_interruption_gets_one_line() {
    let unsure = || green().with(json!({ "look": { "p_ok": 0.7, "verdict": "unsure" } }));
    let local = json!({ "judge": { "backend": "local", "error": "no API key" } });
    let failed = json!({ "judge": { "backend": "local", "error": "HTTP 500", "failed": true } });
    let unavailable = json!({ "rules": [{ "id": "A-1", "outcome": "UNAVAILABLE" }] });
    let flagged = "look at src/auth/session.ts and 1 more";
    #[rustfmt::skip]
    let cases = [
        (green(), "nothing needs you (p_ok 0.97) · skipped pnpm-lock.yaml", INFO, "lens: ok"),
        (green().with(json!({ "stale": true })), "stale · nothing needs you", WARN, "lens: ok, stale"),
        (unsure(), "uneasy (p_ok 0.70), no file stands out", WARN, "lens: unsure"),
        (unsure().with(local), "local ranking only · no file stands out", WARN, "lens: local"),
        (unsure().with(failed), "Jev failed · no file stands out", ERROR, "lens: Jev failed"),
        (unsure().with(unavailable), "rule A-1 not checked", WARN, "lens: unsure"),
        (look().with(json!({ "notify_only": "tiny" })), "tiny change", WARN, "lens: 2 to look at"),
        (look().with(json!({ "notify_only": "strip" })), "after the strip", WARN, "lens: 2 to look at"),
        (each_file(look(), "kind", json!("cosmetic")), flagged, WARN, "lens: 2 to look at"),
        (each_file(look(), "dismissed", json!(true)), flagged, WARN, "lens: 2 to look at"),
    ];
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        for (index, (verdict, line, level, status)) in cases.iter().enumerate() {
            editor.run("said = {}");
            let id = json!({ "id": index.to_string() });
            publish(&sandbox, verdict.clone().with(id));
            assert_eq!(editor.wait_for_message(line).1, *level, "{line}");
            assert_eq!(editor.messages().len(), 1);
            assert_eq!(editor.eval("require('jev-lens').statusline()"), *status);
        }
        editor.assert_no_popup();
    });
}

#[test]
fn a_failed_rule_a_false_claim_or_an_unverified_change_opens_the_popup_with_no_file_flagged() {
    let cases = [
        json!({ "rules": [{ "id": "ARCH-001", "outcome": "FAIL", "paths": ["src/app.ts"] }] }),
        json!({ "false_claim": { "kind": "test", "command": "npm test", "p": 0.9 } }),
        json!({ "unverified": [{ "file": "src/app.ts", "line": 4, "summary": "new branch" }] }),
    ];
    let rows = [
        "FAIL ARCH-001",
        "`npm test` passed, and it did not",
        "unverified src/app.ts:4",
    ];
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        for (fields, row) in cases.iter().zip(rows) {
            let quiet = json!({ "id": row, "notify_only": "tiny" });
            publish(&sandbox, green().with(fields.clone()).with(quiet));
            assert!(!editor.wait_for(row).contains("look: no"));
            hide(&editor);
        }
    });
}

#[test]
fn a_flagged_file_is_never_called_green() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        publish(&sandbox, look().with(json!({ "look": green()["look"] })));
        editor.wait_for("look: unsure");
        assert!(editor.messages().is_empty());
    });
}

#[test]
fn a_verdict_is_announced_once_and_again_when_its_findings_get_worse() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        let revised =
            |revision, alert| look().with(json!({ "revision": revision, "alert_revision": alert }));
        publish(&sandbox, revised(5, 5));
        hide(&editor);
        publish(&sandbox, revised(6, 5));
        editor.assert_no_popup();
        publish(&sandbox, revised(7, 7));
        editor.wait_for(POPUP);
    });
}

#[test]
fn shadow_and_reviewed_verdicts_are_not_pending() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        let pending = "require('jev-lens').pending()";
        publish(&sandbox, look().with(json!({ "reviewed": true })));
        assert!(editor.eval(pending).is_null());
        publish(&sandbox, look().with(json!({ "mode": "shadow" })));
        assert!(editor.eval(pending).is_null());
        editor.assert_no_popup();
        assert!(editor.messages().is_empty());

        let editor = neovim.start_with(&sandbox, "show_shadow = true");
        editor.wait_for(POPUP);
        assert_eq!(editor.eval(pending)["tree"], "t");
        let state = sandbox.repo_data().join("state.json");
        fs::write(state, r#"{"reviewed_id":"look"}"#).unwrap();
        editor.wait_while(POPUP);
    });
}

#[test]
fn a_pending_verdict_shows_at_start_up_unless_that_is_turned_off() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, look());
        neovim.start(&sandbox).wait_for(POPUP);

        let editor = neovim.start_with(&sandbox, "on_startup = false");
        editor.assert_no_popup();
        editor.press(":JevLens show<CR>");
        editor.wait_for(POPUP);
    });
}

#[test]
fn the_popup_waits_until_the_person_has_stopped_typing() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        for (id, (enter, leave)) in [
            ("ihello", "<Esc>"),
            ("v", "<Esc>"),
            (":", "<Esc>"),
            ("qa", "q"),
        ]
        .into_iter()
        .enumerate()
        {
            editor.press(enter);
            publish(&sandbox, look().with(json!({ "id": id.to_string() })));
            editor.assert_no_popup();
            // In the popup, `r` would mark everything reviewed.
            editor.press(&format!("{leave}0r{id}"));
            hide(&editor);
            assert_eq!(editor.eval("vim.fn.getline(1):sub(1, 1)"), id.to_string());
        }
    });
}

#[test]
fn a_popup_that_was_waiting_is_dropped_when_a_green_verdict_follows() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        editor.press("i");
        publish(&sandbox, look());
        editor.wait_until("#vim.fn.getqflist() > 0");
        publish(&sandbox, green());
        editor.wait_for_message("nothing needs you");
        editor.press("<Esc>");
        editor.assert_no_popup();
    });
}

#[test]
fn polling_finds_the_verdict_where_there_are_no_file_events() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        // A watch follows the directory behind the link, and so misses the link being turned.
        let (empty, link) = (sandbox.home.join("empty"), sandbox.home.join("link"));
        fs::create_dir(&empty).unwrap();
        std::os::unix::fs::symlink(&empty, &link).unwrap();
        publish(&sandbox, look());
        let editor = neovim.start_with(&sandbox, "poll_ms = 50, data_dir = '~/link'");
        editor.assert_no_popup();
        fs::remove_file(&link).unwrap();
        std::os::unix::fs::symlink(&sandbox.data, &link).unwrap();
        editor.wait_for(POPUP);
    });
}

#[test]
fn watching_creates_nothing_and_outlives_the_data_directory() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        assert!(!sandbox.data.exists());
        publish(&sandbox, look());
        editor.wait_for(POPUP);
        fs::remove_dir_all(&sandbox.data).unwrap();
        editor.wait_while(POPUP);
        publish(&sandbox, green());
        editor.wait_for_message("nothing needs you");
    });
}

#[test]
fn the_plugin_follows_the_working_directory_through_links() {
    in_each_neovim(|neovim| {
        let (here, mut there) = (Sandbox::empty(), project());
        there.data = here.data.clone();
        publish(&there, look());
        std::os::unix::fs::symlink(there.repo.join("src"), here.home.join("link")).unwrap();
        let editor = neovim.start(&here);
        editor.press(":cd ~/link<CR>");
        editor.wait_for(POPUP);
        editor.press(":cd /<CR>");
        editor.wait_while(POPUP);
        editor.press(":JevLens judge<CR>");
        editor.wait_for_message("not in a git repository");
    });
}
