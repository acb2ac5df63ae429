//! What the judge sends, how often, and what it makes of the answers.

use std::time::Duration;

use serde_json::Value;

use super::{CALM, RISKY, code, flagged, level, parts, project};
use crate::support::agent::{Agent, row};
use crate::support::fake_jev::{FakeJev, MODEL};

fn sorted(requests: &[Value]) -> Vec<String> {
    let mut bodies: Vec<String> = requests.iter().map(Value::to_string).collect();
    bodies.sort();
    bodies
}

#[test]
fn the_strict_fake_accepts_a_whole_run_and_its_answers_decide_the_verdict() {
    let fake = FakeJev::reviewer();
    let sandbox = project(&fake);
    let agent = Agent::start(&sandbox, "s");
    let calm = agent.turn("Add the total", || agent.write("a.py", CALM));
    assert_eq!(
        (level(&calm), &calm["judge"]["model"]),
        ("ok", &MODEL.into())
    );
    assert_eq!(sandbox.run(&["show", "--exit-code"]).status.code(), Some(0));

    let script = "const total = DANGER;\nconsole.log('here', total);\n";
    let risky = agent.turn("Add the script", || agent.write("b.js", script));
    assert_eq!((level(&risky), flagged(&risky)), ("look", vec!["b.js"]));
    assert_eq!(risky["debris"][0]["line"], 2);
    assert_eq!(fake.rejections(), [""; 0]);
}

#[test]
fn requests_go_eight_at_a_time_unless_the_setting_says_otherwise() {
    for (setting, expected) in [("", 8), ("2", 2)] {
        let fake = FakeJev::reviewer();
        fake.set_latency(Duration::from_millis(50 * expected as u64));
        let mut sandbox = project(&fake);
        sandbox.set("JEV_MAX_CONCURRENCY", setting);
        (0..160).for_each(|n| sandbox.write(format!("f{n}.py"), format!("size = {n}\n")));
        assert_eq!(level(&sandbox.json(&["judge"])), "ok");
        assert_eq!(
            (fake.requests().len(), fake.max_in_flight()),
            (10, expected)
        );
    }
}

#[test]
fn an_unchanged_file_is_not_asked_about_again_and_stays_flagged() {
    let fake = FakeJev::reviewer();
    let sandbox = project(&fake);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Add the total", || agent.write("a.py", RISKY));
    let verdict = agent.turn("Add the other total", || agent.write("b.py", CALM));
    assert_eq!(flagged(&verdict), ["a.py"]);
    sandbox.json(&["judge", "--force"]);
    let requests = fake.requests();
    let asked: Vec<_> = parts(&requests).iter().map(|(path, _)| *path).collect();
    assert_eq!(asked, ["a.py", "b.py"]);
}

#[test]
fn one_servers_answers_do_not_stand_in_for_anothers() {
    let (lenient, strict) = (FakeJev::with(|_, _| 0.0), FakeJev::reviewer());
    let mut sandbox = project(&lenient);
    sandbox.write("a.py", RISKY);
    assert_eq!(level(&sandbox.json(&["judge"])), "ok");
    assert_eq!(level(&sandbox.use_jev(&strict).json(&["judge"])), "look");
}

#[test]
fn a_prompt_is_sent_once_a_request_not_once_a_file() {
    let fake = FakeJev::reviewer();
    let sandbox = project(&fake);
    Agent::start(&sandbox, "s").turn("Price the whole catalogue", || {
        (0..10).for_each(|n| sandbox.write(format!("f{n}.py"), code(n + 1)));
    });
    let sent = Value::from(fake.requests()).to_string();
    assert_eq!(sent.matches("Price the whole catalogue").count(), 1);
}

#[test]
fn a_dry_run_prints_exactly_what_would_be_sent_and_sends_nothing() {
    let fake = FakeJev::reviewer();
    let sandbox = project(&fake);
    sandbox.write("a.py", code(1_500));
    sandbox.write("b.js", "const total = 1;\nconsole.log('here', total);\n");
    let plan = sandbox.json(&["judge", "--dry-run"]);
    assert!(
        sandbox
            .stdout(&["judge", "--dry-run"])
            .contains("Nothing was sent")
    );
    assert!(fake.requests().is_empty() && sandbox.projection("verdict.json").is_null());

    sandbox.json(&["judge"]);
    assert_eq!(
        sorted(plan["requests"].as_array().unwrap()),
        sorted(&fake.requests())
    );
    let exchanges = sandbox.projection("last-request.json")["requests"].take();
    let billed = |exchange: &Value| exchange["response"]["input_tokens"].as_u64().unwrap();
    let billed: u64 = exchanges.as_array().unwrap().iter().map(billed).sum();
    let estimate = plan["estimated_input_tokens"].as_u64().unwrap();
    assert!(
        (billed..2 * billed).contains(&estimate),
        "{estimate} for {billed}"
    );
    assert_eq!(
        sandbox.json(&["judge", "--dry-run"])["requests"],
        Value::Array(vec![])
    );
}

#[test]
fn a_self_hosted_root_needs_no_key() {
    let fake = FakeJev::reviewer();
    fake.allow_keyless();
    let mut sandbox = crate::support::sandbox::Sandbox::with_files(&[("a.py", CALM)]);
    sandbox
        .set("TYPESAFE_BASE_URL", fake.root() + "/")
        .write("a.py", RISKY);
    assert_eq!(row(&sandbox.json(&["judge"]), "a.py")["attention"], 0.95);
}

#[test]
fn a_secret_in_a_files_name_is_not_sent() {
    let fake = FakeJev::reviewer();
    let sandbox = project(&fake);
    let token = format!("ghp_{}", "a1B2c3D4e".repeat(4));
    sandbox.write(
        format!("{token}.js"),
        "const total = 1;\nconsole.log('here', total);\n",
    );
    sandbox.json(&["judge"]);
    let sent = Value::from(fake.requests()).to_string();
    assert!(sent.contains("total") && !sent.contains(&token));
}

/// Worries about any change that holds `DANGER`, but blames no one file for it.
fn vaguely_worried() -> FakeJev {
    FakeJev::with(|request, id| {
        let is_risky = request["state"].to_string().contains("DANGER");
        if id == "look" && is_risky { 0.95 } else { 0.03 }
    })
}

#[test]
fn a_worry_about_the_whole_change_outlives_an_edit_to_another_file() {
    let fake = vaguely_worried();
    let sandbox = project(&fake);
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("Add both totals", || {
        agent.write("a.py", RISKY);
        agent.write("b.py", CALM);
    });
    assert_eq!(level(&verdict), "look");
    let verdict = agent.turn("Change the other", || agent.write("b.py", "total = 2\n"));
    assert_eq!(level(&verdict), "look");
}

#[test]
fn a_worry_about_the_whole_change_outlives_the_review_of_another_file() {
    let fake = vaguely_worried();
    let sandbox = project(&fake);
    sandbox.write("a.py", RISKY);
    sandbox.write("b.py", CALM);
    assert_eq!(level(&sandbox.json(&["judge"])), "look");
    sandbox.stdout(&["reviewed", "b.py"]);
    assert_ne!(level(&sandbox.verdict()), "ok");
    assert_ne!(level(&sandbox.json(&["judge"])), "ok");
}

#[test]
fn a_flagged_file_outweighs_a_calm_answer_on_the_whole() {
    let fake = FakeJev::with(|_, id| if id == "look" { 0.05 } else { 0.95 });
    let sandbox = project(&fake);
    sandbox.write("a.py", CALM);
    assert_eq!(level(&sandbox.json(&["judge"])), "look");
}
