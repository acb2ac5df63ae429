//! Whether a person is sure to have typed a prompt. Only then may it accept work.

use super::Hook;
use super::background::{has_schedule, host_pid};
use crate::events::Time;
use crate::hosts::{self, Host};
use crate::platform::processes::Process;

pub fn is_a_person(hook: &Hook<'_>) -> bool {
    // An agent can start `jev-lens run` with any task.
    hook.host != Host::WRAPPED
        && !has_schedule(hook)
        && !is_nested(hook)
        && !may_be_a_stop_hook(hook)
}

/// Whether an agent or its hook started the host.
pub fn is_nested(hook: &Hook<'_>) -> bool {
    let signs: Vec<&str> = hosts::every(|row| row.shell_signs).collect();
    let host = host_pid(hook).and_then(Process::find);
    host.is_some_and(|host| !host.variables(&signs).is_empty())
}

/// Another tool's stop hook may have answered "commit your work", until the last stop has settled.
fn may_be_a_stop_hook(hook: &Hook<'_>) -> bool {
    let has_settled = || {
        let state = hook.state(hook.store.as_ref()?).ok()??;
        let spell = state.spells.latest(&hook.session.id);
        Some(spell.is_none_or(|it| it.until.is_some_and(|end| end <= Time::now())))
    };
    hook.host.echoes_blocks && has_settled() != Some(true)
}
