//! The acceptances that can be taken back, each with what it cleared besides lines.

use serde::{Deserialize, Serialize};

use super::ban::BanState;
use super::checks::ChecksState;
use super::rules::RulesState;
use super::state::Unreadable;
use super::traces::Traces;
use super::{Roots, State};
use crate::events::{Event, Note, Place, ReviewUndone, Reviewed, Seq, Time};
use crate::oid::Oid;

const ACCEPTANCES_KEPT: usize = 100;

const NOT_RESTORED: &str = "An acceptance was taken back after more had happened, so the failed checks, \
broken rules or warnings that it cleared are not shown again. Nothing is green until you mark a verdict reviewed.";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Acceptances(Vec<Acceptance>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Acceptance {
    /// The event that takes it back.
    pub undo: ReviewUndone,
    /// The commit that was checked out.
    pub head: Option<Oid>,
    /// As they were before it, if it changed them.
    lanes: Option<Box<Lanes>>,
    traces: Traces,
    at: Time,
}

/// The parts of the state that an acceptance may clear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Lanes {
    checks: ChecksState,
    rules: RulesState,
    ban: BanState,
    notes: Vec<Note>,
    left: Vec<Place>,
    unreadable: Unreadable,
    unknown_agent: bool,
}

impl Lanes {
    pub fn of(state: &State) -> Self {
        Self {
            checks: state.checks.clone(),
            rules: state.rules.clone(),
            ban: state.ban.clone(),
            notes: state.notes.clone(),
            left: state.left.clone(),
            unreadable: state.unreadable.clone(),
            unknown_agent: state.unknown_agent,
        }
    }

    /// Whether `event` may tell them something that an older copy of them lacks.
    pub fn learn_from(event: &Event) -> bool {
        matches!(
            event,
            Event::Prompt(_)
                | Event::ToolCall(_)
                | Event::Stop(_)
                | Event::CheckRan(_)
                | Event::StopChecked(_)
                | Event::RulesJudged(_)
                | Event::Ban(_)
                | Event::Note(_)
                | Event::WorkLeft(_)
                | Event::Unknown(_)
        )
    }

    fn forbid_green(&self) -> bool {
        self.checks.has_failures()
            || !self.rules.concerns().is_empty()
            || self.notes.iter().any(|note| note.forbids_green)
            || !self.left.is_empty()
            || self.unreadable.count > 0
            || self.unknown_agent
    }

    fn restore(self, state: &mut State) {
        (state.checks, state.rules, state.ban) = (self.checks, self.rules, self.ban);
        (state.notes, state.left) = (self.notes, self.left);
        (state.unreadable, state.unknown_agent) = (self.unreadable, self.unknown_agent);
    }
}

impl Acceptances {
    pub fn latest(&self) -> Option<&Acceptance> {
        self.0.last()
    }

    /// `state` has just taken `review` in. `lanes` and `traces` are from before that.
    pub(super) fn push(&mut self, state: &State, review: &Reviewed, lanes: Lanes, traces: Traces) {
        if self.0.len() == ACCEPTANCES_KEPT {
            self.0.remove(0);
        }
        let seen = state.turns.latest.as_ref();
        self.0.push(Acceptance {
            undo: ReviewUndone {
                review: state.seq,
                of: review.clone(),
                marks: state.position.as_ref().map(|it| it.marks.clone()),
            },
            head: seen.and_then(|it| it.picture.head.commit.clone()),
            lanes: (lanes != Lanes::of(state)).then(|| Box::new(lanes)),
            traces,
            at: state.ts,
        });
    }

    /// Gives back what the acceptance of event `review` cleared.
    pub(super) fn take_back(&mut self, review: Seq, state: &mut State, traces: &mut Traces) {
        let Some(taken) = self.0.pop_if(|it| it.undo.review == review) else {
            return;
        };
        traces.restore(taken.traces);
        match taken.lanes {
            Some(lanes) if state.last_news < review => lanes.restore(state),
            Some(lanes) if lanes.forbid_green() => state.add_note(Note {
                text: NOT_RESTORED.into(),
                forbids_green: true,
                last_baseline: None,
            }),
            _ => {}
        }
    }

    /// Those made after `cutoff` can still be taken back.
    pub fn add_roots(&self, roots: &mut Roots, cutoff: Time) {
        for Acceptance { undo, lanes, .. } in self.0.iter().filter(|it| it.at > cutoff) {
            roots.add_trees([&undo.of.baseline, &undo.of.tree]);
            roots.add_trees(&undo.marks);
            lanes.iter().for_each(|lanes| lanes.rules.add_roots(roots));
        }
    }
}
