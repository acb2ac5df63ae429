//! A verdict in words, for every surface. Each label is one line that is safe to print.

use super::file_labels::{of_file, standing, threshold};
use super::headline::{first_finding, headline, news};
use super::{
    Cause, FileRow, Flag, Labels, NotifyOnly, Remark, Summary, Tone, Topic, Verdict, folds,
};
use crate::events::{Backend, Level, Policy};
use crate::projections::checks::CheckRow;
use crate::projections::last_run::Said;
use crate::projections::rules;
use crate::rules::outcome::Outcome;
use crate::text::{self, count, probability};

const SKIPPED_NAMED: usize = 5;
const FAILING_NAMED: usize = 3;

pub(super) fn add(verdict: &mut Verdict, policy: &Policy, said: Said) {
    // The verdict keeps them. They are only not put into words again.
    let (rules, blockers) = (verdict.rules.clone(), verdict.blockers.clone());
    if said.rules_unchecked {
        verdict.rules.retain(|rule| !rule.wants_a_model());
        let unchecked = rules::summary(&verdict.rules, Outcome::Unavailable);
        verdict.blockers.retain_mut(|it| match it.code {
            Cause::RuleUnchecked => unchecked
                .as_ref()
                .inspect(|text| it.text = text::one_line(text).into())
                .is_some(),
            _ => true,
        });
    }
    for file in &mut verdict.files {
        file.labels = of_file(file, standing(file, policy));
        for hunk in &mut file.hunks {
            hunk.aside = folds::aside(hunk);
        }
    }
    verdict.headline = headline(verdict);
    verdict.labels = Labels {
        answer: answer(verdict).into(),
        tone: verdict.look.verdict.into(),
        size: size_to_read(&verdict.summary),
        news: news(verdict),
        judge: judge(verdict),
        status: status(verdict),
        chance: verdict.look.model_p_ok.map(|p| {
            format!(
                "{} puts the chance that nothing needs a look at {}; green needs {}.",
                capital(verdict.judge.who()),
                probability(p),
                threshold(policy.green)
            )
        }),
        quiet: why_quiet(verdict).map(|why| format!("There is no popup, because {why}.")),
        remarks: remarks(verdict, said),
    };
    (verdict.rules, verdict.blockers) = (rules, blockers);
}

fn capital(words: &str) -> String {
    words[..1].to_uppercase() + &words[1..]
}

/// The answer to "do I need to look?".
fn answer(verdict: &Verdict) -> &'static str {
    let mut grave = verdict
        .blockers
        .iter()
        .filter(|blocker| blocker.level == Level::Look);
    let has_any = |causes: &[Cause]| causes.iter().any(|&cause| verdict.has(cause));
    if verdict.is_green() {
        "nothing needs a look"
    } else if grave.any(|blocker| blocker.code != Cause::ModelUnsure) {
        "needs a look"
    } else if has_any(&[
        Cause::FileUnjudged,
        Cause::Fault,
        Cause::WorkLost,
        Cause::EventUnreadable,
        Cause::UnknownAgent,
    ]) {
        "not fully judged"
    } else if verdict.has(Cause::ReviewerReading) {
        "the reviewer is reading"
    } else if verdict.has(Cause::WorkLeft) {
        "work is pending elsewhere"
    } else if has_any(&[Cause::Unverified, Cause::CheckInDoubt]) {
        "not verified"
    } else if first_finding(verdict).is_some() {
        "may need a look"
    } else if verdict.judge.backend == Backend::Local {
        "no file stands out"
    } else if verdict.has(Cause::ModelUnsure) {
        "unsure · no file stands out"
    } else {
        "unsure"
    }
}

