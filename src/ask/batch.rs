//! Packs subjects into requests, and splits a request that is refused. Nothing is clipped.

use std::collections::{HashMap, HashSet};
use std::mem;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Answered;
use crate::jev::{self, Error, Reply, Request, Size};

/// One of the things that share a request, each of which gets an answer of its own.
pub trait Subject: Sized {
    type Answer: Clone + Serialize + DeserializeOwned;

    /// Names its answer. See [`Asker::key`](super::Asker::key).
    fn key(&self) -> &str;

    fn size(&self) -> Size;

    fn request(group: &[Self]) -> Request;

    fn read(reply: &Reply, group: &[Self], position: usize) -> Option<Self::Answer>;

    fn can_share_with(&self, _other: &Self) -> bool {
        true
    }

    /// Two subjects under the same key that say all that this one does, if it can be divided.
    fn halves(&self) -> Option<[Self; 2]> {
        None
    }

    /// Joins the answers on two halves.
    fn join(_known: &mut Self::Answer, _other: Self::Answer) {}

    /// The keys whose `cached` answers no longer hold.
    fn stale(_subjects: &[Self], _cached: &HashMap<String, Self::Answer>) -> HashSet<String> {
        HashSet::new()
    }
}

#[derive(Clone, Copy)]
pub struct Batching {
    pub max_subjects: usize,
    /// For the subjects of one request together.
    pub room: Size,
    /// For a whole state.
    pub max_chars: Option<usize>,
    /// The refusals after which each half of a request is tried by itself.
    pub splits_on: fn(&Error) -> bool,
}

impl Batching {
    /// For subjects that make up the state, where more than 16 blur Jev's answers.
    pub fn of_state(max_chars: usize) -> Self {
        Self {
            max_subjects: 16,
            room: Size::bytes(max_chars * 3 / 4),
            max_chars: Some(max_chars),
            // One subject's content must not cost its neighbours their answers.
            splits_on: |error| matches!(error, Error::TooLarge | Error::Firewall | Error::Refused),
        }
    }
}

pub struct Answers<A> {
    /// Those of all the subjects, in order.
    pub(super) keys: Vec<String>,
    pub known: HashMap<String, A>,
    /// A subject of which only one half was answered is both here and among the known.
    pub failed: HashMap<String, Error>,
    /// The first failure.
    pub error: Option<Error>,
}

impl<A> Default for Answers<A> {
    fn default() -> Self {
        Self {
            keys: Vec::new(),
            known: HashMap::new(),
            failed: HashMap::new(),
            error: None,
        }
    }
}

impl<A: Clone> Answers<A> {
    /// What came of each subject.
    pub fn in_order(&self) -> Vec<Result<A, Error>> {
        let cause = |key| self.failed.get(key).cloned().unwrap_or(Error::Unanswered);
        let result = |key| self.known.get(key).cloned().ok_or_else(|| cause(key));
        self.keys.iter().map(result).collect()
    }
}

/// The requests that are about to be sent, and what is known without them.
pub struct Inquiry<S: Subject> {
    batching: Batching,
    /// One for each request.
    groups: Vec<Vec<S>>,
    pub(super) requests: Vec<Request>,
    answers: Answers<S::Answer>,
    fresh: HashMap<String, S::Answer>,
}

type Fresh<S> = HashMap<String, <S as Subject>::Answer>;

impl<S: Subject> Inquiry<S> {
    pub(super) fn new(subjects: Vec<S>, batching: Batching, answers: Answers<S::Answer>) -> Self {
        let (groups, requests, fresh) = Default::default();
        let mut inquiry = Self {
            batching,
            groups,
            requests,
            answers,
            fresh,
        };
        let mut runs: Vec<Vec<S>> = Vec::new();
        for subject in subjects {
            match runs.last_mut() {
                Some(run) if run[0].can_share_with(&subject) => run.push(subject),
                _ => runs.push(vec![subject]),
            }
        }
        for run in runs {
            inquiry.queue(jev::pack(
                run,
                batching.max_subjects,
                batching.room,
                S::size,
            ));
        }
        inquiry
    }

