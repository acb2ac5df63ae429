//! Turns a run into a verdict: whether it is green, whether it interrupts, and in what words.
//!
//! Surfaces draw what is here and derive nothing. The whole is never better than its worst part.

mod blockers;
mod file_labels;
mod findings;
mod folds;
mod format;
mod headline;
mod kept;
mod labels;
mod piles;
mod rows;
mod turns;

use self::blockers::Chance;
pub use self::findings::{Finding, Severity};
pub use self::format::*;
pub use self::rows::{flagged_hunks, raises};
pub use self::turns::Which;
use super::rules::RuleRow;
use super::{Current, LastRun, State};
use crate::events::{FileEvidence, Level, Mode, Outcome, Policy, Run, Status, TextRef, Trigger};
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;

/// Looks up a text, which may have expired.
pub type Texts<'a> = &'a dyn Fn(&TextRef) -> Option<Redacted>;

/// The latest verdict as a person gets it, or `None` once none of its files is pending.
///
/// It follows today's rules, whichever release made its run.
pub fn verdict(state: &State, last: &LastRun, texts: Texts<'_>) -> Option<Verdict> {
    let run = last.shown()?;
    let mut verdict = compose_with(state, last, run.policy.current(), texts)?;
    let prompts = run.prompts.iter().map(|prompt| texts(&prompt.text));
    verdict.prompts = prompts
        .map(|text| text.unwrap_or_default().into())
        .collect();
    let pending = run
        .files
        .iter()
        .filter(|file| is_pending(state, last, &file.path));
    verdict.debris = pending
        .flat_map(|file| rows::debris(file, &run.policy, texts))
        .collect();
    labels::add(&mut verdict, &run.policy, last.said);
    verdict.findings = findings::of(&verdict);
    Some(verdict)
}

/// The latest verdict under `policy`, without texts or labels. A replay needs no more.
pub fn compose(state: &State, last: &LastRun, policy: Policy) -> Option<Verdict> {
    compose_with(state, last, policy, &|_| None)
}

fn compose_with(
    state: &State,
    last: &LastRun,
    policy: Policy,
    texts: Texts<'_>,
) -> Option<Verdict> {
    let (current, run) = (state.current.as_ref()?, last.shown()?);
    let pending = |path: &RepoPath| is_pending(state, last, path);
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
    let is_about_files =
        current.rows > 0 || (state.awaits_review() && !run.judge.failed && !state.must_speak());
    if evidence.is_empty() && skipped.is_empty() && is_about_files && state.left.is_empty() {
        return None;
    }
    let rules = state.rules.rows(&evidence);
    let unverified = last.proof.iter().flat_map(|proof| &proof.rows);
    let unverified: Vec<_> = unverified
        .filter(|row| pending(&row.file))
        .cloned()
        .collect();

    let (files, lifted) = rows::files(&evidence, &rules, &policy, (state, last), texts);

    let mut verdict = Verdict {
        version: 1,
        id: run.id.clone(),
        next_id: run.next_id.clone(),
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
        judged_at: current.at.to_string(),
        session: run.session.clone(),
        baseline: run.baseline.clone(),
        tree: run.tree.clone(),
        headline: String::new(),
        blockers: Vec::new(),
        interrupt: false,
        would_interrupt: false,
        labels: Labels::default(),
        judge: run.judge.clone(),
        summary: Summary {
            files: evidence.len(),
            added: evidence.iter().map(|file| file.added).sum(),
            removed: evidence.iter().map(|file| file.removed).sum(),
            folded: 0,
            kept: 0,
            to_read: 0,
            skipped,
            unverified: unverified.len(),
        },
        turn: run.turn.as_ref().map(|turn| Turn {
            largest: turn.largest.clone(),
            prompt_index: turn.prompt.and_then(|prompt| run.prompt_index(prompt)),
            files: turn.files,
            added: turn.added,
            removed: turn.removed,
        }),
        look: Look::default(),
        files,
        debris: Vec::new(),
        findings: Vec::new(),
        rules,
        checks: state.checks.rows(),
        false_claim: state.checks.false_claim(),
        unverified,
        proof: last.proof.as_ref().map(|proof| proof.source.clone()),
        prompts: Vec::new(),
        notes: state.warnings(),
        notify_only: None,
        reviewed: current.reviewed,
        // A fault saw no tree that could have changed.
        stale: state.is_stale() && !(run.judge.failed && run.files.is_empty()),
    };
    verdict.count_lines();
    let mut worrying = evidence.clone();
    worrying.retain(|file| !lifted.contains(&file.path));
    let chance = Chance::of(&verdict, &worrying, run, &policy);
    verdict.blockers = blockers::all(&verdict, (state, &evidence), &chance, &policy);
    verdict
        .blockers
        .extend((!lifted.is_empty()).then(blockers::flag_kept));
    verdict.look = chance.look(&verdict.blockers, &policy);
    verdict.notify_only = notify_only(&verdict, current, &evidence, run, &policy);
    let interrupts = interrupts(&verdict) && last.last_dismissal < current.alert_revision;
    verdict.interrupt = interrupts && run.mode == Mode::Active;
    verdict.would_interrupt = interrupts && run.mode == Mode::Shadow;
    Some(verdict)
}

