//! Fitting text to the cells of a terminal.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::text;

/// `spans` in lines of at most `width` cells, broken at a space where one is near the end.
///
/// Nothing is dropped, and control characters are spelled out.
pub fn wrap(spans: &[Span<'_>], width: usize) -> Vec<Line<'static>> {
    let printable = |span: &Span<'_>| {
        let content = span.content.replace('\t', "    ");
        Span::styled(text::one_line(&content).into_owned(), span.style)
    };
    let whole = Line::from_iter(spans.iter().map(printable));
    if whole.width() <= width {
        return vec![whole];
    }
    let graphemes: Vec<_> = whole.styled_graphemes(Style::new()).collect();
    let mut rest = &graphemes[..];
    let mut lines = Vec::new();
    while !rest.is_empty() {
        let mut end = fitting(rest.iter().map(|grapheme| grapheme.symbol), width).max(1);
        if end < rest.len() {
            let space = rest[..end]
                .iter()
                .rposition(|grapheme| grapheme.symbol == " ");
            end = space.filter(|&at| at >= end / 2).map_or(end, |at| at + 1);
        }
        let runs = rest[..end].chunk_by(|a, b| a.style == b.style);
        lines.push(Line::from_iter(runs.map(|run| {
            let content: String = run.iter().map(|grapheme| grapheme.symbol).collect();
            Span::styled(content, run[0].style)
        })));
        rest = &rest[end..];
    }
    lines
}

/// How many of `symbols` fit in `width` cells.
fn fitting<'a>(symbols: impl Iterator<Item = &'a str>, width: usize) -> usize {
    let mut used = 0;
    let fits = |symbol: &&str| {
        used += symbol.width();
        used <= width
    };
    symbols.take_while(fits).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn wrapping_keeps_every_character_within_the_width(
            text in "[a я設🙂\u{1b}\u{202e}]{0,80}",
            width in 2usize..30,
        ) {
            let lines = wrap(&[Span::raw(&text)], width);
            prop_assert!(lines.iter().all(|line| line.width() <= width));
            let joined: String = lines.iter().map(Line::to_string).collect();
            prop_assert_eq!(joined, text::one_line(&text));
        }
    }
}
