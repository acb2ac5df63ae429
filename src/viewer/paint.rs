//! Turns a row into lines of the screen. Only those in sight are ever painted.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use regex::Regex;

use super::cells::wrap;
use super::change::Change;
use super::row::{Body, Code, Role, Row};
use super::theme::MUTED;
use super::words::{self, Words};

const OLD: usize = 0;
const NEW: usize = 1;

/// A longer line gets no colours.
const MAX_STYLED_BYTES: usize = 4000;

const FOUND: Style = Style::new().black().on_yellow().not_dim().not_reversed();

#[derive(Default)]
pub struct Painter {
    pub change: Option<Arc<Change>>,
    pub is_side_by_side: bool,
    pub search: Option<Regex>,
    /// By block.
    words: HashMap<usize, Words>,
}

/// The cells that the number of any line of `change` fits in.
pub fn digits(change: &Change) -> usize {
    change.old.count().max(change.new.count()).max(1).ilog10() as usize + 1
}

impl Painter {
    pub fn of(change: Arc<Change>, is_side_by_side: bool) -> Self {
        Self {
            change: Some(change),
            is_side_by_side,
            ..Self::default()
        }
    }

    pub fn lines(&mut self, row: &Row, width: usize) -> Vec<Line<'static>> {
        let code = match &row.body {
            Body::Words { lead, text } => {
                let mut lines = hanging(lead.clone(), text, width);
                // A rule sets each open hunk apart.
                if let Some(last) = lines
                    .last_mut()
                    .filter(|_| row.role == Role::Head { is_open: true })
                {
                    last.push_span(Span::styled(
                        "─".repeat(width.saturating_sub(last.width())),
                        MUTED,
                    ));
                }
                return lines;
            }
            Body::Code(code) => *code,
        };
        if !self.is_side_by_side {
            return self.side(if code.new.is_some() { NEW } else { OLD }, code, row, width);
        }
        let half = width.saturating_sub(1) / 2;
        let [old, new] = [OLD, NEW].map(|side| self.side(side, code, row, half));
        let height = old.len().max(new.len());
        let (mut old, mut new) = (old.into_iter(), new.into_iter());
        let join = |_| {
            let mut line = old.next().unwrap_or_default();
            line.push_span(" ".repeat(half.saturating_sub(line.width())));
            line.push_span(Span::styled("│", MUTED));
            line.extend(new.next().unwrap_or_default());
            line
        };
        (0..height).map(join).collect()
    }

    fn side(&mut self, side: usize, code: Code, row: &Row, width: usize) -> Vec<Line<'static>> {
        let (Some(change), Some(index)) = (&self.change, [code.old, code.new][side]) else {
            return Vec::new();
        };
        let text = [&change.old, &change.new][side];
        let whole = text.line(index);
        let line = whole.strip_suffix('\r').unwrap_or(whole);
        let start = text.bytes_of(&(index..index)).start;
        let (sign, tint) = match (code.block, side) {
            (None, _) => (' ', MUTED),
            (_, OLD) => ('-', Style::new().red()),
            _ => ('+', Style::new().green()),
        };

        let mut layers = vec![(0..line.len(), if sign == '+' { Style::new() } else { tint })];
        // An unchanged line has the colours of its twin on the new side.
        if let Some(new) = code.new.filter(|_| sign != '-') {
            layers.extend(colours(change, new));
        }
        if let Some(block) = code.block {
            let differing =
                || words::differing([&change.old, &change.new], &change.blocks[block].lines);
            let own = &self.words.entry(block).or_insert_with(differing)[side];
            layers.extend(
                words::in_line(own, line, start)
                    .into_iter()
                    .map(|at| (at, tint.reversed())),
            );
        }
        if row.is_struck && sign != '-' {
            layers.push((
                line.len() - line.trim_start().len()..line.len(),
                Style::new().crossed_out(),
            ));
        }
        let found = self.search.iter().flat_map(|search| search.find_iter(line));
        layers.extend(found.map(|it| (it.range(), FOUND)));
        if line.len() > MAX_STYLED_BYTES {
            layers.truncate(1);
        }

        let mut spans = layered(line, &layers);
        spans.extend((change.shows_returns && line != whole).then(|| Span::styled("␍", tint)));
        // In one column, only the new file's lines are numbered.
        let is_numbered = side == NEW || self.is_side_by_side || change.new.count() == 0;
        let number = if is_numbered {
            (index + 1).to_string()
        } else {
            String::new()
        };
        let gutter = format!("{number:>0$} {sign} ", digits(change));
        let style = if code.block.is_some() {
            tint.bold()
        } else {
            tint
        };
        hanging(Span::styled(gutter, style), &spans, width)
    }
}

/// Those of a line of the new file, by its own bytes.
fn colours(change: &Change, index: usize) -> impl Iterator<Item = (Range<usize>, Style)> {
    let bytes = change.new.bytes_of(&(index..index + 1));
    let all = change.colours.get().map_or(&[][..], Vec::as_slice);
    let own = all[all.partition_point(|(at, _)| at.end <= bytes.start)..].iter();
    own.take_while(move |(at, _)| at.start < bytes.end)
        .map(move |(at, style)| {
            (
                at.start.saturating_sub(bytes.start)..at.end - bytes.start,
                *style,
            )
        })
}

/// `line` with each of `layers` laid over those before it.
fn layered(line: &str, layers: &[(Range<usize>, Style)]) -> Vec<Span<'static>> {
    let ends = layers.iter().flat_map(|(at, _)| [at.start, at.end]);
    let mut cuts = Vec::from_iter(ends.map(|at| line.floor_char_boundary(at)));
    cuts.sort_unstable();
    cuts.dedup();
    let span = |ends: &[usize]| {
        let over = layers.iter().filter(|(at, _)| at.contains(&ends[0]));
        let style = over.fold(Style::new(), |style, (_, layer)| style.patch(*layer));
        Span::styled(line[ends[0]..ends[1]].to_owned(), style)
    };
    cuts.windows(2).map(span).collect()
}

fn hanging(lead: Span<'static>, text: &[Span<'_>], width: usize) -> Vec<Line<'static>> {
    let indent = Span::raw(" ".repeat(lead.width()));
    let mut lines = wrap(text, width.saturating_sub(lead.width()).max(2));
    for (line, lead) in lines
        .iter_mut()
        .zip([lead].into_iter().chain(std::iter::repeat(indent)))
    {
        line.spans.insert(0, lead);
    }
    lines
}