    pub fn estimated_tokens(&self) -> u64 {
        self.requests.iter().map(Request::estimated_tokens).sum()
    }

    /// Adds a request for each group, or for its halves if it would not fit.
    fn queue(&mut self, mut waiting: Vec<Vec<S>>) {
        waiting.reverse();
        while let Some(group) = waiting.pop() {
            let request = S::request(&group);
            let is_within = |max| request.state.to_string().chars().count() <= max;
            let fits = request.fits() && self.batching.max_chars.is_none_or(is_within);
            match if fits { Err(group) } else { split(group) } {
                Ok([first, second]) => waiting.extend([second, first]),
                Err(group) => {
                    self.groups.push(group);
                    self.requests.push(request);
                }
            }
        }
    }

    /// Asks about every subject. Returns all the answers, and those that are new and whole.
    pub(super) fn run(
        mut self,
        mut send: impl FnMut(Vec<Request>) -> Result<Vec<Answered>>,
    ) -> Result<(Answers<S::Answer>, Fresh<S>)> {
        let (mut too_large, mut any_accepted) = (Vec::new(), false);
        while !self.groups.is_empty() {
            let replies = send(mem::take(&mut self.requests))?;
            for (group, reply) in mem::take(&mut self.groups).into_iter().zip(replies) {
                any_accepted |= reply.is_ok();
                match reply
                    .as_ref()
                    .err()
                    .filter(|it| (self.batching.splits_on)(it))
                {
                    Some(Error::TooLarge) => too_large.push(group),
                    Some(_) if group.len() > 1 => {
                        self.queue(split(group).into_iter().flatten().collect())
                    }
                    _ => self.take_in(&group, &reply),
                }
            }
            // Until the server has accepted some size, halving one group is enough to find out.
            let held_back = if any_accepted {
                0
            } else {
                too_large.len().saturating_sub(1)
            };
            for group in too_large.split_off(held_back) {
                match split(group) {
                    Ok(halves) => self.queue(halves.into()),
                    Err(group) => self.take_in(&group, &Err(Error::TooLarge)),
                }
            }
        }
        for group in too_large {
            self.take_in(&group, &Err(Error::TooLarge));
        }
        let (mut answers, mut whole) = (self.answers, self.fresh.clone());
        whole.retain(|key, _| !answers.failed.contains_key(key));
        // A stale answer is better than none.
        answers
            .failed
            .retain(|key, _| !answers.known.contains_key(key));
        answers.known.extend(self.fresh);
        Ok((answers, whole))
    }

    /// The answers in `replies` to its first requests, which someone else has sent.
    pub(super) fn answered_by(mut self, replies: Vec<Answered>) -> Fresh<S> {
        for (group, reply) in mem::take(&mut self.groups).iter().zip(&replies) {
            self.take_in(group, reply);
        }
        self.fresh
    }

    fn take_in(&mut self, group: &[S], reply: &Answered) {
        for (position, subject) in group.iter().enumerate() {
            let (key, reply) = (
                subject.key().to_owned(),
                reply.as_ref().map_err(Error::clone),
            );
            let answer = reply.and_then(|it| S::read(it, group, position).ok_or(Error::Unanswered));
            match (answer, self.fresh.get_mut(&key)) {
                (Ok(answer), Some(known)) => S::join(known, answer),
                (Ok(answer), None) => drop(self.fresh.insert(key, answer)),
                (Err(error), _) => {
                    self.answers.error.get_or_insert_with(|| error.clone());
                    self.answers.failed.insert(key, error);
                }
            }
        }
    }
}

/// Two smaller groups, or the same one back if there are none.
fn split<S: Subject>(mut group: Vec<S>) -> Result<[Vec<S>; 2], Vec<S>> {
    if group.len() > 1 {
        let second = group.split_off(group.len() / 2);
        return Ok([group, second]);
    }
    group
        .first()
        .and_then(S::halves)
        .map(|halves| halves.map(|half| vec![half]))
        .ok_or(group)
}
