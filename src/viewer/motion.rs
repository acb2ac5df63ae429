//! Moving through hunks, files, findings and matches, and opening what is closed.

use regex::Regex;

use super::app::{App, Entry, Focus, entries};
use super::change::Change;
use super::code::is_due;
use super::row::{Role, Row};
use crate::projections::verdict::FileRow;

/// How many lines of a gap one key opens, at each of its ends.
const OPENED_AT_ONCE: usize = 20;

impl App {
    pub fn step(&mut self, by: isize) {
        match (self.focus, self.list.selected()) {
            (Focus::List, Some(at)) => {
                let index = at.saturating_add_signed(by).min(self.entry_count() - 1);
                if index != at {
                    self.select(index);
                }
            }
            _ if by == isize::MIN => self.page.go_to(0),
            _ if by == isize::MAX => self.page.go_to_end(),
            (_, Some(at))
                if self.page.is_at_end(by)
                    && (1..self.entry_count()).contains(&at.wrapping_add_signed(by)) =>
            {
                self.select(at.wrapping_add_signed(by));
                self.step(if by > 0 { isize::MIN } else { isize::MAX });
            }
            _ => self.page.step(by),
        }
    }

    /// The entries after or before the selected one that are `wanted` files, the nearest first.
    fn files_beyond(&self, forward: bool, is_wanted: impl Fn(&FileRow) -> bool) -> Vec<usize> {
        let (listed, at) = (
            self.shown.as_deref().map(entries).unwrap_or_default(),
            self.list.selected().unwrap_or(0),
        );
        let is_wanted =
            |&index: &usize| matches!(listed[index], Entry::File(file) if is_wanted(file));
        match forward {
            true => (at + 1..listed.len()).filter(is_wanted).collect(),
            false => (0..at).rev().filter(is_wanted).collect(),
        }
    }

    pub fn next_file(&mut self, forward: bool) {
        match self
            .list
            .selected()
            .map(|at| at.checked_add_signed(if forward { 1 } else { -1 }))
        {
            Some(Some(index)) if index < self.entry_count() => self.select(index),
            _ => self.say("No more files this way."),
        }
    }

    /// Goes to the nearest row that is `wanted`, here or in the nearest file that `may_have` one.
    fn seek(
        &mut self,
        forward: bool,
        wanted: impl Fn(&Self, &Row) -> bool,
        may_have: impl Fn(&Self, &FileRow) -> bool,
    ) -> bool {
        self.focus = Focus::Page;
        if let Some(row) = self.page.seek(forward, |row| wanted(self, row)) {
            self.page.jump_to(row);
            return true;
        }
        let Some(&index) = self
            .files_beyond(forward, |file| may_have(self, file))
            .first()
        else {
            return false;
        };
        self.select(index);
        let mut rows = self.page.rows.iter();
        let is_wanted = |row: &Row| wanted(self, row);
        let found = if forward {
            rows.position(is_wanted)
        } else {
            rows.rposition(is_wanted)
        };
        found.inspect(|&row| self.page.jump_to(row));
        true
    }

    fn has_something_due(&self, file: &FileRow) -> bool {
        file.hunks.iter().any(|hunk| !hunk.kept)
            || (file.hunks.is_empty() && !self.bookmark.has_read(file))
    }

    pub fn next_hunk(&mut self, forward: bool) {
        if !self.seek(forward, Self::is_due, Self::has_something_due) {
            self.say("No more hunks this way.");
        }
    }

    /// Goes on to what is due next, and from the end to what has been passed over.
    pub fn advance(&mut self) {
        if self.focus == Focus::List || self.seek(true, Self::is_due, Self::has_something_due) {
            return;
        }
        let earlier = self.files_beyond(false, |file| self.has_something_due(file));
        match (
            earlier.last(),
            self.page.rows.iter().position(|row| self.is_due(row)),
        ) {
            (_, Some(row)) => self.page.jump_to(row),
            (Some(&index), _) => self.select(index),
            _ => {}
        }
    }

    /// Goes to the next match while there is a search, and otherwise to the next finding or note.
    pub fn next_finding(&mut self, forward: bool) {
        if let Some(search) = self.wishes.search.clone() {
            return self.next_match(&search, forward);
        }
        let has_findings = |app: &Self, file: &FileRow| {
            let is_noted = app.notes.iter().any(|note| note.place.path == file.path);
            file.flagged || file.warnings().next().is_some() || !file.debris.is_empty() || is_noted
        };
        if !self.seek(forward, |_, row| row.is_finding(), has_findings) {
            self.say("No more findings this way.");
        }
    }

    pub fn search(&mut self, search: Option<Regex>) {
        self.wishes.search.clone_from(&search);
        self.page.set_search(search.clone());
        search.inspect(|search| self.next_match(search, true));
    }

