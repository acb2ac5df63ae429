//! Makes the page of the selected entry, and keeps the person's place in it.

use std::sync::Arc;

use super::app::{App, Entry, entries};
use super::change::Change;
use super::code::{Layout, is_due};
use super::file::{self, Sources};
use super::page::Page;
use super::paint::Painter;
use super::row::{Role, Row};
use super::{content, view};
use crate::projections::verdict::{FileRow, HunkRow};

/// From this width of the page on, old and new lines stand side by side.
const SIDE_BY_SIDE: u16 = 140;

impl App {
    /// Opens an entry at its first finding, or else at its first hunk that is due.
    pub fn select(&mut self, index: usize) {
        self.list.select(self.shown.as_ref().map(|_| index));
        self.page = self.new_page();
        let rows = &self.page.rows;
        let is_flagged =
            |row: &Row| row.is_head() && self.hunk_of(row).is_some_and(|it| it.flagged);
        let is_warning = |row: &Row| row.role == Role::Finding && row.debris.is_none();
        let first = (rows
            .iter()
            .position(is_warning)
            .filter(|_| self.file().is_some_and(|it| it.flagged)))
        .or_else(|| {
            rows.iter()
                .position(|row| is_flagged(row) && self.is_due(row))
        })
        .or_else(|| rows.iter().position(|row| self.is_due(row)));
        self.page.jump_to(first.unwrap_or(0));
    }

    /// For when the same entry is to be shown in another way.
    pub fn lay_out_again(&mut self) {
        let mut page = self.new_page();
        let row = self
            .page
            .row()
            .map_or(0, |old| like(old, &page).unwrap_or(self.page.cursor_row()));
        page.take_place_of(&mut self.page, row);
        self.page = page;
    }

    pub fn hunk_of(&self, row: &Row) -> Option<&HunkRow> {
        self.file()?.hunks.get(row.hunk?)
    }

    /// Whether `row` starts a hunk that is still to be decided on.
    pub fn is_due(&self, row: &Row) -> bool {
        row.is_head()
            && self
                .hunk_of(row)
                .is_some_and(|hunk| is_due(hunk, self.wishes.turn))
    }

    pub fn wants_side_by_side(&self) -> bool {
        let page = match self.areas[1].width {
            0 => view::page_width(ratatui::crossterm::terminal::size().map_or(0, |size| size.0)),
            drawn => drawn,
        };
        self.wishes.side_by_side.unwrap_or(page >= SIDE_BY_SIDE)
    }

    fn new_page(&mut self) -> Page {
        self.load();
        let mut page = match (self.verdict.as_deref(), self.entry(), self.file()) {
            (_, _, Some(file)) => self.file_page(file),
            (Some(verdict), Some(Entry::Rule(rule)), _) => {
                Page::new(content::rule(verdict, rule), Painter::default())
            }
            (Some(verdict), ..) => Page::new(
                content::overview(verdict, &self.picks, &self.notes),
                Painter::default(),
            ),
            (None, ..) => Page::new(content::notes(&self.notes), Painter::default()),
        };
        page.set_search(self.wishes.search.clone());
        if let Some(change) = page
            .painter
            .change
            .as_ref()
            .filter(|it| it.colours.get().is_none())
        {
            self.highlighter.colour(change);
            self.awaits_colours = true;
        }
        page
    }

    /// Reads the selected file's change, unless that is at hand.
    fn load(&mut self) {
        let (Some(verdict), Some(file)) = (&self.verdict, self.file()) else {
            return;
        };
        let key = format!(
            "{} {} {} {:?}",
            verdict.baseline,
            verdict.tree,
            file.path,
            file.portions()
        );
        if self.loaded.as_ref().is_none_or(|(known, _)| *known != key) {
            let change = self
                .source
                .store
                .repo()
                .and_then(|repo| Change::of(&repo, verdict, file));
            self.loaded = Some((key, change.map(Arc::new)));
        }
    }

