//! The fold that holds the last run whole, and what has happened to it since.
//!
//! It grows with the pending work, so it is kept apart from [`State`], which every hook reads.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::rules::{RuleRow, pending_paths};
use super::traces::Traces;
use super::undo::{Acceptances, Lanes};
use super::{Current, Roots, State, Verdict, compose};
use crate::events::{
    Backend, Compared, Event, Fault, Judge, Judged, Level, Portion, Proof, Record, Reviewed,
    Revised, Run, Seq, Skip, Skipped, Time, Trigger, Unasked,
};
use crate::repo_path::RepoPath;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LastRun {
    /// It outlasts its verdict, since the next run is recorded against it.
    pub run: Option<Run>,
    /// A fault since that run, as a run that saw nothing.
    fault: Option<Run>,
    pub reviewed_files: BTreeSet<RepoPath>,
    /// The hunks that are accepted, in files that are not.
    pub kept: BTreeMap<RepoPath, Vec<Portion>>,
    pub acceptances: Acceptances,
    /// Files that were committed, reverted or put away. They may come back.
    pub cleared: BTreeSet<RepoPath>,
    pub proof: Option<Proof>,
    /// The content id at which each file was dismissed.
    pub dismissed: BTreeMap<RepoPath, String>,
    pub last_dismissal: Seq,
    pub traces: Traces,
    pub said: Said,
    /// What the run itself found wrong.
    findings: BTreeSet<String>,
    /// The findings of every lane, as last announced.
    announced: BTreeSet<String>,
}

/// What comes of having no model, and an earlier verdict has told the person already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub why_no_model: bool,
    pub rules_unchecked: bool,
    /// Whether the latest verdict, or one before it, had rules that no model checked.
    had_rules: bool,
}

impl Said {
    fn before(self, run: &Run, previous: Option<(String, Judge)>, has_rules: bool) -> Self {
        let is_as_before = |(_, judge): &(String, Judge)| {
            *judge == run.judge && judge.backend == Backend::Local && !judge.failed
        };
        let (why_no_model, rules_unchecked) = match previous.filter(is_as_before) {
            Some((id, _)) if id == run.id => (self.why_no_model, self.rules_unchecked),
            Some(_) => (true, self.had_rules),
            None => (false, false),
        };
        let had_rules = has_rules || rules_unchecked;
        Self {
            why_no_model,
            rules_unchecked,
            had_rules,
        }
    }
}

impl LastRun {
    /// Whether [`Self::apply`] has any use for `event`. None of a turn's own events is one.
    pub fn follows(event: &Event) -> bool {
        matches!(
            event,
            Event::Judged(_)
                | Event::Revised(_)
                | Event::Fault(_)
                | Event::Skipped(_)
                | Event::Proof(_)
                | Event::Tracked(_)
                | Event::Reviewed(_)
                | Event::ReviewUndone(_)
                | Event::Dismissed(_)
        )
    }

    /// Takes in `record`, and has `state` do so too.
    pub fn apply(&mut self, state: &mut State, record: &Record) {
        let Record { seq, ts, event } = record;
        let stops = state.unjudged_stops.len();
        let lanes = matches!(event, Event::Reviewed(_)).then(|| Lanes::of(state));
        state.apply(record);
        let answers_a_stop = state.unjudged_stops.len() < stops;
        let revised = match event {
            Event::Judged(judged) => {
                let previous = self
                    .run
                    .as_ref()
                    .map(|run| (run.id.clone(), run.judge.clone()));
                let run = judged.after(self.run.take());
                state.rules.on_pending(&pending_paths(&run.files));
                let rules = state.rules.rows(&Vec::from_iter(&run.files));
                self.said =
                    self.said
                        .before(&run, previous, rules.iter().any(RuleRow::wants_a_model));
                self.traces.on_judged(state, run.covers, Some(&run));
                (self.run, self.fault) = (Some(run), None);
                self.on_verdict(state, *ts, answers_a_stop)
            }
            Event::Revised(revised) => {
                let run = revised.0.after(self.run.take());
                if let Some(current) = &mut state.current {
                    (current.id, current.awaits_reviewer) = (run.id.clone(), false);
                }
                self.run = Some(run);
                self.note_findings(state)
            }
            Event::Fault(fault) => {
                self.fault = Some(saw_nothing(fault));
                self.on_verdict(state, *ts, answers_a_stop)
            }
            Event::Skipped(skipped) => self.on_skipped(state, skipped, answers_a_stop),
            Event::Proof(proof) => {
                self.proof = Some(proof.clone());
                self.alert_if_worse(state);
                true
            }
            Event::Tracked(tracked) if state.awaits_review() => {
                let mut cleared: BTreeSet<_> = tracked.cleared.iter().cloned().collect();
                for file in self.run.iter().flat_map(|run| &run.files) {
                    if file.unasked == Some(Unasked::Unseen) {
                        cleared.remove(&file.path);
                    }
                }
                std::mem::replace(&mut self.cleared, cleared) != self.cleared
            }
            Event::Reviewed(review) => {
                let traces = self.on_reviewed(state, review);
                let lanes = lanes.expect("they are copied before every review");
                self.acceptances.push(state, review, lanes, traces);
                true
            }
            Event::ReviewUndone(undo) => {
                self.on_review_undone(&undo.of);
                self.acceptances
                    .take_back(undo.review, state, &mut self.traces);
                true
            }
            Event::Dismissed(dismissed) => {
                self.dismissed.extend(dismissed.files.clone());
                self.last_dismissal = *seq;
                true
            }
            _ => false,
        };
        if revised && let Some(current) = &mut state.current {
            current.revision = *seq;
        }
    }

