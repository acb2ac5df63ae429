//! What one turn is judged by, and what its verdict says.

use std::fs;
use std::time::Duration;

use jev_lens::events::rules::RulesJudged;
use jev_lens::rules::outcome::Outcome;
use serde_json::{Value, json};

use super::*;
use crate::support::agent::Agent;

#[test]
fn a_turn_that_breaks_a_rule_fails_in_the_file_that_breaks_it() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let verdict = Agent::start(&sandbox, "s").turn("Add an order total", || {
        sandbox.write("api/orders.py", "query(1)\n");
        sandbox.write("api/totals.py", "total()\n");
        sandbox.write("web/page.py", "query(2)\n");
    });
    let expected = json!({
        "id": "API", "outcome": "FAIL", "p": 0.9, "paths": ["api/orders.py"],
        "severity": "error", "text": "Handlers run no SQL.",
    });
    assert_eq!(verdict["rules"][0], expected);
    let ids: Vec<&Value> = verdict["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| &row["id"])
        .collect();
    assert_eq!(ids, ["API", "SCOPE-CREEP", "COMPLEXITY", "TEST-ADEQUACY"]);
    assert_eq!(verdict["look"]["verdict"], "look");
    assert!(verdict["notify_only"].is_null());
    assert!(
        verdict["headline"]
            .as_str()
            .unwrap()
            .contains("rule API FAIL in api/orders.py")
    );
    assert!(
        sandbox
            .stdout(&["show"])
            .contains("FAIL API 0.90 in api/orders.py: Handlers run no SQL.")
    );
    assert_eq!(
        asked_about(&jev, "API")[0]["state"]["task"],
        "Add an order total"
    );
    assert_eq!(jev.rejections(), Vec::<String>::new());
}

#[test]
fn a_turn_answers_only_for_its_own_lines() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Add totals to orders", || {
        sandbox.write("api/totals.py", "earlier_turn()\n")
    });
    sandbox.write("api/orders.py", "query(by_the_person)\n");
    let verdict = agent.turn("Add a health check", || {
        sandbox.write("api/health.py", "health()\n")
    });
    assert_eq!(rows(&verdict, "API"), ["PASS"]);
    assert_eq!(verdict["look"]["verdict"], "ok");
    let sent = asked_about(&jev, "API").pop().unwrap()["state"]["diff"].to_string();
    assert!(
        sent.contains("+health()") && !sent.contains("earlier_turn") && !sent.contains("query"),
        "{sent}"
    );
}

#[test]
fn an_agent_cannot_edit_its_way_out() {
    let lax = "thresholds:\n  error:\n    warn: 0.98\n    fail: 0.99\n";
    let escapes: [&dyn Fn(&Sandbox); 3] = [
        &|sandbox| fs::remove_dir_all(sandbox.repo.join(".jev")).unwrap(),
        &|sandbox| sandbox.write(RULES, rule("API", "error", "nothing/**")),
        &|sandbox| sandbox.write(CONFIG, lax),
    ];
    for escape in escapes {
        let jev = rule_judge();
        let sandbox = project(&jev);
        let agent = Agent::start(&sandbox, "s");
        let verdict = agent.turn("Speed up orders", || {
            escape(&sandbox);
            sandbox.write("api/orders.py", "query(1)\n");
        });
        assert_eq!(rows(&verdict, "API"), ["FAIL api/orders.py"]);
        let verdict = agent.turn("Tidy up", || {
            sandbox.write("api/orders.py", "query(1)\ntidy()\n")
        });
        assert_eq!(rows(&verdict, "API"), ["FAIL api/orders.py"]);
    }
}

#[test]
fn rules_that_the_person_saves_between_turns_apply_to_the_next() {
    let jev = rule_judge();
    let mut sandbox = Sandbox::with_files(&[("api/a.py", "a()\n")]);
    sandbox.use_jev(&jev);
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("Add b", || sandbox.write("api/b.py", "query(1)\n"));
    assert_eq!(verdict["rules"], json!([]));
    assert!(asked_about(&jev, "COMPLEXITY").is_empty());

    sandbox.write(RULES, rule("API", "warning", "api/**"));
    let verdict = agent.turn("Add c", || sandbox.write("api/c.py", "query(2)\n"));
    assert_eq!(rows(&verdict, "API"), ["WARN api/c.py"]);
}

#[test]
fn rules_that_git_ignores_still_apply() {
    let jev = rule_judge();
    let mut sandbox = Sandbox::with_files(&[(".gitignore", ".jev/\n")]);
    sandbox
        .use_jev(&jev)
        .write(RULES, rule("API", "error", "**"));
    let verdict = Agent::start(&sandbox, "s").turn("Add a", || sandbox.write("a.py", "query(1)\n"));
    assert_eq!(rows(&verdict, "API"), ["FAIL a.py"]);
}

#[test]
fn with_no_recorded_turn_the_rules_run_and_scope_creep_needs_a_task() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    sandbox.write("api/orders.py", "query(1)\n");
    let one_off = sandbox.json(&["judge", "--base", "HEAD", "--task", "Speed up orders"]);
    assert_eq!(rows(&one_off, "API"), ["FAIL api/orders.py"]);
    assert_eq!(rows(&one_off, "SCOPE-CREEP"), ["PASS"]);
    let verdict = sandbox.json(&["judge"]);
    assert_eq!(rows(&verdict, "API"), ["FAIL api/orders.py"]);
    assert_eq!(rows(&verdict, "SCOPE-CREEP"), ["SKIPPED NO_TASK"]);
}

