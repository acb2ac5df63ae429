//! GitHub Copilot CLI's payloads and replies. Its events have Claude Code's names, and little else
//! in common with them: a command that fails is a "success", whose text ends with the exit status.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::codex::patched_paths;
use super::input::{
    Action, Background, BackgroundEnd, Exit, Happening, Input, Output, Reply, Subagent,
    ToolOutcome, ToolUse, TurnEnd, answers_as_text, cwd_of, plan_as_text, string_at,
};
use super::wire::Wire;
use super::{background, prompt, transcript};
use crate::events::Ending;
use crate::hosts::copilot::HOST;

/// Not a key that Copilot knows: [`print`] takes it out again.
const PERSON_KEY: &str = "progress";
const GITHUB_SERVER: &str = "github-mcp-server-";
const FLUSH_PATIENCE: Duration = Duration::from_secs(1);
const RESULT: &str = "/tool_result/text_result_for_llm";
/// How much of the transcript's end is searched.
const TRANSCRIPT_TAIL: u64 = 256 << 10;

pub const WIRE: Wire = Wire {
    host: HOST,
    parse,
    render,
    person_key: Some(PERSON_KEY),
    print,
};

fn parse(payload: &Value) -> Result<Option<Input>> {
    let field = |pointer| string_at(payload, pointer);
    let end = |ending| Happening::TurnEnd(TurnEnd::new(ending));
    let (mut id, parent) = (field("/session_id"), field("/parent_agent_id"));
    let event = field("/hook_event_name").unwrap_or_default();
    let happening = match event.as_str() {
        "PreToolUse" => Happening::BeforeTool(tool_use(payload)),
        "PostToolUse" => Happening::AfterTool(tool_use(payload), outcome(payload)),
        "PostToolUseFailure" => {
            Happening::AfterTool(tool_use(payload), ToolOutcome::of(Exit::Aborted))
        }
        // A subagent's calls count as its parent's, so only its own subagents give it a turn to end.
        "Stop" if parent.is_some() => end(Ending::SessionEnded),
        "UserPromptSubmit" if parent.is_some() => Happening::Delegated,
        _ if parent.is_some() => return Ok(None),
        "SessionStart" => Happening::SessionStart { mid_work: false },
        "UserPromptSubmit" => Happening::Prompt {
            text: typed(payload["prompt"].as_str().unwrap_or_default()).into(),
        },
        "Stop" => Happening::TurnEnd(TurnEnd {
            message: last_message(payload),
            after_block: payload["stop_hook_active"] == true,
            ..TurnEnd::new(Ending::Finished)
        }),
        // No stop follows it.
        "ErrorOccurred" if payload["error_context"] == "model_call" => end(Ending::Failed),
        "ErrorOccurred" => return Ok(None),
        // Under `-p` this follows every stop, even while commands run on that will wake the agent.
        "SessionEnd" if payload["reason"] == "complete" => return Ok(None),
        "SessionEnd" => end(Ending::SessionEnded),
        other => bail!("unknown event `{other}`"),
    };
    let subagent = id.clone().zip(parent.clone()).map(|(id, parent)| Subagent {
        id,
        parent,
        is_working: event != "Stop",
    });
    if event.contains("ToolUse") {
        id = parent.or(id);
    }
    let session = background::session_of_caller(HOST, id.unwrap_or_default());
    Ok(Some(Input {
        ended: ended(payload),
        subagent,
        ..Input::new(session, cwd_of(payload), happening)
    }))
}

fn render(_payload: &Value, reply: Reply) -> Option<Value> {
    let permission = |decision, reason| json!({ "permissionDecision": decision, "permissionDecisionReason": reason });
    Some(match reply {
        Reply::Nothing | Reply::Watch(_) => return None,
        Reply::Tell(line) | Reply::Answer(line) => json!({ PERSON_KEY: line }),
        Reply::Inform { agent, person } => {
            json!({ "additionalContext": agent, PERSON_KEY: person })
        }
        Reply::Ask(reason) => permission("ask", reason),
        Reply::Deny(reason) => permission("deny", reason),
        Reply::Block(reason) => json!({ "decision": "block", "reason": reason }),
    })
}

/// The person sees only progress reports, each a line of its own before the reply.
fn print(mut output: Value) -> String {
    let told = output.as_object_mut().and_then(|it| it.remove(PERSON_KEY));
    match told.filter(Value::is_string) {
        Some(line) => format!("{}\n{output}", json!({"type": "progress", "message": line})),
        None => output.to_string(),
    }
}

/// Copilot wraps the request of `/plan` in its own words, and in autopilot it prompts itself.
fn typed(prompt: &str) -> &str {
    match prompt.split_once("\nMy request: ") {
        Some((lead, request)) if lead.starts_with("[[PLAN]] ") => request,
        _ if prompt.starts_with("You have not yet marked the task as complete") => "",
        _ => prompt,
    }
}

fn said(payload: &Value) -> Option<String> {
    let (input, result) = (&payload["tool_input"], payload.pointer(RESULT)?.as_str()?);
    match payload["tool_name"].as_str()? {
        "exit_plan_mode" if result.starts_with("Plan approved") => {
            Some(plan_as_text(input["summary"].as_str()?))
        }
        "AskUserQuestion" => {
            let answer = result.strip_prefix("User responded: ")?;
            answers_as_text([(input["message"].as_str()?, answer.into())].into_iter())
        }
        _ => None,
    }
}

