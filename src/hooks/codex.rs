//! Codex's payloads and replies. They follow Claude Code's, but for the differences noted here.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::Value;

use super::input::{
    Action, Exit, Happening, Input, Output, ToolOutcome, ToolUse, TurnEnd, cwd_of, plan_as_text,
    string_at,
};
use super::wire::{self, Wire};
use super::{claude_code, transcript};
use crate::events::{Ending, Session};
use crate::hosts::codex::HOST;

/// How much of the transcript's end is searched: first a little, which nearly always does.
const TRANSCRIPT_TAILS: [u64; 2] = [64 << 10, 8 << 20];

pub const WIRE: Wire = Wire {
    host: HOST,
    parse,
    render: claude_code::render,
    person_key: Some("systemMessage"),
    print: wire::one_line,
};

fn parse(payload: &Value) -> Result<Option<Input>> {
    let field = |pointer| string_at(payload, pointer);
    let by_subagent = payload["agent_id"].is_string();
    let happening = match field("/hook_event_name").unwrap_or_default().as_str() {
        "PreToolUse" => Happening::BeforeTool(tool_use(payload)),
        "PostToolUse" => Happening::AfterTool(tool_use(payload), outcome(payload)),
        // A subagent's prompt is not the person's, and its end is not the turn's.
        _ if by_subagent => return Ok(None),
        "SessionStart" => Happening::SessionStart {
            mid_work: payload["source"] == "compact",
        },
        "UserPromptSubmit" => Happening::Prompt {
            text: with_plan(payload, field("/prompt").unwrap_or_default()),
        },
        "Stop" => Happening::TurnEnd(TurnEnd {
            message: field("/last_assistant_message"),
            after_block: payload["stop_hook_active"] == true,
            ..turn_end(payload, Ending::Finished)
        }),
        "Interrupt" => Happening::TurnEnd(turn_end(payload, Ending::Interrupted)),
        "SessionEnd" => Happening::TurnEnd(TurnEnd::new(Ending::SessionEnded)),
        other => bail!("unknown event `{other}`"),
    };
    // Hooks run under a shared daemon, whose process and tmux pane are not the session's.
    let session = Session {
        id: field("/session_id").unwrap_or_default(),
        host: HOST.id().into(),
        ..Session::default()
    };
    Ok(Some(Input::new(session, cwd_of(payload), happening)))
}

/// The files that a patch in the `apply_patch` format names.
pub fn patched_paths(patch: &str) -> Vec<PathBuf> {
    let headers = ["Add File:", "Update File:", "Delete File:", "Move to:"];
    let path = |line: &str| {
        let header = line.trim().strip_prefix("*** ")?;
        let path = headers.iter().find_map(|lead| header.strip_prefix(lead))?;
        Some(PathBuf::from(path.trim()))
    };
    patch.lines().filter_map(path).collect()
}

fn tool_use(payload: &Value) -> ToolUse {
    let name = string_at(payload, "/tool_name").unwrap_or_default();
    let command = string_at(payload, "/tool_input/command").unwrap_or_default();
    let action = match name.as_str() {
        name if HOST.shell_tools.contains(&name) => Action::Shell { command },
        "apply_patch" => Action::Edit {
            paths: patched_paths(&command),
        },
        name if name.starts_with("mcp__") => Action::Mcp,
        _ => Action::Other,
    };
    // A shell command that is only a patch ends as that patch, with no report of its own.
    let ids = ["/parent_tool_use_id", "/tool_use_id"];
    let ids = &ids[usize::from(name != "apply_patch")..];
    ToolUse {
        id: ids.iter().find_map(|place| string_at(payload, place)),
        name,
        action,
        input: payload["tool_input"].clone(),
        permission_mode: string_at(payload, "/permission_mode"),
        by_subagent: payload["agent_id"].is_string(),
    }
}

fn outcome(payload: &Value) -> ToolOutcome {
    let exit = if HOST.is_shell(&payload["tool_name"]) {
        Exit::from_status(exit_status(payload))
    } else if payload["tool_response"]["isError"] == true {
        Exit::Failure(None)
    } else {
        // A patch that does not apply is never reported.
        Exit::Success
    };
    ToolOutcome {
        output: payload["tool_response"]
            .as_str()
            .map(|text| Output::new(text, &[" truncated…", "truncated output"])),
        ..ToolOutcome::of(exit)
    }
}

fn turn_end(payload: &Value, ending: Ending) -> TurnEnd {
    let transcript = string_at(payload, "/transcript_path").unwrap_or_default();
    TurnEnd {
        has_ended: Box::new(move |id| completed_item(&transcript, "id", id).is_some()),
        ..TurnEnd::new(ending)
    }
}

/// Only the transcript has it.
fn exit_status(payload: &Value) -> Option<i64> {
    let transcript = string_at(payload, "/transcript_path")?;
    completed_item(&transcript, "id", &string_at(payload, "/tool_use_id")?)?["exit_code"].as_i64()
}

/// When the person approves a plan, Codex sends a prompt that only refers to it.
fn with_plan(payload: &Value, prompt: String) -> String {
    let transcript =
        string_at(payload, "/transcript_path").filter(|_| prompt == "Implement the plan.");
    let plan = transcript.and_then(|it| completed_item(&it, "type", "Plan"));
    match plan.as_ref().and_then(|it| it["text"].as_str()) {
        Some(plan) => format!("{prompt}\n\n{}", plan_as_text(plan.trim())),
        None => prompt,
    }
}

/// The latest item with that `value` in `field`. The transcript's format is not stable, so any
/// surprise means "unknown".
fn completed_item(transcript: &str, field: &str, value: &str) -> Option<Value> {
    let is_wanted = |line: &Value| {
        line["payload"]["type"] == "item_completed" && line["payload"]["item"][field] == value
    };
    let search = |size| transcript::last_line(Path::new(transcript), size, value, is_wanted);
    let line = TRANSCRIPT_TAILS.into_iter().find_map(search)?;
    Some(line["payload"]["item"].clone())
}
