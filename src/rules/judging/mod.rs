//! Judges rules against changes, in two rounds of requests.
//!
//! A *case* is one rule and one change. The first round asks whether each slice breaks the rule.
//! The second asks, of each slice that warns or fails, which of its files does.

mod exchange;
mod plan;

use std::collections::BTreeSet;

use self::exchange::{Exchange, Inquiry};
use self::plan::Group;
use super::evidence::{Change, FilePatch};
use super::outcome::{Gap, Judgment, Reason, SliceAnswer, Thresholds};
use super::questions;
use super::rule::Rule;
use super::slices::{Piece, Size};
use crate::jev::{self, Reply, Request};
use crate::repo_path::RepoPath;

/// More files than this in one state blur Jev's answers about each.
const MAX_FILES_IN_STATE: usize = 16;
/// Past this many states in the second round, a finding names its whole slice.
const MAX_NAMING_STATES: usize = 32;
/// A server may take less than Jev does, so slices that it refuses are halved, twice at most.
const SHRINK_FACTORS: [usize; 3] = [1, 2, 4];

/// Sends requests, and returns their results in the same order.
pub type Ask<'a> = &'a mut dyn FnMut(&[Request]) -> Vec<Result<Reply, jev::Error>>;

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
}

/// Without `ask`, whatever needs Jev is a [`Reason::JevFailure`].
pub fn judge(entries: Vec<Entry<'_>>, max_chars: usize, ask: Option<Ask<'_>>) -> Judged {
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
    let mut exchange = Exchange::new(ask);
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
    }
}

impl<'a> Case<'a> {
    fn files(&self) -> Vec<&'a FilePatch> {
        let in_scope = |file: &&FilePatch| {
            let mut names = file.operation.names();
            names.any(|name| self.rule.applies_to(&name))
        };
        self.change.files.iter().filter(in_scope).collect()
    }

    /// The files that the rule has to read.
    pub(super) fn paths(&self) -> Vec<RepoPath> {
        let evidence = self.files().into_iter().filter(|file| !file.is_left_out());
        evidence.map(|file| file.path().clone()).collect()
    }

    pub(super) fn unanswered(&self, gap: Gap) -> Judgment {
        Judgment {
            gap: Some(gap),
            ..Judgment::of(self.rule)
        }
    }
}

/// Returns the cases that the server refused as too large.
fn ask_about_slices(
    groups: &[Group<'_>],
    exchange: &mut Exchange<'_>,
    judgments: &mut [Judgment],
) -> BTreeSet<usize> {
    let mut inquiries = Vec::new();
    for group in groups {
        for (number, slice) in group.slices.iter().enumerate() {
            let mut inquiry = Inquiry::new(group.context.change_state(slice));
            for &(index, case) in &group.cases {
                let question = questions::about_change(case.rule);
                inquiry.add((index, number), case.rule.id.clone(), question);
            }
            inquiries.push(inquiry);
        }
    }
    let answers = exchange.ask(inquiries);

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
    let mut inquiries = Vec::new();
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
            for (chunk, pieces) in slice.chunks(MAX_FILES_IN_STATE).enumerate() {
                let mut inquiry = Inquiry::new(group.context.files_state(pieces));
                for &&(index, case) in &flagged {
                    for (item, path) in paths_of(pieces).enumerate() {
                        let id = format!("{}/{item}", case.rule.id);
                        let question = questions::about_file(case.rule, path);
                        inquiry.add((index, number, chunk, path), id, question);
                    }
                }
                inquiries.push(inquiry);
            }
        }
    }
    inquiries.truncate(MAX_NAMING_STATES);

    // A fault here costs precision only, so it is not reported.
    let error = exchange.error.clone();
    for ((index, number, _, path), answer) in exchange.ask(inquiries) {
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
