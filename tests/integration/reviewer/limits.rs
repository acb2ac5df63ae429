//! Bounded spending.

use super::*;

/// Each file takes a request of its own.
fn tight_project() -> (Sandbox, FakeReviewer) {
    let (mut sandbox, reviewer) = project();
    sandbox.set("JEV_LENS_MAX_CHARS", 1000);
    (sandbox, reviewer)
}

fn write(agent: &Agent<'_>, names: &[&str]) {
    for name in names {
        agent.write(
            &format!("{name}.txt"),
            format!("{name} {}\n", "word ".repeat(75)),
        );
    }
}

fn unjudged(verdict: &Value) -> usize {
    let rows = verdict["files"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["attention"].is_null());
    rows.map(|row| row["pile"].as_array().map_or(1, Vec::len))
        .sum()
}

#[test]
fn a_turn_has_one_allowance_however_often_it_stops_and_the_newest_work_goes_first() {
    let (mut sandbox, reviewer) = tight_project();
    sandbox.set("JEV_LENS_REVIEWER_TURN_REQUESTS", 2);
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn(TASK, || write(&agent, &["a", "b", "c", "d", "e", "f"]));
    assert_eq!((reviewer.requests().len(), unjudged(&verdict)), (2, 4));
    assert!(verdict.to_string().contains("limit of 2 requests a turn"));
    agent.stop();
    assert_eq!(
        (unjudged(&sandbox.verdict()), reviewer.requests().len()),
        (4, 2)
    );

    let verdict = agent.turn("And one more", || write(&agent, &["z"]));
    assert!(row(&verdict, "z.txt")["attention"].is_number());
    assert_eq!(
        (unjudged(&verdict), unjudged(&sandbox.json(&["judge"]))),
        (3, 1)
    );
    assert_replays(&sandbox);
}

#[test]
fn the_days_limit_holds_across_repositories_and_ends_with_the_day() {
    let (mut first, reviewer) = tight_project();
    first.set("JEV_LENS_REVIEWER_DAY_REQUESTS", 3);
    let mut second = Sandbox::with_files(&[]);
    second.env = first.env.clone();
    for (sandbox, left) in [(&first, 0), (&second, 1)] {
        let agent = Agent::start(sandbox, &format!("s{left}"));
        assert_eq!(
            unjudged(&agent.turn(TASK, || write(&agent, &["a", "b"]))),
            left
        );
    }
    assert!(second.stdout(&["judge"]).contains("3 requests a day"));
    assert_eq!(reviewer.requests().len(), 3);

    let usage = first.data.join("reviewer-usage.json");
    first.write(
        &usage,
        first.read(&usage).replace("\"day\":\"2", "\"day\":\"1"),
    );
    assert_eq!(unjudged(&second.json(&["judge"])), 0);
}

#[test]
fn a_one_line_turn_resends_under_a_tenth_and_an_idle_one_nothing() {
    let (sandbox, reviewer) = project();
    let agent = Agent::start(&sandbox, "s");
    let pending = module(600);
    turn(&agent, "big.py", &pending);
    let asked = reviewer.requests().len();
    agent.turn("What does it do?", || {});
    sandbox.stdout(&["judge", "--force"]);
    assert_eq!(reviewer.requests().len(), asked);

    agent.turn("Mend one line", || {
        agent.write(
            "big.py",
            pending.replace("    b300 =", "    a300 += 1\n    b300 ="),
        )
    });
    let resent = reviewer.prompts()[asked..].concat();
    assert!(
        resent.contains("a300 += 1") && resent.len() * 10 <= pending.len(),
        "{resent}"
    );
}
