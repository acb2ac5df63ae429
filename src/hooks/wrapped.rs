//! The turn of a command under `jev-lens run`, which has no hooks to report it.

use std::path::Path;

use anyhow::Result;

use super::input::{Happening, TurnEnd};
use super::{Hook, handle, unknown};
use crate::events::{Ending, Session};
use crate::hosts::Host;
use crate::privacy::Redacted;
use crate::settings::Settings;

pub struct WrappedTurn<'a> {
    hook: Hook<'a>,
}

impl<'a> WrappedTurn<'a> {
    /// Only the `program` is recorded, since its arguments may hold a key.
    pub fn begin(settings: &'a Settings, cwd: &Path, program: &str, task: &str) -> Result<Self> {
        let session = Session {
            id: format!("{}-{:016x}", Host::WRAPPED.id(), fastrand::u64(..)),
            host: Host::WRAPPED.id().into(),
            name: Some(Redacted::new(program)),
            pid: Some(std::process::id()),
            tmux: None,
        };
        let turn = Self {
            hook: Hook::new(settings, Host::WRAPPED, session, cwd.to_owned()),
        };
        let prompt = Happening::Prompt { text: task.into() };
        let start = Happening::SessionStart { mid_work: false };
        turn.record([start, prompt, unknown::some_work()])?;
        Ok(turn)
    }

    pub fn end(self, ending: Ending) -> Result<()> {
        let ends = [ending, Ending::SessionEnded];
        self.record(ends.map(|ending| Happening::TurnEnd(TurnEnd::new(ending))))
    }

    fn record(&self, happenings: impl IntoIterator<Item = Happening>) -> Result<()> {
        let hook = &self.hook;
        for happening in happenings {
            if let Err(error) = handle(hook, happening) {
                hook.unrecorded.all_failed(&error);
            }
        }
        match hook.unrecorded.flag(&hook.session.id) {
            Some(why) => anyhow::bail!(why),
            None => Ok(()),
        }
    }
}
