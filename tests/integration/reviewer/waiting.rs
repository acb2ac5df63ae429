//! A slow reviewer holds nothing up.

use jev_lens::store::{DataDir, SessionDir};

use super::*;
use crate::nvim::interop::opens_for;
use crate::support::agent::eventually;

/// Plays a turn, and returns its verdict once the held reviewer has `requests` in all.
fn meanwhile(
    sandbox: &Sandbox,
    agent: &Agent<'_>,
    (reviewer, requests): (&FakeReviewer, usize),
    files: &[(&str, &str)],
) -> Value {
    reviewer.hold(true);
    agent.prompt(TASK);
    files
        .iter()
        .for_each(|(path, content)| agent.write(path, content));
    agent.stop();
    eventually("the reviewer is asked", || {
        reviewer.requests().len() >= requests
            && sandbox.projection("state.json")["judging"] == false
    });
    sandbox.json(&["show"])
}

/// The line that waits for the agent's window.
fn told(sandbox: &Sandbox, agent: &Agent<'_>) -> String {
    let watched = SessionDir::new(&DataDir(sandbox.data.clone()), &agent.session).notice();
    let reply = agent.hook("FileChanged", json!({ "file_path": watched }));
    reply["systemMessage"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

#[test]
fn another_failed_try_at_the_same_work_is_no_news() {
    let (sandbox, reviewer) = project();
    reviewer.respond(|_| completion(r#"{"files":[]}"#));
    let agent = Agent::start(&sandbox, "s");
    let first = turn(&agent, "app.py", harmless());
    assert!(told(&sandbox, &agent).contains("1 file not judged"));
    let second = agent.turn("What does it do?", || {});
    assert_eq!(
        (told(&sandbox, &agent), reviewer.requests().len()),
        (String::new(), 2)
    );
    assert_eq!(first["alert_revision"], second["alert_revision"]);
}

#[test]
fn what_is_known_shows_at_once_and_the_answer_gets_its_own_popup() {
    let (sandbox, reviewer) = project();
    let agent = Agent::start(&sandbox, "s");
    let big = module(200) + "print('debug', 1)\n";
    let first = meanwhile(
        &sandbox,
        &agent,
        (&reviewer, 1),
        &[("app.py", &harmful()), ("big.py", &big)],
    );
    assert_eq!(
        (blockers(&first), &first["interrupt"]),
        (vec!["reviewer_reading"], &json!(false))
    );
    assert_eq!(first["debris"].as_array().unwrap().len(), 1);
    assert!(!opens_for(&first, &sandbox));
    assert_eq!(sandbox.run(&["show", "--exit-code"]).status.code(), Some(1));

    assert!(told(&sandbox, &agent).contains("the reviewer is reading"));
    reviewer.hold(false);
    let last = sandbox.verdict();
    assert_eq!(found(&last, "app.py"), [9]);
    assert!(last["id"] != first["id"] && opens_for(&last, &sandbox));
    assert!(last["alert_revision"].as_u64() > first["alert_revision"].as_u64());
    let told = told(&sandbox, &agent);
    assert!(told.contains("look at app.py:9"), "{told}");
    assert_replays(&sandbox);
}

#[test]
fn an_earlier_green_does_not_show_while_it_reads() {
    let (sandbox, reviewer) = trusted_project();
    let agent = Agent::start(&sandbox, "s");
    assert_eq!(level(&turn(&agent, "app.py", harmless())), "ok");
    let reading = meanwhile(&sandbox, &agent, (&reviewer, 42), &[("util.py", "u = 2\n")]);
    assert_eq!(level(&reading), "unsure");
    assert!(reading["look"]["p_ok"].as_f64() < Some(0.9));
    assert!(
        sandbox
            .stdout(&["statusline"])
            .contains("the reviewer is reading")
    );
    reviewer.hold(false);
    assert_eq!(level(&sandbox.verdict()), "ok");
}

#[test]
fn a_later_stop_is_not_held_up_and_nothing_is_asked_twice() {
    let (sandbox, reviewer) = project();
    let agent = Agent::start(&sandbox, "s");
    meanwhile(&sandbox, &agent, (&reviewer, 1), &[("app.py", &harmful())]);
    let second = meanwhile(
        &sandbox,
        &agent,
        (&reviewer, 1),
        &[("util.py", "<<<<<<< ours\nu = 2\n")],
    );
    assert_eq!(
        (
            row(&second, "util.py")["flagged"].as_bool(),
            second["interrupt"].as_bool()
        ),
        (Some(true), Some(true))
    );

    reviewer.hold(false);
    assert_eq!(found(&sandbox.verdict(), "app.py"), [9]);
    let prompts = reviewer.prompts();
    assert!(
        prompts.len() == 2 && !prompts[1].contains("DANGER"),
        "{prompts:?}"
    );
    assert_replays(&sandbox);
}

#[test]
fn work_that_is_accepted_or_committed_meanwhile_does_not_come_back() {
    for act in ["reviewed", "commit", "one file"] {
        let (sandbox, reviewer) = project();
        let agent = Agent::start(&sandbox, "s");
        meanwhile(
            &sandbox,
            &agent,
            (&reviewer, 1),
            &[("app.py", &harmful()), ("util.py", "u = DANGER\n")],
        );
        match act {
            "reviewed" => drop(sandbox.stdout(&["reviewed"])),
            "commit" => sandbox.commit("mine"),
            _ => drop(sandbox.stdout(&["reviewed", "app.py"])),
        }
        reviewer.hold(false);
        let left: &[&str] = if act == "one file" { &["util.py"] } else { &[] };
        let verdict = sandbox.verdict();
        assert_eq!(crate::support::agent::paths(&verdict), left, "{act}");
        assert!(left.iter().all(|path| found(&verdict, path) == [1]));
        assert_replays(&sandbox);
    }
}

#[test]
fn commit_it_accepts_nothing_that_the_reviewer_has_yet_to_read() {
    let (sandbox, reviewer) = project();
    let agent = Agent::start(&sandbox, "s");
    meanwhile(&sandbox, &agent, (&reviewer, 1), &[("app.py", &harmful())]);
    agent.prompt("commit it");
    sandbox.commit("as asked");
    agent.stop();
    eventually("the stop is judged", || {
        sandbox.projection("state.json")["judging"] == false
    });
    reviewer.hold(false);
    assert_eq!(found(&sandbox.verdict(), "app.py"), [9]);
}

#[test]
fn a_review_whose_worker_was_killed_is_taken_up_again() {
    let (sandbox, reviewer) = project();
    let agent = Agent::start(&sandbox, "s");
    meanwhile(&sandbox, &agent, (&reviewer, 1), &[("app.py", &harmful())]);
    let worker = format!("worker --cwd {}", sandbox.repo.display());
    let listing = stdout_of(
        sandbox
            .command("ps")
            .args(["axww", "-o", "pid,args"])
            .output()
            .unwrap(),
    );
    for line in listing.lines().filter(|line| line.contains(&worker)) {
        sandbox.sh(&format!(
            "kill -9 {}",
            line.split_whitespace().next().unwrap()
        ));
    }
    reviewer.hold(false);
    assert_eq!(found(&sandbox.verdict(), "app.py"), [9]);
}

#[test]
fn the_original_plugin_can_accept_the_revised_verdict() {
    let (sandbox, _reviewer) = project();
    let verdict = turn(&Agent::start(&sandbox, "s"), "app.py", harmful());
    let mut state = sandbox.projection("state.json");
    (state["reviewed_id"], state["baseline"]) = (verdict["id"].clone(), verdict["tree"].clone());
    sandbox.write(sandbox.repo_data().join("state.json"), state.to_string());
    assert_eq!(sandbox.json(&["judge"]), Value::Null);
}

#[test]
fn a_strip_does_not_wait_for_it() {
    let (sandbox, reviewer) = project();
    turn(
        &Agent::start(&sandbox, "s"),
        "app.py",
        harmful().replace("    b1 =", "    print('debug', a1)\n    b1 ="),
    );
    reviewer.hold(true);
    sandbox.stdout(&["strip", "--yes"]);
    assert_eq!(blockers(&sandbox.json(&["show"])), ["reviewer_reading"]);
    reviewer.hold(false);
    assert_eq!(found(&sandbox.verdict(), "app.py"), [9]);
}
