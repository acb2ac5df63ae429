//! Tries the configured model on changes whose right answer is known.

pub mod built_in;
pub mod pairs;

use anyhow::Result;

use crate::ask::{self, Progress};
use crate::judge::trial::Tried;
use crate::settings::Settings;

/// A model that has answered none of this many is not asked about the rest.
const PATIENCE: usize = 4;

/// Tries each of `cases`, a few at a time. It ends early only if there is no answer at all.
fn try_each<C: Sync>(
    cases: &[C],
    settings: &Settings,
    progress: Progress<'_>,
    try_one: impl Fn(&C) -> Result<Tried> + Sync,
) -> Result<Vec<Tried>> {
    ask::few_at_a_time(cases.iter(), settings, try_one, |tried| {
        progress("trying the model", tried.len(), cases.len());
        if tried.len() == PATIENCE && tried.iter().all(|(_, it)| it.was_unreachable) {
            let why = tried[0].1.trouble.as_deref().unwrap_or_default();
            anyhow::bail!("the model cannot be tried: {why}");
        }
        Ok(())
    })
}
