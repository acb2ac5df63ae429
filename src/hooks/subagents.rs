//! Keeps a turn open while a subagent works on after the stop, for a host that does not list them.

use std::io;

use super::Hook;
use super::input::Subagent;
use crate::store::{DataDir, SessionDir};
use crate::text;

const NOTE_PREFIX: &str = "subagent-";

pub fn note(hook: &Hook<'_>, subagent: &Subagent) -> io::Result<()> {
    let parent = SessionDir::new(&DataDir(hook.settings.data_dir.clone()), &subagent.parent);
    let name = NOTE_PREFIX.to_owned() + &text::digest(&subagent.id, 16);
    parent.set(&name, subagent.is_working.then_some(&true))
}

pub fn any_works(hook: &Hook<'_>) -> bool {
    !hook.dir.names(NOTE_PREFIX).is_empty()
}

/// One that was interrupted never reports its end. One that still works is noted at its next call.
pub fn forget_all(hook: &Hook<'_>) -> io::Result<()> {
    let names = hook.dir.names(NOTE_PREFIX);
    names
        .iter()
        .try_for_each(|it| hook.dir.set::<bool>(it, None))
}
