//! The one way to append: under the lock, with the projections brought up to date.
//!
//! Events are committed first and `state.json` is written last, holding the number of the newest
//! event. A writer that dies in between leaves a gap that the next one sees and closes.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use anyhow::{Context, Result};

use super::on_disk::OnDisk;
use super::{Caller, Lock, RepoDir, Store, View, decisions_log, gap, moved, spool};
use crate::events::{
    Batch, Event, Journal, JournalError, Level, Note, Opened, Reviewed, Seq, Time,
};
use crate::git::Oid;
use crate::platform;
use crate::projections::state_file::{self, Written};
use crate::projections::{State, Verdict};

/// A hook leaves a verdict with more rows than this for a worker to write.
const MAX_ROWS_IN_HOOK: usize = 16;

/// An event's time follows the clock, but for a step back as small as this.
const CLOCK_JITTER: Duration = Duration::from_secs(2);

pub struct Locked<'a> {
    store: &'a Store,
    view: View,
    caller: Caller,
    /// The newest event that the files show, when that is known.
    projected: Option<Seq>,
    /// What `verdict.json` holds, when that is known.
    written: Option<Written>,
    _lock: Lock,
}

impl Deref for Locked<'_> {
    type Target = View;

    fn deref(&self) -> &View {
        &self.view
    }
}

impl DerefMut for Locked<'_> {
    fn deref_mut(&mut self) -> &mut View {
        &mut self.view
    }
}

impl<'a> Locked<'a> {
    /// Creates or migrates the journal, and takes in whatever happened behind its back.
    pub(super) fn open(store: &'a Store, lock: Lock, caller: Caller) -> Result<Self> {
        let (path, on_disk) = (store.dir.journal(), OnDisk::read(&store.dir.state()));
        let open = || View::open(Journal::open_to_write(&path)?, false);
        let (mut view, loss) = match open() {
            Err(JournalError::Damaged(_)) => {
                let aside = Journal::set_aside(&path)?;
                (
                    open()?,
                    Some(format!(
                        "The journal was damaged and is kept as {}.",
                        aside.display()
                    )),
                )
            }
            Err(error @ JournalError::Migration { .. }) => {
                store.withdraw_green();
                return Err(error.into());
            }
            Ok(view) if view.state.seq == 0 && on_disk.seq.is_some() => {
                (view, Some("The journal was missing or empty.".into()))
            }
            view => (view?, None),
        };
        view.decisions
            .retain(|(seq, _)| on_disk.seq.is_some_and(|logged| *seq > logged));
        let projected = on_disk
            .seq
            .filter(|&seq| seq <= view.state.seq && loss.is_none());
        let written = on_disk
            .verdict
            .filter(|_| projected.is_some() && !view.is_folded_from_start());
        let mut locked = Self {
            store,
            view,
            caller,
            projected,
            written,
            _lock: lock,
        };

        if locked.state.seq == 0 {
            let mut batch = Batch::of(Opened {
                root: store.root.to_string_lossy().into_owned(),
            });
            if let Some(loss) = loss {
                let text = format!("{loss} A new one was begun, so earlier turns are forgotten.");
                batch.push(Note {
                    text: text.into(),
                    forbids_green: true,
                    last_baseline: on_disk.baseline.clone(),
                });
            } else if let Some(baseline) = &on_disk.baseline {
                batch.push(takeover(store, baseline));
            }
            locked.commit(&batch)?;
        }
        locked.note_folder()?;
        locked.import_review(&on_disk)?;
        locked.take_in_spool()?;
        locked.take_in_gap()?;
        locked.project()?;
        Ok(locked)
    }

    pub fn append(&mut self, batch: &Batch) -> Result<()> {
        self.commit(batch)?;
        self.project()
    }

    /// Releases the lock.
    pub fn into_view(self) -> View {
        self.view
    }

    /// Whether `verdict.json` is left for a worker to bring up to date.
    pub fn owes_verdict(&self) -> bool {
        !shows_verdict(self.written, &self.state, &self.store.dir)
    }

    /// Rewrites the files, for when a text that they show has expired.
    pub fn project_again(&mut self) -> Result<()> {
        (self.projected, self.written) = (None, None);
        self.project()
    }

    fn commit(&mut self, batch: &Batch) -> Result<()> {
        let now = Time::now();
        let is_jitter = self.state.ts.since(now) <= CLOCK_JITTER;
        let ts = if is_jitter {
            now.max(self.state.ts)
        } else {
            now
        };
        self.commit_as_of(ts, batch, None)
    }

    fn commit_as_of(&mut self, ts: Time, batch: &Batch, spooled: Option<&str>) -> Result<()> {
        let records = self.view.journal.append(batch, ts, spooled)?;
        Ok(records
            .iter()
            .try_for_each(|record| self.view.apply(record))?)
    }

    fn project(&mut self) -> Result<()> {
        let (dir, before) = (&self.store.dir, self.written);
        let owes_verdict = self.owes_verdict();
        let is_large = self
            .state
            .current
            .as_ref()
            .is_some_and(|current| current.rows > MAX_ROWS_IN_HOOK);
        if owes_verdict && is_large && self.caller == Caller::Hook {
            // Until then, anything but a green may stand.
            if self
                .written
                .take_if(|written| written.level == Some(Level::Ok))
                .is_some()
                || before.is_none()
            {
                platform::remove_if_present(&dir.verdict())?;
            }
        } else if owes_verdict {
            self.written = Some(write_verdict(self.verdict()?.as_ref(), &self.state, dir)?);
        }
        if self.projected != Some(self.state.seq) || self.written != before {
            let lines: Vec<String> = self
                .decisions
                .iter()
                .map(|(_, line)| line.clone())
                .collect();
            decisions_log::append(&self.store.data, &lines)
                .context("cannot write decisions.log")?;
            self.view.decisions.clear();
            write_state(&self.view, &self.state, self.written, dir)?;
            self.projected = Some(self.state.seq);
        }
        if self.needs_checkpoint() {
            self.view.save_checkpoint()?;
        }
        Ok(self.journal.trim_log()?)
    }

