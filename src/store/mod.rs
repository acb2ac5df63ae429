//! The one way to append: under the lock, with the projections brought up to date.
//!
//! Events are committed first and `state.json` is written last, holding the number of the newest
//! event. A writer that dies in between leaves a gap that the next one sees and closes.

pub mod decisions_log;
pub mod diagnostics;
pub mod expiry;
mod export;
mod layout;
mod lock;
mod on_disk;
mod session_dir;
pub mod spool;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

pub use self::export::export;
pub use self::layout::{DataDir, RepoDir};
pub use self::lock::Lock;
use self::on_disk::OnDisk;
pub use self::on_disk::is_judging;
pub use self::session_dir::{OpenTurn, SessionDir};
use crate::events::{
    Batch, Event, Journal, JournalError, Level, Note, Opened, Record, Reviewed, Run, Seq, TextRef,
    Time,
};
use crate::git::Repo;
use crate::platform;
use crate::privacy::Redacted;
use crate::projections::{FOLD, State, Verdict, compose, decisions, outcome, state_file};

/// How long a command or a worker waits for the journal.
const PATIENCE: Duration = Duration::from_secs(30);

/// A hook folds at most this many events beyond the checkpoint.
const CHECKPOINT_EVERY: Seq = 32;

/// One repository's journal and projections.
#[derive(Clone, Debug)]
pub struct Store {
    pub root: PathBuf,
    pub data: DataDir,
    pub dir: RepoDir,
}

impl Store {
    pub fn new(data_dir: &Path, root: &Path) -> Self {
        let data = DataDir(data_dir.to_owned());
        Self {
            root: root.to_owned(),
            dir: data.repo(root),
            data,
        }
    }

    pub fn exists(&self) -> bool {
        self.dir.journal().exists() || self.dir.state().exists() || self.dir.spool().exists()
    }

    /// The baseline as `state.json` has it, for a caller that cannot wait for the lock.
    pub fn projected_baseline(&self) -> Option<crate::git::Oid> {
        OnDisk::read(&self.dir.state()).baseline
    }

    /// Removes a green `verdict.json`, for when a later stop cannot be recorded. Removing a file
    /// works even on a full disk.
    pub fn withdraw_green(&self) {
        let path = self.dir.verdict();
        let on_disk = std::fs::read(&path)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Verdict>(&bytes).ok());
        if on_disk.is_some_and(|verdict| verdict.look.verdict == Level::Ok) {
            let _ = std::fs::remove_file(path);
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
        self.lock_within(PATIENCE)?.with_context(|| {
            format!(
                "another process holds {}",
                self.dir.journal_lock().display()
            )
        })
    }

    /// The journal, with spooled events and an editor's review taken in.
    pub fn lock_within(&self, patience: Duration) -> Result<Option<Locked<'_>>> {
        self.create_dir()?;
        let Some(lock) = Lock::within(&self.dir.journal_lock(), patience)? else {
            return Ok(None);
        };
        let on_disk = OnDisk::read(&self.dir.state());
        let (folded, loss) = match Folded::open(&self.dir, &on_disk) {
            Err(JournalError::Damaged(_)) => {
                let aside = Journal::set_aside(&self.dir.journal())?;
                let loss = format!(
                    "The journal was damaged and is kept as {}.",
                    aside.display()
                );
                (Folded::open(&self.dir, &on_disk)?, Some(loss))
            }
            Ok(folded) if folded.state.seq == 0 && on_disk.seq.is_some() => {
                (folded, Some("The journal was missing or empty.".into()))
            }
            folded => (folded?, None),
        };
        let Folded {
            journal,
            state,
            checkpoint,
            lines,
        } = folded;
        let projected = on_disk
            .seq
            .filter(|&seq| seq <= state.seq && loss.is_none());
        let mut locked = Locked {
            store: self,
            journal,
            state,
            checkpoint,
            lines,
            projected,
            _lock: lock,
        };

