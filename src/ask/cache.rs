//! The answers that a judge has had, so that nothing is asked twice.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Answers, Asker, Batching, Inquiry, Subject};
use crate::events::Time;
use crate::text;

pub(super) fn key(server: &impl Serialize, subject: &impl Serialize) -> String {
    let keyed = serde_json::to_vec(&(server, subject)).expect("a subject is plain data");
    text::digest(keyed, 24)
}

impl Asker<'_> {
    /// The key for a question about `subject`, which must hold all that the answer depends on,
    /// the version of the question included.
    pub fn key(&self, subject: &impl Serialize) -> String {
        match self.stand_in() {
            Some(reviewer) => reviewer.key(subject),
            None => key(&(&self.endpoint.url, &self.endpoint.model), subject),
        }
    }

    /// The answer that a judge has had under `key`.
    pub fn cached<A: DeserializeOwned>(&self, key: &str) -> Result<Option<A>> {
        let cached = self.journal.as_ref().map(|it| it.cached_answer(key));
        let cached = cached.transpose()?.flatten();
        Ok(cached.and_then(|answer| serde_json::from_str(&answer).ok()))
    }

    /// What the cache knows of `subjects`, and the requests for the rest.
    pub fn prepare<S: Subject>(
        &self,
        mut subjects: Vec<S>,
        batching: Batching,
    ) -> Result<Inquiry<S>> {
        let keys = subjects.iter().map(|it| it.key().to_owned()).collect();
        let mut answers = Answers {
            keys,
            ..Answers::default()
        };
        for key in &answers.keys {
            answers
                .known
                .extend(self.cached(key)?.map(|it| (key.clone(), it)));
        }
        let stale: HashSet<String> = S::stale(&subjects, &answers.known);
        subjects.retain(|it| !answers.known.contains_key(it.key()) || stale.contains(it.key()));
        Ok(Inquiry::new(subjects, batching, answers))
    }

    /// Sends the requests of `inquiry`, and caches what comes of them.
    pub fn ask<S: Subject>(
        &mut self,
        lane: &str,
        inquiry: Inquiry<S>,
    ) -> Result<Answers<S::Answer>> {
        let (answers, fresh) = inquiry.run(|requests| self.send(lane, requests))?;
        self.remember(&fresh)?;
        Ok(answers)
    }

    pub fn remember<A: Serialize>(&self, answers: &HashMap<String, A>) -> Result<()> {
        if let (Some(store), Some(_), false) = (&self.store, &self.journal, answers.is_empty()) {
            let row =
                |(key, answer): (&String, _)| Ok((key.clone(), serde_json::to_string(answer)?));
            let rows = answers.iter().map(row).collect::<Result<Vec<_>>>()?;
            store.lock()?.journal.cache_answers(&rows, Time::now())?;
        }
        Ok(())
    }
}
