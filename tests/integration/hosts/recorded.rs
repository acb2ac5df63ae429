//! Whole sessions of Copilot CLI, Gemini CLI, pi and Cursor, through `jev-lens hook`.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use super::doctor_codes;
use super::scenario::{CLAIM, MAIL, project, wary_jev};
use crate::support::agent::{paths, row};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::{CHECKOUT, Sandbox, stdout_of};

const COPILOT: &str = "copilot/session";
const GEMINI: &str = "gemini/session";
const CURSOR: &str = "cursor/session-from-docs";
const SESSIONS: [&str; 4] = [COPILOT, GEMINI, "pi/bridge-session", CURSOR];

/// Each has an edit, a command that passes, a `pytest` that fails, and a `git reset --hard`.
pub fn session(sandbox: &Sandbox, name: &str) -> Vec<Value> {
    let text = fs::read_to_string(format!("{CHECKOUT}/fixtures/hosts/{name}.jsonl")).unwrap();
    let text = (text.replace("/home/dev", sandbox.home.to_str().unwrap()))
        .replace("echo '1 test failed' >&2; exit 3", "pytest")
        .replace("sleep 2; exit 4", "pytest")
        .replace("echo deny-me", "git reset --hard");
    text.lines()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect()
}

/// The last line of the reply, or null.
fn send(sandbox: &Sandbox, flags: &[&str], payload: &Value) -> Value {
    let output = sandbox.run_with_input(&[&["hook"], flags].concat(), payload.to_string());
    serde_json::from_str(stdout_of(output).lines().last().unwrap_or("null")).unwrap()
}

/// The first payload that holds all of `texts`.
fn find(sandbox: &Sandbox, name: &str, texts: &[&str]) -> Value {
    let holds = |it: &Value| texts.iter().all(|text| it.to_string().contains(text));
    session(sandbox, name).into_iter().find(holds).unwrap()
}

/// Each of `installations` reports every payload. The edit is made once the prompt is in.
fn play(sandbox: &Sandbox, payloads: &[Value], installations: &[&[&str]]) -> Vec<Value> {
    let mut replies = Vec::new();
    for (index, payload) in payloads.iter().enumerate() {
        replies.extend(
            installations
                .iter()
                .map(|flags| send(sandbox, flags, payload)),
        );
        if index == 1 {
            sandbox.write("app.py", "x = 2\n");
        }
    }
    replies
}

fn count(sandbox: &Sandbox, kind: &str) -> usize {
    sandbox
        .events()
        .iter()
        .filter(|it| it["type"] == kind)
        .count()
}

#[test]
fn the_verdict_has_the_file_the_prompt_and_the_failure_however_many_installations_fire() {
    for name in SESSIONS {
        let host = name.split('/').next().unwrap();
        let all = [&["--host", host][..], &["--host", host, "--project"], &[]];
        let counts = [&all[2..], &all].map(|installations| {
            let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
            sandbox.set("JEV_LENS_GATE", "standard");
            let replies = play(&sandbox, &session(&sandbox, name), installations);
            let objects = |it: &&Value| it.to_string().contains("[jev-lens] This action");
            assert_eq!(replies.iter().filter(objects).count(), 1, "{name}");

            let verdict = sandbox.verdict();
            assert_eq!(verdict["session"]["host"], host);
            assert_eq!(row(&verdict, "app.py")["author"], "agent", "{name}");
            assert_eq!(
                verdict["prompts"][0],
                "Change the greeting and run the checks."
            );
            assert_eq!(verdict["checks"][0]["status"], "failed", "{name}");
            ["session_start", "prompt", "tool_call", "check_ran", "stop"]
                .map(|it| count(&sandbox, it))
        });
        assert_eq!(counts[0], counts[1], "{name}");
    }
}

/// The status of `pytest`, if any, when the value at `pointer` in its report is `result`.
fn status(name: &str, report: &str, pointer: &str, result: &str) -> Value {
    let sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    sandbox.write("../long.txt", "===== 1 failed in 0.02s =====\n");
    let mut report = find(&sandbox, name, &[report, "app.py\"", "python3"]);
    report["tool_input"]["command"] = match result.contains("too large") {
        true => "pytest | cat",
        false => "pytest",
    }
    .into();
    let home = sandbox.home.to_str().unwrap();
    *report.pointer_mut(pointer).unwrap() = result.replace('~', home).into();
    let mut payloads = session(&sandbox, name);
    payloads.retain(|it| it.get("tool_name").is_none());
    payloads.insert(2, report);
    play(&sandbox, &payloads, &[&[]]);
    sandbox.verdict()["checks"][0]["status"].clone()
}

