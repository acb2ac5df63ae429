//! Gemini CLI's payloads and replies.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::input::{
    Action, Background, Exit, Happening, Input, Output, Reply, ToolOutcome, ToolUse, TurnEnd,
    answers_as_text, cwd_of, plan_as_text, string_at,
};
use super::wire::{self, Wire};
use super::{background, claude_code, prompt, transcript};
use crate::events::Ending;
use crate::hosts::gemini::HOST;

/// After this, a prompt holds each file that it names with `@`, even a secret one.
const ATTACHMENTS: &str = "\n--- Content from referenced files ---";
/// It stands for the message of a turn that ended in an error.
const NO_RESPONSE: &str = "[no response text]";
/// How much of the transcript's end is searched.
const TRANSCRIPT_TAIL: u64 = 256 << 10;

pub const WIRE: Wire = Wire {
    host: HOST,
    parse,
    render,
    person_key: Some("systemMessage"),
    print: wire::one_line,
};

fn parse(payload: &Value) -> Result<Option<Input>> {
    let field = |pointer| string_at(payload, pointer);
    let happening = match field("/hook_event_name").unwrap_or_default().as_str() {
        "SessionStart" => Happening::SessionStart { mid_work: false },
        "BeforeAgent" => Happening::Prompt {
            text: typed(payload["prompt"].as_str().unwrap_or_default()),
        },
        "BeforeTool" => Happening::BeforeTool(tool_use(payload)),
        "AfterTool" => Happening::AfterTool(tool_use(payload), outcome(payload)),
        "AfterAgent" => Happening::TurnEnd(TurnEnd {
            message: last_message(payload),
            after_block: payload["stop_hook_active"] == true,
            ..TurnEnd::new(Ending::Finished)
        }),
        "SessionEnd" => Happening::TurnEnd(TurnEnd::new(Ending::SessionEnded)),
        other => bail!("unknown event `{other}`"),
    };
    let session = background::session_of_caller(HOST, field("/session_id").unwrap_or_default());
    let mut cwd = cwd_of(payload);
    if HOST.is_shell(&payload["tool_name"]) {
        cwd.extend(field("/tool_input/dir_path"));
    }
    Ok(Some(Input::new(session, cwd, happening)))
}

fn render(payload: &Value, reply: Reply) -> Option<Value> {
    match reply {
        Reply::Deny(reason) => Some(json!({ "decision": "deny", "reason": reason })),
        reply => claude_code::render(payload, reply),
    }
}

fn typed(prompt: &str) -> String {
    let own = prompt.split(ATTACHMENTS).next().unwrap_or_default();
    prompt::without_spans(own, "<hook_context>", "</hook_context>")
}

fn tool_use(payload: &Value) -> ToolUse {
    let field = |pointer| string_at(payload, pointer);
    let mut name = field("/tool_name").unwrap_or_default();
    let action = match name.as_str() {
        _ if HOST.is_shell(&payload["tool_name"]) => Action::Shell {
            command: field("/tool_input/command").unwrap_or_default(),
        },
        "replace" | "write_file" => Action::Edit {
            paths: Vec::from_iter(field("/tool_input/file_path").map(PathBuf::from)),
        },
        mcp if mcp.starts_with("mcp_") => {
            let parts = field("/mcp_context/server_name").zip(field("/mcp_context/tool_name"));
            if let Some((server, tool)) = parts {
                name = format!("mcp__{server}__{tool}");
            }
            Action::Mcp
        }
        _ => Action::Other,
    };
    ToolUse::without_id(name, action, &payload["tool_input"])
}

fn outcome(payload: &Value) -> ToolOutcome {
    let response = &payload["tool_response"];
    if HOST.is_shell(&payload["tool_name"]) {
        return shell_outcome(unwrapped(response), response["error"].is_null());
    }
    match response["error"].is_null() {
        true => ToolOutcome {
            said: said(payload),
            ..ToolOutcome::of(Exit::Success)
        },
        false => ToolOutcome::of(Exit::Failure(None)),
    }
}

fn said(payload: &Value) -> Option<String> {
    let response = &payload["tool_response"];
    match payload["tool_name"].as_str()? {
        "exit_plan_mode" => {
            let file = response["returnDisplay"]
                .as_str()?
                .strip_prefix("Plan approved: ")?;
            Some(plan_as_text(&Output::in_file(Path::new(file))?.text))
        }
        "ask_user" => {
            let reply: Value = serde_json::from_str(unwrapped(response)).ok()?;
            let questions = payload["tool_input"]["questions"].as_array()?;
            answers_as_text(questions.iter().enumerate().filter_map(|(index, it)| {
                let answer = reply["answers"][index.to_string()].as_str()?;
                Some((it["question"].as_str()?, answer.into()))
            }))
        }
        _ => None,
    }
}

/// What the model is told of a call.
fn unwrapped(response: &Value) -> &str {
    let text = response["llmContent"].as_str().unwrap_or_default();
    let text = text.strip_prefix("<untrusted_context>").unwrap_or(text);
    text.strip_suffix("</untrusted_context>")
        .unwrap_or(text)
        .trim()
}

/// The text is the output, and then a line for each fact. A status of 0 has none.
fn shell_outcome(text: &str, has_run: bool) -> ToolOutcome {
    let Some(mut printed) = text.strip_prefix("Output: ") else {
        // A model may have summed up the output. Nothing then says how the command ended.
        let is_cancelled = text.starts_with("Command was cancelled by user");
        let pid = text.strip_prefix("Command moved to background (PID: ");
        return ToolOutcome {
            background: pid
                .and_then(|it| it.split(')').next())
                .map(|id| Background {
                    id: id.into(),
                    file: None,
                }),
            ..ToolOutcome::of(if is_cancelled {
                Exit::Aborted
            } else {
                Exit::Unknown
            })
        };
    };
    let mut take_last = |lead| {
        let (before, last) = printed.rsplit_once('\n')?;
        let value = last.strip_prefix(lead)?;
        printed = before;
        Some(value)
    };
    let is_whole = take_last("Process Group PGID: ").is_some();
    take_last("Background PIDs: ");
    let exit = match (take_last("Signal: "), take_last("Exit Code: ")) {
        (_, Some(status)) => Exit::Failure(status.parse().ok()),
        (None, None) if is_whole && has_run => Exit::Success,
        _ => Exit::Unknown,
    };
    ToolOutcome {
        output: Some(Output::new(
            printed,
            &["Output too large", " characters omitted]"],
        )),
        ..ToolOutcome::of(exit)
    }
}

/// The payload joins every message of the turn, so a claim that was taken back would still stand.
fn last_message(payload: &Value) -> Option<String> {
    let all = string_at(payload, "/prompt_response").filter(|it| it != NO_RESPONSE)?;
    let last = payload["transcript_path"].as_str().and_then(|path| {
        let is_agents = |line: &Value| line["type"] == "gemini";
        let line = transcript::last_line(Path::new(path), TRANSCRIPT_TAIL, "gemini", is_agents)?;
        string_at(&line, "/content").filter(|last| all.trim_end().ends_with(last.trim()))
    });
    last.or(Some(all))
}
