//! Whatever Jev does wrong, the verdict is visible, not green, and keeps what did arrive.

use std::time::Duration;

use serde_json::Value;

use super::{CALM, RISKY, flagged, level, parts, project, unread};
use crate::support::agent::{Agent, paths, row};
use crate::support::fake_jev::{ALWAYS, FakeJev, Fault, KEY};
use crate::support::sandbox::Sandbox;

/// With what the person must be told about each.
const ERRORS: [(Fault, &str); 15] = [
    (Fault::TooManyTokens, "token limit"),
    (Fault::UnknownModel, "JEV_LENS_MODEL"),
    (Fault::BadKey, "jev-lens login"),
    (Fault::NoCredit, "out of credit"),
    (Fault::NoKey, "jev-lens login"),
    (Fault::Firewall, "firewall"),
    (Fault::NotFound, "JEV_LENS_BASE_URL"),
    (Fault::RequestTimeout, "HTTP 408"),
    (Fault::PayloadTooLarge, "token limit"),
    (Fault::UnsupportedMediaType, "HTTP 415"),
    (Fault::Invalid, "HTTP 422"),
    (Fault::RateLimited, "rate limit"),
    (Fault::ServerError, "HTTP 500"),
    (Fault::Overloaded, "HTTP 529"),
    (Fault::Redirect, "HTTP 307"),
];
const BAD_REPLIES: [(Fault, &str); 6] = [
    (Fault::HtmlBody, "not JSON"),
    (Fault::CutBody, "connection"),
    (Fault::NoAnswers, "no valid answer"),
    (Fault::MissingAnswer, "unanswered"),
    (Fault::RefusedAnswer, "unanswered"),
    (Fault::OutOfRange, "unanswered"),
];

/// A project where the first failure is final, which saves the waits.
fn without_retries(fake: &FakeJev) -> Sandbox {
    let mut sandbox = project(fake);
    sandbox.set("JEV_MAX_RETRIES", 0);
    sandbox
}

#[track_caller]
fn assert_failure_is_told(sandbox: &Sandbox, verdict: &Value, words: &str) {
    assert_ne!(level(verdict), "ok", "{words}");
    assert!(verdict["look"]["p_ok"].as_f64() < Some(0.9), "{verdict:#}");
    assert_eq!(verdict["judge"]["failed"], true, "{verdict:#}");
    assert!(
        verdict["judge"]["error"].as_str().unwrap().contains(words),
        "{verdict:#}"
    );
    assert!(verdict["notify_only"].is_null(), "{verdict:#}");
    let shown = sandbox.run(&["show", "--exit-code"]);
    assert_eq!(shown.status.code(), Some(1));
    let screen = String::from_utf8(shown.stdout).unwrap();
    assert!(screen.contains(words) && !screen.contains(KEY), "{screen}");
}

fn each_fault_withdraws_a_green_until_it_heals(faults: &[(Fault, &str)]) {
    let fake = FakeJev::reviewer();
    let sandbox = without_retries(&fake);
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("Add the total", || agent.write("old.py", CALM));
    assert_eq!(level(&verdict), "ok");
    for (round, (fault, words)) in faults.iter().enumerate() {
        fake.fail(*fault, ALWAYS);
        let edit = || agent.write("new.py", format!("count = {round}\n"));
        let verdict = agent.turn("Set the count", edit);
        assert_failure_is_told(&sandbox, &verdict, words);
        assert_eq!(row(&verdict, "old.py")["attention"], 0.03, "{fault:?}");

        fake.heal();
        let before = fake.requests().len();
        assert_eq!(level(&agent.turn("Thanks", || {})), "ok", "{fault:?}");
        let requests = fake.requests();
        let asked: Vec<_> = parts(&requests[before..])
            .iter()
            .map(|(path, _)| *path)
            .collect();
        assert_eq!(asked, ["new.py"], "{fault:?}");
    }
    assert_eq!(fake.rejections(), [""; 0]);
}

#[test]
fn each_documented_error_withdraws_a_green_and_the_next_stop_asks_only_for_what_is_missing() {
    each_fault_withdraws_a_green_until_it_heals(&ERRORS);
}

