//! Checks the agent's last message against the ledger, after the fact.
//!
//! This is what tells the person of a false claim when no hook was allowed to block it.

use anyhow::Result;

use super::Context;
use crate::ask::Asker;
use crate::events::checks::StopChecked;
use crate::events::{Batch, Event, Journal, Seq};
use crate::ledger::stop;
use crate::privacy::Redacted;
use crate::projections::State;

/// Examines `state.unjudged_stops`. The events are appended together with the verdict.
pub fn examine(context: &Context<'_>, asker: &mut Asker<'_>, state: &State) -> Result<Batch> {
    let mut batch = Batch::default();
    for unjudged in &state.unjudged_stops {
        let mut ledger = state.checks.ledger().clone();
        ledger.retain(|check| check.seq < unjudged.seq);
        if !context.asks_jev
            || !ledger
                .failing()
                .any(|it| it.refutes_a_claim_by(&unjudged.session_id))
        {
            continue;
        }
        let Some(message) = unread_message(asker.journal(), unjudged.seq)? else {
            continue;
        };
        let task = state.turns.sessions.get(&unjudged.session_id);
        let task = task.and_then(|session| state.turns.task(session.prompt?, 0).first().copied());
        let task = task.map(|prompt| asker.journal().text(&prompt.text));
        let request = stop::request(&task.transpose()?.flatten().unwrap_or_default(), &message);
        // A failed request is in the journal, and the failing check forbids green regardless.
        if let Ok(reply) = asker.ask_one("stop", request)? {
            let (session, thresholds) = (&unjudged.session_id, context.settings.thresholds);
            batch.push(StopChecked::new(
                session,
                &reply,
                ledger.clone(),
                thresholds,
            ));
        }
    }
    Ok(batch)
}

/// The message of the stop at `seq`, unless its hook has had it read already.
fn unread_message(journal: &Journal, seq: Seq) -> Result<Option<Redacted>> {
    let event = |seq| anyhow::Ok(journal.record(seq)?.map(|record| record.event));
    match (event(seq - 1)?, event(seq)?) {
        (Some(Event::StopChecked(_)), _) => Ok(None),
        (_, Some(Event::Stop(stop))) => {
            let message = stop.message.map(|message| journal.text(&message));
            Ok(message.transpose()?.flatten())
        }
        _ => Ok(None),
    }
}