/// A few words that hold nothing from the repository, so that a status bar need not escape them.
fn status(verdict: &Verdict) -> String {
    let files = |flags: &[Flag]| {
        let is_flagged = |file: &&FileRow| file.flagged_by.is_some_and(|it| flags.contains(&it));
        let flagged = verdict.files.iter().filter(is_flagged);
        flagged.map(FileRow::file_count).sum::<usize>()
    };
    let words = |cause| match cause {
        Cause::FalseClaim => "false claim".into(),
        Cause::CheckFailed => "check failing".into(),
        Cause::CheckInDoubt => "check in doubt".into(),
        Cause::RuleFailed => "rule failed".into(),
        Cause::RuleUnchecked => "rule not checked".into(),
        Cause::FileFlagged => format!("{} to look at", files(&[Flag::Signal, Flag::Score])),
        Cause::FileUnjudged => format!("{} not judged", files(&[Flag::Unjudged])),
        Cause::Fault => "could not judge".into(),
        Cause::WorkLeft => "work elsewhere".into(),
        Cause::WorkLost | Cause::EventUnreadable => "history incomplete".into(),
        Cause::UnknownAgent => "unsupported agent".into(),
        Cause::Unverified => format!("{} unverified", verdict.unverified.len()),
        Cause::ModelUnsure => "unsure".into(),
        Cause::ModelFailed if !verdict.judge.failed => "flawed answer".into(),
        Cause::ModelFailed => format!("{} failed", verdict.judge.who().trim_start_matches("the ")),
        Cause::ModelUntrusted => "untrusted model".into(),
        Cause::ReviewerReading => "reviewing".into(),
        Cause::LocalJudge => "local".into(),
        Cause::FlagKept => "partly kept".into(),
        Cause::Stale => "stale".into(),
    };
    let mut parts: Vec<String> = verdict
        .blockers
        .iter()
        .map(|blocker| words(blocker.code))
        .collect();
    parts.dedup();
    if parts.is_empty() {
        "ok".into()
    } else {
        parts.join(", ")
    }
}

fn judge(verdict: &Verdict) -> String {
    let who = verdict.judge.who();
    match (&verdict.judge.model, verdict.look.model_p_ok) {
        _ if verdict.has(Cause::Fault) => "not judged".into(),
        _ if verdict.judge.failed => format!("{who} failed"),
        _ if verdict.judge.backend == Backend::Reviewer && verdict.judge.awaits_reviewer() => {
            let asked = verdict
                .judge
                .reviewer
                .iter()
                .map(|it| text::one_line(&it.model));
            format!("asking {}", String::from_iter(asked))
        }
        _ if verdict.judge.backend == Backend::Local => "local judge".into(),
        (Some(model), Some(p)) => format!("{} p(ok) {}", text::one_line(model), probability(p)),
        _ if verdict.has(Cause::FileUnjudged) => format!("not read by {who}"),
        _ => format!("nothing for {who} to read"),
    }
}

fn why_quiet(verdict: &Verdict) -> Option<&'static str> {
    let mut flagged = verdict.files.iter().filter(|file| file.flagged).peekable();
    Some(match verdict.notify_only {
        _ if verdict.interrupt => return None,
        Some(NotifyOnly::Tiny) => "the change is tiny and shows no risk",
        Some(NotifyOnly::Strip) => "it follows your own strip or revert",
        Some(NotifyOnly::Ignored) => "only ignored files changed",
        None if flagged.peek().is_some() && flagged.all(|file| file.dismissed) => {
            "you dismissed it"
        }
        None => return None,
    })
}

