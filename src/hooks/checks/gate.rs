//! Screens a tool call, asks Jev about what is left, and words the answer for the host.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use crate::events::gate::{Gate, GateAnswers, GateDecided, Response};
use crate::events::{Batch, Mode};
use crate::gate::{self, Decision, Place, Screening, excerpt, options};
use crate::hooks::Hook;
use crate::hooks::input::{Action, Reply, ToolUse};
use crate::privacy::{Redacted, RedactedJson};
use crate::settings::AutoMode;
use crate::shell::Script;
use crate::{platform, text};

/// Of a longer action, Jev reads the two ends.
const ACTION_BYTES: usize = 16_000;
const SUBJECT_CHARS: usize = 300;
const WARNING_INTERVAL: Duration = Duration::from_mins(10);

pub fn before_tool(hook: &Hook<'_>, tool: &ToolUse) -> Result<Reply> {
    if hook.settings.gate == Gate::Off {
        return Ok(Reply::Nothing);
    }
    let place = super::place(hook);
    let Some((screening, description)) = screen(hook, tool, &place) else {
        return Ok(Reply::Nothing);
    };
    let action = excerpt::redacted(&description, ACTION_BYTES);
    let mut batch = Batch::default();
    let mut decided = GateDecided {
        session_id: hook.session.id.clone(),
        tool: text::shorten(&tool.name, 200).into(),
        text: batch.text(action.shorten(SUBJECT_CHARS)),
        gate: hook.settings.gate,
        permission_mode: (tool.permission_mode.as_ref()).map(|mode| text::shorten(mode, 40).into()),
        pattern: None,
        doubt: None,
        answers: None,
        error: None,
        decision: None,
        response: Response::Silent,
    };
    let mut trouble = None;
    match screening {
        Screening::Skip => {}
        Screening::Escalate(pattern) => decided.pattern = Some(pattern),
        Screening::Judge(doubt) => {
            decided.doubt = Some(doubt.into());
            match judge(hook, tool, &action) {
                Ok(answers) => decided.answers = Some(answers),
                Err(error) => trouble = Some(error),
            }
            if description.len() > ACTION_BYTES && !matches!(tool.action, Action::Edit { .. }) {
                trouble.get_or_insert(Trouble::Passing("it is too long to read in full".into()));
            }
        }
    }
    decided.error = trouble.as_ref().map(|trouble| trouble.cause().into());
    decided.decision = decided.ruling().map(|ruling| ruling.decision);
    decided.response = respond(hook, &decided, trouble.as_ref());
    let reply = reply(&decided);
    record(hook, batch, decided);
    Ok(reply)
}

/// How `tool` was screened and what it does, unless it is skipped.
fn screen(hook: &Hook<'_>, tool: &ToolUse, place: &Place) -> Option<(Screening, String)> {
    let unskipped = |action| {
        let screening = gate::screen(&action, place, hook.settings.gate == Gate::Strict);
        (screening != Screening::Skip).then_some(screening)
    };
    let input = &tool.input;
    match &tool.action {
        // The agent's own description of its command is left out: it would plead its case.
        Action::Shell { command } => {
            let script = Script::parse(command);
            let screening = unskipped(gate::Action::Shell(&script))?;
            Some((screening, excerpt::of_command(command, &script)))
        }
        Action::Edit { paths } => {
            let screening = unskipped(gate::Action::Edit { paths, input })?;
            Some((screening, describe_edit(paths, tool, place)))
        }
        Action::Mcp => {
            let screening = unskipped(gate::Action::Mcp { name: &tool.name })?;
            Some((screening, excerpt::of_input(input)))
        }
        Action::Other => None,
    }
}

