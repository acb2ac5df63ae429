//! The main fold: everything that the next hook or judge needs to know about the past.
//!
//! It stays small however long the journal grows. Bulky events are referred to by number.

use serde::{Deserialize, Serialize};

use super::Roots;
use super::ban::BanState;
use super::checks::ChecksState;
use super::delivery::DeliveryState;
use super::line_notes::LineNotes;
use super::rules::RulesState;
use super::spells::Spells;
use super::traces::NewTraces;
use super::turns::Turns;
use super::undo::Lanes;
use crate::events::revert::Rewrite;
use crate::events::{
    BaselineReason, Encoded, Event, Mode, Note, Place, Position, Record, ReviewUndone, Reviewed,
    Seq, Skip, Time, Tracked, TurnSpan,
};
use crate::git::Oid;
use crate::hosts::Host;
use crate::privacy::Redacted;
use crate::text;

/// Names this fold in checkpoints. Raise the number whenever the fold's meaning changes.
pub const FOLD: &str = concat!(env!("CARGO_PKG_VERSION"), "/7");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub tree: Oid,
    pub at: Time,
    pub reason: BaselineReason,
}

/// What a hook needs to know of the latest verdict. [`super::LastRun`] has the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Current {
    pub run: Seq,
    pub at: Time,
    pub id: String,
    pub tree: Oid,
    /// How many files its run lists, read or skipped.
    pub rows: usize,
    /// The last event that changed the verdict.
    pub revision: Seq,
    /// The last event that made it worse.
    pub alert_revision: Seq,
    pub reviewed: bool,
    /// A command made it while an agent was at work.
    pub mid_turn: bool,
    /// The person has just stripped debris from the verdict before.
    pub follows_strip: bool,
    pub awaits_reviewer: bool,
}

/// Events that this release could not decode, since the last whole review.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unreadable {
    pub count: usize,
    /// The number and type of the first.
    first: Option<(Seq, String)>,
}

/// An act of the person's that changes what is pending, or whose it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Decision {
    Review(Reviewed),
    Undo(ReviewUndone),
    /// Lines come back into these files, and are nobody's new edit.
    Restore(Vec<Rewrite>),
}

impl Decision {
    fn add_roots(&self, roots: &mut Roots) {
        match self {
            Self::Review(review) => roots.add_trees([&review.baseline, &review.tree]),
            Self::Undo(undo) => roots.add_trees(
                [&undo.of.baseline, &undo.of.tree]
                    .into_iter()
                    .chain(&undo.marks),
            ),
            Self::Restore(files) => roots.add_trees(files.iter().flat_map(|file| &file.marks)),
        }
    }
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
    pub spells: Spells,
    pub baseline: Option<Baseline>,
    pub position: Option<Position>,
    /// Those that the tracker has yet to take in.
    pub decisions: Vec<(Seq, Decision)>,
    /// Turns that no judge has covered.
    pub spans: Vec<(Seq, TurnSpan)>,
    /// The newest stop of each session, oldest first.
    pub unjudged_stops: Vec<UnjudgedStop>,
    pub current: Option<Current>,
    pub last_judged_tree: Option<Oid>,
    pub reviewed_id: Option<String>,
    pub last_review: Seq,
    /// The newest event that an undo must not make the lanes forget.
    pub last_news: Seq,
    pub unreadable: Unreadable,
    /// An agent whose prompts and checks we cannot see may have a part in the pending work.
    pub unknown_agent: bool,
    /// Where the latest turn left unreviewed work, outside this working tree.
    pub left: Vec<Place>,
    /// Shown until the next whole review.
    pub notes: Vec<Note>,
    pub checks: ChecksState,
    pub rules: RulesState,
    pub delivery: DeliveryState,
    pub line_notes: LineNotes,
    pub ban: BanState,
    pub traces: NewTraces,
}

