//! Sends requests to Jev, journals each one, and keeps the account.

use std::collections::BTreeSet;
use std::mem;
use std::path::Path;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::questions::Posed;
use super::trust::{Identity, Server};
use super::{Caller, Inquiry, Permit, Permits, Progress, Reviewer, Usage, record};
use crate::events::{Asked, Batch, Journal, Price, Time};
use crate::git::{self, Oid};
use crate::jev::{self, Client, Endpoint, Reply, Request};
use crate::platform;
use crate::privacy::Redacted;
use crate::projections::State;
use crate::settings::{Settings, credentials};
use crate::store::Store;

/// One MCP call can send a whole project, which would crowd the prompts out of the journal.
/// Past this, its requests are journalled without their text.
const MAX_MCP_TEXT_BYTES: usize = 256 << 10;

const NO_MODEL: &str =
    "no API key; run `jev-lens login` to add one, or `jev-lens setup` to turn on the reviewer";

pub type Answered = Result<Reply, jev::Error>;

pub struct Asker<'a> {
    pub(super) settings: &'a Settings,
    pub(super) caller: Caller,
    pub(super) store: Option<Store>,
    /// Only a judge has one, and with it the cache.
    pub(super) journal: Option<Journal>,
    /// Or why nothing may be sent.
    pub(super) permit: Result<Permit, String>,
    /// Why Jev cannot be asked even with a permit.
    no_jev: Option<String>,
    /// Absent unless it can be asked.
    pub reviewer: Option<Reviewer>,
    pub(super) endpoint: Endpoint,
    client: Option<Client>,
    pub(super) dry_run: bool,
    /// A fault that every further request would meet as well.
    outage: Option<jev::Error>,
    /// A lane's questions that go out with the next requests that are sent.
    pub(super) along: Option<(&'static str, Inquiry<Posed>)>,
    text_bytes: usize,
    pub progress: Progress<'a>,
    pub is_cancelled: &'a dyn Fn() -> bool,
    /// For a judge, each request's body with its response or error.
    pub exchanges: Vec<Value>,
    pub usage: Usage,
    pub models: BTreeSet<String>,
}

impl<'a> Asker<'a> {
    /// For questions about `dir`. See [`Permits::grant`] for `trees`.
    pub fn new(permits: &mut Permits<'a>, dir: &Path, trees: &[&Oid]) -> Self {
        let (settings, caller) = (permits.watch.settings, permits.watch.caller);
        let url = settings.base_url.as_deref().unwrap_or(jev::DEFAULT_URL);
        let permit = permits.grant(dir, trees);
        let found = permit
            .is_ok()
            .then(|| credentials::for_jev(settings.base_url.as_deref()));
        let (key, no_jev) = match found.unwrap_or(Ok(None)) {
            // Only a server of the user's own may need no key.
            Ok(None) if url == jev::DEFAULT_URL => (None, Some(NO_MODEL.into())),
            Ok(key) => (key, None),
            Err(error) => (None, Some(format!("{error:#}"))),
        };
        Self {
            settings,
            caller,
            store: git::discover(dir).map(|root| Store::new(&settings.data_dir, &root)),
            journal: None,
            permit,
            no_jev,
            reviewer: None,
            endpoint: Endpoint {
                url: url.to_owned(),
                key: key.map(|found| found.key),
                model: settings.model.clone(),
            },
            client: None,
            dry_run: false,
            outage: None,
            along: None,
            text_bytes: 0,
            progress: &|_, _, _| {},
            is_cancelled: &|| false,
            exchanges: Vec::new(),
            usage: Usage::default(),
            models: BTreeSet::new(),
        }
    }

    pub fn for_judge(store: &Store, settings: &'a Settings, trees: &[&Oid]) -> Result<Self> {
        Ok(Self {
            store: Some(store.clone()),
            journal: Some(store.reader()?),
            ..Self::new(
                &mut Permits::new(settings, Caller::Judge),
                &store.root,
                trees,
            )
        })
    }

    pub fn for_command(settings: &'a Settings, dir: &Path) -> Self {
        Self::new(&mut Permits::new(settings, Caller::Command), dir, &[])
    }

    /// With the reviewer too, if it is on. `state` tells whose model `agent` stands for.
    pub fn with_reviewer(mut self, state: &State) -> Self {
        match Reviewer::chosen(self.settings, state).filter(|_| self.permit.is_ok()) {
            Some(Ok(reviewer)) => self.reviewer = Some(reviewer),
            Some(Err(why)) => self.no_jev = self.no_jev.and(Some(why)),
            None => {}
        }
        self
    }

    /// So that the reviewer can be tried alone.
    pub fn without_jev(self) -> Self {
        Self {
            no_jev: Some("the reviewer is off".into()),
            ..self
        }
    }

    /// From now on requests are only listed in `exchanges`, and get replies with no answers.
    pub fn without_sending(self) -> Self {
        Self {
            dry_run: true,
            ..self
        }
    }

    pub fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    /// Why no model can be asked at all, if that is so.
    pub fn unavailable(&self) -> Option<&str> {
        let no_model = self.no_jev.as_ref().filter(|_| self.reviewer.is_none());
        let why = self.permit.as_ref().err().or(no_model);
        why.filter(|_| !self.dry_run).map(String::as_str)
    }

    /// Whether its permit would no longer be granted.
    pub fn is_withheld_now(&self) -> bool {
        let mut permits = Permits::new(self.settings, self.caller);
        self.store
            .as_ref()
            .is_some_and(|it| permits.grant(&it.root, &[]).is_err())
    }

    /// The reviewer, if it judges alone and so takes Jev's questions too.
    pub fn stand_in(&self) -> Option<&Reviewer> {
        self.reviewer.as_ref().filter(|_| self.no_jev.is_some())
    }

