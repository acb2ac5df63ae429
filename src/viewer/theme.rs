//! The styles that the parts of the viewer share.

use ratatui::style::{Color, Style};
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType};

use crate::events::Level;

pub const MUTED: Style = Style::new().dim();
pub const KEY: Style = Style::new().cyan().bold();
pub const DEBRIS: Style = Style::new().cyan();

pub fn cursor() -> Span<'static> {
    Span::styled("▌", Color::Blue)
}

pub fn color(level: Level) -> Color {
    match level {
        Level::Ok => Color::Green,
        Level::Unsure => Color::Yellow,
        Level::Look => Color::Red,
    }
}

pub fn line_counts(added: usize, removed: usize) -> [Span<'static>; 2] {
    [
        Span::styled(format!(" +{added}"), Color::Green),
        Span::styled(format!(" -{removed} "), Color::Red),
    ]
}

pub fn pane(focused: bool) -> Block<'static> {
    let border = if focused { Style::new().blue() } else { MUTED };
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(border)
        .title_style(Style::reset())
}
