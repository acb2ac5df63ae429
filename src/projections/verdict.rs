//! Turns a run into a verdict. The whole is never better than its worst part.

use std::collections::BTreeMap;

use super::State;
use super::headline::headline;
use super::rules::RuleRow;
use super::verdict_file::{Debris, FileRow, Look, Reason, Summary, UNJUDGED, Verdict};
use crate::events::{
    Backend, Candidate, Event, FileEvidence, Level, Outcome, Policy, Record, Run, Status, TextRef,
    Time, Trigger,
};
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;
use crate::text;

/// A file that scores this much gets its popup however small the change.
const ALARMING: f64 = 0.9;

const UNSURE: &str = "unsure";
const BEHAVIOR_CHANGE: &str = "behavior_change";

/// Looks up a text, which may have expired.
pub type Texts<'a> = &'a dyn Fn(&TextRef) -> Option<Redacted>;

/// The verdict of `run`, which `state` has taken in, or `None` once none of its files is pending.
///
/// It follows `run.policy`, so a replay changes that to try other thresholds.
pub fn compose(run: &Run, judged_at: Time, state: &State, texts: Texts<'_>) -> Option<Verdict> {
    let current = state.current.as_ref()?;
    let pending = |path: &RepoPath| {
        current.reviewed
            || !(current.cleared.contains(path) || current.reviewed_files.contains(path))
    };
    let evidence: Vec<&FileEvidence> = run
        .files
        .iter()
        .filter(|file| pending(&file.path))
        .collect();
    let skipped: Vec<RepoPath> = run
        .skipped
        .iter()
        .filter(|path| pending(path))
        .cloned()
        .collect();
    if evidence.is_empty()
        && skipped.is_empty()
        && !(run.files.is_empty() && run.skipped.is_empty())
    {
        return None;
    }

    let mut files: Vec<FileRow> = evidence
        .iter()
        .map(|file| file_row(file, run, state))
        .collect();
    files.extend(fault_row(run, state).filter(|_| files.is_empty()));
    files.sort_by(|a, b| {
        b.attention
            .unwrap_or(2.0)
            .total_cmp(&a.attention.unwrap_or(2.0))
    });
    let unverified = current.proof.iter().flat_map(|proof| &proof.rows);
    let unverified: Vec<_> = unverified
        .filter(|row| pending(&row.file))
        .cloned()
        .collect();
    let mut verdict = Verdict {
        version: 1,
        id: run.id.clone(),
        revision: current.revision,
        alert_revision: current.alert_revision,
        repo: state.root.clone(),
        mode: run.mode,
        reason: if run.trigger == Trigger::Stop {
            "stop"
        } else {
            "manual"
        }
        .into(),
        judged_at: judged_at.to_string(),
        session: run.session.clone(),
        baseline: run.baseline.clone(),
        tree: run.tree.clone(),
        headline: String::new(),
        judge: run.judge.clone(),
        summary: Summary {
            files: evidence.len(),
            added: evidence.iter().map(|file| file.added).sum(),
            removed: evidence.iter().map(|file| file.removed).sum(),
            skipped,
            unverified: unverified.len(),
        },
        look: Look {
            p_ok: 0.0,
            verdict: Level::Unsure,
        },
        files,
        debris: evidence
            .iter()
            .flat_map(|file| debris(file, &run.policy, texts))
            .collect(),
        rules: state.rules.rows(&evidence),
        checks: state.checks.rows(),
        false_claim: state.checks.false_claim(),
        unverified,
        proof: current.proof.as_ref().map(|proof| proof.source.clone()),
        prompts: run
            .prompts
            .iter()
            .map(|prompt| texts(prompt).unwrap_or_default().into())
            .collect(),
        notes: state
            .notes
            .iter()
            .map(|note| note.text.to_string())
            .collect(),
        notify_only: None,
        reviewed: current.reviewed,
        stale: state.is_stale(),
    };
    // Jev's worry about the whole change goes only with a file that accounts for it.
    let is_worrying = |file: &FileEvidence| {
        file.jev
            .as_ref()
            .is_some_and(|answer| answer.look >= run.policy.file_threshold)
    };
    let accounted_for = run
        .files
        .iter()
        .any(|file| !pending(&file.path) && is_worrying(file));
    verdict.look = look(&verdict, run, state, !accounted_for);
    verdict.notify_only = notify_only(&verdict, run, &evidence).map(str::to_owned);
    verdict.headline = headline(&verdict);
    Some(verdict)
}

