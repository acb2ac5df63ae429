//! Keeps the agent from clearing its own work.

use anyhow::{Result, bail};

use crate::{hosts, platform};

/// Fails in a host's tool shell. `command` is one that only a person may run.
pub fn require_person(command: &str) -> Result<()> {
    let mut signs = hosts::every(|row| row.shell_signs);
    if let Some(sign) = signs.find(|sign| platform::env_var(sign).is_some()) {
        bail!(
            "`jev-lens {command}` is the person's decision, and this is an agent's shell ({sign} is set); run it in your own terminal"
        );
    }
    Ok(())
}
