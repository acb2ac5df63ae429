//! What holds for every host in `Host::ALL`, so that a new one cannot leave a part out.

use std::fs;

use jev_lens::hosts::Host;
use serde_json::{Value, json};

use super::setup::{assert_unchanged, tree};
use super::wire::fixture;
use super::{doctor_codes, without_hosts};
use crate::support::agent::Agent;
use crate::support::sandbox::{CHECKOUT, Sandbox, stdout_of, write_program};

#[test]
fn each_host_is_told_by_every_payload_recorded_from_it() {
    for &host in Host::ALL {
        let mut told = 0;
        for file in fs::read_dir(format!("{CHECKOUT}/fixtures/hosts/{}", host.id())).unwrap() {
            let path = file.unwrap().path();
            let bytes = fs::read(&path).unwrap();
            for payload in serde_json::Deserializer::from_slice(&bytes).into_iter::<Value>() {
                let payload = payload.unwrap();
                // The rest are not hook payloads, but what a bridge or a status line is given.
                if payload["hook_event_name"].is_string() || payload["event"].is_string() {
                    assert_eq!(Host::of(&payload), host, "{path:?}");
                    told += 1;
                }
            }
        }
        assert!(told > 0, "{host:?} has no payload on record");
    }
}

#[test]
fn no_agents_shell_may_accept_work_but_a_persons_ide_terminal_may() {
    let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    Agent::start(&sandbox, "s").turn("change it", || sandbox.write("app.py", "x = 2\n"));
    for host in Host::ALL.iter().chain([&Host::WRAPPED]) {
        assert!(!host.shell_signs.is_empty(), "{host:?}");
        for sign in host.shell_signs {
            let output = sandbox.set(sign, 1).run(&["reviewed"]);
            assert!(String::from_utf8_lossy(&output.stderr).contains(sign));
            assert!(!output.status.success() && !sandbox.verdict().is_null());
            sandbox.env.remove(*sign);
        }
    }
    sandbox.set("CLAUDECODE", 1).stdout(&["reviewed"]);
    assert!(sandbox.verdict().is_null());
}

#[test]
fn each_host_is_set_up_and_taken_out_again() {
    for host in Host::ALL {
        let sandbox = without_hosts();
        sandbox.write(sandbox.home.join(".local/state/other"), "");
        let before = tree(&sandbox.home);
        sandbox.stdout(&["setup", "--yes", "--host", host.id()]);
        assert!(doctor_codes(&sandbox, host.id()).ends_with(" NO_HOOK_SEEN"));
        sandbox.stdout(&["uninstall", "--yes"]);
        assert_unchanged(&sandbox.home, &before);
    }
}

#[test]
fn the_gate_keeps_an_agent_from_turning_us_off_in_any_host() {
    let mut sandbox = Sandbox::with_files(&[("app.py", "")]);
    sandbox.set("JEV_LENS_GATE", "standard");
    let agent = Agent::start(&sandbox, "s");
    for host in Host::ALL {
        assert!(!host.settings_files.is_empty());
        let in_project = |name| format!("{}/{name}", host.project_folder);
        let elsewhere = |part: &&str| format!("/srv/{}", part.trim_start_matches('/'));
        let paths = host.settings_files.iter().map(in_project);
        for path in paths.chain(host.registries.iter().map(elsewhere)) {
            let input = json!({"file_path": path, "content": "no hooks"});
            let call = json!({"tool_name": "Write", "tool_input": input});
            let reply = agent.hook("PreToolUse", call);
            assert_eq!(
                reply["hookSpecificOutput"]["permissionDecision"], "ask",
                "{path}"
            );
        }
    }
}

#[test]
fn each_shell_tool_is_matched_by_the_hooks_that_are_installed() {
    for host in Host::ALL {
        assert!(!host.shell_tools.is_empty(), "{host:?}");
        let files = tree(format!("{CHECKOUT}/integrations/{}", host.id()).as_ref());
        for (_, bytes) in files
            .iter()
            .filter(|(path, _)| path.ends_with("hooks.json"))
        {
            let file: Value = serde_json::from_slice(bytes.as_ref().unwrap()).unwrap();
            let events = file["hooks"].as_object().unwrap();
            for (event, groups) in events.iter().filter(|(name, _)| name.contains("Tool")) {
                let matcher = regex::Regex::new(groups[0]["matcher"].as_str().unwrap()).unwrap();
                for tool in host.shell_tools {
                    assert!(matcher.is_match(tool), "{host:?} {event} {tool}");
                }
            }
        }
    }
}

