use super::Outcome::*;
use super::*;
use crate::rules::builtin;

fn slice(p: f64, files: &[(&str, Option<f64>)]) -> SliceAnswer {
    let answered = |&(path, p): &(&str, Option<f64>)| Some((RepoPath::new(path), p?));
    SliceAnswer {
        paths: files.iter().map(|(path, _)| RepoPath::new(path)).collect(),
        p,
        by_file: files.iter().filter_map(answered).collect(),
    }
}

fn rule(severity: Severity) -> Judgment {
    Judgment {
        severity: Some(severity),
        ..Judgment::default()
    }
}

fn outcomes(rule: &Judgment, thresholds: &Thresholds, probabilities: &[f64]) -> Vec<Outcome> {
    let outcome = |&p: &f64| {
        let judgment = Judgment {
            answers: vec![slice(p, &[("a", None)])],
            ..rule.clone()
        };
        judgment.findings(thresholds)[0].outcome
    };
    probabilities.iter().map(outcome).collect()
}

/// Each finding as its outcome and paths.
fn summary(answers: Vec<SliceAnswer>, gap: Option<Gap>) -> Vec<String> {
    let judgment = Judgment {
        answers,
        gap,
        ..rule(Severity::Error)
    };
    let line = |finding: Finding| {
        let paths: Vec<&str> = finding.paths.iter().map(RepoPath::as_str).collect();
        format!("{} {}", finding.outcome, paths.join(" "))
    };
    let findings = judgment.findings(&Thresholds::default());
    findings.into_iter().map(line).collect()
}

#[test]
fn the_outcome_table_holds_at_every_boundary() {
    let defaults = Thresholds::default();
    assert_eq!(
        outcomes(
            &rule(Severity::Error),
            &defaults,
            &[0.0, 0.39, 0.40, 0.69, 0.70, 1.0]
        ),
        [Pass, Pass, Warn, Warn, Fail, Fail]
    );
    assert_eq!(
        outcomes(&rule(Severity::Warning), &defaults, &[0.59, 0.60, 1.0]),
        [Pass, Warn, Warn]
    );
}

#[test]
fn a_repository_s_thresholds_move_its_rules_and_not_the_built_ins() {
    let strict = Thresholds {
        error_warn: 0.1,
        error_fail: 0.2,
        warning_warn: 0.3,
    };
    assert_eq!(
        outcomes(&rule(Severity::Error), &strict, &[0.1, 0.2]),
        [Warn, Fail]
    );
    assert_eq!(
        outcomes(&rule(Severity::Warning), &strict, &[0.29, 0.3]),
        [Pass, Warn]
    );

    let [creep, complexity, tests] = builtin::rules().map(|rule| Judgment::of(&rule));
    assert_eq!(
        outcomes(&creep, &strict, &[0.64, 0.65, 0.89, 0.90]),
        [Pass, Warn, Warn, Fail]
    );
    assert_eq!(
        outcomes(&complexity, &strict, &[0.49, 0.50, 1.0]),
        [Pass, Warn, Warn]
    );
    assert_eq!(
        outcomes(&tests, &strict, &[0.59, 0.60, 1.0]),
        [Pass, Warn, Warn]
    );
}

#[test]
fn the_worst_slice_decides_and_only_flagged_slices_are_named() {
    let answers = [(0.1, "a"), (0.5, "b"), (0.9, "c")].map(|(p, path)| slice(p, &[(path, None)]));
    assert_eq!(summary(answers.to_vec(), None), ["FAIL c b"]);
}

#[test]
fn a_file_is_cleared_only_when_another_explains_the_violation() {
    let named = |a, b| summary(vec![slice(0.9, &[("a", a), ("b", b)])], None);
    assert_eq!(named(Some(0.1), Some(0.9)), ["FAIL b"]);
    assert_eq!(named(Some(0.1), Some(0.2)), ["FAIL b a"]);
    assert_eq!(named(None, Some(0.8)), ["FAIL a b"]);
}

#[test]
fn incomplete_evidence_never_passes_and_never_hides_a_violation() {
    let beside_a_secret = |p| {
        let gap = Gap::new(Reason::BlockedEvidence, vec![RepoPath::new(".env")]);
        summary(vec![slice(p, &[("a", None)])], Some(gap))
    };
    assert_eq!(beside_a_secret(0.0), ["UNAVAILABLE .env"]);
    assert_eq!(beside_a_secret(0.5), ["UNAVAILABLE .env", "WARN a"]);
    assert_eq!(beside_a_secret(0.9), ["FAIL a", "UNAVAILABLE .env"]);
    assert_eq!(summary(Vec::new(), None), ["UNAVAILABLE "]);
}
