//! A parsed file, flattened so that parents and siblings cost nothing to reach.
//!
//! An *item* is a node of the syntax tree. A comment is one item, whatever the grammar finds
//! inside it. *Code* is every item that is not a comment. Rows count from zero.

use std::iter::successors;
use std::ops::Range;

use tree_sitter::Node;

use super::{Language, Rows};

/// Deeper trees are not analysed, which bounds every walk towards the root.
const MAX_DEPTH: usize = 400;

pub(crate) struct Source<'a> {
    pub language: &'static Language,
    pub path: &'a str,
    pub text: &'a str,
    pub rows: Rows<'a>,
    /// In document order, a parent before its children.
    entries: Vec<Entry>,
    /// By their ids in the grammar, those that the file has.
    kinds: Vec<String>,
    fields: Vec<String>,
}

struct Entry {
    kind: usize,
    field: Option<usize>,
    named: bool,
    comment: bool,
    error: bool,
    has_error: bool,
    bytes: Range<usize>,
    parent: Option<usize>,
    previous: Option<usize>,
    previous_code: Option<usize>,
    next_code: Option<usize>,
    /// The first entry that is not a descendant.
    after: usize,
}

impl<'a> Source<'a> {
    /// `None` for an unknown language, or past the limits of size, time and nesting.
    pub fn parse(path: &'a str, text: &'a str) -> Option<Self> {
        Self::parse_as(Language::of(path, text)?, path, text)
    }

    pub fn parse_as(language: &'static Language, path: &'a str, text: &'a str) -> Option<Self> {
        let tree = language.parse(text)?;
        let mut entries: Vec<Entry> = Vec::new();
        let (mut kinds, mut fields) = (Vec::new(), Vec::new());
        let mut open: Vec<usize> = Vec::new();
        let mut previous = None;
        let mut in_page = language.starts_as_page;
        let mut cursor = tree.walk();
        'walk: loop {
            let node = cursor.node();
            let in_markup = open
                .last()
                .is_some_and(|&at| kinds[entries[at].kind] == "jsx_element");
            // PHP's grammar finds comments in the page around the code too.
            in_page = (in_page || node.kind() == "php_end_tag") && node.kind() != "php_tag";
            let comment = (language.is_comment(&node) && !in_page)
                || (in_markup && is_markup_comment(language, node));
            let mut bytes = node.byte_range();
            let content = text.get(bytes.clone())?;
            if comment {
                // Grammars differ on whether a comment takes in the white space around it.
                bytes.end = bytes.start + content.trim_ascii_end().len();
                bytes.start = bytes.end - content.trim_ascii().len();
            }
            entries.push(Entry {
                // The id of an error is the highest that there is, and no grammar uses zero.
                kind: named(
                    &mut kinds,
                    if node.is_error() { 0 } else { node.kind_id() },
                    || node.kind(),
                ),
                field: (cursor.field_id()).map(|id| {
                    named(&mut fields, id.get(), || {
                        cursor.field_name().unwrap_or_default()
                    })
                }),
                named: node.is_named(),
                comment,
                error: node.is_error() || node.is_missing(),
                has_error: node.has_error(),
                bytes,
                parent: open.last().copied(),
                previous,
                previous_code: None,
                next_code: None,
                after: entries.len() + 1,
            });
            previous = Some(entries.len() - 1);
            if !comment && cursor.goto_first_child() {
                open.extend(previous.take());
                if open.len() > MAX_DEPTH {
                    return None;
                }
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else {
                    break 'walk;
                };
                cursor.goto_parent();
                entries[parent].after = entries.len();
                previous = Some(parent);
            }
        }
        let mut source = Self {
            language,
            path,
            text,
            rows: Rows::of(text),
            entries,
            kinds,
            fields,
        };
        source.link_code();
        Some(source)
    }

    /// Searching instead would take quadratic time in a file that is mostly comments.
    fn link_code(&mut self) {
        for index in 0..self.entries.len() {
            let previous = self.item(index).previous();
            let code = previous.and_then(|item| {
                if item.is_code() {
                    Some(item)
                } else {
                    item.previous_code()
                }
            });
            self.entries[index].previous_code = code.map(|item| item.index);
        }
        for index in (0..self.entries.len()).rev() {
            let next = self.item(index).next();
            let code = next.and_then(|item| {
                if item.is_code() {
                    Some(item)
                } else {
                    item.next_code()
                }
            });
            self.entries[index].next_code = code.map(|item| item.index);
        }
    }

    pub fn root(&self) -> Item<'_> {
        self.item(0)
    }

    fn item(&self, index: usize) -> Item<'_> {
        Item {
            source: self,
            index,
        }
    }
}

