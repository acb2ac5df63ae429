//! A journal, folded to its end.

use std::cell::OnceCell;

use crate::events::{Journal, JournalError, Record, Seq, TextRef};
use crate::privacy::Redacted;
use crate::projections::{self, FOLD, Fold, LastRun, State, Verdict, decisions};

/// A hook folds at most this many events beyond the checkpoint.
const CHECKPOINT_EVERY: Seq = 16;
const STATE: &str = "state";
const LAST_RUN: &str = "last_run";

type Result<T> = std::result::Result<T, JournalError>;

pub struct View {
    pub journal: Journal,
    pub state: State,
    /// Read on first use. Its checkpoint is saved with the state's whenever it has changed.
    last: OnceCell<LastRun>,
    last_has_changed: bool,
    checkpoint: Seq,
    /// Decisions that may not be in the log yet, each with the number of its event.
    pub(super) decisions: Vec<(Seq, String)>,
}

impl View {
    /// Without the lock, `with_last_run` is the only way to get both folds as of one moment.
    pub(super) fn open(journal: Journal, with_last_run: bool) -> Result<Self> {
        journal.begin_read()?;
        let state: State = journal.checkpoint(STATE, FOLD)?.unwrap_or_default();
        let mut view = Self {
            journal,
            checkpoint: state.seq,
            state,
            last: OnceCell::new(),
            last_has_changed: false,
            decisions: Vec::new(),
        };
        // In pages, since taking an event in may itself read the journal.
        while let records = view.journal.records_after(view.state.seq)?
            && !records.is_empty()
        {
            records.iter().try_for_each(|record| view.apply(record))?;
        }
        if with_last_run {
            view.last_run()?;
        }
        view.journal.end_read()?;
        Ok(view)
    }

    pub(super) fn apply(&mut self, record: &Record) -> Result<()> {
        if !LastRun::follows(&record.event) {
            self.state.apply(record);
            return Ok(());
        }
        self.last_run()?;
        let last = self.last.get_mut().expect("it was just read");
        last.apply(&mut self.state, record);
        self.last_has_changed = true;
        let line = decisions::line(record, &self.state, last);
        self.decisions.extend(line.map(|line| (record.seq, line)));
        Ok(())
    }

    pub fn last_run(&self) -> Result<&LastRun> {
        if let Some(last) = self.last.get() {
            return Ok(last);
        }
        let saved = match self.checkpoint {
            0 => Some(LastRun::default()),
            _ => self.journal.checkpoint(LAST_RUN, FOLD)?,
        };
        let last = saved.map_or_else(|| self.fold_last_run(), Ok)?;
        Ok(self.last.get_or_init(|| last))
    }

    fn fold_last_run(&self) -> Result<LastRun> {
        let mut fold = Fold::default();
        self.journal.scan(0, |row| {
            if row.seq <= self.state.seq {
                fold.apply(&row.decode());
            }
            Ok::<_, JournalError>(())
        })?;
        Ok(fold.last)
    }

    /// A copy of both folds, to try events on.
    pub fn fold(&self) -> Result<Fold> {
        Ok(Fold {
            state: self.state.clone(),
            last: self.last_run()?.clone(),
        })
    }

    /// The latest verdict, reviewed or not.
    pub fn verdict(&self) -> Result<Option<Verdict>> {
        if self.state.current.is_none() {
            return Ok(None);
        }
        Ok(projections::verdict(
            &self.state,
            self.last_run()?,
            &|text| self.text(text),
        ))
    }

    /// The verdict that awaits review.
    pub fn pending_verdict(&self) -> Result<Option<Verdict>> {
        Ok(self.verdict()?.filter(|verdict| !verdict.reviewed))
    }

    pub(super) fn text(&self, text: &TextRef) -> Option<Redacted> {
        self.journal.text(text).ok().flatten()
    }

    /// A hook would otherwise decode a bulky event, or fold a long way.
    pub(super) fn needs_checkpoint(&self) -> bool {
        self.last_has_changed || self.state.seq - self.checkpoint >= CHECKPOINT_EVERY
    }

    /// Whether no checkpoint of this release was found, so that another may have written the files.
    pub(super) fn is_folded_from_start(&self) -> bool {
        self.checkpoint == 0
    }

    pub(super) fn save_checkpoint(&mut self) -> Result<()> {
        let mut saved = vec![(STATE, json(&self.state))];
        if self.last_has_changed || self.checkpoint == 0 {
            saved.push((LAST_RUN, json(self.last_run()?)));
        }
        self.journal.save_checkpoints(FOLD, &saved)?;
        (self.checkpoint, self.last_has_changed) = (self.state.seq, false);
        Ok(())
    }
}

fn json(fold: &impl serde::Serialize) -> String {
    serde_json::to_string(fold).expect("a fold is plain data")
}
