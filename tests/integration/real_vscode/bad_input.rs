//! A workspace of two repositories that is not trusted at first, and then all that can go wrong.

use std::fs;

use jev_lens::platform::write_private;
use serde_json::json;

use super::window::*;
use crate::by_hunk::{FILE, lines, sandbox};
use crate::hosts::rig::Rig;
use crate::support::sandbox::{BINARY, write_program};

const ODD_FILE: &str = "[a](command:b) $(bug).txt";

#[test]
fn nothing_runs_untrusted_and_every_fault_is_told_and_loses_nothing() {
    let rig = Rig::new(sandbox());
    rig.setup("claude-code");
    install(&rig);
    let edit = format!("sed -i '5s/line/LINE/' {FILE}; echo one >'{ODD_FILE}'");
    let edit = json!({ "tool": "Bash", "input": { "command": edit } });
    rig.claude("Capitals", json!([edit, { "text": "Done." }]));
    rig.verdict();
    rig.sh("git clone -q . ../second; git worktree add -q ../sibling");
    for tree in ["../second", "../sibling"] {
        rig.write(format!("{tree}/other.txt"), "two\n");
        rig.exec(BINARY, &["judge", "--cwd", tree]);
    }

    let (chosen, planted) = (rig.home.join("chosen"), rig.home.join("planted"));
    let leave_a_trace = format!(r#"touch "$0.ran"; exec '{BINARY}' "$@""#);
    write_program(&chosen, &leave_a_trace);
    write_program(&planted, &leave_a_trace);
    let has_run = |name: &str| rig.home.join(format!("{name}.ran")).exists();
    let machine = "../.local/share/code-server/Machine/settings.json";
    let settings = json!({ "jevLens.path": chosen, "files.autoSave": "off" });
    rig.write(machine, settings.to_string());
    let workspace = json!({
        "folders": [{ "path": "project" }, { "path": "second" }],
        "settings": { "jevLens.path": planted },
    });
    rig.write("../two.code-workspace", workspace.to_string());

    let query = format!("workspace={}/two.code-workspace", rig.home.display());
    let mut window = Window::open(&rig, &query, &[]);
    window.click(&format!("{DIALOG} {BUTTON}"), "No, I don't trust");
    window.click(r#".activitybar [aria-label^="jev-lens"]"#, "");
    window.see(VIEW, "runs nothing in a workspace that you do not trust");
    window.click(&format!("{VIEW} {BUTTON}"), "Manage Workspace Trust");
    window.see(".workspace-trust-editor", "You are in Restricted Mode");
    assert!(!has_run("chosen"));
    window.press("Control+Enter");
    for row in ["project", "second", "sibling", ODD_FILE] {
        window.see(ROW, row);
    }
    assert!(has_run("chosen") && !has_run("planted"));
    assert!(
        window
            .texts(&format!("{ROW} a[href], {STATUS} .codicon-bug"))
            .is_empty()
    );
    window.press("Escape");

    let path = rig.repo_data().join("verdict.json");
    let whole = fs::read(&path).unwrap();
    for (bytes, words) in [
        (&whole[..whole.len() / 2], "verdict.json is incomplete"),
        (br#"{"version": 2}"#, "the verdict has version 2"),
        (&vec![b' '; 33 << 20], "at most 32 MiB"),
    ] {
        write_private(&path, bytes).unwrap();
        window.see(ROW, words);
        window.see(&format!("{STATUS} .codicon-error"), "");
    }
    write_private(&path, &whole).unwrap();

    window.click(ROW, "list.txt");
    window.see(THREAD, "Line 5 ");
    window.click(".editor.modified .view-line", "line 2");
    window.write("mine");
    window.press_on_thread("Line 5 ", "Revert");
    window.see(TOAST, "src/list.txt has unsaved changes");
    window.see(".editor.modified .view-line", "mine");
    window.command("File: Revert File");
    window.gone(".editor.modified .view-line", "mine");

    // The session has ended, and the machine has no clipboard of its own.
    rig.exec(BINARY, &["note", "src/list.txt:5", "-m", "Why?"]);
    window.press_on_thread("Note 1", "Send Notes");
    window.see(TOAST, "on the clipboard");

    write_program(
        &chosen,
        "echo 'jev-lens: the [disk](command:b) is full' >&2; exit 2",
    );
    window.command("Notifications: Clear All Notifications");
    window.press_on_thread("Line 5 ", "Keep");
    window.see(TOAST, "(command:b) is full");
    assert!(window.texts(".notification-list-item-message a").is_empty());
    fs::remove_file(&chosen).unwrap();
    window.command("Notifications: Clear All Notifications");
    window.press_on_thread("Line 5 ", "Keep");
    window.see(TOAST, "install it, or set jevLens.path");

    assert_eq!(rig.read(FILE), lines(&[5]));
    let has_settled = |it: &serde_json::Value| it["type"] == "reviewed" || it["type"] == "reverted";
    assert!(!rig.events().iter().any(has_settled));
}
