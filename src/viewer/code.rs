//! The rows of a file's diff: its hunks, each open or closed, and the unchanged lines around them.

use std::collections::BTreeSet;
use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;

use super::change::{Block, Change};
use super::paint;
use super::row::{Body, Code, Role, Row};
use super::theme::{self, MUTED};
use crate::projections::verdict::{FileRow, HunkRow, Which};
use crate::text::count;

/// How a diff is to be shown.
pub struct Layout<'a> {
    pub file: &'a FileRow,
    pub change: &'a Change,
    pub turn: Option<Which>,
    /// Whether there are several turns, so that a hunk should name its own.
    pub names_prompts: bool,
    pub is_side_by_side: bool,
    pub context: usize,
    /// Unchanged lines of the new file that are shown wherever they are.
    pub opened: BTreeSet<usize>,
    /// Whether the person has opened a hunk that starts closed, or closed another.
    pub is_toggled: &'a dyn Fn(&HunkRow) -> bool,
}

/// Whether `hunk` is still to be decided on.
pub fn is_due(hunk: &HunkRow, turn: Option<Which>) -> bool {
    !hunk.kept && turn.is_none_or(|which| which.has_hunk(hunk))
}

/// One end of a run of unchanged lines, if an open hunk is there.
type End = Option<Option<usize>>;

impl Layout<'_> {
    pub fn rows(&self) -> Vec<Row> {
        let (mut rows, mut shown, mut above) = (Vec::new(), (0, 0), None);
        let blocks = Vec::from_iter(self.change.blocks.iter().enumerate());
        for own in blocks.chunk_by(|a, b| a.1.hunk == b.1.hunk) {
            let (first, last) = (own[0].1, &own[own.len() - 1].1.lines);
            let hunk = first.hunk.map(|at| &self.file.hunks[at]);
            let is_open = hunk.is_none_or(|it| self.is_open(it));
            let below = is_open.then_some(first.hunk);
            let head = hunk.map(|it| Row {
                hunk: first.hunk,
                ..self.head(it, is_open)
            });
            self.unchanged(
                &mut rows,
                (shown.0, shown.1..first.lines.new.start),
                [above, below],
                head,
            );
            shown = (first.lines.old.start, first.lines.new.start);
            for &(index, block) in own.iter().filter(|_| is_open) {
                self.unchanged(
                    &mut rows,
                    (shown.0, shown.1..block.lines.new.start),
                    [below; 2],
                    None,
                );
                self.changed(&mut rows, index, block);
                shown = (block.lines.old.end, block.lines.new.end);
            }
            (shown, above) = ((last.old.end, last.new.end), below);
        }
        self.unchanged(
            &mut rows,
            (shown.0, shown.1..self.change.new.count()),
            [above, None],
            None,
        );
        rows
    }

    pub fn is_open(&self, hunk: &HunkRow) -> bool {
        (is_due(hunk, self.turn) && hunk.fold.is_none()) != (self.is_toggled)(hunk)
    }

    /// Adds the `lines` that are to be seen, of which the first is `old` in the old file. The `head`
    /// of the next hunk goes above that hunk's share of them.
    fn unchanged(
        &self,
        rows: &mut Vec<Row>,
        (old, lines): (usize, Range<usize>),
        [above, below]: [End; 2],
        head: Option<Row>,
    ) {
        let shared = if above.is_some() {
            lines.len().div_ceil(2)
        } else {
            lines.len()
        };
        let trail = lines.end - below.map_or(0, |_| self.context.min(shared));
        let lead = trail.min(lines.start + above.map_or(0, |_| self.context));
        let code = |new: usize, hunk: End| Row {
            body: Body::Code(Code {
                old: Some(old + new - lines.start),
                new: Some(new),
                block: None,
            }),
            hunk: hunk.flatten(),
            line: Some(new as u32 + 1),
            ..Row::default()
        };
        rows.extend((lines.start..lead).map(|new| code(new, above)));
        let mut next = lead;
        for new in self.opened.range(lead..trail).copied().chain([trail]) {
            let is_beside_code =
                rows.last().is_some_and(|row| row.code().is_some()) || new < lines.end;
            match new - next {
                0 => {}
                // Its own row would take as much room.
                1 if is_beside_code => rows.push(code(next, None)),
                _ if is_beside_code || below.is_some() => rows.push(self.gap(next..new)),
                _ => {}
            }
            rows.extend((new < trail).then(|| code(new, None)));
            next = new + 1;
        }
        rows.extend(head);
        rows.extend((trail..lines.end).map(|new| code(new, below)));
    }

    fn changed(&self, rows: &mut Vec<Row>, index: usize, Block { lines, hunk }: &Block) {
        let row = |old: Option<usize>, new: Option<usize>| {
            let line = match self.change.new.count() {
                0 => old.unwrap_or(0),
                count => new
                    .unwrap_or(lines.new.start.max(self.paired_end(lines.new.end)))
                    .min(count - 1),
            };
            Row {
                body: Body::Code(Code {
                    old,
                    new,
                    block: Some(index),
                }),
                hunk: *hunk,
                line: Some(line as u32 + 1),
                ..Row::default()
            }
        };
        let (mut old, mut new) = (lines.old.clone(), lines.new.clone());
        if self.is_side_by_side {
            rows.extend((0..old.len().max(new.len())).map(|_| row(old.next(), new.next())));
        } else {
            rows.extend(
                old.map(|at| row(Some(at), None))
                    .chain(new.map(|at| row(None, Some(at)))),
            );
        }
    }

    /// Side by side, the removed lines that have no partner come after the last added one.
    fn paired_end(&self, end: usize) -> usize {
        if self.is_side_by_side {
            end.saturating_sub(1)
        } else {
            0
        }
    }

    fn gap(&self, lines: Range<usize>) -> Row {
        let lead = format!("{:>1$}   ", "⋮", paint::digits(self.change));
        Row {
            line: Some(lines.start as u32 + 1),
            ..Row::words(lead, count(lines.len(), "unchanged line"), MUTED).with(Role::Gap(lines))
        }
    }

    fn head(&self, hunk: &HunkRow, is_open: bool) -> Row {
        let (mark, style) = match () {
            () if hunk.kept => ("✓ ", Style::new().green()),
            () if hunk.flagged && is_open => ("● ", Style::new().red().bold()),
            () if hunk.flagged => ("▸ ", Style::new().red()),
            () if is_open => ("▾ ", Style::new().cyan().bold()),
            () => ("▸ ", Style::new().cyan()),
        };
        let mut text = vec![Span::styled(hunk.to_string(), style), Span::raw(" ")];
        text.extend(theme::line_counts(hunk.added, hunk.removed));
        let prompt = hunk.prompt_index.filter(|_| self.names_prompts);
        let asides = [
            hunk.kept.then(|| "kept".to_owned()),
            hunk.aside.clone().filter(|_| !hunk.kept),
            (!hunk.kept && !is_due(hunk, self.turn)).then(|| "another turn's".to_owned()),
            prompt.map(|index| format!("prompt {}", index + 1)),
        ];
        let asides = Vec::from_iter(asides.into_iter().flatten()).join(" · ");
        text.extend((!asides.is_empty()).then(|| Span::styled(format!(" {asides} "), MUTED)));
        Row {
            line: Some(hunk.line),
            ..Row::spans(Span::styled(mark, style), text).with(Role::Head { is_open })
        }
    }
}