#[test]
fn each_bad_reply_withdraws_a_green_and_the_next_stop_asks_only_for_what_is_missing() {
    each_fault_withdraws_a_green_until_it_heals(&BAD_REPLIES);
}

#[test]
fn a_passing_fault_is_retried_and_leaves_no_mark() {
    for fault in [
        Fault::RetryAfter(1),
        Fault::ServerError,
        Fault::HtmlBody,
        Fault::MissingAnswer,
        Fault::OutOfRange,
    ] {
        let fake = FakeJev::reviewer();
        fake.fail(fault, 1);
        let sandbox = project(&fake);
        sandbox.write("a.py", CALM);
        let verdict = sandbox.json(&["judge"]);
        assert_eq!(
            (level(&verdict), fake.requests().len()),
            ("ok", 2),
            "{fault:?}"
        );
    }
}

#[test]
fn when_retries_run_out_the_local_judge_ranks_the_files() {
    let fake = FakeJev::reviewer();
    fake.fail(Fault::ServerError, ALWAYS);
    let sandbox = project(&fake);
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("Add the total", || agent.write("a.py", CALM));
    assert_eq!(fake.requests().len(), 3);
    assert_failure_is_told(&sandbox, &verdict, "HTTP 500");
    assert_eq!(verdict["judge"]["backend"], "local");
    assert!(row(&verdict, "a.py")["attention"].is_number());

    // By hand the change is still there to be judged, and no older green comes back.
    assert_failure_is_told(&sandbox, &sandbox.json(&["judge"]), "HTTP 500");
    fake.heal();
    assert_eq!(level(&sandbox.json(&["judge"])), "ok");
}

#[test]
fn a_body_that_stalls_for_ever_ends_at_the_timeout() {
    let fake = FakeJev::reviewer();
    fake.fail(Fault::StalledBody, ALWAYS);
    let mut sandbox = without_retries(&fake);
    sandbox.set("JEV_LENS_TIMEOUT_MS", 500).write("a.py", CALM);
    assert_failure_is_told(&sandbox, &sandbox.json(&["judge"]), "within 500 ms");
}

#[test]
fn a_wrong_or_malformed_key_leaves_a_local_ranking_and_is_never_shown() {
    for key in ["not-the-right-one", "copied with spaces"] {
        let fake = FakeJev::reviewer();
        let mut sandbox = project(&fake);
        sandbox.set("TYPESAFE_API_KEY", key).write("a.py", CALM);
        let verdict = sandbox.json(&["judge"]);
        assert_eq!((level(&verdict), paths(&verdict)), ("unsure", vec!["a.py"]));
        assert!(
            verdict["judge"]["error"].as_str().unwrap().contains("key"),
            "{verdict:#}"
        );
        let stored = sandbox
            .command("grep")
            .args(["-rF", key])
            .arg(&sandbox.data)
            .output();
        assert_eq!(stored.unwrap().status.code(), Some(1));
    }
}

#[test]
fn one_failed_request_costs_only_its_own_files() {
    let fake = FakeJev::reviewer();
    fake.fail_when(
        |body| body.to_string().contains("f20.py"),
        Fault::ServerError,
    );
    let sandbox = project(&fake);
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("Add the modules", || {
        (10..50).for_each(|n| sandbox.write(format!("f{n}.py"), format!("size = {n}\n")));
        sandbox.write("z.py", RISKY);
    });
    assert_failure_is_told(&sandbox, &verdict, "HTTP 500");
    assert_eq!(row(&verdict, "z.py")["attention"], 0.95);
    let lost = unread(&verdict);
    assert!(lost.contains(&"f20.py") && lost.len() <= 16, "{lost:?}");
    assert_eq!(row(&verdict, "f20.py")["kind"], "unjudged");

    fake.heal();
    let before = fake.requests().len();
    let healed = agent.turn("Thanks", || {});
    assert_eq!((flagged(&healed), unread(&healed)), (vec!["z.py"], vec![]));
    let requests = fake.requests();
    let asked: Vec<_> = parts(&requests[before..])
        .iter()
        .map(|(path, _)| *path)
        .collect();
    assert_eq!(asked, lost);
}

