//! A repository's data directory: its locks, its spool, the files that the folds make, and expiry.

pub mod decisions_log;
pub mod diagnostics;
pub mod expiry;
mod export;
pub mod gap;
mod layout;
mod lock;
mod locked;
mod looks;
mod moved;
pub mod notices;
mod on_disk;
mod session_dir;
mod shared_dir;
pub mod spool;
mod view;
mod workers;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

pub use self::export::export;
pub use self::layout::{DataDir, RepoDir};
pub use self::lock::Lock;
pub use self::locked::Locked;
pub use self::on_disk::{Glance, Setback};
use self::on_disk::{Headline, OnDisk};
pub use self::session_dir::{OpenTurn, Rest, SessionDir};
pub use self::shared_dir::SharedDir;
pub use self::view::View;
use crate::events::{Batch, Event, Journal, JournalError, Level};
use crate::git::Repo;
use crate::platform;
use crate::projections::{State, Verdict};

/// How long a command or a worker waits for the journal.
const PATIENCE: Duration = Duration::from_secs(30);

/// A hook is in the agent's way, so it leaves slow writing to a worker.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Caller {
    Hook,
    Command,
}

/// One repository's journal and projections.
#[derive(Clone, Debug)]
pub struct Store {
    pub root: PathBuf,
    pub data: DataDir,
    pub dir: RepoDir,
}

impl Store {
    /// The store of the work tree at `root`, which follows it here if that folder has moved.
    pub fn new(data_dir: &Path, root: &Path) -> Self {
        let data = DataDir(data_dir.to_owned());
        let store = Self {
            root: root.to_owned(),
            dir: data.repo(root),
            data,
        };
        if let Err(error) = moved::follow(&store) {
            tracing::error!("cannot move the store of {}: {error:#}", root.display());
        }
        store
    }

    /// The store in `dir`, whose journal knows the repository. `None` if it has no journal.
    pub fn at(data: &DataDir, dir: &RepoDir) -> Result<Option<Self>> {
        if !dir.journal().exists() {
            return Ok(None);
        }
        let first = dir.open_journal()?.record(1)?;
        Ok(match first.map(|record| record.event) {
            Some(Event::Opened(opened)) => Some(Self {
                root: moved::Folder::recorded(dir).map_or(opened.root.into(), |it| it.root()),
                data: data.clone(),
                dir: dir.clone(),
            }),
            _ => None,
        })
    }

    pub fn exists(&self) -> bool {
        self.dir.journal().exists() || self.dir.state().exists() || self.dir.spool().exists()
    }

    /// Removes a green `verdict.json`, for when a later stop cannot be recorded. Removing a file
    /// works even on a full disk.
    pub fn withdraw_green(&self) {
        if Headline::read(&self.dir).is_some_and(|verdict| verdict.look.verdict == Level::Ok) {
            let _ = std::fs::remove_file(self.dir.verdict());
        }
    }

    pub fn create_dir(&self) -> Result<()> {
        platform::create_private_dir(&self.dir.0).with_context(|| {
            format!(
                "cannot create {}; set JEV_LENS_DIR to a writable directory",
                self.dir.0.display()
            )
        })
    }

