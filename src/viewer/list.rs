//! Draws the list of entries.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{HighlightSpacing, List};

use super::app::{App, Entry, Focus, entries};
use super::content;
use super::theme::{self, MUTED};
use crate::display::{fit_end, pad};
use crate::projections::verdict::{FileRow, Tone};
use crate::text::{count, one_line};

/// With `tall`, a file may take a second line.
pub fn draw(frame: &mut Frame<'_>, area: Rect, app: &mut App, tall: bool) {
    let Some(verdict) = &app.verdict else { return };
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
        Entry::File(file) => file_entry(file, width, tall),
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

fn file_entry(file: &FileRow, width: usize, tall: bool) -> Text<'static> {
    let (labels, style) = (&file.labels, theme::style(file.labels.tone));
    let mark = match labels.tone {
        Tone::Unjudged => "? ",
        Tone::Look => "● ",
        _ => "  ",
    };
    let kind = if file.flagged {
        labels.kind.clone()
    } else {
        String::new()
    };
    let score = format!(" {:>4}", labels.score);
    let columns = if tall {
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

    let remarks = remarks(file).join(", ");
    if tall && (file.flagged || !remarks.is_empty()) {
        let kind = if file.flagged {
            format!("  {kind}")
        } else {
            kind
        };
        text.push_line(vec![
            Span::styled(kind, style),
            Span::styled(format!("  {remarks}"), MUTED),
        ]);
    }
    text
}

fn remarks(file: &FileRow) -> Vec<String> {
    let warnings = content::reasons(file).filter(|_| !file.flagged).count();
    let warnings = (warnings > 0).then(|| count(warnings, "warning"));
    let debris: usize = file.debris.values().sum();
    let debris = (debris > 0).then(|| count(debris, "debris item"));
    let asides = file.labels.asides.iter().cloned();
    warnings.into_iter().chain(debris).chain(asides).collect()
}