    /// Looks at what is shown here, and at the changed lines of the other files, round the ends.
    fn next_match(&mut self, search: &Regex, forward: bool) {
        let is_match = |app: &Self, row: &Row| {
            let Some(change) = &app.page.painter.change else {
                return false;
            };
            match row.code() {
                Some(code) => {
                    code.old
                        .is_some_and(|at| search.is_match(change.old.line(at)))
                        || code
                            .new
                            .is_some_and(|at| search.is_match(change.new.line(at)))
                }
                None => {
                    row.role == Role::Head { is_open: false }
                        && is_in(change, search, |hunk| hunk == row.hunk)
                }
            }
        };
        self.focus = Focus::Page;
        let mut found = self.page.seek(forward, |row| is_match(self, row));
        if found.is_none() {
            let mut others = self.files_beyond(forward, |_| true);
            others.extend(self.files_beyond(!forward, |_| true).into_iter().rev());
            self.first_with(search, &others)
                .inspect(|&index| self.select(index));
            let (mut rows, is_match) = (self.page.rows.iter(), |row| is_match(self, row));
            found = if forward {
                rows.position(is_match)
            } else {
                rows.rposition(is_match)
            };
        }
        let Some(row) = found else {
            return self.say("No line of the diffs has that.");
        };
        self.page.jump_to(row);
        if self.page.rows[row].is_head() {
            self.open_or_close();
            let inside = self.page.seek(true, |row| is_match(self, row));
            self.page.jump_to(inside.unwrap_or(row));
        }
    }

    /// The first of the entries at `indexes` that has `search` in a changed line.
    fn first_with(&self, search: &Regex, indexes: &[usize]) -> Option<usize> {
        let (verdict, listed) = (self.verdict.as_ref()?, entries(self.shown.as_ref()?));
        let repo = self.source.store.repo().ok()?;
        let has_it = |index: &usize| {
            let is_it =
                |file: &&FileRow| matches!(listed[*index], Entry::File(it) if it.path == file.path);
            let change = verdict
                .files
                .iter()
                .find(is_it)
                .and_then(|file| Change::of(&repo, verdict, file).ok());
            change.is_some_and(|change| is_in(&change, search, |_| true))
        };
        indexes.iter().copied().find(has_it)
    }

    /// Opens the gap under the cursor, or opens or closes its hunk.
    pub fn open_or_close(&mut self) {
        let (Some(file), Some(row)) = (self.file(), self.page.row()) else {
            return;
        };
        match (row.role.clone(), self.hunk_of(row)) {
            (Role::Gap(lines), _) => {
                let ends = lines
                    .clone()
                    .take(OPENED_AT_ONCE)
                    .chain(lines.rev().take(OPENED_AT_ONCE));
                self.wishes
                    .opened
                    .entry(file.blob.clone())
                    .or_default()
                    .extend(ends);
            }
            (_, Some(hunk)) => {
                let key = (hunk.id.clone(), hunk.kept);
                if !self.wishes.toggled.remove(&key) {
                    self.wishes.toggled.insert(key);
                }
            }
            _ => return,
        }
        self.lay_out_again();
    }

    /// Opens every folded hunk of the file, or if all are open, closes them.
    pub fn toggle_folds(&mut self) {
        let hunks = self
            .file()
            .iter()
            .flat_map(|file| &file.hunks)
            .filter(|it| it.fold.is_some() && is_due(it, self.wishes.turn))
            .map(|it| (it.id.clone(), false))
            .collect::<Vec<_>>();
        match () {
            () if hunks.is_empty() => self.say("Nothing is folded here."),
            () if hunks.iter().all(|it| self.wishes.toggled.contains(it)) => {
                self.wishes.toggled.retain(|it| !hunks.contains(it))
            }
            () => self.wishes.toggled.extend(hunks),
        }
        self.lay_out_again();
    }

    /// Shows the latest turn alone, then each earlier one, then everything again.
    pub fn next_turn(&mut self) {
        let turns = self
            .verdict
            .as_ref()
            .map(|it| it.turns())
            .unwrap_or_default();
        if turns.is_empty() && self.wishes.turn.is_none() {
            return self.say("All of this is one turn's.");
        }
        let next = match self.wishes.turn {
            None => turns.first(),
            Some(now) => turns.iter().skip_while(|it| **it != now).nth(1),
        };
        self.show_turn(next.copied());
        if self
            .page
            .row()
            .and_then(|row| self.hunk_of(row))
            .is_some_and(|it| !is_due(it, self.wishes.turn))
        {
            self.select(self.list.selected().unwrap_or(0));
        }
    }
}

/// Whether a changed line has `search`, in a hunk that `is_wanted`.
fn is_in(change: &Change, search: &Regex, is_wanted: impl Fn(Option<usize>) -> bool) -> bool {
    change
        .blocks
        .iter()
        .filter(|block| is_wanted(block.hunk))
        .any(|block| {
            search.is_match(&change.old.whole[change.old.bytes_of(&block.lines.old)])
                || search.is_match(&change.new.whole[change.new.bytes_of(&block.lines.new)])
        })
}