/// Puts the name of `id` in `names`, unless it is there, and gives its place.
fn named<'n>(names: &mut Vec<String>, id: u16, name: impl FnOnce() -> &'n str) -> usize {
    let at = usize::from(id);
    names.resize(names.len().max(at + 1), String::new());
    if names[at].is_empty() {
        names[at] = name().to_owned();
    }
    at
}

/// `{/* … */}` among the children of a JSX element.
fn is_markup_comment(language: &Language, node: Node<'_>) -> bool {
    node.kind() == "jsx_expression"
        && node.child_count() == 3
        && node
            .child(1)
            .is_some_and(|inner| language.is_comment(&inner))
}

#[derive(Clone, Copy)]
pub(crate) struct Item<'s> {
    source: &'s Source<'s>,
    /// The item's place in document order, which identifies it.
    pub index: usize,
}

impl<'s> Item<'s> {
    fn entry(self) -> &'s Entry {
        &self.source.entries[self.index]
    }

    pub fn kind(self) -> &'s str {
        &self.source.kinds[self.entry().kind]
    }

    /// What the item is to its parent, such as `left` or `body`.
    pub fn field(self) -> Option<&'s str> {
        self.entry().field.map(|at| &*self.source.fields[at])
    }

    /// False for keywords and punctuation.
    pub fn is_named(self) -> bool {
        self.entry().named
    }

    pub fn is_comment(self) -> bool {
        self.entry().comment
    }

    pub fn is_leaf(self) -> bool {
        self.entry().after == self.index + 1
    }

    /// Whether the parser skipped this text, or made this token up.
    pub fn is_error(self) -> bool {
        self.entry().error
    }

    pub fn has_error(self) -> bool {
        self.entry().has_error
    }

    pub fn bytes(self) -> Range<usize> {
        self.entry().bytes.clone()
    }

    pub fn text(self) -> &'s str {
        &self.source.text[self.bytes()]
    }

    pub fn first_row(self) -> usize {
        self.source.rows.row_of(self.bytes().start)
    }

    pub fn last_row(self) -> usize {
        let length = self.text().trim_ascii_end().len();
        self.source
            .rows
            .row_of(self.bytes().start + length.saturating_sub(1))
    }

    /// Whether nothing else shares the item's rows.
    pub fn owns_lines(self) -> bool {
        let lines = self.source.rows.span(self.first_row()..self.last_row() + 1);
        self.source.text[lines].trim_ascii() == self.text().trim_ascii()
    }

    pub fn contains(self, other: Item<'_>) -> bool {
        (self.index..self.entry().after).contains(&other.index)
    }

    pub fn parent(self) -> Option<Self> {
        self.entry().parent.map(|index| self.source.item(index))
    }

    pub fn parent_kind(self) -> &'s str {
        self.parent().map_or("", Self::kind)
    }

    /// From the parent up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |item| item.parent())
    }

    /// The item and all below it, in document order.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.index..self.entry().after).map(move |index| self.source.item(index))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let first = (!self.is_leaf()).then(|| self.source.item(self.index + 1));
        successors(first, |item| item.next())
    }

    pub fn child(self, field: &str) -> Option<Self> {
        self.children().find(|child| child.field() == Some(field))
    }

    pub fn next(self) -> Option<Self> {
        let after = self.entry().after;
        (after < self.parent()?.entry().after).then(|| self.source.item(after))
    }

    pub fn previous(self) -> Option<Self> {
        self.entry().previous.map(|index| self.source.item(index))
    }

    /// The next sibling that is neither a comment nor punctuation.
    pub fn next_code(self) -> Option<Self> {
        self.entry().next_code.map(|index| self.source.item(index))
    }

    pub fn previous_code(self) -> Option<Self> {
        self.entry()
            .previous_code
            .map(|index| self.source.item(index))
    }

    /// Whether the item is neither a comment, a keyword, punctuation nor white space.
    pub fn is_code(self) -> bool {
        let is_blank = self.kind() == "jsx_text" && self.text().trim_ascii().is_empty();
        self.is_named() && !self.is_comment() && !is_blank
    }

    /// What follows the item in the file, at any depth.
    pub fn following(self) -> impl Iterator<Item = Self> {
        (self.entry().after..self.source.entries.len()).map(move |index| self.source.item(index))
    }

    /// Whether the item's text is data, in which every byte counts.
    pub fn is_verbatim(self) -> bool {
        const PARTS: [&str; 7] = [
            "string", "heredoc", "nowdoc", "regex", "char", "subshell", "symbol",
        ];
        let kind = self.kind();
        let is_data = matches!(
            kind,
            "text" | "text_interpolation" | "uninterpreted" | "template_literal_type"
        );
        // These only group literals, and may hold layout between them.
        let is_group = matches!(kind, "concatenated_string" | "chained_string");
        self.is_named() && !is_group && (is_data || PARTS.iter().any(|part| kind.contains(part)))
    }
}
