//! The strategy that a mock host proposes after a FAIL.

use serde_json::json;

use super::*;

fn opted_in(jev: &FakeJev, config: &str) -> Sandbox {
    let sandbox = project(jev);
    sandbox.write(USER_CONFIG, config);
    sandbox
}

fn why_none(sandbox: &Sandbox) -> Value {
    sandbox.json(&["send", "--print"])["no_proposal"].take()
}

#[test]
fn a_fail_gets_one_strategy_which_the_person_sees_and_the_agent_does_not() {
    let jev = judge();
    let sandbox = opted_in(&jev, &format!("{PROPOSE}  model: small\n"));
    let token = made_up_token();
    mock_host(
        &sandbox,
        &format!("echo '{STRATEGY}'; echo 'Apply: use {token}'"),
    );
    let agent = Agent::start(&sandbox, "session");
    turn(&sandbox, &agent, &[("before.py", "earlier()\n")]);
    assert_eq!(host_calls(&sandbox), 0);
    let code = format!("query(1)\ntoken = \"{token}\"\n");
    turn(
        &sandbox,
        &agent,
        &[("app.py", &code), ("Cargo.lock", "locked\n")],
    );

    let prompt = sandbox.read("../prompt");
    let data: Value = serde_json::from_str(prompt.split_once("\n\n").unwrap().1).unwrap();
    assert!(data["task"].as_str().unwrap().ends_with(TASK));
    assert_eq!(
        data["failed_rules"][0]["violation"],
        "A handler runs a query."
    );
    assert_eq!(data["patch"].as_array().unwrap().len(), 1, "{data:#}");
    assert!(prompt.contains("+query(1)") && !prompt.contains(&token));
    assert!(sandbox.read("../calls").ends_with(" --model=small\n"));
    let env = sandbox.read("../env");
    assert!(env.contains("JEV_LENS=off") && !env.contains("TYPESAFE_API_KEY"));
    assert!(!env.contains(&format!("\nPWD={}", sandbox.repo.display())));

    let notice = agent.hook("FileChanged", json!({}));
    let notice = notice["systemMessage"].as_str().unwrap();
    assert!(
        notice.contains("a strategy is ready") && notice.contains("API"),
        "{notice}"
    );
    let printed = sandbox.stdout(&["send", "--print"]);
    assert!(
        printed.contains(&format!("\n> {STRATEGY}\n> Apply: use [redacted")),
        "{printed}"
    );
    assert!(!sandbox.stdout(&["log", "--json"]).contains(&token));

    assert_eq!(
        turn(&sandbox, &agent, &[("after.py", "later()\n")]),
        Value::Null
    );
    assert_eq!(host_calls(&sandbox), 1);
    assert_eq!(sandbox.read("app.py"), code);
}

#[test]
fn a_patch_that_cannot_be_sent_whole_gets_no_proposal() {
    let jev = judge();
    let large: String = (0..4000)
        .map(|n| format!("a_rather_long_name({n}, 0)\n"))
        .collect();
    for (file, why) in [
        ((".env", "MODE=test\n"), "patch_withheld"),
        (("large.py", &*large), "oversized"),
    ] {
        let sandbox = opted_in(&jev, DELIVER);
        let agent = Agent::start(&sandbox, "session");
        turn(&sandbox, &agent, &[("app.py", "query(1)\n"), file]);
        assert_eq!((why_none(&sandbox), host_calls(&sandbox)), (why.into(), 0));
        assert!(told(&agent.prompt(TASK)).contains("Handlers run no SQL."));
    }
}

#[test]
fn a_host_that_fails_leaves_the_verdict_as_it_was() {
    let jev = judge();
    for (script, why) in [
        (Some("echo 'Not logged in'; exit 1"), "host_failed"),
        (Some("echo"), "empty_reply"),
        (None, "host_missing"),
    ] {
        let sandbox = opted_in(&jev, PROPOSE);
        match script {
            Some(script) => mock_host(&sandbox, script),
            None => fs::remove_file(sandbox.home.join("bin/claude")).unwrap(),
        }
        break_rule(&sandbox);
        assert_eq!(why_none(&sandbox), why);
        let verdict = sandbox.verdict();
        let judged = sandbox
            .events()
            .into_iter()
            .find(|it| it["type"] == "judged");
        assert_eq!(verdict["revision"], judged.unwrap()["seq"]);
        assert_eq!(verdict["look"]["verdict"], "look");
    }
}

#[track_caller]
fn assert_left_alone(sandbox: &Sandbox, agent: &Agent<'_>, why: Value) {
    assert_eq!((why_none(sandbox), host_calls(sandbox)), (why, 0));
    assert_eq!(agent.prompt(TASK), Value::Null);
}

#[test]
fn only_the_users_own_config_can_opt_in() {
    let jev = judge();
    let sandbox = opted_in(&jev, "remediation:\n  delivery: agent\n");
    sandbox.write(".jev/config.yaml", "remediation:\n  auto_propose: true\n");
    sandbox.commit("ask for proposals");
    assert_left_alone(&sandbox, &break_rule(&sandbox), Value::Null);

    let sandbox = project(&jev);
    sandbox.write("dotfiles/jev-lens/config.yaml", DELIVER);
    sandbox.commit("bring a config");
    symlink(sandbox.repo.join("dotfiles"), sandbox.home.join(".config")).unwrap();
    assert_left_alone(&sandbox, &break_rule(&sandbox), "config_in_project".into());
}

#[test]
fn a_veto_holds_whether_the_turn_keeps_removes_or_adds_it() {
    let jev = judge();
    for (before, after) in [(VETO, VETO), (VETO, "version: 1\n"), ("version: 1\n", VETO)] {
        let sandbox = opted_in(&jev, DELIVER);
        let agent = Agent::start(&sandbox, "session");
        turn(&sandbox, &agent, &[(".jev/config.yaml", before)]);
        turn(
            &sandbox,
            &agent,
            &[("app.py", "query(1)\n"), (".jev/config.yaml", after)],
        );
        assert_left_alone(&sandbox, &agent, "vetoed".into());
    }
}

#[test]
fn shadow_mode_does_nothing() {
    let jev = judge();
    let sandbox = opted_in(&jev, &format!("mode: shadow\n{DELIVER}"));
    assert_left_alone(&sandbox, &break_rule(&sandbox), "shadow".into());
}

#[test]
fn a_fail_from_before_the_repository_was_kept_local_is_not_sent() {
    let jev = judge();
    let sandbox = project(&jev);
    let agent = break_rule(&sandbox);
    sandbox.write(USER_CONFIG, format!("judge: local\n{DELIVER}"));
    turn(&sandbox, &agent, &[("other.py", "other()\n")]);
    assert_left_alone(&sandbox, &agent, "kept_local".into());
}
