//! A review in the viewer, of which the real Claude Code hears.

use serde_json::json;

use super::*;
use crate::delivery::real_hosts::{offers_tools, requests_with};
use crate::hosts::rig::Rig;
use crate::support::sandbox::BINARY;

#[test]
fn real_claude_gets_two_notes_and_a_revert_from_the_viewer_once() {
    let rig = Rig::new(sandbox());
    rig.setup("claude-code");
    let edit = format!("sed -i '5s/line/LINE/;15s/line/LINE/;25s/line/LINE/' {FILE}");
    let edit = json!({ "tool": "Bash", "input": { "command": edit } });
    rig.script(json!([edit, { "text": "In capitals." }, { "text": "Mended." }]));
    rig.open_claude();
    rig.submit("Put some lines in capitals");
    rig.wait_for_screen("changed list.txt +3 -3");

    rig.tmux(&["new-window", BINARY, "review"]);
    for (keys, seen) in [
        (&[""][..], "6 lines left"),
        (&["m", "Keep this one short.", "Enter"], "note 1 is on"),
        (&["]", "d"], "y reverts"),
        (&["y"], "reverted line 15"),
        (
            &["G", "k", "k", "m", "Why stop here?", "Enter"],
            "note 2 is on",
        ),
        (&["S"], "2 notes will go with your next prompt"),
        (&["q"], "In capitals."),
    ] {
        rig.tmux(&[&["send-keys"], keys].concat());
        rig.wait_for_screen(seen);
    }
    rig.submit("Please carry on");
    rig.wait_for_screen("Mended.");

    let request = requests_with(&rig, "Please carry on")
        .into_iter()
        .find(offers_tools);
    let request = request.unwrap().to_string();
    for words in [
        "Keep this one short.",
        "Why stop here?",
        "The user reverted your change",
    ] {
        assert_eq!(request.matches(words).count(), 1, "{words}");
    }
    assert_eq!(rig.read(FILE), lines(&[5, 25]));
}
