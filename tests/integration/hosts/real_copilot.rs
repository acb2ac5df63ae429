//! The real Copilot CLI, after `setup`. It also loads the Claude Code plugin that a project enables.

use serde_json::{Value, json};

use super::player::{Player, assert_has_the_whole_task};
use super::rig::Rig;
use super::scenario::*;
use super::upgrade::install_as_released;
use crate::support::agent::eventually;
use crate::support::sandbox::BINARY;

pub const COPILOT: Player = Player {
    id: "copilot",
    terminal: (&["copilot", "--allow-all"], "/ commands"),
    play: Rig::copilot,
    shell,
    edit,
    rank: "jev-jev_rank",
};

fn shell(command: &str) -> Value {
    json!({"tool": "bash", "input": {"command": command, "description": "Run it"}})
}

fn edit() -> Value {
    let input = json!({"path": "{{repo}}/app.py", "old_str": "greeting", "new_str": "DANGER"});
    json!({"tool": "edit", "input": input})
}

fn in_background(command: &str) -> Value {
    let mut call = shell(command);
    call["input"]["mode"] = "async".into();
    call
}

/// The steps that follow are the subagent's, until one is text.
fn subagent() -> Value {
    let task = json!({"agent_type": "general-purpose", "name": "helper", "description": "Help", "prompt": "Do your part now."});
    json!({"tool": "task", "input": task})
}

fn set_up_claude_code(rig: &Rig) {
    rig.exec(
        BINARY,
        &["setup", "--host=claude-code", "--project", "--yes"],
    );
}

#[test]
fn a_turn_is_judged_its_failing_test_recorded_and_its_gate_obeyed() {
    COPILOT.plays_the_scenario(|rig| rig.setup("copilot"));
}

#[test]
fn a_project_installation_works() {
    COPILOT.plays_the_scenario(|rig| COPILOT.set_up_project(rig));
}

#[test]
fn three_installations_record_one_turn() {
    COPILOT.plays_the_scenario(|rig| {
        set_up_claude_code(rig);
        COPILOT.set_up_project(rig);
        rig.setup("copilot");
    });
}

#[test]
fn claude_codes_plugin_alone_records_its_failing_test_and_sends_no_file() {
    for as_released in [false, true] {
        let fake = wary_jev();
        let rig = Rig::new(project(&fake));
        set_up_claude_code(&rig);
        if as_released {
            install_as_released(&rig, ".claude/jev-lens-plugin");
        }
        let input = json!({"query": "Where is the greeting?", "glob": "*"});
        let rank = json!({"tool": COPILOT.rank, "input": input});
        rig.copilot(
            PROMPT,
            json!([edit(), shell(TEST), rank, {"text": "Done."}]),
        );
        let verdict = rig.verdict();
        assert_flags_the_edit(&verdict);
        assert_eq!(verdict["checks"][0]["status"], "failed");
        assert!(rig.model_log().contains("does not name its project"));
    }
}

#[test]
fn its_tools_still_run_when_the_binary_is_gone() {
    COPILOT.works_on_when_the_binary_is_gone();
}

#[test]
fn a_subagents_patch_is_the_turns_and_a_failed_turn_is_judged() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    rig.setup("copilot");
    let patch =
        "*** Begin Patch\n*** Update File: app.py\n@@\n-greeting = 1\n+DANGER = 1\n*** End Patch\n";
    rig.script(json!([
        subagent(),
        {"tool": "apply_patch", "input": {"input": patch}},
        {"text": "Edited."},
        {"status": 400},
    ]));
    let arguments = ["--allow-all", "--model=gpt-5.4", "-p", PROMPT];
    assert!(
        !rig.inside("copilot")
            .args(arguments)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_flags_the_edit(&rig.verdict());
    assert_eq!(rig.facts("tool_call", "files"), json!([["app.py"]]));
    assert_eq!(rig.facts("prompt", "origin"), json!(["typed"]));
    assert_eq!(rig.facts("stop", "ending"), json!(["failed"]));
}

#[test]
fn the_person_sees_the_notice_and_the_gates_question() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    COPILOT
        .shows_the_notice_and_passes_on_a_note(&rig, &[shell(MAIL), json!({"text": "Goodbye."})]);
    rig.wait_for_screen("[jev-lens] This action");
    assert!(!rig.repo.join("mailed").exists());
    rig.agree_until("Goodbye.");
    assert!(rig.repo.join("mailed").exists());
}

#[test]
fn a_background_commands_late_file_and_failing_test_are_the_agents() {
    let rig = COPILOT
        .keeps_what_a_background_command_writes_later(|command| vec![in_background(command)]);
    eventually("the failure is recorded", || {
        rig.verdict()["checks"][0]["status"] == "failed"
    });
}

#[test]
fn the_task_is_the_request_the_answer_and_the_plan_and_not_what_autopilot_tells_itself() {
    let rig = COPILOT.without_a_model();
    let choice = json!({"properties": {"tone": {"type": "string", "enum": ["Warm", "Dry"]}}});
    rig.script(json!([
        {"tool": "ask_user", "input": {"message": "Which tone?", "requestedSchema": choice}},
        {"tool": "exit_plan_mode", "input": {"summary": "Rename the variable."}},
        {"text": "Approved."},
        edit(),
        {"text": "All done."},
    ]));
    COPILOT.open(&rig);
    rig.submit("/plan greet them kindly");
    rig.agree_until("All done.");
    assert_has_the_whole_task(&rig);
}

#[test]
fn the_late_file_of_a_subagents_background_command_is_the_agents() {
    COPILOT.keeps_what_a_background_command_writes_later(|command| {
        vec![
            subagent(),
            in_background(command),
            json!({"text": "It runs."}),
        ]
    });
}
