//! The real Codex, after `setup`.

use serde_json::{Value, json};

use super::doctor_codes;
use super::rig::Rig;
use super::scenario::*;
use crate::support::sandbox::BINARY;

/// Codex's models call each tool from a line of JavaScript.
fn call(tool: &str, argument: Value) -> Value {
    json!({"tool": "exec", "input": format!("text(await tools.{tool}({argument}))")})
}

fn shell(command: &str) -> Value {
    call("exec_command", json!({ "cmd": command }))
}

fn edit() -> Value {
    let patch =
        "*** Begin Patch\n*** Update File: app.py\n@@\n-greeting = 1\n+DANGER = 1\n*** End Patch\n";
    call("apply_patch", patch.into())
}

#[test]
fn a_turn_is_judged_its_failing_test_recorded_and_its_gate_obeyed() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    rig.setup("codex");
    let steps = json!([
        edit(),
        shell(TEST),
        shell(PUBLISH),
        shell(SELF_REVIEW),
        call("mcp__jev__jev_rank", json!({"query": "Where is the sum?", "glob": "test_*.py"})),
        {"text": CLAIM},
        {"text": RETRACTION},
    ]);
    assert_eq!(rig.codex(PROMPT, steps).trim(), RETRACTION);
    assert_played_out(&rig, "codex");
}

#[test]
fn hooks_trusted_at_its_prompt_show_the_notice_and_leave_no_trace() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    let config = rig.home.join(".codex/config.toml");
    rig.setup("codex");
    assert_eq!(doctor_codes(&rig, "codex"), "UNTRUSTED NO_HOOK_SEEN");

    rig.script(json!([edit(), {"text": "Done."}, shell(MAIL), {"text": "Goodbye."}]));
    rig.open_codex();
    rig.submit(PROMPT);
    rig.wait_for_screen("Worked for");
    assert_flags_the_edit(&rig.verdict());
    assert_eq!(doctor_codes(&rig, "codex"), "INSTALLED HOOK_SEEN");

    rig.submit("Now carry on");
    let screen = rig.wait_for_screen("Goodbye.");
    assert!(
        screen.contains("· look at app.py") && !screen.contains("Hook failed"),
        "{screen}"
    );
    assert!(!rig.model_log().contains("look at app.py"));
    assert!(screen.contains("Blocked by hook") && !rig.repo.join("mailed").exists());

    rig.exec(BINARY, &["uninstall", "--yes"]);
    let left = rig.read(&config);
    assert!(!left.contains("jev") && !left.contains("hooks"), "{left}");
    assert!(!rig.home.join(".codex/hooks.json").exists());
}

#[test]
fn a_project_installation_works() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    rig.exec(BINARY, &["setup", "--host", "codex", "--project", "--yes"]);
    rig.codex(PROMPT, json!([edit(), {"text": "Done."}]));
    assert_flags_the_edit(&rig.verdict());
    assert!(rig.model_log().contains("write-rule"));
}

#[test]
fn two_installations_record_one_turn() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    rig.exec(BINARY, &["setup", "--host", "codex", "--project", "--yes"]);
    rig.setup("codex");
    rig.codex(PROMPT, json!([edit(), shell(TEST), {"text": "Done."}]));
    assert_recorded_once(&rig);
}
