//! The main fold: everything that the next hook or judge needs to know about the past.
//!
//! It stays small however long the journal grows. Bulky events are referred to by number.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::checks::ChecksState;
use super::delivery::DeliveryState;
use super::rules::RulesState;
use super::turns::Turns;
use crate::events::{
    BaselineReason, Event, Level, Mode, Note, Position, Proof, Record, Reviewed, Run, Seq, Skip,
    Skipped, Time, Tracked, Trigger, TurnSpan,
};
use crate::git::Oid;
use crate::repo_path::RepoPath;

/// Names this fold in checkpoints. Raise the number whenever the fold's meaning changes.
pub const FOLD: &str = concat!(env!("CARGO_PKG_VERSION"), "/1");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub tree: Oid,
    pub at: Time,
    pub reason: BaselineReason,
}

/// The latest verdict, and what has happened to it since its run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Current {
    pub run: Seq,
    pub id: String,
    pub tree: Oid,
    /// The last event that changed the verdict.
    pub revision: Seq,
    /// The last event that made it worse.
    pub alert_revision: Seq,
    pub reviewed: bool,
    pub reviewed_files: BTreeSet<RepoPath>,
    /// Files that were committed, reverted or put away. They may come back.
    pub cleared: BTreeSet<RepoPath>,
    pub proof: Option<Proof>,
    /// What the run itself found wrong.
    findings: BTreeSet<String>,
    /// The findings of every lane, as last announced.
    announced: BTreeSet<String>,
}

/// A stop that no judge has covered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnjudgedStop {
    pub seq: Seq,
    pub session_id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub seq: Seq,
    pub ts: Time,
    pub root: String,
    pub mode: Mode,
    pub unknown_events: u64,
    pub turns: Turns,
    pub baseline: Option<Baseline>,
    pub position: Option<Position>,
    /// Reviews that the tracker has yet to take in.
    pub reviews: Vec<(Seq, Reviewed)>,
    /// Turns that no judge has covered.
    pub spans: Vec<(Seq, TurnSpan)>,
    /// The newest stop of each session, oldest first.
    pub unjudged_stops: Vec<UnjudgedStop>,
    pub current: Option<Current>,
    pub last_judged_tree: Option<Oid>,
    pub reviewed_id: Option<String>,
    pub last_review: Seq,
    /// The content id at which each file was dismissed.
    pub dismissed: BTreeMap<RepoPath, String>,
    /// Shown until the next whole review.
    pub notes: Vec<Note>,
    pub checks: ChecksState,
    pub rules: RulesState,
    pub delivery: DeliveryState,
}

impl State {
    pub fn apply(&mut self, record: &Record) {
        let Record { seq, ts, event } = record;
        let (seq, ts) = (*seq, *ts);
        let was_stale = self.is_stale();
        (self.seq, self.ts) = (seq, ts);
        let mut revised = self.checks.apply(record) | self.rules.apply(record);
        self.delivery.apply(record);
        match event {
            Event::Opened(opened) => self.root.clone_from(&opened.root),
            Event::Note(note) => {
                self.notes.retain(|known| known.text != note.text);
                self.notes.push(note.clone());
                revised = true;
            }
            Event::SessionStart(start) => {
                self.mode = start.mode;
                self.turns.on_session(ts, &start.session);
            }
            Event::Prompt(prompt) => self.turns.on_prompt(seq, ts, prompt),
            Event::ToolCall(call) => self.turns.on_tool_call(seq, ts, call),
            Event::Stop(stop) => {
                self.mode = stop.mode;
                self.turns.on_stop(seq, ts, stop);
                self.unjudged_stops
                    .retain(|known| known.session_id != stop.session.id);
                self.unjudged_stops.push(UnjudgedStop {
                    seq,
                    session_id: stop.session.id.clone(),
                });
            }
            Event::Snapshot(snapshot) => self.turns.on_snapshot(seq, snapshot),
            Event::Tracked(tracked) => revised |= self.on_tracked(seq, ts, tracked),
            Event::Judged(run) if run.trigger == Trigger::Base => {}
            Event::Judged(run) => {
                self.on_judged(seq, run);
                revised = true;
            }
            Event::Skipped(skipped) => revised |= self.on_skipped(seq, skipped),
            Event::Proof(proof) => {
                if let Some(current) = &mut self.current {
                    current.proof = Some(proof.clone());
                }
                self.alert_if_worse(seq);
                revised = true;
            }
            Event::Reviewed(review) => {
                self.on_reviewed(seq, ts, review);
                revised = true;
            }
            Event::Dismissed(dismissed) => {
                self.dismissed.extend(dismissed.files.clone());
                revised = true;
            }
            Event::Unknown { .. } => self.unknown_events += 1,
            _ => {}
        }
        revised |= was_stale != self.is_stale();
        if revised && let Some(current) = &mut self.current {
            current.revision = seq;
        }
    }

    /// Whether the working tree has moved on from the one that the verdict judged.
    pub fn is_stale(&self) -> bool {
        let latest = self
            .turns
            .latest
            .as_ref()
            .map(|latest| &latest.picture.tree);
        self.current
            .as_ref()
            .zip(latest)
            .is_some_and(|(current, latest)| {
                current.tree != *latest || self.turns.snapshot_is_behind()
            })
    }

