//! The payloads of an agent that we do not know.
//!
//! All that is believed is where it works, and when. That keeps its changes pending as an agent's.
//! Its prompts, tools and results are not read, and it gets no reply.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use super::input::{Action, Exit, Happening, Input, ToolOutcome, ToolUse, TurnEnd, string_at};
use super::wire::{self, Wire};
use crate::events::{Ending, Session};
use crate::hosts::{self, Host};

pub const WIRE: Wire = Wire {
    host: Host::UNKNOWN,
    parse,
    render: |_, _| None,
    person_key: None,
    print: wire::one_line,
};

fn parse(payload: &Value) -> Result<Option<Input>> {
    let first = |places: &[&str]| places.iter().find_map(|place| string_at(payload, place));
    let event = first(&["/hook_event_name", "/hookEventName"]);
    let event = event.context("the payload names no event")?;
    let happening = match event.to_lowercase().replace('_', "").as_str() {
        "sessionstart" => Happening::SessionStart {
            mid_work: payload["source"] == "compact",
        },
        "userpromptsubmit" | "beforesubmitprompt" | "beforeagent" => Happening::Prompt {
            text: String::new(),
        },
        "stop" | "afteragent" => Happening::TurnEnd(TurnEnd::new(Ending::Finished)),
        "stopfailure" => Happening::TurnEnd(TurnEnd::new(Ending::Failed)),
        "interrupt" => Happening::TurnEnd(TurnEnd::new(Ending::Interrupted)),
        "sessionend" => Happening::TurnEnd(TurnEnd::new(Ending::SessionEnded)),
        _ => some_work(),
    };
    // It must not be able to end the turn of a session that we do know.
    let id = first(&["/session_id", "/sessionId", "/conversation_id"]).unwrap_or_default();
    let session = Session {
        id: format!("{}-{id}", Host::UNKNOWN.id()),
        host: Host::UNKNOWN.id().into(),
        ..Session::default()
    };
    let cwd = first(&["/cwd", "/workspace_roots/0", "/workspaceRoot"]).map(PathBuf::from);
    let cwd = cwd.or_else(hosts::project_dir).unwrap_or(".".into());
    Ok(Some(Input::new(session, cwd, happening)))
}

/// A tool call that proves nothing, and opens the turn if no prompt has.
pub(super) fn some_work() -> Happening {
    let tool = ToolUse {
        id: None,
        name: Host::UNKNOWN.id().into(),
        action: Action::Other,
        input: Value::Null,
        permission_mode: None,
        by_subagent: false,
    };
    Happening::AfterTool(tool, ToolOutcome::of(Exit::Unknown))
}
