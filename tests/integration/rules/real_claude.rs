//! The real Claude Code, offline against a scripted model.

use serde_json::json;

use super::*;
use crate::hosts::rig::Rig;

#[test]
fn a_rule_broken_through_the_shell_fails_and_names_the_file() {
    let jev = rule_judge();
    let rig = Rig::new(project(&jev));
    rig.setup("claude-code");
    let write = json!({"file_path": "{{repo}}/api/totals.py", "content": "total()\n"});
    let shell = json!({"command": "echo 'query(1)' >> api/orders.py"});
    let steps = json!([
        {"tool": "Write", "input": write},
        {"tool": "Bash", "input": shell},
        {"text": "Done."},
    ]);
    rig.claude("Show a total on each order", steps);

    assert_eq!(rows(&rig.verdict(), "API"), ["FAIL api/orders.py"]);
    let state = &asked_about(&jev, "API")[0]["state"];
    assert_eq!(state["task"], "Show a total on each order");
    assert!(state["diff"].as_str().unwrap().contains("+total()"));
}
