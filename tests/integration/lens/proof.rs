//! Risky changes for which jev-gates saw no proof.

use serde_json::json;

use super::{level, project};
use crate::support::agent::{Agent, eventually};
use crate::support::sandbox::Sandbox;

fn write_proof(sandbox: &Sandbox, judged_at: &str) {
    let row = |file: &str, risk: f64, proof: f64| json!({ "file": file, "line": 4, "kind": "branch", "summary": "changed", "risk": risk, "proof": proof });
    let scored = [
        row("new.py", 0.9, 0.1),
        row("proven.py", 0.9, 0.8),
        row("safe.py", 0.2, 0.0),
    ];
    let proof = json!({ "repo": sandbox.repo, "judged_at": judged_at, "session_id": "s", "decision": "block", "scored": scored });
    let key = sandbox
        .repo_data()
        .file_name()
        .unwrap()
        .to_str()
        .unwrap()
        .to_owned();
    sandbox.write(
        sandbox
            .home
            .join(format!(".claude/jev-gates/proof/{key}.json")),
        proof.to_string(),
    );
}

/// Has the worker wait long for a proof, with only an outdated one on disk.
fn wait_for_proofs(sandbox: &mut Sandbox) {
    sandbox.set("JEV_LENS_PROOF_WAIT_MS", 60_000);
    write_proof(sandbox, "2020-01-01T00:00:00.000Z");
}

#[test]
fn a_late_proof_joins_a_flagged_verdict_that_did_not_wait_for_it() {
    let (mut sandbox, _fake) = project();
    wait_for_proofs(&mut sandbox);
    let agent = Agent::start(&sandbox, "s");
    let first = agent.turn("add a file", || sandbox.write("new.py", "DANGER = 1\n"));
    assert_eq!(first["unverified"], json!([]));

    write_proof(&sandbox, &jiff::Timestamp::now().to_string());
    eventually("the proof is copied", || {
        sandbox.projection("verdict.json")["unverified"] != json!([])
    });
    let second = sandbox.verdict();
    assert_eq!(
        second["unverified"],
        json!([{ "file": "new.py", "line": 4, "kind": "branch", "summary": "changed", "p_risk": 0.9, "p_evidence": 0.1 }])
    );
    assert_eq!(second["id"], first["id"]);
    assert!(second["alert_revision"].as_u64() > first["alert_revision"].as_u64());
}

#[test]
fn a_green_waits_for_the_proof_and_an_unverified_change_forbids_it() {
    let (mut sandbox, fake) = project();
    wait_for_proofs(&mut sandbox);
    let agent = Agent::start(&sandbox, "s");
    agent.prompt("add a file");
    agent.write("new.py", "n = 1\n");
    agent.stop();
    eventually("Jev has answered", || {
        sandbox.repo_data().join("last-request.json").exists()
    });
    assert!(!fake.requests().is_empty() && sandbox.projection("verdict.json").is_null());

    write_proof(&sandbox, &jiff::Timestamp::now().to_string());
    let verdict = sandbox.verdict();
    assert_eq!(level(&verdict), "unsure");
    assert_eq!(
        verdict["blockers"],
        json!([{ "code": "unverified", "level": "unsure", "text": "1 unverified change" }])
    );
    assert_eq!(verdict["interrupt"], true);
    let log = std::fs::read_to_string(sandbox.data.join("decisions.log")).unwrap();
    assert!(log.contains("\tunsure\t") && log.contains("1 unverified") && !log.contains("\tok\t"));
}

#[test]
fn a_green_comes_when_no_proof_does() {
    let (mut sandbox, _fake) = project();
    wait_for_proofs(&mut sandbox);
    sandbox.set("JEV_LENS_PROOF_WAIT_MS", 200);
    let agent = Agent::start(&sandbox, "s");
    assert_eq!(
        level(&agent.turn("add a file", || agent.write("new.py", "n = 1\n"))),
        "ok"
    );
}
