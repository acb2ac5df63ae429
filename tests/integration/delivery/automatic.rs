//! `delivery: agent`.

use super::*;

fn delivering(jev: &FakeJev) -> Sandbox {
    let sandbox = project(jev);
    sandbox.write(USER_CONFIG, DELIVER);
    sandbox
}

#[test]
fn every_other_failing_turn_is_told_until_the_session_has_had_three() {
    let jev = judge();
    let sandbox = delivering(&jev);
    let agent = Agent::start(&sandbox, "session");
    let fail = |agent, n| turn(&sandbox, agent, &[(&format!("f{n}.py"), "query(1)\n")]);
    let replies: Vec<Value> = (0..9).map(|n| fail(&agent, n)).collect();
    let informed: Vec<usize> = (0..9).filter(|&n| !replies[n].is_null()).collect();
    assert_eq!(informed, [1, 3, 5]);
    let first = told(&replies[1]);
    assert!(first.contains("automatic") && first.contains("f0.py") && first.contains(STRATEGY));
    let seen = replies[1]["systemMessage"].as_str().unwrap();
    assert!(
        seen.contains("(delivery: agent)") && seen.contains(STRATEGY),
        "{seen}"
    );

    let next = Agent::start(&sandbox, "next");
    assert_eq!(fail(&next, 9), Value::Null);
    assert!(told(&next.prompt(TASK)).contains("Handlers run no SQL."));
}

#[test]
fn the_persons_correction_and_the_automatic_one_make_one_message() {
    let jev = judge();
    let sandbox = delivering(&jev);
    let agent = break_rule(&sandbox);
    sandbox.stdout(&["send"]);
    let reply = agent.prompt(TASK);
    let times = [OPENING, "Handlers", STRATEGY].map(|text| told(&reply).matches(text).count());
    assert_eq!(times, [1, 1, 1]);
    assert_eq!(agent.prompt(TASK), Value::Null);
}

#[test]
fn a_prompt_that_comes_before_the_strategy_gets_the_findings_alone() {
    let jev = judge();
    let sandbox = delivering(&jev);
    mock_host(
        &sandbox,
        r#"until [ -e "$HOME/go" ] || [ ! -d "$HOME" ]; do sleep 0.1; done; echo Late."#,
    );
    let agent = Agent::start(&sandbox, "session");
    agent.prompt(TASK);
    agent.write("app.py", "query(1)\n");
    agent.stop();
    eventually("the host is asked", || host_calls(&sandbox) == 1);
    assert_eq!(sandbox.verdict()["look"]["verdict"], "look");
    assert!(told(&agent.prompt(TASK)).contains("Handlers run no SQL."));
    sandbox.write("../go", "");
    agent.stop();
    await_workers(&sandbox);
    assert_eq!((agent.prompt(TASK), host_calls(&sandbox)), (Value::Null, 1));
}

#[test]
fn a_review_a_veto_or_opting_out_holds_back_what_was_due() {
    let jev = judge();
    let second_thoughts: [fn(&Sandbox); 3] = [
        |sandbox| drop(sandbox.stdout(&["reviewed"])),
        |sandbox| sandbox.write(".jev/config.yaml", VETO),
        |sandbox| sandbox.write(USER_CONFIG, PROPOSE),
    ];
    for think_again in second_thoughts {
        let sandbox = delivering(&jev);
        let agent = break_rule(&sandbox);
        assert_eq!(host_calls(&sandbox), 1);
        think_again(&sandbox);
        assert_eq!(agent.prompt(TASK), Value::Null);
        sandbox.write(USER_CONFIG, DELIVER);
        sandbox.write(".jev/config.yaml", "version: 1\n");
        assert_eq!(
            agent.prompt(TASK),
            Value::Null,
            "it is not sent later either"
        );
    }
}
