//! The person's notes on lines, and how far each has got on its way to the agent.

use serde::{Deserialize, Serialize};

use super::Roots;
use crate::events::delivery::Correction;
use crate::events::line_notes::Noted;
use crate::events::{BaselineReason, Event, Record, Seq, TextRef};

/// Past this many, the oldest that was sent is forgotten. One that was not sent never is.
pub const MAX_NOTES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LineNotes {
    /// Oldest first.
    pub all: Vec<LineNote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineNote {
    pub seq: Seq,
    /// What the person calls it.
    pub number: usize,
    pub noted: Noted,
    pub stage: Stage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    Written,
    Queued {
        session_id: String,
        words: TextRef,
    },
    /// To no known session, if it went by the clipboard.
    Sent {
        session_id: Option<String>,
    },
    /// The turn that it went with has ended.
    Answered,
}

impl LineNote {
    pub fn has_left(&self) -> bool {
        matches!(self.stage, Stage::Sent { .. } | Stage::Answered)
    }

    /// What the session is to read of it, if it waits for that session.
    pub fn words_for(&self, session: &str) -> Option<&TextRef> {
        match &self.stage {
            Stage::Queued { session_id, words } if session_id == session => Some(words),
            _ => None,
        }
    }
}

impl LineNotes {
    /// Of which notes there are and how far each has got, unless there is none.
    pub fn id(&self) -> Option<String> {
        let stages = self
            .all
            .iter()
            .map(|note| format!("{} {:?},", note.seq, note.stage));
        (!self.all.is_empty()).then(|| crate::text::digest(String::from_iter(stages), 8))
    }

    pub(super) fn apply(&mut self, Record { seq, event, .. }: &Record) {
        match event {
            Event::Noted(noted) => self.add(*seq, noted),
            Event::NotesRemoved(removed) => self.all.retain(|it| !removed.notes.contains(&it.seq)),
            Event::Correction(step) => self.on_correction(step),
            Event::Delivered(delivered) => self.advance(|note| {
                note.words_for(&delivered.session_id)?;
                let session_id = Some(delivered.session_id.clone());
                Some(match delivered.carried.contains(&note.seq) {
                    true => Stage::Sent { session_id },
                    false => Stage::Written,
                })
            }),
            Event::Stop(stop) if !stop.continues => self.advance(|note| match &note.stage {
                Stage::Sent { session_id }
                    if session_id.iter().all(|id| *id == stop.session.id) =>
                {
                    Some(Stage::Answered)
                }
                _ => None,
            }),
            Event::Reviewed(review) => self.all.retain(|note| {
                let files = review.files.as_ref();
                note.stage != Stage::Answered
                    || files.is_some_and(|it| !it.contains(&note.noted.path))
            }),
            Event::Tracked(tracked) if tracked.reason == Some(BaselineReason::CommitClean) => {
                self.all.retain(|note| {
                    note.stage != Stage::Answered || !tracked.cleared.contains(&note.noted.path)
                });
            }
            _ => {}
        }
    }

    pub fn unsent(&self) -> impl Iterator<Item = &LineNote> {
        self.all.iter().filter(|note| !note.has_left())
    }

    pub(super) fn add_roots(&self, roots: &mut Roots) {
        for LineNote { noted, stage, .. } in &self.all {
            roots.add_trees([&noted.tree]);
            roots.add_texts([&noted.text, &noted.excerpt]);
            if let Stage::Queued { words, .. } = stage {
                roots.add_texts([words]);
            }
        }
    }

    fn add(&mut self, seq: Seq, noted: &Noted) {
        let number = self.all.last().map_or(1, |last| last.number + 1);
        if self.all.len() >= MAX_NOTES
            && let Some(oldest) = self.all.iter().position(LineNote::has_left)
        {
            self.all.remove(oldest);
        }
        self.all.push(LineNote {
            seq,
            number,
            noted: noted.clone(),
            stage: Stage::Written,
        });
    }

    fn on_correction(&mut self, step: &Correction) {
        self.advance(|note| match step {
            _ if note.has_left() => None,
            Correction::Queued {
                session_id, notes, ..
            } => {
                let words = notes.iter().find(|it| it.note == note.seq)?.words.clone();
                Some(Stage::Queued {
                    session_id: session_id.clone(),
                    words,
                })
            }
            Correction::Copied { notes } if notes.contains(&note.seq) => {
                Some(Stage::Sent { session_id: None })
            }
            Correction::Cancelled => Some(Stage::Written),
            _ => None,
        });
    }

    fn advance(&mut self, next: impl Fn(&LineNote) -> Option<Stage>) {
        for note in &mut self.all {
            if let Some(stage) = next(note) {
                note.stage = stage;
            }
        }
    }
}
