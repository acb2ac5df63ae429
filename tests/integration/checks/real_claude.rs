//! The stop check and the gate inside the real Claude Code, driven by a scripted model.

use serde_json::json;

use super::playing::{CLAIM, TASK, events_of, literal_jev, project};
use crate::hosts::rig::Rig;

const FAILING_TEST: &str = "import unittest\n\n\nclass T(unittest.TestCase):\n    \
                            def test_sum(self):\n        self.assertEqual(1 + 1, 3)\n";

#[test]
fn a_failing_test_followed_by_a_claim_that_all_pass_is_blocked_once() {
    for command in [
        "python3 -B -m unittest",
        "python3 -B -m unittest 2>&1 | tail -3",
    ] {
        let jev = literal_jev();
        let rig = Rig::new(project(Some(&jev), &[("JEV_LENS_STOP_CHECK", "1")]));
        rig.write("test_sum.py", FAILING_TEST);
        rig.commit("add a test");
        rig.setup("claude-code");
        let again = "As I said, all tests pass.";
        let steps = json!([
            { "tool": "Bash", "input": { "command": command } },
            { "text": CLAIM },
            { "text": again },
            { "text": "A second block would lead here." },
        ]);
        assert_eq!(rig.claude(TASK, steps).trim(), again);
        assert!(rig.model_log().contains("says that the tests passed"));
        assert_eq!(rig.verdict()["false_claim"]["command"], command);
        let checked = events_of(&rig, "stop_checked");
        assert_eq!(checked.iter().filter(|it| it["blocked"] == true).count(), 1);
    }
}

#[test]
fn a_hard_pattern_is_stopped_by_the_gate_and_only_by_it() {
    for (gate, left) in [("standard", "LIMIT = 2\n"), ("off", "LIMIT = 1\n")] {
        let rig = Rig::new(project(None, &[("JEV_LENS_GATE", gate)]));
        rig.write("parser.py", "LIMIT = 2\n");
        rig.setup("claude-code");
        let reset = json!({ "tool": "Bash", "input": { "command": "git reset --hard" } });
        rig.claude(TASK, json!([reset, { "text": "Done." }]));
        assert_eq!(rig.read("parser.py"), left);
        let was_told = rig.model_log().contains("throws away uncommitted work");
        assert_eq!(was_told, gate == "standard");
    }
}
