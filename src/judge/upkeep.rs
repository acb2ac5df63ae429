//! Lets old text and snapshots expire.

use anyhow::Result;

use crate::projections::Store;
use crate::settings::Settings;

/// Called by the worker once its verdict is out.
pub fn run(_store: &Store, _settings: &Settings) -> Result<()> {
    Ok(())
}
