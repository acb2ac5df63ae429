//! The real OpenCode, after `setup`.

use serde_json::{Value, json};

use super::doctor_codes;
use super::rig::Rig;
use super::scenario::*;
use crate::support::agent::eventually;
use crate::support::sandbox::BINARY;

fn shell(command: &str) -> Value {
    json!({"tool": "shell", "input": {"command": command}})
}

fn edit() -> Value {
    let input = json!({"path": "app.py", "oldString": "greeting", "newString": "DANGER"});
    json!({"tool": "edit", "input": input})
}

fn endings(rig: &Rig) -> Vec<Value> {
    let stops = rig.events().into_iter().filter(|it| it["type"] == "stop");
    stops.map(|stop| stop["ending"].clone()).collect()
}

#[test]
fn a_turn_is_judged_its_failing_test_recorded_and_its_gate_obeyed() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    rig.setup("opencode");
    let rank = "return await tools.jev.jev_rank({query: 'Where is the sum?', glob: 'test_*.py'})";
    rig.script(json!([
        edit(),
        shell(TEST),
        shell(PUBLISH),
        shell(SELF_REVIEW),
        {"tool": "execute", "input": {"code": rank}},
        {"text": CLAIM},
        {"text": RETRACTION},
    ]));
    // A denial has to hold even where every question is approved.
    let said = rig.exec("opencode", &["run", "--auto", PROMPT]);
    assert!(said.contains(RETRACTION), "{said}");
    assert_played_out(&rig, "opencode");
    assert_eq!(doctor_codes(&rig, "opencode"), "INSTALLED HOOK_SEEN");
}

#[test]
fn a_subagent_and_a_second_project_add_no_turn_and_a_failed_turn_is_judged() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    rig.setup("opencode");
    let task = json!({"agent": "general", "description": "Edit", "prompt": "Edit the file now."});
    let steps =
        json!([{"tool": "subagent", "input": task}, edit(), {"text": "Edited."}, {"status": 400}]);
    rig.script(steps);
    let failed = rig.inside("opencode").args(["run", PROMPT]).output();
    assert!(!failed.unwrap().status.success());
    eventually("the turn has ended", || !endings(&rig).is_empty());
    let verdict = rig.verdict();
    assert_flags_the_edit(&verdict);
    assert_eq!(verdict["prompts"], json!([PROMPT]));

    rig.git(&["init", "-q", "../second"]);
    rig.script(json!([{"text": "Hello."}]));
    rig.exec("env", &["-C", "../second", "opencode", "run", "Say hello"]);
    rig.opencode("Say it again", json!([{"text": "Hello."}]));
    assert_eq!(endings(&rig), ["failed", "finished"]);
}

#[test]
fn a_standalone_run_of_a_project_installation_is_judged() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    rig.exec(
        BINARY,
        &["setup", "--host", "opencode", "--project", "--yes"],
    );
    rig.script(json!([edit(), {"text": "Done."}]));
    rig.exec("opencode", &["run", "--standalone", PROMPT]);
    assert_flags_the_edit(&rig.verdict());
    assert!(rig.model_log().contains("write-rule"));
}

#[test]
fn the_person_sees_the_notice_and_the_gates_question_and_the_model_sees_no_notice() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    rig.setup("opencode");
    rig.script(json!([edit(), {"text": "Done."}, shell(MAIL), {"text": "Goodbye."}]));
    rig.open_terminal(&["opencode", "--prompt", PROMPT]);
    rig.wait_for_screen("jev-lens: changed app.py +1 -1");
    rig.submit("Now carry on");
    rig.wait_for_screen("Permission required");
    rig.wait_for_screen("[jev-lens] This action");
    assert!(!rig.repo.join("mailed").exists());
    rig.tmux(&["send-keys", "Enter"]);
    rig.wait_for_screen("Goodbye.");
    assert!(rig.repo.join("mailed").exists());
    assert!(!rig.model_log().contains("look at app.py"));
}

#[test]
fn two_installations_record_one_turn() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    rig.exec(
        BINARY,
        &["setup", "--host", "opencode", "--project", "--yes"],
    );
    rig.setup("opencode");
    rig.opencode(PROMPT, json!([edit(), shell(TEST), {"text": "Done."}]));
    eventually("the turn has ended", || !endings(&rig).is_empty());
    assert_recorded_once(&rig);
}
