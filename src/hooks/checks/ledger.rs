//! What a finished shell command adds to the ledger.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::events::Batch;
use crate::events::checks::CheckRan;
use crate::gate::{self, excerpt};
use crate::hooks::Hook;
use crate::hooks::input::{Action, BackgroundEnd, Exit, Output, ToolOutcome, ToolUse};
use crate::hooks::record::log;
use crate::ledger::{self, Ending, Evidence, Found, Plan};
use crate::privacy::Redacted;
use crate::shell::Script;
use crate::{git, text};

const NOTE_PREFIX: &str = "check-";
const MAX_COMMAND_BYTES: usize = 8000;

#[derive(Default)]
pub struct Checked {
    /// The project's files that a shell command wrote, going by its text if the host names none.
    pub written: Vec<PathBuf>,
    /// It may have changed the code, or checked it unseen.
    pub is_opaque: bool,
    /// The events for each work tree, to follow the tool call.
    pub events: BTreeMap<PathBuf, Batch>,
}

/// A check that is running in the background.
#[derive(Serialize, Deserialize)]
struct Running {
    command: Redacted,
    cwd: OsString,
    file: Option<OsString>,
}

/// `cwd` is where the call began.
pub fn after_tool(hook: &Hook<'_>, cwd: &Path, tool: &ToolUse, outcome: &ToolOutcome) -> Checked {
    let Action::Shell { command } = &tool.action else {
        return Checked {
            is_opaque: matches!(tool.action, Action::Mcp),
            ..Checked::default()
        };
    };
    let goes_on = outcome.background.is_some() || tool.input["run_in_background"] == true;
    let ending = match outcome.exit {
        Exit::Aborted => return Checked::default(),
        _ if goes_on => Ending::Unknown,
        exit => ending_of(exit),
    };
    let (script, place) = (Script::parse(command), super::place(hook));
    let plan = Plan::of(&script, cwd, &place);
    if let Some(background) = outcome.background.as_ref().filter(|_| plan.names_a_check()) {
        let running = Running {
            command: excerpt::redacted(&excerpt::of_command(command, &script), MAX_COMMAND_BYTES),
            cwd: cwd.into(),
            file: background.file.clone().map(Into::into),
        };
        log(hook.dir.set(&note_name(&background.id), Some(&running)));
    }
    let found = plan.results(evidence(
        ending,
        outcome.output.as_ref().filter(|_| !goes_on),
    ));
    Checked {
        written: match outcome.wrote.is_empty() {
            true => gate::written_files(&script, &place),
            false => Vec::new(),
        },
        is_opaque: plan.is_opaque(),
        events: events(hook, (command, &script), found, false),
    }
}

/// Records the check, if any, that a background command was running.
pub fn ended_in_background(hook: &Hook<'_>, end: BackgroundEnd) {
    finish(hook, &note_name(&end.id), ending_of(end.exit), |file| {
        (end.output).or_else(|| Output::in_file(&file.or(end.file)?))
    });
}

/// The host names nothing that still runs, so the output of each check is all there is to go by.
pub fn settle_background(hook: &Hook<'_>) {
    for name in hook.dir.names(NOTE_PREFIX) {
        finish(hook, &name, Ending::Unknown, |file| Output::in_file(&file?));
    }
}

/// `output` is given the file that the host named at the start.
fn finish(
    hook: &Hook<'_>,
    name: &str,
    ending: Ending,
    output: impl FnOnce(Option<PathBuf>) -> Option<Output>,
) {
    let Some(running) = hook.dir.get::<Running>(name) else {
        return;
    };
    let output = output(running.file.map(PathBuf::from));
    let script = Script::parse(&running.command);
    let place = super::place(hook);
    let found = Plan::of(&script, Path::new(&running.cwd), &place)
        .results(evidence(ending, output.as_ref()));
    // Its report may yet come.
    if ending == Ending::Unknown
        && found
            .iter()
            .all(|it| it.run.status == ledger::Status::Unknown)
    {
        return;
    }
    log(hook.dir.set::<Running>(name, None));
    for (root, batch) in events(hook, (&running.command, &script), found, true) {
        if let Some(store) = hook.store_at(&root) {
            log(hook.record(&store, &batch));
        }
    }
}

fn note_name(task_id: &str) -> String {
    NOTE_PREFIX.to_owned() + &text::digest(task_id, 16)
}

fn ending_of(exit: Exit) -> Ending {
    match exit {
        Exit::Success => Ending::Succeeded,
        Exit::Failure(status) => Ending::Failed(status),
        Exit::HiddenFailure { tests } => Ending::FailedUnseen { tests },
        Exit::Unknown | Exit::Aborted => Ending::Unknown,
    }
}

fn evidence(ending: Ending, output: Option<&Output>) -> Evidence<'_> {
    Evidence {
        ending,
        output: output.map(|it| it.text.as_str()),
        is_cut: output.is_some_and(|it| it.is_cut),
    }
}

fn events(
    hook: &Hook<'_>,
    (command, script): (&str, &Script),
    found: Vec<Found>,
    is_late: bool,
) -> BTreeMap<PathBuf, Batch> {
    let mut by_root: BTreeMap<PathBuf, Vec<Found>> = BTreeMap::new();
    for found in found {
        if let Some(root) = found.root.clone() {
            by_root.entry(root).or_default().push(found);
        }
    }
    let event = |(root, found): (PathBuf, Vec<Found>)| {
        let ran = CheckRan {
            session_id: hook.session.id.clone(),
            command: excerpt::of_check(command, script),
            results: ledger::by_kind(found.iter().map(|it| &it.run)),
            runs: Some(
                found
                    .into_iter()
                    .filter(|it| !it.is_stashed)
                    .map(|it| it.run)
                    .collect(),
            ),
            is_late,
            branch: git::read_branch(&root),
        };
        (root, Batch::of(ran))
    };
    by_root.into_iter().map(event).collect()
}