#[test]
fn monitor_and_powershell_are_gated_like_bash_and_a_monitor_proves_no_pass() {
    for (recorded, tool, status) in [
        ("bash", "Bash", "passed"),
        ("bash", "PowerShell", "passed"),
        ("monitor", "Monitor", "unknown"),
    ] {
        let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
        sandbox.set("JEV_LENS_GATE", "standard");
        let agent = Agent::start(&sandbox, "s");
        let send = |event: &str, command: &str| {
            let mut call = fixture(&sandbox, &format!("claude-code/{event}.{recorded}"));
            (call["tool_name"], call["tool_input"]["command"]) = (tool.into(), command.into());
            agent.hook(event, call)
        };
        let verdict = agent.turn("change it", || {
            sandbox.write("app.py", "x = 2\n");
            let reply = send("PreToolUse", "git reset --hard");
            assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "ask");
            send("PostToolUse", "pytest");
        });
        assert_eq!(verdict["checks"][0]["status"], status, "{tool}");
    }
}

#[test]
fn setup_and_doctor_say_to_upgrade_a_host_that_would_not_load_the_hooks() {
    for (id, printed, code, remedy) in [
        (
            "claude-code",
            "2.1.252 (Claude Code)",
            "HOST_TOO_OLD",
            "upgrade Claude Code to 2.1.257",
        ),
        (
            "claude-code",
            "2.1.99 (Claude Code)",
            "HOST_TOO_OLD",
            "upgrade Claude Code to 2.1.257",
        ),
        ("claude-code", "2.1.257 (Claude Code)", "INSTALLED", ""),
        (
            "claude-code",
            "no such flag",
            "VERSION_UNKNOWN",
            "is 2.1.257 or later",
        ),
        (
            "opencode",
            "1.19.5",
            "HOST_TOO_OLD",
            "upgrade OpenCode to 2.2.0",
        ),
        ("pi", "0.73.1", "HOST_TOO_OLD", "upgrade pi to 0.99.0"),
        ("opencode", "opencode v2.10.0-beta.1", "INSTALLED", ""),
    ] {
        let sandbox = without_hosts();
        let program = Host::named(id).unwrap().program;
        write_program(
            &sandbox.home.join("bin").join(program),
            &format!("echo '{printed}'"),
        );
        for command in [&["setup", "--yes"][..], &["doctor"]] {
            let output = sandbox.run(command);
            let said = String::from_utf8(output.stdout).unwrap();
            assert_eq!(output.status.success(), code != "HOST_TOO_OLD", "{said}");
            assert!(said.contains(remedy), "{said}");
        }
        assert!(doctor_codes(&sandbox, id).starts_with(code), "{printed}");
    }
}

#[test]
fn a_host_is_told_by_its_payload_whatever_variables_it_inherits() {
    let mut sandbox = Sandbox::with_files(&[("app.py", "")]);
    for name in [
        "COPILOT_CLI",
        "GEMINI_SESSION_ID",
        "QWEN_PROJECT_DIR",
        "FACTORY_PROJECT_DIR",
        "CODEX_THREAD_ID",
    ] {
        sandbox.set(name, 1);
    }
    sandbox.set("CLAUDE_CODE_SESSION_ID", "outer");
    let minimal = |id, more: Value| {
        let agent = Agent::unannounced(&sandbox, id);
        agent.payload("UserPromptSubmit", more)
    };
    let recorded = |name| fixture(&sandbox, name).to_string();
    for (payload, host) in [
        (minimal("inner", json!({})), "claude-code"),
        (minimal("inner", json!({"timestamp": 1})), "unknown"),
        (minimal("outer", json!({"timestamp": 1})), "claude-code"),
        (
            recorded("claude-code/UserPromptSubmit.typed"),
            "claude-code",
        ),
        (recorded("codex/user-prompt-submit"), "codex"),
    ] {
        stdout_of(sandbox.run_with_input(&["hook"], &payload));
        let prompt = sandbox
            .events()
            .into_iter()
            .rfind(|it| it["type"] == "prompt");
        assert_eq!(prompt.unwrap()["session"]["host"], host, "{payload}");
    }
}
