//! The coding agents that call jev-lens. Each has one *row* of facts, which everything else asks.
//!
//! A host's other two parts are its wire module in `hooks` and its module in `setup::hosts`.

pub mod claude_code;
pub mod codex;
pub mod copilot;
pub mod cursor;
pub mod gemini;
pub mod opencode;
pub mod pi;
mod run;
mod version;

use std::ops::Deref;
use std::path::PathBuf;
use std::{fmt, io};

use clap::builder::PossibleValue;
use serde_json::Value;

pub use self::run::Run;
pub use self::version::Version;
use crate::platform;

#[derive(Clone, Copy)]
pub struct Host(&'static Row);

pub struct Row {
    id: &'static str,
    name: &'static str,
    pub program: &'static str,
    /// The first release that runs our hooks, if some release is known not to.
    pub least_version: Option<Version>,
    /// Whether it sent a hook's payload. A nested agent inherits variables, so they prove little.
    sent: fn(&Value) -> bool,
    /// Whether other agents run the hooks that are installed for it, with payloads of their own.
    shares_hooks: bool,

    /// Variables that are set in its agent's shell, and never in a person's.
    pub shell_signs: &'static [&'static str],
    /// The tools that run a command line.
    pub shell_tools: &'static [&'static str],
    /// The variable that names the directory it was started in.
    project_variable: Option<&'static str>,

    /// The variable that moves the user's configuration, and where that is otherwise.
    config: (&'static str, fn() -> PathBuf),
    /// Its configuration in a repository.
    pub project_folder: &'static str,
    /// What is in the user's configuration once the host has been used.
    pub sign_of_use: &'static str,
    /// Parts of the paths at which it keeps hooks and plugins. Any change there may remove ours.
    pub registries: &'static [&'static str],
    /// The names of its settings files, weakest first, which hold much else beside our entries.
    pub settings_files: &'static [&'static str],
    /// Its agent's standing instructions, in a repository.
    pub guidance_files: &'static [&'static str],
    /// The same, under the home directory.
    pub home_guidance_files: &'static [&'static str],

    asks: Asks,
    /// Whether it can show the person a line while it is idle.
    pub shows_notices: bool,
    /// Whether a hook can send the agent back to work at a stop.
    pub can_block: bool,
    /// Whether the reason for that then arrives as if the person had typed it.
    pub echoes_blocks: bool,
    /// Whether a hook can add text for the agent to a prompt.
    pub can_inform: bool,
    /// Whether a stop names the agent's commands that are still running.
    pub lists_background: bool,
    /// Whether it starts every hook as the leader of a process session, and no server so.
    pub hooks_lead_sessions: bool,

    /// Variables that would tie a program that we start to the session whose hook started us.
    pub session_variables: &'static [&'static str],
    /// Variables that say where its model is, and that it keeps from hooks. None may hold a key.
    pub route_variables: &'static [&'static str],
    /// Variables whose key it would bill in place of the person's login.
    pub billing_variables: &'static [&'static str],
    /// Whether, given how it failed without them, the person has plainly set it up to use one.
    pub is_set_up_for_key: fn(&str) -> bool,
    /// Has its model answer a prompt, if it is known how to take all its tools away.
    pub answer: Option<fn(&Run<'_>) -> io::Result<String>>,
}

/// Whether a hook can have the person confirm a tool call.
#[derive(PartialEq, Eq)]
enum Asks {
    Never,
    /// The host may approve the question without showing it.
    Sometimes,
    Always,
}

const UNKNOWN: Row = Row {
    id: "unknown",
    name: "an unknown agent",
    program: "",
    least_version: None,
    sent: |_| false,
    shares_hooks: false,
    shell_signs: &[],
    shell_tools: &[],
    project_variable: None,
    config: ("", PathBuf::new),
    project_folder: "",
    sign_of_use: "",
    registries: &[],
    settings_files: &[],
    guidance_files: &[],
    home_guidance_files: &[],
    asks: Asks::Never,
    shows_notices: false,
    can_block: false,
    echoes_blocks: false,
    can_inform: false,
    lists_background: false,
    hooks_lead_sessions: false,
    session_variables: &[],
    route_variables: &[],
    billing_variables: &[],
    is_set_up_for_key: |_| false,
    answer: None,
};

impl Host {
    pub const ALL: &'static [Self] = &[
        claude_code::HOST,
        codex::HOST,
        opencode::HOST,
        copilot::HOST,
        gemini::HOST,
        pi::HOST,
        cursor::HOST,
    ];

    /// Stands for any other agent that runs our hooks, as several load Claude Code's plugins.
    pub const UNKNOWN: Self = Self(&UNKNOWN);

    /// Stands for whatever `jev-lens run` runs.
    pub const WRAPPED: Self = Self(&Row {
        id: "run",
        name: "a command under `jev-lens run`",
        shell_signs: &["JEV_LENS_RUN"],
        ..UNKNOWN
    });

    /// The host that a session names, if this release knows it.
    pub fn named(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|host| host.id == id)
    }

    /// The host that sent a hook's payload.
    pub fn of(payload: &Value) -> Self {
        let sender = Self::ALL.iter().find(|host| (host.sent)(payload));
        sender.copied().unwrap_or(Self::UNKNOWN)
    }

    /// Who sent `payload` to a hook that was installed for this host.
    pub fn or_its_guest(self, payload: &Value) -> Self {
        match self.shares_hooks && !(self.sent)(payload) {
            true => Self::UNKNOWN,
            false => self,
        }
    }

    /// The hosts whose model can be asked.
    pub fn that_answer() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|it| it.answer.is_some())
    }

    /// Its name in the journal and on the command line.
    pub fn id(self) -> &'static str {
        self.0.id
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Whether `tool`, as a payload names it, runs a command line.
    pub fn is_shell(self, tool: &Value) -> bool {
        self.shell_tools.iter().any(|&it| *tool == it)
    }

    /// Whether a hook can have the person confirm a tool call.
    pub fn can_ask(self) -> bool {
        self.asks != Asks::Never
    }

    /// Whether such a question is sure to reach the person.
    pub fn always_asks(self) -> bool {
        self.asks == Asks::Always
    }

    /// The user's configuration. Links in a variable are resolved, as Codex records them so.
    pub fn config_dir(self) -> PathBuf {
        let (variable, default) = self.config;
        let moved = platform::env_var(variable).and_then(|dir| std::path::absolute(dir).ok());
        moved.map_or_else(default, |dir| {
            dir.canonicalize()
                .unwrap_or_else(|_| platform::real_location(&dir))
        })
    }
}

impl Deref for Host {
    type Target = Row;

    fn deref(&self) -> &Row {
        self.0
    }
}

impl PartialEq for Host {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Host {}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.id)
    }
}

impl clap::ValueEnum for Host {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.id))
    }
}

/// One list of every row, joined.
pub fn every(list: fn(&Row) -> &'static [&'static str]) -> impl Iterator<Item = &'static str> {
    let hosts = Host::ALL.iter().chain([&Host::WRAPPED]);
    hosts.flat_map(move |host| list(host)).copied()
}

/// The names of the hosts that we know, for a message.
pub fn names() -> String {
    let names: Vec<_> = Host::ALL.iter().map(|host| host.name).collect();
    names.join(", ")
}

/// The directory that the host was started in, if it says.
pub fn project_dir() -> Option<PathBuf> {
    let mut variables = Host::ALL.iter().filter_map(|host| host.project_variable);
    variables.find_map(platform::env_var).map(PathBuf::from)
}