impl State {
    /// For an event that [`super::LastRun`] follows, call that fold instead.
    pub fn apply(&mut self, record: &Record) {
        let Record { seq, ts, event } = record;
        let (seq, ts) = (*seq, *ts);
        let was_stale = self.is_stale();
        (self.seq, self.ts) = (seq, ts);
        let mut revised = self.checks.apply(record) | self.rules.apply(record);
        self.delivery.apply(record);
        self.line_notes.apply(record);
        if Lanes::learn_from(event) {
            self.last_news = seq;
        }
        if is_unknown_agents_work(event) {
            revised |= !std::mem::replace(&mut self.unknown_agent, true);
        }
        self.ban.apply(event);
        self.traces.apply(record);
        let on_show = self.current.as_ref().filter(|_| self.mode == Mode::Active);
        let on_show = on_show.filter(|current| !current.reviewed);
        self.spells
            .apply(record, on_show.map(|current| current.run));
        match event {
            Event::Opened(opened) => self.root.clone_from(&opened.root),
            Event::Note(note) => {
                self.add_note(note.clone());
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
            Event::TaskAdded(added) => self.turns.on_task_added(seq, ts, added),
            Event::StopHooks(hooks) => self.turns.on_stop_hooks(hooks),
            Event::Snapshot(snapshot) => self.turns.on_snapshot(seq, ts, snapshot),
            Event::WorkLeft(left) => {
                self.left.clone_from(&left.places);
                revised = true;
            }
            Event::Tracked(tracked) => self.on_tracked(seq, ts, tracked),
            Event::Judged(judged) => {
                self.cover(judged.new.covers, judged.new.mode, &judged.new.tree)
            }
            Event::Skipped(skipped) => {
                self.cover(skipped.covers, skipped.mode, &skipped.tree);
                self.unknown_agent &= !matches!(skipped.why, Skip::NoDiff | Skip::NoAgentEdits);
            }
            Event::Fault(fault) => {
                // Its turns are left to the next judge.
                let spans = std::mem::take(&mut self.spans);
                self.cover(fault.covers, fault.mode, &fault.baseline);
                self.spans = spans;
            }
            Event::Reviewed(review) => self.on_reviewed(seq, ts, review),
            Event::ReviewUndone(undo) => self.on_review_undone(seq, undo),
            Event::Reverted(revert) => self
                .decisions
                .push((seq, Decision::Restore(revert.files.clone()))),
            Event::RevertUndone(undo) => self
                .decisions
                .push((seq, Decision::Restore(undo.files.clone()))),
            Event::Unknown(Encoded { kind, .. }) => {
                self.unknown_events += 1;
                self.unreadable.count += 1;
                self.unreadable.first.get_or_insert((seq, kind.clone()));
                revised = true;
            }
            _ => {}
        }
        revised |= was_stale != self.is_stale();
        if revised && let Some(current) = &mut self.current {
            current.revision = seq;
        }
    }

    pub(super) fn add_note(&mut self, note: Note) {
        self.notes.retain(|known| known.text != note.text);
        self.notes.push(note);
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
                current.tree != *latest
                    || self.turns.snapshot_is_behind()
                    // A snapshot does not show a write to an ignored file.
                    || !self.traces.writes.is_empty()
            })
    }

    /// Whether a worker has something to do: a stop to judge, a reviewer to ask, or a verdict that
    /// a commit, a stash or a switch may have changed.
    pub fn needs_worker(&self) -> bool {
        !self.unjudged_stops.is_empty()
            || self.awaits_reviewer()
            || ((self.awaits_review() || self.checks.has_failures())
                && !self.turns.observations.is_empty())
    }

    pub fn awaits_review(&self) -> bool {
        self.current
            .as_ref()
            .is_some_and(|current| !current.reviewed)
    }

    /// Whether the verdict is still to be revised with the reviewer's answers.
    pub fn awaits_reviewer(&self) -> bool {
        self.awaits_review() && self.current.as_ref().is_some_and(|it| it.awaits_reviewer)
    }

    /// Whether there is something to tell even where no file gives cause.
    pub fn must_speak(&self) -> bool {
        self.checks.false_claim().is_some() || self.loss().is_some() || !self.left.is_empty()
    }

    /// Why pending work may have been lost sight of, if that is so.
    pub fn loss(&self) -> Option<Redacted> {
        let note = self.notes.iter().find(|note| note.forbids_green);
        note.map(|note| note.text.clone())
            .or_else(|| self.unreadable_warning())
    }

    /// What the person should know about jev-lens itself.
    pub fn warnings(&self) -> Vec<String> {
        let notes = self.notes.iter().map(|note| note.text.clone());
        let mut warnings: Vec<String> = notes
            .chain(self.unreadable_warning())
            .map(String::from)
            .collect();
        let unseen = "An agent that jev-lens does not support has worked here, so its prompts and tests were not seen.";
        warnings.extend(self.unknown_agent.then(|| unseen.to_owned()));
        warnings
    }

    fn unreadable_warning(&self) -> Option<Redacted> {
        let (seq, kind) = self.unreadable.first.as_ref()?;
        let (events, kind) = (
            text::count(self.unreadable.count, "journal event"),
            text::one_line(kind),
        );
        Some(format!("{events} cannot be read, starting with #{seq} (`{kind}`): damaged, or from a newer jev-lens. Nothing is green until you mark a verdict reviewed.").into())
    }

    pub fn add_roots(&self, roots: &mut Roots) {
        let Self {
            turns,
            baseline,
            position,
            decisions,
            spans,
            unjudged_stops,
            notes,
            rules,
            delivery,
            line_notes,
            ..
        } = self;
        if let Some(Position {
            baseline,
            marks,
            seen,
            head_tree,
            reviewed_head,
            owed: _,
        }) = position
        {
            roots.add_trees(reviewed_head.iter().map(|head| &head.tree));
            roots.add_trees([baseline, marks, head_tree]);
            roots.add_picture(seen);
        }
        for (_, decision) in decisions {
            decision.add_roots(roots);
        }
        for (
            _,
            TurnSpan {
                prompts,
                began,
                before,
                after,
            },
        ) in spans
        {
            roots.events.extend(prompts);
            roots.add_trees([began, before, after]);
        }
        for stop in unjudged_stops {
            let session = turns.sessions.get(&stop.session_id);
            roots.events.extend(
                session
                    .and_then(|it| it.prompt)
                    .into_iter()
                    .chain([stop.seq]),
            );
        }
        roots.add_trees(baseline.iter().map(|baseline| &baseline.tree));
        roots.add_trees(notes.iter().flat_map(|note| &note.last_baseline));
        turns.add_roots(roots);
        rules.add_roots(roots);
        delivery.add_roots(roots);
        line_notes.add_roots(roots);
    }

    fn on_tracked(&mut self, seq: Seq, ts: Time, tracked: &Tracked) {
        self.turns
            .observations
            .retain(|observation| observation.seq > tracked.through);
        self.decisions
            .retain(|(decided, _)| *decided > tracked.through);
        if tracked.reason == Some(BaselineReason::FirstRun) {
            // Tracking has started again, and the trees of earlier turns may be lost.
            self.spans.clear();
        }
        self.spans
            .extend(tracked.turns.iter().map(|span| (seq, span.clone())));
        self.position = Some(tracked.position.clone());
        if tracked.reason == Some(BaselineReason::CommitClean) {
            self.notes.retain(|note| note.forbids_green);
        }
        if let Some(reason) = tracked.reason.filter(|_| self.decisions.is_empty()) {
            self.move_baseline(&tracked.position.baseline, ts, reason);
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

    fn cover(&mut self, covers: Seq, mode: Mode, tree: &Oid) {
        self.mode = mode;
        self.last_judged_tree = Some(tree.clone());
        self.unjudged_stops.retain(|stop| stop.seq > covers);
        self.spans.retain(|(tracked, _)| *tracked > covers);
    }

    fn on_reviewed(&mut self, seq: Seq, ts: Time, review: &Reviewed) {
        self.last_review = seq;
        let accepts_something = review.accepts_something();
        if accepts_something {
            self.decisions.push((seq, Decision::Review(review.clone())));
        }
        if review.files.is_some() {
            return;
        }
        if let Some(current) = self
            .current
            .as_mut()
            .filter(|current| current.id == review.verdict_id)
        {
            current.reviewed = true;
            self.notes.clear();
            self.left.clear();
            self.unreadable = Unreadable::default();
            self.unknown_agent = false;
        }
        self.reviewed_id = Some(review.verdict_id.clone());
        if accepts_something {
            self.move_baseline(&review.tree, ts, BaselineReason::Reviewed);
        }
    }

    fn on_review_undone(&mut self, seq: Seq, undo: &ReviewUndone) {
        self.last_review = seq;
        if undo.of.accepts_something() {
            self.decisions.push((seq, Decision::Undo(undo.clone())));
        }
        self.reviewed_id = None;
        // A later verdict has not read what is pending again.
        self.current.take_if(|current| current.run != undo.of.run);
        match &mut self.current {
            Some(current) => current.reviewed = false,
            None => self.last_judged_tree = None,
        }
    }
}

/// Each of its stops says so again, so a review in the middle of its turn clears nothing for good.
fn is_unknown_agents_work(event: &Event) -> bool {
    let is_unknown = |host: &str| host == Host::UNKNOWN.id() || host == Host::WRAPPED.id();
    match event {
        Event::Prompt(prompt) => is_unknown(&prompt.session.host),
        Event::ToolCall(call) => call.tool == Host::UNKNOWN.id(),
        Event::Stop(stop) => is_unknown(&stop.session.host),
        _ => false,
    }
}
