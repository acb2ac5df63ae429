//! One file of the repository, and where a name stands in it.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;

use bstr::ByteSlice;

use crate::repo_path::RepoPath;
use crate::syntax::symbols::{Family, Mention, Symbols};
use crate::syntax::{self, Language, Source};

/// A file that is searched more often than this gets an index.
const MAX_SCANS: usize = 100;

pub struct File {
    pub path: RepoPath,
    /// Not redacted.
    pub text: String,
    pub family: Option<Family>,
    symbols: OnceCell<Option<Symbols>>,
    line_feeds: OnceCell<Vec<usize>>,
    is_generated: OnceCell<bool>,
    searches: Cell<usize>,
    index: OnceCell<HashMap<String, Vec<usize>>>,
}

impl File {
    pub fn new(path: RepoPath, text: String) -> Self {
        Self {
            family: Language::of(path.as_str(), &text).and_then(Language::family),
            path,
            text,
            symbols: OnceCell::new(),
            line_feeds: OnceCell::new(),
            is_generated: OnceCell::new(),
            searches: Cell::new(0),
            index: OnceCell::new(),
        }
    }

    /// For a file that has been parsed already.
    pub(crate) fn parsed(path: RepoPath, source: &Source<'_>) -> Self {
        Self {
            symbols: Symbols::of(source).into(),
            ..Self::new(path, source.text.to_owned())
        }
    }

    pub(super) fn is_parsed(&self) -> bool {
        self.symbols.get().is_some()
    }

    /// `None` if it does not parse, or its language has no family.
    pub fn symbols(&self) -> Option<&Symbols> {
        let read = || {
            Symbols::of(&Source::parse(
                self.family.map(|_| self.path.as_str())?,
                &self.text,
            )?)
        };
        self.symbols.get_or_init(read).as_ref()
    }

    pub fn is_generated(&self) -> bool {
        *self
            .is_generated
            .get_or_init(|| syntax::is_generated(&self.text))
    }

    /// Where `word` starts, wherever it is no part of a longer name.
    pub fn places(&self, word: &str) -> Vec<usize> {
        self.searches.update(|count| count + 1);
        if self.searches.get() > MAX_SCANS && word.chars().all(is_in_name) {
            return self
                .index
                .get_or_init(|| self.index())
                .get(word)
                .cloned()
                .unwrap_or_default();
        }
        let is_whole = |&at: &usize| {
            !self.text[..at].ends_with(is_in_name)
                && !self.text[at + word.len()..].starts_with(is_in_name)
        };
        self.text
            .as_bytes()
            .find_iter(word)
            .filter(is_whole)
            .collect()
    }

    fn index(&self) -> HashMap<String, Vec<usize>> {
        let mut index: HashMap<&str, Vec<usize>> = HashMap::new();
        for word in words(&self.text) {
            index.entry(word).or_default().push(self.byte_of(word));
        }
        index
            .into_iter()
            .map(|(word, places)| (word.into(), places))
            .collect()
    }

    /// Where `part`, which must be a slice of the text, starts.
    pub fn byte_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// Empty if the file has no symbols.
    pub fn mentions(&self, name: &str) -> Vec<Mention> {
        let symbols = self.symbols();
        let places = self.places(name).into_iter();
        places
            .filter_map(|byte| Some(symbols?.mention_at(byte)))
            .collect()
    }

    /// The name that starts at `byte`.
    pub fn name_at(&self, byte: usize) -> &str {
        let rest = &self.text[byte..];
        &rest[..rest
            .find(|c| !is_in_name(c) && c != '#')
            .unwrap_or(rest.len())]
    }

    fn line_feeds(&self) -> &[usize] {
        self.line_feeds
            .get_or_init(|| self.text.as_bytes().find_iter("\n").collect())
    }

    pub fn row_of(&self, byte: usize) -> usize {
        self.line_feeds().partition_point(|&feed| feed < byte)
    }

    pub fn bytes_of(&self, rows: std::ops::Range<usize>) -> std::ops::Range<usize> {
        let start = |row: usize| match row.checked_sub(1) {
            Some(above) => self
                .line_feeds()
                .get(above)
                .map_or(self.text.len(), |feed| feed + 1),
            None => 0,
        };
        start(rows.start)..start(rows.end)
    }

    pub fn line(&self, row: usize) -> &str {
        self.text[self.bytes_of(row..row + 1)]
            .trim_start_matches('\u{feff}')
            .trim()
    }
}

pub fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_name(c))
        .filter(|word| !word.is_empty())
}
