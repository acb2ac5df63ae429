//! Claude Code's payloads and replies.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bstr::ByteSlice;
use serde_json::{Value, json};

use super::input::{
    Action, Background, BackgroundEnd, Exit, Happening, Input, Output, Reply, ToolOutcome, ToolUse,
    TurnEnd, answers_as_text, cwd_of, plan_as_text, string_at,
};
use super::wire::{self, Wire};
use super::{prompt, transcript};
use crate::events::{Ending, Session};
use crate::hosts::claude_code::HOST;
use crate::platform;
use crate::privacy::Redacted;

const COMMAND_PREFIX: &str = "jev-lens:";

const ASKING_TOOLS: [&str; 2] = ["ExitPlanMode", "AskUserQuestion"];
const CUT_MARKS: &[&str] = &[" truncated] ...", "<persisted-output>"];

/// How much of the transcript's end is searched.
const TRANSCRIPT_TAIL: u64 = 1 << 20;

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
        "SessionStart" => Happening::SessionStart {
            mid_work: payload["source"] == "compact",
        },
        "UserPromptSubmit" => {
            let text = field("/prompt").unwrap_or_default();
            // We answer these ourselves, so no turn follows and no stop would end it.
            if text
                .trim_start()
                .strip_prefix('/')
                .and_then(own_command)
                .is_some()
            {
                return Ok(None);
            }
            Happening::Prompt { text }
        }
        "UserPromptExpansion" => match field("/command_name").as_deref().and_then(own_command) {
            Some(name) => Happening::Command {
                name: name.into(),
                arguments: field("/command_args").unwrap_or_default(),
            },
            None => return Ok(None),
        },
        "PreToolUse" => Happening::BeforeTool(tool_use(payload)),
        // It is reported as the command starts, so it says nothing of how that ends.
        "PostToolUse" if payload["tool_name"] == "Monitor" => {
            Happening::AfterTool(tool_use(payload), ToolOutcome::of(Exit::Unknown))
        }
        "PostToolUse"
            if payload["agent_id"].is_null()
                && ASKING_TOOLS.iter().any(|&it| payload["tool_name"] == it) =>
        {
            let outcome = ToolOutcome {
                said: said(payload),
                ..ToolOutcome::of(Exit::Success)
            };
            Happening::AfterTool(tool_use(payload), outcome)
        }
        "PostToolUse" => {
            Happening::AfterTool(tool_use(payload), success(&payload["tool_response"]))
        }
        "PostToolUseFailure" => Happening::AfterTool(tool_use(payload), failure(payload)),
        "Stop" => Happening::TurnEnd(stop(payload)),
        "StopFailure" => Happening::TurnEnd(TurnEnd::new(Ending::Failed)),
        "Interrupt" => Happening::TurnEnd(TurnEnd::new(Ending::Interrupted)),
        "SessionEnd" => Happening::TurnEnd(TurnEnd::new(Ending::SessionEnded)),
        "FileChanged" => Happening::NoticeWanted,
        other => bail!("unknown event `{other}`"),
    };
    let session = session(payload, &happening);
    let reports = prompt::notifications(payload["prompt"].as_str().unwrap_or_default());
    Ok(Some(Input {
        ended: reports.filter_map(background_end).collect(),
        ..Input::new(session, cwd_of(payload), happening)
    }))
}

fn background_end(report: &str) -> Option<BackgroundEnd> {
    let field = |tag| prompt::between(report, tag).unwrap_or_default();
    let status = field("summary")
        .rsplit_once("exit code ")
        .map(|(_, status)| status.trim_end_matches(')').parse());
    let exit = match (field("status"), status) {
        (_, Some(Ok(status))) => Exit::from_status(Some(status)),
        ("completed", _) => Exit::Success,
        ("failed", _) => Exit::Failure(None),
        // It was killed, or is reporting along the way.
        _ => return None,
    };
    Some(BackgroundEnd {
        id: field("task-id").into(),
        exit,
        output: None,
        file: prompt::between(report, "output-file").map(PathBuf::from),
    })
}

