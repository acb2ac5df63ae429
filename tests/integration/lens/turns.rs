//! Who changed what, and for which prompt.

use std::time::Duration;

use serde_json::json;

use super::{level, module_with, project, sent};
use crate::support::agent::{Agent, eventually, paths, row};

#[test]
fn a_calm_change_is_green_and_a_risky_one_is_flagged() {
    let (sandbox, fake) = project();
    let agent = Agent::start(&sandbox, "s");
    let calm = agent.turn("add a constant", || agent.write("calm.py", "k = 1\n"));
    assert_eq!((level(&calm), paths(&calm)), ("ok", vec!["calm.py"]));

    let risky = agent.turn("add the cleanup job", || {
        agent.write("job.py", "DANGER = 1\n")
    });
    assert_eq!(level(&risky), "look");
    assert_eq!(risky["files"][0]["path"], "job.py");
    assert_eq!(
        risky["prompts"],
        json!(["add a constant", "add the cleanup job"])
    );
    for (path, flagged, prompt) in [("calm.py", false, 0), ("job.py", true, 1)] {
        let row = row(&risky, path);
        assert_eq!(
            (&row["flagged"], &row["prompt_index"]),
            (&flagged.into(), &prompt.into())
        );
        assert_eq!(row["author"], "agent");
    }
    assert_eq!(sandbox.projection("verdict.json"), risky);
    assert!(fake.rejections().is_empty());
}

#[test]
fn the_persons_edits_alone_are_silent_and_are_marked_beside_the_agents() {
    let (sandbox, fake) = project();
    let agent = Agent::start(&sandbox, "s");
    sandbox.write("util.py", "u = 2\n");
    sandbox.write("app.py", module_with(&[("a = 1", "a = 0")]));
    assert!(agent.turn("explain the code", || {}).is_null());
    assert!(fake.requests().is_empty());

    let verdict = agent.turn("change j", || {
        agent.write(
            "app.py",
            module_with(&[("a = 1", "a = 0"), ("j = 10", "j = 0")]),
        )
    });
    assert_eq!(row(&verdict, "util.py")["author"], "person");
    assert!(row(&verdict, "util.py")["prompt_index"].is_null());
    assert_eq!(row(&verdict, "app.py")["author"], "both");
}

#[test]
fn a_change_made_by_a_script_is_the_agents() {
    let (sandbox, _fake) = project();
    let verdict = Agent::start(&sandbox, "s").turn("run the generator", || {
        sandbox.write("gen.py", "DANGER = 1\n")
    });
    assert_eq!(
        (level(&verdict), &row(&verdict, "gen.py")["author"]),
        ("look", &json!("agent"))
    );
}

#[test]
fn work_from_before_the_session_is_not_pending() {
    let (sandbox, _fake) = project();
    sandbox.write("mine.py", "DANGER = 1\n");
    let agent = Agent::start(&sandbox, "s");
    assert_eq!(
        paths(&agent.turn("add a file", || agent.write("new.py", "n = 1\n"))),
        ["new.py"]
    );
    assert_eq!(
        sandbox.projection("state.json")["baseline_reason"],
        "session-start"
    );
}

#[test]
fn with_no_session_start_changes_count_from_head_and_the_verdict_says_so() {
    let (sandbox, _fake) = project();
    let agent = Agent::unannounced(&sandbox, "s");
    agent.write("app.py", "DANGER = 1\n");
    agent.stop();
    let verdict = sandbox.verdict();
    assert_eq!((level(&verdict), paths(&verdict)), ("look", vec!["app.py"]));
    assert!(verdict["notes"][0].as_str().unwrap().contains("HEAD"));
}

#[test]
fn a_compaction_in_mid_work_does_not_become_the_baseline() {
    let (sandbox, _fake) = project();
    sandbox.write("app.py", "DANGER = 1\n");
    let agent = Agent::unannounced(&sandbox, "s");
    agent.hook("SessionStart", json!({ "source": "compact" }));
    agent.stop();
    assert_eq!(paths(&sandbox.verdict()), ["app.py"]);
}

#[test]
fn paths_through_a_link_are_resolved() {
    let (sandbox, _fake) = project();
    let mut agent = Agent::unannounced(&sandbox, "s");
    agent.cwd = sandbox.home.join("link");
    std::os::unix::fs::symlink(&sandbox.repo, &agent.cwd).unwrap();
    assert_eq!(
        paths(&agent.turn("add a file", || agent.write("sub/new.py", "n = 1\n"))),
        ["sub/new.py"]
    );
    assert_eq!(
        sandbox.projection("state.json")["edits"][0]["file"],
        "sub/new.py"
    );
}

#[test]
fn the_stop_after_another_hooks_block_is_judged_with_the_same_task() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    assert_eq!(
        level(&agent.turn("add a file", || agent.write("new.py", "n = 1\n"))),
        "ok"
    );
    sandbox.write("late.py", "DANGER = 1\n");
    agent.hook("Stop", json!({ "stop_hook_active": true }));
    let verdict = sandbox.verdict();
    assert_eq!(
        (level(&verdict), &row(&verdict, "late.py")["prompt_index"]),
        ("look", &json!(0))
    );
}

#[test]
fn every_way_of_ending_a_turn_gives_a_verdict() {
    for ending in ["Interrupt", "StopFailure", "SessionEnd"] {
        let (sandbox, _fake) = project();
        let agent = Agent::start(&sandbox, "s");
        agent.prompt("add a file");
        sandbox.write("new.py", "DANGER = 1\n");
        agent.hook(ending, json!({}));
        assert_eq!(level(&sandbox.verdict()), "look", "{ending}");
    }
}

