use std::time::Duration;

use serde_json::{Value, json};

use super::{Session, all_sent, lines, made_up_token, needle_finder, project};
use crate::support::fake_jev::{FakeJev, Fault};

const RANK: &str = "jev_rank";

fn candidates(count: usize) -> Value {
    let candidate = |n| json!({ "id": format!("private-{n}"), "text": format!("text {n}") });
    (0..count).map(candidate).collect()
}

fn batch_sizes(fake: &FakeJev) -> Vec<usize> {
    let size = |request: &Value| request["state"]["candidates"].as_object().unwrap().len();
    let mut sizes: Vec<usize> = fake.requests().iter().map(size).collect();
    sizes.sort();
    sizes
}

#[test]
fn a_glob_gives_lines_and_scores_but_no_text() {
    let fake = needle_finder();
    let (hay, needle) = (lines(130, &[]), lines(130, &[(100, "NEEDLE")]));
    let files = [
        ("src/a.rs", &*hay),
        ("src/deep/b.rs", &needle),
        ("src/c.md", &needle),
    ];
    let sandbox = project(&fake, &files);
    let session = Session::open(&sandbox);
    let output = session.call(
        RANK,
        json!({ "query": "q", "glob": "src/**/*.rs", "top_k": 2 }),
    );
    let expected = json!([
        { "path": "src/deep/b.rs", "start_line": 56, "end_line": 115, "relevance": 0.9, "rank": 1 },
        { "path": "src/a.rs", "start_line": 1, "end_line": 60, "relevance": 0.1, "rank": 2 },
    ]);
    assert_eq!(output["ranked"], expected);
    for (field, value) in [
        ("files_scanned", 2.0),
        ("chunks_scored", 6.0),
        ("total_candidates", 6.0),
        ("chunks", 1.0),
        ("any_relevant", 0.9),
        ("score_spread", 0.8),
    ] {
        assert_eq!(output[field].as_f64(), Some(value), "{field}");
    }
    let cost = output["usage"]["input_tokens"].as_f64().unwrap() * 0.042e-6;
    assert!((output["est_cost_usd"].as_f64().unwrap() - cost).abs() < 1e-6);
    assert!(!output.to_string().contains("NEEDLE") && !output.to_string().contains("filler"));
}

#[test]
fn by_file_each_file_has_one_row_with_its_best_chunk() {
    let fake = needle_finder();
    let (hay, needle) = (lines(200, &[]), lines(130, &[(120, "NEEDLE")]));
    let sandbox = project(&fake, &[("a.rs", &hay), ("b.rs", &needle)]);
    let session = Session::open(&sandbox);
    let mut arguments = json!({ "query": "q", "paths": ["a.rs", "b.rs"], "unit": "file" });
    let ranked = session.call(RANK, arguments.clone())["ranked"].take();
    assert_eq!(ranked.as_array().unwrap().len(), 2);
    assert_eq!(
        (&ranked[0]["path"], &ranked[0]["start_line"]),
        (&json!("b.rs"), &json!(111))
    );

    arguments["min_relevance"] = json!(0.5);
    assert_eq!(session.call(RANK, arguments)["ranked"], json!([ranked[0]]));
}

#[test]
fn candidates_go_sixteen_to_a_request_without_their_ids() {
    let fake = needle_finder();
    let sandbox = project(&fake, &[]);
    let mut candidates = candidates(40);
    candidates[33]["text"] = "NEEDLE".into();
    let arguments = json!({ "query": "q", "candidates": candidates, "instructions": "Not tests" });
    let output = Session::open(&sandbox).call(RANK, arguments);
    assert_eq!(
        output["ranked"][0],
        json!({ "id": "private-33", "relevance": 0.9, "rank": 1 })
    );
    assert_eq!(output["ranked"].as_array().unwrap().len(), 10);
    assert_eq!(
        (&output["chunks"], &output["total_candidates"]),
        (&json!(3), &json!(40))
    );
    assert!(output.get("skipped").is_none());
    assert_eq!(batch_sizes(&fake), [8, 16, 16]);
    assert!(!all_sent(&fake).contains("private-") && all_sent(&fake).contains("Not tests"));
}

