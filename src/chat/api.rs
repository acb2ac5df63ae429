//! Asks an OpenAI-compatible API, without streaming.

use std::thread;
use std::time::Instant;

use reqwest::Url;
use serde_json::Value;

use super::{Error, Prompt, Reply};
use crate::ask::Permit;
use crate::jev::{self, Transport};
use crate::privacy::{Redacted, RedactedJson};

const PATH: &str = "/chat/completions";
const RETRIES: u32 = 1;
const MAX_MODEL_CHARS: usize = 80;

/// Servers disagree on every other field, such as the one that limits the reply's length.
pub(super) fn body(
    model: Option<&str>,
    prompt: &Redacted,
    schema: Option<&RedactedJson>,
) -> RedactedJson {
    let message = RedactedJson::object()
        .with("role", "user")
        .with("content", prompt);
    let format = schema.map(|schema| {
        let named = RedactedJson::object()
            .with("name", "answer")
            .with("schema", schema.clone());
        RedactedJson::object()
            .with("type", "json_schema")
            .with("json_schema", named)
    });
    RedactedJson::object()
        .with_some("model", model.map(Redacted::new))
        .with("messages", RedactedJson::from_iter([message]))
        .with_some("response_format", format)
        .with("stream", RedactedJson::new(false.into()))
}

pub(super) fn ask(
    permit: &Permit,
    (root, key): (&str, Option<&str>),
    model: Option<&str>,
    (prompt, mut schema): Prompt<'_>,
    deadline: Instant,
) -> Result<Reply, Error> {
    let unusable = |error: anyhow::Error| Error::Unusable(format!("{error:#}"));
    let mut url = Url::parse(root).map_err(|error| unusable(error.into()))?;
    let root = url.path().trim_end_matches('/').trim_end_matches(PATH);
    url.set_path(&format!("{root}{PATH}"));
    let mut retries = 0;
    loop {
        let left = deadline.saturating_duration_since(Instant::now());
        let transport = Transport::new(permit, url.clone(), key, left).map_err(unusable)?;
        let body = body(model, prompt, schema);
        let failure = match transport.block_on(transport.post(&body, model.unwrap_or_default()))? {
            Ok(response) => return read(&response, prompt),
            Err(failure) => failure,
        };
        let wait = failure.wait_before(retries);
        match wait.filter(|&wait| retries < RETRIES && Instant::now() + wait < deadline) {
            Some(wait) => {
                thread::sleep(wait);
                retries += 1;
            }
            // Some servers have no such format.
            None if schema.is_some()
                && matches!(
                    failure.error,
                    jev::Error::Rejected(_) | jev::Error::UnknownModel(_)
                ) =>
            {
                schema = None
            }
            None => return Err(transport.explain(failure.error).into()),
        }
    }
}

fn read(response: &Value, prompt: &str) -> Result<Reply, Error> {
    let (choice, usage) = (&response["choices"][0], &response["usage"]);
    let refusal = choice["message"]["refusal"].as_str();
    if refusal.is_some_and(|it| !it.is_empty()) || choice["finish_reason"] == "content_filter" {
        return Err(Error::Refused);
    }
    let text = choice["message"]["content"].as_str();
    let text = text.ok_or(jev::Error::Unanswered)?;
    // Narrowed so that no sum of counts from a server can overflow.
    let tokens = |name| usage[name].as_u64().map(|count| count.min(u32::MAX.into()));
    if tokens("prompt_tokens").is_some_and(|read| was_clipped(read, prompt)) {
        return Err(Error::TooLarge);
    }
    let model = Redacted::new(response["model"].as_str().unwrap_or_default());
    Ok(Reply {
        text: without_thoughts(text).to_owned(),
        model: model.one_line().shorten(MAX_MODEL_CHARS).into(),
        input_tokens: tokens("prompt_tokens"),
        output_tokens: tokens("completion_tokens"),
        cost_usd: usage["cost"].as_f64().filter(|cost| *cost >= 0.0),
    })
}

/// Ollama drops what does not fit its window, and says so only by having read a windowful.
fn was_clipped(tokens_read: u64, prompt: &str) -> bool {
    let is_windowful = (11..20).any(|power| tokens_read.abs_diff(1 << power) <= 8);
    is_windowful && jev::estimate_tokens(prompt) * 10 > tokens_read * 9
}

/// Some servers leave a model's reasoning in front of its answer.
fn without_thoughts(text: &str) -> &str {
    let thoughts = text.trim_start().strip_prefix("<think>");
    thoughts.map_or(text, |rest| {
        rest.split_once("</think>").map_or("", |it| it.1)
    })
}
