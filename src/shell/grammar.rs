//! Runs tree-sitter's bash grammar, steering it clear of the places where it and bash disagree.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::{MAX_BYTES, Opaque};

/// An ordinary character of a word, and of nothing else.
const FILLER: u8 = b'%';
/// A unit of work is a hundred parser operations or the reading of one chunk. Reads count because
/// the scanner can run to the end of the text for every token.
const MAX_WORK: u32 = 4000;
const CHUNK_BYTES: usize = 1024;

/// A parser with one budget of work for a command and all the scripts inside it.
pub(super) struct Grammar {
    parser: Parser,
    bytes_left: usize,
    work_left: Cell<u32>,
}

impl Grammar {
    pub fn new() -> Self {
        let mut parser = Parser::new();
        parser
            .set_language(&tree_sitter_bash::LANGUAGE.into())
            .expect("the bash grammar matches the tree-sitter version");
        Self {
            parser,
            bytes_left: MAX_BYTES,
            work_left: Cell::new(MAX_WORK),
        }
    }

    /// The tree of `masked`, if it has no error.
    pub fn parse(&mut self, masked: &[u8]) -> Result<Tree, Opaque> {
        // Starting the parser costs something even for an empty script.
        let cost = masked.len().max(64);
        self.bytes_left = self.bytes_left.checked_sub(cost).ok_or(Opaque::TooLong)?;
        let spend = || self.work_left.update(|left| left.saturating_sub(1));
        let mut progress = |state: &ParseState| {
            spend();
            // Recovery from an error is slow, and its result would not be used.
            if self.work_left.get() == 0 || state.has_error() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let mut read = |offset: usize, _| {
            spend();
            let rest = masked.get(offset..).unwrap_or_default();
            &rest[..rest.len().min(CHUNK_BYTES)]
        };
        self.parser.reset();
        let tree = self
            .parser
            .parse_with_options(&mut read, None, Some(options));
        match tree {
            Some(tree) if !tree.root_node().has_error() => Ok(tree),
            _ if self.work_left.get() == 0 => Err(Opaque::TooLong),
            _ => Err(Opaque::Syntax),
        }
    }
}

/// `source` with the same offsets, as the grammar should see it.
///
/// The grammar takes a carriage return, an escaped blank and a line continuation for the end of a
/// word, which bash does not. Its scanner also indexes a C table by code point, which reads out of
/// bounds beyond ASCII.
pub(super) fn mask(source: &str) -> Vec<u8> {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\t' | b'\n');
    let plain = |byte| if is_plain(byte) { byte } else { FILLER };
    let mut masked: Vec<u8> = source.bytes().map(plain).collect();
    let mut at = 0;
    while at + 1 < masked.len() {
        if masked[at] != b'\\' {
            at += 1;
            continue;
        }
        let before = at.checked_sub(1).map_or(b'\n', |before| masked[before]);
        let after = masked.get(at + 2).unwrap_or(&b'\n');
        let ends_word = before.is_ascii_whitespace() || after.is_ascii_whitespace();
        match masked[at + 1] {
            b'\n' if ends_word => masked[at..at + 2].fill(b' '),
            b'\n' | b' ' | b'\t' => masked[at..at + 2].fill(FILLER),
            // The grammar would glue this line to the one before.
            b'a'..=b'z' | b'A'..=b'Z' if before == b'\n' => masked[at] = FILLER,
            _ => {}
        }
        at += 2;
    }
    // The grammar loses the dash of `python3 - <<EOF`.
    for (at, _) in source.match_indices(" - <<") {
        masked[at + 1] = FILLER;
    }
    // The grammar cannot read `<<EOF 2>&1 | tail`, and this copy of a descriptor bears on nothing.
    for (at, copy) in source.match_indices(" 2>&1 |") {
        let ends_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"'\"".contains(byte);
        if masked[..at].last().is_some_and(ends_word) {
            masked[at..at + copy.len() - 1].fill(b' ');
        }
    }
    masked
}
