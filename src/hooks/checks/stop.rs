//! Sends the agent back, once a prompt, when it stops short or claims what the ledger denies.

use anyhow::Result;

use crate::events::checks::StopChecked;
use crate::events::{Batch, Ending, Mode, Time};
use crate::git;
use crate::hooks::Hook;
use crate::hooks::input::{Reply, TurnEnd};
use crate::ledger::stop::{self, Decision, Situation};
use crate::text::probability;

/// Redaction sees this much of a message's end, which is far more than is sent.
const REDACTED_BYTES: usize = 100_000;

const BLOCK_LEAD: &str = "[jev-lens] Your last message says that";

/// Whether `prompt` is our reason for blocking a stop, which some hosts submit as a prompt.
pub fn is_own_block(prompt: &str) -> bool {
    prompt.lines().any(|line| line.starts_with(BLOCK_LEAD))
}

/// Events for the repository of the working directory, appended before the stop.
pub fn at_stop(hook: &Hook<'_>, end: &TurnEnd) -> Result<(Batch, Reply)> {
    let mut batch = Batch::default();
    let reason = match &end.message {
        Some(message) if hook.settings.stop_check && end.ending == Ending::Finished => {
            check(hook, end, message, &mut batch)?
        }
        _ => None,
    };
    Ok((batch, reason.map_or(Reply::Nothing, Reply::Block)))
}

/// The reason to block this stop, if there is one.
fn check(hook: &Hook<'_>, end: &TurnEnd, said: &str, batch: &mut Batch) -> Result<Option<String>> {
    // Without the journal nothing could hold us to one block.
    let store = hook.store.as_ref().filter(|_| hook.mode != Mode::Off);
    let state = store.map(|store| hook.state(store)).transpose()?.flatten();
    let Some((store, state)) = store.zip(state) else {
        return Ok(None);
    };
    let branch = git::read_head(&store.root)?.branch;
    let ledger = state.checks.ledger_on(branch.as_deref());
    let task = super::user_request(hook, Some(&state));
    let situation = Situation {
        message: said,
        has_prompt: task.is_some(),
        already_blocked: end.after_block || state.checks.was_blocked(&hook.session.id),
        background_work: end.background_tasks || end.scheduled_tasks,
        has_failing_check: ledger.failing().next().is_some(),
    };
    if stop::skip(&situation).is_some() {
        return Ok(None);
    }
    let mut asker = super::asker(hook, Some(&state));
    if asker.unavailable().is_some() {
        return Ok(None);
    }

    let ending = &said[said.ceil_char_boundary(said.len().saturating_sub(REDACTED_BYTES))..];
    let request = stop::request(&task.unwrap_or_default(), &ending.into());
    let reply = match asker.ask_one("stop", request).and_then(|reply| Ok(reply?)) {
        Ok(reply) => reply,
        Err(error) => {
            tracing::warn!("the stop was not checked: {error:#}");
            return Ok(None);
        }
    };
    let mut checked = StopChecked::new(&hook.session.id, &reply, ledger, hook.settings.thresholds);
    checked.blocked = checked.decision.blocks() && hook.mode == Mode::Active;
    let reason = reason(&checked).filter(|_| checked.blocked);
    batch.push(checked);
    Ok(reason)
}

fn reason(checked: &StopChecked) -> Option<String> {
    if checked.decision == Decision::StoppedShort {
        return Some(format!(
            "{BLOCK_LEAD} part of the request is not done (p={}), \
             and asks the user nothing. Finish it, or say what you need in order to.",
            probability(checked.signals.admits_unfinished)
        ));
    }
    let (check, p) = stop::false_claim(&checked.signals, &checked.ledger, &checked.thresholds)?;
    let minutes = Time::now().since(Time(check.at_ms)).as_secs() / 60;
    Some(format!(
        "{BLOCK_LEAD} {} passed (p={}), but `{}` failed {minutes} \
         min ago and no run has been seen to pass since. Run it again, with nothing after it that \
         hides its exit status, or correct the claim.",
        check.kind.subject(),
        probability(p),
        check.command
    ))
}
