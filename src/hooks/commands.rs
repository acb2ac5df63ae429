//! The slash commands. A hook answers them, so the model sees neither them nor their output.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{Hook, prompter};
use crate::actions::accept;
use crate::actions::places::{Selection, Standpoint};
use crate::display::{self, Hints};

pub const NAMES: [&str; 2] = ["verdict", "reviewed"];

/// Hosts indent a reply, and cut it at 10,000 characters.
const WIDTH: usize = 100;

pub fn answer(hook: &Hook<'_>, name: &str, arguments: &str) -> String {
    let answer = run(hook, name, arguments).unwrap_or_else(|error| format!("jev-lens: {error:#}"));
    anstream::adapter::strip_str(&answer).to_string()
}

fn run(hook: &Hook<'_>, name: &str, arguments: &str) -> Result<String> {
    let store = hook
        .store
        .as_ref()
        .context("this is not a git repository, or jev-lens is off here")?;
    accept::refresh(store)?;
    let Some(verdict) = store.pending_verdict()? else {
        return Ok("jev-lens: nothing is pending".into());
    };
    if name == "verdict" {
        return Ok(display::verdict(
            &verdict,
            Some(WIDTH),
            Hints::SlashCommands,
        ));
    }
    ensure!(
        !prompter::is_nested(hook),
        "an agent started this session, and only a person accepts work"
    );
    let names = shlex::split(arguments).context("a quote is not closed")?;
    let names = Vec::from_iter(names.into_iter().map(PathBuf::from));
    let from = Standpoint {
        root: &store.root,
        cwd: &hook.cwd,
    };
    let selection = Selection::of(&verdict, from, &names, &[])?;
    Ok(format!(
        "jev-lens: {}",
        accept::mark_reviewed(store, &verdict, &selection)?
    ))
}
