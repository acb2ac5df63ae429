//! The verdict inside the agent's window, and in a status bar.

use std::path::Path;

use serde_json::{Value, json};

use super::project;
use crate::support::agent::{Agent, paths};
use crate::support::sandbox::stdout_of;

#[test]
fn the_person_is_told_once_when_the_verdict_lands() {
    let (sandbox, _fake) = project();
    let agent = Agent::unannounced(&sandbox, "s");
    let started = agent.hook("SessionStart", json!({ "source": "startup" }));
    let watched = started["hookSpecificOutput"]["watchPaths"][0]
        .as_str()
        .unwrap();
    assert!(Path::new(watched).parent().unwrap().is_dir());
    agent.turn("add a file", || agent.write("new.py", "DANGER = 1\n"));
    let changed = || agent.hook("FileChanged", json!({ "file_path": watched }));
    assert_eq!(
        changed(),
        json!({ "systemMessage": "jev-lens: changed new.py +1 -0 · look at new.py:1: behavior change" })
    );
    agent.turn("just talk", || {});
    assert_eq!(changed(), Value::Null);
}

#[test]
fn shadow_mode_writes_the_verdict_and_says_nothing() {
    let (mut sandbox, _fake) = project();
    sandbox.set("JEV_LENS", "shadow");
    let agent = Agent::unannounced(&sandbox, "s");
    assert!(agent.hook("SessionStart", json!({})).is_null());
    assert_eq!(
        agent.turn("add a file", || agent.write("new.py", "DANGER = 1\n"))["mode"],
        "shadow"
    );
    let verdict = sandbox.verdict();
    assert!(verdict["interrupt"] == false && verdict["would_interrupt"] == true);
    assert!(agent.hook("FileChanged", json!({})).is_null());
    assert_eq!(sandbox.stdout(&["statusline"]), "");
}

#[test]
fn slash_commands_are_answered_by_the_hook_and_open_no_turn() {
    let (mut sandbox, _fake) = project();
    Agent::start(&sandbox, "s").turn("add two files", || {
        ["a b.py", "c.py"]
            .iter()
            .for_each(|name| sandbox.write(name, format!("DANGER = '{name}'\n")))
    });
    sandbox.set("CLAUDE_CODE_CHILD_SESSION", 1);
    let agent = Agent::unannounced(&sandbox, "s");
    let command = |name: &str, arguments: &str| {
        agent.prompt(&format!("/{name} {arguments}"));
        let reply = agent.hook(
            "UserPromptExpansion",
            json!({ "command_name": name, "command_args": arguments }),
        );
        assert_eq!(reply["decision"], "block");
        reply["reason"].as_str().unwrap().to_owned()
    };
    let shown = command("jev-lens:verdict", "");
    assert!(shown.contains("a b.py") && !shown.contains('\u{1b}'));
    assert!(command("jev-lens:reviewed", "'a b.py'").contains("1 still pending"));
    assert_eq!(paths(&sandbox.verdict()), ["c.py"]);
    sandbox.commit("the person's");
    assert!(sandbox.verdict().is_null());
}

#[test]
fn the_status_line_shows_the_pending_verdict_of_the_hosts_directory() {
    let (sandbox, _fake) = project();
    assert_eq!(sandbox.stdout(&["statusline"]), "");
    Agent::start(&sandbox, "s").turn("add a file", || sandbox.write("new.py", "DANGER = 1\n"));
    let state = sandbox.home.join("status.json");
    sandbox.write(
        &state,
        json!({ "workspace": { "current_dir": sandbox.repo } }).to_string(),
    );
    let mut from_elsewhere = sandbox.command(crate::support::sandbox::BINARY);
    from_elsewhere
        .arg("statusline")
        .current_dir(&sandbox.home)
        .stdin(std::fs::File::open(state).unwrap());
    assert_eq!(
        stdout_of(from_elsewhere.output().unwrap()),
        "jev-lens: look at new.py\n"
    );
    sandbox.stdout(&["reviewed"]);
    assert_eq!(sandbox.stdout(&["statusline"]), "");
}

fn notice(agent: &Agent<'_>) -> String {
    let reply = agent.hook("FileChanged", json!({}));
    reply["systemMessage"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

#[test]
fn a_stop_is_announced_although_a_command_has_judged_its_work_already() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    agent.prompt("add a file");
    agent.write("new.py", "DANGER = 1\n");
    let early = sandbox.json(&["judge"]);
    agent.stop();
    let late = sandbox.verdict();
    assert_eq!(
        notice(&agent),
        "jev-lens: changed new.py +1 -0 · look at new.py:1: behavior change"
    );
    assert_eq!(
        (&late["id"], &late["interrupt"]),
        (&early["id"], &json!(true))
    );
    assert!(late["alert_revision"].as_u64() > early["alert_revision"].as_u64());
}

#[test]
fn only_the_persons_own_strip_keeps_the_popup_away() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    let messy = |n: u32| format!("def total():\n    # Return the total\n    return 'DANGER {n}'\n");
    let verdict = agent.turn("add a total", || {
        agent.write("total.py", messy(1));
        sandbox.stdout(&["judge"]);
        assert!(
            sandbox
                .stdout(&["strip", "--yes"])
                .contains("stripped 1 item")
        );
    });
    assert!(verdict["interrupt"] == true && verdict["notify_only"].is_null());
    assert_eq!(
        notice(&agent),
        "jev-lens: changed total.py +2 -0 · look at total.py:1: behavior change"
    );

    agent.turn("change the total", || agent.write("total.py", messy(2)));
    sandbox.stdout(&["strip", "--yes"]);
    let verdict = sandbox.verdict();
    assert!(verdict["interrupt"] == false && verdict["notify_only"] == "strip");
}

#[test]
fn a_turn_in_two_worktrees_names_each_worst_first_whichever_is_judged_last() {
    for (here, there, expected) in [
        (
            "DANGER",
            "calm",
            [
                "project: changed new.py +1 -0 · look at new.py:1: behavior change · work left in SIDE",
                "side: changed new.py +1 -0 · nothing needs a look in 1 file",
            ],
        ),
        (
            "calm",
            "DANGER",
            [
                "side: changed new.py +1 -0 · look at new.py:1: behavior change",
                "project: changed new.py +1 -0 · work left in SIDE",
            ],
        ),
    ] {
        let (sandbox, _fake) = project();
        sandbox.git(&["worktree", "add", "-q", "../side"]);
        let agent = Agent::start(&sandbox, "s");
        agent.turn("add a file to both", || {
            agent.write("new.py", format!("{here} = 1\n"));
            agent.write("../side/new.py", format!("{there} = 1\n"));
        });
        sandbox.stdout(&["show", "--wait", "--cwd", "../side"]);
        let side = sandbox.home.join("side");
        assert_eq!(
            notice(&agent).replace(side.to_str().unwrap(), "SIDE"),
            expected.map(|line| format!("jev-lens: {line}")).join("\n")
        );
        assert_eq!(notice(&agent), "");
    }
}

#[test]
fn a_verdict_that_was_reviewed_before_the_host_asked_is_not_told() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("add a file", || agent.write("new.py", "DANGER = 1\n"));
    sandbox.stdout(&["reviewed"]);
    assert_eq!(notice(&agent), "");
}