#[test]
fn a_file_with_one_part_unread_is_not_cleared_by_the_others() {
    let fake = FakeJev::reviewer();
    fake.fail_when(
        |body| body.to_string().contains("DANGER"),
        Fault::Overloaded,
    );
    let sandbox = project(&fake);
    sandbox.write("a.py", super::code(3_000) + RISKY);
    let verdict = sandbox.json(&["judge"]);
    assert_failure_is_told(&sandbox, &verdict, "HTTP 529");
    assert_eq!(row(&verdict, "a.py")["kind"], "unjudged");
}

#[test]
fn a_failed_debris_request_keeps_the_verdict_on_the_files() {
    let fake = FakeJev::reviewer();
    fake.fail_when(
        |body| body["questions"].get("d0").is_some(),
        Fault::ServerError,
    );
    let sandbox = project(&fake);
    sandbox.write(
        "a.js",
        "const total = DANGER;\nconsole.log('here', total);\n",
    );
    let verdict = sandbox.json(&["judge"]);
    assert_failure_is_told(&sandbox, &verdict, "HTTP 500");
    assert_eq!(
        (level(&verdict), &verdict["judge"]["backend"]),
        ("look", &"jev".into())
    );
    assert_eq!(row(&verdict, "a.js")["attention"], 0.95);

    fake.heal();
    let before = fake.requests().len();
    let healed = sandbox.json(&["judge"]);
    assert_eq!(healed["debris"][0]["p"], 0.95);
    assert_eq!(parts(&fake.requests()[before..]), []);
}

#[test]
fn an_account_without_credit_is_not_asked_about_every_file() {
    let fake = FakeJev::reviewer();
    fake.fail(Fault::NoCredit, ALWAYS);
    fake.set_latency(Duration::from_millis(20));
    let sandbox = project(&fake);
    (0..300).for_each(|n| sandbox.write(format!("f{n}.py"), format!("size = {n}\n")));
    let verdict = sandbox.json(&["judge"]);
    assert_failure_is_told(&sandbox, &verdict, "out of credit");
    assert!(fake.requests().len() <= 8);
}

#[test]
fn a_provider_with_a_smaller_limit_gets_smaller_requests() {
    let fake = FakeJev::reviewer();
    fake.fail_when(
        |body| body["state"].to_string().len() > 4_000,
        Fault::TooManyTokens,
    );
    let sandbox = project(&fake);
    sandbox.write("calm.py", super::code(400));
    sandbox.write("risky.py", super::code(400) + RISKY);
    let verdict = sandbox.json(&["judge"]);
    assert_eq!(
        (flagged(&verdict), unread(&verdict)),
        (vec!["risky.py"], vec![])
    );
    assert!(verdict["judge"]["error"].is_null(), "{verdict:#}");
}

#[test]
fn a_provider_that_finds_everything_too_large_is_soon_left_alone() {
    let fake = FakeJev::reviewer();
    fake.fail(Fault::TooManyTokens, ALWAYS);
    let sandbox = project(&fake);
    (0..4).for_each(|n| sandbox.write(format!("f{n}.py"), super::code(1_000)));
    assert_failure_is_told(&sandbox, &sandbox.json(&["judge"]), "token limit");
    assert!(fake.requests().len() < 200, "{}", fake.requests().len());
}

#[test]
fn content_that_a_firewall_refuses_does_not_take_its_neighbours_with_it() {
    let fake = FakeJev::reviewer();
    fake.fail_when(
        |body| body.to_string().contains("shell_like"),
        Fault::Firewall,
    );
    let sandbox = project(&fake);
    sandbox.write("a.py", "shell_like = 1\n");
    sandbox.write("b.py", CALM);
    sandbox.write("c.py", RISKY);
    let verdict = sandbox.json(&["judge"]);
    assert_eq!((level(&verdict), unread(&verdict)), ("look", vec!["a.py"]));
}
