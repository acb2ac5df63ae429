//! The gate, the ledger and the stop check, as hooks run them.

mod gate;
mod ledger;
mod stop;

pub use self::gate::before_tool;
pub use self::ledger::{after_tool, ended_in_background, settle_background};
pub use self::stop::{at_stop, is_own_block};
use super::Hook;
use super::input::Happening;
use super::sharing::Sources;
use crate::ask::ban::{self, Moment};
use crate::ask::{Asker, Caller, Permits};
use crate::events::Ending;
use crate::gate::Place;
use crate::privacy::Redacted;
use crate::projections::State;

/// Prompts before the current one. A request must outlast a few follow-ups such as "go on".
const EARLIER_PROMPTS: usize = 4;
const REQUEST_BYTES: usize = 24_000;

pub(super) fn place(hook: &Hook<'_>) -> Place {
    let root = hook.store.as_ref().map(|store| store.root.as_path());
    Place::new(&hook.cwd, root, &hook.settings.data_dir)
}

/// Notes a ban on sending before the agent can remove it, and who removed one.
pub fn watch_ban(hook: &Hook<'_>, happening: &Happening) {
    let moment = match happening {
        Happening::SessionStart { mid_work: false } | Happening::Prompt { .. } => {
            Moment::BetweenTurns
        }
        Happening::TurnEnd(end) if end.ending == Ending::SessionEnded => Moment::BetweenTurns,
        Happening::TurnEnd(_) => Moment::TurnEnd,
        Happening::SessionStart { .. } | Happening::BeforeTool(_) | Happening::AfterTool(..) => {
            Moment::AgentAtWork
        }
        _ => return,
    };
    let home = hook.store.as_ref().map(|store| &store.root);
    let others = hook.dir.repos();
    for root in home
        .into_iter()
        .chain(others.iter().filter(|it| Some(*it) != home))
    {
        ban::look(hook.settings, root, moment);
    }
}

fn asker<'a>(hook: &Hook<'a>, state: Option<&'a State>) -> Asker<'a> {
    let mut permits = Permits::new(hook.settings, Caller::Hook).knowing(state);
    Asker::new(&mut permits, &hook.cwd, &[])
}

/// The session's recent prompts, oldest first, if any are on record.
fn user_request(hook: &Hook<'_>, state: Option<&State>) -> Option<Redacted> {
    let prompts = match hook.store.as_ref().zip(state) {
        Some((store, state)) => {
            let current = state.turns.sessions.get(&hook.session.id)?.prompt?;
            let journal = store.read_within(super::JOURNAL_PATIENCE).ok()??.journal;
            let task = state.turns.task(current, EARLIER_PROMPTS).into_iter();
            task.filter_map(|prompt| journal.text(&prompt.text).ok()?)
                .collect()
        }
        None => {
            let turn = hook.dir.open_turn()?;
            let may_be_sent = Sources::of_prompt(hook, &turn).allow(&hook.cwd);
            vec![turn.text.filter(|_| may_be_sent)?]
        }
    };
    let prompts = Redacted::fit_all(&Vec::from_iter(&prompts), REQUEST_BYTES);
    (!prompts.is_empty()).then(|| Redacted::join(&prompts, "\n\n"))
}
