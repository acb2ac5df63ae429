//! What a finished shell command adds to the ledger.

use std::path::PathBuf;

use crate::events::Batch;
use crate::events::checks::CheckRan;
use crate::gate::{self, excerpt};
use crate::git;
use crate::hooks::Hook;
use crate::hooks::input::{Action, Exit, ToolOutcome, ToolUse};
use crate::ledger::{self, Ending};
use crate::shell::Script;

/// Events for the repository of the working directory, appended after the tool call.
pub fn after_tool(hook: &Hook<'_>, tool: &ToolUse, outcome: &ToolOutcome) -> Batch {
    let (Action::Shell { command }, Some(store)) = (&tool.action, &hook.store) else {
        return Batch::default();
    };
    let ending = match outcome.exit {
        Exit::Success if tool.input["run_in_background"] == true => Ending::Unknown,
        Exit::Success => Ending::Succeeded,
        Exit::Failure => Ending::Failed,
        Exit::HiddenFailure { tests } => Ending::FailedUnseen { tests },
        Exit::Unknown => Ending::Unknown,
        Exit::Aborted => return Batch::default(),
    };
    let script = Script::parse(command);
    let results = ledger::results(&script, ending);
    if results.is_empty() {
        return Batch::default();
    }
    Batch::of(CheckRan {
        session_id: hook.session.id.clone(),
        command: excerpt::of_check(command, &script).into(),
        results: results.into_iter().collect(),
        branch: git::read_head(&store.root)
            .ok()
            .and_then(|head| head.branch),
    })
}

/// The project's files that a shell command writes, going by its text, if the host names none.
pub fn shell_writes(hook: &Hook<'_>, tool: &ToolUse, outcome: &ToolOutcome) -> Vec<PathBuf> {
    match &tool.action {
        Action::Shell { command } if outcome.wrote.is_empty() && outcome.exit != Exit::Aborted => {
            gate::written_files(&Script::parse(command), &super::place(hook))
        }
        _ => Vec::new(),
    }
}
