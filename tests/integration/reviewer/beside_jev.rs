//! Jev by hunk, and the reviewer beside it.

use super::*;

fn with_jev() -> (Sandbox, FakeReviewer, FakeJev) {
    let ((mut sandbox, reviewer), jev) = (project(), FakeJev::reviewer());
    sandbox.use_jev(&jev);
    (sandbox, reviewer, jev)
}

#[test]
fn jev_flags_one_hunk_and_the_reviewer_reads_only_that() {
    let (sandbox, reviewer, _jev) = with_jev();
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn(TASK, || {
        agent.write("app.py", harmful().replace("return b3", "return b3 + 1"));
        agent.write("util.py", "u = 2\n");
    });
    assert_eq!(
        (flagged_hunks(&verdict, "app.py"), found(&verdict, "app.py")),
        (vec![9], vec![9])
    );
    let hunks = &row(&verdict, "app.py")["hunks"];
    assert_eq!(
        [&hunks[0]["attention"], &hunks[1]["attention"]],
        [0.95, 0.03]
    );
    let sent = reviewer.prompts().concat();
    assert!(
        !sent.contains("b3 + 1") && !sent.contains("u = 2"),
        "{sent}"
    );

    sandbox.stdout(&["reviewed", "app.py"]);
    assert_eq!(level(&sandbox.verdict()), "ok");
    assert_replays(&sandbox);
}

#[test]
fn a_reviewer_that_finds_nothing_or_fails_takes_no_flag_away() {
    let (sandbox, reviewer, _jev) = with_jev();
    sandbox.write("app.py", harmful());
    for (reply, shown) in [
        ("Hello.", "Not all is explained"),
        (r#"{"files":[{"path":"app.py","p":0}]}"#, "names no fault"),
    ] {
        reviewer.respond(move |_| completion(reply));
        assert_eq!(blockers(&sandbox.json(&["judge"])), ["file_flagged"]);
        assert!(sandbox.stdout(&["show"]).contains(shown), "{shown}");
    }
}

#[test]
fn explain_asks_about_what_jev_passed_and_its_finding_stays() {
    let (sandbox, reviewer, _jev) = with_jev();
    reviewer.respond(|prompt| completion(review(prompt, |line| line.contains("+ 1"))));
    let agent = Agent::start(&sandbox, "s");
    let verdict = turn(
        &agent,
        "app.py",
        harmless().replace("return b3", "return b3 + 1"),
    );
    assert_eq!((level(&verdict), reviewer.requests().len()), ("ok", 0));

    let said = sandbox.stdout(&["explain", "app.py:18"]);
    assert!(
        said.starts_with("app.py:19\n  return b3 + 1\n  This line"),
        "{said}"
    );
    sandbox.stdout(&["explain", "app.py:19"]);
    let verdict = turn(&agent, "util.py", "u = 2\n");
    assert_eq!(
        (
            found(&verdict, "app.py"),
            level(&verdict),
            reviewer.requests().len()
        ),
        (vec![19], "look", 1)
    );

    for (place, cause) in [
        ("nowhere.py", "nothing is pending in"),
        ("/etc", "not in this repository"),
        ("app.py:0", "from 1"),
    ] {
        assert!(
            String::from_utf8_lossy(&sandbox.run(&["explain", place]).stderr).contains(cause),
            "{place}"
        );
    }
}

#[test]
fn jev_is_asked_one_judgment_at_a_time_and_only_about_new_hunks() {
    let (sandbox, _reviewer, jev) = with_jev();
    let agent = Agent::start(&sandbox, "s");
    turn(&agent, "app.py", harmless());
    let first = &jev.requests()[0];
    let ids: Vec<&String> = first["questions"].as_object().unwrap().keys().collect();
    assert_eq!(ids, ["look", "f0_look", "f0_scope", "f0_debris", "f0_kind"]);
    assert!(!first.to_string().contains("rules"), "{first}");
    let harm = first["questions"]["f0_look"]["instructions"]
        .as_str()
        .unwrap();
    assert!(harm.contains("`files[0]`") && harm.contains("even if it was asked for"));

    agent.turn("Add a first function", || {
        agent.write(
            "app.py",
            format!("def first():\n    return 0\n\n{}", harmless()),
        )
    });
    let second = jev.requests()[1]["state"]["files"].to_string();
    assert!(
        second.contains("def first") && !second.contains("b1 + 1"),
        "{second}"
    );
}

#[test]
fn a_model_that_only_speaks_jevs_protocol_makes_no_green() {
    let (sandbox, _reviewer, jev) = with_jev();
    sandbox.write("app.py", harmless());
    jev.answer_as("laya");
    assert_eq!(blockers(&sandbox.json(&["judge"])), ["model_untrusted"]);
    assert_replays(&sandbox);
}
