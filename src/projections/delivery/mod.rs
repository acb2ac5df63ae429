//! Corrections that wait for a session's next turn, and the failures that remediation answers.

mod draft;
pub mod quoting;

use serde::{Deserialize, Serialize};

pub use self::draft::Draft;
use super::Roots;
use super::rules::RuleRow;
use crate::events::delivery::{Correction, Delivered, NoProposal};
use crate::events::revert::Notice;
use crate::events::rules::RulesJudged;
use crate::events::{Event, Origin, Record, Seq, TextRef, Time};

const SESSIONS_KEPT: usize = 32;
const FAILURES_KEPT: usize = 4;
const REVERTS_KEPT: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DeliveryState {
    /// Least recently used first.
    inboxes: Vec<Inbox>,
    /// Oldest first.
    failures: Vec<Failure>,
    /// Oldest first.
    reverts: Vec<Untold>,
}

/// A revert, or the undoing of one, of which no agent has heard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Untold {
    pub seq: Seq,
    pub at: Time,
    pub notice: Notice,
}

/// What waits for one session, and what it has had.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inbox {
    session_id: String,
    /// The person's [`Draft`].
    pub draft: Option<TextRef>,
    /// The failed rules that remediation is to tell of.
    pub rules: Vec<String>,
    /// A prompt has come since. What that one does not carry, no later one does.
    rules_had_turn: bool,
    /// When something was last queued.
    pub since: Time,
    pub automatic_deliveries: u32,
    corrected_turn: Option<CorrectedTurn>,
}

/// The turn that carried an automatic correction, until it has been judged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum CorrectedTurn {
    Running,
    Stopped(Seq),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub seq: Seq,
    pub rules: Vec<String>,
    /// Sessions that were answering an automatic correction, and get none for this.
    pub muted: Vec<String>,
    pub taken: bool,
    pub proposal: Option<Result<TextRef, NoProposal>>,
}

impl DeliveryState {
    pub fn apply(&mut self, record: &Record) {
        match &record.event {
            Event::Correction(step) => self.on_correction(record.ts, step),
            Event::Delivered(delivered) => self.on_delivered(delivered),
            Event::Reverted(revert) => self.tell_of(record, &revert.notice),
            Event::RevertUndone(undo) => {
                match self.reverts.iter().position(|it| it.seq == undo.revert) {
                    Some(untold) => drop(self.reverts.remove(untold)),
                    None => self.tell_of(record, &undo.notice),
                }
            }
            Event::RulesJudged(judged) if judged.is_first() => {
                self.on_rules(record.seq, judged);
            }
            Event::Prompt(prompt) if prompt.origin != Origin::Machine => {
                if let Some(inbox) = self.inbox_mut(&prompt.session.id) {
                    inbox.drop_missed_rules();
                    inbox.rules_had_turn = true;
                }
            }
            Event::Stop(stop) if !stop.continues => {
                let inbox = self.inbox_mut(&stop.session.id);
                if let Some(inbox) = inbox.filter(|inbox| inbox.is_answering()) {
                    inbox.corrected_turn = Some(CorrectedTurn::Stopped(record.seq));
                }
            }
            // Its rules are judged with its revision.
            Event::Judged(judged) if judged.new.judge.awaits_reviewer() => {}
            Event::Judged(judged) => self.on_covered(judged.new.covers),
            Event::Revised(revised) => self.on_covered(revised.0.new.covers),
            Event::Skipped(skipped) => self.on_covered(skipped.covers),
            _ => {}
        }
    }

    pub fn inbox(&self, session_id: &str) -> Option<&Inbox> {
        let mut inboxes = self.inboxes.iter();
        inboxes.find(|inbox| inbox.session_id == session_id)
    }

    pub fn reverts_for<'a>(&'a self, session_id: &'a str) -> impl Iterator<Item = &'a Untold> {
        let reverts = self.reverts.iter();
        reverts.filter(move |it| it.notice.session_id.iter().all(|id| id == session_id))
    }

    pub(super) fn add_roots(&self, roots: &mut Roots) {
        roots.add_texts(self.reverts.iter().map(|it| &it.notice.words));
        roots.add_texts(self.inboxes.iter().flat_map(|inbox| &inbox.draft));
        roots.add_texts(
            self.failures
                .iter()
                .flat_map(|failure| &failure.proposal)
                .flatten(),
        );
    }

    pub fn anything_waits(&self) -> bool {
        self.inboxes.iter().any(Inbox::has_correction)
    }

    /// Whether `failure` awaits a worker.
    pub fn is_open(&self, failure: Seq) -> bool {
        let mut failures = self.failures.iter();
        failures.any(|known| known.seq == failure && !known.taken)
    }