    /// What the latest verdict was made from.
    pub fn shown(&self) -> Option<&Run> {
        self.fault.as_ref().or(self.run.as_ref())
    }

    pub fn add_roots(&self, roots: &mut Roots) {
        if let Some(run) = self.shown() {
            roots.trees.extend([run.baseline.clone(), run.tree.clone()]);
            roots.add_texts(run.prompts.iter().map(|prompt| &prompt.text));
            roots.add_texts(run.files.iter().flat_map(|file| &file.candidate_lines));
            roots.add_texts(
                run.files
                    .iter()
                    .flat_map(|file| file.findings())
                    .map(|it| &it.words),
            );
        }
    }

    /// Returns the traces of its files as they were.
    fn on_reviewed(&mut self, state: &State, review: &Reviewed) -> Traces {
        let is_current = state
            .current
            .as_ref()
            .is_some_and(|current| current.id == review.verdict_id);
        match &review.files {
            Some(files) if is_current => {
                self.reviewed_files.extend(files.iter().cloned());
                for part in &review.parts {
                    let kept = self.kept.entry(part.path.clone()).or_default();
                    kept.extend(part.portions.iter().cloned());
                }
            }
            Some(_) => {}
            None => self.dismissed.clear(),
        }
        let shown = self.run.iter().filter(|run| run.id == review.verdict_id);
        let paths = shown.flat_map(|run| &run.files).map(|file| &file.path);
        let named: Option<BTreeSet<_>> = review.files.as_ref().map(BTreeSet::from_iter);
        self.traces.on_reviewed(
            paths.filter(|path| named.as_ref().is_none_or(|named| named.contains(path))),
        )
    }

    fn on_review_undone(&mut self, review: &Reviewed) {
        for path in review.files.iter().flatten() {
            self.reviewed_files.remove(path);
        }
        for part in &review.parts {
            if let Some(kept) = self.kept.get_mut(&part.path) {
                kept.retain(|portion| !part.portions.contains(portion));
            }
        }
        self.kept.retain(|_, portions| !portions.is_empty());
    }

    fn on_verdict(&mut self, state: &mut State, at: Time, answers_a_stop: bool) -> bool {
        let run = self.shown().expect("a run or a fault was just taken in");
        let mid_turn = state.turns.is_mid_turn() && run.trigger != Trigger::Stop;
        let is_repeat = |current: &Current| {
            let is_same = current.id == run.id || run.next_id.as_ref() == Some(&current.id);
            is_same && !current.reviewed && !(current.mid_turn && answers_a_stop)
        };
        let repeated = state.current.take().filter(is_repeat);
        state.reviewed_id.take_if(|id| *id == run.id);
        state.current = Some(Current {
            run: state.seq,
            at,
            id: run.id.clone(),
            tree: run.tree.clone(),
            rows: run.files.len() + run.skipped.len(),
            revision: state.seq,
            alert_revision: repeated.as_ref().map_or(state.seq, |it| it.alert_revision),
            reviewed: false,
            mid_turn,
            // A strip in the agent's turn says nothing of what the person has seen.
            follows_strip: run.trigger == Trigger::Strip && !mid_turn && !answers_a_stop,
            awaits_reviewer: run.judge.awaits_reviewer(),
        });
        self.proof = run.proof.clone();
        self.reviewed_files.clear();
        self.kept.clear();
        self.cleared.clear();
        if repeated.is_none() {
            self.announced.clear();
        }
        self.note_findings(state)
    }

