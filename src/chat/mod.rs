//! One question to a chat model, with no tools: through a host's command line, or through an API.

mod api;
mod error;
mod host;
mod json;

use std::time::Instant;

pub use self::error::Error;
pub use self::json::{NO_ANSWER, json_in};
use crate::ask::Permit;
use crate::hosts::Host;
use crate::privacy::{Redacted, RedactedJson};

/// A text, and the JSON schema of the reply for a server that can enforce one.
pub type Prompt<'a> = (&'a Redacted, Option<&'a RedactedJson>);

#[derive(Clone)]
pub struct Model {
    pub road: Road,
    /// Without one, the host or the server chooses.
    pub name: Option<String>,
}

#[derive(Clone)]
pub enum Road {
    Host {
        host: Host,
        /// Whether an API key in the environment may be billed.
        may_bill_key: bool,
    },
    /// An OpenAI-compatible API.
    Api { root: String, key: Option<String> },
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// Not redacted.
    pub text: String,
    /// Who answered.
    pub model: String,
    /// As far as the server says.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cost_usd: Option<f64>,
}

impl Model {
    /// What to call it until it has answered.
    pub fn label(&self) -> String {
        let name = self
            .name
            .as_deref()
            .map(|name| Redacted::new(name).one_line());
        match (&self.road, name) {
            (Road::Host { host, .. }, None) => host.name().into(),
            (Road::Host { host, .. }, Some(name)) => format!("{name} in {}", host.name()),
            (Road::Api { .. }, name) => name.map_or("the reviewer".into(), String::from),
        }
    }

    /// What [`Self::ask`] sends, for a person to read.
    pub fn request(&self, (prompt, schema): Prompt<'_>) -> RedactedJson {
        match &self.road {
            Road::Host { host, .. } => RedactedJson::object()
                .with("host", host.id())
                .with_some("model", self.name.clone())
                .with("prompt", host::without_mentions(prompt)),
            Road::Api { .. } => api::body(self.name.as_deref(), prompt, schema),
        }
    }

    pub fn ask(
        &self,
        permit: &Permit,
        prompt: Prompt<'_>,
        deadline: Instant,
    ) -> Result<Reply, Error> {
        let name = self.name.as_deref();
        if Instant::now() >= deadline {
            return Err(Error::Timeout);
        }
        let reply = match &self.road {
            Road::Host { host, may_bill_key } => Reply {
                text: host::ask((*host, name), *may_bill_key, prompt.0, deadline)?,
                ..Reply::default()
            },
            Road::Api { root, key } => {
                api::ask(permit, (root, key.as_deref()), name, prompt, deadline)?
            }
        };
        Ok(Reply {
            model: Some(reply.model)
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| self.label()),
            ..reply
        })
    }
}
