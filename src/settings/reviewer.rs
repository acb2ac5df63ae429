//! Who the reviewer is, and how much it may spend.

use std::time::Duration;

use super::values::{Values, at_least, switch};
use crate::hosts::Host;

#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// The host whose agent worked last.
    Agent,
    Host(Host),
    /// The root of an OpenAI-compatible API.
    Api(String),
}

#[derive(Clone, Debug)]
pub struct Reviewer {
    /// `None` while it is off.
    pub choice: Option<Choice>,
    pub model: Option<String>,
    /// For all the requests about one verdict together.
    pub timeout: Duration,
    pub turn_requests: usize,
    pub day_requests: usize,
}

impl Reviewer {
    pub(super) fn load(values: &mut Values) -> Self {
        let timeout_ms = values.get("reviewer_timeout_ms", at_least(1));
        Self {
            choice: values.get("reviewer", choice).flatten(),
            model: values.get("reviewer_model", |name| Ok(name.to_owned())),
            timeout: Duration::from_millis(timeout_ms.unwrap_or(240_000) as u64),
            turn_requests: (values.get("reviewer_turn_requests", at_least(0))).unwrap_or(12),
            day_requests: (values.get("reviewer_day_requests", at_least(0))).unwrap_or(200),
        }
    }
}

fn choice(value: &str) -> Result<Option<Choice>, String> {
    let url = reqwest::Url::parse(value).ok();
    match value.to_lowercase().as_str() {
        _ if switch(value) == Ok(false) => Ok(None),
        _ if url.is_some_and(|url| matches!(url.scheme(), "http" | "https")) => {
            Ok(Some(Choice::Api(value.to_owned())))
        }
        "agent" => Ok(Some(Choice::Agent)),
        name => Host::that_answer()
            .find(|host| host.id() == name)
            .map(|host| Some(Choice::Host(host)))
            .ok_or_else(|| {
                let hosts: Vec<&str> = Host::that_answer().map(Host::id).collect();
                let hosts = hosts.join(", ");
                format!("off, agent, {hosts}, or a URL such as http://localhost:11434/v1")
            }),
    }
}
