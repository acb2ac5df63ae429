//! Answers the rules' questions from the cache where it can, and otherwise by asking.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::jev::{Answer, Reply, Request};
use crate::judge::Asker;
use crate::judge::asker::Answered;
use crate::rules::questions;
use crate::rules::review::{self, Entry, Review};

#[derive(Serialize, Deserialize)]
struct Cached {
    model: String,
    answer: Answer,
}

pub fn review(asker: &mut Asker<'_>, entries: Vec<Entry<'_>>, max_chars: usize) -> Result<Review> {
    if asker.unavailable().is_some() {
        return Ok(review::review(entries, max_chars, None));
    }
    // A fault of ours, such as a full disk, is the whole run's and not one rule's.
    let mut fault = None;
    let mut ask = |requests: &[Request]| {
        answer(asker, requests).unwrap_or_else(|error| {
            fault = Some(error);
            Vec::new()
        })
    };
    let review = review::review(entries, max_chars, Some(&mut ask));
    fault.map_or(Ok(review), Err)
}

/// Each question is cached by itself, so that editing one rule does not ask the others again.
fn answer(asker: &mut Asker<'_>, requests: &[Request]) -> Result<Vec<Answered>> {
    let mut replies = Vec::new();
    let (mut unanswered, mut places) = (Vec::new(), Vec::new());
    for (index, request) in requests.iter().enumerate() {
        let state = asker.key(&request.state);
        let (mut known, mut questions, mut keys) = (Reply::default(), Vec::new(), Vec::new());
        for (id, question) in &request.questions {
            let key = asker.key(&("rules", questions::VERSION, &state, question));
            if let Some(Cached { model, answer }) = asker.cached(&key)? {
                known.model = model;
                known.answers.insert(id.clone(), answer);
            } else {
                questions.push((id.clone(), question.clone()));
                keys.push((id, key));
            }
        }
        replies.push(Ok(known));
        if !questions.is_empty() {
            let state = request.state.clone();
            unanswered.push(Request { state, questions });
            places.push((index, keys));
        }
    }

    let mut learnt = Vec::new();
    for ((index, keys), mut fresh) in places.into_iter().zip(asker.ask("rules", &unanswered)?) {
        if let (Ok(fresh), Ok(known)) = (&mut fresh, &mut replies[index]) {
            learnt.extend(keys.into_iter().filter_map(|(id, key)| {
                let (model, answer) = (fresh.model.clone(), fresh.answers.get(id)?.clone());
                Some((key, Cached { model, answer }))
            }));
            fresh.answers.append(&mut known.answers);
        }
        replies[index] = fresh;
    }
    asker.remember(learnt)?;
    Ok(replies)
}