/// The verdict of a [`Trigger::Base`] run, which owes nothing to the events around it.
pub fn compose_alone(run: &Run, judged_at: Time, root: &str, texts: Texts<'_>) -> Option<Verdict> {
    let mut state = State {
        root: root.to_owned(),
        ..State::default()
    };
    let rules = run.own_rules.iter().cloned().map(Event::from);
    for event in rules.chain([Box::new(Run {
        trigger: Trigger::Manual,
        ..run.clone()
    })
    .into()])
    {
        state.apply(&Record {
            seq: state.seq + 1,
            ts: judged_at,
            event,
        });
    }
    compose(run, judged_at, &state, texts)
}

/// What a verdict came to. It does not depend on any text that can expire.
pub fn outcome(verdict: &Verdict) -> Outcome {
    Outcome {
        level: verdict.look.verdict,
        p_ok: verdict.look.p_ok,
        flagged: verdict
            .files
            .iter()
            .filter(|file| file.flagged)
            .map(|file| file.path.clone())
            .collect(),
        debris: verdict
            .files
            .iter()
            .flat_map(|file| file.debris.values())
            .sum(),
    }
}

fn look(verdict: &Verdict, run: &Run, state: &State, overall_stands: bool) -> Look {
    let Policy { green, unsure, .. } = run.policy;
    let overall = run.overall.filter(|_| overall_stands);
    // Jev's word on the whole change stands for the files that it has little doubt about.
    let spoken_for = |file: &FileRow| {
        overall.is_some_and(|overall| overall.whole)
            && !file.flagged
            && file.attention.is_some_and(|p| round(1.0 - p) >= unsure)
    };
    let attentions = verdict
        .files
        .iter()
        .filter(|file| !spoken_for(file))
        .filter_map(|file| file.attention);
    let p_ok = round(
        1.0 - attentions
            .chain(overall.map(|overall| overall.look))
            .fold(0.0, f64::max),
    );

    let by_jev = run.judge.backend == Backend::Jev;
    let found_something = verdict
        .files
        .iter()
        .any(|file| file.flagged && !file.is_unjudged())
        || verdict.rules.iter().any(RuleRow::failed)
        || verdict.checks.iter().any(|check| check.failed())
        || verdict.false_claim.is_some();
    let read_everything = by_jev
        && run.judge.error.is_none()
        && !verdict.stale
        && !verdict.files.iter().any(|file| file.flagged)
        && !verdict.rules.iter().any(RuleRow::unavailable)
        && !state.notes.iter().any(|note| note.forbids_green);
    let level = if found_something || (by_jev && p_ok < unsure && p_ok < green) {
        Level::Look
    } else if read_everything && p_ok >= green {
        Level::Ok
    } else {
        Level::Unsure
    };
    // A reader that looks only at the number must not see green either.
    let ceiling = if level == Level::Ok {
        1.0
    } else {
        round(green - 0.01).max(0.0)
    };
    Look {
        p_ok: p_ok.min(ceiling),
        verdict: level,
    }
}

fn notify_only(verdict: &Verdict, run: &Run, evidence: &[&FileEvidence]) -> Option<&'static str> {
    let urgent = verdict.false_claim.is_some() || verdict.rules.iter().any(RuleRow::failed);
    let harmless = |file: &FileRow| {
        file.status != Status::Added && file.attention.is_some_and(|p| p < ALARMING)
    };
    let tiny = verdict.summary.added + verdict.summary.removed <= run.policy.tiny_lines
        && !run.judge.failed
        && verdict.files.iter().all(harmless)
        && evidence
            .iter()
            .all(|file| file.signals.is_empty() && file.unread.is_none());
    match run.trigger {
        _ if urgent => None,
        Trigger::Strip => Some("strip"),
        _ if verdict.files.is_empty() => (!verdict.summary.skipped.is_empty()).then_some("ignored"),
        _ => tiny.then_some("tiny"),
    }
}

