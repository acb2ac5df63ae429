//! What a person does about a verdict, from any surface.

pub mod accept;
mod disk;
pub mod explain;
pub mod feedback;
mod forget;
mod kept;
pub mod notes;
pub mod places;
pub mod revert;
pub mod send;
pub mod status;
pub mod strip;
pub mod undo;

use anyhow::Result;

pub use self::forget::{forget, stores_to_forget};
use crate::ask::Progress;
use crate::events::Trigger;
use crate::judge::{Options, judge_pending};
use crate::settings::Settings;
use crate::store::Store;

/// Brings the pending verdict up to date after an action. If nothing else has changed since the
/// verdict that the person saw, the new one opens no popup.
fn judge_again(
    store: &Store,
    settings: &Settings,
    follows_verdict: bool,
    progress: Progress<'_>,
) -> Result<()> {
    let trigger = if follows_verdict {
        Trigger::Strip
    } else {
        Trigger::Manual
    };
    judge_pending(store, settings, &Options::at_once(trigger), progress).map(drop)
}
