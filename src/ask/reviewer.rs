//! Sends prompts to the reviewer, within its limits, and journals each one.

use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;

use super::trust::{Identity, Server};
use super::{Asker, Caller, Purse, few_at_a_time, record, spending};
use crate::chat::{Error, Model, Reply, Road};
use crate::events::{Batch, Price};
use crate::hosts::Host;
use crate::privacy::{Redacted, RedactedJson};
use crate::projections::State;
use crate::settings::reviewer::Choice;
use crate::settings::{Settings, credentials};
use crate::{jev, platform};

pub struct Reviewer {
    model: Model,
    pub purse: Purse,
    /// Until this is set, nothing is sent, so that what is known already can be shown first.
    pub is_asked: bool,
    /// Runs from the first request.
    deadline: Option<Instant>,
    /// A fault that every further request would meet as well.
    outage: OnceLock<Error>,
}

impl Reviewer {
    /// `None` while it is off, and an error if it cannot be asked. `state` tells who the agent is.
    pub fn chosen(settings: &Settings, state: &State) -> Option<Result<Self, String>> {
        let through = |host| Road::Host {
            host,
            may_bill_key: settings.host_api_key,
        };
        let road = match settings.reviewer.choice.as_ref()? {
            Choice::Agent => agents_host(state).map(through),
            Choice::Host(host) => Ok(through(*host)),
            Choice::Api(root) => credentials::for_reviewer(root)
                .map(|found| Road::Api {
                    root: root.clone(),
                    key: found.map(|it| it.key),
                })
                .map_err(|error| format!("{error:#}")),
        };
        Some(road.map(|road| Self {
            model: Model {
                road,
                name: settings.reviewer.model.clone(),
            },
            purse: Purse::of_command(),
            is_asked: true,
            deadline: None,
            outage: OnceLock::new(),
        }))
    }

    pub fn label(&self) -> String {
        self.model.label()
    }

    /// The model that has answered as `name`.
    pub fn identity(&self, name: &str) -> Identity {
        Identity {
            server: self.server(),
            asked_as: self.model.name.clone(),
            name: name.to_owned(),
        }
    }

    /// As [`Asker::key`]. Going from one agent to another does not have everything read again.
    pub fn key(&self, subject: &impl Serialize) -> String {
        super::cache::key(&(self.server(), &self.model.name), subject)
    }

    fn server(&self) -> Server {
        match &self.model.road {
            Road::Host { .. } => Server::Host,
            Road::Api { root, .. } => Server::Chat(root.clone()),
        }
    }
}

/// Code goes only to a vendor whose agent has seen it, unless no agent has worked here.
fn agents_host(state: &State) -> Result<Host, String> {
    let sessions = state.turns.sessions.values();
    match sessions.max_by_key(|known| known.last_seen) {
        Some(known) => Host::that_answer()
            .find(|it| it.id() == known.session.host)
            .ok_or_else(|| {
                "this agent cannot be the reviewer; name another host or an API as `reviewer`"
                    .into()
            }),
        None => Host::that_answer()
            .find(|host| platform::find_program(host.program).is_some())
            .ok_or_else(|| {
                let names = Vec::from_iter(Host::that_answer().map(Host::name));
                format!("the reviewer needs one of {} on PATH", names.join(", "))
            }),
    }
}

impl Asker<'_> {
    /// The reviewer's reply to each of `prompts`. Where a limit is reached, the first ones are sent.
    pub fn consult(
        &mut self,
        lane: &str,
        prompts: impl ExactSizeIterator<Item = Redacted>,
        schema: &RedactedJson,
    ) -> Result<Vec<Result<Reply, Error>>> {
        let reviewer = self.reviewer.as_ref().context("the reviewer is off")?;
        let (wanted, most) = (prompts.len(), reviewer.purse.most(self.settings));
        let mut replies = self.send_prompts(lane, &Vec::from_iter(prompts.take(most)), schema)?;
        replies.resize(wanted, Err(Error::OverLimit(spending::over(most, "turn"))));
        Ok(replies)
    }

    fn send_prompts(
        &mut self,
        lane: &str,
        prompts: &[Redacted],
        schema: &RedactedJson,
    ) -> Result<Vec<Result<Reply, Error>>> {
        let reviewer = self.reviewer.as_mut().context("the reviewer is off")?;
        if self.dry_run {
            for prompt in prompts {
                self.exchanges.push(json!({ "lane": lane, "request": reviewer.model.request((prompt, Some(schema))) }));
                self.usage.add(jev::estimate_tokens(prompt), Price::Unknown);
            }
            return Ok(vec![Ok(Reply::default()); prompts.len()]);
        }
        let (settings, began) = (self.settings, Instant::now());
        let deadline = *reviewer
            .deadline
            .get_or_insert(began + settings.reviewer.timeout);
        let permit = (self.permit.as_ref()).map_err(|why| anyhow::Error::msg(why.clone()))?;
        let reviewer = &*reviewer;
        // Admitted as they are drawn, so that the limit falls on the last prompts.
        let jobs = prompts.iter().map(|prompt| match reviewer.outage.get() {
            Some(outage) => Err(outage.clone()),
            None => (reviewer.purse.spend(settings).map(|()| prompt)).map_err(Error::OverLimit),
        });
        let ask = |prompt| {
            let started = Instant::now();
            let reply = reviewer.model.ask(permit, (prompt, Some(schema)), deadline);
            if let Some(error) = reply.as_ref().err().filter(|it| it.affects_every_request()) {
                reviewer.outage.get_or_init(|| error.clone());
            }
            (reply, Some(started.elapsed()))
        };
        let ended = few_at_a_time(
            jobs,
            settings,
            |admitted| Ok(admitted.map_or_else(|why| (Err(why), None), ask)),
            |done| {
                (self.progress)("asking the reviewer", done.len(), prompts.len());
                Ok(())
            },
        )?;

        let mut batch = Batch::default();
        for (prompt, (reply, took)) in prompts.iter().zip(&ended) {
            let Some(took) = *took else {
                continue;
            };
            let body = reviewer.model.request((prompt, Some(schema)));
            let asked = record::of_chat(lane, batch.text(body.compact()), prompt, reply, took);
            let answered = reply.as_ref().ok();
            let written = |it: &Reply| {
                it.output_tokens
                    .unwrap_or_else(|| jev::estimate_tokens(&it.text))
            };
            self.usage.count(&asked, answered.map_or(0, written));
            if self.caller == Caller::Judge {
                let response = answered.map(|it| Redacted::new(&it.text));
                self.exchanges.push(json!({ "lane": lane, "request": body, "response": response, "error": asked.error }));
            }
            batch.push(asked);
        }
        self.record(&batch)?;
        Ok(ended.into_iter().map(|(reply, _)| reply).collect())
    }
}
