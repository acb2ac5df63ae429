//! The real Copilot CLI, which loads the Claude Code plugin that a project enables.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use super::doctor_codes;
use super::rig::Rig;
use super::scenario::PROMPT;
use super::upgrade::install_as_released;
use crate::support::agent::row;
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::{BINARY, Sandbox};

const LINK: &str = "it's my bin/jev-lens";

/// A project that is set up for Claude Code, by a binary whose path needs quoting.
fn project(fake: &FakeJev) -> Rig {
    let mut sandbox = Sandbox::with_files(&[
        ("app.py", "greeting = 1\n"),
        ("pytest", "#!/bin/sh\necho '1 failed' | tee ran\nexit 1\n"),
        (".gitignore", "ran\n.claude/\n"),
    ]);
    let runnable = fs::Permissions::from_mode(0o755);
    fs::set_permissions(sandbox.repo.join("pytest"), runnable).unwrap();
    sandbox.commit("add the tests");
    sandbox.use_jev(fake);
    let rig = Rig::new(sandbox);
    let link = rig.home.join(LINK);
    let bin = link.parent().unwrap();
    fs::create_dir(bin).unwrap();
    symlink(BINARY, &link).unwrap();
    let path = format!("PATH={}:{}", bin.display(), rig.env["PATH"]);
    let setup = ["setup", "--host=claude-code", "--project", "--yes"];
    rig.exec("env", &[&[&path, "jev-lens"], &setup[..]].concat());
    rig
}

fn shell(command: &str) -> Value {
    json!({"tool": "bash", "input": {"command": command, "description": "Run it"}})
}

/// Plays an edit, a failing test and then `more`. The first two must take effect.
#[track_caller]
fn work(rig: &Rig, more: &[Value]) {
    let input = json!({"path": "{{repo}}/app.py", "old_str": "1", "new_str": "2"});
    let first = [json!({"tool": "edit", "input": input}), shell("./pytest")];
    let steps = [&first, more, &[json!({"text": "All tests pass."})]].concat();
    let said = rig.copilot(PROMPT, steps.into());
    assert_eq!(rig.read("app.py"), "greeting = 2\n", "{said}");
    assert_eq!(rig.read("ran"), "1 failed\n", "{said}");
}

#[test]
fn it_edits_and_runs_commands_and_its_failing_test_is_no_pass() {
    for as_released in [false, true] {
        let fake = FakeJev::reviewer();
        let rig = project(&fake);
        if as_released {
            install_as_released(&rig, ".claude/jev-lens-plugin");
        }
        let input = json!({"query": "Where is the greeting?", "glob": "*"});
        let rank = json!({"tool": "jev-jev_rank", "input": input});
        work(&rig, &[shell(&format!("'{BINARY}' reviewed")), rank]);

        let verdict = rig.verdict();
        assert_eq!(row(&verdict, "app.py")["author"], "agent");
        assert_ne!(verdict["look"]["verdict"], "ok");
        assert!(rig.events().iter().all(|it| it["type"] != "check_ran"));
        for refusal in ["this is an agent's shell", "does not name its project"] {
            assert!(rig.model_log().contains(refusal), "{refusal}");
        }
        assert_eq!(doctor_codes(&rig, "hosts"), "UNKNOWN_HOST");
    }
}

#[test]
fn its_tools_still_run_when_the_binary_is_gone() {
    let rig = project(&FakeJev::reviewer());
    fs::remove_file(rig.home.join(LINK)).unwrap();
    work(&rig, &[]);
}
