//! Agents that we do not know, by the payloads of one whole session of each.

use std::fs;

use serde_json::Value;

use super::doctor_codes;
use crate::support::agent::{Agent, paths, row};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::{BINARY, Sandbox, stdout_of};

/// A session's payloads before its first tool call, and those from there on.
fn session(sandbox: &Sandbox, name: &str) -> [Vec<String>; 2] {
    let payloads = super::recorded::session(sandbox, &format!("unknown/{name}"));
    let mut opening = Vec::from_iter(payloads.iter().map(Value::to_string));
    let first_tool = opening.iter().position(|line| line.contains("\"tool"));
    let rest = opening.split_off(first_tool.unwrap());
    [opening, rest]
}

/// From outside the repository, as a plugin's hooks may be run.
#[track_caller]
fn play(sandbox: &Sandbox, payloads: &[String]) {
    let file = sandbox.home.join("payload.json");
    for payload in payloads {
        fs::write(&file, payload).unwrap();
        let mut hook = sandbox.command(BINARY);
        hook.arg("hook").current_dir(&sandbox.home);
        let output = hook.stdin(fs::File::open(&file).unwrap()).output().unwrap();
        assert!(output.stderr.is_empty(), "{output:?}");
        assert_eq!(stdout_of(output), "", "{payload}");
    }
}

fn level(verdict: &Value) -> &str {
    verdict["look"]["verdict"].as_str().unwrap()
}

#[test]
fn an_unknown_agent_hears_nothing_proves_nothing_and_its_work_is_pending_and_not_green() {
    for name in ["droid", "qwen", "grok-from-docs", "vscode-from-docs"] {
        let fake = FakeJev::reviewer();
        let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
        sandbox.use_jev(&fake).set("JEV_LENS_GATE", "strict");
        let earlier = || sandbox.write("old.py", "n = 1\n");
        let green = Agent::start(&sandbox, "s").turn("add a file", earlier);
        assert_eq!(level(&green), "ok");
        let known = sandbox.events().len();

        let [opening, rest] = session(&sandbox, name);
        play(&sandbox, &opening);
        play(&sandbox, &rest[..1]);
        assert_ne!(level(&sandbox.projection("verdict.json")), "ok", "{name}");
        sandbox.write("app.py", "x = 2\n");
        sandbox.git(&["commit", "-qam", "by the agent"]);
        play(&sandbox, &rest[1..]);

        let verdict = sandbox.verdict();
        assert_eq!(paths(&verdict), ["app.py", "old.py"], "{name}");
        assert_eq!(row(&verdict, "app.py")["author"], "agent", "{name}");
        assert_ne!(level(&verdict), "ok", "{name}");
        assert!(sandbox.stdout(&["show"]).contains("does not support"));
        for event in &sandbox.events()[known..] {
            let text = event.to_string();
            for unread in ["claude-code", "greeting", "check_ran", "gate_decided"] {
                assert!(!text.contains(unread), "{name}: {text}");
            }
        }
        let log = sandbox.read(sandbox.data.join("diagnostics.log"));
        assert_eq!(log.lines().count(), 1, "{name}: {log}");
        assert!(
            log.contains("none of Claude Code, Codex, OpenCode"),
            "{log}"
        );
        assert!(doctor_codes(&sandbox, "hosts").contains("UNKNOWN_HOST"));
    }
}

#[test]
fn green_is_possible_again_once_the_person_has_reviewed_its_work() {
    let fake = FakeJev::reviewer();
    let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    sandbox.use_jev(&fake).write("mine.py", "before = 1\n");
    let [opening, rest] = session(&sandbox, "qwen");
    play(&sandbox, &opening);
    sandbox.write("app.py", "x = 2\n");
    play(&sandbox, &rest);
    assert_eq!(paths(&sandbox.verdict()), ["app.py"]);

    let agent = Agent::start(&sandbox, "s");
    let add = |name| agent.turn("add a file", || sandbox.write(name, "n = 1\n"));
    assert_ne!(level(&add("a.py")), "ok");
    sandbox.stdout(&["reviewed"]);
    assert_eq!(level(&add("b.py")), "ok");
}

#[test]
fn nothing_is_stored_about_it_where_jev_lens_is_off() {
    let sandbox = Sandbox::with_files(&[("app.py", "")]);
    sandbox.write("../.config/jev-lens/config.yaml", "off_paths: [~/project]");
    play(&sandbox, &session(&sandbox, "qwen").concat());
    assert!(!sandbox.data.exists());
}

#[test]
fn a_chat_that_changes_nothing_gives_no_verdict_and_spoils_no_later_one() {
    let fake = FakeJev::reviewer();
    let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    sandbox.use_jev(&fake);
    play(&sandbox, &session(&sandbox, "qwen").concat());
    assert!(sandbox.verdict().is_null());
    let later = Agent::start(&sandbox, "s").turn("add a file", || sandbox.write("a.py", "n = 1\n"));
    assert_eq!(level(&later), "ok");
}
