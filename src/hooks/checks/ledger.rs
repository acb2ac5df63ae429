//! What a finished shell command adds to the ledger.

use crate::checks::excerpt;
use crate::checks::ledger::{self, Ending};
use crate::checks::shell::Script;
use crate::events::Batch;
use crate::events::checks::CheckRan;
use crate::git;
use crate::hooks::Hook;
use crate::hooks::input::{Action, Exit, ToolOutcome, ToolUse};

/// Events for the repository of the working directory, appended after the tool call.
pub fn after_tool(
    hook: &Hook<'_>,
    tool: &ToolUse,
    outcome: &ToolOutcome,
    _written: &[crate::repo_path::RepoPath],
) -> Batch {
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
        command: excerpt::of_check(command, &script),
        results: results.into_iter().collect(),
        branch: git::read_head(&store.root)
            .ok()
            .and_then(|head| head.branch),
    })
}
