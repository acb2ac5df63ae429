//! The prompts that a verdict lists, and which of them explain each file.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::events::{Event, Journal, Prompt, Record, RunPrompt, Seq, TextRef};
use crate::privacy::Redacted;
use crate::projections::{EARLIER_PROMPTS, Turns};
use crate::tracking::Attribution;

/// Listed whether or not a pending file owes anything to them.
const RECENT: usize = 16;

/// A file that many turns have touched is explained by the latest of them.
const MAX_CAUSES: usize = 4;

#[derive(Default)]
pub struct Prompts {
    /// Oldest first, each with its text.
    listed: Vec<(Seq, TextRef, Redacted)>,
    /// The only task of a one-off run.
    given: bool,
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
    pub fn task_indexes(&self, turns: &Turns, causes: &[Seq]) -> Vec<usize> {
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
