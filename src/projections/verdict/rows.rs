//! A verdict's rows: its files, their hunks and their debris.

use std::collections::BTreeMap;

use super::{
    DOUBT, Debris, FileLabels, FileRow, Flag, HunkRow, MODEL, Piled, RULE, Reason, SIZE, Texts,
    UNJUDGED, folds, piles, round,
};
use crate::events::reviewer::{Finding, Flaw};
use crate::events::{Author, Candidate, FileEvidence, Hunk, Policy, Run, Status, Unasked};
use crate::projections::rules::RuleRow;
use crate::projections::{LastRun, State};
use crate::repo_path::RepoPath;
use crate::text;

pub(super) const COSMETIC: &str = "cosmetic";
pub(super) const UNSURE: &str = "unsure";

/// Unjudged files first, then flagged ones, each by falling attention. With them come the files
/// that were flagged only for hunks that are now kept.
pub(super) fn files(
    pending: &[&FileEvidence],
    rules: &[RuleRow],
    policy: &Policy,
    (state, last): (&State, &LastRun),
    texts: Texts<'_>,
) -> (Vec<FileRow>, Vec<RepoPath>) {
    let Some(run) = last.shown() else {
        return Default::default();
    };
    let mut broken: BTreeMap<&RepoPath, Vec<&RuleRow>> = BTreeMap::new();
    for rule in rules
        .iter()
        .filter(|rule| rule.failed() && policy.fold >= 2)
    {
        for path in &rule.paths {
            broken.entry(path).or_default().push(rule);
        }
    }
    let fault = fault(run, state).filter(|_| pending.is_empty());
    let broken_by = |file: &FileEvidence| {
        let mut paths = [&file.path].into_iter().chain(&file.old_path);
        paths.find_map(|path| broken.get(path))
    };
    let row = |file: &FileEvidence| {
        let broken = broken_by(file);
        let dismissed = last.dismissed.get(&file.path) == Some(&file.blob);
        FileRow {
            dismissed,
            ..file_row(file, broken.map_or(&[], Vec::as_slice), run, policy, texts)
        }
    };
    let (single, piles) = piles::gather(pending, |file| broken_by(file).is_some());
    let mut rows: Vec<FileRow> = single.into_iter().chain(&fault).map(row).collect();
    let piled = |file: &&FileEvidence| Piled {
        path: file.path.clone(),
        old_path: file.old_path.clone(),
    };
    rows.extend(piles.iter().map(|pile| FileRow {
        pile: pile.files.iter().map(piled).collect(),
        ..row(&pile.whole)
    }));
    let mut lifted = Vec::new();
    for row in rows.iter_mut().filter(|_| state.awaits_review()) {
        if last.kept.get(&row.path).is_some_and(|kept| row.keep(kept)) {
            lifted.push(row.path.clone());
        }
    }
    let attention = |row: &FileRow| row.attention.unwrap_or(f64::INFINITY);
    rows.sort_by(|a, b| {
        b.flagged
            .cmp(&a.flagged)
            .then(attention(b).total_cmp(&attention(a)))
    });
    (rows, lifted)
}

/// Stands for the whole tree when a fault left no file to name, since only a row opens a popup.
fn fault(run: &Run, state: &State) -> Option<FileEvidence> {
    let error = run.judge.error.clone().filter(|_| run.judge.failed);
    let mut whole = FileEvidence::new(RepoPath::new("."), Status::Modified, run.id.clone());
    whole.unread = Some(error.or_else(|| state.loss())?);
    Some(whole)
}

/// What its judge made of a file, before any signal counts. `None` if it was not read.
fn score(file: &FileEvidence, policy: &Policy) -> Option<f64> {
    let answer = file.by_models();
    let score = match file.unread {
        // What a model did read of a file can condemn it, but cannot clear it.
        Some(_) => answer.filter(|&look| look >= policy.file_threshold),
        // Size orders rows, and flags none.
        None if policy.fold >= 3 && !file.signals.iter().any(|signal| signal.decisive) => {
            answer.or(Some(file.local * (policy.file_threshold - 0.01).max(0.0)))
        }
        None => answer.or(Some(file.local)),
    };
    score.map(round)
}

/// Why the lens flags `file`, if it does. Rules have no part in that.
pub fn raises(file: &FileEvidence, policy: &Policy) -> Option<Flag> {
    match score(file, policy) {
        None => Some(Flag::Unjudged),
        Some(_) if file.signals.iter().any(|signal| signal.decisive) => Some(Flag::Signal),
        // A guess from its size is no cause to interrupt while a model is about to read it.
        Some(_) if file.awaits_reviewer() && file.by_models().is_none() => None,
        Some(_) if policy.fold >= 3 && file.by_models().is_none() => None,
        Some(score) => (score >= policy.file_threshold).then_some(Flag::Score),
    }
}

