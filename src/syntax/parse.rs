//! Parsing within limits, and no more often than need be.

use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use tree_sitter::{InputEdit, Node, ParseOptions, ParseState, Parser, Point, Tree};

use super::recent::Recent;
use super::{Language, Rows};

/// Larger files are not parsed. Hand-written source is far smaller.
const MAX_BYTES: usize = 1 << 20;
/// Error recovery can take far longer than the size of a file suggests.
const MAX_TIME: Duration = Duration::from_secs(5);
/// With more edits, little of another version's tree could be used again.
const MAX_EDITS: usize = 200;

type Edit = (Range<usize>, Range<usize>);

thread_local! {
    static TREES: Recent<Option<Tree>> = const { Recent::new() };
}

impl Language {
    /// The tree of `text`, which may hold errors. `None` past 1 MiB or five seconds.
    pub fn parse(&self, text: &str) -> Option<Tree> {
        if text.len() > MAX_BYTES {
            return None;
        }
        TREES.with(|trees| trees.get_or(self.name, text, || self.run_parser(text, None)))
    }

    /// As [`Self::parse`], but if `other` was just parsed, only what differs is read.
    ///
    /// Each of `edits` is rows of `other`, and the rows of `text` in their place.
    pub(crate) fn parse_beside(&self, text: &str, other: &str, edits: &[Edit]) -> Option<Tree> {
        let reuse = || {
            // What the parser makes of an error depends on the tree that it started from.
            let is_sound = |tree: &Tree| !tree.root_node().has_error();
            let mut tree = self.kept(other).filter(is_sound)?;
            let (from_rows, to_rows) = (Rows::of(other), Rows::of(text));
            for (from, to) in edits {
                let start_byte = to_rows.span(to.clone()).start;
                tree.edit(&InputEdit {
                    start_byte,
                    old_end_byte: start_byte + from_rows.span(from.clone()).len(),
                    new_end_byte: to_rows.span(to.clone()).end,
                    start_position: Point::new(to.start, 0),
                    old_end_position: Point::new(to.start + from.len(), 0),
                    new_end_position: Point::new(to.end, 0),
                });
            }
            self.run_parser(text, Some(&tree)).filter(is_sound)
        };
        // A byte order mark is in no row, so no edit would account for it.
        let is_plain = !text.starts_with('\u{feff}') && !other.starts_with('\u{feff}');
        let may_reuse = is_plain && text.len() <= MAX_BYTES && edits.len() <= MAX_EDITS;
        match self.kept(text).or_else(|| may_reuse.then(reuse)?) {
            Some(tree) => TREES.with(|trees| trees.get_or(self.name, text, || Some(tree))),
            None => self.parse(text),
        }
    }

    fn kept(&self, text: &str) -> Option<Tree> {
        TREES.with(|trees| trees.get(self.name, text))?
    }

    fn run_parser(&self, text: &str, edited: Option<&Tree>) -> Option<Tree> {
        let mut parser = Parser::new();
        parser.set_language(&self.grammar()).ok()?;
        let deadline = Instant::now() + MAX_TIME;
        let mut in_time = |_: &ParseState| {
            if Instant::now() < deadline {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        parser.parse_with_options(
            &mut |offset, _| text.as_bytes().get(offset..).unwrap_or_default(),
            edited,
            Some(ParseOptions::new().progress_callback(&mut in_time)),
        )
    }
}

/// Visits nodes in document order, each with its depth. `visit` says whether to go below one.
pub(crate) fn walk<'t>(tree: &'t Tree, mut visit: impl FnMut(Node<'t>, usize) -> bool) {
    let (mut cursor, mut depth) = (tree.walk(), 0);
    loop {
        if visit(cursor.node(), depth) && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            depth -= 1;
        }
    }
}
