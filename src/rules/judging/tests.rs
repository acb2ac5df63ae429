use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::git::{self, Content, Mode};
use crate::jev::Reply;
use crate::rules::policy::Policy;

const MAX_CHARS: usize = 4_000;

fn rule(id: &str, scope: &str) -> String {
    format!("## {id}\nseverity: error\nscope: {scope}\n### Rule\nBe safe.\n### Violation\nHarm.\n")
}

fn added(path: &str, content: Content) -> Patch {
    let (path, old) = (RepoPath::new(path), None);
    let (mode, id) = (Mode::File, "0".repeat(40).parse().unwrap());
    let new = Some(git::Entry { mode, id });
    let file = git::Change { path, old, new }.into();
    Patch::compare(file, &Content::Bytes(Vec::new()), &content)
}

fn file(path: &str, text: &str) -> Patch {
    added(path, Content::Bytes(text.into()))
}

/// Files that each take one slice to themselves.
fn large_files(directory: &str, count: usize) -> Vec<Patch> {
    let text = "a line of harmless text\n".repeat(90);
    (0..count)
        .map(|n| file(&format!("{directory}/{n}"), &text))
        .collect()
}

/// Says yes when the subject of the question holds the word DANGER.
fn reviewer(request: &Request) -> Result<Reply, jev::Error> {
    let answer = |(id, question): &(Redacted, jev::Question)| {
        let question = question.body().to_string();
        let is_named =
            |item: &&Value| question.contains(&format!("`{}`", item["path"].as_str().unwrap()));
        let subject = match request.state["files"].as_array() {
            Some(items) => items
                .iter()
                .filter(is_named)
                .map(Value::to_string)
                .collect(),
            None => request.state["diff"].to_string(),
        };
        let noul = if subject.contains("DANGER") {
            0.95
        } else {
            0.03
        };
        (id.to_string(), Answer::Noul { noul })
    };
    Ok(Reply {
        model: "test-model".into(),
        answers: request.questions.iter().map(answer).collect(),
        ..Reply::default()
    })
}

/// What `reply` makes of each question of `request`.
fn results(request: &Request, reply: Result<Reply, jev::Error>) -> Vec<Result<Given, jev::Error>> {
    let result = |(id, _): &(Redacted, _)| {
        let Reply { model, answers, .. } = reply.clone()?;
        let answer = answers
            .get(id.as_str())
            .ok_or(jev::Error::Unanswered)?
            .clone();
        Ok(Given { model, answer })
    };
    request.questions.iter().map(result).collect()
}

struct Run {
    judged: Judged,
    /// The requests of each round trip.
    rounds: Vec<Vec<Request>>,
}

impl Run {
    fn of(rules: &str, files: Vec<Patch>) -> Self {
        Self::with(
            &Policy::parse(rules, ""),
            &Change::new(Some("Do it".into()), files),
            reviewer,
        )
    }

    fn with(
        policy: &Policy,
        change: &Change,
        server: impl Fn(&Request) -> Result<Reply, jev::Error>,
    ) -> Self {
        let mut rounds = Vec::new();
        let mut ask = |requests: Vec<Request>| {
            rounds.push(requests.to_vec());
            requests
                .iter()
                .flat_map(|it| results(it, server(it)))
                .collect()
        };
        let judged = judge(policy.entries(change), MAX_CHARS, &mut ask);
        Self { judged, rounds }
    }

    /// Each finding as its id, outcome and either its reason or the files it blames.
    fn findings(&self) -> Vec<String> {
        let judgments = self.judged.judgments.iter();
        let findings = judgments.flat_map(|judgment| judgment.findings(&Thresholds::default()));
        let line = |finding: crate::rules::outcome::Finding| {
            let mut words = vec![finding.id.unwrap_or_default(), finding.outcome.to_string()];
            words.extend(finding.reason.map(|reason| reason.to_string()));
            if finding.p.is_some_and(|p| p > 0.5) {
                words.extend(finding.paths.iter().map(RepoPath::to_string));
            }
            words.join(" ")
        };
        findings.map(line).collect()
    }

    fn requests_by_round(&self) -> Vec<usize> {
        self.rounds.iter().map(Vec::len).collect()
    }

    fn sent(&self) -> String {
        self.rounds
            .iter()
            .flatten()
            .map(|request| request.body("m").to_string())
            .collect()
    }
}

