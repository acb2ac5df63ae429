//! The real Gemini CLI, after `setup`.

use serde_json::{Value, json};

use super::player::{Player, assert_has_the_whole_task};
use super::rig::Rig;
use super::scenario::*;

pub const GEMINI: Player = Player {
    id: "gemini",
    terminal: (&["gemini", "--yolo"], "Type your message"),
    play: Rig::gemini,
    shell,
    edit,
    rank: "mcp_jev_jev_rank",
};

fn shell(command: &str) -> Value {
    json!({"tool": "run_shell_command", "input": {"command": command}})
}

fn edit() -> Value {
    let input = json!({"file_path": "app.py", "old_string": "greeting", "new_string": "DANGER", "instruction": "Rename it"});
    json!({"tool": "replace", "input": input})
}

#[test]
fn a_turn_is_judged_its_failing_test_recorded_and_its_gate_obeyed() {
    GEMINI.plays_the_scenario(|rig| rig.setup("gemini"));
}

#[test]
fn two_installations_record_one_turn() {
    GEMINI.plays_the_scenario(|rig| {
        GEMINI.set_up_project(rig);
        rig.setup("gemini");
    });
}

#[test]
fn a_project_installation_keeps_an_attached_file_out_of_the_task() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    rig.write("private.txt", "words from a private file");
    GEMINI.set_up_project(&rig);
    let prompt = "Follow the plan in @private.txt";
    rig.gemini(prompt, json!([edit(), {"text": "Done."}]));
    assert!(rig.model_log().contains("words from a private file"));
    assert_eq!(rig.verdict()["prompts"], json!([prompt]));
}

#[test]
fn its_tools_still_run_when_the_binary_is_gone() {
    GEMINI.works_on_when_the_binary_is_gone();
}

#[test]
fn the_person_sees_the_notice() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    GEMINI.shows_the_notice_and_passes_on_a_note(&rig, &[json!({"text": "Goodbye."})]);
}

#[test]
fn a_background_commands_late_file_is_the_agents() {
    GEMINI.keeps_what_a_background_command_writes_later(|command| {
        let mut call = shell(command);
        call["input"]["is_background"] = true.into();
        vec![call]
    });
}

#[test]
fn the_task_is_the_request_the_answer_and_the_plan() {
    let rig = GEMINI.without_a_model();
    let options = ["Warm", "Dry"].map(|it| json!({"label": it, "description": it}));
    let question =
        json!({"question": "Which tone?", "header": "Tone", "type": "choice", "options": options});
    rig.script(json!([
        {"tool": "ask_user", "input": {"questions": [question]}},
        {"tool": "write_file", "input": {"file_path": "plan.md", "content": "Rename the variable."}},
        {"tool": "exit_plan_mode", "input": {"plan_filename": "plan.md"}},
        edit(),
        {"text": "All done."},
    ]));
    rig.open_terminal(&["gemini", "--approval-mode=plan", "-i", "greet them kindly"]);
    rig.agree_until("All done.");
    assert_has_the_whole_task(&rig);
}
