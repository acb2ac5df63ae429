//! What the viewer shows, and where the person is in it.
//!
//! The list has an *entry* for the overview, for each failed rule and for each file.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use ratatui::layout::Rect;
use ratatui::widgets::ListState;
use regex::Regex;

use super::bookmark::Bookmark;
use super::change::Change;
use super::dialog::Dialog;
use super::highlight::Highlighter;
use super::job::{Errand, Job, Outcome};
use super::page::Page;
use super::picks::Picks;
use super::source::{Source, Stamp};
use crate::actions::accept;
use crate::actions::notes::{self, Note};
use crate::change::diff::CONTEXT;
use crate::privacy;
use crate::projections::Verdict;
use crate::projections::rules::RuleRow;
use crate::projections::verdict::{FileRow, Which};
use crate::repo_path::RepoPath;

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Overview,
    Rule(&'a RuleRow),
    File(&'a FileRow),
}

impl Entry<'_> {
    /// Whether both stand for the same thing, in two verdicts.
    fn matches(self, other: Entry<'_>) -> bool {
        match (self, other) {
            (Self::Overview, Entry::Overview) => true,
            (Self::Rule(a), Entry::Rule(b)) => a.id == b.id,
            (Self::File(a), Entry::File(b)) => a.path == b.path,
            _ => false,
        }
    }
}

pub fn entries(verdict: &Verdict) -> Vec<Entry<'_>> {
    let rules = verdict
        .rules
        .iter()
        .filter(|rule| rule.failed())
        .map(Entry::Rule);
    [Entry::Overview]
        .into_iter()
        .chain(rules)
        .chain(verdict.files.iter().map(Entry::File))
        .collect()
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Focus {
    List,
    #[default]
    Page,
}

/// The line above the keys.
pub enum Status {
    Said(String),
    Failed(String),
}

impl Status {
    pub fn of(error: &anyhow::Error) -> Self {
        Self::Failed(privacy::redact(&format!("{error:#}")).into_owned())
    }
}

/// How the person wants diffs shown.
pub struct Wishes {
    pub turn: Option<Which>,
    /// Otherwise the width decides.
    pub side_by_side: Option<bool>,
    pub hides_list: bool,
    pub context: usize,
    /// The hunks that are not open or closed as they start, by id and whether they are kept.
    pub toggled: HashSet<(String, bool)>,
    /// Unchanged lines that have been opened, by the blob of their file.
    pub opened: HashMap<String, BTreeSet<usize>>,
    pub search: Option<Regex>,
}

pub struct App {
    pub source: Source,
    pub verdict: Option<Arc<Verdict>>,
    /// The verdict, or the share of the turn that is shown alone.
    pub shown: Option<Arc<Verdict>>,
    /// Why there is no verdict, unless nothing is pending.
    pub problem: Option<Status>,
    pub notes: Vec<Note>,
    pub wishes: Wishes,
    pub picks: Picks,
    pub bookmark: Bookmark,
    pub list: ListState,
    pub page: Page,
    pub focus: Focus,
    pub dialog: Option<Dialog>,
    pub status: Option<Status>,
    /// Of the job that is running, unless that is quick.
    pub activity: Option<&'static str>,
    pub job: Errand<Outcome>,
    /// Until it is done, the working tree may have changed since the verdict.
    pub check: Errand<bool>,
    /// Where the list and the page were last drawn.
    pub areas: [Rect; 2],
    /// The change of the selected file, with the verdict's trees and hunks that it was read for.
    pub(super) loaded: Option<(String, Result<Arc<Change>>)>,
    pub(super) highlighter: Highlighter,
    pub(super) awaits_colours: bool,
    reading_notes: Errand<Vec<Note>>,
    settling: Errand<()>,
    /// An acceptance is recorded, and the baseline has yet to follow.
    owes_settling: bool,
    stamp: Stamp,
}

