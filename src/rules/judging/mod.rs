//! Judges rules against changes, in two rounds of requests.
//!
//! A *case* is one rule and one change. The first round asks whether each slice breaks the rule.
//! The second asks, of each slice that warns or fails, which of its files does.

mod plan;

use std::collections::{BTreeMap, BTreeSet};

use self::plan::Group;
use super::outcome::{Gap, Judgment, Reason, SliceAnswer, Thresholds};
use super::questions;
use super::rule::Rule;
use super::slices::Piece;
use crate::change::Patch;
use crate::jev::{self, Answer, Given, Request, Size};
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;

/// More files than this in one state blur Jev's answers about each.
const MAX_FILES_IN_STATE: usize = 16;
/// Past this many states in the second round, a finding names its whole slice.
const MAX_NAMING_STATES: usize = 32;
/// A server may take less than Jev does, so slices that it refuses are halved, twice at most.
const SHRINK_FACTORS: [usize; 3] = [1, 2, 4];

/// Returns what came of each question, in order. A request may hold any number of them.
pub type Ask<'a> = &'a mut dyn FnMut(Vec<Request>) -> Vec<Result<Given, jev::Error>>;

/// What rules are held against.
#[derive(Clone, Debug, Default)]
pub struct Change {
    task: Option<Redacted>,
    pub patches: Vec<Patch>,
}

impl Change {
    pub fn new(task: Option<Redacted>, patches: Vec<Patch>) -> Self {
        let task = task.map(|task| task.part(task.trim()));
        let task = task.filter(|task| !task.is_empty());
        Self { task, patches }
    }
}

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub rule: &'a Rule,
    pub change: &'a Change,
    pub thresholds: Thresholds,
}

pub enum Entry<'a> {
    Open(Case<'a>),
    /// Known without asking.
    Settled(Judgment),
}

#[derive(Debug, Default)]
pub struct Judged {
    /// One for each entry, in order.
    pub judgments: Vec<Judgment>,
    /// The model that answered.
    pub model: Option<String>,
    /// The first fault behind a [`Reason::JevFailure`], so that it can be told once.
    pub error: Option<String>,
    /// Some question waits for the reviewer.
    pub was_deferred: bool,
}

/// A question that `ask` passes over is a [`Reason::JevFailure`].
pub fn judge(entries: Vec<Entry<'_>>, max_chars: usize, ask: Ask<'_>) -> Judged {
    let mut open = Vec::new();
    let mut judgments = Vec::new();
    for (index, entry) in entries.into_iter().enumerate() {
        judgments.push(match entry {
            Entry::Settled(judgment) => judgment,
            Entry::Open(case) => {
                open.push((index, case));
                Judgment::of(case.rule)
            }
        });
    }
    let mut exchange = Exchange {
        ask,
        model: None,
        error: None,
        was_deferred: false,
    };
    for factor in SHRINK_FACTORS {
        let groups = plan::plan(&open, Size::limit(max_chars) / factor, &mut judgments);
        let refused = ask_about_slices(&groups, &mut exchange, &mut judgments);
        ask_about_files(&groups, &mut exchange, &mut judgments);
        open.retain(|(index, _)| refused.contains(index));
    }
    Judged {
        judgments,
        model: exchange.model,
        error: exchange.error,
        was_deferred: exchange.was_deferred,
    }
}

impl<'a> Case<'a> {
    fn patches(&self) -> impl Iterator<Item = &'a Patch> + use<'a> {
        let rule = self.rule;
        let in_scope = |patch: &&Patch| patch.file.paths().any(|it| rule.applies_to(&it.name()));
        self.change.patches.iter().filter(in_scope)
    }

    /// The files that the rule has to read.
    pub(super) fn paths(&self) -> Vec<RepoPath> {
        let evidence = self.patches().filter(|patch| !patch.is_left_out());
        evidence.map(|patch| patch.file.path.clone()).collect()
    }

    /// Two ids must not become one by being redacted.
    fn question_id(&self, index: usize) -> Redacted {
        let id = Redacted::new(&self.rule.id);
        if *id == self.rule.id {
            id
        } else {
            format!("#{index}").into()
        }
    }

    pub(super) fn unanswered(&self, gap: Gap) -> Judgment {
        Judgment {
            gap: Some(gap),
            ..Judgment::of(self.rule)
        }
    }
}

struct Exchange<'a> {
    ask: Ask<'a>,
    model: Option<String>,
    error: Option<String>,
    was_deferred: bool,
}

