//! Each real host in a terminal: a turn breaks a rule, the host proposes, the person sends.

use std::time::{Duration, Instant};

use serde_json::json;

use super::*;
use crate::hosts::rig::Rig;
use crate::support::sandbox::BINARY;

/// The comment names a file as Claude Code's prompts do, which must not get the file sent.
const EDIT: &str = "echo 'query(1) # see @~/private.txt' >> app.py";
const PRIVATE: &str = "words from a private file";
const FIRST_ANSWER: &str = "The total is there now.";

fn rig(jev: &FakeJev, host: &str) -> Rig {
    let rig = Rig::new(repository(jev));
    rig.write(USER_CONFIG, PROPOSE);
    rig.write("../private.txt", PRIVATE);
    rig.setup(host);
    rig
}

fn script(rig: &Rig, edit: Value) {
    rig.script(json!([edit, {"text": FIRST_ANSWER}, {"text": "Mended."}, {"text": "Goodbye."}]));
}

pub fn requests_with(rig: &Rig, text: &str) -> Vec<Value> {
    let log = rig.model_log();
    let requests = log.lines().filter(|request| request.contains(text));
    requests
        .map(|request| serde_json::from_str(request).unwrap())
        .collect()
}

/// Codex's newer models are given their tools in an input item, and Gemini's in one entry.
pub fn offers_tools(request: &Value) -> bool {
    let items = request["input"].as_array().into_iter().flatten();
    items
        .chain([request])
        .map(|part| &part["tools"][0])
        .any(|tool| !tool.is_null() && tool["functionDeclarations"] != json!([]))
}

/// How the proposal ended. Hosts start slowly on a busy machine.
fn await_proposal(rig: &Rig) -> Value {
    let deadline = Instant::now() + Duration::from_secs(180);
    loop {
        let log = rig.exec(BINARY, &["log", "--json"]);
        let events = log
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        let mut steps = events.filter(|event| event["type"] == "correction");
        if let Some(ending) = steps.find(|event| event["step"] != "taken") {
            return ending;
        }
        assert!(Instant::now() < deadline, "no proposal in:\n{log}");
        std::thread::sleep(Duration::from_millis(300));
    }
}

/// Takes over once the task has been submitted.
fn play_out(rig: &Rig) {
    rig.wait_for_screen(FIRST_ANSWER);
    let ending = await_proposal(rig);
    assert_eq!(ending["step"], "proposed", "{ending}");
    let proposals = requests_with(rig, "Propose a strategy");
    assert_eq!(proposals.len(), 1);
    assert!(!offers_tools(&proposals[0]), "{:#}", proposals[0]);
    let asked = proposals[0].to_string();
    assert!(asked.contains("+query(1)") && asked.contains(TASK));
    for kept_out in [FIRST_ANSWER, "echo 'query", PRIVATE] {
        assert!(!asked.contains(kept_out), "{kept_out}");
    }

    let sent: Value = serde_json::from_str(&rig.exec(BINARY, &["send", "--json"])).unwrap();
    assert_eq!(
        (&sent["outcome"], &sent["strategy"]),
        (&json!("queued"), &json!("ok"))
    );
    assert!(requests_with(rig, OPENING).is_empty());
    rig.submit("Please carry on");
    rig.wait_for_screen("Mended.");
    rig.wait_for_screen("told the agent of 1 finding and a strategy");
    rig.submit("That is all, thanks");
    rig.wait_for_screen("Goodbye.");

    for prompt in ["Please carry on", "That is all, thanks"] {
        let request = requests_with(rig, prompt).into_iter().find(offers_tools);
        assert_eq!(
            request.unwrap().to_string().matches(OPENING).count(),
            1,
            "{prompt}"
        );
    }
    // The proposal runs outside any repository, which a hook that was on would have logged.
    let log = fs::read_to_string(rig.data.join("diagnostics.log")).unwrap_or_default();
    assert!(!log.contains("no-repo"), "{log}");
}

#[test]
fn real_claude_proposes_without_tools_and_takes_the_correction_once() {
    let jev = judge();
    let rig = rig(&jev, "claude-code");
    script(&rig, json!({"tool": "Bash", "input": {"command": EDIT}}));
    rig.open_claude();
    rig.submit(TASK);
    play_out(&rig);
}

#[test]
fn real_codex_proposes_without_tools_and_takes_the_correction_once() {
    let jev = judge();
    let rig = rig(&jev, "codex");
    let call = format!("text(await tools.exec_command({}))", json!({ "cmd": EDIT }));
    script(&rig, json!({"tool": "exec", "input": call}));
    rig.open_terminal(&[
        "codex",
        "--no-daemon",
        "--no-alt-screen",
        "--dangerously-bypass-hook-trust",
        TASK,
    ]);
    play_out(&rig);
}

#[test]
fn real_opencode_proposes_without_tools_and_takes_the_correction_once() {
    let jev = judge();
    let rig = rig(&jev, "opencode");
    let path = "../.config/opencode/opencode.json";
    let mut config: Value = serde_json::from_str(&rig.read(path)).unwrap();
    config["mcp"] = json!({"servers": {"own": {"type": "local", "command": [BINARY, "mcp"]}}});
    config["permissions"] = json!([{"action": "*", "resource": "*", "effect": "allow"}]);
    rig.write(path, config.to_string());
    script(&rig, json!({"tool": "shell", "input": {"command": EDIT}}));
    rig.open_terminal(&["opencode", "--prompt", TASK]);
    play_out(&rig);
}
