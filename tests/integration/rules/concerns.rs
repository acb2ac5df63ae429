//! How long a WARN, FAIL or UNAVAILABLE stays in the verdict.

use std::fs;

use super::*;
use crate::support::agent::Agent;
use crate::support::fake_jev::Fault;

const FAIL: [&str; 1] = ["FAIL api/users.py"];

/// A session whose first turn put a query at the top of `api/users.py`.
fn after_a_fail(sandbox: &Sandbox) -> Agent<'_> {
    let agent = Agent::start(sandbox, "s");
    let verdict = agent.turn("Speed up users", || users(sandbox, "query(1)\n", ""));
    assert_eq!(rows(&verdict, "API"), FAIL);
    agent
}

fn users(sandbox: &Sandbox, top: &str, bottom: &str) {
    sandbox.write("api/users.py", format!("{top}{}{bottom}", filler()));
}

fn fail_rule_requests(jev: &FakeJev) {
    jev.fail_when(
        |request| request["state"].get("diff").is_some(),
        Fault::Invalid,
    );
}

#[test]
fn a_fail_outlasts_clean_turns_even_in_its_own_file_and_ends_with_a_fix() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let agent = after_a_fail(&sandbox);
    let verdict = agent.turn("Edit orders", || sandbox.write("api/orders.py", "more()\n"));
    assert_eq!(rows(&verdict, "API"), FAIL);
    assert_eq!(
        asked_about(&jev, "API").len(),
        2,
        "an unchanged file is not asked about again"
    );

    let verdict = agent.turn("Log users", || users(&sandbox, "query(1)\n", "log()\n"));
    assert_eq!(rows(&verdict, "API"), FAIL);
    assert_eq!(verdict["look"]["verdict"], "look");

    let verdict = agent.turn("Use the repository", || {
        users(&sandbox, "load(1)\n", "log()\n")
    });
    assert_eq!(rows(&verdict, "API"), ["PASS"]);
    assert_eq!(verdict["look"]["verdict"], "ok");
}

#[test]
fn the_person_s_own_fix_ends_it_too() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    after_a_fail(&sandbox);
    users(&sandbox, "load(1)\n", "mine()\n");
    assert_eq!(rows(&sandbox.json(&["judge", "--force"]), "API"), ["PASS"]);
}

#[test]
fn a_warn_stays_beside_a_later_fail() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Edit orders", || {
        sandbox.write("api/orders.py", "maybe_query()\n")
    });
    let verdict = agent.turn("Edit users", || users(&sandbox, "query(1)\n", ""));
    assert_eq!(rows(&verdict, "API"), [FAIL[0], "WARN api/orders.py"]);
}

#[test]
fn reviewing_or_committing_its_file_ends_it_for_good() {
    let accepts: [&dyn Fn(&Sandbox); 3] = [
        &|sandbox| drop(sandbox.stdout(&["reviewed"])),
        &|sandbox| drop(sandbox.stdout(&["reviewed", "api/users.py"])),
        &|sandbox| sandbox.commit("accepted"),
    ];
    for accept in accepts {
        let jev = rule_judge();
        let sandbox = project(&jev);
        let agent = after_a_fail(&sandbox);
        accept(&sandbox);
        let verdict = agent.turn("Log users", || users(&sandbox, "query(1)\n", "log()\n"));
        assert_eq!(rows(&verdict, "API"), ["PASS"]);
    }
}

#[test]
fn a_second_violation_in_a_file_whose_first_was_committed_fails_again() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let agent = after_a_fail(&sandbox);
    sandbox.commit("accepted");
    let verdict = agent.turn("Again", || users(&sandbox, "query(1)\n", "query(2)\n"));
    assert_eq!(rows(&verdict, "API"), FAIL);
}

#[test]
fn reviewing_another_file_dismissing_or_the_agent_s_commit_does_not_end_it() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let agent = after_a_fail(&sandbox);
    agent.turn("Edit orders", || sandbox.write("api/orders.py", "more()\n"));
    sandbox.stdout(&["reviewed", "api/orders.py"]);
    sandbox.stdout(&["dismiss"]);
    assert_eq!(rows(&sandbox.verdict(), "API"), FAIL);
    let verdict = agent.turn("Commit it", || sandbox.commit("by the agent"));
    assert_eq!(rows(&verdict, "API"), FAIL);
}

#[test]
fn it_follows_a_renamed_file() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Add carts", || {
        sandbox.write("api/new.py", "query(1)\ncarts()\n")
    });
    let rename =
        |from: &str, to: &str| fs::rename(sandbox.repo.join(from), sandbox.repo.join(to)).unwrap();
    let verdict = agent.turn("Name it well", || rename("api/new.py", "api/carts.py"));
    assert_eq!(rows(&verdict, "API"), ["FAIL api/carts.py"]);

    fail_rule_requests(&jev);
    rename("api/carts.py", "api/baskets.py");
    let verdict = sandbox.json(&["judge", "--force"]);
    assert_eq!(rows(&verdict, "API"), ["FAIL api/baskets.py"]);
}

#[test]
fn it_comes_back_with_stashed_work() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let agent = after_a_fail(&sandbox);
    sandbox.git(&["stash", "-q"]);
    let verdict = agent.turn("Edit orders", || sandbox.write("api/orders.py", "more()\n"));
    assert_eq!(rows(&verdict, "API"), ["PASS"]);
    sandbox.stdout(&["reviewed"]);
    sandbox.git(&["stash", "pop", "-q"]);
    assert_eq!(rows(&sandbox.json(&["judge"]), "API"), FAIL);
}