impl Exchange<'_> {
    /// A probability for each of `keys`, which name the questions in order, or why there is none.
    fn ask<K: Ord>(
        &mut self,
        keys: Vec<K>,
        requests: Vec<Request>,
    ) -> BTreeMap<K, Result<f64, Reason>> {
        if requests.is_empty() {
            return BTreeMap::new();
        }
        let mut results = (self.ask)(requests).into_iter();
        let mut next = || match results.next() {
            Some(Ok(Given {
                model,
                answer: Answer::Noul { noul },
            })) => {
                self.model = Some(model);
                Ok(noul)
            }
            Some(Err(jev::Error::TooLarge)) => Err(Reason::OversizedDiff),
            Some(Err(jev::Error::Deferred)) => {
                self.was_deferred = true;
                Err(Reason::AwaitsReviewer)
            }
            Some(Err(error)) => {
                self.error.get_or_insert_with(|| error.to_string());
                Err(Reason::JevFailure)
            }
            _ => Err(Reason::JevFailure),
        };
        keys.into_iter().map(|key| (key, next())).collect()
    }
}

/// Returns the cases that the server refused as too large.
fn ask_about_slices(
    groups: &[Group<'_>],
    exchange: &mut Exchange<'_>,
    judgments: &mut [Judgment],
) -> BTreeSet<usize> {
    let (mut keys, mut requests) = (Vec::new(), Vec::new());
    for group in groups {
        for (number, slice) in group.slices.iter().enumerate() {
            keys.extend(group.cases.iter().map(|&(index, _)| (index, number)));
            let question = |&(index, case): &(usize, Case<'_>)| {
                (case.question_id(index), questions::about_change(case.rule))
            };
            requests.push(Request {
                state: group.context.change_state(slice),
                questions: group.cases.iter().map(question).collect(),
            });
        }
    }
    let answers = exchange.ask(keys, requests);

    let mut refused = BTreeSet::new();
    for group in groups {
        for &(index, case) in &group.cases {
            let answer = |(number, slice): (usize, &Vec<Piece<'_>>)| {
                Ok(SliceAnswer {
                    paths: paths_of(slice).cloned().collect(),
                    p: answers[&(index, number)]?,
                    by_file: Default::default(),
                })
            };
            // One slice unanswered voids the others: their best is not the rule's.
            match group.slices.iter().enumerate().map(answer).collect() {
                Ok(answers) => judgments[index].answers = answers,
                Err(Reason::OversizedDiff) => {
                    refused.insert(index);
                    let detail =
                        "the server refused the patch as too large; lower JEV_LENS_MAX_CHARS";
                    let gap = Gap::new(Reason::OversizedDiff, case.paths()).because(detail);
                    judgments[index] = case.unanswered(gap);
                }
                Err(reason) => judgments[index] = case.unanswered(Gap::new(reason, case.paths())),
            }
        }
    }
    refused
}

fn ask_about_files(groups: &[Group<'_>], exchange: &mut Exchange<'_>, judgments: &mut [Judgment]) {
    let (mut keys, mut requests) = (Vec::new(), Vec::new());
    for group in groups {
        for (number, slice) in group.slices.iter().enumerate() {
            let is_flagged = |&&(index, case): &&(usize, Case<'_>)| {
                let warn = judgments[index].cutoffs(&case.thresholds).warn;
                let answer = judgments[index].answers.get(number);
                answer.is_some_and(|answer| answer.p >= warn && answer.paths.len() > 1)
            };
            let flagged: Vec<_> = group.cases.iter().filter(is_flagged).collect();
            if flagged.is_empty() {
                continue;
            }
            let chunks = slice.chunks(MAX_FILES_IN_STATE).enumerate();
            for (chunk, pieces) in chunks.take(MAX_NAMING_STATES - requests.len()) {
                let (state, mut questions) = (group.context.files_state(pieces), Vec::new());
                for &&(index, case) in &flagged {
                    for (item, path) in paths_of(pieces).enumerate() {
                        let id = format!("{}/{item}", case.question_id(index));
                        questions.push((id.into(), questions::about_file(case.rule, path)));
                        keys.push((index, number, chunk, path));
                    }
                }
                requests.push(Request { state, questions });
            }
        }
    }

    // A fault here costs precision only, so it is not reported.
    let error = exchange.error.clone();
    for ((index, number, _, path), answer) in exchange.ask(keys, requests) {
        if let Ok(p) = answer {
            let by_file = &mut judgments[index].answers[number].by_file;
            let highest = by_file.entry(path.clone()).or_default();
            *highest = highest.max(p);
        }
    }
    exchange.error = error;
}

/// Each path once. The pieces of one file are neighbours.
fn paths_of<'a>(pieces: &[Piece<'a>]) -> impl Iterator<Item = &'a RepoPath> {
    let files = pieces.chunk_by(|a, b| a.path == b.path);
    files.map(|pieces| pieces[0].path)
}

#[cfg(test)]
mod tests;