    fn take_in_spool(&mut self) -> Result<()> {
        for path in spool::waiting(&self.store.dir.spool()) {
            match spool::read(&path) {
                Ok(batch) => {
                    let ts = spool::time(&path).unwrap_or_else(Time::now);
                    self.commit_as_of(ts, &batch, path.file_name().and_then(|name| name.to_str()))?;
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

    fn take_in_gap(&mut self) -> Result<()> {
        let flags = gap::flags(&self.store.dir);
        if !flags.is_empty() {
            for (ts, batch) in gap::turns(&flags, &self.state) {
                self.commit_as_of(ts, &batch, None)?;
            }
        }
        for flag in flags {
            if let Err(error) = platform::remove_if_present(&flag.path) {
                tracing::error!("cannot remove {}: {error}", flag.path.display());
            }
        }
        Ok(())
    }

    fn note_folder(&mut self) -> Result<()> {
        let Some((folder, has_moved)) = moved::news(self.store) else {
            return Ok(());
        };
        if has_moved {
            let root = self.store.root.to_string_lossy().into_owned();
            self.commit(&Batch::of(Opened { root }))?;
            (self.projected, self.written) = (None, None);
        }
        folder.record(&self.store.data, &self.store.dir)
    }

    /// An editor may mark a verdict reviewed by naming it in `state.json`.
    fn import_review(&mut self, on_disk: &OnDisk) -> Result<()> {
        let Some(id) = on_disk.new_review(&self.state) else {
            return Ok(());
        };
        // The editor also rewrites verdict.json, perhaps from an older copy.
        (self.projected, self.written) = (None, None);
        let mut records = Vec::new();
        for kind in ["judged", "revised", "fault"] {
            records.extend(self.journal.newest_with(kind, "id", id)?);
        }
        let record = records.into_iter().max_by_key(|record| record.seq);
        let (run, baseline, tree) = match record.map(|record| (record.seq, record.event)) {
            Some((seq, Event::Judged(judged))) => (seq, judged.new.baseline, judged.new.tree),
            Some((seq, Event::Revised(it))) => (seq, it.0.new.baseline, it.0.new.tree),
            Some((seq, Event::Fault(fault))) => (seq, fault.baseline.clone(), fault.baseline),
            _ => return Ok(()),
        };
        // A file that a dead writer left behind names a review that we have already.
        let known = self.journal.newest_with("reviewed", "verdict_id", id)?;
        let known = known.is_some_and(|known| {
            matches!(&known.event, Event::Reviewed(review) if review.files.is_none())
                && (known.seq > run || on_disk.seq.is_some_and(|written| written < run))
        });
        if known {
            return Ok(());
        }
        let review = Reviewed {
            run,
            verdict_id: id.to_owned(),
            baseline,
            tree,
            files: None,
            parts: Vec::new(),
        };
        self.commit(&Batch::of(review))
    }
}

/// The Node original kept its baseline in a `state.json` with no journal beside it.
fn takeover(store: &Store, baseline: &Oid) -> Note {
    let is_there = store.repo().is_ok_and(|repo| repo.has(baseline));
    let text = match is_there {
        true => {
            "The baseline of the Node version of jev-lens was taken over. All that was pending counts as the agent's."
        }
        false => {
            "The baseline of the Node version of jev-lens is no longer in the repository, so changes count from HEAD."
        }
    };
    Note {
        text: text.into(),
        forbids_green: false,
        last_baseline: is_there.then(|| baseline.clone()),
    }
}

/// Whether `verdict.json`, as last `written`, is the verdict of `state`.
pub(super) fn shows_verdict(written: Option<Written>, state: &State, dir: &RepoDir) -> bool {
    written.is_some_and(|written| {
        written.revision == revision(state) && written.level.is_some() == dir.verdict().exists()
    })
}

fn revision(state: &State) -> Option<Seq> {
    state.current.as_ref().map(|current| current.revision)
}

pub(super) fn write_verdict(
    verdict: Option<&Verdict>,
    state: &State,
    dir: &RepoDir,
) -> Result<Written> {
    let path = dir.verdict();
    let written = match verdict {
        Some(verdict) => platform::write_private(&path, &serde_json::to_vec_pretty(verdict)?),
        None => platform::remove_if_present(&path),
    };
    // On a full disk the verdict before must not stand in for this one.
    written
        .inspect_err(|_| drop(platform::remove_if_present(&path)))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Written {
        revision: revision(state),
        level: verdict.map(|verdict| verdict.look.verdict),
    })
}

pub(super) fn write_state(
    view: &View,
    state: &State,
    verdict: Option<Written>,
    dir: &RepoDir,
) -> Result<()> {
    let file = state_file::render(state, verdict, &|text| view.text(text));
    platform::write_derived(&dir.state(), &file)
        .with_context(|| format!("cannot write {}", dir.state().display()))
}