#[test]
fn only_the_hosts_own_last_words_make_a_pass() {
    let copilot = |text| {
        status(
            COPILOT,
            "PostToolUse",
            "/tool_result/text_result_for_llm",
            text,
        )
    };
    for (text, expected) in [
        ("\n<shellId: 1 completed with exit code 0>", "passed"),
        (
            "<shellId: 0 completed with exit code 0>\n<shellId: 1 completed with exit code 1>",
            "failed",
        ),
        (
            "<shellId: 0 completed with exit code 0>\n<command with shellId: 1 is still running after 30 seconds>",
            "unknown",
        ),
        ("<command started in background with shellId: 3>", "unknown"),
        ("some new form", "unknown"),
        (
            "Output too large to read at once (9 MB). Saved to: ~/long.txt\n...\n<shellId: 1 completed with exit code 0>",
            "failed",
        ),
    ] {
        assert_eq!(copilot(text), expected, "{text}");
    }
    let gemini = |text| status(GEMINI, "AfterTool", "/tool_response/llmContent", text);
    for (text, expected) in [
        (
            "Output: Exit Code: 1\n.\nProcess Group PGID: 7",
            json!("passed"),
        ),
        (
            "Output: (empty)\nExit Code: 2\nBackground PIDs: 9\nProcess Group PGID: 7",
            json!("failed"),
        ),
        (
            "Output: (empty)\nSignal: 9\nProcess Group PGID: 7",
            json!("unknown"),
        ),
        ("Output: a summary by a model", json!("unknown")),
        (
            "Command moved to background (PID: 7). Output hidden.",
            json!("unknown"),
        ),
        (
            "Command was cancelled by user before it could complete.",
            Value::Null,
        ),
    ] {
        assert_eq!(gemini(text), expected, "{text}");
    }
    for (text, expected) in [
        (r#"{"exitCode":0,"stdout":""}"#, "passed"),
        (r#"{"exitCode":1,"stdout":""}"#, "failed"),
        (r#"{"stdout":""}"#, "unknown"),
        ("plain text", "unknown"),
    ] {
        assert_eq!(
            status(CURSOR, "postToolUse", "/tool_output", text),
            expected,
            "{text}"
        );
    }
}

#[test]
fn copilots_background_check_ends_with_its_news_and_neither_that_nor_a_subagent_sets_a_task() {
    let sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    play(&sandbox, &session(&sandbox, "copilot/background"), &[&[]]);
    let verdict = sandbox.verdict();
    assert_eq!(verdict["prompts"], json!(["Do the thing"]));
    assert_eq!(verdict["checks"][0]["status"], "failed");
}

#[test]
fn copilots_turn_goes_on_while_a_subagent_works_and_until_a_prompt_if_that_never_ends() {
    let sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    let payloads = session(&sandbox, "copilot/background");
    let [start, prompt, .., delegated, stop, _, its_stop, _, _, _] = &payloads[..] else {
        panic!("the recording is too short");
    };
    let told = [
        start, prompt, delegated, stop, its_stop, stop, delegated, stop, prompt, stop,
    ];
    play(&sandbox, &told.map(Value::clone), &[&[]]);
    let stops = sandbox
        .events()
        .into_iter()
        .filter(|it| it["type"] == "stop");
    let continues = Vec::from_iter(stops.map(|it| it["continues"].clone()));
    assert_eq!(continues, [true, false, true, false]);
}

#[test]
fn copilots_background_check_ends_when_the_agent_reads_its_shell() {
    let sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    let mut payloads = session(&sandbox, "copilot/background")[..4].to_vec();
    let mut read = payloads[3].clone();
    (read["tool_name"], read["tool_input"]) = ("read_bash".into(), json!({"shellId": "0"}));
    read["tool_result"]["text_result_for_llm"] = "\n<shellId: 0 completed with exit code 0>".into();
    payloads.extend([read, find(&sandbox, "copilot/background", &["\"Stop\""])]);
    play(&sandbox, &payloads, &[&[]]);
    assert_eq!(sandbox.verdict()["checks"][0]["status"], "passed");
}

#[test]
fn another_tools_stop_hook_cannot_ask_for_a_commit_in_the_persons_name() {
    for (settle_ms, asks) in [(60_000, Value::Null), (0, json!(true))] {
        let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
        sandbox.set("JEV_LENS_SETTLE_MS", settle_ms);
        let mut again = find(&sandbox, GEMINI, &["BeforeAgent"]);
        let turn = [&["SessionStart"], &["BeforeAgent"], &["AfterAgent"]];
        play(&sandbox, &turn.map(|it| find(&sandbox, GEMINI, it)), &[&[]]);
        again["prompt"] = "commit it".into();
        send(&sandbox, &[], &again);
        let prompt = sandbox
            .events()
            .into_iter()
            .rfind(|it| it["type"] == "prompt");
        assert_eq!(prompt.unwrap()["asks_to_land"], asks);
    }
}

#[test]
fn vs_codes_agent_is_not_taken_for_copilot_cli_whose_hooks_it_runs() {
    let fake = FakeJev::reviewer();
    let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    sandbox.use_jev(&fake);
    let payloads = session(&sandbox, "unknown/vscode-from-docs");
    let replies = play(&sandbox, &payloads, &[&["--host", "copilot"]]);
    assert!(replies.iter().all(Value::is_null));
    assert_eq!(paths(&sandbox.verdict()), ["app.py"]);
    assert_ne!(sandbox.verdict()["look"]["verdict"], "ok");
    assert!(doctor_codes(&sandbox, "hosts").contains("UNKNOWN_HOST"));
}

#[test]
fn cursor_is_refused_what_needs_a_question_and_sent_back_once_after_a_false_claim() {
    let fake = wary_jev();
    let sandbox = project(&fake);
    let mut payloads = session(&sandbox, CURSOR);
    let stop = payloads.drain(11..).next().unwrap();
    payloads[9]["tool_input"]["command"] = MAIL.into();
    payloads[10]["text"] = CLAIM.into();
    let replies = play(&sandbox, &payloads, &[&["--host", "cursor"]]);
    assert_eq!(replies.iter().filter(|it| !it.is_null()).count(), 1);
    assert_eq!(replies[9]["permission"], "deny");
    assert_eq!(replies[9]["user_message"], replies[9]["agent_message"]);

    let send = |payload| send(&sandbox, &["--host", "cursor"], payload);
    let mut echo = payloads[1].clone();
    echo["prompt"] = send(&stop)["followup_message"].take();
    assert!(
        echo["prompt"]
            .to_string()
            .contains("says that the tests passed")
    );
    assert_eq!(
        [&echo, &payloads[10], &stop].map(send),
        [const { Value::Null }; 3]
    );
    assert_eq!(count(&sandbox, "prompt"), 1);
}

#[test]
fn cursor_takes_no_notes_from_a_hook_and_is_no_reviewer() {
    let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    sandbox.set("JEV_LENS_REVIEWER", "agent");
    play(&sandbox, &session(&sandbox, CURSOR)[..12], &[&[]]);
    assert!(
        sandbox
            .verdict()
            .to_string()
            .contains("cannot be the reviewer")
    );
    sandbox.stdout(&["note", "app.py:1", "-m", "Why two?"]);
    sandbox.run(&["send"]);
    assert!(sandbox.events().iter().all(|it| it["step"] != "queued"));
}

#[test]
fn installations_that_fire_at_the_same_moment_record_once_and_lose_nothing() {
    let sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    let rounds = 5;
    for _ in 0..rounds {
        for event in ["BeforeAgent", "AfterTool", "SessionEnd"] {
            let (sandbox, payload) = (&sandbox, &find(&sandbox, GEMINI, &[event]));
            std::thread::scope(|scope| {
                for flags in [&["--host=gemini"][..], &["--project"], &[]] {
                    scope.spawn(move || send(sandbox, flags, payload));
                }
            });
        }
    }
    let counts = ["prompt", "tool_call", "stop"].map(|it| count(&sandbox, it));
    assert_eq!(counts, [rounds; 3]);
}

#[test]
fn a_command_of_cursors_that_has_no_status_keeps_the_turn_open_while_it_runs() {
    let sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    let mut payloads = session(&sandbox, CURSOR);
    play(&sandbox, &payloads[..6], &[&[]]);
    let mut command = sandbox.command("cat");
    let command = command.env("CURSOR_AGENT", "1").stdin(Stdio::piped());
    let mut running = command.spawn().unwrap();
    payloads[6]["tool_output"] = "{}".into();
    for payload in [&payloads[6], &payloads[11]] {
        send(&sandbox, &[], payload);
    }
    let stop = sandbox.events().into_iter().find(|it| it["type"] == "stop");
    running.wait().unwrap();
    assert_eq!(stop.unwrap()["continues"], true);
}
