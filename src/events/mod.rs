//! The facts that jev-lens records, and the journal that holds them.
//!
//! An event is never changed. Its place in history is its sequence number, never its time.
//! A payload may gain optional fields within a version; any other change needs a new version.

mod asked;
pub mod ban;
mod batch;
pub mod checks;
pub mod database;
pub mod debris;
pub mod delivery;
pub mod feedback;
mod format_1;
pub mod gate;
mod journal;
mod judge;
mod judged;
pub mod line_notes;
mod policy;
pub mod revert;
mod review;
pub mod reviewer;
pub mod rules;
mod run;
mod session;
pub mod strip;
mod thresholds;
mod tracking;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::privacy::Redacted;

pub use self::asked::{Asked, Price};
pub use self::batch::{Batch, TextRef};
pub use self::journal::{Journal, JournalError, Row};
pub use self::judge::{Backend, Judge};
pub use self::judged::{Compared, Fault, Judged, Revised};
pub use self::policy::Policy;
pub use self::review::*;
pub use self::run::*;
pub use self::session::*;
pub use self::thresholds::{Lean, Thresholds};
pub use self::tracking::*;

/// An event's place in its journal, counted from one.
pub type Seq = u64;

/// Milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Time(pub i64);

impl Time {
    pub fn now() -> Self {
        Self(jiff::Timestamp::now().as_millisecond())
    }

    /// In UTC.
    pub fn date(self) -> String {
        let time = self.to_string();
        time.split('T').next().unwrap_or_default().to_owned()
    }

    /// How long ago `earlier` was at this time.
    pub fn since(self, earlier: Self) -> std::time::Duration {
        std::time::Duration::from_millis(self.0.saturating_sub(earlier.0).max(0) as u64)
    }
}

/// RFC 3339 in UTC, always with milliseconds, so that times sort as text.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:.3}",
            jiff::Timestamp::from_millisecond(self.0).unwrap_or_default()
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub seq: Seq,
    pub ts: Time,
    pub event: Event,
}

/// The first event of every journal, and the first after its work tree has moved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opened {
    pub root: String,
}

/// Something about jev-lens itself that the person should know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub text: Redacted,
    /// Pending work may have been lost sight of, so nothing is green until the next review.
    pub forbids_green: bool,
    /// The baseline of a journal that was lost, to start again from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_baseline: Option<crate::oid::Oid>,
}

macro_rules! events {
    ($($name:literal v $version:literal => $variant:ident($payload:ty),)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Event {
            $($variant($payload),)*
            /// A type or version that this release does not know, or a payload it cannot read.
            Unknown(Encoded),
        }

        impl Event {
            pub fn encode(&self) -> Encoded {
                let (kind, version, payload) = match self {
                    $(Self::$variant(payload) => ($name, $version, serde_json::to_string(payload)),)*
                    Self::Unknown(encoded) => return encoded.clone(),
                };
                Encoded { kind: kind.into(), version, payload: payload.expect("payloads are plain data") }
            }

            pub fn decode(kind: &str, version: u32, payload: &str) -> Self {
                let known = match (kind, version) {
                    $(($name, $version) => serde_json::from_str(payload).ok().map(Self::$variant),)*
                    ("judged", 1) => format_1::judged(payload),
                    _ => None,
                };
                known.unwrap_or_else(|| Self::Unknown(Encoded { kind: kind.into(), version, payload: payload.into() }))
            }
        }

        $(impl From<$payload> for Event {
            fn from(payload: $payload) -> Self {
                Self::$variant(payload)
            }
        })*
    };
}

events! {
    "opened" v 1 => Opened(Opened),
    "note" v 1 => Note(Note),
    "session_start" v 1 => SessionStart(SessionStart),
    "prompt" v 1 => Prompt(Prompt),
    "tool_call" v 1 => ToolCall(ToolCall),
    "task_added" v 1 => TaskAdded(TaskAdded),
    "stop" v 1 => Stop(Stop),
    "stop_hooks" v 1 => StopHooks(StopHooks),
    "snapshot" v 1 => Snapshot(Snapshot),
    "tracked" v 1 => Tracked(Box<Tracked>),
    "work_left" v 1 => WorkLeft(WorkLeft),
    "asked" v 1 => Asked(Asked),
    "judged" v 2 => Judged(Box<Judged>),
    "revised" v 1 => Revised(Box<Revised>),
    "compared" v 1 => Compared(Box<Compared>),
    "fault" v 1 => Fault(Box<Fault>),
    "skipped" v 1 => Skipped(Skipped),
    "proof" v 1 => Proof(Proof),
    "reviewed" v 1 => Reviewed(Reviewed),
    "review_undone" v 1 => ReviewUndone(ReviewUndone),
    "reverted" v 1 => Reverted(revert::Reverted),
    "revert_undone" v 1 => RevertUndone(revert::RevertUndone),
    "noted" v 1 => Noted(line_notes::Noted),
    "notes_removed" v 1 => NotesRemoved(line_notes::NotesRemoved),
    "dismissed" v 1 => Dismissed(Dismissed),
    "stripped" v 1 => Stripped(strip::Stripped),
    "strip_undone" v 1 => StripUndone(strip::StripUndone),
    "rules_judged" v 1 => RulesJudged(rules::RulesJudged),
    "check_ran" v 1 => CheckRan(checks::CheckRan),
    "gate_decided" v 1 => GateDecided(gate::GateDecided),
    "stop_checked" v 1 => StopChecked(checks::StopChecked),
    "feedback" v 1 => Feedback(feedback::Feedback),
    "correction" v 1 => Correction(delivery::Correction),
    "ban" v 1 => Ban(ban::Ban),
    "delivered" v 1 => Delivered(delivery::Delivered),
}

/// An event as the journal and the spool store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoded {
    pub kind: String,
    pub version: u32,
    pub payload: String,
}
