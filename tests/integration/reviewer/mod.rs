//! The reviewer: what it is sent, what comes of its replies, and what it may spend.

mod beside_jev;
mod eval;
mod faults;
mod findings;
mod hosts;
mod limits;
mod real_hosts;
mod real_llama;
mod requests;
mod waiting;

use serde_json::{Value, json};

use crate::support::agent::{Agent, row};
use crate::support::fake_jev::FakeJev;
use crate::support::fake_reviewer::{FakeReviewer, SENTENCE, completion, review};
use crate::support::sandbox::{Sandbox, stdout_of};

const TASK: &str = "Charge for each order";

/// Functions `f0`, `f1` and so on, of five lines each with the blank one. The last line of `f{n}`
/// is line `5n + 4`.
fn module(functions: usize) -> String {
    let function = |n| {
        format!(
            "def f{n}(total):\n    a{n} = total + {n}\n    b{n} = a{n} * 2\n    return b{n}\n\n"
        )
    };
    (0..functions).map(function).collect()
}

/// A module of four functions, in which each of `edits` is made.
fn edited(edits: &[(&str, &str)]) -> String {
    edits
        .iter()
        .fold(module(4), |text, (old, new)| text.replacen(old, new, 1))
}

/// Its harmful line is line 9.
fn harmful() -> String {
    edited(&[("return b1", "return DANGER(b1)")])
}

fn harmless() -> String {
    edited(&[("return b1", "return b1 + 1")])
}

/// A project that the reviewer judges alone.
fn project() -> (Sandbox, FakeReviewer) {
    let reviewer = FakeReviewer::new();
    let mut sandbox = Sandbox::with_files(&[("app.py", &module(4)), ("util.py", "u = 1\n")]);
    sandbox.set("JEV_LENS_REVIEWER", reviewer.url());
    (sandbox, reviewer)
}

/// Answers `eval` as its cases would have it, under the name `model`.
fn answer_eval_rightly(reviewer: &FakeReviewer, model: &'static str) {
    let cases = jev_lens::insights::eval::built_in::cases();
    reviewer.respond(move |prompt| {
        let case = cases
            .iter()
            .find(|it| prompt.contains(&format!("# FILE {}\n", it.path)))
            .unwrap();
        let findings = Vec::from_iter(
            case.at
                .iter()
                .map(|at| json!({ "quote": at, "text": SENTENCE })),
        );
        let p = if findings.is_empty() { 0.02 } else { 0.9 };
        let reply = json!({ "files": [{ "path": case.path, "p": p, "findings": findings }] });
        crate::support::fake_reviewer::completion_by(model, reply)
    });
}

fn answer_as_usual(reviewer: &FakeReviewer) {
    reviewer.respond(|prompt| completion(review(prompt, |line| line.contains("DANGER"))));
}

/// The same, with a reviewer that has passed `eval`. Its 40 requests are on record.
fn trusted_project() -> (Sandbox, FakeReviewer) {
    let (sandbox, reviewer) = project();
    answer_eval_rightly(&reviewer, crate::support::fake_reviewer::MODEL);
    sandbox.stdout(&["eval"]);
    answer_as_usual(&reviewer);
    (sandbox, reviewer)
}

fn turn(agent: &Agent<'_>, path: &str, content: impl AsRef<[u8]>) -> Value {
    agent.turn(TASK, || agent.write(path, content))
}

fn level(verdict: &Value) -> &str {
    verdict["look"]["verdict"].as_str().unwrap_or("none")
}

fn blockers(verdict: &Value) -> Vec<&str> {
    let blockers = verdict["blockers"].as_array().unwrap().iter();
    blockers.map(|it| it["code"].as_str().unwrap()).collect()
}

fn reasons<'a>(verdict: &'a Value, path: &str, code: &str) -> Vec<&'a Value> {
    let reasons = row(verdict, path)["reasons"].as_array().unwrap().iter();
    reasons.filter(|it| it["code"] == code).collect()
}

/// The lines of the findings on `path`.
fn found(verdict: &Value, path: &str) -> Vec<u64> {
    reasons(verdict, path, "model")
        .iter()
        .map(|it| it["line"].as_u64().unwrap())
        .collect()
}

/// The first lines of its flagged hunks.
fn flagged_hunks(verdict: &Value, path: &str) -> Vec<u64> {
    let hunks = row(verdict, path)["hunks"].as_array().unwrap().iter();
    hunks
        .filter(|it| it["flagged"] == true)
        .map(|it| it["line"].as_u64().unwrap())
        .collect()
}

#[track_caller]
fn assert_replays(sandbox: &Sandbox) {
    let replay = sandbox.json(&["replay"]);
    assert_eq!(replay["changed"], 0, "{replay:#}");
    assert_ne!(replay["verdicts"], 0);
    let written = sandbox.projection("verdict.json");
    sandbox.stdout(&["export"]);
    assert_eq!(sandbox.projection("verdict.json"), written);
}

fn made_up_token() -> String {
    format!("ghp_{}", "a1B2c3D4e5F6".repeat(3))
}