    fn file_page(&self, file: &FileRow) -> Page {
        let (Some(verdict), Some((_, change))) = (&self.verdict, &self.loaded) else {
            return Page::default();
        };
        let notes = Vec::from_iter(
            self.notes
                .iter()
                .filter(|note| note.place.path == file.path),
        );
        let mut places = Vec::from_iter(notes.iter().map(|it| (it.place.line, it.place.end_line)));
        if let Some(change) = change.as_ref().ok().filter(|_| !notes.is_empty()) {
            places = change.as_judged(&self.source.store.root, &places);
        }
        let sources = Sources {
            verdict,
            picks: &self.picks,
            notes: notes.into_iter().zip(places).collect(),
        };
        let plain = |header: &str, why: &str| {
            Page::new(
                file::without_diff(&sources, file, header, why),
                Painter::default(),
            )
        };
        let change = match change {
            Ok(change) if !change.blocks.is_empty() => change,
            // The first reason has said why.
            Ok(change) if file.is_unjudged() => {
                return plain(&change.header, "There is no diff to show.");
            }
            Ok(change) => return plain(&change.header, "No line changed."),
            Err(_) if file.is_unjudged() => return plain("", "There is no diff to show."),
            Err(error) => return plain("", &format!("There is no diff to show: {error:#}")),
        };
        let is_side_by_side = self.wants_side_by_side() && change.has_both_sides();
        let layout = Layout {
            file,
            change,
            turn: self.wishes.turn,
            names_prompts: file
                .hunks
                .windows(2)
                .any(|it| it[0].prompt_index != it[1].prompt_index),
            is_side_by_side,
            context: self.wishes.context,
            opened: self
                .wishes
                .opened
                .get(&file.blob)
                .cloned()
                .unwrap_or_default(),
            is_toggled: &|hunk| self.wishes.toggled.contains(&(hunk.id.clone(), hunk.kept)),
        };
        Page::new(
            file::with_diff(&sources, layout),
            Painter::of(change.clone(), is_side_by_side),
        )
    }

    /// Returns whether the place is still there.
    pub fn return_to_bookmark(&mut self) -> bool {
        let is_it = |entry: &Entry<'_>| matches!(entry, Entry::File(file) if Some(&file.path) == self.bookmark.path.as_ref());
        let verdict = self.shown.as_ref().filter(|it| self.bookmark.holds_for(it));
        let Some(index) = verdict.and_then(|it| entries(it).iter().position(is_it)) else {
            return false;
        };
        self.select(index);
        let hunk = self.file().and_then(|file| {
            file.hunks
                .iter()
                .position(|it| Some(&it.id) == self.bookmark.hunk.as_ref())
        });
        if let Some(head) = self
            .page
            .rows
            .iter()
            .position(|row| hunk.is_some() && row.hunk == hunk)
        {
            self.page.jump_to(head + self.bookmark.offset);
        }
        true
    }

    pub fn keep_place(&mut self) {
        let Some(verdict) = &self.verdict else { return };
        let above = self
            .page
            .rows
            .get(..=self.page.cursor_row())
            .unwrap_or_default();
        let head = above.iter().rposition(Row::is_head);
        let flagged = verdict.files.iter().filter(|file| file.flagged);
        let now = super::bookmark::Bookmark {
            path: self.file().map(|file| file.path.clone()),
            hunk: head.and_then(|at| Some(self.hunk_of(&above[at])?.id.clone())),
            offset: head.map_or(0, |at| self.page.cursor_row() - at),
            flagged: flagged.map(|file| file.path.clone()).collect(),
            read: self.bookmark.read.clone(),
        };
        if now != self.bookmark {
            now.save(&self.source);
            self.bookmark = now;
        }
    }
}

/// The row of `page` that stands for `old`, or the nearest to its line.
fn like(old: &Row, page: &Page) -> Option<usize> {
    let rows = || page.rows.iter();
    let is_same = |new: &Row| match old.code().zip(new.code()) {
        Some((was, is)) => {
            if was.new.is_some() {
                was.new == is.new
            } else {
                was.old == is.old
            }
        }
        None if old.is_head() => new.is_head() && new.line == old.line,
        None => new.role == old.role && (new.line, new.debris) == (old.line, old.debris),
    };
    if old.role == Role::Plain && old.line.is_none() {
        return None;
    }
    let in_its_hunk = || {
        rows().position(|new| {
            old.hunk.is_some() && new.hunk == old.hunk && new.role == Role::Head { is_open: false }
        })
    };
    let next = || rows().position(|new| old.line.is_some() && new.line >= old.line);
    rows().position(is_same).or_else(in_its_hunk).or_else(next)
}
