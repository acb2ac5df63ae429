//! One tool call: where it works, what it does to a remote, and whether it outlasts its report.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::input::{Action, ToolOutcome, ToolUse};
use super::record::{locate, log};
use super::{Hook, background, checks};
use crate::events::{RemoteAct, Time};
use crate::gate::{self, Place};
use crate::platform::processes::Process;
use crate::shell::arguments::words_of;
use crate::shell::{Joint, Script, is_among, remote};
use crate::{git, platform, text};

pub const NOTE_PREFIX: &str = "call-";

/// Each costs a snapshot.
const MAX_CHECKOUTS: usize = 32;

/// An MCP tool with one of these in its name may change the paths that it is given.
const WRITING_VERBS: &str = "write edit create update replace insert append move rename delete \
                             remove apply patch commit add checkout reset";

/// What a later hook has to know of a shell command that has begun.
#[derive(Serialize, Deserialize)]
pub struct Started {
    pub id: Option<String>,
    pub at: Time,
    /// When the host reported its end.
    pub returned: Option<Time>,
    /// A host may report the directory that the command has moved to.
    cwd: OsString,
    /// Until a journal has it.
    pub remote: Option<RemoteAct>,
    /// It starts something that is not waited for, and that the host will not list at a stop.
    pub detaches: bool,
    pub leaves_git_alone: bool,
    /// What it had running at a stop.
    pub processes: Option<Vec<Process>>,
}

pub struct Call<'a> {
    tool: &'a ToolUse,
    script: Option<Script>,
    /// Where it began.
    pub cwd: PathBuf,
}

impl<'a> Call<'a> {
    pub fn before(hook: &Hook<'_>, tool: &'a ToolUse) -> Self {
        let script = match &tool.action {
            Action::Shell { command } => Some(Script::parse(command)),
            _ => None,
        };
        let cwd = hook.cwd.clone();
        Self { tool, script, cwd }
    }

    /// Notes its end too.
    pub fn after(hook: &Hook<'_>, tool: &'a ToolUse, outcome: &ToolOutcome) -> Self {
        let mut call = Self::before(hook, tool);
        let name = call.note_name();
        if let Some(mut started) = hook.dir.get::<Started>(&name) {
            call.cwd = started.cwd.clone().into();
            (started.returned, started.remote) = (Some(Time::now()), None);
            started.detaches |= outcome.background.is_some() && !hook.host.lists_background;
            log(hook.dir.set(&name, started.detaches.then_some(&started)));
        }
        call
    }

    /// Most commands leave a later hook nothing to know, and get no note.
    pub fn note_start(&self, hook: &Hook<'_>) -> io::Result<()> {
        let (remote, mut detaches, mut moves) = (self.remote(), false, false);
        for step in self.script.iter().flat_map(Script::every_step) {
            let mut wrappers = step.wrappers.iter().filter_map(|words| words.first());
            detaches |= step.then == Joint::Background
                || wrappers.any(|it| is_among(it.file_name(), "setsid coproc"));
            moves |= is_among(step.program(), "cd pushd popd");
        }
        let may_go_unreported = self.script.is_some() && !hook.host.lists_background;
        if !(remote.is_some() || detaches || moves || may_go_unreported) {
            return Ok(());
        }
        let started = Started {
            id: self.tool.id.clone().filter(|_| self.script.is_some()),
            at: Time::now(),
            returned: None,
            cwd: self.cwd.clone().into(),
            remote,
            detaches,
            leaves_git_alone: self
                .script
                .as_ref()
                .is_some_and(background::leaves_git_alone),
            processes: None,
        };
        hook.dir.set(&self.note_name(), Some(&started))
    }

    pub fn remote(&self) -> Option<RemoteAct> {
        match &self.tool.action {
            Action::Mcp => remote::of_tool(&self.tool.name),
            _ => remote::of_script(self.script.as_ref()?),
        }
    }

    /// The roots of the checkouts that it may change.
    pub fn checkouts(&self, hook: &Hook<'_>) -> BTreeSet<PathBuf> {
        let home = hook.store.as_ref().map(|store| store.root.clone());
        let root_of = |file: &Path| Some(locate(&self.cwd.join(file))?.0);
        let mut roots: BTreeSet<PathBuf> = match (&self.script, &self.tool.action) {
            (Some(script), _) => {
                let folders = gate::folders_reached(script, &self.place(hook));
                if folders.is_empty() {
                    return BTreeSet::new();
                }
                let elsewhere = folders.iter().filter(|it| **it != hook.cwd);
                let roots = elsewhere.filter_map(|folder| git::discover(folder));
                // Every cache and temporary folder lies within a repository of dotfiles.
                roots.filter(|root| *root != platform::home()).collect()
            }
            (_, Action::Edit { paths }) => paths.iter().filter_map(|it| root_of(it)).collect(),
            (_, Action::Mcp) if self.is_named_a_writer() => {
                let values = self.tool.input.as_object().into_iter().flatten();
                let paths = values.filter_map(|(_, value)| value.as_str().map(Path::new));
                let paths =
                    paths.filter(|path| path.is_absolute() && path.as_os_str().len() < 4096);
                paths
                    .filter_map(|it| git::discover(it).or_else(|| root_of(it)))
                    .collect()
            }
            _ => BTreeSet::new(),
        };
        if roots.len() > MAX_CHECKOUTS {
            tracing::error!(
                "a tool call reaches {} checkouts, and only {MAX_CHECKOUTS} are judged",
                roots.len()
            );
            roots = roots.into_iter().take(MAX_CHECKOUTS).collect();
        }
        roots.extend(home);
        roots
    }

    /// The files under `root` that a command's text says it writes.
    pub fn files_written(&self, hook: &Hook<'_>, root: &Path) -> Vec<PathBuf> {
        let Some(script) = &self.script else {
            return Vec::new();
        };
        let place = Place::new(&self.cwd, Some(root), &hook.settings.data_dir);
        let mut files = gate::written_files(script, &place);
        // The ledger has named those in the checkout of the working directory.
        let home = hook.store.as_ref().map(|store| &store.root);
        files.retain(|file| {
            home.is_none_or(|home| !platform::real_location(file).starts_with(home))
        });
        files
    }

    fn place(&self, hook: &Hook<'_>) -> Place {
        Place {
            cwd: self.cwd.clone(),
            ..checks::place(hook)
        }
    }

    fn is_named_a_writer(&self) -> bool {
        let words = words_of(&self.tool.name);
        words.iter().any(|word| is_among(word, WRITING_VERBS))
    }

    fn note_name(&self) -> String {
        let key = match (&self.tool.id, &self.tool.action) {
            (Some(id), _) => id,
            (None, Action::Shell { command }) => command,
            (None, _) => &self.tool.name,
        };
        NOTE_PREFIX.to_owned() + &text::digest(key, 16)
    }
}
