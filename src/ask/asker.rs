//! The one way for a judge's lanes to reach Jev: cached, recorded, and silent in a dry run.

use std::collections::BTreeSet;
use std::mem;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Progress;
use crate::events::{Asked, Batch, Journal, TextRef, Time};
use crate::jev::{self, Client, Endpoint, Reply, Request};
use crate::privacy::Redacted;
use crate::settings::Settings;
use crate::store::Store;
use crate::{platform, text};

pub type Answered = Result<Reply, jev::Error>;

pub struct Asker<'a> {
    store: &'a Store,
    settings: &'a Settings,
    progress: Progress<'a>,
    /// Or why nothing may be sent.
    endpoint: Result<Endpoint, String>,
    dry_run: bool,
    client: Option<Client>,
    journal: Journal,
    /// A fault that every further request would meet as well.
    outage: Option<jev::Error>,
    /// A lane's requests that go out with the next that are sent, and then their replies.
    along: (&'static str, Vec<Request>),
    along_replies: Vec<Answered>,
    /// Each request's body, with its response or error.
    pub exchanges: Vec<Value>,
    pub input_tokens: u64,
    pub latency_ms: u64,
    pub models: BTreeSet<String>,
}

impl<'a> Asker<'a> {
    pub fn new(
        store: &'a Store,
        settings: &'a Settings,
        endpoint: Result<Endpoint, String>,
        progress: Progress<'a>,
    ) -> Result<Self> {
        Ok(Self {
            store,
            settings,
            progress,
            endpoint,
            dry_run: false,
            client: None,
            journal: store.reader()?,
            outage: None,
            along: Default::default(),
            along_replies: Vec::new(),
            exchanges: Vec::new(),
            input_tokens: 0,
            latency_ms: 0,
            models: BTreeSet::new(),
        })
    }

    /// From now on requests are only listed in `exchanges`, and get replies with no answers.
    pub fn without_sending(self) -> Self {
        let unset = Endpoint {
            url: String::new(),
            key: None,
            model: self.settings.model.clone(),
        };
        Self {
            dry_run: true,
            endpoint: self.endpoint.or(Ok(unset)),
            ..self
        }
    }

    pub fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    /// Why Jev cannot be asked at all, if that is so.
    pub fn unavailable(&self) -> Option<&str> {
        self.endpoint.as_ref().err().map(String::as_str)
    }

    /// For reading texts and earlier events.
    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// The cache key for a question about `subject`, which must hold all that the answer
    /// depends on, the version of the question included.
    pub fn key(&self, subject: &impl Serialize) -> String {
        let server = self
            .endpoint
            .as_ref()
            .ok()
            .map(|endpoint| (&endpoint.url, &endpoint.model));
        text::digest(
            serde_json::to_vec(&(server, subject)).expect("a subject is plain data"),
            24,
        )
    }

    pub fn cached<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        Ok(self
            .journal
            .cached_answer(key)?
            .and_then(|answer| serde_json::from_str(&answer).ok()))
    }

    pub fn remember<T: Serialize>(
        &mut self,
        answers: impl IntoIterator<Item = (String, T)>,
    ) -> Result<()> {
        let rows = answers
            .into_iter()
            .map(|(key, answer)| Ok((key, serde_json::to_string(&answer)?)));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        if !self.dry_run && !rows.is_empty() {
            self.store
                .lock()?
                .journal
                .cache_answers(&rows, Time::now())?;
        }
        Ok(())
    }

    /// Has the next [`Self::ask`] that sends anything send `requests` too, after its own.
    pub fn send_along(&mut self, lane: &'static str, requests: Vec<Request>) {
        self.along = (lane, requests);
    }

    /// The requests given to [`Self::send_along`], with their replies if they were sent.
    pub fn take_along(&mut self) -> (Vec<Request>, Vec<Answered>) {
        (
            mem::take(&mut self.along.1),
            mem::take(&mut self.along_replies),
        )
    }

    /// Sends `requests` concurrently and journals each under `lane`. They must be redacted.
    pub fn ask(&mut self, lane: &str, requests: &[Request]) -> Result<Vec<Answered>> {
        let endpoint = self.endpoint.clone().map_err(anyhow::Error::msg)?;
        let bodies = requests.iter().map(|request| request.body(&endpoint.model));
        if self.dry_run || requests.is_empty() {
            self.exchanges
                .extend(bodies.map(|body| json!({ "lane": lane, "request": body })));
            self.input_tokens += requests.iter().map(Request::estimated_tokens).sum::<u64>();
            let silent = Reply {
                model: endpoint.model.clone(),
                answers: [].into(),
                input_tokens: 0,
                output_tokens: 0,
                latency_ms: 0,
            };
            return Ok(vec![Ok(silent); requests.len()]);
        }
        if let Some(outage) = &self.outage {
            return Ok(vec![Err(outage.clone()); requests.len()]);
        }
        let client = match self.client.take() {
            Some(client) => client,
            None => Client::new(endpoint.clone(), self.settings.limits())?,
        };
        let own = requests.len();
        let along = &self.along.1[self.along_replies.len()..];
        let requests = &[requests, along].concat();
        let mut done = 0;
        (self.progress)("asking Jev", done, requests.len());
        let mut replies = client.ask_all(requests, |_, _| {
            done += 1;
            (self.progress)("asking Jev", done, requests.len());
        });
        self.client = Some(client);

        let mut batch = Batch::default();
        for (index, (request, reply)) in requests.iter().zip(&replies).enumerate() {
            let lane = if index < own { lane } else { self.along.0 };
            let body = request.body(&endpoint.model);
            let asked = Asked::new(lane, batch.text(Redacted::json(&body)), reply);
            self.input_tokens += asked.input_tokens;
            self.latency_ms += asked.latency_ms;
            self.models.extend(asked.model.clone());
            self.exchanges.push(json!({ "lane": lane, "request": body, "response": reply.as_ref().ok(), "error": asked.error }));
            batch.push(asked);
        }
        self.outage = replies
            .iter()
            .filter_map(|reply| reply.as_ref().err())
            .find(|error| error.affects_every_request())
            .cloned();
        self.store.append(&batch)?;
        self.along_replies.extend(replies.split_off(own));
        Ok(replies)
    }

    /// Writes `last-request.json`, if anything was sent.
    pub fn write_last_request(&self) -> Result<()> {
        if !self.exchanges.is_empty() {
            let file = json!({ "version": 1, "asked_at": Time::now().to_string(), "requests": self.exchanges });
            platform::write_private(
                &self.store.dir.last_request(),
                &serde_json::to_vec_pretty(&file)?,
            )?;
        }
        Ok(())
    }
}

impl Asked {
    pub fn new(
        lane: &str,
        request: TextRef,
        reply: &Result<crate::jev::Reply, crate::jev::Error>,
    ) -> Self {
        let answered = reply.as_ref().ok();
        Self {
            lane: lane.to_owned(),
            request,
            model: answered.map(|reply| reply.model.clone()),
            input_tokens: answered.map_or(0, |reply| reply.input_tokens),
            latency_ms: answered.map_or(0, |reply| reply.latency_ms),
            error: reply
                .as_ref()
                .err()
                .map(ToString::to_string)
                .map(Redacted::from),
        }
    }
}
