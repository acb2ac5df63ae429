//! The payloads of our bridge plugin for OpenCode, `integrations/opencode`. A subagent's work
//! comes under the top-level session that it belongs to.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::Value;

use super::bridge;
use super::codex::patched_paths;
use super::input::{
    Action, Background, Exit, Happening, Input, Output, ToolOutcome, ToolUse, TurnEnd,
    answers_as_text, string_at,
};
use super::wire::Wire;
use crate::events::Ending;
use crate::hosts::opencode::HOST;

pub const WIRE: Wire = bridge::wire(HOST, parse);

fn parse(payload: &Value) -> Result<Option<Input>> {
    let field = |pointer| string_at(payload, pointer);
    let happening = match field("/event").unwrap_or_default().as_str() {
        "session.seen" => Happening::SessionStart { mid_work: false },
        // An execution that no prompt began has no text, which marks it as the host's doing.
        "prompt" | "session.execution.started" => Happening::Prompt {
            text: unquoted(field("/data/prompt/text").unwrap_or_default()),
        },
        "execute.before" => Happening::BeforeTool(tool_use(payload)),
        "execute.after" => Happening::AfterTool(tool_use(payload), outcome(&payload["data"])),
        "idle" | "session.execution.succeeded" => Happening::TurnEnd(TurnEnd {
            message: field("/data/message"),
            after_block: payload["data"]["afterBlock"] == true,
            ..TurnEnd::new(Ending::Finished).with_background(&payload["data"]["background"], "kind")
        }),
        "session.execution.failed" => Happening::TurnEnd(TurnEnd::new(Ending::Failed)),
        "session.execution.interrupted" => Happening::TurnEnd(TurnEnd::new(Ending::Interrupted)),
        "notice" => Happening::NoticeWanted,
        other => bail!("unknown event `{other}`"),
    };
    // The plugin runs in a shared service, whose tmux pane is not the session's.
    let mut input = bridge::input(HOST, payload, happening);
    if payload["data"]["tool"] == "shell" {
        input.cwd.extend(field("/data/input/workdir"));
    }
    Ok(Some(input))
}

/// `opencode run` puts quotes around an argument that has a space.
fn unquoted(prompt: String) -> String {
    match prompt
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(inner) if !inner.replace("\\\"", "").contains('"') => inner.replace("\\\"", "\""),
        _ => prompt,
    }
}

fn tool_use(payload: &Value) -> ToolUse {
    let input = &payload["data"]["input"];
    let argument = |pointer| string_at(input, pointer);
    let mut name = string_at(payload, "/data/tool").unwrap_or_default();
    let action = match name.as_str() {
        name if HOST.shell_tools.contains(&name) => Action::Shell {
            command: argument("/command").unwrap_or_default(),
        },
        "edit" | "write" => Action::Edit {
            paths: argument("/path").into_iter().map(PathBuf::from).collect(),
        },
        "patch" => Action::Edit {
            paths: patched_paths(&argument("/patchText").unwrap_or_default()),
        },
        // `SERVER_TOOL`, renamed as the other hosts have it.
        mcp if mcp.contains('_') => {
            name = format!("mcp__{}", mcp.replacen('_', "__", 1));
            Action::Mcp
        }
        _ => Action::Other,
    };
    ToolUse {
        id: string_at(payload, "/data/id"),
        name,
        action,
        input: input.clone(),
        permission_mode: None,
        by_subagent: payload["data"]["sessionID"] != payload["session"]["id"],
    }
}

fn outcome(call: &Value) -> ToolOutcome {
    let exit = if call["status"] != "completed" {
        Exit::Aborted
    } else if call["tool"] == "shell" {
        // A command in the background has no status yet.
        Exit::from_status(call["result"]["output"]["exit"].as_i64())
    } else {
        Exit::Success
    };
    let result = &call["result"]["output"];
    let output = result["output"].as_str().map(|text| Output::new(text, &[]));
    let file = result["output"].as_str().and_then(|text| {
        text.split_once("Output is streaming to: ")?
            .1
            .lines()
            .next()
    });
    ToolOutcome {
        background: string_at(result, "/shellID")
            .filter(|_| exit == Exit::Unknown)
            .map(|id| Background {
                id,
                file: file.map(PathBuf::from),
            }),
        output: output.map(|it| Output {
            is_cut: it.is_cut || result["truncated"] == true,
            ..it
        }),
        said: said(call),
        ..ToolOutcome::of(exit)
    }
}

fn said(call: &Value) -> Option<String> {
    let questions = call["input"]["questions"]
        .as_array()
        .filter(|_| call["tool"] == "question")?;
    let pairs = questions
        .iter()
        .zip(call["result"]["output"]["answers"].as_array()?);
    answers_as_text(pairs.filter_map(|(question, chosen)| {
        let chosen: Vec<&str> = chosen
            .as_array()?
            .iter()
            .filter_map(Value::as_str)
            .collect();
        Some((question["question"].as_str()?, chosen.join(", ")))
    }))
}