#[test]
fn each_rule_sees_only_its_scope_and_a_fail_names_its_file() {
    let rules = [
        rule("API", "api/**"),
        rule("WEB", "web/**"),
        rule("DB", "db/**"),
    ]
    .concat();
    let files = vec![
        file("api/a", "fine"),
        file("api/b", "DANGER"),
        file("web/c", "fine"),
    ];
    let run = Run::of(&rules, files);
    assert_eq!(
        run.findings(),
        ["API FAIL api/b", "WEB PASS", "DB SKIPPED NO_SCOPE_MATCH"]
    );
    assert_eq!(run.requests_by_round(), [2, 1]);
    assert!(!run.rounds[0][1].state.to_string().contains("api/"));
    assert_eq!(run.judged.model.as_deref(), Some("test-model"));
}

#[test]
fn rules_with_the_same_evidence_share_one_request() {
    let rules: String = (0..20).map(|n| rule(&format!("R{n}"), "**")).collect();
    let policy = Policy::parse(&rules, "").with_built_ins();
    let run = Run::with(
        &policy,
        &Change::new(Some("Do it".into()), vec![file("a", "x")]),
        reviewer,
    );
    assert_eq!(run.requests_by_round(), [1]);
    assert_eq!(run.rounds[0][0].questions.len(), 23);
    assert_eq!(
        run.findings()[19..],
        [
            "R19 PASS",
            "SCOPE-CREEP PASS",
            "COMPLEXITY PASS",
            "TEST-ADEQUACY PASS"
        ]
    );
}

#[test]
fn many_small_files_are_judged_together_and_named_sixteen_at_a_time() {
    let text = |n| if n == 17 { "DANGER" } else { "x" };
    let run = Run::of(
        &rule("R", "**"),
        (0..20).map(|n| file(&n.to_string(), text(n))).collect(),
    );
    assert_eq!(run.findings(), ["R FAIL 17"]);
    assert_eq!(run.requests_by_round(), [1, 2]);
    assert_eq!(
        run.rounds[1][0].state["files"].as_array().unwrap().len(),
        16
    );
}

#[test]
fn nothing_is_asked_without_a_patch_and_scope_creep_is_skipped_without_a_task() {
    let policy = Policy::parse(&rule("R", "**"), "").with_built_ins();
    let run = Run::with(
        &policy,
        &Change::new(Some("Do it".into()), Vec::new()),
        reviewer,
    );
    assert_eq!(run.findings()[0], "R SKIPPED NO_ATTRIBUTED_PATCH");
    assert!(run.rounds.is_empty());

    let run = Run::with(
        &policy,
        &Change::new(Some(" ".into()), vec![file("a", "x")]),
        reviewer,
    );
    assert_eq!(
        run.findings()[..3],
        ["R PASS", "SCOPE-CREEP SKIPPED NO_TASK", "COMPLEXITY PASS"]
    );
}

#[test]
fn a_rule_with_a_built_in_s_id_takes_its_place() {
    let policy = Policy::parse(&rule("COMPLEXITY", "lib/**"), "").with_built_ins();
    let run = Run::with(
        &policy,
        &Change::new(Some("Do it".into()), vec![file("a", "x")]),
        reviewer,
    );
    let expected = [
        "COMPLEXITY SKIPPED NO_SCOPE_MATCH",
        "SCOPE-CREEP PASS",
        "TEST-ADEQUACY PASS",
    ];
    assert_eq!(run.findings(), expected);
}

#[test]
fn an_invalid_rule_spares_the_others_and_an_invalid_config_spares_the_built_ins() {
    let rules = format!("## BAD\n{}", rule("R", "**"));
    let change = Change::new(Some("Do it".into()), vec![file("a", "x")]);
    let run = Run::with(&Policy::parse(&rules, ""), &change, reviewer);
    assert_eq!(run.findings(), ["BAD UNAVAILABLE INVALID_RULE", "R PASS"]);

    let run = Run::with(
        &Policy::parse(&rules, "version: 2").with_built_ins(),
        &change,
        reviewer,
    );
    assert_eq!(
        run.findings()[1..3],
        ["R UNAVAILABLE INVALID_CONFIG", "SCOPE-CREEP PASS"]
    );
}