impl App {
    /// `compared` is the verdict if `source` is a comparison.
    pub fn new(source: Source, compared: Option<Verdict>, turn: Option<Which>) -> Self {
        let mut app = Self {
            bookmark: Bookmark::load(&source),
            stamp: None,
            settling: Errand::default(),
            owes_settling: false,
            source,
            verdict: None,
            shown: None,
            problem: None,
            notes: Vec::new(),
            wishes: Wishes {
                turn,
                side_by_side: None,
                hides_list: false,
                context: CONTEXT,
                toggled: HashSet::new(),
                opened: HashMap::new(),
                search: None,
            },
            picks: Picks::default(),
            list: ListState::default(),
            page: Page::default(),
            focus: Focus::default(),
            dialog: None,
            status: None,
            activity: None,
            job: Errand::default(),
            check: Errand::default(),
            areas: Default::default(),
            loaded: None,
            highlighter: Highlighter::start(),
            awaits_colours: false,
            reading_notes: Errand::default(),
        };
        match app.source.base {
            Some(_) => app.take_in(compared),
            None => app.read_verdict(),
        }
        app.check_working_tree();
        app
    }

    pub fn check_working_tree(&mut self) {
        if self.source.base.is_none() {
            self.check
                .start(&self.source, |source| accept::refresh(&source.store));
        }
        self.read_notes();
    }

    fn read_notes(&mut self) {
        self.reading_notes
            .start(&self.source, |source| notes::list(&source.store));
    }

    /// Does what has been put off until a pause in the keys.
    pub fn use_pause(&mut self) {
        self.keep_place();
        if !self.settling.is_running() && std::mem::take(&mut self.owes_settling) {
            self.settling
                .start(&self.source, |source| accept::settle(&source.store));
            self.stamp = Some((SystemTime::UNIX_EPOCH, 0));
        }
    }

    /// Leaves nothing half done.
    pub fn finish(&mut self) -> Result<()> {
        self.keep_place();
        let was_at_work = self.job.wait().transpose()?.is_some() && self.source.base.is_none();
        self.settling.wait().transpose()?;
        match self.owes_settling || was_at_work {
            true => accept::settle(&self.source.store),
            false => Ok(()),
        }
    }

    pub fn start(&mut self, job: Job) {
        self.activity = job.activity;
        self.job.start(&self.source, job.work);
    }

    pub fn say(&mut self, words: impl Into<String>) {
        self.status = Some(Status::Said(words.into()));
    }

    /// Whether keys should wait, since the job is about to move the cursor.
    pub fn holds_keys(&self) -> bool {
        self.job.is_running() && self.activity.is_none()
    }

    pub fn awaits_something(&self) -> bool {
        self.job.is_running()
            || self.check.is_running()
            || self.reading_notes.is_running()
            || self.awaits_colours
    }

    /// Takes in whatever has been finished or rewritten, and returns whether there was anything.
    pub fn catch_up(&mut self) -> bool {
        let mut is_changed = false;
        if let Some(outcome) = self.job.finished() {
            self.conclude(outcome);
            is_changed = true;
        }
        let checked = self.check.finished();
        is_changed |= checked.is_some();
        // A job's report is never shown beside the verdict that it replaced.
        if self.source.base.is_none() && !self.holds_keys() && self.source.stamp() != self.stamp {
            self.read_verdict();
            is_changed = true;
        }
        match checked {
            Some(Ok(true)) => {
                self.say("The agent has made changes that are not judged yet. R judges them.")
            }
            Some(Err(error)) => self.status = Some(Status::of(&error)),
            _ => {}
        }
        if let Some(Err(error)) = self.settling.finished() {
            (self.status, is_changed) = (Some(Status::of(&error)), true);
        }
        match self.reading_notes.finished() {
            Some(Ok(notes)) if notes != self.notes => {
                self.notes = notes;
                self.lay_out_again();
                is_changed = true;
            }
            Some(Err(error)) => (self.status, is_changed) = (Some(Status::of(&error)), true),
            _ => {}
        }
        let change = self.page.painter.change.as_ref();
        if self.awaits_colours && change.is_none_or(|it| it.colours.get().is_some()) {
            self.page.repaint();
            (self.awaits_colours, is_changed) = (false, true);
        }
        is_changed
    }

    fn conclude(&mut self, mut outcome: Result<Outcome>) {
        let (path, was_slow) = (
            self.file().map(|file| file.path.clone()),
            self.activity.take().is_some(),
        );
        match outcome.as_mut().ok().and_then(|it| it.verdict.take()) {
            Some(verdict) => {
                // Whatever has been written since the job is read at the next pause.
                (self.stamp, self.owes_settling) =
                    (self.source.stamp(), self.source.base.is_none());
                self.take_in(verdict);
            }
            None if self.source.base.is_none() => self.read_verdict(),
            None => {}
        }
        let outcome = match outcome {
            Ok(outcome) => outcome,
            Err(error) => return self.status = Some(Status::of(&error)),
        };
        self.status = outcome.said.map(if outcome.has_failed {
            Status::Failed
        } else {
            Status::Said
        });
        // A note that is being written is worth more than a question.
        self.dialog = self
            .dialog
            .take()
            .filter(Dialog::has_text)
            .or(outcome.dialog);
        if outcome.advances && self.file().map(|file| &file.path) == path.as_ref() {
            self.advance();
        }
        if was_slow || !outcome.advances {
            self.read_notes();
        }
    }