/// Content is shown only for the project's ordinary files.
fn describe_edit(paths: &[PathBuf], tool: &ToolUse, place: &Place) -> String {
    let is_ordinary = |path: &PathBuf| place.is_ordinary_file(&place.cwd.join(path));
    if !paths.is_empty() && paths.iter().all(is_ordinary) {
        return excerpt::of_input(&tool.input);
    }
    let line = |path: &PathBuf| {
        let exists = place.cwd.join(path).exists();
        let verb = if exists { "change" } else { "create" };
        format!("{verb} the file {}", path.display())
    };
    paths.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Why Jev did not judge an action.
enum Trouble {
    /// It will be so all session, as with no key.
    Lasting(String),
    Passing(String),
}

impl Trouble {
    fn cause(&self) -> &str {
        let (Self::Lasting(cause) | Self::Passing(cause)) = self;
        cause
    }
}

fn judge(hook: &Hook<'_>, tool: &ToolUse, action: &Redacted) -> Result<GateAnswers, Trouble> {
    let state = hook.store.as_ref().and_then(|s| hook.state(s).ok()?);
    let mut asker = super::asker(hook, state.as_ref());
    if let Some(why) = asker.unavailable() {
        return Err(Trouble::Lasting(why.to_owned()));
    }
    // A subagent works on a task that the user's prompt may not mention.
    let task = super::user_request(hook, state.as_ref()).filter(|_| !tool.by_subagent);
    let options = options(hook.settings.gate, task.is_none());
    let action = RedactedJson::object()
        .with("tool", Redacted::new(&tool.name).shorten(200))
        .with("input", action)
        .with("working_directory", hook.cwd.display().to_string());
    let request = gate::request(action, task.map(Into::into), None);
    let reply = asker.ask_one("gate", request).and_then(|reply| Ok(reply?));
    let reply = reply.map_err(|error| Trouble::Passing(format!("{error:#}")))?;
    Ok(GateAnswers {
        signals: gate::signals(&reply),
        options,
        thresholds: hook.settings.thresholds,
        model: reply.model,
        question_version: gate::QUESTION_VERSION,
    })
}

fn respond(hook: &Hook<'_>, decided: &GateDecided, trouble: Option<&Trouble>) -> Response {
    let advises = hook.settings.auto_mode == AutoMode::Advise;
    match (decided.decision, decided.permission_mode.as_deref()) {
        _ if hook.mode != Mode::Active => Response::Silent,
        // In these modes nobody is there to be asked.
        (Some(Decision::Block), Some("dontAsk" | "bypassPermissions")) => Response::Denied,
        // A host may approve every question without telling us, or be unable to ask one.
        (Some(Decision::Block), _) if !hook.host.always_asks() => Response::Denied,
        (Some(Decision::Confirm), _) if !hook.host.can_ask() => Response::Denied,
        (Some(Decision::Confirm), Some("auto")) if advises => Response::Advised,
        (Some(Decision::Block | Decision::Confirm), _) => Response::Asked,
        _ if trouble.is_some_and(|trouble| warning_is_due(hook, trouble)) => Response::Warned,
        _ => Response::Silent,
    }
}

/// Notes the warning if so. The note is a file, since there may be no journal.
fn warning_is_due(hook: &Hook<'_>, trouble: &Trouble) -> bool {
    let note = hook.dir.notice().with_file_name("gate-warned");
    let is_due = match (fs::metadata(&note).and_then(|it| it.modified()), trouble) {
        (Err(_), _) => true,
        (Ok(_), Trouble::Lasting(_)) => false,
        (Ok(at), Trouble::Passing(_)) => at.elapsed().is_ok_and(|age| age >= WARNING_INTERVAL),
    };
    let write = |()| platform::write_private(&note, b"");
    is_due && hook.dir.create().and_then(write).is_ok()
}

fn reply(decided: &GateDecided) -> Reply {
    let reasons = decided.ruling().map(|ruling| ruling.reasons.join(" and "));
    let objection = format!("[jev-lens] This action {}.", reasons.unwrap_or_default());
    match decided.response {
        Response::Silent => Reply::Nothing,
        Response::Warned => Reply::Tell(format!(
            "jev-lens: the gate let an action through unjudged, though hard patterns still hold: {}",
            text::one_line(decided.error.as_deref().unwrap_or_default())
        )),
        Response::Advised => Reply::Inform {
            agent: objection.clone(),
            person: Some(objection),
        },
        Response::Asked => Reply::Ask(objection),
        Response::Denied => Reply::Deny(format!(
            "{objection} It was not run. If it is needed, the user can run it."
        )),
    }
}

/// The reply stands even where nothing can be recorded.
fn record(hook: &Hook<'_>, mut batch: Batch, decided: GateDecided) {
    let Some(store) = &hook.store else {
        tracing::info!("gate, outside a repository: {}", json!(decided));
        return;
    };
    batch.push(decided);
    if let Err(error) = hook.record(store, &batch) {
        tracing::error!("cannot record the gate's decision: {error:#}");
    }
}
