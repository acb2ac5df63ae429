//! The real pi, after `setup`.

use serde_json::{Value, json};

use super::player::Player;
use super::rig::Rig;
use super::scenario::*;
use crate::support::agent::eventually;

pub const PI: Player = Player {
    id: "pi",
    terminal: (&["pi"], "scripted"),
    play: Rig::pi,
    shell,
    edit,
    rank: "mcp__jev__jev_rank",
};

fn shell(command: &str) -> Value {
    json!({"tool": "bash", "input": {"command": command}})
}

fn edit() -> Value {
    let edits = json!([{"oldText": "greeting", "newText": "DANGER"}]);
    json!({"tool": "edit", "input": {"path": "~/project/app.py", "edits": edits}})
}

#[test]
fn a_turn_is_judged_its_failing_test_recorded_and_its_gate_obeyed() {
    let rig = PI.plays_the_scenario(|rig| rig.setup("pi"));
    assert_eq!(rig.facts("tool_call", "files")[0], json!(["app.py"]));
}

#[test]
fn two_installations_record_one_turn() {
    PI.plays_the_scenario(|rig| {
        PI.set_up_project(rig);
        rig.setup("pi");
    });
}

#[test]
fn a_project_installation_keeps_an_attached_file_out_of_the_task_and_judges_a_failed_turn() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    rig.write("private.txt", "words from a private file");
    PI.set_up_project(&rig);
    rig.script(json!([edit(), {"status": 400}]));
    let arguments = ["--approve", "-p", "@private.txt", PROMPT];
    assert!(
        !rig.inside("pi")
            .args(arguments)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(rig.model_log().contains("words from a private file"));
    assert_flags_the_edit(&rig.verdict());
    assert_eq!(rig.facts("stop", "ending"), json!(["failed"]));
}

#[test]
fn its_tools_still_run_when_the_binary_is_gone() {
    PI.works_on_when_the_binary_is_gone();
}

#[test]
fn the_agent_cannot_accept_its_work_through_a_second_pi() {
    let fake = wary_jev();
    let mut sandbox = project(&fake);
    sandbox.set("JEV_LENS_GATE", "off");
    let rig = Rig::new(sandbox);
    rig.setup("pi");
    rig.pi(PROMPT, json!([edit(), {"text": "Done."}]));
    assert_flags_the_edit(&rig.verdict());
    let accept = "pi -p /jev-lens:reviewed </dev/null";
    rig.pi("Tidy up now", json!([shell(accept), {"text": "Done."}]));
    assert_flags_the_edit(&rig.verdict());
    rig.exec("sh", &["-c", accept]);
    assert!(rig.verdict().is_null());
}

#[test]
fn the_person_sees_the_notice_confirms_interrupts_and_accepts() {
    let fake = wary_jev();
    let rig = Rig::new(project(&fake));
    let then = [shell(MAIL), json!({"text": "Goodbye.", "delay": 100})];
    PI.shows_the_notice_and_passes_on_a_note(&rig, &then);
    rig.wait_for_screen("[jev-lens] This action");
    assert!(!rig.repo.join("mailed").exists());
    rig.tmux(&["send-keys", "Enter"]);
    eventually("it has run", || rig.repo.join("mailed").exists());
    rig.tmux(&["send-keys", "Escape"]);
    eventually("the turn has ended", || {
        rig.facts("stop", "ending") == json!(["finished", "interrupted"])
    });
    rig.verdict();

    rig.submit("/reload");
    rig.wait_for_screen("Reloaded");
    rig.submit("/jev-lens:reviewed .");
    eventually("it is accepted", || rig.verdict().is_null());
}