pub fn render(payload: &Value, reply: Reply) -> Option<Value> {
    let specific = |mut output: Value| {
        output["hookEventName"] = payload["hook_event_name"].clone();
        json!({ "hookSpecificOutput": output })
    };
    let permission = |decision, reason| {
        specific(json!({ "permissionDecision": decision, "permissionDecisionReason": reason }))
    };
    Some(match reply {
        Reply::Nothing => return None,
        Reply::Tell(line) => json!({ "systemMessage": line }),
        Reply::Inform { agent, person } => {
            let mut output = specific(json!({ "additionalContext": agent }));
            if let Some(line) = person {
                output["systemMessage"] = line.into();
            }
            output
        }
        Reply::Watch(path) => specific(json!({ "watchPaths": [path.to_string_lossy()] })),
        Reply::Ask(reason) => permission("ask", reason),
        Reply::Deny(reason) => permission("deny", reason),
        Reply::Block(reason) | Reply::Answer(reason) => {
            json!({ "decision": "block", "reason": reason })
        }
    })
}

/// The plugin's skills share the prefix, and are ordinary turns.
fn own_command(line: &str) -> Option<&str> {
    let name = line
        .strip_prefix(COMMAND_PREFIX)?
        .split_whitespace()
        .next()?;
    super::commands::NAMES.contains(&name).then_some(name)
}

fn tool_use(payload: &Value) -> ToolUse {
    let name = string_at(payload, "/tool_name").unwrap_or_default();
    let action = match name.as_str() {
        name if HOST.shell_tools.contains(&name) => Action::Shell {
            command: string_at(payload, "/tool_input/command").unwrap_or_default(),
        },
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => {
            let places = [
                "/tool_input/file_path",
                "/tool_input/notebook_path",
                "/tool_response/filePath",
            ];
            Action::Edit {
                paths: places
                    .into_iter()
                    .find_map(|place| string_at(payload, place))
                    .map(PathBuf::from)
                    .into_iter()
                    .collect(),
            }
        }
        name if name.starts_with("mcp__") => Action::Mcp,
        _ => Action::Other,
    };
    ToolUse {
        id: string_at(payload, "/tool_use_id"),
        name,
        action,
        input: payload["tool_input"].clone(),
        permission_mode: string_at(payload, "/permission_mode"),
        by_subagent: payload["agent_id"].is_string(),
    }
}

fn success(response: &Value) -> ToolOutcome {
    let exit = if response["interrupted"] == true {
        Exit::Aborted
    } else if let Some(what) = response["hiddenRunFailure"].as_str() {
        Exit::HiddenFailure {
            tests: what == "tests",
        }
    } else if response["exit_code"].as_i64().is_some_and(|code| code != 0)
        || response["isError"] == true
        || response["success"] == false
    {
        Exit::Failure(response["exit_code"].as_i64())
    } else if [
        "backgroundTaskId",
        "timedOutAfterMs",
        "returnCodeInterpretation",
    ]
    .iter()
    .any(|sign| !response[sign].is_null())
        // Claude Code's own shell never answers so, but an agent that imitates it may.
        || response.is_string()
    {
        Exit::Unknown
    } else {
        Exit::Success
    };
    let changed = response["bashEditDiff"]["changedFiles"]
        .as_array()
        .into_iter()
        .flatten();
    ToolOutcome {
        exit,
        wrote: changed
            .filter_map(Value::as_str)
            .map(PathBuf::from)
            .collect(),
        output: output(response),
        background: string_at(response, "/backgroundTaskId").map(|id| Background {
            id,
            file: string_at(response, "/backgroundOutputPath").map(PathBuf::from),
        }),
        said: None,
    }
}

fn output(response: &Value) -> Option<Output> {
    let whole = response["persistedOutputPath"].as_str();
    if let Some(output) = whole.and_then(|path| Output::in_file(Path::new(path))) {
        return Some(output);
    }
    let mut output = Output::new(response["stdout"].as_str()?, CUT_MARKS);
    output.is_cut |= whole.is_some();
    if let Some(errors) = response["stderr"]
        .as_str()
        .filter(|it| !it.trim().is_empty())
    {
        output.text = format!("{}\n{}", output.text, Output::new(errors, &[]).text);
    }
    Some(output)
}