#[test]
fn scores_that_do_not_discriminate_have_no_spread() {
    let fake = FakeJev::with(|_, id| if id == "c0" { 0.87 } else { 0.84 });
    let sandbox = project(&fake, &[]);
    let output =
        Session::open(&sandbox).call(RANK, json!({ "query": "q", "candidates": candidates(9) }));
    assert_eq!(output["score_spread"], 0.03);
}

#[test]
fn dense_text_and_one_huge_line_are_read_whole_within_the_token_limits() {
    let fake = needle_finder();
    let dense = "変更を確認🙂".repeat(20_000) + "NEEDLE";
    let sandbox = project(&fake, &[("one-line.txt", &dense)]);
    let output = Session::open(&sandbox).call(RANK, json!({ "query": "q", "glob": "*" }));
    let row = json!({ "path": "one-line.txt", "start_line": 1, "end_line": 1, "relevance": 0.9, "rank": 1 });
    assert_eq!(output["ranked"], json!([row]));
    assert_eq!(all_sent(&fake).matches('🙂').count(), 20_000);
    assert!(fake.rejections().is_empty());
}

#[test]
fn files_go_eight_requests_at_a_time_unless_the_setting_says_otherwise() {
    for (setting, expected) in [("", 8), ("3", 3)] {
        let fake = needle_finder();
        fake.set_latency(Duration::from_millis(400));
        let mut sandbox = project(&fake, &[("long.txt", &lines(55 * 16 * 9, &[]))]);
        sandbox.set("JEV_MAX_CONCURRENCY", setting);
        Session::open(&sandbox).call(RANK, json!({ "query": "q", "glob": "*.txt" }));
        assert_eq!(fake.max_in_flight(), expected);
    }
}

#[test]
fn a_failed_request_leaves_a_ranking_that_says_what_it_lacks() {
    let fake = needle_finder();
    fake.fail_when(|body| body.to_string().contains("text 17"), Fault::Firewall);
    let sandbox = project(&fake, &[]);
    let arguments = json!({ "query": "q", "candidates": candidates(20), "top_k": 20 });
    let output = Session::open(&sandbox).call(RANK, arguments);
    assert_eq!(output["ranked"].as_array().unwrap().len(), 16);
    assert_eq!(output["unscored"], 4);
    assert!(output["warning"].as_str().unwrap().contains("firewall"));
}

#[test]
fn a_batch_that_the_provider_finds_too_large_is_split() {
    let fake = needle_finder();
    fake.fail_when(
        |body| body["state"]["candidates"].get("c4").is_some(),
        Fault::TooManyTokens,
    );
    let sandbox = project(&fake, &[]);
    let mut candidates = candidates(16);
    candidates[13]["text"] = "NEEDLE".into();
    let output =
        Session::open(&sandbox).call(RANK, json!({ "query": "q", "candidates": candidates }));
    assert_eq!(output["ranked"][0]["id"], "private-13");
    assert!(output.get("unscored").is_none());
    assert_eq!(batch_sizes(&fake), [4, 4, 4, 4, 8, 8, 16]);
}

#[test]
fn secrets_in_the_query_and_in_candidates_are_not_sent() {
    let fake = needle_finder();
    let sandbox = project(&fake, &[]);
    let token = made_up_token();
    let candidates = json!([{ "id": token, "text": token }]);
    let arguments = json!({ "query": token, "instructions": token, "candidates": candidates });
    Session::open(&sandbox).call(RANK, arguments);
    assert_eq!(all_sent(&fake).matches("[redacted:").count(), 3);
    assert!(!all_sent(&fake).contains(&token));
}

