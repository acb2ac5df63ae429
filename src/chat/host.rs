//! Asks a host's model: in a new session and an empty folder, with no tools.

use std::io;
use std::time::Instant;

use super::Error;
use crate::hosts::{Host, Run};
use crate::platform::{self, bounded::Failed};
use crate::privacy::Redacted;
use crate::text;

const LOGGED_OUT: [&str; 8] = [
    "not logged in",
    "/login",
    "log in again",
    "sign in again",
    "invalid api key",
    "unauthorized",
    "authentication",
    "no model is available",
];
const LIMITED: [&str; 6] = [
    "rate limit",
    "rate_limit",
    "usage limit",
    "your limit",
    "limit reached",
    "too many requests",
];
const TOO_LARGE: [&str; 3] = ["prompt is too long", "context window", "context length"];

/// Claude Code attaches the file that a prompt names as `@path`, even in a run without tools.
pub(super) fn without_mentions(prompt: &Redacted) -> Redacted {
    let mut safe = prompt.rewrite(text::escape_mentions);
    if safe != *prompt {
        safe.push_fixed("\nWherever `\\u0040` stands above, the text has an at sign.\n");
    }
    safe
}

pub(super) fn ask(
    (host, model): (Host, Option<&str>),
    may_bill_key: bool,
    prompt: &Redacted,
    deadline: Instant,
) -> Result<String, Error> {
    let prompt = &without_mentions(prompt);
    let answer = host.answer.ok_or(Error::HostMissing(host))?;
    let attempt = |may_bill_key| {
        let folder = tempfile::Builder::new().prefix("jev-lens-").tempdir()?;
        let folder = folder.path();
        answer(&Run {
            host,
            folder,
            model,
            prompt,
            deadline,
            may_bill_key,
        })
    };
    let mut keys = host.billing_variables.iter().copied();
    let withheld = keys.find(|name| !may_bill_key && platform::env_var(name).is_some());
    let needs_key =
        |error| withheld.is_some() && (host.is_set_up_for_key)(&own_words(error, prompt));
    match &attempt(may_bill_key) {
        Ok(answer) => Ok(answer.clone()),
        Err(error) if needs_key(error) => {
            attempt(true).map_err(|error| explain(&error, host, None, prompt))
        }
        Err(error) => Err(explain(error, host, withheld, prompt)),
    }
}

/// The last lines of a host that failed, less those that repeat the prompt.
fn own_words(error: &io::Error, prompt: &str) -> String {
    let lines = Failed::behind(error)
        .into_iter()
        .flat_map(|it| it.last_words.lines());
    Vec::from_iter(lines.filter(|line| !prompt.contains(line))).join("\n")
}

fn explain(error: &io::Error, host: Host, withheld: Option<&'static str>, prompt: &str) -> Error {
    let words = own_words(error, prompt).to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    match error.kind() {
        io::ErrorKind::NotFound => Error::HostMissing(host),
        io::ErrorKind::TimedOut => Error::Timeout,
        _ if says(&LIMITED) => Error::RateLimited,
        _ if says(&TOO_LARGE) => Error::TooLarge,
        _ if says(&LOGGED_OUT) => {
            withheld.map_or(Error::LoggedOut(host), |key| Error::KeyWithheld(host, key))
        }
        kind => Error::HostFailed(
            host,
            Failed::behind(error).map_or(kind.to_string(), Failed::to_string),
        ),
    }
}