        if locked.state.seq == 0 {
            let mut batch = Batch::of(Opened {
                root: self.root.to_string_lossy().into_owned(),
            });
            if let Some(loss) = loss {
                let text = format!("{loss} A new one was begun, so earlier turns are forgotten.");
                batch.push(Note {
                    text: text.into(),
                    forbids_green: true,
                    last_baseline: on_disk.baseline.clone(),
                });
            }
            locked.commit(&batch, None)?;
        }
        locked.import_review(&on_disk)?;
        locked.take_in_spool()?;
        locked.project()?;
        Ok(Some(locked))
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
        Ok(self.lock()?.verdict()?.filter(|verdict| !verdict.reviewed))
    }

    pub fn state(&self) -> Result<State> {
        Ok(self.lock()?.state)
    }

    pub fn append(&self, batch: &Batch) -> Result<State> {
        let mut locked = self.lock()?;
        locked.append(batch)?;
        Ok(locked.state)
    }

    /// The journal for long reads, which need no lock.
    pub fn reader(&self) -> Result<Journal> {
        Ok(self.lock()?.journal)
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

/// The journal folded to its end.
struct Folded {
    journal: Journal,
    state: State,
    checkpoint: Seq,
    lines: Vec<String>,
}

impl Folded {
    fn open(dir: &RepoDir, on_disk: &OnDisk) -> Result<Self, JournalError> {
        let journal = Journal::open(&dir.journal())?;
        let saved = journal
            .checkpoint(FOLD)?
            .and_then(|json| serde_json::from_str(&json).ok());
        let mut state: State = saved.unwrap_or_default();
        let checkpoint = state.seq;
        let mut lines = Vec::new();
        journal.scan(checkpoint, |row| {
            let record = row.decode();
            state.apply(&record);
            if on_disk.seq.is_some_and(|projected| record.seq > projected) {
                lines.extend(decisions::line(&record, &state));
            }
            Ok::<_, JournalError>(())
        })?;
        Ok(Self {
            journal,
            state,
            checkpoint,
            lines,
        })
    }
}

pub struct Locked<'a> {
    store: &'a Store,
    pub journal: Journal,
    pub state: State,
    checkpoint: Seq,
    /// Decisions that are not in the log yet.
    lines: Vec<String>,
    /// The newest event that the files show, when that is known.
    projected: Option<Seq>,
    _lock: Lock,
}

