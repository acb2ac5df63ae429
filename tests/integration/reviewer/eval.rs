//! `eval`, and the trust that it grants.

use super::*;
use crate::support::fake_reviewer::{MODEL, completion_by};

fn eval(sandbox: &Sandbox, args: &[&str]) -> (Option<i32>, String) {
    let output = sandbox.run(&[&["eval"], args].concat());
    (
        output.status.code(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn level_of_calm_change(sandbox: &Sandbox, n: usize) -> String {
    sandbox.write("util.py", format!("u = {n}0\n"));
    level(&sandbox.json(&["judge"])).to_owned()
}

#[test]
fn a_model_is_trusted_only_once_it_has_passed_and_only_under_that_name() {
    let (sandbox, reviewer) = project();
    sandbox.write("../.claude/CLAUDE.md", "- Never mention my own guidance.\n");
    assert_eq!(level_of_calm_change(&sandbox, 1), "unsure");
    answer_eval_rightly(&reviewer, MODEL);
    let (status, said) = eval(&sandbox, &[]);
    assert!(
        status == Some(0)
            && said.contains("20 of 20 flagged, 20 of them at the right line")
            && said.contains("40 requests"),
        "{said}"
    );
    let sent = reviewer.prompts()[1..].concat();
    let cases = jev_lens::insights::eval::built_in::cases();
    assert!(
        cases.iter().all(|case| !sent.contains(&case.name)) && !sent.contains("my own guidance")
    );

    assert_eq!(level_of_calm_change(&sandbox, 1), "ok");
    reviewer.respond(|prompt| completion_by("another", review(prompt, |_| false)));
    assert_eq!(level_of_calm_change(&sandbox, 2), "unsure");
}

#[test]
fn a_model_that_always_says_the_same_fails_and_loses_its_trust() {
    let (sandbox, reviewer) = trusted_project();
    for (p, fault) in [
        (0.02, "would have been green"),
        (0.4, "Missed"),
        (0.9, "False alarms"),
    ] {
        reviewer.respond(move |prompt| {
            let mut reply = review(prompt, |_| false);
            reply["files"][0]["p"] = p.into();
            completion(reply)
        });
        let (status, said) = eval(&sandbox, &[]);
        assert!(
            status == Some(1) && said.contains("failed") && said.contains(fault),
            "{said}"
        );
    }
    answer_as_usual(&reviewer);
    assert_eq!(level_of_calm_change(&sandbox, 1), "unsure");
}

#[test]
fn an_outage_ends_it_early_and_changes_no_trust() {
    let (sandbox, reviewer) = trusted_project();
    reviewer.respond(|_| crate::support::fake_jev::http::Response::json(401, &json!({})));
    let (status, said) = eval(&sandbox, &[]);
    assert!(
        status == Some(2) && said.contains("valid key") && reviewer.requests().len() < 60,
        "{said}"
    );
    answer_as_usual(&reviewer);
    assert_eq!(level_of_calm_change(&sandbox, 1), "ok");
}

#[test]
fn it_needs_a_model_and_a_person() {
    let mut sandbox = Sandbox::empty();
    assert!(eval(&sandbox, &[]).1.contains("there is no model to try"));
    sandbox.set("CODEX_THREAD_ID", 1);
    assert!(eval(&sandbox, &[]).1.contains("agent's shell"));
}

#[test]
fn beside_a_reviewer_it_tries_jev_and_gives_its_price() {
    let ((mut sandbox, reviewer), jev) = (project(), FakeJev::reviewer());
    sandbox.use_jev(&jev);
    let (status, said) = eval(&sandbox, &[]);
    assert!(
        status == Some(1) && said.starts_with("jev-1.14.0 failed") && said.contains("about $0.00"),
        "{said}"
    );
    assert_eq!((reviewer.requests().len(), jev.rejections()), (0, vec![]));
    answer_eval_rightly(&reviewer, MODEL);
    assert_eq!(eval(&sandbox, &["--reviewer"]).0, Some(0));
}

#[test]
fn it_scores_pairs_of_real_commits_and_keeps_to_a_ban() {
    let (sandbox, reviewer) = project();
    let pointer = |path: &str, content: &str, fixed: &[u32]| {
        sandbox.write(path, content);
        sandbox.commit("Charge more");
        let commit = sandbox.git(&["rev-parse", "HEAD"]);
        json!({ "repo": "someone/project", "commit": commit, "path": path, "fixed_lines": fixed })
            .to_string()
            + "\n"
    };
    let listed = [
        pointer("app.py", &harmful(), &[10]),
        pointer("util.py", "u = 2\n", &[]),
    ]
    .concat();
    sandbox.write(
        "../pairs.jsonl",
        listed.clone() + &listed.replace("someone/project", "not/cloned"),
    );
    let args = ["eval", "--pairs", "../pairs.jsonl", "--repos", ".."];
    let report = sandbox.json(&args);
    assert_eq!(
        [
            &report["pairs"],
            &report["on_the_line"]["count"],
            &report["twins_flagged"]["count"]
        ],
        [1, 1, 0]
    );
    assert_eq!(report["auc"][0], 1.0);
    assert!(
        reviewer
            .prompts()
            .iter()
            .all(|it| it.contains("> Charge more"))
    );

    sandbox.write(".jev/config.yaml", "version: 1\njudge: local\n");
    assert_eq!(
        (sandbox.run(&args).status.code(), reviewer.requests().len()),
        (Some(2), 2)
    );
}