#[test]
fn a_file_that_cannot_be_read_forbids_pass_only_for_rules_that_cover_it() {
    let rules = [rule("ALL", "**"), rule("SRC", "src/**")].concat();
    for (unread, reason) in [
        (file(".env", "WITHHELD"), "BLOCKED_EVIDENCE"),
        (file("run.py", "WITHHELD\0"), "BLOCKED_EVIDENCE"),
        (
            added("dump.sql", Content::TooLarge(5 << 20)),
            "OVERSIZED_DIFF",
        ),
        (
            added("gone.rs", Content::Missing),
            "MISSING_ATTRIBUTED_DIFF",
        ),
    ] {
        let run = Run::of(&rules, vec![unread, file("src/a", "x")]);
        assert_eq!(
            run.findings(),
            [&format!("ALL UNAVAILABLE {reason}"), "SRC PASS"]
        );
        assert!(!run.sent().contains("WITHHELD"));
    }
}

#[test]
fn lockfiles_and_media_are_named_and_not_shown() {
    let lockfile = || file("Cargo.lock", "DANGER");
    let run = Run::of(
        &rule("R", "**"),
        vec![lockfile(), file("logo.png", "DANGER\0")],
    );
    assert_eq!(run.findings(), ["R PASS"]);
    assert!(run.sent().contains("Cargo.lock") && run.sent().contains("b/logo.png differ"));
    assert_eq!(
        Run::of(&rule("R", "**"), vec![lockfile()]).findings(),
        ["R SKIPPED NO_SCOPE_MATCH"]
    );
}

#[test]
fn a_secret_reaches_jev_as_a_typed_marker_with_its_meaning() {
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let change = Change::new(
        Some(token.as_str().into()),
        vec![file("a.py", &format!("t = '{token}'"))],
    );
    let run = Run::with(&Policy::parse(&rule("R", "**"), ""), &change, reviewer);
    let state = &run.rounds[0][0].state;
    assert!(
        state["diff"]
            .as_str()
            .unwrap()
            .contains("+t = '[redacted:github-token]'")
    );
    assert!(state["note"].is_string() && !run.sent().contains(&token));
}

#[test]
fn a_rule_may_take_sixteen_slices_and_no_more() {
    let run = Run::of(&rule("R", "**"), large_files("a", 16));
    assert_eq!(
        (run.findings(), run.requests_by_round()),
        (vec!["R PASS".into()], vec![16])
    );
    assert_eq!(
        run.rounds[0][0].state["also_changed_but_not_shown"][0],
        "a/1"
    );

    for count in [17, 100] {
        let run = Run::of(&rule("R", "**"), large_files("a", count));
        assert_eq!(run.findings(), ["R UNAVAILABLE SLICE_LIMIT_EXCEEDED"]);
        assert!(run.rounds.is_empty());
    }
}

#[test]
fn slicing_adds_at_most_32_requests_and_later_rules_use_what_is_left() {
    let sizes = [("a", 16), ("b", 16), ("c", 4), ("d", 3), ("e", 2), ("f", 1)];
    let mut rules: String = sizes
        .iter()
        .map(|(id, _)| rule(id, &format!("{id}/*")))
        .collect();
    rules += &rule("a-again", "a/*");
    let run = Run::of(
        &rules,
        sizes
            .iter()
            .flat_map(|&(id, n)| large_files(id, n))
            .collect(),
    );
    let expected = [
        "a PASS",
        "b PASS",
        "c UNAVAILABLE SLICE_LIMIT_EXCEEDED",
        "d PASS",
        "e UNAVAILABLE SLICE_LIMIT_EXCEEDED",
        "f PASS",
        "a-again PASS",
    ];
    assert_eq!(run.findings(), expected);
    assert_eq!(run.requests_by_round(), [4 + 32]);
}

#[test]
fn a_header_that_fits_no_request_is_oversized() {
    let run = Run::of(&rule("R", "**"), vec![file(&"n".repeat(MAX_CHARS), "x")]);
    assert_eq!(run.findings(), ["R UNAVAILABLE OVERSIZED_DIFF"]);
}

#[test]
fn one_failed_slice_voids_the_rule_and_the_cause_is_told_once() {
    let mut files = large_files("a", 2);
    files.push(file("z", "DANGER"));
    let flaky = |request: &Request| match request.state["diff"].to_string().contains("b/a/0") {
        true => Err(jev::Error::Refused),
        false => reviewer(request),
    };
    let policy = Policy::parse(&[rule("R", "**"), rule("Z", "z")].concat(), "");
    let run = Run::with(&policy, &Change::new(None, files), flaky);
    assert_eq!(run.findings(), ["R UNAVAILABLE JEV_FAILURE", "Z FAIL z"]);
    assert_eq!(run.judged.error, Some(jev::Error::Refused.to_string()));
}