    /// Hold the result briefly: every hook waits for it.
    pub fn lock(&self) -> Result<Locked<'_>> {
        self.lock_as(Caller::Command, PATIENCE)?
            .with_context(|| self.dir.is_held())
    }

    /// For a hook: `None` if others keep the lock for all of `patience`.
    pub fn lock_within(&self, patience: Duration) -> Result<Option<Locked<'_>>> {
        self.lock_as(Caller::Hook, patience)
    }

    fn lock_as(&self, caller: Caller, patience: Duration) -> Result<Option<Locked<'_>>> {
        self.create_dir()?;
        let lock = Lock::within(&self.dir.journal_lock(), patience)?;
        lock.map(|lock| Locked::open(self, lock, caller))
            .transpose()
    }

    /// The journal as it is now. It waits for the lock only if something must be taken in first.
    pub fn read(&self) -> Result<View> {
        self.read_as(Caller::Command, PATIENCE)?
            .with_context(|| self.dir.is_held())
    }

    /// As [`Self::read`], for a hook, which must not use the last run.
    pub fn read_within(&self, patience: Duration) -> Result<Option<View>> {
        self.read_as(Caller::Hook, patience)
    }

    fn read_as(&self, caller: Caller, patience: Duration) -> Result<Option<View>> {
        let (on_disk, is_command) = (OnDisk::read(&self.dir.state()), caller == Caller::Command);
        // Before the journal is read, since a writer may take these in meanwhile.
        let nothing_waits =
            spool::waiting(&self.dir.spool()).is_empty() && gap::flags(&self.dir).is_empty();
        let view =
            Journal::open(&self.dir.journal()).and_then(|journal| View::open(journal, is_command));
        let is_whole = |view: &View| {
            nothing_waits && view.state.seq > 0 && on_disk.new_review(&view.state).is_none()
        };
        let view = view.ok().filter(is_whole);
        let is_projected = |view: &View| {
            on_disk.seq == Some(view.state.seq)
                && !view.needs_checkpoint()
                && locked::shows_verdict(on_disk.verdict, &view.state, &self.dir)
        };
        let patience = match &view {
            Some(seen) if !is_command || is_projected(seen) => return Ok(view),
            // The files lag. If the lock is taken, its holder is about to mend that.
            Some(_) => Duration::ZERO,
            None => patience,
        };
        let Some(locked) = self.lock_as(caller, patience)? else {
            return Ok(view);
        };
        if is_command {
            locked.last_run()?;
        }
        Ok(Some(locked.into_view()))
    }

    /// The user's repository, with our own objects beside it.
    pub fn repo(&self) -> Result<Repo> {
        self.create_dir()?;
        Repo::open(&self.root, &self.dir.objects())
    }

    /// The verdict that awaits review, as last recorded.
    pub fn pending_verdict(&self) -> Result<Option<Verdict>> {
        if !self.exists() {
            return Ok(None);
        }
        Ok(self.read()?.pending_verdict()?)
    }

    /// For whoever must not start a journal, and can do without what it says.
    pub fn state_if_any(&self) -> State {
        let state = self.exists().then(|| self.state().ok());
        state.flatten().unwrap_or_default()
    }

    pub fn state(&self) -> Result<State> {
        Ok(self.read()?.state)
    }

    pub fn append(&self, batch: &Batch) -> Result<State> {
        let mut locked = self.lock()?;
        locked.append(batch)?;
        Ok(locked.into_view().state)
    }

    /// The journal for long reads, which need no lock.
    pub fn reader(&self) -> Result<Journal> {
        Ok(self.read()?.journal)
    }

    /// Sets the journal aside if `error` says that it is damaged, so that the next writer
    /// starts a new one and tells the person. Returns whether it did.
    pub fn recover_from(&self, error: &anyhow::Error) -> bool {
        let damaged = error
            .chain()
            .any(|cause| matches!(cause.downcast_ref(), Some(JournalError::Damaged(_))));
        damaged
            && Lock::within(&self.dir.journal_lock(), Duration::from_secs(1))
                .is_ok_and(|lock| lock.is_some() && Journal::set_aside(&self.dir.journal()).is_ok())
    }
}

impl RepoDir {
    /// For reading events alone. It takes the lock only to migrate.
    pub fn open_journal(&self) -> Result<Journal> {
        let path = self.journal();
        let journal = match Journal::open(&path) {
            Err(JournalError::Older) => {
                let _lock = Lock::within(&self.journal_lock(), PATIENCE)?
                    .with_context(|| self.is_held())?;
                Journal::open_to_write(&path)
            }
            journal => journal,
        };
        journal.with_context(|| format!("cannot read {}", path.display()))
    }

    fn is_held(&self) -> String {
        format!("another process holds {}", self.journal_lock().display())
    }
}
