//! Everything that forbids green. A verdict is `ok` exactly when there is nothing.

use super::{Blocker, Cause, FileRow, Flag, Look, Verdict, round};
use crate::events::{Backend, FileEvidence, Level, Policy, Run};
use crate::projections::State;
use crate::projections::rules::summary;
use crate::rules::outcome::Outcome;
use crate::text::{self, count};

/// The chance that nothing needs a look.
pub(super) struct Chance {
    /// By every judge.
    p_ok: f64,
    /// By the model's own answers alone, if it gave any.
    by_model: Option<f64>,
}

impl Chance {
    pub fn of(verdict: &Verdict, pending: &[&FileEvidence], run: &Run, policy: &Policy) -> Self {
        let answer = FileEvidence::by_models;
        let worries =
            |file: &&FileEvidence| answer(file).is_some_and(|p| p >= policy.file_threshold);
        // Jev's worry about the whole change goes only with a file that accounts for it.
        let accounted_for = pending.iter().copied().filter(worries).count()
            < run.files.iter().filter(worries).count();
        let overall = run.overall.filter(|_| !accounted_for);
        // Its word on the whole change stands for the files that it has little doubt about.
        let spoken_for = |p: f64| {
            overall.is_some_and(|overall| overall.whole) && round(1.0 - p) >= policy.unsure
        };
        let chance = |scores: Vec<f64>| {
            let worst = scores
                .into_iter()
                .chain(overall.map(|overall| overall.look))
                .reduce(f64::max);
            worst.map(|worst| round(1.0 - worst))
        };
        let score = |file: &FileRow| file.attention.filter(|&p| file.flagged || !spoken_for(p));
        let answers = pending.iter().filter_map(|file| answer(file));
        Self {
            p_ok: chance(verdict.files.iter().filter_map(score).collect()).unwrap_or(1.0),
            by_model: chance(
                answers
                    .filter(|&p| p >= policy.file_threshold || !spoken_for(p))
                    .collect(),
            ),
        }
    }

    pub fn look(&self, blockers: &[Blocker], policy: &Policy) -> Look {
        let worst = blockers.iter().map(|blocker| blocker.level).max();
        // A reader that looks only at the number must not see green either.
        let ceiling = worst.map_or(1.0, |_| round(policy.green - 0.01).max(0.0));
        Look {
            p_ok: self.p_ok.min(ceiling),
            model_p_ok: self.by_model,
            verdict: worst.unwrap_or(Level::Ok),
        }
    }
}

/// Gravest first.
pub(super) fn all(
    verdict: &Verdict,
    (state, pending): (&State, &[&FileEvidence]),
    chance: &Chance,
    policy: &Policy,
) -> Vec<Blocker> {
    let mut blockers = Vec::new();
    let mut add = |code: Cause, level: Level, text: Option<String>| {
        blockers.extend(text.map(|text| Blocker {
            code,
            level,
            text: text::one_line(&text).into(),
        }));
    };
    let when = |holds: bool, text: &str| holds.then(|| text.to_owned());
    let counted = |n: usize, noun: &str, what: &str| (n > 0).then(|| count(n, noun) + what);
    let Verdict {
        judge,
        files,
        rules,
        ..
    } = verdict;
    let (has_files, is_waiting) = (verdict.summary.files > 0, judge.awaits_reviewer());

    add(
        Cause::FalseClaim,
        Level::Look,
        verdict.false_claim.as_ref().map(|claim| claim.describe()),
    );
    for check in verdict.checks.iter().filter(|check| check.failed()) {
        add(Cause::CheckFailed, Level::Look, Some(check.text.clone()));
    }
    add(
        Cause::RuleFailed,
        Level::Look,
        summary(rules, Outcome::Fail),
    );
    add(
        Cause::RuleUnchecked,
        Level::Unsure,
        summary(rules, Outcome::Unavailable).filter(|_| !is_waiting),
    );

    let by_lens = |file: &&FileRow| matches!(file.flagged_by, Some(Flag::Signal | Flag::Score));
    let flagged: Vec<_> = files
        .iter()
        .filter(by_lens)
        .map(|file| &file.path)
        .collect();
    add(
        Cause::FileFlagged,
        Level::Look,
        (!flagged.is_empty()).then(|| format!("look at {}", text::some_of(&flagged, 1))),
    );
    let unjudged = files
        .iter()
        .filter(|file| file.is_unjudged() && has_files)
        .map(FileRow::file_count)
        .sum();
    add(
        Cause::FileUnjudged,
        Level::Unsure,
        counted(unjudged, "file", " not judged"),
    );
    for check in verdict.checks.iter().filter(|check| check.is_in_doubt()) {
        add(Cause::CheckInDoubt, Level::Unsure, Some(check.text.clone()));
    }
    add(
        Cause::Fault,
        Level::Unsure,
        when(judge.failed && !has_files, "could not judge"),
    );
    add(
        Cause::WorkLeft,
        Level::Unsure,
        (!state.left.is_empty()).then(|| format!("work left {}", text::some_of(&state.left, 2))),
    );
    add(
        Cause::WorkLost,
        Level::Unsure,
        when(
            state.notes.iter().any(|note| note.forbids_green),
            "earlier work may be unreviewed",
        ),
    );
    add(
        Cause::UnknownAgent,
        Level::Unsure,
        when(state.unknown_agent, "work of an unsupported agent"),
    );
    if policy.fold >= 2 {
        add(
            Cause::EventUnreadable,
            Level::Unsure,
            counted(state.unreadable.count, "journal event", " cannot be read"),
        );
        add(
            Cause::Unverified,
            Level::Unsure,
            counted(verdict.unverified.len(), "unverified change", ""),
        );
    }

    let (by_model, who) = (judge.backend != Backend::Local, judge.who());
    let is_doubted = by_model && !is_waiting && chance.p_ok < policy.green;
    let level = match is_doubted && chance.p_ok < policy.unsure {
        true => Level::Look,
        false => Level::Unsure,
    };
    // However little the reviewer makes of a fault that it has named.
    let findings = pending.iter().map(|file| file.findings().len()).sum();
    let doubt = counted(findings, "finding", " of the reviewer's")
        .or(when(is_doubted, &format!("{who} is unsure")));
    add(
        Cause::ModelUnsure,
        level,
        doubt.filter(|_| flagged.is_empty()),
    );
    let is_flawed = |file: &&FileEvidence| file.review.as_ref().is_some_and(|it| it.flaw.is_some());
    let flawed = when(
        pending.iter().any(is_flawed),
        "the reviewer's answer is flawed",
    );
    add(
        Cause::ModelFailed,
        Level::Unsure,
        when(judge.failed && has_files, &format!("{who} failed")).or(flawed),
    );
    let model = judge.model.as_deref().unwrap_or(who);
    add(
        Cause::ModelUntrusted,
        Level::Unsure,
        when(
            judge.untrusted,
            &format!("{model} has not passed `jev-lens eval`"),
        ),
    );
    add(
        Cause::ReviewerReading,
        Level::Unsure,
        when(is_waiting, "the reviewer is reading"),
    );
    add(
        Cause::LocalJudge,
        Level::Unsure,
        when(!by_model && !judge.failed, "local judge only"),
    );
    add(
        Cause::Stale,
        Level::Unsure,
        when(verdict.stale, "changed since"),
    );
    blockers
}

/// A judge's word on a file is not the sum of its words on the hunks, so only a judge can clear the rest.
pub(super) fn flag_kept() -> Blocker {
    Blocker {
        code: Cause::FlagKept,
        level: Level::Unsure,
        text: "the rest is not judged again yet".into(),
    }
}