#[test]
fn a_missing_answer_fails_alone() {
    let policy = Policy::parse(&[rule("A", "**"), rule("B", "**")].concat(), "");
    let change = Change::new(None, vec![file("a", "x")]);
    let forgetful = |request: &Request| {
        let mut reply = reviewer(request)?;
        reply.answers.remove("A");
        Ok(reply)
    };
    let run = Run::with(&policy, &change, forgetful);
    assert_eq!(run.findings(), ["A UNAVAILABLE JEV_FAILURE", "B PASS"]);
    assert!(run.judged.error.is_some());
}

#[test]
fn a_secret_in_a_path_or_in_a_rule_s_id_is_not_sent() {
    let [a, b] = ["a1B2c3D4e5F6", "f6E5d4C3b2A1"].map(|it| format!("ghp_{}", it.repeat(3)));
    let files = vec![file(&a, "DANGER"), file("other", "x")];
    let run = Run::of(&[rule(&a, "**"), rule(&b, "**")].concat(), files);
    assert_eq!(run.requests_by_round(), [1, 1]);
    assert!(!run.sent().contains("ghp_"), "{}", run.sent());
}

#[test]
fn a_fail_stands_and_names_its_whole_slice_when_the_second_round_fails() {
    let server = |request: &Request| match request.state.get("files") {
        Some(_) => Err(jev::Error::Refused),
        None => reviewer(request),
    };
    let change = Change::new(None, vec![file("a", "x"), file("b", "DANGER")]);
    let run = Run::with(&Policy::parse(&rule("R", "**"), ""), &change, server);
    assert_eq!(
        (run.findings(), run.judged.error),
        (vec!["R FAIL a b".into()], None)
    );
}

#[test]
fn slices_that_a_server_refuses_are_halved_and_asked_again() {
    let policy = Policy::parse(&rule("R", "**"), "");
    let change = Change::new(None, large_files("a", 1));
    let taking = |limit| {
        let server = |request: &Request| match request.state.to_string().len() > limit {
            true => Err(jev::Error::TooLarge),
            false => reviewer(request),
        };
        Run::with(&policy, &change, server).findings()
    };
    assert_eq!(taking(MAX_CHARS / 4), ["R PASS"]);
    assert_eq!(taking(100), ["R UNAVAILABLE OVERSIZED_DIFF"]);
}

#[test]
fn without_a_way_to_ask_only_rules_that_apply_are_unavailable() {
    let policy = Policy::parse(&[rule("A", "a"), rule("B", "b")].concat(), "");
    let change = Change::new(None, vec![file("a", "x")]);
    let judged = judge(policy.entries(&change), MAX_CHARS, &mut |_| Vec::new());
    let run = Run {
        judged,
        rounds: Vec::new(),
    };
    assert_eq!(
        run.findings(),
        ["A UNAVAILABLE JEV_FAILURE", "B SKIPPED NO_SCOPE_MATCH"]
    );
}

#[test]
fn dense_text_is_sliced_by_jev_s_token_limit_whatever_the_setting() {
    let policy = Policy::parse(&rule("R", "**"), "");
    let change = Change::new(None, vec![file("a", &"1,2,3,4,5,6,7,8\n".repeat(5_000))]);
    let mut ask = |requests: Vec<Request>| {
        assert!(requests.len() > 1 && requests.iter().all(Request::fits));
        requests
            .iter()
            .flat_map(|it| results(it, reviewer(it)))
            .collect()
    };
    let judged = judge(policy.entries(&change), usize::MAX, &mut ask);
    assert_eq!(judged.judgments[0].gap, None);
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn every_added_character_is_sent_once_and_every_state_is_within_the_limit(
        texts in prop::collection::vec("(DANGER\n)?([a\"\\\\я🙂]{0,900}\n){1,2}", 1..4),
        task in "[a\"я ]{0,3000}",
    ) {
        let files = texts.iter().enumerate().map(|(n, text)| file(&n.to_string(), text));
        let change = Change::new(Some(task.into()), files.collect());
        let run = Run::with(&Policy::parse(&rule("R", "**"), ""), &change, reviewer);
        for request in run.rounds.iter().flatten() {
            prop_assert!(request.state.to_string().len() <= MAX_CHARS);
        }
        let diffs = run.rounds[0].iter().map(|request| request.state["diff"].as_str().unwrap());
        let rows = diffs.flat_map(str::lines).filter(|line| !line.starts_with("+++ "));
        let sent: String = rows.filter_map(|line| line.strip_prefix('+')).collect();
        prop_assert_eq!(sent, texts.concat().replace('\n', ""));
    }
}