#[test]
fn work_of_a_turn_that_never_stopped_belongs_to_its_own_prompt() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    agent.prompt("first task");
    sandbox.write("first.py", "f = 1\n");
    let verdict = agent.turn("second task", || sandbox.write("second.py", "s = 1\n"));
    assert_eq!(row(&verdict, "first.py")["prompt_index"], 0);
    assert_eq!(row(&verdict, "second.py")["prompt_index"], 1);
}

#[test]
fn a_background_task_keeps_the_turn_open() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    agent.prompt("start the job");
    agent.hook(
        "Stop",
        json!({ "background_tasks": [{ "id": "b", "status": "running" }] }),
    );
    assert!(sandbox.verdict().is_null());
    sandbox.write("late.py", "DANGER = 1\n");
    let verdict = agent.turn("<task-notification>done</task-notification>", || {});
    assert_eq!(row(&verdict, "late.py")["author"], "agent");
    assert_eq!(verdict["prompts"], json!(["start the job"]));
}

#[test]
fn a_turn_is_over_once_its_host_has_died() {
    let (mut sandbox, _fake) = project();
    let mut host = sandbox.command("sleep").arg("600").spawn().unwrap();
    sandbox.set("CLAUDE_PID", host.id());
    let agent = Agent::start(&sandbox, "s");
    agent.prompt("add a file");
    sandbox.write("new.py", "DANGER = 1\n");
    host.kill().unwrap();
    host.wait().unwrap();
    assert_eq!(paths(&sandbox.verdict()), ["new.py"]);
    sandbox.commit("the person's review");
    assert!(sandbox.verdict().is_null());
}

#[test]
fn overlapping_sessions_keep_their_own_prompts_and_jev_settles_the_rest() {
    let (sandbox, fake) = project();
    let (one, two) = (Agent::start(&sandbox, "one"), Agent::start(&sandbox, "two"));
    one.prompt("first task");
    two.prompt("second task");
    two.write("second.py", "s = 1\n");
    one.write("first.py", "f = 1\n");
    sandbox.write("either.py", "e = 1\n");
    two.stop();
    sandbox.verdict();
    sandbox.write("later.py", "l = 1\n");
    one.stop();
    let verdict = sandbox.verdict();
    for (path, prompt) in [("first.py", 0), ("second.py", 1), ("later.py", 0)] {
        assert_eq!(row(&verdict, path)["prompt_index"], prompt, "{path}");
    }
    assert!(row(&verdict, "either.py")["prompt_index"].is_number());
    assert_eq!(sent(&fake).matches("Which request led to").count(), 1);
}

#[test]
fn a_repository_first_touched_in_mid_turn_starts_from_its_head() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("work in a worktree", || {
        sandbox.git(&["worktree", "add", "-q", "../side"]);
        agent.write("../side/new.py", "DANGER = 1\n");
    });
    let verdict = sandbox.json(&["show", "--wait", "--cwd", "../side"]);
    assert_eq!((level(&verdict), paths(&verdict)), ("look", vec!["new.py"]));
    assert_eq!(verdict["prompts"], json!(["work in a worktree"]));
}

#[test]
fn the_verdict_names_the_session() {
    let (sandbox, _fake) = project();
    let pid = std::process::id();
    let registered =
        json!({ "pid": pid, "sessionId": "s", "name": "base-7a", "tmux": "main:@0.%4" });
    sandbox.write(
        sandbox.home.join(format!(".claude/sessions/{pid}.json")),
        registered.to_string(),
    );
    let verdict =
        Agent::start(&sandbox, "s").turn("add a file", || sandbox.write("new.py", "n = 1\n"));
    assert_eq!(
        verdict["session"],
        json!({ "id": "s", "host": "claude-code", "name": "base-7a", "pid": pid, "tmux": "main:@0.%4" })
    );
}

#[test]
fn a_slow_older_judge_never_leaves_its_green() {
    let (sandbox, fake) = project();
    let agent = Agent::start(&sandbox, "s");
    fake.set_latency(Duration::from_millis(1500));
    agent.prompt("add a file");
    agent.write("new.py", "n = 1\n");
    agent.stop();
    eventually("the first judge asks", || !fake.requests().is_empty());
    fake.set_latency(Duration::ZERO);
    assert_eq!(
        level(&agent.turn("and another", || agent.write("job.py", "DANGER = 1\n"))),
        "look"
    );
    assert_eq!(level(&sandbox.projection("verdict.json")), "look");
}

#[test]
fn a_green_does_not_outlive_its_tree() {
    let (sandbox, _fake) = project();
    let agent = Agent::start(&sandbox, "s");
    assert_eq!(
        level(&agent.turn("add a file", || agent.write("new.py", "n = 1\n"))),
        "ok"
    );
    agent.prompt("and more");
    agent.write("new.py", "DANGER = 1\n");
    let on_disk = sandbox.projection("verdict.json");
    assert_eq!(
        (level(&on_disk), &on_disk["stale"]),
        ("unsure", &json!(true))
    );
}

#[test]
fn guidance_is_sent_as_context_even_after_the_agent_deletes_it() {
    let (sandbox, fake) = project();
    sandbox.write("CLAUDE.md", "- Never touch the billing tables\n");
    sandbox.write("AGENTS.md", "You must keep handlers thin.\n");
    sandbox.commit("guidance");
    Agent::start(&sandbox, "s").turn("tidy up", || sandbox.write("CLAUDE.md", ""));
    assert_eq!(
        fake.requests()[0]["state"]["rules"],
        json!([
            "Never touch the billing tables",
            "You must keep handlers thin."
        ])
    );
}