fn is_pending(state: &State, last: &LastRun, path: &RepoPath) -> bool {
    !state.awaits_review() || !(last.cleared.contains(path) || last.reviewed_files.contains(path))
}

impl Verdict {
    /// What it came to. That does not depend on any text that can expire.
    pub fn outcome(&self) -> Outcome {
        let flagged = self.files.iter().filter(|file| file.flagged);
        let mut flagged: Vec<RepoPath> = flagged.map(|file| file.path.clone()).collect();
        flagged.sort();
        Outcome {
            level: self.look.verdict,
            p_ok: self.look.p_ok,
            flagged,
            debris: self
                .files
                .iter()
                .flat_map(|file| file.debris.values())
                .sum(),
        }
    }

    fn count_lines(&mut self) {
        let summary = &mut self.summary;
        summary.folded = self.files.iter().map(FileRow::folded_lines).sum();
        summary.kept = self.files.iter().map(FileRow::kept_lines).sum();
        summary.to_read = summary.added + summary.removed - summary.folded - summary.kept;
    }

    fn has(&self, cause: Cause) -> bool {
        self.blockers.iter().any(|blocker| blocker.code == cause)
    }

    pub fn is_green(&self) -> bool {
        self.look.verdict == Level::Ok
    }

    /// Neither a small change nor an earlier dismissal keeps it quiet.
    fn is_urgent(&self) -> bool {
        self.false_claim.is_some() || self.rules.iter().any(RuleRow::failed)
    }
}

fn notify_only(
    verdict: &Verdict,
    current: &Current,
    evidence: &[&FileEvidence],
    run: &Run,
    policy: &Policy,
) -> Option<NotifyOnly> {
    let harmless = |file: &FileRow| file.status != Status::Added && !file.flagged;
    let tiny = verdict.summary.added + verdict.summary.removed <= policy.tiny_lines
        && !run.judge.failed
        && verdict.files.iter().all(harmless)
        && evidence
            .iter()
            .all(|file| file.signals.is_empty() && file.unread.is_none());
    if verdict.is_urgent() {
        None
    } else if current.follows_strip {
        Some(NotifyOnly::Strip)
    } else if !verdict.unverified.is_empty() {
        None
    } else if verdict.files.is_empty() {
        (!verdict.summary.skipped.is_empty()).then_some(NotifyOnly::Ignored)
    } else {
        tiny.then_some(NotifyOnly::Tiny)
    }
}

fn interrupts(verdict: &Verdict) -> bool {
    let is_dismissed = |path: &RepoPath| {
        verdict
            .files
            .iter()
            .any(|file| file.path == *path && file.dismissed)
    };
    let wants_a_look =
        |file: &FileRow| file.flagged && !file.dismissed && file.kind != rows::COSMETIC;
    let is_new = verdict.is_urgent()
        || verdict
            .unverified
            .iter()
            .any(|row| !is_dismissed(&row.file))
        || verdict.files.iter().any(wants_a_look);
    is_new && verdict.notify_only.is_none() && !verdict.reviewed
}

/// Keeps `1 - 0.1` from falling short of a threshold of `0.9`.
fn round(p: f64) -> f64 {
    (p * 1e4).round() / 1e4
}