fn file_row(file: &FileEvidence, run: &Run, state: &State) -> FileRow {
    let policy = &run.policy;
    let decisive = file.signals.iter().any(|signal| signal.decisive);
    let floor = if decisive {
        file.local.max(policy.file_threshold)
    } else {
        0.0
    };
    let attention = match (&file.jev, &file.unread) {
        // What Jev did read of a file can condemn it, but cannot clear it.
        (Some(answer), Some(_)) => Some(answer.look).filter(|&look| look >= policy.file_threshold),
        (None, Some(_)) => None,
        (Some(answer), None) => Some(answer.look),
        (None, None) => Some(file.local),
    };
    let attention = attention.map(|attention| round(attention.max(floor)));
    let flagged = attention.is_none_or(|attention| decisive || attention >= policy.file_threshold);

    let mut debris = BTreeMap::new();
    for candidate in file
        .candidates
        .iter()
        .filter(|candidate| listed(candidate, policy).is_some())
    {
        *debris.entry(candidate.kind).or_default() += 1;
    }
    let answered_kind = file.jev.as_ref().and_then(|answer| answer.kind.as_ref());
    let (kind, kind_top) = match answered_kind.map(|(top, confidence)| (top.as_str(), *confidence))
    {
        _ if attention.is_none() => (UNJUDGED, None),
        // A harmless-sounding kind would turn the popup that the signal calls for into a line.
        Some(("cosmetic" | "routine", _)) | None if decisive => (UNSURE, Some(BEHAVIOR_CHANGE)),
        Some((top, confidence)) if confidence >= policy.kind_confidence => (top, Some(top)),
        Some((top, _)) => (UNSURE, Some(top)),
        None => (UNSURE, (!debris.is_empty()).then_some("debris")),
    };
    FileRow {
        path: file.path.clone(),
        old_path: file.old_path.clone(),
        status: file.status,
        added: file.added,
        removed: file.removed,
        blob: file.blob.clone(),
        author: file.author,
        attention,
        flagged,
        dismissed: state.dismissed.get(&file.path) == Some(&file.blob),
        local: file.jev.is_none(),
        kind: kind.into(),
        kind_top: kind_top.map(str::to_owned),
        kind_confidence: answered_kind.map(|(_, confidence)| *confidence),
        prompt_index: file.prompt.map(|(index, _)| index),
        prompt_confidence: file.prompt.map(|(_, confidence)| confidence),
        reasons: reasons(file, flagged && !decisive && attention.is_some()),
        debris,
    }
}

/// The local judge weighs size too, so it is named wherever the signals do not explain a rank.
fn reasons(file: &FileEvidence, flagged_by_score: bool) -> Vec<Reason> {
    let unread = file.unread.iter().map(|why| Reason {
        code: UNJUDGED.into(),
        line: None,
        text: why.clone().into(),
    });
    let signals = file.signals.iter().map(|s| Reason {
        code: s.code.clone(),
        line: s.line,
        text: s.text.clone().into(),
    });
    let mut reasons: Vec<Reason> = unread.chain(signals).collect();
    if file.jev.is_none() && (reasons.is_empty() || flagged_by_score) {
        reasons.push(Reason {
            code: "size".into(),
            line: None,
            text: size_in_words(file),
        });
    }
    reasons
}

fn size_in_words(file: &FileEvidence) -> String {
    let lines = text::count(file.added + file.removed, "line");
    match (file.status, &file.old_path) {
        (Status::Added, _) => format!("new file of {lines}"),
        (Status::Deleted, _) => format!("deleted file of {lines}"),
        (_, Some(old)) if file.added + file.removed == 0 => format!("moved from {old}"),
        (_, Some(old)) => format!("{lines} changed, moved from {old}"),
        _ => format!("{lines} changed"),
    }
}

/// Stands for the whole tree when a fault left no file to name, since only a row opens a popup.
fn fault_row(run: &Run, state: &State) -> Option<FileRow> {
    let note = state
        .notes
        .iter()
        .find(|note| note.forbids_green)
        .map(|note| &note.text);
    let fault = run
        .judge
        .error
        .as_ref()
        .filter(|_| run.judge.failed)
        .or(note)?;
    let mut whole = FileEvidence::new(RepoPath::new("."), Status::Modified, run.id.clone());
    whole.unread = Some(fault.clone());
    Some(file_row(&whole, run, state))
}

/// The probability at which `candidate` is listed. Jev's word overrides the local model's.
fn listed(candidate: &Candidate, policy: &Policy) -> Option<f64> {
    candidate
        .jev
        .or(candidate.local)
        .filter(|&p| p >= policy.debris_threshold)
}

fn debris(file: &FileEvidence, policy: &Policy, texts: Texts<'_>) -> Vec<Debris> {
    let stored = file.candidate_lines.as_ref().and_then(texts);
    let lines: Vec<Vec<String>> = stored
        .and_then(|json| serde_json::from_str(&json).ok())
        .unwrap_or_default();
    let item = |(candidate, lines): (&Candidate, Vec<String>)| {
        Some(Debris {
            file: file.path.clone(),
            line: candidate.line,
            end_line: candidate.end_line,
            kind: candidate.kind,
            lines,
            p: round(listed(candidate, policy)?),
            local: candidate.jev.is_none(),
        })
    };
    file.candidates.iter().zip(lines).filter_map(item).collect()
}

/// Keeps `1 - 0.1` from falling short of a threshold of `0.9`.
fn round(p: f64) -> f64 {
    (p * 1e4).round() / 1e4
}