/// For each hunk, whether the lens flags it. A cause that names no hunk flags them all.
pub fn flagged_hunks(file: &FileEvidence, policy: &Policy) -> Vec<bool> {
    let is_high = |p: Option<f64>| p.is_some_and(|p| round(p) >= policy.file_threshold);
    let mut flagged: Vec<bool> = file.hunks.iter().map(|hunk| is_high(hunk.look)).collect();
    // The local ranking is high only because of the signals, so it is no cause of its own.
    let is_ranked_locally = policy.fold >= 3 && file.by_models().is_none();
    let is_placed = file.unread.is_none()
        && (flagged.contains(&true) || is_ranked_locally || !is_high(score(file, policy)));
    match (
        raises(file, policy),
        signalled_hunks(file).filter(|_| is_placed),
    ) {
        (Some(_), Some(signalled)) => signalled.into_iter().for_each(|at| flagged[at] = true),
        (flag, _) => flagged.fill(flag.is_some()),
    }
    flagged
}

fn file_row(
    file: &FileEvidence,
    broken: &[&RuleRow],
    run: &Run,
    policy: &Policy,
    texts: Texts<'_>,
) -> FileRow {
    let flagged_by = raises(file, policy).or((!broken.is_empty()).then_some(Flag::Rule));
    let own_score = score(file, policy);
    let attention = match flagged_by {
        Some(Flag::Signal) => {
            own_score.map(|score| round(score.max(file.local).max(policy.file_threshold)))
        }
        _ => own_score,
    };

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
        _ if !broken.is_empty() => ("rule_violation", Some("rule_violation")),
        // A harmless-sounding kind would turn the popup that the signal calls for into a line.
        Some((COSMETIC | "routine", _)) | None if flagged_by == Some(Flag::Signal) => {
            (UNSURE, Some("behavior_change"))
        }
        Some((COSMETIC | "routine", _)) if flagged_by.is_some() && !file.findings().is_empty() => {
            (UNSURE, Some("behavior_change"))
        }
        Some((top, confidence)) if confidence >= policy.kind_confidence => (top, Some(top)),
        Some((top, _)) => (UNSURE, Some(top)),
        None => (UNSURE, (!debris.is_empty()).then_some("debris")),
    };

    let (by_lens, reasons) = (
        flagged_hunks(file, policy),
        reasons(file, broken, flagged_by, texts),
    );
    let turn = run.turn.as_ref().filter(|_| file.author != Author::Person);
    let is_latest = |id: &String, prompt| turn.is_some_and(|turn| turn.touched(id, prompt));
    let hunk = |(hunk, by_lens): (&Hunk, bool)| {
        // A rule is about the whole file.
        let flagged = by_lens || !broken.is_empty();
        let own_score = own_score.map(|score| hunk.look.map_or(score, round));
        let is_own_cause =
            own_score.is_some_and(|score| score >= policy.file_threshold) && hunk.look.is_some();
        let whole = HunkRow {
            id: hunk.id.clone(),
            line: hunk.line,
            end_line: hunk.end_line,
            added: hunk.added,
            removed: hunk.removed,
            symbol: hunk.symbol.clone().map(String::from),
            prompt_index: hunk.prompt.and_then(|prompt| run.prompt_index(prompt)),
            attention: if by_lens && !is_own_cause {
                attention
            } else {
                own_score
            },
            flagged,
            fold: None,
            repeats: None,
            kept: false,
            latest: is_latest(&hunk.id, hunk.prompt),
            aside: None,
        };
        folds::rows(whole, &hunk.stretches, &reasons)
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
        flagged: flagged_by.is_some(),
        flagged_by,
        dismissed: false,
        local: file.by_models().is_none(),
        awaited: file.awaits_reviewer(),
        kind: kind.into(),
        kind_top: kind_top.map(str::to_owned),
        kind_confidence: answered_kind
            .filter(|_| broken.is_empty())
            .map(|(_, confidence)| *confidence),
        prompt_index: file.prompt.and_then(|(prompt, _)| run.prompt_index(prompt)),
        prompt_confidence: file.prompt.map(|(_, confidence)| confidence),
        latest: match file.hunks.is_empty() {
            true => is_latest(&file.blob, file.prompt.map(|(prompt, _)| prompt)),
            false => file
                .hunks
                .iter()
                .any(|hunk| is_latest(&hunk.id, hunk.prompt)),
        },
        labels: FileLabels::default(),
        hunks: file.hunks.iter().zip(by_lens).flat_map(hunk).collect(),
        reasons,
        gaps: file
            .gaps
            .iter()
            .map(|gap| text::one_line(gap).into())
            .collect(),
        debris,
        pile: Vec::new(),
    }
}

