//! What the viewer shows, and where the person is in it.
//!
//! The list has an *entry* for the overview, for each failed rule and for each file. A debris item
//! is *picked* until the person chooses to keep it.

use std::collections::HashSet;

use ratatui::widgets::ListState;

use super::content;
use super::highlight::Highlighter;
use super::job::Job;
use super::page::Page;
use super::source::Source;
use crate::projections::Verdict;
use crate::projections::rules::RuleRow;
use crate::projections::verdict::{Debris, FileRow};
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Focus {
    List,
    Page,
}

pub enum Dialog {
    Help,
    Confirm {
        question: String,
        details: Vec<String>,
        job: Job,
    },
}

/// The line above the keys.
pub enum Status {
    Running(&'static str),
    Done(String),
    Failed(String),
}

pub struct App {
    source: Source,
    highlighter: Highlighter,
    pub verdict: Option<Verdict>,
    /// Why there is no verdict, unless nothing is pending.
    pub problem: Option<String>,
    pub list: ListState,
    pub page: Page,
    pub focus: Focus,
    pub dialog: Option<Dialog>,
    pub status: Option<Status>,
    /// By content rather than by line, so that a choice outlasts the strip of the items above it.
    kept: HashSet<(RepoPath, Vec<String>, usize)>,
}

impl App {
    pub fn new(source: Source) -> Self {
        Self {
            source,
            highlighter: Highlighter::default(),
            verdict: None,
            problem: None,
            list: ListState::default(),
            page: Page::default(),
            focus: Focus::List,
            dialog: None,
            status: None,
            kept: HashSet::new(),
        }
    }

    /// Takes in the verdict if it was rewritten, and returns whether it was.
    pub fn refresh(&mut self) -> bool {
        let Some(reading) = self.source.poll() else {
            return false;
        };
        self.problem = reading.as_ref().err().map(|error| format!("{error:#}"));
        let verdict = reading.ok().flatten();
        let listed = verdict.as_ref().map(entries).unwrap_or_default();
        let same = self
            .entry()
            .and_then(|old| listed.iter().position(|new| new.matches(old)));
        let first_file = listed
            .iter()
            .position(|entry| matches!(entry, Entry::File(_)));
        let index = same.or(self.list.selected()).or(first_file).unwrap_or(0);
        let index = index.min(listed.len().saturating_sub(1));
        let row = self.page.cursor_row();

        let replaced = self
            .verdict
            .as_ref()
            .zip(verdict.as_ref())
            .is_some_and(|(old, new)| old.id != new.id);
        if replaced {
            // A confirm was for the verdict that has gone.
            self.dialog = None;
            self.status
                .get_or_insert(Status::Done("A new verdict has arrived.".into()));
        }
        self.verdict = verdict;
        self.select(index);
        match same {
            Some(_) => self.page.go_to_row(row),
            None => self.focus = Focus::List,
        }
        true
    }

    pub fn entry(&self) -> Option<Entry<'_>> {
        entries(self.verdict.as_ref()?)
            .get(self.list.selected()?)
            .copied()
    }

    pub fn entry_count(&self) -> usize {
        self.verdict
            .as_ref()
            .map_or(0, |verdict| entries(verdict).len())
    }

    pub fn select(&mut self, index: usize) {
        let Some(verdict) = &self.verdict else {
            (self.list, self.page) = Default::default();
            return;
        };
        self.list.select(Some(index));
        self.page = Page::new(match entries(verdict)[index] {
            Entry::Overview => content::overview(verdict),
            Entry::Rule(rule) => content::rule(verdict, rule),
            Entry::File(file) => content::file(
                verdict,
                file,
                self.source.change(verdict, file),
                &mut self.highlighter,
            ),
        });
    }

    /// The nearest file after or before the selected entry that is flagged or has a finding.
    pub fn neighbour_with_findings(&self, forward: bool) -> Option<usize> {
        let (listed, at) = (entries(self.verdict.as_ref()?), self.list.selected()?);
        let has_findings = |&index: &usize| match listed[index] {
            Entry::File(file) => {
                file.flagged || content::reasons(file).next().is_some() || !file.debris.is_empty()
            }
            _ => false,
        };
        if forward {
            (at + 1..listed.len()).find(has_findings)
        } else {
            (0..at).rfind(has_findings)
        }
    }

    pub fn debris(&self) -> &[Debris] {
        self.verdict.as_ref().map_or(&[], |verdict| &verdict.debris)
    }

    /// An item's file and text, and how many of its twins come before it.
    fn identity(&self, index: usize) -> (RepoPath, Vec<String>, usize) {
        let item = &self.debris()[index];
        let is_twin = |other: &&Debris| other.file == item.file && other.lines == item.lines;
        let twins = self.debris()[..index].iter().filter(is_twin).count();
        (item.file.clone(), item.lines.clone(), twins)
    }

    pub fn is_picked(&self, index: usize) -> bool {
        !self.kept.contains(&self.identity(index))
    }

    pub fn toggle_pick(&mut self, index: usize) {
        let identity = self.identity(index);
        if !self.kept.remove(&identity) {
            self.kept.insert(identity);
        }
    }
}
