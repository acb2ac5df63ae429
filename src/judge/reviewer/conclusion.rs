//! Puts what the reviewer has answered so far into a run.

use std::collections::BTreeSet;

use super::reply::Answer;
use super::{Item, Lane, Miss};
use crate::ask::Asker;
use crate::chat;
use crate::events::reviewer::{Consulted, Finding, Review};
use crate::events::{Backend, Batch, FileEvidence, Judge, Run, Unasked};
use crate::privacy::Redacted;
use crate::text;

impl Miss {
    fn describe(&self) -> String {
        match self {
            Self::Error(error) => error.to_string(),
            Self::NoAnswer => chat::NO_ANSWER.into(),
            Self::LeftOut => "the reviewer's reply left it out".into(),
        }
    }

    /// Whether it says that the reviewer cannot be used, and nothing about one passage.
    fn is_fault(&self) -> bool {
        match self {
            Self::Error(error) => !error.is_limit(),
            Self::NoAnswer => true,
            Self::LeftOut => false,
        }
    }
}

impl Lane<'_> {
    /// May be called again once there are more answers. The findings' texts go into `batch`.
    pub fn conclude(
        &mut self,
        asker: &Asker<'_>,
        run: &mut Run,
        rules_wait: bool,
        batch: &mut Batch,
    ) {
        let before = self
            .judge_before
            .get_or_insert_with(|| run.judge.clone())
            .clone();
        let is_alone = !self.context.asks_jev;
        let waiting = rules_wait || self.items.iter().any(|item| self.is_open(item));
        let misses = || {
            self.items
                .iter()
                .filter_map(|item| self.misses.get(&item.key))
        };
        let fault = misses()
            .find(|miss| miss.is_fault())
            .map(|miss| Redacted::from(miss.describe()));
        // With no answer at all, the local judge speaks for every file instead.
        let has_failed = fault.is_some() && self.answers.is_empty();

        for items in self.items.chunk_by(|a, b| a.file == b.file) {
            let own = &self.files[items[0].file].evidence;
            let found = run.files.binary_search_by(|it| it.path.cmp(&own.path));
            if let Some(file) = found
                .ok()
                .map(|at| &mut run.files[at])
                .filter(|it| it.blob == own.blob)
            {
                *file = FileEvidence {
                    prompt: file.prompt,
                    ..own.clone()
                };
                self.add_review(file, items, batch);
                if is_alone && !has_failed {
                    self.add_gap(file, items);
                }
            }
        }

        let models: BTreeSet<&str> = self
            .answers
            .values()
            .map(|answer| answer.model.as_str())
            .collect();
        let named = (!models.is_empty()).then(|| Vec::from_iter(models.iter().copied()).join(", "));
        let label = || asker.reviewer.iter().map(|it| it.label()).collect();
        let consulted = Consulted {
            model: named.clone().unwrap_or_else(label),
            waiting,
            error: fault
                .clone()
                .or_else(|| misses().next().map(|miss| miss.describe().into())),
        };
        run.judge = match is_alone {
            true => Judge {
                backend: if has_failed {
                    Backend::Local
                } else {
                    Backend::Reviewer
                },
                model: named,
                failed: fault.is_some(),
                error: fault,
                untrusted: !models.iter().all(|model| asker.trusts(model)),
                reviewer: Some(consulted),
            },
            false => Judge {
                reviewer: Some(consulted),
                ..before
            },
        };
        // Beside Jev the verdict has its flags, and its popup, from the start.
        run.id = run.next_id.take().unwrap_or_else(|| run.id.clone());
        if waiting && is_alone {
            let passing = text::digest(format!("{} before the reviewer", run.id), 16);
            run.next_id = Some(std::mem::replace(&mut run.id, passing));
        }
    }

    fn add_review(&self, file: &mut FileEvidence, items: &[Item], batch: &mut Batch) {
        let mut review = Review {
            awaited: items.iter().any(|item| self.is_open(item)),
            ..Review::default()
        };
        for Item { key, passage, .. } in items {
            let Some(Answer {
                p,
                unplaced,
                findings,
                flaw,
                ..
            }) = self.answers.get(key)
            else {
                continue;
            };
            review.p = review.p.into_iter().chain(*p).reduce(f64::max);
            review.flaw = review.flaw.or(*flaw);
            let hunks = file
                .hunks
                .get_mut(passage.hunks.clone())
                .unwrap_or_default();
            if let Some(unplaced) = unplaced {
                hunks.iter_mut().for_each(|hunk| hunk.raise_to(*unplaced));
            }
            for found in findings {
                let line = passage.lines.get(found.row).copied().flatten();
                let at = line.unwrap_or_default();
                if let Some(hunk) = hunks
                    .iter_mut()
                    .min_by_key(|it| at.abs_diff(at.clamp(it.line, it.end_line)))
                {
                    hunk.raise_to(found.p);
                }
                let words = batch.text(Redacted::json(&found.words));
                review.findings.push(Finding {
                    line,
                    p: found.p,
                    words,
                });
            }
        }
        review.findings.sort_by(|a, b| b.p.total_cmp(&a.p));
        file.review = (review != Review::default()).then_some(review);
    }

    /// Says why some of the file has not been read, unless it is about to be.
    fn add_gap(&self, file: &mut FileEvidence, items: &[Item]) {
        let is_read = |item: &Item| self.answers.get(&item.key).is_some_and(|it| it.p.is_some());
        let Some(item) = items
            .iter()
            .find(|item| !is_read(item) && !self.is_open(item))
        else {
            return;
        };
        let miss = self.misses.get(&item.key);
        if matches!(miss, Some(Miss::Error(chat::Error::OverLimit(_)))) {
            file.unasked = Some(Unasked::OverLimit);
        }
        let why = match miss {
            Some(miss) => miss.describe(),
            None if item.is_wanted => "the reviewer gave it no probability".into(),
            None => "the reviewer has not read it; `jev-lens` has it read".into(),
        };
        file.unread.get_or_insert(why.into());
    }
}
