//! Asks the reviewer once a verdict is out, and revises the verdict with its answers.
//!
//! The judge's lock is not held meanwhile, so a later stop gets its own verdict at once.

use anyhow::Result;

use super::examine::Outstanding;
use crate::ask::Asker;
use crate::events::{Batch, Revised, Seq, Trigger};
use crate::projections::State;
use crate::store::{Lock, Store, View, notices};
use crate::tracking;

/// The step of progress at which a verdict is out, and is still to be revised.
pub const AWAITING_REVIEWER: &str = "waiting for the reviewer";

/// Revises the verdict that event `run` made, unless it has been replaced or accepted. `judged` is
/// the state before it, whose stops are told.
pub fn revise(
    store: &Store,
    asker: &mut Asker<'_>,
    mut outstanding: Outstanding<'_>,
    (run, judged): (Seq, &State),
) -> Result<()> {
    let Outstanding { review, rules } = &mut outstanding;
    let still_waits = |view: &View| {
        let is_ours = view
            .state
            .current
            .as_ref()
            .is_some_and(|current| current.run == run);
        Ok::<_, anyhow::Error>(
            is_ours && view.state.awaits_reviewer() && view.pending_verdict()?.is_some(),
        )
    };
    (asker.progress)(AWAITING_REVIEWER, 0, 0);
    // One at a time, since the review before may be about to answer most of this one.
    let _turn = Lock::exclusive(&store.dir.reviewer_lock())?;
    // A ban may have come during that wait. The next judge then gives a local verdict.
    if !still_waits(&store.read()?)? || asker.is_withheld_now() {
        return Ok(());
    }
    if let Some(reviewer) = &mut asker.reviewer {
        reviewer.is_asked = true;
    }
    review.read_cache(asker)?;
    review.ask(asker)?;
    let mut batch = match rules.awaits_reviewer {
        true => rules.finish(asker, &store.state()?)?,
        false => Batch::default(),
    };
    asker.write_last_request()?;
    // The person may have committed the work meanwhile.
    if tracking::is_behind_git(store) {
        tracking::catch_up(store)?;
    }

    let mut locked = store.lock()?;
    let (waits, fold) = (
        still_waits(&locked)?,
        locked.fold()?.followed_by(batch.events.clone()),
    );
    let Some(mut revised) = fold.last.run.clone().filter(|_| waits) else {
        return Ok(());
    };
    review.conclude(asker, &mut revised, false, &mut batch);
    revised.latency_ms = asker.usage.latency_ms;
    let session = revised
        .session
        .as_ref()
        .filter(|_| revised.trigger == Trigger::Stop);
    let session = session.map(|session| session.id.clone());
    batch.push(Box::new(Revised(fold.record_revision(revised))));
    locked.append(&batch)?;
    if let Some(verdict) = locked.pending_verdict()? {
        let stopped = judged.unjudged_stops.iter().map(|stop| &stop.session_id);
        for session in stopped.chain(&session) {
            notices::announce(store, session, &verdict)?;
        }
    }
    Ok(locked.journal.flush()?)
}
