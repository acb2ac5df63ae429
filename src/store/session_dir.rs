//! The little that belongs to a session rather than to a repository.
//!
//! A session may work in several repositories, or start outside any. None of this is history:
//! it is removed when the session ends.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{DataDir, Lock};
use crate::events::{Origin, Session, Time};
use crate::privacy::Redacted;
use crate::{platform, text};

const REPO_PREFIX: &str = "repo-";
const TURN: &str = "turn";
const TASK: &str = "task";
const REST: &str = "rest";
const WORKED: &str = "worked";

pub struct SessionDir(PathBuf);

/// The turn under way, for a repository that the agent first touches in the middle of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct OpenTurn {
    pub session: Session,
    pub origin: Origin,
    pub text: Option<Redacted>,
    pub began: Time,
    #[serde(default)]
    pub asks_to_land: bool,
    /// The working directory at the prompt. A path need not be UTF-8.
    #[serde(default)]
    pub cwd: OsString,
}

impl OpenTurn {
    pub fn typed_in(&self) -> &Path {
        Path::new(&self.cwd)
    }
}

/// The session has had no prompt and no tool call since it started or stopped.
#[derive(Serialize, Deserialize)]
pub struct Rest {
    pub since: Time,
    /// Nothing that may run git was left running.
    pub is_quiet: bool,
}

impl SessionDir {
    pub fn new(data: &DataDir, session_id: &str) -> Self {
        Self(data.sessions().join(text::digest(session_id, 16)))
    }

    pub fn create(&self) -> io::Result<()> {
        platform::create_private_dir(&self.0)
    }

    /// In one step, since two installations may report the session's end at once.
    pub fn remove(&self) -> io::Result<()> {
        let aside = self.0.with_extension(std::process::id().to_string());
        match fs::rename(&self.0, &aside) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            moved => moved.and_then(|()| fs::remove_dir_all(aside)),
        }
    }

    /// Notes that the session works in `root`. Returns whether that is news.
    pub fn add_repo(&self, root: &Path) -> io::Result<bool> {
        let note = self.note(REPO_PREFIX, root);
        if note.exists() {
            return Ok(false);
        }
        self.create()?;
        platform::write_private(&note, platform::path_bytes(root)).map(|()| true)
    }

    pub fn repos(&self) -> Vec<PathBuf> {
        let notes = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let notes =
            notes.filter(|note| note.file_name().to_string_lossy().starts_with(REPO_PREFIX));
        notes
            .filter_map(|note| {
                Some(platform::path_from_bytes(&fs::read(note.path()).ok()?).to_owned())
            })
            .collect()
    }

    /// The session no longer hears of `root`.
    pub fn remove_repo(&self, root: &Path) -> io::Result<()> {
        platform::remove_if_present(&self.note(REPO_PREFIX, root))?;
        platform::remove_if_present(&self.told(root))
    }

    pub fn has_repo(&self, root: &Path) -> bool {
        self.note(REPO_PREFIX, root).exists()
    }

    pub fn open_turn(&self) -> Option<OpenTurn> {
        self.get(TURN)
    }

    pub fn set_open_turn(&self, turn: Option<&OpenTurn>) -> io::Result<()> {
        if let Some(task) = turn.filter(|it| matches!(it.origin, Origin::Typed | Origin::Command)) {
            self.set(TASK, Some(task))?;
        }
        self.set(TURN, turn)
    }

    /// The latest turn that set the agent a task. Those after it carry that on.
    pub fn task(&self) -> Option<OpenTurn> {
        self.get(TASK)
    }

    pub fn rest(&self) -> Option<Rest> {
        self.get(REST)
    }

    pub fn begin_rest(&self, rest: &Rest) -> io::Result<()> {
        self.set(REST, Some(rest))
    }

    /// Notes a prompt or a tool call, which ends the rest.
    pub fn note_work(&self) -> io::Result<()> {
        platform::remove_if_present(&self.0.join(REST))?;
        let open = || platform::open_private(&self.0.join(WORKED));
        let file = open().or_else(|_| self.create().and_then(|()| open()))?;
        file.set_modified(SystemTime::now())
    }

    pub fn last_work(&self) -> Option<Time> {
        platform::modified_ms(&self.0.join(WORKED)).map(Time)
    }

    /// What one hook has left under `name` for a later one.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.0.join(name)).ok()?).ok()
    }

    pub fn set<T: Serialize>(&self, name: &str, value: Option<&T>) -> io::Result<()> {
        let path = self.0.join(name);
        match value {
            Some(value) => self
                .create()
                .and_then(|()| platform::write_derived(&path, &serde_json::to_vec(value)?)),
            None => platform::remove_if_present(&path),
        }
    }

    /// The names that start with `prefix`.
    pub fn names(&self, prefix: &str) -> Vec<String> {
        let notes = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let names = notes.filter_map(|note| note.file_name().into_string().ok());
        names.filter(|name| name.starts_with(prefix)).collect()
    }

    /// Held while a hook brings the turn into a checkout, since tool calls run side by side.
    pub fn entry_lock(&self, patience: Duration) -> io::Result<Option<Lock>> {
        self.create()?;
        Lock::within(&self.0.join("entering.lock"), patience)
    }

    /// The file in which each hook notes that it fired.
    pub fn firings(&self) -> PathBuf {
        self.0.join("firings")
    }

    /// Shared by the workers of `root` that are waiting for the host's stop hooks.
    pub fn stop_hooks_lock(&self, root: &Path) -> PathBuf {
        self.note("stop-hooks-", root)
    }

    /// Whether the session is under way: its folder is removed when its host reports the end.
    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    /// Notes which verdict of `root` the session was last told of.
    pub(super) fn told(&self, root: &Path) -> PathBuf {
        self.note("told-", root)
    }

    fn note(&self, prefix: &str, root: &Path) -> PathBuf {
        self.0.join(format!(
            "{prefix}{}",
            text::digest(platform::path_bytes(root), 16)
        ))
    }

    /// Forgets `root` in every session. One that works elsewhere too keeps its folder, to hear of its next stop.
    pub fn forget_repo(data: &DataDir, root: &Path) -> io::Result<()> {
        for entry in fs::read_dir(data.sessions()).into_iter().flatten() {
            let session = Self(entry?.path());
            if session.repos() == [root] {
                session.remove()?;
            } else if session.0.is_dir() {
                if session.has_repo(root) {
                    platform::remove_if_present(&session.0.join(TASK))?;
                }
                session.remove_repo(root)?;
            }
        }
        Ok(())
    }

    /// The file that a host watches for a line to show the person.
    pub fn notice(&self) -> PathBuf {
        self.0.join("notice")
    }
}
