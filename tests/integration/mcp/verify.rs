use serde_json::{Value, json};

use super::{Session, all_sent, lines, made_up_token, project};
use crate::support::fake_jev::{FakeJev, Fault, pick};

const VERIFY: &str = "jev_verify";
/// Enough lines for three chunks.
const LONG: usize = 6_000;

/// Finds a claim `X` supported by the text `yes X`, and contradicted by `no X`.
fn literal_reader() -> FakeJev {
    FakeJev::answering(|request, id| {
        let question = &request["questions"][id];
        let claim = question["instructions"]["claim"].as_str().unwrap();
        let evidence = request["state"]["evidence"].as_str().unwrap();
        let says = |word| evidence.contains(&format!("{word} {claim}"));
        match (says("yes"), says("no"), says("maybe")) {
            (true, ..) => pick(question, "supported", 0.96),
            (_, true, _) => pick(question, "contradicted", 0.96),
            (.., true) => pick(question, "supported", 0.8),
            _ => pick(question, "not_addressed", 0.96),
        }
    })
}

fn column(output: &Value, field: &str) -> Value {
    let claims = output["claims"].as_array().unwrap().iter();
    claims.map(|claim| claim[field].clone()).collect()
}

fn covers(place: &Value, line: u64) -> bool {
    (place["start_line"].as_u64().unwrap()..=place["end_line"].as_u64().unwrap()).contains(&line)
}

#[test]
fn each_claim_gets_a_verdict_and_a_gate() {
    let fake = literal_reader();
    let sandbox = project(&fake, &[]);
    let arguments = json!({ "claims": ["A", "B", "C", "D"], "evidence": "yes A, no B, maybe D" });
    let output = Session::open(&sandbox).call(VERIFY, arguments);
    let verdicts = json!(["supported", "contradicted", "not_addressed", "supported"]);
    assert_eq!(column(&output, "verdict"), verdicts);
    assert_eq!(
        column(&output, "gate"),
        json!(["auto", "auto", "auto", "review"])
    );
    assert_eq!(output["claims"][0]["probabilities"]["supported"], 0.96);
    assert!(output["claims"][0].get("where").is_none());
    let summary = json!({
        "supported": 2, "contradicted": 1, "not_addressed": 1, "conflicting": 0, "needs_review": 1,
    });
    assert_eq!(
        (&output["summary"], &output["all_supported"]),
        (&summary, &json!(false))
    );
}

#[test]
fn all_supported_needs_every_claim_at_the_auto_threshold() {
    let fake = literal_reader();
    let sandbox = project(&fake, &[]);
    let session = Session::open(&sandbox);
    let mut arguments = json!({ "claims": ["A", "D"], "evidence": "yes A, maybe D" });
    assert_eq!(
        session.call(VERIFY, arguments.clone())["all_supported"],
        false
    );
    arguments["thresholds"] = json!({ "auto": 0.65 });
    let output = session.call(VERIFY, arguments);
    assert_eq!(output["all_supported"], true);
    assert_eq!(output["thresholds"], json!({ "auto": 0.65, "review": 0.6 }));
}

#[test]
fn a_range_limits_what_is_sent_and_keeps_the_files_numbers() {
    let fake = literal_reader();
    let text = lines(
        20,
        &[(9, "no A"), (10, "yes B"), (12, "yes C"), (13, "no D")],
    );
    let sandbox = project(&fake, &[("docs/a.md", &text)]);
    let arguments = json!({
        "claims": ["A", "B", "C", "D"], "evidence_path": "docs/a.md", "start_line": 10, "end_line": 12,
    });
    let output = Session::open(&sandbox).call(VERIFY, arguments);
    let verdicts = json!(["not_addressed", "supported", "supported", "not_addressed"]);
    assert_eq!(column(&output, "verdict"), verdicts);
    assert_eq!(
        output["claims"][1]["where"],
        json!({ "start_line": 10, "end_line": 12 })
    );
    assert_eq!(output["evidence_path"], "docs/a.md");
    assert!(!output.to_string().contains("filler"));
}

#[test]
fn long_evidence_is_checked_in_every_chunk_and_conflicts_escalate() {
    let fake = literal_reader();
    let text = lines(LONG, &[(5, "yes A"), (5_990, "no A"), (5_999, "yes B")]);
    let sandbox = project(&fake, &[]);
    let output = Session::open(&sandbox).call(
        VERIFY,
        json!({ "claims": ["A", "B", "C"], "evidence": text }),
    );
    assert_eq!(output["evidence_chunks"], 3);
    assert_eq!(
        column(&output, "verdict"),
        json!(["conflicting", "supported", "not_addressed"])
    );
    assert_eq!(column(&output, "gate"), json!(["escalate", "auto", "auto"]));
    let (conflict, place) = (
        &output["claims"][0]["conflict"],
        &output["claims"][1]["where"],
    );
    assert!(covers(&conflict["supported"], 5) && covers(&conflict["contradicted"], 5_990));
    assert!(covers(place, 5_999) && !covers(place, 5));
}