#[test]
fn a_bad_argument_is_named_and_nothing_is_sent() {
    let fake = needle_finder();
    let sandbox = project(&fake, &[("src/a.rs", "fn a() {}\n")]);
    let session = Session::open(&sandbox);
    let twice = json!([{ "id": "a", "text": "x" }, { "id": "a", "text": "y" }]);
    for (mut arguments, words) in [
        (json!({}), "exactly one of"),
        (
            json!({ "glob": "**", "paths": ["src/a.rs"] }),
            "exactly one of",
        ),
        (json!({ "glob": "**", "query": " " }), "`query` must have"),
        (
            json!({ "glob": "**", "query": "я".repeat(2001) }),
            "2000 characters",
        ),
        (json!({ "glob": "**", "top_k": 0 }), "`top_k` must be"),
        (json!({ "glob": "**", "top_k": "ten" }), "bad `top_k`"),
        (
            json!({ "glob": "**", "min_relevance": 50 }),
            "`min_relevance`",
        ),
        (json!({ "glob": "**", "unit": "line" }), "`chunk` or `file`"),
        (json!({ "globs": "**" }), "unknown field `globs`"),
        (json!({ "glob": "" }), "`glob` is empty"),
        (json!({ "glob": "src/[" }), "`glob` is not valid"),
        (
            json!({ "glob": "{a,".repeat(240) + &"}".repeat(240) }),
            "`glob` is not valid",
        ),
        (json!({ "glob": "*.rs" }), "`**/` crosses"),
        (json!({ "paths": "src/a.rs" }), "bad `paths`"),
        (json!({ "paths": [] }), "1 to 1,000"),
        (json!({ "paths": vec!["src/a.rs"; 1001] }), "not 1001"),
        (json!({ "candidates": candidates(501) }), "not 501"),
        (json!({ "candidates": twice }), "unique"),
        (
            json!({ "candidates": candidates(1), "unit": "file" }),
            "`unit` applies",
        ),
    ] {
        arguments
            .as_object_mut()
            .unwrap()
            .entry("query")
            .or_insert("q".into());
        session.assert_error(RANK, arguments, words);
    }
    session.assert_error(RANK, json!({ "glob": "**" }), "missing field `query`");
    assert!(fake.requests().is_empty());
}

#[test]
fn a_glob_may_match_a_thousand_files_and_no_more() {
    let fake = needle_finder();
    let sandbox = project(&fake, &[]);
    (0..1001).for_each(|n| sandbox.write(format!("d{}/{n}.txt", n / 1000), "x\n"));
    let session = Session::open(&sandbox);
    session.assert_error(
        RANK,
        json!({ "query": "q", "glob": "*/*" }),
        "narrow the glob",
    );
    assert!(fake.requests().is_empty());
    let output = session.call(RANK, json!({ "query": "q", "glob": "d0/*" }));
    assert_eq!(output["files_scanned"], 1000);
}

#[test]
fn a_call_over_the_cost_ceiling_gives_its_estimate_and_sends_nothing() {
    let fake = needle_finder();
    let sandbox = project(&fake, &[]);
    let dense = ("1;".repeat(49) + "\n").repeat(5_000);
    (0..6).for_each(|n| sandbox.write(format!("{n}.csv"), &dense));
    let error = Session::open(&sandbox).try_call(RANK, json!({ "query": "q", "glob": "*.csv" }));
    let error = error.unwrap_err();
    for words in [
        "6 files in 546 chunks",
        "about 3",
        "3000000 ($0.13)",
        "narrow",
    ] {
        assert!(error.contains(words), "{error}");
    }
    assert!(fake.requests().is_empty());
}

#[test]
fn a_call_far_over_the_ceiling_is_refused_by_size_alone() {
    let fake = needle_finder();
    let sandbox = project(&fake, &[]);
    (0..20).for_each(|n| sandbox.write(format!("{n}.txt"), "word\n".repeat(100_000)));
    let words = "20 files in some 1667 chunks or more would take about 3333333 input tokens";
    Session::open(&sandbox).assert_error(RANK, json!({ "query": "q", "glob": "*.txt" }), words);
    assert!(fake.requests().is_empty());
}
