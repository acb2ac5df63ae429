//! The content of the main pane.
//!
//! A *row* is a line of code or a note. It wraps into one or more screen *lines*, since nothing
//! under review may be cut off.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::cells;

#[derive(Default)]
pub struct Row {
    /// Stands before the row's first line. The others are indented as far.
    pub gutter: Vec<Span<'static>>,
    pub body: Vec<Span<'static>>,
    /// The keys for the next and the previous finding stop here.
    pub is_finding: bool,
    /// Which of the verdict's debris items the row is, or belongs to.
    pub debris: Option<usize>,
}

impl Row {
    pub fn note(lead: impl Into<String>, text: impl Into<String>, style: impl Into<Style>) -> Self {
        let style = style.into();
        Self {
            gutter: vec![Span::styled(lead.into(), style)],
            body: vec![Span::styled(text.into(), style)],
            ..Self::default()
        }
    }

    /// Whether a check box follows the gutter.
    pub fn has_box(&self) -> bool {
        self.is_finding && self.debris.is_some()
    }

    /// The cells before the body.
    pub fn indent(&self) -> usize {
        let gutter: usize = self.gutter.iter().map(Span::width).sum();
        gutter + if self.has_box() { "[x] ".len() } else { 0 }
    }

    pub fn finding(self) -> Self {
        Self {
            is_finding: true,
            ..self
        }
    }
}

pub struct ScreenLine {
    pub row: usize,
    pub starts_row: bool,
    pub body: Line<'static>,
}

/// Lines kept in sight above and below the cursor.
const MARGIN: usize = 4;

#[derive(Default)]
pub struct Page {
    pub rows: Vec<Row>,
    lines: Vec<ScreenLine>,
    width: usize,
    height: usize,
    cursor: usize,
    top: usize,
}

impl Page {
    /// A page with its cursor on the first finding.
    pub fn new(rows: Vec<Row>) -> Self {
        let mut page = Self {
            rows,
            ..Self::default()
        };
        // Any width will do until the page is drawn.
        page.lay_out(80);
        page.go_to_row(page.rows.iter().position(|row| row.is_finding).unwrap_or(0));
        page
    }

    fn lay_out(&mut self, width: usize) {
        let row = self.cursor_row();
        self.width = width;
        self.lines.clear();
        for (index, row) in self.rows.iter().enumerate() {
            let wrapped = cells::wrap(&row.body, width.saturating_sub(row.indent()).max(2));
            self.lines.extend(
                wrapped
                    .into_iter()
                    .enumerate()
                    .map(|(part, body)| ScreenLine {
                        row: index,
                        starts_row: part == 0,
                        body,
                    }),
            );
        }
        self.go_to_row(row);
    }

    /// Wraps the rows for a pane, and scrolls the cursor into it.
    pub fn fit(&mut self, width: usize, height: usize) {
        if width != self.width {
            self.lay_out(width);
        }
        self.height = height;
        let margin = MARGIN.min(height.saturating_sub(1) / 2);
        self.top = self
            .top
            .min(self.cursor.saturating_sub(margin))
            .max((self.cursor + margin + 1).saturating_sub(height))
            .min(self.lines.len().saturating_sub(height));
    }

    /// The lines in sight, each with whether the cursor is on it.
    pub fn visible(&self) -> impl Iterator<Item = (&ScreenLine, bool)> {
        let lines = self
            .lines
            .iter()
            .enumerate()
            .skip(self.top)
            .take(self.height);
        lines.map(|(index, line)| (line, index == self.cursor))
    }

    /// How many lines are out of sight, above and below.
    pub fn hidden(&self) -> (usize, usize) {
        (
            self.top,
            self.lines.len().saturating_sub(self.top + self.height),
        )
    }

    pub fn cursor_row(&self) -> usize {
        self.lines.get(self.cursor).map_or(0, |line| line.row)
    }

    pub fn debris_at_cursor(&self) -> Option<usize> {
        self.rows.get(self.cursor_row())?.debris
    }

    pub fn go_to_row(&mut self, row: usize) {
        self.cursor = self.lines.partition_point(|line| line.row < row);
        self.step(0);
    }

    pub fn step(&mut self, lines: isize) {
        let last = self.lines.len().saturating_sub(1);
        self.cursor = self.cursor.saturating_add_signed(lines).min(last);
    }

    /// Scrolls by half panes, and takes the cursor along.
    pub fn scroll(&mut self, halves: isize) {
        let lines = halves * (self.height / 2).max(1).cast_signed();
        self.top = self.top.saturating_add_signed(lines);
        self.step(lines);
    }

    /// Moves to the next or the previous finding, if there is one.
    pub fn seek_finding(&mut self, forward: bool) -> bool {
        let at = self.cursor_row();
        let mut findings = (0..self.rows.len()).filter(|&row| self.rows[row].is_finding);
        let found = if forward {
            findings.find(|&row| row > at)
        } else {
            findings.rfind(|&row| row < at)
        };
        found.inspect(|&row| self.go_to_row(row)).is_some()
    }
}
