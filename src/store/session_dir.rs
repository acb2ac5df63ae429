//! The little that belongs to a session rather than to a repository.
//!
//! A session may work in several repositories, or start outside any. None of this is history:
//! it is removed when the session ends.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::DataDir;
use crate::events::{Origin, Session, Time};
use crate::privacy::Redacted;
use crate::{platform, text};

const REPO_PREFIX: &str = "repo-";

pub struct SessionDir(PathBuf);

/// The turn under way, for a repository that the agent first touches in the middle of it.
#[derive(Serialize, Deserialize)]
pub struct OpenTurn {
    pub session: Session,
    pub origin: Origin,
    pub text: Option<Redacted>,
    pub began: Time,
}

impl SessionDir {
    pub fn new(data: &DataDir, session_id: &str) -> Self {
        Self(data.sessions().join(text::digest(session_id, 16)))
    }

    pub fn create(&self) -> io::Result<()> {
        platform::create_private_dir(&self.0)
    }

    pub fn remove(&self) -> io::Result<()> {
        if self.0.exists() {
            fs::remove_dir_all(&self.0)
        } else {
            Ok(())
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

    pub fn open_turn(&self) -> Option<OpenTurn> {
        serde_json::from_slice(&fs::read(self.0.join("turn")).ok()?).ok()
    }

    pub fn set_open_turn(&self, turn: Option<&OpenTurn>) -> io::Result<()> {
        let path = self.0.join("turn");
        match turn {
            Some(turn) => self
                .create()
                .and_then(|()| platform::write_private(&path, &serde_json::to_vec(turn)?)),
            None => platform::remove_if_present(&path),
        }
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
                platform::remove_if_present(&session.note(REPO_PREFIX, root))?;
                platform::remove_if_present(&session.told(root))?;
            }
        }
        Ok(())
    }

    /// The file that a host watches for a line to show the person.
    pub fn notice(&self) -> PathBuf {
        self.0.join("notice")
    }
}