    fn note_findings(&mut self, state: &mut State) -> bool {
        let run = self.shown().expect("a run or a fault was just taken in");
        let (policy, is_final) = (run.policy.current(), !run.judge.awaits_reviewer());
        let sentences = run.files.iter().flat_map(|file| file.findings());
        let sentences: Vec<String> = sentences
            .map(|it| format!("finding {}", it.words.hash))
            .collect();
        let outcome = compose(state, self, policy)
            .map(|it| it.outcome())
            .unwrap_or_default();
        self.dismissed
            .retain(|path, _| !is_final || outcome.flagged.binary_search(path).is_ok());
        let levels = [Level::Unsure, Level::Look]
            .into_iter()
            .filter(|&level| level <= outcome.level);
        let flagged = outcome.flagged.iter().map(|path| format!("file {path}"));
        self.findings = levels
            .map(|level| level.name().to_owned())
            .chain(flagged)
            .chain(sentences)
            .collect();
        self.alert_if_worse(state);
        true
    }

    fn on_skipped(&mut self, state: &mut State, skipped: &Skipped, answers_a_stop: bool) -> bool {
        state.current.take_if(|_| skipped.why != Skip::Coalesced);
        let was_stale = state.is_stale();
        let standing = self.run.as_ref().filter(|_| state.current.is_some());
        self.traces.on_judged(state, skipped.covers, standing);
        // What was said while the agent worked may have gone unseen, so its stop says it again.
        if let Some(current) = state
            .current
            .as_mut()
            .filter(|current| current.mid_turn && answers_a_stop)
        {
            current.mid_turn = false;
            self.announced.clear();
        }
        self.alert_if_worse(state) || was_stale != state.is_stale()
    }

    /// Only a judge raises an alert. A test that fails in mid-turn is the agent's business.
    fn alert_if_worse(&mut self, state: &mut State) -> bool {
        let Some(current) = &mut state.current else {
            return false;
        };
        let unverified = self.proof.iter().flat_map(|proof| &proof.rows);
        let mut findings = self.findings.clone();
        findings.extend(unverified.map(|row| format!("unverified {}:{}", row.file, row.line)));
        findings.extend(state.left.iter().map(|place| format!("left {place}")));
        findings.extend(
            state
                .checks
                .alarms()
                .into_iter()
                .chain(state.rules.alarms()),
        );
        let worse = !findings.is_subset(&self.announced);
        if worse {
            current.alert_revision = state.seq;
        }
        // What a run lacks while it waits for the reviewer is no news when it comes back.
        if !current.awaits_reviewer {
            self.announced.clear();
        }
        self.announced.extend(findings);
        worse
    }
}

/// Both sides are the baseline, so that marking its verdict reviewed accepts nothing.
fn saw_nothing(fault: &Fault) -> Run {
    Run {
        id: fault.id.clone(),
        next_id: None,
        mode: fault.mode,
        trigger: fault.trigger,
        covers: fault.covers,
        session: fault.session.clone(),
        baseline: fault.baseline.clone(),
        tree: fault.baseline.clone(),
        policy: fault.policy,
        question_version: 0,
        judge: Judge::local(fault.error.clone(), true),
        prompts: Vec::new(),
        files: Vec::new(),
        skipped: Vec::new(),
        overall: None,
        turn: None,
        proof: None,
        latency_ms: 0,
        outcome: fault.outcome.clone(),
    }
}

/// Both folds together, for whoever reads a journal from its start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fold {
    pub state: State,
    pub last: LastRun,
}

impl Fold {
    pub fn apply(&mut self, record: &Record) {
        self.last.apply(&mut self.state, record);
    }

    /// The verdict there would be after `event`, without texts or labels.
    pub fn preview(&self, event: impl Into<Event>) -> Option<Verdict> {
        let Self { state, last } = self.clone().followed_by([event.into()]);
        compose(&state, &last, last.shown()?.policy)
    }

    /// The event that records `run` next, with what it comes to.
    pub fn record(&self, run: Run) -> Judged {
        self.record_as(run, |whole| Box::new(whole).into())
    }

    /// The same for the last run with the reviewer's answers in it.
    pub fn record_revision(&self, run: Run) -> Judged {
        self.record_as(run, |whole| Box::new(Revised(whole)).into())
    }

    fn record_as(&self, mut run: Run, event: fn(Judged) -> Event) -> Judged {
        let verdict = self.preview(event(Judged::whole(run.clone())));
        run.outcome = verdict.map(|it| it.outcome()).unwrap_or_default();
        Judged::since(self.last.run.as_ref(), run)
    }

    /// As it would be if `events` came next.
    pub fn followed_by(mut self, events: impl IntoIterator<Item = Event>) -> Self {
        for event in events {
            self.apply(&Record {
                seq: self.state.seq + 1,
                ts: self.state.ts,
                event,
            });
        }
        self
    }

    /// A one-off run by itself: it owes nothing to the events around it.
    pub fn of_comparison(compared: &Compared, root: &str, at: Time) -> Self {
        let mut fold = Self::default();
        (fold.state.root, fold.state.ts) = (root.to_owned(), at);
        let rules = compared.rules.iter().cloned().map(Event::from);
        fold.followed_by(rules.chain([Box::new(Judged::whole(compared.run.clone())).into()]))
    }
}