/// These tools succeed only once the person has approved or answered.
fn said(payload: &Value) -> Option<String> {
    let response = &payload["tool_response"];
    let plan = response["plan"]
        .as_str()
        .or(payload["tool_input"]["plan"].as_str());
    if let Some(plan) = plan.filter(|_| response["awaitingLeaderApproval"] != true) {
        return Some(plan_as_text(plan));
    }
    // Otherwise the host chose for a person who was away.
    let answers = response["answers"]
        .as_object()
        .filter(|_| response["afkTimeoutMs"].is_null())?;
    let answers = answers.iter().map(|(question, answer)| {
        let notes = &response["annotations"][question]["notes"];
        let parts: Vec<&str> = [answer, notes]
            .into_iter()
            .filter_map(Value::as_str)
            .collect();
        (question.as_str(), parts.join(". "))
    });
    answers_as_text(
        answers.chain(string_at(response, "/response").map(|reply| ("Anything else?", reply))),
    )
}

fn failure(payload: &Value) -> ToolOutcome {
    let error = payload["error"]
        .as_str()
        .filter(|_| payload["is_interrupt"] != true);
    let Some(rest) = error.and_then(|error| error.strip_prefix("Exit code")) else {
        return ToolOutcome::of(Exit::Aborted);
    };
    let (status, output) = rest.split_once('\n').unwrap_or((rest, ""));
    ToolOutcome {
        output: Some(Output::new(output, CUT_MARKS)),
        ..ToolOutcome::of(Exit::Failure(status.trim().parse().ok()))
    }
}

fn stop(payload: &Value) -> TurnEnd {
    let turn = string_at(payload, "/transcript_path").zip(string_at(payload, "/prompt_id"));
    let is_other_turn = move || {
        let turn = turn.as_ref();
        turn.is_some_and(|(path, id)| is_more_than_a_shell_command(Path::new(path), id))
    };
    TurnEnd {
        message: string_at(payload, "/last_assistant_message"),
        after_block: payload["stop_hook_active"] == true,
        scheduled_tasks: !payload["session_crons"][0].is_null(),
        may_be_unprompted: Box::new(move || !is_other_turn()),
        ..TurnEnd::new(Ending::Finished).with_background(&payload["background_tasks"], "type")
    }
}

/// Whether the transcript shows that something other than the person's `!command` began the turn,
/// or that the agent used a tool in it. No hook hears of the tools that only read.
fn is_more_than_a_shell_command(transcript: &Path, prompt_id: &str) -> bool {
    let tail = transcript::tail(transcript, TRANSCRIPT_TAIL).unwrap_or_default();
    let lines = tail.lines().filter(|line| line.contains_str(prompt_id));
    let mut lines = lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok());
    lines.any(|line| {
        let text = line["message"]["content"].as_str().unwrap_or_default();
        let is_shell = ["<bash-", "<local-command-caveat>"].map(|tag| text.starts_with(tag));
        line["type"] == "user" && line["promptId"] == prompt_id && !is_shell.contains(&true)
    })
}

/// No payload names the process or the pane. The host's own file on the session does, and is
/// read here because the host deletes it at exit, before a worker could.
fn session(payload: &Value, happening: &Happening) -> Session {
    let id = string_at(payload, "/session_id").unwrap_or_default();
    let pid: Option<u32> = platform::env_var("CLAUDE_PID").and_then(|pid| pid.parse().ok());
    let is_recorded = matches!(
        happening,
        Happening::SessionStart { .. } | Happening::Prompt { .. } | Happening::TurnEnd(_)
    );
    let registered = is_recorded
        .then(|| registered_session(&id, pid))
        .flatten()
        .unwrap_or_default();
    Session {
        host: HOST.id().into(),
        name: string_at(payload, "/session_title")
            .or_else(|| string_at(&registered, "/name"))
            .map(Redacted::from),
        pid: pid.or_else(|| registered["pid"].as_u64()?.try_into().ok()),
        tmux: string_at(&registered, "/tmux").or_else(|| platform::env_var("TMUX_PANE")),
        id,
    }
}

fn registered_session(id: &str, pid: Option<u32>) -> Option<Value> {
    let dir = HOST.config_dir().join("sessions");
    let read = |path: PathBuf| serde_json::from_slice::<Value>(&fs::read(path).ok()?).ok();
    pid.and_then(|pid| read(dir.join(format!("{pid}.json"))))
        .or_else(|| {
            fs::read_dir(&dir)
                .ok()?
                .flatten()
                .filter_map(|entry| read(entry.path()))
                .find(|file| file["sessionId"] == id)
        })
}
