//! Answers the rules' questions from the cache where it can, and otherwise by asking.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::ask::{Answered, Asker};
use crate::jev::{Answer, Question, Reply, Request};
use crate::rules::judging::{self, Entry, Judged};
use crate::rules::questions;

const LANE: &str = "rules";

#[derive(Serialize, Deserialize)]
struct Cached {
    model: String,
    answer: Answer,
}

pub fn judge(asker: &mut Asker<'_>, entries: Vec<Entry<'_>>, max_chars: usize) -> Result<Judged> {
    if asker.unavailable().is_some() {
        return Ok(judging::judge(entries, max_chars, None));
    }
    // A fault of ours, such as a full disk, is the whole run's and not one rule's.
    let mut fault = None;
    let mut ask = |requests: &[Request]| {
        answer(asker, requests).unwrap_or_else(|error| {
            fault = Some(error);
            Vec::new()
        })
    };
    let judged = judging::judge(entries, max_chars, Some(&mut ask));
    fault.map_or(Ok(judged), Err)
}

/// Hands the asker the first round's requests, so that they need no round trip of their own.
pub fn send_early(asker: &mut Asker<'_>, entries: Vec<Entry<'_>>, max_chars: usize) -> Result<()> {
    if asker.unavailable().is_some() {
        return Ok(());
    }
    let mut first_round = Vec::new();
    let mut note = |requests: &[Request]| {
        first_round.extend_from_slice(requests);
        Vec::new()
    };
    judging::judge(entries, max_chars, Some(&mut note));
    let (_, unanswered) = recall(asker, &first_round)?;
    asker.send_along(LANE, unanswered.into_values().collect());
    Ok(())
}

/// Caches what came of [`send_early`]. Whatever was not sent, or failed, is asked in its turn.
pub fn take_early(asker: &mut Asker<'_>) -> Result<()> {
    let (requests, replies) = asker.take_along();
    remember(asker, &requests, &replies)
}

fn answer(asker: &mut Asker<'_>, requests: &[Request]) -> Result<Vec<Answered>> {
    let (known, unanswered) = recall(asker, requests)?;
    let (places, unanswered): (Vec<usize>, Vec<Request>) = unanswered.into_iter().unzip();
    let fresh = asker.ask(LANE, &unanswered)?;
    remember(asker, &unanswered, &fresh)?;
    let mut replies: Vec<Answered> = known.into_iter().map(Ok).collect();
    for (index, mut fresh) in places.into_iter().zip(fresh) {
        if let (Ok(fresh), Ok(known)) = (&mut fresh, &mut replies[index]) {
            fresh.answers.append(&mut known.answers);
        }
        replies[index] = fresh;
    }
    Ok(replies)
}

/// What the cache knows of each request, and by index those that have questions left.
fn recall(
    asker: &Asker<'_>,
    requests: &[Request],
) -> Result<(Vec<Reply>, BTreeMap<usize, Request>)> {
    let (mut replies, mut unanswered) = (Vec::new(), BTreeMap::new());
    for (index, request) in requests.iter().enumerate() {
        let (mut known, mut questions) = (Reply::default(), Vec::new());
        for ((id, question), key) in request.questions.iter().zip(keys(asker, request)) {
            if let Some(Cached { model, answer }) = asker.cached(&key)? {
                known.model = model;
                known.answers.insert(id.clone(), answer);
            } else {
                questions.push((id.clone(), question.clone()));
            }
        }
        replies.push(known);
        if !questions.is_empty() {
            let state = request.state.clone();
            unanswered.insert(index, Request { state, questions });
        }
    }
    Ok((replies, unanswered))
}

fn remember(asker: &mut Asker<'_>, requests: &[Request], replies: &[Answered]) -> Result<()> {
    let mut learnt = Vec::new();
    for (request, reply) in requests.iter().zip(replies) {
        let Ok(Reply { model, answers, .. }) = reply else {
            continue;
        };
        for ((id, _), key) in request.questions.iter().zip(keys(asker, request)) {
            let (model, answer) = (model.clone(), answers.get(id).cloned());
            learnt.extend(answer.map(|answer| (key, Cached { model, answer })));
        }
    }
    asker.remember(learnt)
}

/// Each question is cached by itself, so that editing one rule does not ask the others again.
fn keys(asker: &Asker<'_>, request: &Request) -> Vec<String> {
    let state = asker.key(&request.state);
    let key = |(_, question): &(String, Question)| {
        asker.key(&(LANE, questions::VERSION, &state, question))
    };
    request.questions.iter().map(key).collect()
}
