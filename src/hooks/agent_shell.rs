//! Keeps the agent from clearing its own work.

use anyhow::{Result, bail};

use crate::platform;

/// Variables that hosts set in the shell of their tools.
const SIGNS: [&str; 5] = [
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "OPENCODE",
];

/// Fails in a host's tool shell. `command` is one that only a person may run.
pub fn require_person(command: &str) -> Result<()> {
    if let Some(sign) = SIGNS
        .into_iter()
        .find(|sign| platform::env_var(sign).is_some())
    {
        bail!(
            "`jev-lens {command}` is the person's decision, and this is an agent's shell ({sign} is set); run it in your own terminal"
        );
    }
    Ok(())
}
