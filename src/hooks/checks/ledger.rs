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

/// The project's files that a shell command wrote, going by its text if the host names none, and
/// the events to append after the tool call in the repository of the working directory.
pub fn after_tool(hook: &Hook<'_>, tool: &ToolUse, outcome: &ToolOutcome) -> (Vec<PathBuf>, Batch) {
    let Action::Shell { command } = &tool.action else {
        return Default::default();
    };
    let ending = match outcome.exit {
        Exit::Success if tool.input["run_in_background"] == true => Ending::Unknown,
        Exit::Success => Ending::Succeeded,
        Exit::Failure => Ending::Failed,
        Exit::HiddenFailure { tests } => Ending::FailedUnseen { tests },
        Exit::Unknown => Ending::Unknown,
        Exit::Aborted => return Default::default(),
    };
    let script = Script::parse(command);
    let written = match outcome.wrote.is_empty() {
        true => gate::written_files(&script, &super::place(hook)),
        false => Vec::new(),
    };
    let results = ledger::results(&script, ending);
    let Some(store) = hook.store.as_ref().filter(|_| !results.is_empty()) else {
        return (written, Batch::default());
    };
    let ran = CheckRan {
        session_id: hook.session.id.clone(),
        command: excerpt::of_check(command, &script),
        results: results.into_iter().collect(),
        branch: git::read_head(&store.root)
            .ok()
            .and_then(|head| head.branch),
    };
    (written, Batch::of(ran))
}
