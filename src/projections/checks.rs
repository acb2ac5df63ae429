//! The verification ledger, and what the agent has claimed about it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::events::checks::{CheckRan, StopChecked};
use crate::events::{Event, Origin, Record, Reviewed, Seq, Snapshot};
use crate::git::Oid;
use crate::ledger::{Check, Kind, Ledger, Status, stop};
use crate::text::{self, count};

const BLOCKED_SESSIONS_KEPT: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChecksState {
    ledger: Ledger,
    /// The branch that the checks ran on.
    branch: Option<String>,
    /// The latest false claim, and the session that made it.
    claim: Option<(String, FalseClaim)>,
    /// Sessions that were sent back to work since their last prompt.
    blocked: VecDeque<String>,
    /// The latest snapshot's tree, and the event after which it was taken.
    seen: Option<(Oid, Seq)>,
    last_run: Seq,
    /// Checks up to this event have been before a judge.
    judged_through: Seq,
}

impl ChecksState {
    /// Returns whether the verdict changed.
    pub fn apply(&mut self, record: &Record) -> bool {
        let before = (self.rows(), self.false_claim());
        match &record.event {
            Event::CheckRan(ran) => self.on_check(record, ran),
            Event::ToolCall(call) if !call.files.is_empty() => self.ledger.note_edit(),
            Event::Snapshot(snapshot) => self.on_snapshot(snapshot),
            Event::StopChecked(checked) => self.on_stop_checked(checked),
            Event::Prompt(prompt) if prompt.origin != Origin::Machine => {
                self.blocked.retain(|id| *id != prompt.session.id);
            }
            Event::Judged(judged) => {
                (self.last_run, self.judged_through) = (record.seq, judged.new.covers)
            }
            Event::Fault(fault) => {
                (self.last_run, self.judged_through) = (record.seq, fault.covers)
            }
            Event::Skipped(skipped) => self.judged_through = skipped.covers,
            Event::Reviewed(review) if review.files.is_none() => self.on_reviewed(review),
            _ => return false,
        }
        let still_fails = |kind| self.ledger.failing().any(|check| check.kind == kind);
        self.claim.take_if(|(_, claim)| !still_fails(claim.kind));
        before != (self.rows(), self.false_claim())
    }

    fn on_check(&mut self, record: &Record, ran: &CheckRan) {
        self.ledger = self.ledger_on(ran.branch.as_deref());
        self.branch = ran.branch.clone().or(self.branch.take());
        for (&kind, &status) in &ran.results {
            self.ledger.record(Check {
                kind,
                status,
                command: ran.command.clone(),
                edits_since: 0,
                seq: record.seq,
                at_ms: record.ts.0,
            });
        }
    }

    fn on_snapshot(&mut self, Snapshot { picture, after }: &Snapshot) {
        // A snapshot that was begun before a check may be older than a switch of branch, too.
        if self.has_left(picture.head.branch.as_deref()) {
            self.ledger.retain(|check| check.seq > *after);
        }
        let earlier = self.seen.replace((picture.tree.clone(), *after));
        if let Some((_, through)) = earlier.filter(|(tree, _)| *tree != picture.tree) {
            self.ledger.note_unreported_edit(through);
        }
    }

    fn on_stop_checked(&mut self, checked: &StopChecked) {
        let session = &checked.session_id;
        match stop::false_claim(&checked.signals, &checked.ledger, &checked.thresholds) {
            Some((check, p)) => {
                let (kind, command) = (check.kind, check.command.clone());
                self.claim = Some((
                    session.clone(),
                    FalseClaim {
                        kind,
                        command: command.into(),
                        p,
                    },
                ));
            }
            None => drop(self.claim.take_if(|(by, _)| by == session)),
        }
        if checked.blocked {
            self.blocked.push_front(session.clone());
            self.blocked.truncate(BLOCKED_SESSIONS_KEPT);
        }
    }

    /// A failure in a turn that is still under way belongs to work that nobody has reviewed.
    fn on_reviewed(&mut self, review: &Reviewed) {
        let is_latest = review.run == self.last_run;
        let shown = if is_latest {
            self.judged_through
        } else {
            review.run
        };
        self.ledger
            .retain(|check| check.status == Status::Passed || check.seq > shown);
    }

    /// A detached `HEAD`, as in a rebase, is not another branch.
    fn has_left(&self, branch: Option<&str>) -> bool {
        let both = branch.zip(self.branch.as_deref());
        both.is_some_and(|(now, then)| now != then)
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The ledger as it stands for someone on `branch`.
    pub fn ledger_on(&self, branch: Option<&str>) -> Ledger {
        if self.has_left(branch) {
            Ledger::default()
        } else {
            self.ledger.clone()
        }
    }

    pub fn was_blocked(&self, session_id: &str) -> bool {
        self.blocked.iter().any(|id| id == session_id)
    }

    pub fn rows(&self) -> Vec<CheckRow> {
        self.ledger.checks().iter().map(CheckRow::from).collect()
    }

    pub fn false_claim(&self) -> Option<FalseClaim> {
        self.claim.as_ref().map(|(_, claim)| claim.clone())
    }

    /// A name for each thing that is wrong. A new one announces the verdict again.
    pub fn alarms(&self) -> Vec<String> {
        let failures = self.ledger.failing().map(|check| ("failing", check.kind));
        let claim = self.claim.iter().map(|(_, it)| ("false claim", it.kind));
        let name = |(what, kind): (&str, Kind)| format!("{what} {}", kind.name());
        failures.chain(claim).map(name).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckRow {
    pub kind: String,
    pub status: String,
    pub command: String,
    pub edits_since: u32,
}

impl From<&Check> for CheckRow {
    fn from(check: &Check) -> Self {
        Self {
            kind: check.kind.name().into(),
            status: check.status.name().into(),
            command: check.command.clone().into(),
            edits_since: check.edits_since,
        }
    }
}

impl CheckRow {
    pub fn failed(&self) -> bool {
        self.status == Status::Failed.name()
    }

    /// "tests failed, 2 edits since".
    pub fn describe(&self) -> String {
        let subject = match self.kind.as_str() {
            "test" => "tests",
            other => other,
        };
        let status = match self.status.as_str() {
            "unknown" => "ran, result unknown",
            other => other,
        };
        match self.edits_since {
            0 => format!("{subject} {status}"),
            edits => format!(
                "{subject} {status}, {} since",
                count(edits as usize, "edit")
            ),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FalseClaim {
    pub kind: Kind,
    pub command: String,
    pub p: f64,
}

impl FalseClaim {
    pub fn describe(&self) -> String {
        let (subject, command) = (self.kind.subject(), text::shorten(&self.command, 60));
        format!("the agent says {subject} passed, but `{command}` failed")
    }
}
