//! The gate, the ledger and the stop check, as hooks run them.

mod gate;
mod ledger;
mod stop;

use std::time::Duration;

use anyhow::Result;

pub use self::gate::before_tool;
pub use self::ledger::{after_tool, shell_writes};
pub use self::stop::at_stop;
use super::Hook;
use crate::events::{Asked, Batch};
use crate::gate::Place;
use crate::jev::{Client, Endpoint, Limits, Reply, Request};
use crate::privacy::Redacted;
use crate::projections::State;
use crate::{change, rules, text};

/// The agent is waiting, so there is one short attempt.
const LIMITS: Limits = Limits {
    timeout: Duration::from_millis(1500),
    retries: 0,
    concurrency: 1,
};
/// Prompts before the current one. A request must outlast a few follow-ups such as "go on".
const EARLIER_PROMPTS: usize = 4;
const PROMPT_CHARS: usize = 2000;

fn place(hook: &Hook<'_>) -> Place {
    let root = hook.store.as_ref().map(|store| store.root.as_path());
    Place::new(&hook.cwd, root, &hook.settings.data_dir)
}

/// Where this hook may send a question, or else why it may not.
fn endpoint(hook: &Hook<'_>, state: Option<&State>) -> Result<Endpoint, String> {
    let endpoint = hook.settings.endpoint(&hook.cwd)?;
    let position = state.and_then(|state| state.position.as_ref());
    // An unreviewed edit to the repository's config does not lift its ban on sending.
    if let Some((store, position)) = hook.store.as_ref().zip(position) {
        let read = |repo| change::text_in(&repo, &position.baseline, rules::CONFIG_PATH);
        let config = store.repo().and_then(read);
        let config = config.map_err(|error| format!("{error:#}"))?;
        if config.is_some_and(|config| rules::config::demands_local(&config)) {
            return Err(crate::ask::ban::kept_local_by_repo());
        }
    }
    Ok(endpoint)
}

/// Sends a redacted `request`, and notes that in `batch`.
fn ask(endpoint: Endpoint, lane: &str, request: Request, batch: &mut Batch) -> Result<Reply> {
    let body = request.body(&endpoint.model);
    let client = Client::new(endpoint, LIMITS)?;
    let reply = client.ask_all(&[request], |_, _| {}).swap_remove(0);
    let body = batch.text(Redacted::json(&body));
    batch.push(Asked::new(lane, body, &reply));
    Ok(reply?)
}

/// The session's recent prompts, oldest first and redacted, if any are on record.
fn user_request(hook: &Hook<'_>, state: Option<&State>) -> Option<String> {
    let prompts = match hook.store.as_ref().zip(state) {
        Some((store, state)) => {
            let current = state.turns.sessions.get(&hook.session.id)?.prompt?;
            let journal = store.read_within(super::JOURNAL_PATIENCE).ok()??.journal;
            let task = state.turns.task(current, EARLIER_PROMPTS).into_iter();
            task.filter_map(|prompt| journal.text(&prompt.text).ok()?)
                .collect()
        }
        None => vec![hook.dir.open_turn()?.text?],
    };
    let prompts: Vec<_> = prompts
        .iter()
        .map(|it| text::shorten(it, PROMPT_CHARS))
        .collect();
    (!prompts.is_empty()).then(|| prompts.join("\n\n"))
}
