//! What a hook was told and what it answers, in terms that belong to no host.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde_json::Value;

use crate::events::{Ending, Session};
use crate::text;

pub struct Input {
    pub session: Session,
    pub cwd: PathBuf,
    pub happening: Happening,
    /// The background commands whose end it reports besides.
    pub ended: Vec<BackgroundEnd>,
    /// The subagent that it comes from, if the host's stops do not list those that work on.
    pub subagent: Option<Subagent>,
}

impl Input {
    pub fn new(session: Session, cwd: PathBuf, happening: Happening) -> Self {
        Self {
            session,
            cwd,
            happening,
            ended: Vec::new(),
            subagent: None,
        }
    }
}

pub struct Subagent {
    pub id: String,
    /// The session that it works for.
    pub parent: String,
    pub is_working: bool,
}

pub enum Happening {
    /// With `mid_work`, the agent may have changed files already.
    SessionStart {
        mid_work: bool,
    },
    /// As the host gave it, which may not be what a person typed.
    Prompt {
        text: String,
    },
    BeforeTool(ToolUse),
    AfterTool(ToolUse, ToolOutcome),
    /// A message of the agent's, from a host that does not give it with the turn's end.
    Said(String),
    TurnEnd(TurnEnd),
    /// The person typed one of our slash commands.
    Command {
        name: String,
        arguments: String,
    },
    /// The host is ready to show the person a line.
    NoticeWanted,
    /// A subagent was given its task, which is no prompt of the person's.
    Delegated,
}

pub struct ToolUse {
    /// The same before and after the call.
    pub id: Option<String>,
    pub name: String,
    pub action: Action,
    /// Not redacted.
    pub input: Value,
    /// In the host's words, such as `auto` or `bypassPermissions`.
    pub permission_mode: Option<String>,
    pub by_subagent: bool,
}

impl ToolUse {
    /// For a host that gives a call no id. A command is then known by its text.
    pub fn without_id(name: String, action: Action, input: &Value) -> Self {
        Self {
            id: match &action {
                Action::Shell { command } => Some(text::digest(command, 16)),
                _ => None,
            },
            name,
            action,
            input: input.clone(),
            permission_mode: None,
            by_subagent: false,
        }
    }
}

pub enum Action {
    Shell {
        command: String,
    },
    /// The paths are absolute, or relative to the working directory.
    Edit {
        paths: Vec<PathBuf>,
    },
    Mcp,
    Other,
}

pub struct ToolOutcome {
    pub exit: Exit,
    /// Files that the host says a shell command wrote.
    pub wrote: Vec<PathBuf>,
    /// What a shell command printed. Not redacted.
    pub output: Option<Output>,
    /// A shell command that goes on in the background.
    pub background: Option<Background>,
    /// A plan that the person approved, or their answers to the agent's questions. Not redacted.
    pub said: Option<String>,
}

pub struct Output {
    pub text: String,
    /// Some of it is missing, perhaps at its end.
    pub is_cut: bool,
}

impl Output {
    /// Only this much of the end is read.
    pub const MAX_BYTES: usize = 128 << 10;

    /// `cut_marks` are what the host writes where it leaves something out.
    pub fn new(text: &str, cut_marks: &[&str]) -> Self {
        let end = &text[text.ceil_char_boundary(text.len().saturating_sub(Self::MAX_BYTES))..];
        let end = end
            .rsplit_once(super::long_output::GAP)
            .map_or(end, |(_, end)| end);
        Self {
            is_cut: end.len() < text.len()
                || cut_marks
                    .iter()
                    .any(|mark| end.as_bytes().contains_str(mark)),
            text: end.to_owned(),
        }
    }

    pub fn in_file(path: &Path) -> Option<Self> {
        let end = super::transcript::tail(path, Self::MAX_BYTES as u64 + 1)?;
        Some(Self::new(&String::from_utf8_lossy(&end), &[]))
    }
}

pub struct Background {
    pub id: String,
    /// Where its output goes.
    pub file: Option<PathBuf>,
}

