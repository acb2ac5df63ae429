//! Checks the agent's last message against the ledger, after the fact.

use anyhow::Result;

use super::{Asker, Context};
use crate::events::Batch;
use crate::projections::State;

/// Examines `state.unjudged_stops`. The events are appended together with the verdict.
pub fn examine(_context: &Context<'_>, _asker: &mut Asker<'_>, _state: &State) -> Result<Batch> {
    Ok(Batch::default())
}
