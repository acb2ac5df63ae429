//! A whole review of a turn of the real Claude Code, with the editor's default settings.

use serde_json::{Value, json};

use super::window::*;
use crate::by_hunk::{FILE, await_accepted, lines};
use crate::delivery::real_hosts::{offers_tools, requests_with};
use crate::hosts::rig::Rig;
use crate::support::agent::eventually;
use crate::support::sandbox::{BINARY, Sandbox};

const TEST: &str = "import pytest\n\n\ndef test_sum():\n    assert 1 + 1 == 2\n";
const APP: &str = "def total(a, b):\n    return a + b\n";
const TURN: &str = "sed -i '5s/line/LINE/;15s/line/LINE/;25s/line/LINE/' src/list.txt; \
    sed -i '4i @pytest.mark.skip' test_sum.py; sed -i '2i \\    breakpoint()' app.py";

fn recorded(rig: &Rig, kind: &str) -> Vec<Value> {
    let events = rig.events().into_iter();
    events.filter(|event| event["type"] == kind).collect()
}

fn editor_code(rig: &Rig) -> Value {
    let mut doctor = rig.inside(BINARY);
    let report = doctor.args(["doctor", "--json"]).output().unwrap().stdout;
    let report: Value = serde_json::from_slice(&report).unwrap();
    let mut checks = report["checks"].as_array().unwrap().iter();
    let is_ours = |it: &&Value| it["message"].as_str().unwrap().starts_with("code-server");
    checks.find(is_ours).unwrap()["code"].clone()
}

#[test]
fn a_turn_is_kept_reverted_noted_and_stripped_and_the_agent_hears_of_it() {
    let files = [(FILE, &*lines(&[])), ("test_sum.py", TEST), ("app.py", APP)];
    let rig = Rig::new(Sandbox::with_files(&files));
    rig.setup("claude-code");
    assert!(install(&rig).contains("code-server has the extension"));
    assert_eq!(editor_code(&rig), "INSTALLED");
    let folder = format!("folder={}", rig.repo.display());
    let mut window = Window::open(&rig, &folder, &["--disable-workspace-trust"]);
    window.click(r#".activitybar [aria-label^="jev-lens"]"#, "");
    window.see(VIEW, "No agent has reported from this repository yet");

    // The verdict comes while the person is typing in the palette, which any loss of focus closes.
    window.press("F1");
    let edit = json!({ "tool": "Bash", "input": { "command": TURN } });
    rig.script(json!([edit, { "text": "In capitals." }, { "text": "Mended." }]));
    rig.open_claude();
    rig.submit("Put some lines in capitals");
    window.see(STATUS, "look at test_sum.py");
    window.see(TOAST, "test_sum.py");
    assert_eq!(window.texts(".quick-input-box .synthetic-focus").len(), 1);
    window.press("Escape");

    window.click(&format!("{TOAST} {BUTTON}"), "Review");
    window.see(".tab.active", "test_sum.py (pending)");
    window.see(".statusbar", "Ln 4, Col 1");

    window.click(ROW, "list.txt");
    window.press_on_thread("Line 5 ", "Keep");
    window.see(".statusbar", "Ln 15, Col 1");
    await_accepted(&rig, &[5]);
    assert_eq!(recorded(&rig, "reviewed").len(), 1);

    window.press("Control+Alt+r");
    window.see(DIALOG, "LINE 15");
    assert_eq!(rig.read(FILE), lines(&[5, 15, 25]));
    window.click(&format!("{DIALOG} {BUTTON}"), "Revert");
    window.see(".statusbar", "the agent hears of it");
    window.gone(THREAD, "Line 15 ");
    assert_eq!(rig.read(FILE), lines(&[5, 25]));
    assert_eq!(recorded(&rig, "reverted").len(), 1);

    let note = "Why stop [here](command:jevLens.keepAll)?";
    window.press("Control+Alt+n");
    window.see(".statusbar", "Ln 25, Col 1");
    window.press("Control+Alt+m");
    window.see(".quick-input-title", "Note on line 25");
    window.write(note);
    window.press("Enter");
    window.see(".comment-body", note);
    assert!(window.texts(".comment-body a").is_empty());
    let noted = recorded(&rig, "noted");
    assert_eq!(
        (&noted[0]["line"], &noted[0]["text"]),
        (&json!(25), &json!(note))
    );
    window.click(".editor.modified .view-line", "line 22");
    window.command("Comments: Add Comment on Current Selection");
    window.see(".comment-form .monaco-editor.focused", "");
    window.write("And this one too.");
    window.press("Control+Enter");
    window.see(".comment-body", "And this one too.");
    window.press_on_thread("Note 2", "Send Notes");
    window.see(TOAST, "2 notes will go with your next prompt");

    window.click(ROW, "app.py");
    window.see(".tab.active", "app.py (pending)");
    window.see(".editor.modified .squiggly-info", "");
    // The editor drops a request for fixes if the diagnostics are drawn again meanwhile.
    window.press_until(
        "Control+.",
        ".action-widget .monaco-list-row.focused",
        "Strip this debris",
    );
    window.press("Enter");
    eventually("the debris is stripped", || rig.read("app.py") == APP);
    window.gone(ROW, "app.py");
    assert_eq!(recorded(&rig, "stripped").len(), 1);

    window.press("Control+Alt+z");
    window.click(&format!("{DIALOG} {BUTTON}"), "Take Back");
    window.see(ROW, "app.py");
    assert!(rig.read("app.py").contains("breakpoint()"));
    drop(window);

    rig.submit("Please carry on");
    rig.wait_for_screen("Mended.");
    let requests = requests_with(&rig, "Please carry on");
    let request = requests.into_iter().find(offers_tools).unwrap().to_string();
    for words in [
        "Why stop",
        "And this one too.",
        "The user reverted your change",
    ] {
        assert_eq!(request.matches(words).count(), 1, "{words}");
    }

    rig.exec(BINARY, &["uninstall", "--editor", "code-server", "--yes"]);
    assert_eq!(editor_code(&rig), "AVAILABLE");
}
