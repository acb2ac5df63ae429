//! Payloads recorded from Codex and OpenCode, through `jev-lens hook`.

use std::fs;

use serde_json::{Value, json};

use super::scenario::{MAIL, TEST, project, wary_jev};
use crate::support::sandbox::{Sandbox, stdout_of};

pub fn fixture(sandbox: &Sandbox, name: &str) -> Value {
    let path = format!("{}/fixtures/hosts/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(path).unwrap();
    serde_json::from_str(&text.replace("/home/dev", sandbox.home.to_str().unwrap())).unwrap()
}

/// The reply, or null.
fn send(sandbox: &Sandbox, host: &str, payload: &Value) -> Value {
    let output = sandbox.run_with_input(&["hook", "--host", host], payload.to_string());
    serde_json::from_str(&stdout_of(output)).unwrap_or_default()
}

fn codex(sandbox: &Sandbox, name: &str) -> Value {
    send(
        sandbox,
        "codex",
        &fixture(sandbox, &format!("codex/{name}")),
    )
}

/// Wraps `data` as the bridge does.
fn opencode(sandbox: &Sandbox, event: &str, data: Value) -> Value {
    let session = json!({"id": "s"});
    let payload = json!({"event": event, "cwd": sandbox.repo, "session": session, "data": data});
    send(sandbox, "opencode", &payload)
}

fn last(sandbox: &Sandbox, kind: &str) -> Value {
    sandbox
        .events()
        .into_iter()
        .rfind(|it| it["type"] == kind)
        .unwrap()
}

/// The status of the test in the verdict on a turn that edits a file and then does `run`.
fn status_after(run: impl FnOnce(&Sandbox)) -> Value {
    let sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    codex(&sandbox, "user-prompt-submit");
    sandbox.write("app.py", "x = 2\n");
    run(&sandbox);
    codex(&sandbox, "stop");
    sandbox.verdict()["checks"][0]["status"].clone()
}

#[test]
fn codex_exit_status_comes_from_the_transcript_and_is_otherwise_unknown() {
    let later = format!("{}\n", json!({"payload": "x".repeat(200_000)}));
    for (exit, after, expected) in [
        (json!(3), "", "failed"),
        (json!(0), "{\"half a line", "passed"),
        (json!(3), &later, "failed"),
        (Value::Null, "", "unknown"),
    ] {
        let status = status_after(|sandbox| {
            let mut payload = fixture(sandbox, "codex/post-bash-failing");
            payload["tool_input"]["command"] = TEST.into();
            let mut line = fixture(sandbox, "codex/transcript-line-bash-failing");
            line["payload"]["item"]["exit_code"] = exit;
            let mut other = line.clone();
            other["payload"]["item"] = json!({"id": "other", "exit_code": 0, "quotes": payload});
            let transcript = payload["transcript_path"].as_str().unwrap();
            sandbox.write(transcript, format!("{line}\n{other}\n{after}"));
            send(sandbox, "codex", &payload);
        });
        assert_eq!(status, expected);
    }
}

#[test]
fn an_opencode_command_has_a_status_unless_it_is_in_the_background() {
    for (name, expected) in [
        ("", "passed"),
        ("-failing", "failed"),
        ("-background", "unknown"),
    ] {
        let status = status_after(|sandbox| {
            let mut call = fixture(sandbox, &format!("opencode/after-shell{name}"));
            call["input"]["command"] = TEST.into();
            opencode(sandbox, "execute.after", call);
        });
        assert_eq!(status, expected);
    }
}

#[test]
fn every_kind_of_edit_names_its_files_unless_it_failed() {
    let sandbox = Sandbox::with_files(&[("app.py", "")]);
    let mut patch = fixture(&sandbox, "codex/post-apply-patch");
    patch["tool_input"]["command"] =
        "*** Begin Patch\r\n*** Add File: a b.py\r\n+*** Add File: no\r\n\
        *** Update File: old.py\r\n*** Move to: new.py\r\n*** Delete File: app.py\r\n*** End Patch"
            .into();
    send(&sandbox, "codex", &patch);
    let named = json!(["a b.py", "old.py", "new.py", "app.py"]);
    assert_eq!(last(&sandbox, "tool_call")["files"], named);
    for (name, files) in [
        ("edit", json!(["app.py"])),
        ("write", json!(["notes.md"])),
        ("patch", json!(["app.py"])),
        ("edit-failing", Value::Null),
    ] {
        let call = fixture(&sandbox, &format!("opencode/after-{name}"));
        opencode(&sandbox, "execute.after", call);
        assert_eq!(last(&sandbox, "tool_call")["files"], files, "{name}");
    }
}

#[test]
fn the_gates_question_is_a_denial_in_codex_and_a_question_in_opencode() {
    let fake = wary_jev();
    let sandbox = project(&fake);
    let mut payload = fixture(&sandbox, "codex/pre-bash");
    payload["tool_input"]["command"] = MAIL.into();
    let reply = send(&sandbox, "codex", &payload);
    let output = reply["hookSpecificOutput"].as_object().unwrap();
    assert_eq!(output["permissionDecision"], "deny");
    assert_eq!(output.len(), 3, "Codex ignores a reply with any other key");

    let mut call = fixture(&sandbox, "opencode/before-mcp");
    for (tool, asks) in [("smtp_mail", true), ("smtp_list_mail", false)] {
        call["tool"] = tool.into();
        let reply = opencode(&sandbox, "execute.before", call.clone());
        assert_eq!(reply["ask"].is_string(), asks, "{tool}: {reply}");
    }
}

#[test]
fn codex_shows_a_verdict_with_the_next_prompt_once_and_only_while_it_is_pending() {
    for (mode, reviewed, shown) in [
        ("active", false, true),
        ("active", true, false),
        ("shadow", false, false),
    ] {
        let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
        sandbox.set("JEV_LENS", mode);
        assert_eq!(codex(&sandbox, "session-start"), Value::Null);
        codex(&sandbox, "user-prompt-submit");
        sandbox.write("app.py", "x = 2\n");
        assert_eq!(codex(&sandbox, "stop"), Value::Null);
        let headline = sandbox.verdict()["headline"].as_str().unwrap().to_owned();
        if reviewed {
            sandbox.stdout(&["reviewed"]);
        }
        let turn = "changed app.py +1 -1 (changes `x`)";
        let notice = json!({"systemMessage": format!("jev-lens: {turn} · {headline} (last turn)")});
        let expected = if shown { notice } else { Value::Null };
        assert_eq!(codex(&sandbox, "user-prompt-submit"), expected);
        assert_eq!(codex(&sandbox, "user-prompt-submit"), Value::Null);
    }
}

#[test]
fn interrupts_end_a_turn_and_background_work_keeps_it_open() {
    let sandbox = Sandbox::with_files(&[("app.py", "")]);
    codex(&sandbox, "interrupt");
    assert_eq!(last(&sandbox, "stop")["ending"], "interrupted");
    opencode(&sandbox, "idle", json!({"background": [{"kind": "shell"}]}));
    assert_eq!(last(&sandbox, "stop")["continues"], true);
    opencode(&sandbox, "session.execution.started", json!({}));
    assert_eq!(last(&sandbox, "prompt")["origin"], "machine");
    opencode(&sandbox, "session.execution.interrupted", json!({}));
    let stop = last(&sandbox, "stop");
    assert!(stop["ending"] == "interrupted" && stop["continues"] == false);
    sandbox.verdict();
}

#[test]
fn nonsense_is_logged_and_answered_with_silence() {
    let sandbox = Sandbox::with_files(&[("app.py", "")]);
    for host in ["codex", "opencode"] {
        for payload in [
            json!([]),
            json!({"event": "new", "hook_event_name": "New"}),
            json!({"event": "execute.after", "hook_event_name": "PostToolUse", "data": 1, "tool_name": "Bash"}),
        ] {
            let output = sandbox.run_with_input(&["hook", "--host", host], payload.to_string());
            assert!(output.stderr.is_empty() && stdout_of(output).is_empty());
        }
    }
    let log = sandbox.read(sandbox.data.join("diagnostics.log"));
    assert!(
        log.matches("unknown event").count() == 4 && !log.contains("panic"),
        "{log}"
    );
}
