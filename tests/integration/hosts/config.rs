//! The user's config, under either name and with the slips that people make in it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::setup::tree;
use super::wire::fixture;
use crate::support::agent::{Agent, eventually};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::{Sandbox, stdout_of};

const SLIP: &str = "ignore: [*.gen.ts]\n";

fn config(sandbox: &Sandbox, extension: &str) -> PathBuf {
    let name = format!(".config/jev-lens/config.{extension}");
    sandbox.home.join(name)
}

fn project(yaml: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    sandbox.write(config(&sandbox, "yaml"), yaml);
    sandbox
}

/// What `doctor` says is in force.
fn in_force(sandbox: &Sandbox) -> String {
    let report: Value = serde_json::from_slice(&sandbox.run(&["doctor", "--json"]).stdout).unwrap();
    report["checks"][0]["message"].as_str().unwrap().to_owned()
}

fn is_gated(agent: &Agent) -> bool {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}});
    agent.hook("PreToolUse", call)["hookSpecificOutput"]["permissionDecision"] == "ask"
}

#[test]
fn config_yml_is_honoured() {
    let fake = FakeJev::reviewer();
    let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    sandbox.use_jev(&fake);
    sandbox.write(config(&sandbox, "yml"), "judge: local\n");
    let verdict = Agent::start(&sandbox, "s").turn("change it", || sandbox.write("app.py", "y\n"));
    assert_eq!(verdict["judge"]["backend"], "local");
    assert!(fake.requests().is_empty());
}

#[test]
fn with_both_files_the_person_is_told_and_the_safer_value_holds() {
    let (weak, safe) = (
        "gate: off\nstop_check: false\noff_paths: [~/a]\n",
        "gate: standard\nstop_check: true\noff_paths: [~/project/private]\n",
    );
    for (yaml, yml) in [(weak, safe), (safe, weak)] {
        let sandbox = project(yaml);
        sandbox.write(config(&sandbox, "yml"), yml);
        assert!(in_force(&sandbox).contains("gate standard, stop check on"));
        let mut agent = Agent::start(&sandbox, "s");
        let said = agent.prompt("change it")["systemMessage"].to_string();
        assert!(said.contains("config.yml exist; merge them"), "{said}");
        assert!(is_gated(&agent));
        sandbox.write("private/a", "");
        agent.cwd.push("private");
        assert!(!is_gated(&agent), "jev-lens is off there");
    }
}

#[test]
fn a_slip_elsewhere_leaves_each_protective_setting_as_it_was_written() {
    let sound = "mode: shadow\ngate: standard\nstop_check: true\n";
    for slip in [
        SLIP.as_bytes(),
        b"ignore: [a,\n",
        b"model: \"open\n",
        b"green: high\n",
        b"gren: 0.8\n",
        b"My settings\n",
        b"\tgreen: 0.8\n",
        b"green: 0.8\ngreen: 0.9\n",
        b"# caf\xe9\n",
    ] {
        for parts in [[slip, sound.as_bytes()], [sound.as_bytes(), slip]] {
            let said = in_force(&project(parts.concat()));
            let expected = "mode shadow, gate standard, stop check on";
            assert!(said.contains(expected), "{}: {said}", slip.escape_ascii());
            assert!(said.contains("nothing is sent"), "{said}");
        }
    }
    assert!(in_force(&project(SLIP)).contains("mode active, gate off, stop check off"));
}