/// What concerns the change as a whole, gravest topic first.
fn remarks(verdict: &Verdict, said: Said) -> Vec<Remark> {
    let claim = verdict.false_claim.iter();
    let mut remarks: Vec<Remark> = claim
        .map(|claim| Remark::new(Topic::Claim, Tone::Look, claim.describe()))
        .collect();
    remarks.extend(verdict.checks.iter().flat_map(of_check));
    remarks.extend(rules::remarks(&verdict.rules));
    remarks.extend(verdict.unverified.iter().map(|row| Remark {
        path: Some(row.file.clone()),
        line: Some(row.line),
        ..Remark::new(
            Topic::Unverified,
            Tone::Unsure,
            format!("{}:{} {}", row.file, row.line, row.summary),
        )
    }));

    let summary = &verdict.summary;
    if !summary.skipped.is_empty() {
        remarks.push(Remark::new(
            Topic::Skipped,
            Tone::Muted,
            text::some_of(&summary.skipped, SKIPPED_NAMED),
        ));
    }
    if let Some(turn) = verdict
        .turn
        .as_ref()
        .filter(|turn| turn.files <= summary.files)
        && turn.added + turn.removed < summary.added + summary.removed
    {
        let text = format!(
            "the last one changed {}",
            size(turn.files, turn.added, turn.removed)
        );
        remarks.push(Remark::new(Topic::Turn, Tone::Muted, text));
    }

    let left = verdict
        .blockers
        .iter()
        .filter(|it| it.code == Cause::WorkLeft);
    remarks.extend(left.map(|it| {
        let text = format!(
            "The agent has unreviewed {}. `jev-lens status` lists it.",
            it.text
        );
        Remark::new(Topic::Note, Tone::Unsure, text)
    }));
    let stale = verdict
        .stale
        .then(|| "The working tree has changed since this verdict.".to_owned());
    let notes = stale.into_iter().chain(verdict.notes.iter().cloned());
    remarks.extend(notes.map(|note| Remark::new(Topic::Note, Tone::Unsure, note)));
    remarks.extend(judge_trouble(verdict).filter(|_| !said.why_no_model || verdict.judge.failed));
    let caveats = verdict.blockers.iter().filter_map(|it| match it.code {
        Cause::ModelUntrusted => Some(format!("Not green, since {}.", it.text)),
        Cause::ReviewerReading => {
            Some("The reviewer is reading. `jev-lens show --wait` waits for it.".into())
        }
        _ => None,
    });
    remarks.extend(caveats.map(|text| Remark::new(Topic::Note, Tone::Unsure, text)));
    let beside_jev = verdict
        .judge
        .reviewer
        .as_ref()
        .filter(|_| verdict.judge.who() == "Jev");
    let silence = beside_jev.and_then(|it| it.error.as_ref());
    remarks.extend(silence.map(|why| {
        Remark::new(
            Topic::Note,
            Tone::Unsure,
            format!("Not all is explained: {why}"),
        )
    }));
    remarks
}

fn of_check(check: &CheckRow) -> Vec<Remark> {
    let tone = match () {
        () if check.failed() => Tone::Look,
        () if check.is_in_doubt() => Tone::Unsure,
        () => Tone::Plain,
    };
    let mut line = format!("{}: `{}`", check.text, text::shorten(&check.command, 60));
    if !check.dir.is_empty() && !check.command.contains(&check.dir) {
        line += &format!(" in {}", check.dir);
    }
    let mut remarks = vec![Remark::new(Topic::Checks, tone, line)];
    if !check.failing.is_empty() {
        let names: Vec<_> = check
            .failing
            .iter()
            .map(|name| text::shorten(name, 80))
            .collect();
        let more = if names.len() > FAILING_NAMED {
            " and more"
        } else {
            ""
        };
        let names = names[..names.len().min(FAILING_NAMED)].join(", ");
        remarks.push(Remark::new(
            Topic::Checks,
            Tone::Muted,
            format!("in {names}{more}"),
        ));
    }
    if check.claimed {
        let words = "the agent reports a pass, but the code has changed since the last run";
        remarks.push(Remark::new(Topic::Checks, Tone::Unsure, words.into()));
    }
    remarks
}

/// Why no model judged, or not all of it.
fn judge_trouble(verdict: &Verdict) -> Option<Remark> {
    let (judge, who) = (&verdict.judge, capital(verdict.judge.who()));
    let (tone, lead) = match (judge.backend, judge.failed) {
        _ if verdict.has(Cause::Fault) => (Tone::Unsure, "Nothing was judged".into()),
        (Backend::Jev | Backend::Reviewer, _) => {
            (Tone::Unsure, format!("{who} answered only in part"))
        }
        (Backend::Local, true) => (
            Tone::Unsure,
            format!("{who} failed, so the local judge ranked the files"),
        ),
        (Backend::Local, false) => (Tone::Muted, "Ranked locally, which is never green".into()),
    };
    Some(Remark::new(
        Topic::Note,
        tone,
        format!("{lead}: {}", judge.error.as_ref()?),
    ))
}

fn size(files: usize, added: usize, removed: usize) -> String {
    format!("{} +{added} -{removed}", count(files, "file"))
}

pub(super) fn size_to_read(summary: &Summary) -> String {
    let size = size(summary.files, summary.added, summary.removed);
    match summary.folded + summary.kept {
        0 => size,
        _ => format!("{size}, {} to read", count(summary.to_read, "line")),
    }
}