/// The hunks that hold the decisive signals, by index, unless one of those has no place.
fn signalled_hunks(file: &FileEvidence) -> Option<Vec<usize>> {
    let holder = |line: u32| {
        let holds = |hunk: &Hunk| (hunk.line..=hunk.end_line).contains(&line);
        file.hunks.iter().position(holds)
    };
    let decisive = file.signals.iter().filter(|signal| signal.decisive);
    let lines = decisive.flat_map(|signal| signal.further.iter().chain([&signal.line]));
    lines.map(|&line| holder(line?)).collect()
}

/// Where nothing else speaks of a file, the local judge says what its change declares.
fn reasons(
    file: &FileEvidence,
    broken: &[&RuleRow],
    flagged_by: Option<Flag>,
    texts: Texts<'_>,
) -> Vec<Reason> {
    let reason = |code: &str, line, text: &str| Reason {
        code: code.into(),
        line,
        text: text::one_line(text).into(),
        quote: None,
        other: None,
    };
    let finding = |finding: &Finding| match finding.read(texts) {
        Some(words) => Reason {
            quote: Some(text::one_line(&words.quote).into()),
            ..reason(MODEL, finding.line, &words.text)
        },
        None => reason(
            MODEL,
            finding.line,
            "the reviewer found a fault here, and its words have expired",
        ),
    };
    let unread = file.unread.iter().map(|why| reason(UNJUDGED, None, why));
    let rules = broken
        .iter()
        .map(|rule| reason(RULE, None, &format!("breaks rule {}", rule.name())));
    let signals = |decisive: bool| {
        let signals = file
            .signals
            .iter()
            .filter(move |signal| signal.decisive == decisive);
        signals.map(|signal| Reason {
            other: signal.other.clone(),
            ..reason(&signal.code, signal.line, &signal.text)
        })
    };
    let mut reasons: Vec<Reason> = unread.chain(rules).chain(signals(true)).collect();
    reasons.extend(file.findings().iter().map(finding));
    reasons.extend(doubt(file, flagged_by).map(|why| reason(DOUBT, None, why)));
    reasons.extend(signals(false));
    if file.by_models().is_none() && reasons.is_empty() {
        reasons.extend(extent_in_words(file).map(|words| reason(SIZE, None, &words)));
    }
    reasons
}

fn doubt(file: &FileEvidence, flagged_by: Option<Flag>) -> Option<&'static str> {
    let review = file.review.as_ref()?;
    let is_unexplained = flagged_by == Some(Flag::Score)
        && review.p.is_some()
        && !review.awaited
        && review.findings.is_empty();
    let unexplained = is_unexplained.then_some("the reviewer names no fault in it");
    review.flaw.map(Flaw::describe).or(unexplained)
}

fn extent_in_words(file: &FileEvidence) -> Option<String> {
    let lines = text::count(file.added + file.removed, "line");
    let declared = file.declarations.as_deref();
    Some(match (file.status, &file.old_path, declared) {
        _ if file.unasked == Some(Unasked::Layout) => "only its layout changed".into(),
        (_, Some(old), Some(declared)) => format!("moved from {old}; {declared}"),
        (_, Some(old), None) => format!("moved from {old}"),
        (_, _, Some(declared)) => declared.into(),
        (Status::Added, ..) => format!("new file of {lines}"),
        (Status::Deleted, ..) => format!("deleted file of {lines}"),
        _ => return None,
    })
}

/// The probability at which `candidate` is listed. Jev's word overrides the local model's.
fn listed(candidate: &Candidate, policy: &Policy) -> Option<f64> {
    candidate
        .jev
        .or(candidate.local)
        .filter(|&p| p >= policy.debris_threshold)
}

pub(super) fn debris(file: &FileEvidence, policy: &Policy, texts: Texts<'_>) -> Vec<Debris> {
    let stored = file.candidate_lines.as_ref().and_then(texts);
    let lines: Vec<Vec<String>> = stored
        .and_then(|json| serde_json::from_str(&json).ok())
        .unwrap_or_default();
    let item = |(candidate, lines): (&Candidate, Vec<String>)| {
        let p = round(listed(candidate, policy)?);
        Some(Debris {
            file: file.path.clone(),
            line: candidate.line,
            end_line: candidate.end_line,
            kind: candidate.kind,
            lines,
            p,
            local: candidate.jev.is_none(),
            label: format!("debris: {} {}", candidate.kind.noun(), text::probability(p)),
        })
    };
    file.candidates.iter().zip(lines).filter_map(item).collect()
}
