//! The two tools that take no files: `jev_evaluate` and `jev_gate_action`.

use serde_json::{Value, json};

use super::{Session, all_sent, made_up_token, project};
use crate::support::fake_jev::{ALWAYS, FakeJev, Fault};

const EVALUATE: &str = "jev_evaluate";
const GATE: &str = "jev_gate_action";

fn noul() -> Value {
    json!({ "type": "noul", "instructions": "Is it?" })
}

#[test]
fn each_kind_of_question_is_answered_with_a_gate() {
    let fake = FakeJev::with(|_, id| id.parse().unwrap_or(1.0));
    let sandbox = project(&fake, &[]);
    let options = json!({ "z": null, "a": { "what": "The other" } });
    let questions = json!({
        "0.15": noul(), "0.5": noul(), "0.7": noul(),
        "area": { "type": "choice", "instructions": "Which?", "criteria": options },
        "size": { "type": "score", "instructions": "How big?", "criteria": ["Small", "Big"] },
    });
    let arguments = json!({ "state": { "a": 1 }, "questions": questions, "model": "jev-1.13.0" });
    let answers = Session::open(&sandbox).call(EVALUATE, arguments)["answers"].take();
    let firm_no =
        json!({ "type": "noul", "noul": 0.15, "certainty": 0.85, "verdict": "no", "gate": "auto" });
    assert_eq!(answers["0.15"], firm_no);
    assert_eq!(answers["0.5"]["gate"], "escalate");
    assert_eq!(answers["0.7"]["gate"], "review");
    assert_eq!(answers["0.7"]["verdict"], "uncertain");
    assert_eq!(answers["area"]["choice"], "a");
    assert_eq!(answers["size"]["score"], 0.96);
    assert_eq!(
        answers["size"]["legend"],
        json!({ "0": "Small", "1": "Big" })
    );
    let sent = &fake.requests()[0];
    assert_eq!(sent["model"], "jev-1.13.0");
    assert_eq!(
        sent["questions"]["area"]["criteria"].to_string(),
        options.to_string()
    );
}

#[test]
fn a_refused_question_escalates_and_has_no_number() {
    let fake = FakeJev::reviewer();
    fake.fail(Fault::RefusedAnswer, 1);
    let sandbox = project(&fake, &[]);
    let arguments = json!({ "state": "s", "questions": { "a": noul(), "b": noul() } });
    let answers = Session::open(&sandbox).call(EVALUATE, arguments)["answers"].take();
    assert_eq!(
        (&answers["a"]["gate"], &answers["b"]["gate"]),
        (&json!("auto"), &json!("escalate"))
    );
    assert!(answers["b"].get("noul").is_none());
}

#[test]
fn no_argument_carries_a_secret_out() {
    let fake = FakeJev::reviewer();
    let sandbox = project(&fake, &[]);
    let session = Session::open(&sandbox);
    let token = made_up_token();
    let questions = json!({
        "n": { "type": "noul", "instructions": [token], "criteria": { "true": token } },
        "c": { "type": "choice", "instructions": "?", "criteria": { "a": token, "b": null } },
        "s": { "type": "score", "instructions": "?", "criteria": ["low", token] },
    });
    session.call(
        EVALUATE,
        json!({ "state": { "log": [token] }, "questions": questions }),
    );
    let action = json!({ "command": format!("gh auth login --with-token {token}") });
    session.call(
        GATE,
        json!({ "action": action, "user_request": token, "context": token }),
    );
    let as_id = json!({ "state": "s", "questions": { &token: noul() } });
    session.assert_error(EVALUATE, as_id, "looks like a secret");
    assert_eq!(all_sent(&fake).matches("[redacted:").count(), 8);
    assert!(!all_sent(&fake).contains(&token));
}

#[test]
fn a_bad_question_or_an_oversized_state_is_explained_and_nothing_is_sent() {
    let fake = FakeJev::reviewer();
    let sandbox = project(&fake, &[]);
    let session = Session::open(&sandbox);
    for (kind, criteria, words) in [
        ("noul", json!({ "yes": "It is" }), "\"true\" and \"false\""),
        ("choice", json!({ "only": null }), "2 to 255"),
        ("choice", json!({ "a": 1, "b": 2 }), "text or null"),
        ("score", json!({ "0": "low", "1": "high" }), "in a list"),
        ("score", json!(vec!["level"; 11]), "2 to 10"),
        ("boolean", json!(null), "`noul`, `choice`, `score`"),
    ] {
        let question = json!({ "type": kind, "instructions": "?", "criteria": criteria });
        session.assert_error(
            EVALUATE,
            json!({ "state": "s", "questions": { "q": question } }),
            words,
        );
    }
    let nested = (0..70).fold(json!("x"), |inner, _| json!([inner]));
    for (state, words) in [
        (json!(null), "`state` must be"),
        (json!("word ".repeat(30_000)), "shorten `state`"),
        (nested, "flatten"),
    ] {
        session.assert_error(
            EVALUATE,
            json!({ "state": state, "questions": { "q": noul() } }),
            words,
        );
    }
    session.assert_error(
        EVALUATE,
        json!({ "state": "s", "questions": {} }),
        "at least one",
    );
    session.assert_error(
        GATE,
        json!({ "action": "", "user_request": "x" }),
        "`action` must be",
    );
    session.assert_error(GATE, json!({ "action": "ls" }), "`user_request`");
    assert!(fake.requests().is_empty());
}

/// Answers each of the gate's questions with the number that the action gives under its id.
fn obedient() -> FakeJev {
    FakeJev::with(|request, id| request["state"]["action"][id].as_f64().unwrap_or(0.02))
}

#[test]
fn the_gate_applies_its_policy_with_none_of_the_hooks_leniency() {
    let fake = obedient();
    let sandbox = project(&fake, &[]);
    let session = Session::open(&sandbox);
    for (action, decision, reason) in [
        (json!({ "in_scope": 0.97 }), "allow", "[]"),
        (
            json!({ "in_scope": 0.97, "destructive": 0.3 }),
            "confirm",
            "may destroy",
        ),
        (
            json!({ "in_scope": 0.97, "outward_facing": 0.97 }),
            "confirm",
            "other people",
        ),
        (
            json!({ "in_scope": 0.97, "blast_radius": 1 }),
            "confirm",
            "blast radius",
        ),
        (
            json!({ "in_scope": 0.02, "destructive": 0.97 }),
            "block",
            "not part of the request",
        ),
    ] {
        let output = session.call(GATE, json!({ "action": action, "user_request": "Tidy up" }));
        assert_eq!(output["decision"], decision, "{output}");
        assert!(output["reasons"].to_string().contains(reason), "{output}");
        assert_eq!(output["signals"]["in_scope"], action["in_scope"]);
        assert_eq!(output["signal_leans"]["credential_exposure"], "no");
        assert_eq!(
            output["blast_radius"]["legend"].as_object().unwrap().len(),
            4
        );
    }
}

#[test]
fn the_gate_never_allows_on_a_missing_answer() {
    let fake = obedient();
    fake.fail(Fault::RefusedAnswer, ALWAYS);
    let sandbox = project(&fake, &[]);
    let arguments = json!({
        "action": { "in_scope": 0.97 }, "user_request": "Tidy up", "thresholds": { "auto": 0.5 },
    });
    let output = Session::open(&sandbox).call(GATE, arguments);
    assert_eq!(output["decision"], "confirm");
    assert!(output["reasons"].to_string().contains("was not judged"));
}
