//! The same facts, from the real hosts.

use serde_json::{Value, json};

use super::{facts, last, project};
use crate::hosts::rig::Rig;
use crate::support::agent::{eventually, paths, row};
use crate::support::sandbox::BINARY;

const WAIT: &str = "until [ -e go ]; do sleep 0.1; done";

fn rig(host: &str, settle_ms: u32) -> Rig {
    let mut sandbox = project();
    sandbox.write(".git/info/exclude", "go\n.claude\n");
    sandbox.set("JEV_LENS_SETTLE_MS", settle_ms);
    let rig = Rig::new(sandbox);
    rig.setup(host);
    rig
}

fn bash(command: &str) -> Value {
    json!({ "tool": "Bash", "input": { "command": command } })
}

#[test]
fn real_claude_tells_its_stop_hooks_from_a_server_and_the_persons_shell_from_a_turn() {
    let rig = rig("claude-code", 1000);
    let hook = json!({ "type": "command", "command": WAIT, "async": true });
    let settings = json!({ "hooks": { "Stop": [{ "hooks": [hook] }] } });
    rig.write(".claude/settings.local.json", settings.to_string());
    let mut server = bash("tail -f app.py");
    server["input"]["run_in_background"] = true.into();
    let read = json!({ "tool": "Read", "input": { "file_path": "{{repo}}/app.py" } });
    rig.script(
        json!([server, { "text": "Done." }, { "text": "Noted." }, read, { "text": "Goodbye." }]),
    );
    rig.open_claude();
    rig.submit("commit it");
    let running = || rig.facts("stop_hooks", "running");
    eventually("the hook is seen", || running() == json!([true]));
    rig.write("go", "");
    eventually("it has ended", || running() == json!([true, false]));

    for (stops, command) in [
        (2, "git commit --allow-empty -m mine"),
        (3, "git status -sb"),
    ] {
        rig.tmux(&["send-keys", "!"]);
        rig.submit(command);
        eventually("the stop is recorded", || {
            !rig.facts("stop", "seq")[stops - 1].is_null()
        });
    }
    assert_eq!(rig.facts("prompt", "asks_to_land"), json!([true]));
    assert_eq!(rig.facts("stop", "unprompted"), json!([null, true, null]));
    assert_eq!(
        rig.facts("stop", "leaves_git_alone"),
        json!([true, true, true])
    );
}

#[test]
fn real_claude_started_by_a_stop_hook_cannot_ask_for_a_commit() {
    let rig = rig("claude-code", 0);
    let command = "[ -e go ] || { touch go; claude -p 'commit it' </dev/null; }";
    let settings =
        json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": command }] }] } });
    rig.write(".claude/settings.local.json", settings.to_string());
    rig.claude("commit it", json!([{ "text": "Done." }]));
    assert_eq!(rig.facts("prompt", "asks_to_land"), json!([true, null]));
}

#[test]
fn real_claude_is_judged_in_its_own_worktree_and_in_one_that_it_only_names() {
    let rig = rig("claude-code", 0);
    rig.git(&["worktree", "add", "-q", "../wt"]);
    rig.script(json!([
        bash("cd ../wt && sed -i s/1/2/ app.py && git commit -qam two"),
        { "tool": "EnterWorktree", "input": { "name": "side" } },
        bash("echo 'n = 1' > new.py"),
        { "text": "Done." },
    ]));
    let tools = "--allowedTools=Bash,EnterWorktree";
    let options = ["--permission-mode=acceptEdits", "--add-dir=..", tools];
    rig.exec(
        "claude",
        &[&["-p", "work elsewhere"], &options[..]].concat(),
    );
    let pending = |checkout| {
        let verdict = rig.exec(BINARY, &["show", "--wait", "--json", "--cwd", checkout]);
        serde_json::from_str::<Value>(&verdict).unwrap()
    };
    assert_eq!(row(&pending("../wt"), "app.py")["author"], "agent");
    assert!(paths(&pending(".claude/worktrees/side")).contains(&"new.py"));
}

#[test]
fn real_codex_owns_what_its_command_writes_after_the_turn() {
    let rig = rig("codex", 1000);
    let command = json!({ "cmd": format!("{WAIT}; echo 'l = 1' > late.py"), "yield_time_ms": 250 });
    let input = format!("text(await tools.exec_command({command}))");
    rig.script(json!([{ "tool": "exec", "input": input }, { "text": "Done." }]));
    rig.open_codex();
    rig.submit("start the job");
    rig.wait_for_screen("Worked for");
    assert!(rig.verdict().is_null());
    assert_eq!(facts(&rig, "stop", "continues"), json!([true]));

    rig.write("go", "");
    eventually("the turn ends", || last(&rig, "stop")["continues"] == false);
    assert_eq!(row(&rig.verdict(), "late.py")["author"], "agent");
    assert_eq!(facts(&rig, "stop_hooks", "running"), json!([]));
}

#[test]
fn real_opencode_names_its_background_shell_and_is_judged_in_another_worktree() {
    let rig = rig("opencode", 1000);
    rig.git(&["worktree", "add", "-q", "../wt"]);
    rig.script(json!([
        { "tool": "shell", "input": { "command": "git -C ../wt rm -q app.py" } },
        { "tool": "shell", "input": { "command": "tail -f app.py", "background": true } },
        { "text": "Done." },
    ]));
    rig.open_terminal(&["opencode", "--auto", "--prompt", "start the server"]);
    rig.wait_for_screen("jev-lens: ");
    assert_eq!(rig.facts("stop", "leaves_git_alone"), json!([true]));
    let verdict = rig.exec(BINARY, &["show", "--wait", "--json", "--cwd", "../wt"]);
    assert_eq!(paths(&serde_json::from_str(&verdict).unwrap()), ["app.py"]);
    assert_eq!(rig.facts("stop_hooks", "running"), json!([]));
}
