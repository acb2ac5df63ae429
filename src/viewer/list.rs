//! Draws the list of entries.

use ratatui::Frame;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{HighlightSpacing, List};

use super::app::{App, Entry, Focus, entries};
use super::theme::{self, MUTED};
use crate::display::{fit_end, pad};
use crate::projections::verdict::{FileRow, RULE, Tone};
use crate::text::{count, one_line, shorten};

/// Beside the page, a file has two lines.
fn is_tall(app: &App) -> bool {
    app.areas[0].y == app.areas[1].y
}

/// The entry that is drawn at a line of the pane.
pub fn entry_at(app: &App, line: usize) -> Option<usize> {
    let listed = entries(app.shown.as_ref()?)
        .into_iter()
        .enumerate()
        .skip(app.list.offset());
    let height =
        |entry: Entry<'_>| 1 + usize::from(is_tall(app) && matches!(entry, Entry::File(_)));
    listed
        .flat_map(|(index, entry)| std::iter::repeat_n(index, height(entry)))
        .nth(line)
}

pub fn draw(frame: &mut Frame<'_>, app: &mut App) {
    let area = app.areas[0];
    let Some(verdict) = app.shown.as_ref().filter(|_| !area.is_empty()) else {
        return;
    };
    let width = usize::from(area.width.saturating_sub(4));
    let items = entries(verdict).into_iter().map(|entry| match entry {
        Entry::Overview => Text::from("≡ All changes"),
        Entry::Rule(rule) => Text::from(
            format!(
                "✗ rule {}",
                one_line(rule.id.as_deref().unwrap_or_default())
            )
            .red(),
        ),
        Entry::File(file) => file_entry(app, file, width),
    });
    let items: Vec<Text<'_>> = items.collect();
    let mut block = theme::pane(app.focus == Focus::List);
    let overflows =
        items.iter().map(Text::height).sum::<usize>() > usize::from(block.inner(area).height);
    if let Some(at) = app.list.selected().filter(|_| overflows) {
        block = block.title_bottom(
            Line::styled(format!(" {}/{} ", at + 1, items.len()), MUTED).right_aligned(),
        );
    }
    let list = List::new(items)
        .block(block)
        .highlight_symbol(theme::cursor())
        .repeat_highlight_symbol(true)
        .highlight_spacing(HighlightSpacing::Always)
        .scroll_padding(1);
    frame.render_stateful_widget(list, area, &mut app.list);
}

fn file_entry(app: &App, file: &FileRow, width: usize) -> Text<'static> {
    let (labels, style) = (&file.labels, theme::style(file.labels.tone));
    let mark = match labels.tone {
        Tone::Unjudged => "? ",
        Tone::Look => "● ",
        _ => "  ",
    };
    let kind = if file.flagged {
        labels.kind.as_str()
    } else {
        ""
    };
    let score = format!(" {:>4}", labels.score);
    let columns = if is_tall(app) {
        score
    } else {
        format!(" {kind:>16}{score}")
    };
    let room = width.saturating_sub(2 + columns.len());
    let path = pad(&fit_end(file.path.as_str(), room), room);
    let path = Span::styled(
        path,
        if file.flagged {
            Style::new().bold()
        } else {
            Style::new()
        },
    );
    let mut text = Text::from(Line::from(vec![
        Span::styled(mark, style),
        path,
        Span::styled(columns, style),
    ]));
    if is_tall(app) {
        let kind = file
            .flagged
            .then(|| Span::styled(format!("  {kind}"), style));
        let room = width.saturating_sub(2 + kind.as_ref().map_or(0, Span::width));
        let remarks = Span::styled(
            format!("  {}", shorten(&remarks(app, file).join(", "), room)),
            MUTED,
        );
        text.push_line(Line::from_iter(kind.into_iter().chain([remarks])));
    }
    text
}

fn remarks(app: &App, file: &FileRow) -> Vec<String> {
    let warnings = file
        .warnings()
        .filter(|it| !file.flagged && it.code != RULE)
        .count();
    let notes = app
        .notes
        .iter()
        .filter(|note| note.place.path == file.path)
        .count();
    let counts = [
        (warnings, "warning"),
        (notes, "note"),
        (file.debris.values().sum(), "debris item"),
    ];
    let left = (file.added + file.removed > 0).then(|| format!("{} left", app.lines_left(file)));
    let counts = counts
        .into_iter()
        .filter(|it| it.0 > 0)
        .map(|(n, noun)| count(n, noun));
    left.into_iter()
        .chain(counts)
        .chain(file.labels.asides.iter().cloned())
        .collect()
}
