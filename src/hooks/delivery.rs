//! Hands a waiting correction to the session's next turn.

use std::time::Duration;

use anyhow::Result;

use super::input::Reply;
use super::{Hook, JOURNAL_PATIENCE};
use crate::actions::send;
use crate::events::Origin;
use crate::projections::delivery::Inbox;
use crate::store::Store;

/// Recording the prompt may have waited for a busy journal already.
const BRIEFLY: Duration = Duration::from_millis(200);

/// Called once the prompt is recorded. A turn gets one message; any other waits for the next.
pub fn with_prompt(hook: &Hook<'_>) -> Result<Reply> {
    // Nobody may be watching a turn that the host began, and OpenCode takes no reply to one.
    let turn = hook.dir.open_turn();
    if turn.is_none_or(|turn| turn.origin == Origin::Machine) {
        return Ok(Reply::Nothing);
    }
    let inboxes = inboxes(hook)?;
    let has_allowance = send::has_allowance(inboxes.iter().flat_map(|(_, inbox, _)| inbox));
    for (store, ..) in inboxes.iter().filter(|(.., waits)| *waits) {
        let Some(locked) = store.lock_within(JOURNAL_PATIENCE)? else {
            continue;
        };
        let session_id = &hook.session.id;
        if let Some(message) =
            send::collect(store, locked, hook.settings, session_id, has_allowance)?
        {
            return Ok(Reply::Inform {
                agent: message.agent,
                person: Some(message.person),
            });
        }
    }
    Ok(Reply::Nothing)
}

/// The session's inbox in each of its repositories whose journal is free at this moment, and whether
/// anything waits there.
fn inboxes(hook: &Hook<'_>) -> Result<Vec<(Store, Option<Inbox>, bool)>> {
    let roots = hook.dir.repos();
    let stores = roots.iter().filter_map(|root| hook.store_at(root));
    let mut inboxes = Vec::new();
    for store in stores.filter(Store::exists) {
        if let Some(view) = store.read_within(BRIEFLY)? {
            let (state, id) = (&view.state, &hook.session.id);
            inboxes.push((
                store,
                state.delivery.inbox(id).cloned(),
                send::waits_for(state, id),
            ));
        }
    }
    Ok(inboxes)
}
