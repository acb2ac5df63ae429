//! The styles that the parts of the viewer share.

use ratatui::style::{Color, Style};
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType};

use crate::projections::verdict::Tone;

pub const MUTED: Style = Style::new().dim();
pub const KEY: Style = Style::new().cyan().bold();
pub const NOTE: Style = Style::new().magenta().bold();
pub const DEBRIS: Style = Style::new().cyan();

pub fn cursor() -> Span<'static> {
    Span::styled("▌", Color::Blue)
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

pub fn style(tone: Tone) -> Style {
    match tone {
        Tone::Ok => Color::Green.into(),
        Tone::Unsure => Color::Yellow.into(),
        Tone::Look => Color::Red.into(),
        Tone::Unjudged => Color::Magenta.into(),
        Tone::Plain => Style::new(),
        Tone::Muted => MUTED,
    }
}
