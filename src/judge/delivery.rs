//! Sends findings back to the agent.

use anyhow::Result;

use crate::projections::Store;
use crate::settings::Settings;

/// Called by the worker once its verdict is out.
pub fn after_verdict(_store: &Store, _settings: &Settings) -> Result<()> {
    Ok(())
}
