//! Syntax colours, from the terminal's own sixteen so that they suit its theme.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use ratatui::style::Style;
use ratatui::text::Span;
use tree_sitter_highlight::{HighlightConfiguration, HighlightEvent};

use crate::syntax::Language;

/// Keys wait while a file is coloured, so one that takes longer stays plain from there on.
const MAX_TIME: Duration = Duration::from_secs(1);

/// Red is left out because it means a removed line, and grey because some themes hide it.
const STYLES: [(&str, Style); 12] = [
    ("attribute", Style::new().yellow()),
    ("boolean", Style::new().yellow()),
    ("comment", Style::new().italic()),
    ("constant", Style::new().yellow()),
    ("constructor", Style::new().cyan()),
    ("function", Style::new().blue()),
    ("keyword", Style::new().magenta()),
    ("number", Style::new().yellow()),
    ("string", Style::new().green()),
    ("tag", Style::new().blue()),
    ("type", Style::new().cyan()),
    ("variable.builtin", Style::new().magenta()),
];

/// Keeps each language's compiled query.
#[derive(Default)]
pub struct Highlighter {
    configurations: HashMap<&'static str, Option<HighlightConfiguration>>,
}

impl Highlighter {
    /// The lines of `text`, without their line feeds.
    pub fn lines(&mut self, path: &str, text: &str) -> Vec<Vec<Span<'static>>> {
        let configuration = Language::of(path, text).and_then(|language| {
            let known = self.configurations.entry(language.name);
            known.or_insert_with(|| configure(language)).as_ref()
        });
        let mut pieces = configuration.map_or_else(Vec::new, |c| colored_pieces(c, text));
        let colored_to = pieces.last().map_or(0, |(range, _)| range.end);
        pieces.push((colored_to..text.len(), Style::new()));

        let mut lines = Vec::new();
        let mut line = Vec::new();
        for (range, style) in pieces {
            let piece = String::from_utf8_lossy(&text.as_bytes()[range]);
            for (index, part) in piece.split('\n').enumerate() {
                if index > 0 {
                    lines.push(std::mem::take(&mut line));
                }
                line.push(Span::styled(part.to_owned(), style));
            }
        }
        lines.push(line);
        lines
    }
}

fn configure(language: &Language) -> Option<HighlightConfiguration> {
    let query = language.highlight_query();
    let mut configuration =
        HighlightConfiguration::new(language.grammar(), language.name, &query, "", "").ok()?;
    configuration.configure(&STYLES.map(|(name, _)| name));
    Some(configuration)
}

/// Adjoining byte ranges from the start of `text`, as far as there was time for.
fn colored_pieces(
    configuration: &HighlightConfiguration,
    text: &str,
) -> Vec<(Range<usize>, Style)> {
    let cancelled = &AtomicUsize::new(0);
    thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            let _ = finished.recv_timeout(MAX_TIME);
            cancelled.store(1, Ordering::Relaxed);
        });
        let mut highlighter = tree_sitter_highlight::Highlighter::new();
        let events = highlighter.highlight(
            configuration,
            text.as_bytes(),
            None,
            Some(cancelled),
            |_| None,
        );
        let mut pieces = Vec::new();
        let mut styles = Vec::new();
        for event in events.into_iter().flatten().map_while(Result::ok) {
            match event {
                HighlightEvent::HighlightStart(which) => styles.push(STYLES[which.0].1),
                HighlightEvent::HighlightEnd => drop(styles.pop()),
                HighlightEvent::Source { start, end } => {
                    pieces.push((start..end, styles.last().copied().unwrap_or_default()));
                }
            }
        }
        pieces
    })
}

#[cfg(test)]
mod tests {
    use ratatui::style::Color;

    use super::*;

    fn text_of(lines: &[Vec<Span<'_>>]) -> String {
        let line =
            |spans: &Vec<Span<'_>>| spans.iter().map(|span| &*span.content).collect::<String>();
        lines.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn a_string_keeps_its_colour_across_lines() {
        let lines = Highlighter::default().lines("a.py", "x = '''one\nif two'''\nif x: pass\n");
        assert!(lines[1].contains(&Span::styled("if two'''", Color::Green)));
        assert!(lines[2].contains(&Span::styled("if", Color::Magenta)));
    }

    #[test]
    fn no_text_is_lost_whatever_the_language_makes_of_it() {
        let text = "\u{feff}fn (привет {\r\n\t\"🙂\0 /* \n\nend";
        for path in ["a.rs", "a.sh", "a.kt", "a.unknown"] {
            assert_eq!(
                text_of(&Highlighter::default().lines(path, text)),
                text,
                "{path}"
            );
        }
    }
}
