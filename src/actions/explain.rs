//! Asks the reviewer now, whatever Jev made of the change.

use anyhow::{Context, Result, bail};

use crate::ask::{self, Progress, Reviewer};
use crate::events::Trigger;
use crate::judge::{self, Options, Place};
use crate::projections::Verdict;
use crate::settings::Settings;
use crate::store::Store;

/// Returns the pending verdict, with what the reviewer has said of `place` in it.
pub fn ask(
    store: &Store,
    settings: &Settings,
    place: &Place,
    progress: Progress<'_>,
) -> Result<Option<Verdict>> {
    let reviewer = Reviewer::chosen(settings, &store.state_if_any()).context(
        "the reviewer is off; `jev-lens setup` turns it on, as does `reviewer: agent` in your config",
    )?;
    if let Some(why) = ask::why_withheld(settings, &store.root).or(reviewer.err()) {
        bail!("the reviewer cannot be asked: {why}");
    }
    let options = Options {
        force: true,
        explain: Some(place.clone()),
        ..Options::new(Trigger::Manual)
    };
    judge::judge_pending(store, settings, &options, progress)?;
    store.pending_verdict()
}