pub struct BackgroundEnd {
    /// As in [`Background`].
    pub id: String,
    pub exit: Exit,
    /// Not redacted.
    pub output: Option<Output>,
    /// Where its output went.
    pub file: Option<PathBuf>,
}

/// A plan that the person approved, as a part of the task.
pub fn plan_as_text(plan: &str) -> String {
    format!("The approved plan:\n{plan}")
}

/// Questions, each with the person's answer, as a part of the task.
pub fn answers_as_text<'a>(pairs: impl Iterator<Item = (&'a str, String)>) -> Option<String> {
    let answered = pairs.filter(|(_, answer)| !answer.trim().is_empty());
    let lines: Vec<String> = answered
        .map(|(question, answer)| format!("Question: {question}\nAnswer: {answer}"))
        .collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

impl ToolOutcome {
    pub fn of(exit: Exit) -> Self {
        Self {
            exit,
            wrote: Vec::new(),
            output: None,
            background: None,
            said: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success,
    /// It ran and failed, with this status if that is known.
    Failure(Option<i64>),
    /// Its status was zero, but the host saw a failure in the output: of tests, or of something else.
    HiddenFailure {
        tests: bool,
    },
    /// It is still running, it timed out, or the host does not say.
    Unknown,
    /// It was interrupted or never started, which says nothing about the code.
    Aborted,
}

impl Exit {
    pub fn from_status(status: Option<i64>) -> Self {
        match status {
            Some(0) => Self::Success,
            Some(_) => Self::Failure(status),
            None => Self::Unknown,
        }
    }
}

pub struct TurnEnd {
    pub ending: Ending,
    /// Not redacted.
    pub message: Option<String>,
    /// A stop hook has blocked this turn once already, or the host lets none do so.
    pub after_block: bool,
    pub background_tasks: bool,
    pub scheduled_tasks: bool,
    /// The commands of the background tasks, if every one of those is a shell.
    pub background_shells: Option<Vec<String>>,
    /// Whether the host's own record shows the end of the tool call with this id.
    pub has_ended: Box<dyn Fn(&str) -> bool>,
    /// Whether the host may be reporting no more than a shell command of the person's.
    pub may_be_unprompted: Box<dyn Fn() -> bool>,
}

impl TurnEnd {
    pub fn new(ending: Ending) -> Self {
        Self {
            ending,
            message: None,
            after_block: false,
            background_tasks: false,
            scheduled_tasks: false,
            background_shells: None,
            has_ended: Box::new(|_| false),
            may_be_unprompted: Box::new(|| false),
        }
    }

    /// With the host's list of background `tasks`, each of which has its kind under `kind_key`.
    pub fn with_background(self, tasks: &Value, kind_key: &str) -> Self {
        let tasks = tasks.as_array().map_or(&[][..], Vec::as_slice);
        let command =
            |task: &Value| string_at(task, "/command").filter(|_| task[kind_key] == "shell");
        Self {
            background_tasks: !tasks.is_empty(),
            background_shells: tasks.iter().map(command).collect(),
            ..self
        }
    }
}

/// There is no way to say "allow": silence leaves every decision to the host.
#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    Nothing,
    /// A line for the person alone.
    Tell(String),
    /// Text for the agent, and perhaps a line that tells the person so.
    Inform {
        agent: String,
        person: Option<String>,
    },
    /// Call again with [`Happening::NoticeWanted`] when this file changes.
    Watch(PathBuf),
    /// Have the person confirm the tool call.
    Ask(String),
    /// Refuse the tool call, and tell the agent why.
    Deny(String),
    /// Keep the agent from stopping, and tell it why.
    Block(String),
    /// The output of a slash command, for the person alone.
    Answer(String),
}

/// The working directory that a payload names.
pub fn cwd_of(payload: &Value) -> PathBuf {
    string_at(payload, "/cwd").map_or(".".into(), PathBuf::from)
}

/// The string at `pointer` in a payload, unless it is empty.
pub fn string_at(payload: &Value, pointer: &str) -> Option<String> {
    payload
        .pointer(pointer)?
        .as_str()
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
}