#[test]
fn a_claim_is_never_settled_while_part_of_the_evidence_went_unread() {
    let fake = literal_reader();
    fake.fail_when(|body| body.to_string().contains("no A"), Fault::ServerError);
    let sandbox = project(
        &fake,
        &[("a.md", &lines(LONG, &[(5, "yes A"), (5_990, "no A")]))],
    );
    let output =
        Session::open(&sandbox).call(VERIFY, json!({ "claims": ["A"], "evidence_path": "a.md" }));
    assert_eq!(output["claims"][0]["gate"], "escalate");
    assert_eq!(output["all_supported"], false);
    assert!(output["warning"].as_str().unwrap().contains("HTTP 500"));
}

#[test]
fn a_claim_with_no_answer_escalates() {
    let fake = literal_reader();
    fake.fail(Fault::RefusedAnswer, 1);
    let sandbox = project(&fake, &[]);
    let arguments = json!({ "claims": ["A", "B"], "evidence": "yes A, yes B" });
    let output = Session::open(&sandbox).call(VERIFY, arguments);
    assert_eq!(
        column(&output, "verdict"),
        json!(["supported", "not_addressed"])
    );
    assert_eq!(column(&output, "gate"), json!(["auto", "escalate"]));
}

#[test]
fn the_most_and_longest_claims_stay_within_the_token_limits() {
    let fake = literal_reader();
    let sandbox = project(&fake, &[("a.md", &lines(2_500, &[]))]);
    let arguments = json!({ "claims": vec!["🙂".repeat(2_000); 100], "evidence_path": "a.md" });
    let output = Session::open(&sandbox).call(VERIFY, arguments);
    assert_eq!(column(&output, "gate"), json!(vec!["auto"; 100]));
    assert!(fake.rejections().is_empty());
}

#[test]
fn secrets_in_claims_and_evidence_are_not_sent() {
    let fake = literal_reader();
    let sandbox = project(&fake, &[]);
    let token = made_up_token();
    Session::open(&sandbox).call(VERIFY, json!({ "claims": [token], "evidence": token }));
    assert_eq!(all_sent(&fake).matches("[redacted:").count(), 2);
    assert!(!all_sent(&fake).contains(&token));
}

#[test]
fn a_bad_argument_or_a_refused_file_is_explained_and_nothing_is_sent() {
    let fake = literal_reader();
    let files = [
        ("a.md", "one\ntwo\n"),
        ("empty.md", ""),
        (".env", "x"),
        ("dist/a.js", "x"),
        ("../b.md", "x"),
    ];
    let sandbox = project(&fake, &files);
    let session = Session::open(&sandbox);
    let costly =
        json!({ "claims": vec!["🙂".repeat(2_000); 100], "evidence": lines(2 * LONG, &[]) });
    for (mut arguments, words) in [
        (json!({}), "exactly one of"),
        (
            json!({ "evidence": "x", "evidence_path": "a.md" }),
            "exactly one of",
        ),
        (
            json!({ "evidence": "x", "start_line": 1 }),
            "only to `evidence_path`",
        ),
        (json!({ "evidence": "x", "claims": [] }), "1 to 100"),
        (json!({ "evidence": "x", "claims": ["a", ""] }), "claim 2"),
        (
            json!({ "evidence": "x", "thresholds": { "auto": 0.7, "review": 0.8 } }),
            "`review` from",
        ),
        (
            json!({ "evidence_path": "a.md", "start_line": 0 }),
            "`start_line`",
        ),
        (
            json!({ "evidence_path": "a.md", "start_line": 3 }),
            "has 2 lines",
        ),
        (
            json!({ "evidence_path": "a.md", "start_line": 2, "end_line": 1 }),
            "`end_line`",
        ),
        (json!({ "evidence_path": "empty.md" }), "evidence is empty"),
        (json!({ "evidence_path": ".env" }), "never sent"),
        (json!({ "evidence_path": "dist/a.js" }), "`include_ignored`"),
        (json!({ "evidence_path": "../b.md" }), "outside the project"),
        (json!({ "evidence_path": "c.md" }), "no such"),
        (json!({ "evidence_path": "." }), "directory"),
        (costly, "over the ceiling"),
    ] {
        arguments
            .as_object_mut()
            .unwrap()
            .entry("claims")
            .or_insert(json!(["A"]));
        session.assert_error(VERIFY, arguments, words);
    }
    assert!(fake.requests().is_empty());
}