    fn read_verdict(&mut self) {
        self.stamp = self.source.stamp();
        let reading = self.source.store.pending_verdict();
        self.problem = reading.as_ref().err().map(Status::of);
        self.take_in(reading.ok().flatten());
    }

    pub fn take_in(&mut self, mut verdict: Option<Verdict>) {
        if let Some(new) = verdict.as_mut().filter(|_| self.source.base.is_some()) {
            self.bookmark.mark(new);
        }
        if let Some((old, new)) = self.verdict.as_ref().zip(verdict.as_mut()) {
            keep_order(old, new);
        }
        if self
            .verdict
            .as_ref()
            .is_some_and(|old| verdict.as_ref().is_none_or(|new| new.id != old.id))
        {
            // A confirm was for the verdict that has gone.
            self.dialog.take_if(|dialog| !dialog.has_text());
            if verdict.is_some() && !self.job.is_running() {
                self.say("A new verdict has arrived.");
            }
            self.read_notes();
        }
        self.verdict = verdict.map(Arc::new);
        self.show_turn(self.wishes.turn);
    }

    /// Shows one turn alone, or all if `turn` has nothing left, and keeps the place if it can.
    pub fn show_turn(&mut self, turn: Option<Which>) {
        let has_some = |which: &Which| {
            self.verdict
                .iter()
                .flat_map(|it| &it.files)
                .any(|it| which.has_file(it))
        };
        self.wishes.turn = turn.filter(has_some);
        let shown = self.verdict.as_ref().map(|whole| match self.wishes.turn {
            Some(which) => Arc::new(whole.of_turn(which)),
            None => whole.clone(),
        });
        let listed = shown.as_deref().map(entries).unwrap_or_default();
        let same = self
            .entry()
            .and_then(|old| listed.iter().position(|new| new.matches(old)));
        let is_file = |entry: &Entry<'_>| matches!(entry, Entry::File(_));
        let index = same
            .or(self.list.selected())
            .or(listed.iter().position(is_file));
        let index = index.unwrap_or(0).min(listed.len().saturating_sub(1));
        let is_first = self.shown.is_none();
        self.shown = shown;
        self.list.select(self.shown.as_ref().map(|_| index));
        match same {
            Some(_) => self.lay_out_again(),
            None if is_first && self.return_to_bookmark() => {}
            None => self.select(index),
        }
    }

    pub fn entry(&self) -> Option<Entry<'_>> {
        entries(self.shown.as_ref()?)
            .get(self.list.selected()?)
            .copied()
    }

    pub fn entry_count(&self) -> usize {
        self.shown
            .as_ref()
            .map_or(0, |verdict| entries(verdict).len())
    }

    /// The selected file, with the hunks of every turn.
    pub fn file(&self) -> Option<&FileRow> {
        let Entry::File(shown) = self.entry()? else {
            return None;
        };
        self.verdict
            .as_ref()?
            .files
            .iter()
            .find(|file| file.path == shown.path)
    }

    pub fn lines_left(&self, file: &FileRow) -> usize {
        if self.bookmark.has_read(file) {
            0
        } else {
            file.lines_to_read()
        }
    }
}

/// What the person does to a file must not move it past those that are still to come. A new turn or
/// a new flag orders them afresh.
fn keep_order(old: &Verdict, new: &mut Verdict) {
    let places: HashMap<&RepoPath, (usize, bool)> = old
        .files
        .iter()
        .enumerate()
        .map(|(at, it)| (&it.path, (at, it.flagged)))
        .collect();
    let is_known = |file: &FileRow| {
        places
            .get(&file.path)
            .is_some_and(|it| it.1 || !file.flagged)
    };
    if old.turn == new.turn && new.files.iter().all(is_known) {
        new.files.sort_by_key(|file| places[&file.path].0);
    }
}
