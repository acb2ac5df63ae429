//! Syntax colours, from the terminal's own sixteen so that they suit its theme.
//!
//! They are worked out on another thread, so that no frame waits for them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use ratatui::style::Style;
use tree_sitter_highlight::{HighlightConfiguration, HighlightEvent};

use super::change::Change;
use crate::syntax::Language;

/// The next file waits for this one, which stays plain from there on.
const MAX_TIME: Duration = Duration::from_secs(1);

/// A syntax tree takes some fifty times the memory of its text.
const MAX_BYTES: usize = 1 << 20;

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

/// Bytes of a text, in order.
pub type Colours = Vec<(Range<usize>, Style)>;

pub struct Highlighter(mpsc::Sender<Arc<Change>>);

impl Highlighter {
    pub fn start() -> Self {
        let (sender, requests) = mpsc::channel::<Arc<Change>>();
        thread::spawn(move || {
            let mut queries = Queries::default();
            while let Ok(change) = requests.recv() {
                // The person has moved on from any but the last.
                let change = requests.try_iter().last().unwrap_or(change);
                change
                    .colours
                    .get_or_init(|| queries.colours(&change.path.name(), &change.new.whole));
            }
        });
        Self(sender)
    }

    pub fn colour(&self, change: &Arc<Change>) {
        if self.0.send(change.clone()).is_err() {
            change.colours.get_or_init(Vec::new);
        }
    }
}

/// Each language's compiled query.
#[derive(Default)]
struct Queries(HashMap<&'static str, Option<HighlightConfiguration>>);

impl Queries {
    fn colours(&mut self, path: &str, text: &str) -> Colours {
        let language = Language::of(path, text).filter(|_| text.len() <= MAX_BYTES);
        let query = language.and_then(|it| {
            self.0
                .entry(it.name)
                .or_insert_with(|| configure(it))
                .as_ref()
        });
        query.map_or_else(Vec::new, |query| pieces(query, text))
    }
}

fn configure(language: &Language) -> Option<HighlightConfiguration> {
    let query = language.highlight_query();
    let mut configuration =
        HighlightConfiguration::new(language.grammar(), language.name, &query, "", "").ok()?;
    configuration.configure(&STYLES.map(|(name, _)| name));
    Some(configuration)
}

/// As far as there was time for.
fn pieces(configuration: &HighlightConfiguration, text: &str) -> Colours {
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
                    pieces.extend(styles.last().map(|&style| (start..end, style)));
                }
            }
        }
        pieces
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_keeps_its_colour_across_lines() {
        let text = "x = '''one\nif two'''\nif x: pass\n";
        let colours = Queries::default().colours("a.py", text);
        let style_at = |at: usize| colours.iter().find(|it| it.0.contains(&at)).map(|it| it.1);
        assert_eq!(
            style_at(text.find("if").unwrap()),
            Some(Style::new().green())
        );
        assert_eq!(
            style_at(text.rfind("if").unwrap()),
            Some(Style::new().magenta())
        );
    }
}