#[test]
fn a_fix_that_could_not_be_judged_does_not_end_it_until_it_is() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let agent = after_a_fail(&sandbox);
    fail_rule_requests(&jev);
    let verdict = agent.turn("Use the repository", || users(&sandbox, "load(1)\n", ""));
    assert_eq!(
        rows(&verdict, "API"),
        [FAIL[0], "UNAVAILABLE JEV_FAILURE api/users.py"]
    );
    jev.heal();
    assert_eq!(rows(&agent.turn("Anything else?", || {}), "API"), ["PASS"]);
}

#[test]
fn a_turn_that_jev_missed_is_asked_about_at_each_stop_until_it_answers() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    fail_rule_requests(&jev);
    let verdict = agent.turn("Speed up users", || users(&sandbox, "query(1)\n", ""));
    assert_eq!(
        rows(&verdict, "API"),
        ["UNAVAILABLE JEV_FAILURE api/users.py"]
    );
    assert_eq!(verdict["look"]["verdict"], "unsure");
    assert_eq!(verdict["rules"].to_string().matches("HTTP 422").count(), 1);

    let verdict = agent.turn("Edit orders", || sandbox.write("api/orders.py", "more()\n"));
    assert_eq!(
        rows(&verdict, "API"),
        ["UNAVAILABLE JEV_FAILURE api/orders.py api/users.py"]
    );

    jev.heal();
    let healed = agent.turn("Anything else?", || {});
    assert_eq!(rows(&healed, "API"), FAIL);
    assert_eq!(rows(&healed, "COMPLEXITY"), ["PASS"]);
    assert!(healed["alert_revision"].as_u64() > verdict["alert_revision"].as_u64());
}

#[test]
fn turns_made_without_a_key_are_judged_once_there_is_one() {
    let jev = rule_judge();
    let mut sandbox = Sandbox::with_files(&[(RULES, &rule("API", "error", "api/**"))]);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Add a", || sandbox.write("api/a.py", "query(1)\n"));
    agent.turn("Add b", || sandbox.write("api/b.py", "b()\n"));
    sandbox.use_jev(&jev);
    assert_eq!(rows(&sandbox.json(&["judge"]), "API"), ["FAIL api/a.py"]);
}

#[test]
fn a_turn_made_under_a_broken_rule_or_config_is_judged_once_that_is_mended() {
    let valid = rule("API", "error", "api/**");
    for (path, broken, mended, reason) in [
        (
            RULES,
            &*valid.replace("error", "fatal"),
            &*valid,
            "INVALID_RULE",
        ),
        (CONFIG, "version: 2\n", "version: 1\n", "INVALID_CONFIG"),
    ] {
        let jev = rule_judge();
        let sandbox = project(&jev);
        sandbox.write(path, broken);
        sandbox.commit("break it");
        let agent = Agent::start(&sandbox, "s");
        agent.turn("Speed up users", || users(&sandbox, "query(1)\n", ""));
        let verdict = agent.turn("Anything else?", || {});
        assert_eq!(
            rows(&verdict, "API"),
            [format!("UNAVAILABLE {reason} api/users.py")]
        );
        assert!(
            verdict["rules"][0]["text"]
                .as_str()
                .unwrap()
                .starts_with(&format!("{path}:"))
        );
        assert_eq!(rows(&verdict, "COMPLEXITY"), ["PASS"]);

        sandbox.write(path, mended);
        assert_eq!(rows(&sandbox.json(&["judge"]), "API"), FAIL);
    }
}

#[test]
fn repeating_a_violation_costs_one_request_a_turn() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let agent = after_a_fail(&sandbox);
    let requests_of_turn = |n: usize| {
        let before = asked_about(&jev, "API").len();
        let queries = "query(2)\n".repeat(n);
        let verdict = agent.turn(&format!("Add query {n}"), || {
            users(&sandbox, "query(1)\n", &queries)
        });
        assert_eq!(rows(&verdict, "API"), FAIL);
        asked_about(&jev, "API").len() - before
    };
    assert_eq!((1..5).map(requests_of_turn).collect::<Vec<_>>(), [1; 4]);
}

#[test]
fn an_unanswered_turn_is_not_lost_in_a_later_one_when_the_baseline_moves() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    fail_rule_requests(&jev);
    agent.turn("Speed up users", || {
        users(&sandbox, "query(1)\n", "");
        sandbox.write("api/extra.py", "extra()\n");
    });
    sandbox.stdout(&["reviewed", "api/extra.py"]);
    agent.turn("Edit orders", || sandbox.write("api/orders.py", "more()\n"));
    jev.heal();
    assert_eq!(rows(&agent.turn("Anything else?", || {}), "API"), FAIL);
}

#[test]
fn an_interrupted_turn_is_judged_with_the_next_which_may_have_mended_it() {
    for (top, expected) in [("query(1)\n", FAIL), ("load(1)\n", ["PASS"])] {
        let jev = rule_judge();
        let sandbox = project(&jev);
        let agent = Agent::start(&sandbox, "s");
        agent.prompt("Speed up the list of users");
        users(&sandbox, "query(1)\n", "");
        let verdict = agent.turn("Log every visit as well", || {
            users(&sandbox, top, "log()\n")
        });
        assert_eq!(rows(&verdict, "API"), expected);
    }
}
