//! Rows that scroll, with a cursor. A key costs the same however many there are.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use ratatui::text::Line;
use regex::Regex;

use super::paint::Painter;
use super::row::Row;

/// Lines kept in sight above and below the cursor.
const MARGIN: usize = 4;

const MAX_PAINTED_ROWS: usize = 2000;

/// A row, and one of its lines.
type Spot = (usize, usize);

#[derive(Default)]
pub struct Page {
    pub rows: Vec<Row>,
    pub painter: Painter,
    /// The row at which the person began to select.
    pub mark: Option<usize>,
    painted: HashMap<usize, Vec<Line<'static>>>,
    width: usize,
    height: usize,
    cursor: Spot,
    top: Spot,
    /// The cursor has jumped, so what follows it should come into sight.
    has_jumped: bool,
}

impl Page {
    pub fn new(rows: Vec<Row>, painter: Painter) -> Self {
        // Any size will do until the page is drawn.
        Self {
            rows,
            painter,
            width: 80,
            height: 20,
            ..Self::default()
        }
    }

    /// Puts the cursor on `row`, at the height on the screen that it has in `other`.
    pub fn take_place_of(&mut self, other: &mut Self, row: usize) {
        let above = other.visible().iter().position(|it| it.2).unwrap_or(0);
        (self.width, self.height) = (other.width, other.height);
        self.go_to(row);
        self.top = self.shifted(self.cursor, -above.cast_signed());
    }

    pub fn repaint(&mut self) {
        self.painted.clear();
    }

    pub fn set_search(&mut self, search: Option<Regex>) {
        self.painter.search = search;
        self.repaint();
    }

    fn lines(&mut self, row: usize) -> &[Line<'static>] {
        if self.painted.len() > MAX_PAINTED_ROWS {
            self.repaint();
        }
        let paint = || self.painter.lines(&self.rows[row], self.width);
        self.painted.entry(row).or_insert_with(paint)
    }

    fn last_line(&mut self, row: usize) -> Spot {
        (row, self.lines(row).len().saturating_sub(1))
    }

    /// As far as the page goes.
    fn shifted(&mut self, mut spot: Spot, lines: isize) -> Spot {
        if self.rows.is_empty() {
            return spot;
        }
        for _ in 0..lines.unsigned_abs() {
            spot = match spot {
                (0, 0) if lines < 0 => break,
                (row, 0) if lines < 0 => self.last_line(row - 1),
                (row, line) if lines < 0 => (row, line - 1),
                (row, line) if spot < self.last_line(row) => (row, line + 1),
                (row, _) if row + 1 < self.rows.len() => (row + 1, 0),
                _ => break,
            };
        }
        spot
    }

    /// Wraps the rows for a pane, and scrolls the cursor into it.
    pub fn fit(&mut self, width: usize, height: usize) {
        if width != self.width {
            self.repaint();
            (self.cursor.1, self.top.1) = (0, 0);
        }
        (self.width, self.height) = (width, height);
        let Some(last) = self.rows.len().checked_sub(1) else {
            return;
        };
        let below_top = height.saturating_sub(1).cast_signed();
        let margin = self.margin();
        let highest = self.shifted(self.cursor, -margin);
        if std::mem::take(&mut self.has_jumped)
            && self.shifted(self.top, below_top / 2) < self.cursor
        {
            self.top = highest;
        }
        let lowest = self.shifted(self.cursor, margin - below_top);
        self.top = self.top.min(highest).max(lowest);
        if last - self.top.0 < height {
            let end = self.last_line(last);
            self.top = self.top.min(self.shifted(end, -below_top));
        }
    }

    fn margin(&self) -> isize {
        MARGIN.min(self.height.saturating_sub(1) / 2).cast_signed()
    }

    /// The lines in sight, each with its row and whether the cursor is on it.
    pub fn visible(&mut self) -> Vec<(usize, Line<'static>, bool)> {
        let (mut visible, top, cursor, height) = (Vec::new(), self.top, self.cursor, self.height);
        for row in top.0..self.rows.len() {
            if visible.len() == height {
                break;
            }
            let lines = self.lines(row).iter().enumerate();
            let lines = lines
                .skip(if row == top.0 { top.1 } else { 0 })
                .take(height - visible.len());
            visible.extend(lines.map(|(nth, line)| (row, line.clone(), (row, nth) == cursor)));
        }
        visible
    }

    pub fn cursor_row(&self) -> usize {
        self.cursor.0
    }

    pub fn row(&self) -> Option<&Row> {
        self.rows.get(self.cursor.0)
    }

    /// The rows from the mark to the cursor, or the cursor's alone.
    pub fn selected(&self) -> RangeInclusive<usize> {
        let (mark, cursor) = (self.mark.unwrap_or(self.cursor.0), self.cursor.0);
        mark.min(cursor)..=mark.max(cursor)
    }

    pub fn go_to(&mut self, row: usize) {
        self.cursor = (row.min(self.rows.len().saturating_sub(1)), 0);
    }

    pub fn jump_to(&mut self, row: usize) {
        self.go_to(row);
        self.has_jumped = true;
    }

    pub fn go_to_end(&mut self) {
        if let Some(last) = self.rows.len().checked_sub(1) {
            self.cursor = self.last_line(last);
        }
    }

    /// Puts the cursor on a line of the pane.
    pub fn point_at(&mut self, line: usize) {
        self.cursor = self.shifted(self.top, line.cast_signed());
    }

    /// Whether a step that way would go nowhere, and end no selection.
    pub fn is_at_end(&mut self, lines: isize) -> bool {
        self.mark.is_none() && self.shifted(self.cursor, lines) == self.cursor
    }

    pub fn step(&mut self, lines: isize) {
        self.cursor = self.shifted(self.cursor, lines);
    }

    /// Takes the cursor along.
    pub fn scroll(&mut self, lines: isize) {
        self.top = self.shifted(self.top, lines);
        self.step(lines);
    }

    pub fn scroll_halves(&mut self, halves: isize) {
        self.scroll(halves * (self.height / 2).max(1).cast_signed());
    }

    /// Scrolls a page that shows no cursor.
    pub fn slide(&mut self, lines: isize) {
        self.top = self.shifted(self.top, lines);
        self.cursor = self.shifted(self.top, self.margin());
    }

    /// The nearest row after or before the cursor that `is_wanted`.
    pub fn seek(&self, forward: bool, is_wanted: impl Fn(&Row) -> bool) -> Option<usize> {
        let is_wanted = |&row: &usize| is_wanted(&self.rows[row]);
        match forward {
            true => (self.cursor.0 + 1..self.rows.len()).find(is_wanted),
            false => (0..self.cursor.0).rfind(is_wanted),
        }
    }
}
