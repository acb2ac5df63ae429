//! One version of a changed file.
//!
//! A *view* is the text with some parts blanked and every offset kept, so that a pattern can look
//! at code alone or at comments alone. Views need a parse, which most files never do: callers
//! first look for a hint in the plain text.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;

use crate::privacy::pattern::Pattern;
use crate::syntax::{self, Idioms, Language, Rows, Topic};
use crate::{filekind, privacy};

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Plain,
    /// Without comments or the contents of strings.
    Code,
    /// Code with its strings.
    Uncommented,
    Comments,
}

pub struct Side<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub language: Option<&'static Language>,
    /// This side's rows of each replacement. Empty where only the other side has lines.
    pub replacements: Vec<Range<usize>>,
    pub rows: Rows<'a>,
    spans: OnceCell<Vec<Span>>,
    views: [OnceCell<String>; 3],
    redacted: OnceCell<Vec<String>>,
}

/// A comment, or else a string.
struct Span {
    bytes: Range<usize>,
    is_comment: bool,
}

impl<'a> Side<'a> {
    pub fn new(path: &'a str, text: &'a str, replacements: Vec<Range<usize>>) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self {
            path,
            text,
            language: Language::of(path, text),
            replacements,
            rows: Rows::of(text),
            spans: OnceCell::new(),
            views: Default::default(),
            redacted: OnceCell::new(),
        }
    }

    pub fn is_source(&self) -> bool {
        self.language.is_some() || filekind::is_source(self.path)
    }

    /// Where the tests start that are kept at the end of the file, or else its end.
    pub fn first_test_row(&self) -> usize {
        static TEST_MODULE: Idioms = Idioms::new("(?m){}", &[Topic::TestModule]);
        let module = TEST_MODULE.ranges(self.text).next();
        module.map_or(self.rows.count(), |bytes| self.rows.row_of(bytes.start))
    }

    /// The text of `rows`, as far as they exist.
    pub fn slice(&self, view: View, rows: Range<usize>) -> &str {
        &self.view(view)[self.rows.span(rows)]
    }

    pub fn line(&self, view: View, row: usize) -> &str {
        self.slice(view, row..row + 1).trim()
    }

    /// Redacts the whole file, because a line alone may not show that it holds a secret.
    pub fn redacted_line(&self, row: usize) -> &str {
        let redact = || {
            privacy::redact(self.text)
                .lines()
                .map(str::to_owned)
                .collect()
        };
        self.redacted
            .get_or_init(redact)
            .get(row)
            .map_or("", String::as_str)
    }

    pub fn changed_rows(&self) -> impl Iterator<Item = usize> {
        self.replacements.iter().flat_map(Range::clone)
    }

    /// The index of the replacement that changed one of `rows`, or took lines from between them.
    pub fn replacement_within(&self, rows: Range<usize>) -> Option<usize> {
        let index = self
            .replacements
            .partition_point(|replacement| replacement.end <= rows.start);
        (self.replacements.get(index)?.start < rows.end).then_some(index)
    }

    /// Whether `pattern` matches the plain text of a replacement, widened by `margin` rows.
    pub fn hints(&self, pattern: &Pattern, margin: usize) -> bool {
        self.replacements.iter().any(|replacement| {
            let rows = replacement.start.saturating_sub(margin)..replacement.end + margin;
            pattern.is_match(self.slice(View::Plain, rows))
        })
    }

    /// The rows on which the change touches a match of `pattern`, each once.
    pub fn changed_matches(&self, view: View, pattern: &Pattern) -> Vec<usize> {
        let matches = pattern.ranges(self.view(view));
        let mut rows: Vec<usize> = matches
            .map(|bytes| self.rows.row_of(bytes.start)..self.rows.row_of(bytes.end - 1) + 1)
            .filter(|rows| self.replacement_within(rows.clone()).is_some())
            .map(|rows| rows.start)
            .collect();
        rows.dedup();
        rows
    }

    pub fn view(&self, view: View) -> &str {
        let cell = match view {
            View::Plain => return self.text,
            View::Code => &self.views[0],
            View::Uncommented => &self.views[1],
            View::Comments => &self.views[2],
        };
        cell.get_or_init(|| self.render(view))
    }

    fn render(&self, view: View) -> String {
        let mut rendered = String::with_capacity(self.text.len());
        let mut push = |bytes: Range<usize>, is_shown: bool, edge: char| {
            let part = &self.text[bytes];
            if is_shown {
                return rendered.push_str(part);
            }
            rendered.extend(part.bytes().enumerate().map(|(at, byte)| match byte {
                b'\n' => '\n',
                _ if at == 0 || at + 1 == part.len() => edge,
                _ => ' ',
            }));
        };
        let shows_code = view != View::Comments;
        let mut done = 0;
        for span in self.spans.get_or_init(|| self.find_spans()) {
            push(done..span.bytes.start, shows_code, ' ');
            match (span.is_comment, view) {
                (true, _) => push(span.bytes.clone(), view == View::Comments, ' '),
                (false, View::Code) => push(span.bytes.clone(), false, '"'),
                (false, _) => push(span.bytes.clone(), shows_code, ' '),
            }
            done = span.bytes.end;
        }
        push(done..self.text.len(), shows_code, ' ');
        rendered
    }

    fn find_spans(&self) -> Vec<Span> {
        self.parsed_spans().unwrap_or_else(|| {
            // Without a tree, only the commonest comments are recognised.
            static COMMENT: Pattern =
                Pattern::new(r"(?m)(?:^|[ \t])((?://|#[ \t]|-- |/\*|<!--).*)");
            let comment = |bytes| Span {
                bytes,
                is_comment: true,
            };
            COMMENT.ranges(self.text).map(comment).collect()
        })
    }

    fn parsed_spans(&self) -> Option<Vec<Span>> {
        const STRINGS: [&str; 6] = [
            "string",
            "heredoc_body",
            "nowdoc",
            "regex",
            "char",
            "jsx_text",
        ];
        let language = self.language?;
        let tree = language.parse(self.text)?;
        let mut spans: Vec<Span> = Vec::new();
        syntax::walk(&tree, |node, _| {
            let is_comment = language.is_comment(&node);
            let is_span =
                is_comment || (node.is_named() && STRINGS.iter().any(|s| node.kind().contains(s)));
            let bytes = node.byte_range();
            let follows = (spans.last()).is_none_or(|last| last.bytes.end <= bytes.start);
            if is_span && follows && self.text.get(bytes.clone()).is_some() {
                spans.push(Span { bytes, is_comment });
            }
            !is_span
        });
        Some(spans)
    }

    /// Those of `rows` that the other side's `other_rows` do not account for, as moved or as edited.
    pub fn surplus(&self, mut rows: Vec<usize>, other: &Side, other_rows: &[usize]) -> Vec<usize> {
        let count = rows.len().saturating_sub(other_rows.len());
        let known: HashSet<&str> = other_rows
            .iter()
            .map(|&row| other.line(View::Plain, row))
            .collect();
        rows.sort_by_cached_key(|&row| known.contains(self.line(View::Plain, row)));
        rows.truncate(count);
        rows.sort_unstable();
        rows
    }
}
