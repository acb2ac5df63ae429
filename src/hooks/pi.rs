//! The payloads of our bridge extension for pi, `integrations/pi`.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::Value;

use super::input::{
    Action, Exit, Happening, Input, Output, ToolOutcome, ToolUse, TurnEnd, string_at,
};
use super::wire::Wire;
use super::{bridge, commands, prompt};
use crate::events::Ending;
use crate::hosts::pi::HOST;
use crate::platform;

pub const WIRE: Wire = bridge::wire(HOST, parse);

fn parse(payload: &Value) -> Result<Option<Input>> {
    let data = &payload["data"];
    let field = |pointer| string_at(data, pointer);
    let end = |ending| Happening::TurnEnd(TurnEnd::new(ending));
    let happening = match payload["event"].as_str().unwrap_or_default() {
        "session.seen" => Happening::SessionStart { mid_work: false },
        // `pi @file` puts the file's content into the prompt, and that may be a secret file.
        "prompt" => Happening::Prompt {
            text: prompt::without_spans(
                &field("/text").unwrap_or_default(),
                "<file name=",
                "</file>",
            ),
        },
        "tool_call" => Happening::BeforeTool(tool_use(data)),
        "tool_result" => Happening::AfterTool(tool_use(data), outcome(data)),
        "stop" => Happening::TurnEnd(TurnEnd {
            message: field("/message"),
            after_block: data["afterBlock"] == true,
            ..TurnEnd::new(Ending::Finished)
        }),
        "failed" => end(Ending::Failed),
        "interrupted" => end(Ending::Interrupted),
        "session_shutdown" => end(Ending::SessionEnded),
        "notice" => Happening::NoticeWanted,
        name if commands::NAMES.contains(&name) => Happening::Command {
            name: name.into(),
            arguments: field("/words").unwrap_or_default(),
        },
        other => bail!("unknown event `{other}`"),
    };
    let mut input = bridge::input(HOST, payload, happening);
    input.session.tmux = platform::env_var("TMUX_PANE");
    Ok(Some(input))
}

fn tool_use(call: &Value) -> ToolUse {
    let argument = |pointer| string_at(&call["input"], pointer);
    let name = string_at(call, "/toolName").unwrap_or_default();
    let action = match name.as_str() {
        name if HOST.shell_tools.contains(&name) => Action::Shell {
            command: argument("/command").unwrap_or_default(),
        },
        // A path comes as the model wrote it.
        "edit" | "write" => Action::Edit {
            paths: Vec::from_iter(argument("/path").as_deref().map(platform::expand_home)),
        },
        name if name.starts_with("mcp__") => Action::Mcp,
        _ => Action::Other,
    };
    ToolUse {
        id: string_at(call, "/toolCallId"),
        name,
        action,
        input: call["input"].clone(),
        permission_mode: None,
        by_subagent: false,
    }
}

fn outcome(call: &Value) -> ToolOutcome {
    let result = &call["structuredContent"];
    if !HOST.is_shell(&call["toolName"]) {
        return ToolOutcome::of(match call["isError"] == true {
            true => Exit::Failure(None),
            false => Exit::Success,
        });
    }
    let whole = result["full_output_path"].as_str();
    let shown = result["output"].as_str().map(|text| {
        let output = Output::new(text, &[]);
        let is_cut = output.is_cut || result["truncated"] == true;
        Output { is_cut, ..output }
    });
    ToolOutcome {
        output: whole
            .and_then(|it| Output::in_file(Path::new(it)))
            .or(shown),
        // One that timed out or was interrupted has no status.
        ..ToolOutcome::of(Exit::from_status(result["exit_code"].as_i64()))
    }
}
