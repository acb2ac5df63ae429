//! The prompts that a verdict lists, and which of them explain each file and hunk.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use anyhow::Result;
use serde_json::json;

use crate::events::{Event, Journal, Prompt, Record, RunPrompt, Seq, TextRef};
use crate::privacy::Redacted;
use crate::projections::{EARLIER_PROMPTS, Turns};
use crate::text;
use crate::tracking::Attribution;

/// Listed whether or not a pending file owes anything to them.
const RECENT: usize = 16;

/// What the task must leave of a request, for a few lines of patch and the names around them.
const LEAST_PATCH_ROOM: usize = 800;

/// A hunk that many turns have touched is explained by the latest of them.
const MAX_CAUSES: usize = 4;

#[derive(Default)]
pub struct Prompts {
    /// Oldest first, each with its text.
    listed: Vec<(Seq, TextRef, Redacted)>,
    /// The only task of a one-off run.
    given: bool,
}

/// What every part of a change is asked about with.
#[derive(Clone, Copy)]
pub struct Brief<'a> {
    pub prompts: &'a Prompts,
    pub turns: &'a Turns,
    /// From the repository's guidance.
    pub rules: &'a [Redacted],
}

/// Prompts by their index, each cut to its share of a request.
pub struct Task {
    pub prompts: Vec<(usize, Redacted)>,
    /// Of their texts and the rules, for the keys of answers.
    pub hash: String,
}

/// The tasks met so far. Many hunks share one, and a plan can be long.
pub struct Tasks<'a> {
    pub brief: Brief<'a>,
    room: usize,
    known: RefCell<HashMap<Vec<Seq>, Rc<Task>>>,
}

impl<'a> Tasks<'a> {
    pub fn new(brief: Brief<'a>, max_chars: usize) -> Self {
        // Patches are divided to fit what this leaves.
        let rules_size: usize = brief.rules.iter().map(|rule| rule.len()).sum();
        let room = max_chars.saturating_sub((max_chars / 3).max(LEAST_PATCH_ROOM) + rules_size);
        Self {
            brief,
            room,
            known: RefCell::default(),
        }
    }

    pub fn behind(&self, causes: &[Seq]) -> Rc<Task> {
        let make = || {
            let prompts = self
                .brief
                .prompts
                .fitted(self.brief.turns, causes, self.room);
            let texts: Vec<&Redacted> = prompts.iter().map(|(_, text)| text).collect();
            let hash = text::digest(json!([texts, self.brief.rules]).to_string(), 24);
            Rc::new(Task { prompts, hash })
        };
        self.known
            .borrow_mut()
            .entry(causes.to_vec())
            .or_insert_with(make)
            .clone()
    }
}

impl Task {
    /// The prompts of all of `tasks`, each once and as whole as any has it.
    pub fn joined<'t>(tasks: impl Iterator<Item = &'t Self>) -> BTreeMap<usize, &'t Redacted> {
        let mut prompts: BTreeMap<usize, &Redacted> = BTreeMap::new();
        for (index, text) in tasks.flat_map(|task| &task.prompts) {
            let longest = prompts.entry(*index).or_insert(text);
            *longest = std::cmp::max_by_key(*longest, text, |text| text.len());
        }
        prompts
    }
}

impl Prompts {
    pub fn given(text_ref: TextRef, text: Redacted) -> Self {
        Self {
            listed: vec![(0, text_ref, text)],
            given: true,
        }
    }

    pub fn recorded<'a>(
        journal: &Journal,
        turns: &Turns,
        causes: impl Iterator<Item = &'a Seq>,
    ) -> Result<Self> {
        let mut refs: BTreeMap<Seq, TextRef> = turns
            .prompts
            .iter()
            .rev()
            .take(RECENT)
            .map(|p| (p.seq, p.text.clone()))
            .collect();
        for &cause in causes {
            refs.extend(
                turns
                    .task(cause, EARLIER_PROMPTS)
                    .into_iter()
                    .map(|p| (p.seq, p.text.clone())),
            );
            if !refs.contains_key(&cause)
                && let Some(Record {
                    event:
                        Event::Prompt(Prompt {
                            text: Some(text), ..
                        }),
                    ..
                }) = journal.record(cause)?
            {
                refs.insert(cause, text);
            }
        }
        let mut listed = Vec::new();
        for (seq, text_ref) in refs {
            listed.extend(journal.text(&text_ref)?.map(|text| (seq, text_ref, text)));
        }
        Ok(Self {
            listed,
            given: false,
        })
    }

    pub fn refs(&self) -> Vec<RunPrompt> {
        self.listed
            .iter()
            .map(|(seq, text, _)| RunPrompt {
                seq: *seq,
                text: text.clone(),
            })
            .collect()
    }

    pub fn seq(&self, index: usize) -> Seq {
        self.listed[index].0
    }

    pub fn text(&self, index: usize) -> &Redacted {
        &self.listed[index].2
    }

    /// The indexes of `prompts`, leaving out any whose text has expired.
    pub fn indexes(&self, prompts: &[Seq]) -> Vec<usize> {
        if self.given {
            return vec![0];
        }
        prompts
            .iter()
            .filter_map(|prompt| {
                self.listed
                    .binary_search_by_key(prompt, |(seq, ..)| *seq)
                    .ok()
            })
            .collect()
    }

    /// The indexes of the latest of `causes` and of the prompts that led up to them.
    fn task_indexes(&self, turns: &Turns, causes: &[Seq]) -> Vec<usize> {
        let causes = &causes[causes.len().saturating_sub(MAX_CAUSES)..];
        let earlier = causes
            .iter()
            .flat_map(|&cause| turns.task(cause, EARLIER_PROMPTS))
            .map(|prompt| prompt.seq);
        let mut prompts: Vec<Seq> = earlier.chain(causes.iter().copied()).collect();
        prompts.sort_unstable();
        prompts.dedup();
        self.indexes(&prompts)
    }

    /// Those prompts by index, cut to `room` bytes in all if they must be.
    fn fitted(&self, turns: &Turns, causes: &[Seq], room: usize) -> Vec<(usize, Redacted)> {
        let indexes = self.task_indexes(turns, causes);
        let texts: Vec<&Redacted> = indexes.iter().map(|&index| self.text(index)).collect();
        indexes
            .into_iter()
            .zip(Redacted::fit_all(&texts, room))
            .collect()
    }

    /// The task behind `causes` as one text, if any was recorded.
    pub fn task(&self, turns: &Turns, causes: &[Seq]) -> Option<Redacted> {
        let texts: Vec<&Redacted> = self
            .task_indexes(turns, causes)
            .into_iter()
            .map(|index| self.text(index))
            .collect();
        (!texts.is_empty()).then(|| Redacted::join(texts, "\n\n"))
    }

    /// The prompt that the turns hold responsible, if they point to just one.
    pub fn cause(&self, attribution: &Attribution) -> Option<(usize, f64)> {
        match self.indexes(&attribution.likeliest)[..] {
            [index] => Some((index, (attribution.share * 100.0).round() / 100.0)),
            _ => None,
        }
    }
}