    /// The judging model that has answered as `name`.
    pub fn identity(&self, name: &str) -> Identity {
        self.stand_in().map_or_else(
            || Identity {
                server: Server::SystemOne(self.endpoint.url.clone()),
                asked_as: Some(self.endpoint.model.clone()),
                name: name.to_owned(),
            },
            |reviewer| reviewer.identity(name),
        )
    }

    /// Whether the word of the judging model that has answered as `name` can make a green.
    pub fn trusts(&self, name: &str) -> bool {
        self.identity(name).is_trusted(self.settings)
    }

    /// A judge's, for reading texts and earlier events.
    pub fn journal(&self) -> &Journal {
        self.journal
            .as_ref()
            .expect("a judge's asker has the journal")
    }

    /// The model that answered, or else the one that would be asked.
    pub fn model(&self) -> &str {
        self.models.last().unwrap_or(&self.endpoint.model)
    }

    pub fn use_model(&mut self, model: Redacted) {
        (self.endpoint.model, self.client) = (model.into(), None);
    }

    /// Sends a request that is neither split nor cached. The outer error is a fault of ours.
    pub fn ask_one(&mut self, lane: &str, request: Request) -> Result<Answered> {
        Ok(self.send(lane, vec![request])?.remove(0))
    }

    /// Sends `requests` concurrently, and with them whatever waits to go along.
    pub(super) fn send(&mut self, lane: &str, mut requests: Vec<Request>) -> Result<Vec<Answered>> {
        if self.stand_in().is_some() {
            return self.send_to_reviewer(lane, &requests);
        }
        let own = requests.len();
        if self.dry_run {
            for request in &requests {
                let body = request.body(&self.endpoint.model);
                self.exchanges
                    .push(json!({ "lane": lane, "request": body }));
                self.usage.add(request.estimated_tokens(), Price::Jevs);
            }
            return Ok(vec![Ok(Reply::default()); own]);
        }
        let (Ok(permit), None) = (&self.permit, self.unavailable()) else {
            bail!("{}", self.unavailable().unwrap_or_default());
        };
        if let Some(outage) = &self.outage {
            return Ok(vec![Err(outage.clone()); own]);
        }
        let client = match self.client.take() {
            Some(client) => client,
            None => Client::new(
                permit,
                self.endpoint.clone(),
                self.caller.limits(self.settings),
            )?,
        };
        let mut along = self.along.take();
        let mut lanes = vec![lane; own];
        if let Some((lane, inquiry)) = &mut along {
            requests.extend(mem::take(&mut inquiry.requests));
            lanes.resize(requests.len(), lane);
        }
        let mut done = 0;
        (self.progress)("asking Jev", done, requests.len());
        let on_done = |_| {
            done += 1;
            (self.progress)("asking Jev", done, requests.len());
        };
        let mut replies = client.ask_all(&requests, on_done, self.is_cancelled);
        self.client = Some(client);

        let mut batch = Batch::default();
        for ((lane, request), reply) in lanes.into_iter().zip(&requests).zip(&replies) {
            if *reply != Err(jev::Error::Cancelled) {
                self.account(lane, request, reply, &mut batch);
            }
        }
        self.record(&batch)?;
        if let Some((_, inquiry)) = along {
            self.remember(&inquiry.answered_by(replies.split_off(own)))?;
        }
        Ok(replies)
    }

    fn account(&mut self, lane: &str, request: &Request, reply: &Answered, batch: &mut Batch) {
        let body = request.body(&self.endpoint.model);
        let text = body.compact();
        self.text_bytes += text.len();
        let is_kept = self.caller != Caller::Mcp || self.text_bytes <= MAX_MCP_TEXT_BYTES;
        let (answered, error) = (reply.as_ref().ok(), reply.as_ref().err());
        let asked = Asked {
            lane: lane.to_owned(),
            request: if is_kept {
                batch.text(text)
            } else {
                Batch::default().text(text)
            },
            model: answered.map(|reply| reply.model.clone()),
            input_tokens: answered.map_or(0, |reply| reply.input_tokens),
            latency_ms: answered.map_or(0, |reply| reply.latency_ms),
            price: Price::Jevs,
            error: error.map(|error| error.to_string().into()),
        };
        self.usage
            .count(&asked, answered.map_or(0, |reply| reply.output_tokens));
        self.models.extend(asked.model.clone());
        if self.outage.is_none() {
            self.outage = error.filter(|error| error.affects_every_request()).cloned();
        }
        if self.caller == Caller::Judge {
            self.exchanges.push(json!({ "lane": lane, "request": body, "response": answered, "error": asked.error }));
        }
        batch.push(asked);
    }

    /// Only a judge fails for want of the journal. Others have an answer that is worth having.
    pub(super) fn record(&self, batch: &Batch) -> Result<()> {
        let cause = match self
            .store
            .as_ref()
            .map(|it| record::append(it, self.caller, batch))
        {
            Some(Ok(())) => return Ok(()),
            Some(Err(error)) if self.caller == Caller::Judge => return Err(error),
            Some(Err(error)) => format!("{error:#}"),
            None => "outside a repository".into(),
        };
        for event in &batch.events {
            tracing::info!(
                "asked, with no journal ({cause}): {}",
                event.encode().payload
            );
        }
        Ok(())
    }

    /// Writes `last-request.json`, if anything was sent.
    pub fn write_last_request(&self) -> Result<()> {
        if let Some(store) = self.store.as_ref().filter(|_| !self.exchanges.is_empty()) {
            let file = json!({ "version": 1, "asked_at": Time::now().to_string(), "requests": self.exchanges });
            platform::write_private(
                &store.dir.last_request(),
                &serde_json::to_vec_pretty(&file)?,
            )?;
        }
        Ok(())
    }
}