    /// Whether a worker has something to do: a stop to judge, or a verdict that a commit, a
    /// stash or a switch may have changed.
    pub fn needs_worker(&self) -> bool {
        let awaits_review = self
            .current
            .as_ref()
            .is_some_and(|current| !current.reviewed);
        !self.unjudged_stops.is_empty() || (awaits_review && !self.turns.observations.is_empty())
    }

    fn on_tracked(&mut self, seq: Seq, ts: Time, tracked: &Tracked) -> bool {
        self.turns
            .observations
            .retain(|observation| observation.seq > tracked.through);
        self.reviews.retain(|(review, _)| *review > tracked.through);
        self.spans
            .extend(tracked.turns.iter().map(|span| (seq, span.clone())));
        self.position = Some(tracked.position.clone());
        if tracked.reason == Some(BaselineReason::CommitClean) {
            self.notes.retain(|note| note.forbids_green);
        }
        if let Some(reason) = tracked.reason.filter(|_| self.reviews.is_empty()) {
            self.move_baseline(&tracked.position.baseline, ts, reason);
        }
        let cleared: BTreeSet<RepoPath> = tracked.cleared.iter().cloned().collect();
        match &mut self.current {
            Some(current) if !current.reviewed && current.cleared != cleared => {
                current.cleared = cleared;
                true
            }
            _ => false,
        }
    }

    fn move_baseline(&mut self, tree: &Oid, at: Time, reason: BaselineReason) {
        if self
            .baseline
            .as_ref()
            .is_none_or(|baseline| baseline.tree != *tree)
        {
            self.baseline = Some(Baseline {
                tree: tree.clone(),
                at,
                reason,
            });
        }
    }

    fn on_judged(&mut self, seq: Seq, run: &Run) {
        let still_owed = run.saw_nothing().then(|| self.spans.clone());
        self.cover(run.covers, run.mode, &run.tree);
        if let Some(spans) = still_owed {
            self.spans = spans;
        }
        self.reviewed_id.take_if(|id| *id == run.id);
        self.dismissed
            .retain(|path, _| run.outcome.flagged.contains(path));
        let levels = [Level::Unsure, Level::Look]
            .into_iter()
            .filter(|&level| level <= run.outcome.level);
        let flagged = run
            .outcome
            .flagged
            .iter()
            .map(|path| format!("file {path}"));
        let same = self
            .current
            .take()
            .filter(|current| current.id == run.id && !current.reviewed);
        let (alert_revision, announced) =
            same.map_or((seq, BTreeSet::new()), |c| (c.alert_revision, c.announced));
        self.current = Some(Current {
            run: seq,
            id: run.id.clone(),
            tree: run.tree.clone(),
            revision: seq,
            alert_revision,
            reviewed: false,
            reviewed_files: BTreeSet::new(),
            cleared: BTreeSet::new(),
            proof: None,
            findings: levels
                .map(|level| level.name().to_owned())
                .chain(flagged)
                .collect(),
            announced,
        });
        self.alert_if_worse(seq);
    }

    fn on_skipped(&mut self, seq: Seq, skipped: &Skipped) -> bool {
        self.cover(skipped.covers, skipped.mode, &skipped.tree);
        if skipped.why != Skip::Coalesced {
            self.current = None;
        }
        self.alert_if_worse(seq)
    }

    fn cover(&mut self, covers: Seq, mode: Mode, tree: &Oid) {
        self.mode = mode;
        self.last_judged_tree = Some(tree.clone());
        self.unjudged_stops.retain(|stop| stop.seq > covers);
        self.spans.retain(|(tracked, _)| *tracked > covers);
    }

    /// Only a judge raises an alert. A test that fails in mid-turn is the agent's business.
    fn alert_if_worse(&mut self, seq: Seq) -> bool {
        let Some(current) = &mut self.current else {
            return false;
        };
        let unverified = current.proof.iter().flat_map(|proof| &proof.rows);
        let mut findings = current.findings.clone();
        findings.extend(unverified.map(|row| format!("unverified {}:{}", row.file, row.line)));
        findings.extend(self.checks.alarms().into_iter().chain(self.rules.alarms()));
        let worse = !findings.is_subset(&current.announced);
        if worse {
            current.alert_revision = seq;
        }
        current.announced = findings;
        worse
    }

    fn on_reviewed(&mut self, seq: Seq, ts: Time, review: &Reviewed) {
        self.last_review = seq;
        let accepts_something = review.baseline != review.tree;
        if accepts_something {
            self.reviews.push((seq, review.clone()));
        }
        let current = self
            .current
            .as_mut()
            .filter(|current| current.id == review.verdict_id);
        match (&review.files, current) {
            (Some(files), Some(current)) => current.reviewed_files.extend(files.iter().cloned()),
            (Some(_), None) => {}
            (None, current) => {
                if let Some(current) = current {
                    current.reviewed = true;
                    self.notes.clear();
                }
                self.reviewed_id = Some(review.verdict_id.clone());
                self.dismissed.clear();
                if accepts_something {
                    self.move_baseline(&review.tree, ts, BaselineReason::Reviewed);
                }
            }
        }
    }
}
