//! The rules lane of a judge run.

use anyhow::Result;

use super::{Asker, Context, Turn};
use crate::events::{Batch, FileEvidence};
use crate::projections::State;

/// Judges `turns`, oldest first. The events are appended together with the verdict.
pub fn review(
    _context: &Context<'_>,
    _asker: &mut Asker<'_>,
    _state: &State,
    _turns: &[Turn],
    _pending: &[FileEvidence],
) -> Result<Batch> {
    Ok(Batch::default())
}
