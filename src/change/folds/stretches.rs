//! Cuts a hunk where its folded lines meet those that have to be read.

use super::{Marks, Parsed};
use crate::change::hunks::Hunk;
use crate::events::{Fold, Stretch};
use crate::syntax::Rows;

/// Cutting a hunk to fold fewer lines than this would cost the reader more than it saves.
const MIN_CUT_LINES: usize = 3;

/// One changed line.
struct Line {
    is_added: bool,
    /// In the new file, from one.
    stands_at: u32,
    is_blank: bool,
    fold: Option<Fold>,
}

pub fn whole(hunk: &Hunk, fold: Option<Fold>) -> Stretch {
    let recorded = hunk.recorded(None);
    Stretch {
        line: recorded.line,
        end_line: recorded.end_line,
        added: recorded.added,
        removed: recorded.removed,
        fold,
        repeats: None,
    }
}

pub fn of_each(file: &Parsed<'_>, marks: &Marks) -> Vec<Vec<Stretch>> {
    let rows = [Rows::of(&file.diff.old), Rows::of(&file.diff.new)];
    let of_hunk = |(hunk, &is_layout): (&Hunk, &bool)| match is_layout {
        true => vec![whole(hunk, Some(Fold::Layout))],
        false => cut(hunk, lines(hunk, &rows, marks)),
    };
    file.hunks
        .iter()
        .zip(&file.trees.is_layout)
        .map(of_hunk)
        .collect()
}

/// In the order of a patch.
fn lines(hunk: &Hunk, rows: &[Rows<'_>; 2], marks: &Marks) -> Vec<Line> {
    let line = |side: usize, row: usize, new_row: usize| Line {
        is_added: side == 1,
        stands_at: (new_row + 1).min(rows[1].count()).max(1) as u32,
        is_blank: rows[side].line(row).is_empty(),
        fold: marks[side][row],
    };
    let mut lines = Vec::new();
    for it in &hunk.replacements {
        lines.extend(it.old.clone().map(|row| line(0, row, it.new.start)));
        lines.extend(it.new.clone().map(|row| line(1, row, row)));
    }
    lines
}

fn cut(hunk: &Hunk, mut lines: Vec<Line>) -> Vec<Stretch> {
    // A blank line goes with the line before it, or else with the first that is not blank.
    let Some(mut before) = lines.iter().find(|it| !it.is_blank).map(|it| it.fold) else {
        return Vec::new();
    };
    for line in &mut lines {
        if line.is_blank {
            line.fold = before;
        }
        before = line.fold;
    }
    let fold_of = |run: &[Line]| run.iter().map(|it| it.fold).min().flatten();
    if let Some(fold) = fold_of(&lines) {
        return vec![whole(hunk, Some(fold))];
    }
    let is_alike = |a: &Line, b: &Line| a.fold.is_some() == b.fold.is_some();
    for run in lines.chunk_by_mut(is_alike) {
        let has_move = run.iter().any(|it| it.fold == Some(Fold::Moved));
        if run.iter().filter(|it| !it.is_blank).count() < MIN_CUT_LINES - usize::from(has_move) {
            run.iter_mut().for_each(|it| it.fold = None);
        }
    }
    let stretch = |run: &[Line]| {
        let added = run.iter().filter(|it| it.is_added).count();
        Stretch {
            line: run[0].stands_at,
            end_line: run[run.len() - 1].stands_at,
            added,
            removed: run.len() - added,
            fold: fold_of(run),
            repeats: None,
        }
    };
    let stretches: Vec<Stretch> = lines.chunk_by(is_alike).map(stretch).collect();
    if stretches.len() > 1 {
        stretches
    } else {
        Vec::new()
    }
}
