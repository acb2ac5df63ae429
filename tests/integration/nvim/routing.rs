//! When a verdict opens the popup, when it gets one line, and when it gets nothing.

use std::fs;

use serde_json::json;

use super::editor::{ERROR, Editor, INFO, POPUP, WARN, in_each_neovim};
use super::verdicts::{With, failed, green, look, project, publish};
use crate::support::sandbox::Sandbox;

fn hide(editor: &Editor) {
    editor.wait_for(POPUP);
    editor.run("vim.cmd('JevLens toggle')");
    editor.wait_while(POPUP);
}

#[test]
fn a_verdict_that_does_not_interrupt_gets_its_line() {
    let quiet = look().with(json!({ "interrupt": false }));
    let cases = [
        (green(), INFO, "ok"),
        (
            failed().with(json!({ "id": "failed" })),
            ERROR,
            "Jev failed",
        ),
        (quiet, WARN, "2 to look at"),
    ];
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        for (verdict, level, status) in &cases {
            editor.run("said = {}");
            publish(&sandbox, verdict);
            let line = format!("jev-lens: {}", verdict["labels"]["news"].as_str().unwrap());
            assert_eq!(editor.wait_for_message(&line).1, *level, "{line}");
            assert_eq!(editor.messages().len(), 1);
            let shown = editor.eval("require('jev-lens').statusline()");
            assert!(shown.as_str().unwrap().ends_with(status), "{shown}");
        }
        editor.assert_no_popup();
    });
}

#[test]
fn interrupt_alone_opens_the_popup() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let editor = neovim.start(&sandbox);
        let fields = json!({ "interrupt": true, "notify_only": "tiny" });
        publish(&sandbox, green().with(fields));
        editor.wait_for(POPUP);
        assert!(editor.messages().is_empty());
    });
}

#[test]
fn a_verdict_that_goes_and_comes_back_stale_is_not_announced_again() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        publish(&sandbox, look());
        let editor = neovim.start(&sandbox);
        hide(&editor);
        editor.wait_until("#vim.fn.getqflist() > 0");
        fs::remove_file(sandbox.repo_data().join("verdict.json")).unwrap();
        editor.wait_until("#vim.fn.getqflist() == 0");
        publish(&sandbox, look().with(json!({ "stale": true })));
        editor.wait_until("#vim.fn.getqflist() > 0");
        editor.assert_no_popup();
        assert!(editor.messages().is_empty());
    });
}

#[test]
fn a_popup_that_is_waiting_or_open_outlasts_a_moment_without_the_file() {
    in_each_neovim(|neovim| {
        let sandbox = project();
        let file = sandbox.repo_data().join("verdict.json");
        let editor = neovim.start(&sandbox);
        editor.press("i");
        editor.wait_for("INSERT");
        publish(&sandbox, look());
        editor.wait_until("#vim.fn.getqflist() > 0");
        fs::remove_file(&file).unwrap();
        editor.wait_until("#vim.fn.getqflist() == 0");
        publish(&sandbox, look());
        editor.press("<Esc>");
        editor.wait_for(POPUP);

        // The editor's clock stands still meanwhile, so a slow machine cannot lengthen the moment.
        editor.run(&format!(
            "local file, clock, now = {file:?}, vim.uv.now, vim.uv.now()
             vim.uv.now = function() return now end
             os.rename(file, file .. '.away')
             vim.wait(100)
             os.rename(file .. '.away', file)
             vim.uv.now = clock"
        ));
        assert_eq!(editor.eval("vim.bo.filetype"), "jev-lens");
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
        publish(
            &sandbox,
            look().with(json!({ "mode": "shadow", "interrupt": false, "would_interrupt": true })),
        );
        assert!(editor.eval(pending).is_null());
        editor.assert_no_popup();
        assert!(editor.messages().is_empty());

        let editor = neovim.start_with(&sandbox, "show_shadow = true");
        editor.wait_for(POPUP);
        editor.wait_for("shadow");
        assert_eq!(editor.eval(pending)["tree"], look()["tree"]);
        let state = sandbox.repo_data().join("state.json");
        fs::write(state, json!({ "reviewed_id": look()["id"] }).to_string()).unwrap();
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
        editor.wait_for_message("nothing needs a look");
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
        editor.wait_for_message("nothing needs a look");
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