#[test]
fn with_no_key_rules_are_unavailable_and_the_verdict_says_why_once() {
    let sandbox = Sandbox::with_files(&[(RULES, &rule("API", "error", "api/**"))]);
    let verdict = Agent::start(&sandbox, "s").turn("Add a", || sandbox.write("api/a.py", "a()\n"));
    assert_eq!(rows(&verdict, "API"), ["UNAVAILABLE JEV_FAILURE api/a.py"]);
    assert_eq!(verdict["rules"].to_string().matches("API key").count(), 0);
    let shown = sandbox.stdout(&["show"]);
    assert_eq!(shown.matches("jev-lens login").count(), 1, "{shown}");
    assert!(shown.contains("UNAVAILABLE 4 rules"), "{shown}");
}

#[test]
fn a_secret_is_a_marker_and_a_secret_file_forbids_pass() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let token = made_up_token();
    let verdict = Agent::start(&sandbox, "s").turn("Add a client", || {
        sandbox.write("api/client.py", format!("token = '{token}'\n"));
        sandbox.write("api/.env", "PRIVATE_SETTING=1\n");
    });
    assert_eq!(
        rows(&verdict, "API"),
        ["UNAVAILABLE BLOCKED_EVIDENCE api/.env"]
    );
    assert!(
        asked_about(&jev, "API")[0]
            .to_string()
            .contains("[redacted:github-token]")
    );
    let kept = json!([jev.requests(), sandbox.events()]).to_string();
    assert!(!kept.contains(&token) && !kept.contains("PRIVATE_SETTING"));
}

#[test]
fn ignored_files_are_named_and_not_sent() {
    let jev = rule_judge();
    let mut sandbox = project(&jev);
    sandbox.set("JEV_LENS_IGNORE", "api/vendor");
    let verdict = Agent::start(&sandbox, "s").turn("Vendor a library", || {
        sandbox.write("api/vendor/lib.py", "query(vendored)\n");
        sandbox.write("api/orders.py", "use_lib()\n");
    });
    assert_eq!(rows(&verdict, "API"), ["PASS"]);
    let state = &asked_about(&jev, "API")[0]["state"];
    assert_eq!(
        state["also_changed_but_not_shown"],
        json!(["api/vendor/lib.py"])
    );
    assert!(!json!(jev.requests()).to_string().contains("vendored"));
}

#[test]
fn an_answer_is_cached_by_content_and_by_rule() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    sandbox.write("api/orders.py", "query(1)\n");
    sandbox.json(&["judge"]);
    sandbox.git(&["stash", "-q"]);
    sandbox.write(
        RULES,
        rule("API", "error", "api/**") + &rule("NEW", "error", "api/**"),
    );
    sandbox.commit("add a rule");
    sandbox.git(&["stash", "pop", "-q"]);
    let verdict = sandbox.json(&["judge", "--base", "HEAD"]);
    assert_eq!(
        [rows(&verdict, "API"), rows(&verdict, "NEW")],
        [["FAIL api/orders.py"]; 2]
    );
    assert_eq!(
        (
            asked_about(&jev, "API").len(),
            asked_about(&jev, "NEW").len()
        ),
        (1, 1)
    );
}

#[test]
fn the_journal_holds_what_it_takes_to_derive_outcomes_under_other_thresholds() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    sandbox.write(CONFIG, "thresholds:\n  error:\n    warn: 0.6\n");
    let verdict =
        Agent::start(&sandbox, "s").turn("Try it", || sandbox.write("api/a.py", "maybe_query()\n"));
    assert_eq!(rows(&verdict, "API"), ["PASS"]);

    let journal = rusqlite::Connection::open(sandbox.repo_data().join("journal.db")).unwrap();
    let query = "SELECT payload FROM events WHERE type = 'rules_judged'";
    let payload: String = journal.query_row(query, [], |row| row.get(0)).unwrap();
    let mut judged: RulesJudged = serde_json::from_str(&payload).unwrap();
    assert_eq!(
        (judged.model.as_deref(), judged.question_version),
        (Some("jev-1.14.0"), 1)
    );
    assert_eq!(judged.findings()[0].outcome, Outcome::Pass);
    judged.thresholds.set("rules.error.warn", "0.4").unwrap();
    assert_eq!(judged.findings()[0].outcome, Outcome::Warn);
    judged.thresholds.set("rules.error.fail", "0.5").unwrap();
    assert_eq!(judged.findings()[0].outcome, Outcome::Fail);
}

#[test]
fn the_rules_requests_go_out_together_with_the_lens_s() {
    let jev = rule_judge();
    jev.set_latency(Duration::from_millis(500));
    let sandbox = project(&jev);
    Agent::start(&sandbox, "s").turn("Add a", || sandbox.write("api/a.py", "a()\n"));
    assert_eq!((jev.requests().len(), jev.max_in_flight()), (2, 2));
}

#[test]
fn a_failed_rule_flags_its_files_and_no_others() {
    let jev = rule_judge();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("list the orders", || {
        agent.write("api/orders.py", "query(1)\n");
        agent.write("web/page.py", "page(1)\n");
    });
    // An editor that knows nothing of rules opens its popup for such a row.
    let first = &verdict["files"][0];
    assert!(
        first["path"] == "api/orders.py"
            && first["flagged"] == true
            && first["kind"] == "rule_violation"
    );
    assert_eq!(first["reasons"][0]["text"], "breaks rule API");
    assert_eq!(verdict["files"][1]["flagged"], false);
    assert_eq!(verdict["blockers"][0]["code"], "rule_failed");
    assert!(verdict["interrupt"] == true && verdict["notify_only"].is_null());
}