fn tool_use(payload: &Value) -> ToolUse {
    let input = &payload["tool_input"];
    let mut name = string_at(payload, "/tool_name").unwrap_or_default();
    let action = match name.as_str() {
        name if HOST.shell_tools.contains(&name) => Action::Shell {
            command: string_at(input, "/command").unwrap_or_default(),
        },
        // Some models edit with a patch, which is then the whole input.
        "Edit" | "Write" => Action::Edit {
            paths: match input.as_str() {
                Some(patch) => patched_paths(patch),
                None => Vec::from_iter(string_at(input, "/path").map(PathBuf::from)),
            },
        },
        // `SERVER-TOOL`, renamed as the other hosts have it.
        mcp if mcp.contains('-') => {
            name = match mcp.strip_prefix(GITHUB_SERVER) {
                Some(tool) => format!("mcp__github__{tool}"),
                None => format!("mcp__{}", mcp.replacen('-', "__", 1)),
            };
            Action::Mcp
        }
        _ => Action::Other,
    };
    ToolUse {
        by_subagent: payload["agent_id"].is_string(),
        ..ToolUse::without_id(name, action, input)
    }
}

fn outcome(payload: &Value) -> ToolOutcome {
    if !HOST.is_shell(&payload["tool_name"]) {
        return ToolOutcome {
            said: said(payload),
            ..ToolOutcome::of(Exit::Success)
        };
    }
    let report = ShellReport::of(payload);
    let goes_on = report.status.is_none();
    ToolOutcome {
        output: Some(report.output()),
        background: goes_on.then(|| Background {
            id: report.id.unwrap_or_default().into(),
            file: None,
        }),
        ..ToolOutcome::of(Exit::from_status(report.status))
    }
}

/// What a shell printed, and then a last line such as `<shellId: 1 completed with exit code 3>`.
struct ShellReport<'a> {
    printed: &'a str,
    id: Option<&'a str>,
    status: Option<i64>,
}

impl<'a> ShellReport<'a> {
    fn of(payload: &'a Value) -> Self {
        let text = payload.pointer(RESULT).and_then(Value::as_str);
        let text = text.unwrap_or_default().trim_end();
        let (printed, last) = text.rsplit_once('\n').unwrap_or(("", text));
        match shell_id(last) {
            Some(id) => Self {
                printed,
                id: Some(id),
                status: exit_status(last).filter(|_| last.starts_with("<shellId: ")),
            },
            None => Self {
                printed: text,
                id: None,
                status: None,
            },
        }
    }

    /// Of a long output it shows only the start, and names the file that has it all.
    fn output(&self) -> Output {
        const TOO_LARGE: &str = "Output too large to read at once";
        let first = self.printed.lines().next().unwrap_or_default();
        let saved = (first.split_once(" Saved to: ")).filter(|_| first.starts_with(TOO_LARGE));
        let whole = saved.and_then(|(_, path)| Output::in_file(Path::new(path)));
        whole.unwrap_or_else(|| Output::new(self.printed, &[TOO_LARGE]))
    }
}

fn shell_id(line: &str) -> Option<&str> {
    line.rsplit_once("shellId: ")?
        .1
        .split([' ', ')', '>'])
        .next()
}

fn exit_status(line: &str) -> Option<i64> {
    let status = line.rsplit_once(" with exit code ")?.1;
    status.trim_end_matches(['>', '.']).parse().ok()
}

/// The agent learns of a background command's end by reading its shell, or is woken with the news.
fn ended(payload: &Value) -> Vec<BackgroundEnd> {
    let end = |id: Option<&str>, status: Option<i64>, output| {
        Some(BackgroundEnd {
            id: id?.into(),
            exit: Exit::from_status(Some(status?)),
            output,
            file: None,
        })
    };
    if payload["tool_name"] == "read_bash" {
        let report = ShellReport::of(payload);
        return Vec::from_iter(end(report.id, report.status, Some(report.output())));
    }
    let news = payload["prompt"].as_str().unwrap_or_default();
    let news = news.split_inclusive("</system_notification>");
    let news = news.filter_map(|it| prompt::between(it, "system_notification"));
    news.filter_map(|line| {
        let succeeded = line.ends_with(" has completed successfully.").then_some(0);
        end(shell_id(line), succeeded.or(exit_status(line)), None)
    })
    .collect()
}

fn last_message(payload: &Value) -> Option<String> {
    let path = Path::new(payload["transcript_path"].as_str()?);
    await_flush(path, payload["timestamp"].as_str()?);
    let is_own = |line: &Value| line["agentId"].is_null();
    let is_message = |line: &Value| {
        is_own(line) && (line["type"] == "assistant.message" || line["type"] == "user.message")
    };
    let last = transcript::last_line(path, TRANSCRIPT_TAIL, ".message", is_message)?;
    string_at(&last, "/data/content").filter(|_| last["type"] == "assistant.message")
}

/// Copilot writes its transcript ten times a second, and logs that this hook began.
fn await_flush(transcript: &Path, since: &str) {
    let deadline = Instant::now() + FLUSH_PATIENCE;
    let is_late = |line: &Value| line["timestamp"].as_str().is_some_and(|it| it >= since);
    while transcript.parent().is_some_and(Path::exists)
        && transcript::last_line(transcript, TRANSCRIPT_TAIL, "agentStop", is_late).is_none()
        && Instant::now() < deadline
    {
        thread::sleep(Duration::from_millis(10));
    }
}
