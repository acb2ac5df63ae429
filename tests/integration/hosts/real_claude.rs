use serde_json::json;

use super::rig::Rig;
use crate::support::sandbox::Sandbox;

#[test]
fn the_plugin_and_its_marketplace_pass_strict_validation() {
    let rig = Rig::new(Sandbox::empty());
    for folder in ["", "/integrations/claude-code"] {
        let path = format!("{}{folder}", env!("CARGO_MANIFEST_DIR"));
        let report = rig.exec("claude", &["plugin", "validate", "--strict", &path]);
        assert!(report.contains("Validation passed"), "{report}");
    }
}

#[test]
fn the_rig_plays_a_scripted_turn() {
    let rig = Rig::new(Sandbox::empty());
    let write = json!({"file_path": "{{repo}}/app.py", "content": "x = 1\n"});
    let steps = json!([{"tool": "Write", "input": write}, {"text": "Done."}]);
    assert_eq!(rig.claude("add x", steps), "Done.\n");
    assert_eq!(rig.read("app.py"), "x = 1\n");
    assert!(rig.model_log().contains("add x"));
}
