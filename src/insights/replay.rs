//! Makes each past decision again, and sets it beside the one that was recorded.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::trial::policy_in;
use super::{Coverage, Scope, Trial, name_of};
use crate::events::gate::Gate;
use crate::events::rules::RulesJudged;
use crate::events::{Event, Outcome, Policy, Record, Run, Seq, Time};
use crate::gate;
use crate::ledger::stop;
use crate::projections::{self, Fold, Verdict};
use crate::rules::outcome::Outcome as RuleOutcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Lane {
    Lens,
    Rules,
    Gate,
    Stop,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Decision {
    Lens(Outcome),
    Rule(RuleOutcome),
    /// Absent when the action went through unjudged.
    Gate(Option<gate::Decision>),
    Stop(stop::Decision),
}

impl Decision {
    pub fn name(&self) -> String {
        match self {
            Self::Lens(outcome) => outcome.level.name().to_owned(),
            other => name_of(other),
        }
    }

    fn lane(&self) -> Lane {
        match self {
            Self::Lens(_) => Lane::Lens,
            Self::Rule(_) => Lane::Rules,
            Self::Gate(_) => Lane::Gate,
            Self::Stop(_) => Lane::Stop,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub repo: String,
    pub seq: Seq,
    #[serde(serialize_with = "as_text")]
    pub ts: Time,
    pub lane: Lane,
    /// The verdict's id, the rule's id, the tool or the session.
    pub id: String,
    pub recorded: Decision,
    pub replayed: Decision,
    pub changed: bool,
}

fn as_text<S: serde::Serializer>(ts: &Time, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(ts)
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Count {
    pub decisions: usize,
    pub changed: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Replay {
    /// Judge runs that gave a verdict.
    pub verdicts: usize,
    /// Verdicts whose outcome differs.
    pub changed: usize,
    /// Verdicts that would gain or lose their popup, or name another kind for a file.
    pub shown_differently: usize,
    pub lanes: BTreeMap<Lane, Count>,
    #[serde(flatten)]
    pub coverage: Coverage,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    All,
    Changed,
}

impl Replay {
    /// Whether every decision could be read, and came out as it was recorded.
    pub fn agrees(&self) -> bool {
        self.lanes.values().all(|lane| lane.changed == 0) && !self.coverage.lost_a_decision()
    }
}

pub fn replay(scope: &Scope, trials: &[Trial], rows: Rows) -> Result<Replay> {
    let mut coverage = Coverage::default();
    let mut replayer = Replayer {
        trials,
        rows,
        fold: Fold::default(),
        replay: Replay::default(),
    };
    for repo in &scope.repos {
        replayer.fold = Fold::default();
        coverage.read(repo, scope.since, |record| {
            replayer.step(record, scope.since)
        })?;
    }
    let lens = replayer.replay.lanes.get(&Lane::Lens);
    let Count { decisions, changed } = lens.copied().unwrap_or_default();
    Ok(Replay {
        verdicts: decisions,
        changed,
        coverage,
        ..replayer.replay
    })
}

/// The run in `event`, whole, once `fold` has taken that in.
pub(super) fn run_in<'a>(event: &'a Event, fold: &'a Fold) -> Option<&'a Run> {
    match event {
        Event::Judged(_) | Event::Revised(_) | Event::Fault(_) => fold.last.shown(),
        Event::Compared(compared) => Some(&compared.run),
        _ => None,
    }
}

/// The verdict of that run under `policy`, less its texts.
pub(super) fn verdict_in(event: &Event, fold: &Fold, policy: Policy) -> Option<Verdict> {
    let under_policy = |fold: &Fold| projections::compose(&fold.state, &fold.last, policy);
    match event {
        Event::Compared(compared) => under_policy(&Fold::of_comparison(
            compared,
            &fold.state.root,
            fold.state.ts,
        )),
        _ => under_policy(fold),
    }
}

/// The rules lane's judgments in `event`.
pub(super) fn rule_judgments(event: &Event) -> &[RulesJudged] {
    match event {
        Event::RulesJudged(judged) => std::slice::from_ref(judged),
        Event::Compared(compared) => &compared.rules,
        _ => &[],
    }
}

struct Replayer<'a> {
    trials: &'a [Trial],
    rows: Rows,
    fold: Fold,
    replay: Replay,
}

impl Replayer<'_> {
    fn step(&mut self, mut record: Record, since: Time) {
        let policy_before = policy_in(&mut record.event).copied();
        for trial in self.trials {
            trial.apply(&mut record.event);
        }
        self.fold.apply(&record);
        if record.ts < since {
            return;
        }
        for judged in rule_judgments(&record.event) {
            for rule in &judged.rules {
                let worst = &rule.judgment.findings(&judged.thresholds)[0];
                self.compare(
                    worst.name(),
                    Decision::Rule(rule.outcome),
                    Decision::Rule(worst.outcome),
                );
            }
        }
        if let Some(policy_before) = policy_before {
            self.compare_verdict(&record.event, policy_before);
        }
        match &record.event {
            Event::GateDecided(decided) => {
                let ruling = decided.ruling().filter(|_| decided.gate != Gate::Off);
                let now = Decision::Gate(ruling.map(|ruling| ruling.decision));
                self.compare(&decided.tool, Decision::Gate(decided.decision), now);
            }
            Event::StopChecked(checked) => {
                let now = Decision::Stop(checked.decision_under(checked.thresholds));
                self.compare(&checked.session_id, Decision::Stop(checked.decision), now);
            }
            _ => {}
        }
    }

    fn compare_verdict(&mut self, event: &Event, policy_before: Policy) {
        let Some(run) = run_in(event, &self.fold) else {
            return;
        };
        let verdict = verdict_in(event, &self.fold, run.policy);
        if run.policy != policy_before {
            let before = verdict_in(event, &self.fold, policy_before);
            let differs = before.as_ref().map(appearance) != verdict.as_ref().map(appearance);
            self.replay.shown_differently += usize::from(differs);
        }
        let now = verdict.as_ref().map(Verdict::outcome).unwrap_or_default();
        let (id, was) = (run.id.clone(), run.outcome.clone());
        self.compare(&id, Decision::Lens(was), Decision::Lens(now));
    }

    fn compare(&mut self, id: &str, recorded: Decision, replayed: Decision) {
        let changed = match (&recorded, &replayed) {
            // `p_ok` is capped just below `green`, so it moves with that setting to no effect.
            (Decision::Lens(was), Decision::Lens(now)) if !self.trials.is_empty() => {
                (was.level, &was.flagged, was.debris) != (now.level, &now.flagged, now.debris)
            }
            (was, now) => was != now,
        };
        let lane = recorded.lane();
        let count = self.replay.lanes.entry(lane).or_default();
        count.decisions += 1;
        count.changed += usize::from(changed);
        if changed || self.rows == Rows::All {
            self.replay.rows.push(Row {
                repo: self.fold.state.root.clone(),
                seq: self.fold.state.seq,
                ts: self.fold.state.ts,
                lane,
                id: id.to_owned(),
                recorded,
                replayed,
                changed,
            });
        }
    }
}

fn appearance(verdict: &Verdict) -> (bool, BTreeMap<&str, &str>) {
    let files = verdict.files.iter();
    let kinds = files.map(|file| (file.path.as_str(), file.kind.as_str()));
    (verdict.notify_only.is_some(), kinds.collect())
}
