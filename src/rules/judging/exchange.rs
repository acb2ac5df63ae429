//! Puts questions into requests, and matches answers to them.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Ask;
use crate::jev::{self, MAX_REQUEST_TOKENS, MAX_STATE_TOKENS, Question, Request};
use crate::rules::outcome::Reason;

/// Self-hosted servers take 64.
const MAX_QUESTIONS: usize = 48;

/// A state and its questions. The key `K` is the caller's name for a question.
#[derive(Clone)]
pub struct Inquiry<K> {
    state: Value,
    questions: Vec<(K, String, Question)>,
}

pub struct Exchange<'a> {
    ask: Option<Ask<'a>>,
    pub model: Option<String>,
    pub error: Option<String>,
}

impl<K: Clone> Inquiry<K> {
    pub fn new(state: Value) -> Self {
        let questions = Vec::new();
        Self { state, questions }
    }

    pub fn add(&mut self, key: K, id: String, question: Question) {
        self.questions.push((key, id, question));
    }

    /// Inquiries of at most `max_questions` that are within the token limit of a request.
    fn split(self, max_questions: usize) -> Vec<Self> {
        let mut parts: Vec<Self> = Vec::new();
        let mut room = 0;
        for entry in self.questions {
            let tokens = entry.2.estimated_tokens();
            match parts.last_mut() {
                Some(part) if tokens <= room && part.questions.len() < max_questions => {
                    part.questions.push(entry);
                }
                _ => {
                    let (state, questions) = (self.state.clone(), vec![entry]);
                    parts.push(Self { state, questions });
                    room = MAX_REQUEST_TOKENS - MAX_STATE_TOKENS;
                }
            }
            room = room.saturating_sub(tokens);
        }
        parts
    }

    fn request(&self) -> Request {
        let questions = self.questions.iter().cloned();
        Request {
            state: self.state.clone(),
            questions: questions.map(|(_, id, question)| (id, question)).collect(),
        }
    }
}

impl<'a> Exchange<'a> {
    pub fn new(ask: Option<Ask<'a>>) -> Self {
        Self {
            ask,
            model: None,
            error: None,
        }
    }

    /// A probability for every key, or else why there is none.
    pub fn ask<K: Clone + Ord>(
        &mut self,
        inquiries: Vec<Inquiry<K>>,
    ) -> BTreeMap<K, Result<f64, Reason>> {
        let questions = inquiries.iter().flat_map(|inquiry| &inquiry.questions);
        let mut answers = questions
            .map(|(key, ..)| (key.clone(), Err(Reason::JevFailure)))
            .collect();
        let parts = inquiries
            .into_iter()
            .flat_map(|all| all.split(MAX_QUESTIONS));
        let blocked = self.send(parts.collect(), &mut answers);
        // A firewall may object to the words of one rule, which must not silence the others.
        let singly = blocked.into_iter().flat_map(|part| part.split(1));
        self.send(singly.collect(), &mut answers);
        answers
    }

    /// Returns the inquiries of several questions that a firewall refused.
    fn send<K: Clone + Ord>(
        &mut self,
        inquiries: Vec<Inquiry<K>>,
        answers: &mut BTreeMap<K, Result<f64, Reason>>,
    ) -> Vec<Inquiry<K>> {
        let Some(ask) = self.ask.as_mut().filter(|_| !inquiries.is_empty()) else {
            return Vec::new();
        };
        let requests: Vec<Request> = inquiries.iter().map(Inquiry::request).collect();
        let mut blocked = Vec::new();
        for (inquiry, result) in inquiries.into_iter().zip(ask(&requests)) {
            match result {
                Ok(reply) => {
                    for (key, id, _) in inquiry.questions {
                        if let Some(p) = reply.noul(&id) {
                            answers.insert(key, Ok(p));
                        } else {
                            self.fail(format!("Jev gave no valid answer for {id}; try again"));
                        }
                    }
                    self.model = Some(reply.model);
                }
                Err(jev::Error::TooLarge) => {
                    let keys = inquiry.questions.into_iter().map(|(key, ..)| key);
                    answers.extend(keys.map(|key| (key, Err(Reason::OversizedDiff))));
                }
                Err(jev::Error::Firewall) if inquiry.questions.len() > 1 => blocked.push(inquiry),
                Err(error) => self.fail(error.to_string()),
            }
        }
        blocked
    }

    fn fail(&mut self, cause: String) {
        self.error.get_or_insert(cause);
    }
}
