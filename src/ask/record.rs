//! Journals what was asked, whoever asked it.

use std::io;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{Caller, Permit};
use crate::events::{Asked, Batch};
use crate::hosts::Host;
use crate::privacy::Redacted;
use crate::store::{Store, spool};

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
    (host, model): (Host, Option<&str>),
    prompt: &Redacted,
) -> Result<io::Result<String>> {
    let started = Instant::now();
    let answer = crate::chat::ask(permit, host, model, prompt);
    let mut batch = Batch::default();
    let asked = Asked {
        lane: lane.to_owned(),
        request: batch.text(prompt.clone()),
        model: model.map(str::to_owned),
        input_tokens: 0,
        latency_ms: started.elapsed().as_millis() as u64,
        // The host's own words may quote the prompt.
        error: answer.as_ref().err().map(|it| it.kind().to_string().into()),
    };
    batch.push(asked);
    append(store, Caller::Command, &batch)?;
    Ok(answer)
}
