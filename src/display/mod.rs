//! Text for a terminal. It always carries colour codes; the writer strips them where they are
//! not wanted.

mod explanation;
pub mod formats;
mod patch;
mod status;
mod verdict;

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub use self::explanation::explanation;
pub use self::patch::patch;
pub use self::status::{cells as status_cells, status};
pub use self::verdict::{Hints, verdict};
use crate::projections::verdict::Tone;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const MAGENTA: Style = AnsiColor::Magenta.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn style(tone: Tone) -> Style {
    match tone {
        Tone::Ok => GREEN,
        Tone::Unsure => YELLOW,
        Tone::Look => RED,
        Tone::Unjudged => MAGENTA,
        Tone::Plain => Style::new(),
        Tone::Muted => DIM,
    }
}

/// `text` followed by spaces up to `width` columns.
pub fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// The end of `path` that fits in `width` columns, since that is where its name is.
pub fn fit_end(path: &str, width: usize) -> String {
    if path.width() <= width {
        return path.to_owned();
    }
    let mut used = 1;
    let fits = |&(_, c): &(usize, char)| {
        used += c.width().unwrap_or(0);
        used <= width
    };
    let start = path
        .char_indices()
        .rev()
        .take_while(fits)
        .last()
        .map_or(path.len(), |(at, _)| at);
    format!("…{}", &path[start..])
}

/// `text` in lines of at most `width` columns, but for words that are longer.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + 1 + word.width() <= width => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