#[test]
fn a_protective_setting_that_cannot_be_read_takes_the_safe_side() {
    for (yaml, expected) in [
        ("gate: standrad\n", "gate strict, stop check off"),
        ("gate standard\n", "gate strict, stop check off"),
        ("gate: [standard]\n", "gate strict, stop check off"),
        (
            "remediation:\n  gate: standard\n",
            "gate strict, stop check off",
        ),
        ("gate\u{a0}: standard\n", "gate strict, stop check off"),
        ("stop-check: true\n", "gate off, stop check on"),
        ("stop_check: sure\n", "gate off, stop check on"),
        ("green: 0.9\nstop_check=1\n", "gate off, stop check on"),
        ("g\0a\0t\0e\0", "gate strict, stop check on"),
    ] {
        let said = in_force(&project(yaml));
        assert!(said.contains(expected), "{yaml}: {said}");
    }
    let mut sandbox = project("");
    fs::remove_file(config(&sandbox, "yaml")).unwrap();
    symlink("not-mounted", config(&sandbox, "yaml")).unwrap();
    assert!(in_force(&sandbox).contains("gate strict, stop check on"));
    assert!(is_gated(&Agent::start(&sandbox, "s")));
    assert!(in_force(sandbox.set("JEV_LENS_GATE", "off")).contains("gate off"));
}

#[test]
fn a_place_that_is_or_may_be_off_stays_unrecorded() {
    for (yaml, is_told) in [
        (format!("{SLIP}off_paths:\n- ~/project\n"), false),
        (format!("off_paths: [\n  ~/project,\n]\n{SLIP}"), false),
        (format!("{SLIP}mode: off\n"), false),
        ("off_paths: [~/a, ~/project\n".into(), false),
        ("off_paths: [~/pro*]\n".into(), true),
        ("mode: of\n".into(), true),
    ] {
        let sandbox = project(&yaml);
        let agent = Agent::start(&sandbox, "s");
        let said = agent.prompt("a private matter").to_string();
        assert_eq!(said.contains("no new repository"), is_told, "{yaml}");
        agent.write("app.py", "x = 2\n");
        assert!(!sandbox.repo_data().exists(), "{yaml}");
        if is_told {
            for bytes in tree(&sandbox.data).values().flatten() {
                assert!(!String::from_utf8_lossy(bytes).contains("private matter"));
            }
        }
    }
}

#[test]
fn a_history_goes_on_in_its_own_directory_and_nothing_is_sent() {
    for broken in [
        format!("{SLIP}dir: ~/data\n"),
        "dir: \"~/data\noff_paths: [~/other*]\n".into(),
    ] {
        let fake = FakeJev::reviewer();
        let mut sandbox = project("dir: ~/data\n");
        sandbox.use_jev(&fake).env.remove("JEV_LENS_DIR");
        let agent = Agent::start(&sandbox, "s");
        sandbox.write(config(&sandbox, "yaml"), broken);
        agent.prompt("change it");
        agent.write("app.py", "x = 2\n");
        agent.stop();
        let verdict = || sandbox.projection("verdict.json");
        eventually("the verdict is out", || !verdict().is_null());
        assert_eq!(verdict()["files"][0]["path"], "app.py");
        assert!(fake.requests().is_empty() && !sandbox.home.join(".claude").exists());
    }
}

#[test]
fn each_host_tells_the_person_alone_once_a_session_and_again_when_the_problem_changes() {
    for (recorded, key) in [
        ("claude-code/UserPromptSubmit.typed", "systemMessage"),
        ("codex/user-prompt-submit", "systemMessage"),
        ("opencode/bridge-prompt", "tell"),
    ] {
        let sandbox = project("");
        let payload = fixture(&sandbox, recorded).to_string();
        for (yaml, cause) in [
            (SLIP, Some("line 1")),
            (SLIP, None),
            ("gren: 1\n", Some("`gren`")),
            ("", None),
            ("gren: 1\n", Some("`gren`")),
        ] {
            sandbox.write(config(&sandbox, "yaml"), yaml);
            let said = stdout_of(sandbox.run_with_input(&["hook"], &payload));
            let Some(cause) = cause else {
                assert_eq!(said, "", "{recorded}");
                continue;
            };
            let reply: Value = serde_json::from_str(&said).unwrap();
            assert_eq!(reply.as_object().unwrap().len(), 1, "{reply}");
            let line = reply[key].as_str().unwrap();
            assert!(
                line.contains("config.yaml") && line.contains(cause),
                "{line}"
            );
        }
        let reply = Agent::start(&sandbox, "another").prompt("change it");
        assert!(reply["systemMessage"].is_string());
    }
}