impl Locked<'_> {
    pub fn append(&mut self, batch: &Batch) -> Result<()> {
        self.commit(batch, None)?;
        self.project()
    }

    /// Appends `batch`, then `run` with what it comes to, then `after`.
    pub fn append_run(&mut self, mut batch: Batch, mut run: Run, after: Batch) -> Result<()> {
        let mut trial = self.state.clone();
        for event in batch
            .events
            .iter()
            .cloned()
            .chain([Box::new(run.clone()).into()])
        {
            trial.apply(&Record {
                seq: trial.seq + 1,
                ts: trial.ts,
                event,
            });
        }
        let verdict = compose(&run, trial.ts, &trial, &|_| None);
        run.outcome = verdict.as_ref().map(outcome).unwrap_or_default();
        batch.push(Box::new(run));
        batch.extend(after);
        self.append(&batch)
    }

    /// The latest verdict, reviewed or not.
    pub fn verdict(&self) -> Result<Option<Verdict>> {
        verdict(&self.journal, &self.state)
    }

    /// The run behind the latest verdict.
    pub fn run(&self) -> Result<Option<Run>> {
        Ok(current_run(&self.journal, &self.state)?.map(|(run, _)| run))
    }

    /// Rewrites the files, for when a text that they show has expired.
    pub fn project_again(&mut self) -> Result<()> {
        self.projected = None;
        self.project()
    }

    fn commit(&mut self, batch: &Batch, spooled: Option<&str>) -> Result<()> {
        let ts = Time::now().max(self.state.ts);
        for record in self.journal.append(batch, ts, spooled)? {
            // Every hook would otherwise decode a bulky event until the next checkpoint.
            if matches!(record.event, Event::Judged(_) | Event::Tracked(_)) {
                self.checkpoint = 0;
            }
            self.state.apply(&record);
            self.lines.extend(decisions::line(&record, &self.state));
        }
        Ok(())
    }

    fn project(&mut self) -> Result<()> {
        let Self {
            store,
            journal,
            state,
            ..
        } = self;
        let file_exists = store.dir.verdict().exists();
        let revised = match (&state.current, self.projected) {
            (Some(current), Some(projected)) => current.revision > projected || !file_exists,
            (current, _) => current.is_some() || file_exists,
        };
        if self.projected != Some(state.seq) || revised {
            decisions_log::append(&store.data, &self.lines)
                .context("cannot write decisions.log")?;
            self.lines.clear();
            write_projections(journal, state, &store.dir, revised)?;
            self.projected = Some(state.seq);
        }
        if state.seq - self.checkpoint >= CHECKPOINT_EVERY {
            journal.save_checkpoint(FOLD, &serde_json::to_string(state)?)?;
            self.checkpoint = state.seq;
        }
        Ok(journal.trim_log()?)
    }

    fn take_in_spool(&mut self) -> Result<()> {
        for path in spool::waiting(&self.store.dir.spool()) {
            match spool::read(&path) {
                Ok(batch) => {
                    self.commit(&batch, path.file_name().and_then(|name| name.to_str()))?;
                    platform::remove_if_present(&path)?;
                }
                Err(error) => {
                    tracing::error!("cannot read {}: {error}", path.display());
                    std::fs::rename(&path, path.with_extension("damaged"))?;
                }
            }
        }
        Ok(())
    }

    /// An editor may mark a verdict reviewed by naming it in `state.json`.
    fn import_review(&mut self, on_disk: &OnDisk) -> Result<()> {
        let Some(id) = on_disk
            .reviewed_id
            .as_ref()
            .filter(|&id| Some(id) != self.state.reviewed_id.as_ref())
        else {
            return Ok(());
        };
        // The editor also rewrites verdict.json, perhaps from an older copy.
        self.projected = None;
        let Some(Record {
            seq,
            event: Event::Judged(run),
            ..
        }) = self.journal.newest_with("judged", "id", id)?
        else {
            return Ok(());
        };
        // A file that a dead writer left behind names a review that we have already.
        let known = self.journal.newest_with("reviewed", "verdict_id", id)?;
        let known = known.is_some_and(|known| {
            matches!(&known.event, Event::Reviewed(review) if review.files.is_none())
                && (known.seq > seq || on_disk.seq.is_some_and(|written| written < seq))
        });
        if known {
            return Ok(());
        }
        let review = Reviewed {
            run: seq,
            verdict_id: run.id,
            baseline: run.baseline,
            tree: run.tree,
            files: None,
        };
        self.commit(&Batch::of(review), None)
    }
}

fn current_run(journal: &Journal, state: &State) -> Result<Option<(Run, Time)>> {
    let Some(current) = &state.current else {
        return Ok(None);
    };
    Ok(match journal.record(current.run)? {
        Some(Record {
            ts,
            event: Event::Judged(run),
            ..
        }) => Some((*run, ts)),
        _ => None,
    })
}

fn texts(journal: &Journal) -> impl Fn(&TextRef) -> Option<Redacted> {
    |text| journal.text(text).ok().flatten()
}

fn verdict(journal: &Journal, state: &State) -> Result<Option<Verdict>> {
    Ok(
        current_run(journal, state)?
            .and_then(|(run, ts)| compose(&run, ts, state, &texts(journal))),
    )
}

pub(super) fn write_projections(
    journal: &Journal,
    state: &State,
    dir: &RepoDir,
    with_verdict: bool,
) -> Result<()> {
    if with_verdict {
        let written = match verdict(journal, state)? {
            Some(verdict) => {
                platform::write_private(&dir.verdict(), &serde_json::to_vec_pretty(&verdict)?)
            }
            None => platform::remove_if_present(&dir.verdict()),
        };
        // On a full disk the verdict before must not stand in for this one.
        written
            .inspect_err(|_| drop(platform::remove_if_present(&dir.verdict())))
            .with_context(|| format!("cannot write {}", dir.verdict().display()))?;
    }
    platform::write_private(&dir.state(), &state_file::render(state, &texts(journal)))
        .with_context(|| format!("cannot write {}", dir.state().display()))
}
