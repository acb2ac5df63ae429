//! `run`, for an agent that has no hooks.

use std::os::unix::process::ExitStatusExt;
use std::process::{Output, Stdio};

use crate::support::agent::{Agent, eventually, paths};
use crate::support::sandbox::{BINARY, Sandbox};

/// A repository in which a hooked agent has worked, so that other edits count as the person's.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    Agent::start(&sandbox, "s").turn("say hello", || ());
    sandbox
}

fn run(sandbox: &Sandbox, script: &str) -> Output {
    sandbox.run(&["run", "--", "sh", "-c", script])
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn the_command_keeps_its_streams_and_status_and_the_verdict_follows() {
    let sandbox = sandbox();
    let script = "cat >app.py; echo \"$1\"; exit 3";
    let args = [
        "run",
        "--task=Make it two",
        "--",
        "sh",
        "-c",
        script,
        "sh",
        "--json",
    ];
    let output = sandbox.run_with_input(&args, "x = 2\n");
    assert_eq!(
        (output.status.code(), &*output.stdout),
        (Some(3), &b"--json\n"[..])
    );
    assert!(said(&output).contains("app.py"), "{output:?}");
    let verdict = sandbox.verdict();
    assert_eq!(verdict["files"][0]["author"], "agent");
    assert_eq!(verdict["prompts"][1], "Make it two");
    assert!(verdict["blockers"].to_string().contains("unknown_agent"));
    assert!(!sandbox.stdout(&["log", "--json"]).contains("exit 3"));
}

#[test]
fn an_edit_without_it_is_the_persons_and_the_message_names_it() {
    let sandbox = sandbox();
    sandbox.write("app.py", "x = 2\n");
    assert!(sandbox.stdout(&[]).contains("`jev-lens run -- COMMAND`"));
}

#[test]
fn the_command_cannot_clear_work_by_committing_accepting_or_its_task() {
    let sandbox = sandbox();
    let output = run(&sandbox, "echo 'x = 2' >app.py; git commit -qam two");
    assert!(said(&output).contains("app.py"), "{output:?}");
    let output = run(
        &sandbox,
        &format!("echo 'y = 1' >b.py; '{BINARY}' reviewed"),
    );
    assert!(said(&output).contains("JEV_LENS_RUN is set"), "{output:?}");
    let commit = "git add -A; git commit -qm three";
    sandbox.stdout(&["run", "--task=commit it", "--", "sh", "-c", commit]);
    assert_eq!(paths(&sandbox.verdict()).len(), 2);

    sandbox.stdout(&["reviewed"]);
    assert!(sandbox.verdict().is_null());
}

#[test]
fn a_signal_reaches_the_command_and_its_death_is_ours() {
    for (trap, code, signal) in [("trap 'exit 9' TERM", Some(9), None), (":", None, Some(15))] {
        let sandbox = sandbox();
        let script = format!("{trap}; echo 'x = 2' >app.py; while :; do sleep 0.1; done");
        let mut command = sandbox.command(BINARY);
        command.args(["run", "--", "sh", "-c", &script]);
        let child = command.stderr(Stdio::piped()).spawn().unwrap();
        eventually("it has begun", || sandbox.read("app.py") == "x = 2\n");
        sandbox.sh(&format!("kill -TERM {}", child.id()));
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), output.status.signal()),
            (code, signal)
        );
        assert!(said(&output).contains("app.py"), "{output:?}");
    }
}

#[test]
fn a_command_that_cannot_start_is_named_and_leaves_no_turn_open() {
    let sandbox = sandbox();
    for (program, code) in [("no-such-agent", 127), ("./app.py", 126)] {
        let output = sandbox.run(&["run", "--", program]);
        assert_eq!(output.status.code(), Some(code));
        assert!(said(&output).contains(&format!("cannot start {program}")));
    }
    sandbox.write("app.py", "x = 2\n");
    assert!(sandbox.stdout(&[]).contains("Only your own edits"));
}

#[test]
fn a_note_is_never_left_for_a_command_that_cannot_take_it() {
    let sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    run(&sandbox, "echo 'x = 2' >app.py");
    sandbox.stdout(&["note", "app.py:1", "-m", "Why two?"]);
    run(
        &sandbox,
        &format!("env -u JEV_LENS_RUN '{BINARY}' send --notes"),
    );
    assert_ne!(sandbox.json(&["note"])[0]["state"], "queued");
    assert!(!sandbox.stdout(&["log", "--json"]).contains("queued"));
}

#[test]
fn where_jev_lens_is_off_the_command_only_runs() {
    let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    sandbox.set("JEV_LENS", "off");
    let output = run(&sandbox, "echo 'x = 2' >app.py");
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    assert!(!sandbox.data.join("repos").exists() && sandbox.read("app.py") == "x = 2\n");
}