    /// For each of `rows` that is a FAIL, the newest failure of its rule. Newest first.
    pub fn failures_behind(&self, rows: &[RuleRow]) -> Vec<&Failure> {
        let failed = rows.iter().filter(|row| row.failed());
        let mut unexplained: Vec<&String> = failed.flat_map(|row| &row.id).collect();
        let explains_some = |failure: &&Failure| {
            let before = unexplained.len();
            unexplained.retain(|id| !failure.rules.contains(id));
            unexplained.len() < before
        };
        self.failures.iter().rev().filter(explains_some).collect()
    }

    fn tell_of(&mut self, record: &Record, notice: &Notice) {
        if self.reverts.len() == REVERTS_KEPT {
            self.reverts.remove(0);
        }
        self.reverts.push(Untold {
            seq: record.seq,
            at: record.ts,
            notice: notice.clone(),
        });
    }

    fn on_correction(&mut self, ts: Time, step: &Correction) {
        match step {
            Correction::Queued {
                session_id, draft, ..
            } => {
                let inbox = self.use_inbox(session_id);
                (inbox.draft, inbox.since) = (Some(draft.clone()), ts);
            }
            Correction::Copied { .. } => {}
            Correction::Cancelled => self.inboxes.iter_mut().for_each(Inbox::empty),
            Correction::Taken { failure, tell } => {
                let Some(failure) = self.failure(*failure) else {
                    return;
                };
                failure.taken = true;
                let rules = failure.rules.clone();
                if let Some(session_id) = tell {
                    let inbox = self.use_inbox(session_id);
                    inbox.drop_missed_rules();
                    inbox.rules.retain(|id| !rules.contains(id));
                    inbox.rules.extend(rules);
                    inbox.since = ts;
                }
            }
            Correction::Proposed { failure, strategy } => {
                self.set_proposal(*failure, Ok(strategy.clone()));
            }
            Correction::NotProposed { failure, why } => self.set_proposal(*failure, Err(*why)),
        }
    }

    fn on_delivered(&mut self, delivered: &Delivered) {
        self.reverts
            .retain(|it| !delivered.carried.contains(&it.seq));
        let inbox = self.use_inbox(&delivered.session_id);
        inbox.empty();
        if delivered.automatic {
            inbox.automatic_deliveries += 1;
            inbox.corrected_turn = Some(CorrectedTurn::Running);
        }
    }

    fn on_rules(&mut self, seq: Seq, judged: &RulesJudged) {
        let failed = judged.findings().into_iter().filter(RuleRow::failed);
        let rules: Vec<String> = failed.filter_map(|row| row.id).collect();
        if rules.is_empty() {
            return;
        }
        let corrected = self
            .inboxes
            .iter()
            .filter(|inbox| inbox.corrected_turn.is_some());
        self.failures.push(Failure {
            seq,
            rules,
            muted: corrected.map(|inbox| inbox.session_id.clone()).collect(),
            taken: false,
            proposal: None,
        });
        if self.failures.len() > FAILURES_KEPT {
            self.failures.remove(0);
        }
    }

    fn on_covered(&mut self, covers: Seq) {
        for inbox in &mut self.inboxes {
            let is_judged = |turn: &mut CorrectedTurn| matches!(*turn, CorrectedTurn::Stopped(at) if at <= covers);
            inbox.corrected_turn.take_if(is_judged);
        }
    }

    fn set_proposal(&mut self, failure: Seq, proposal: Result<TextRef, NoProposal>) {
        if let Some(failure) = self.failure(failure) {
            failure.proposal = Some(proposal);
        }
    }

    fn failure(&mut self, seq: Seq) -> Option<&mut Failure> {
        self.failures.iter_mut().find(|failure| failure.seq == seq)
    }

    fn inbox_mut(&mut self, session_id: &str) -> Option<&mut Inbox> {
        let mut inboxes = self.inboxes.iter_mut();
        inboxes.find(|inbox| inbox.session_id == session_id)
    }

    fn use_inbox(&mut self, session_id: &str) -> &mut Inbox {
        let inbox = self.inbox(session_id).cloned().unwrap_or_else(|| Inbox {
            session_id: session_id.to_owned(),
            ..Inbox::default()
        });
        self.inboxes.retain(|known| known.session_id != session_id);
        if self.inboxes.len() == SESSIONS_KEPT {
            self.inboxes.remove(0);
        }
        self.inboxes.push_mut(inbox)
    }
}

impl Inbox {
    pub fn has_correction(&self) -> bool {
        self.draft.is_some() || !self.rules.is_empty()
    }

    /// Whether the turn under way has had an automatic correction.
    pub fn is_answering(&self) -> bool {
        self.corrected_turn == Some(CorrectedTurn::Running)
    }

    fn drop_missed_rules(&mut self) {
        if std::mem::take(&mut self.rules_had_turn) {
            self.rules.clear();
        }
    }

    fn empty(&mut self) {
        self.draft = None;
        self.rules.clear();
    }
}
