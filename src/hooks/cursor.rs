//! Cursor's payloads and replies, as its documentation gives them. What that leaves open counts as
//! unknown, and never as a pass.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::input::{
    Action, Background, Exit, Happening, Input, Output, Reply, ToolOutcome, ToolUse, TurnEnd,
    string_at,
};
use super::wire::{self, Wire};
use crate::events::{Ending, Session};
use crate::hosts::cursor::HOST;

pub const WIRE: Wire = Wire {
    host: HOST,
    parse,
    render,
    person_key: None,
    print: wire::one_line,
};

fn parse(payload: &Value) -> Result<Option<Input>> {
    let field = |pointer| string_at(payload, pointer);
    let happening = match field("/hook_event_name").unwrap_or_default().as_str() {
        "sessionStart" => Happening::SessionStart { mid_work: false },
        "beforeSubmitPrompt" => Happening::Prompt {
            text: field("/prompt").unwrap_or_default(),
        },
        "preToolUse" => Happening::BeforeTool(tool_use(payload)),
        "postToolUse" => Happening::AfterTool(tool_use(payload), success(payload)),
        "postToolUseFailure" => Happening::AfterTool(tool_use(payload), failure(payload)),
        // The keys of an edit tool's input are not documented, and this event's are.
        "afterFileEdit" => {
            let paths = Vec::from_iter(field("/file_path").map(PathBuf::from));
            let edit = ToolUse::without_id(
                "Write".into(),
                Action::Edit { paths },
                &payload["file_path"],
            );
            Happening::AfterTool(edit, ToolOutcome::of(Exit::Success))
        }
        "afterAgentResponse" => Happening::Said(field("/text").unwrap_or_default()),
        "stop" => Happening::TurnEnd(TurnEnd {
            after_block: payload["loop_count"] != 0,
            ..TurnEnd::new(match payload["status"].as_str() {
                Some("aborted") => Ending::Interrupted,
                Some("error") => Ending::Failed,
                _ => Ending::Finished,
            })
        }),
        "sessionEnd" => Happening::TurnEnd(TurnEnd::new(Ending::SessionEnded)),
        other => bail!("unknown event `{other}`"),
    };
    // One process runs the hooks of every conversation, and outlives them.
    let session = Session {
        id: (field("/conversation_id").or(field("/session_id"))).unwrap_or_default(),
        host: HOST.id().into(),
        ..Session::default()
    };
    // A hook runs in Cursor's own folder. `cwd` may be empty, and a command may have its own.
    let places = ["/workspace_roots/0", "/cwd"];
    let mut cwd: PathBuf = places.into_iter().filter_map(field).collect();
    if cwd.is_relative() {
        return Ok(None);
    }
    if HOST.is_shell(&payload["tool_name"]) {
        cwd.extend(field("/tool_input/working_directory").or(field("/tool_input/cwd")));
    }
    Ok(Some(Input::new(session, cwd, happening)))
}

fn render(_payload: &Value, reply: Reply) -> Option<Value> {
    match reply {
        // Its command line gives the agent only the message that is meant for the person.
        Reply::Deny(reason) => {
            Some(json!({ "permission": "deny", "user_message": reason, "agent_message": reason }))
        }
        Reply::Block(reason) => Some(json!({ "followup_message": reason })),
        _ => None,
    }
}

fn tool_use(payload: &Value) -> ToolUse {
    let input = &payload["tool_input"];
    let mut name = string_at(payload, "/tool_name").unwrap_or_default();
    let action = match name.as_str() {
        _ if HOST.is_shell(&payload["tool_name"]) => Action::Shell {
            command: string_at(input, "/command").unwrap_or_default(),
        },
        "Write" | "Delete" => {
            let path = string_at(input, "/file_path").or(string_at(input, "/path"));
            Action::Edit {
                paths: Vec::from_iter(path.map(PathBuf::from)),
            }
        }
        // It does not name the server.
        mcp if mcp.starts_with("MCP:") => {
            name = mcp.replacen("MCP:", "mcp__cursor__", 1);
            Action::Mcp
        }
        _ => Action::Other,
    };
    ToolUse {
        // With no process to look for, a command whose end is not reported would never end.
        id: None,
        ..ToolUse::without_id(name, action, input)
    }
}

fn success(payload: &Value) -> ToolOutcome {
    if !HOST.is_shell(&payload["tool_name"]) {
        return ToolOutcome::of(Exit::Success);
    }
    let result = payload["tool_output"].as_str().unwrap_or_default();
    let result: Value = serde_json::from_str(result).unwrap_or_default();
    let streams = ["output", "stdout", "stderr"].map(|name| result[name].as_str());
    let printed = Vec::from_iter(streams.into_iter().flatten()).join("\n");
    let exit = Exit::from_status(result["exitCode"].as_i64());
    ToolOutcome {
        output: (!printed.is_empty()).then(|| Output::new(&printed, &[])),
        // With no status it may still be running, and what it writes later is the agent's.
        background: (exit == Exit::Unknown).then(|| Background {
            id: string_at(payload, "/tool_use_id").unwrap_or_default(),
            file: None,
        }),
        ..ToolOutcome::of(exit)
    }
}

fn failure(payload: &Value) -> ToolOutcome {
    let exit = match payload["failure_type"].as_str() {
        _ if payload["is_interrupt"] == true => Exit::Aborted,
        Some("permission_denied") => Exit::Aborted,
        Some("error") => Exit::Failure(None),
        _ => Exit::Unknown,
    };
    // It is not said to hold all that the command printed.
    let output = payload["error_message"].as_str().map(|text| Output {
        is_cut: true,
        ..Output::new(text, &[])
    });
    ToolOutcome {
        output,
        ..ToolOutcome::of(exit)
    }
}
