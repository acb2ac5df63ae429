//! Journals what was asked, whoever asked it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{Caller, Permit};
use crate::events::{Asked, Batch, Price, TextRef};
use crate::privacy::Redacted;
use crate::store::{Store, spool};
use crate::{chat, jev};

const PATIENCE: Duration = Duration::from_secs(120);

/// Appends `batch`. Whoever keeps an agent waiting leaves it in the spool of a busy journal.
pub(super) fn append(store: &Store, caller: Caller, batch: &Batch) -> Result<()> {
    if matches!(caller, Caller::Judge | Caller::Command) {
        return store.append(batch).map(drop);
    }
    match store.lock_within(Duration::ZERO)? {
        Some(mut locked) => locked.append(batch),
        None => spool::write(&store.dir.spool(), batch).context("cannot spool the event"),
    }
}

/// Asks a host's own model, or its default one, and journals that under `lane`.
pub fn chat(
    permit: &Permit,
    store: &Store,
    lane: &str,
    model: &chat::Model,
    prompt: &Redacted,
) -> Result<Result<String, chat::Error>> {
    let started = Instant::now();
    let reply = model.ask(permit, (prompt, None), started + PATIENCE);
    let mut batch = Batch::default();
    let asked = of_chat(
        lane,
        batch.text(prompt.clone()),
        prompt,
        &reply,
        started.elapsed(),
    );
    batch.push(asked);
    append(store, Caller::Command, &batch)?;
    Ok(reply.map(|reply| reply.text))
}

/// A host does not say what it read, so that is estimated.
pub(super) fn of_chat(
    lane: &str,
    request: TextRef,
    prompt: &str,
    reply: &Result<chat::Reply, chat::Error>,
    took: Duration,
) -> Asked {
    let answered = reply.as_ref().ok();
    let tokens = |it: &chat::Reply| {
        it.input_tokens
            .unwrap_or_else(|| jev::estimate_tokens(prompt))
    };
    Asked {
        lane: lane.to_owned(),
        request,
        model: answered.map(|it| it.model.clone()),
        input_tokens: answered.map_or(0, tokens),
        latency_ms: took.as_millis() as u64,
        price: answered
            .and_then(|it| it.cost_usd)
            .map_or(Price::Unknown, Price::Usd),
        error: reply.as_ref().err().map(|it| it.to_string().into()),
    }
}
