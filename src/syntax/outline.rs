//! The declarations of a file, by row.
//!
//! A *declaration* is something with a name that a reader would look for: a function, a type, a
//! constant, a test. It takes in the comments, decorators and attributes directly above it.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::{Idioms, Language, Rows, Topic, is_function_kind, walk};
use crate::filekind::is_among;

/// Declarations nested deeper count as part of the one around them.
const MAX_NESTING: usize = 12;
/// A binding or a local function of up to this many rows does not stand on its own.
const TINY_ROWS: usize = 3;
/// A longer name is generated, or is no name.
const MAX_NAME_BYTES: usize = 1000;

/// How a grammar spells one sort of declaration.
///
/// Each has the kinds of node, separated by spaces, and a *path* to the name. A path's steps are
/// separated by `/`, and each is a field or else a kind of child. The names that several paths
/// find are joined by a dot. Where a path finds nothing, the node declares nothing.
#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    /// A function or a type.
    Named(&'static str, &'static str),
    /// The same, where a node without a `body` only mentions the type.
    WithBody(&'static str, &'static str),
    /// A constant, a field, an alias or a prototype. Inside a function or another binding, it
    /// counts only if it holds a function.
    Binding(&'static str, &'static str),
    /// A call such as `it("works", …)`. The path leads to its title.
    Test(&'static str, &'static str),
}

impl Form {
    pub(super) fn kinds_and_paths(self) -> (&'static str, &'static str) {
        let (Self::Named(kinds, paths)
        | Self::WithBody(kinds, paths)
        | Self::Binding(kinds, paths)
        | Self::Test(kinds, paths)) = self;
        (kinds, paths)
    }
}

pub(crate) struct Declaration {
    /// Not redacted.
    pub name: String,
    pub name_row: usize,
    pub rows: Range<usize>,
    /// Its place in the outline, which is before its members.
    pub parent: Option<usize>,
    /// Whether it is one of a list of small things, such as constants, that are read together.
    pub is_tiny: bool,
    pub nature: Nature,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Nature {
    /// A function or a type.
    Code,
    Value,
    Test,
    /// Anything but a test that stands inside a function or a value.
    Local,
}

/// The declarations of `text` in order. Of two that share a row, only the first is listed.
pub(crate) fn outline(language: &'static Language, tree: &Tree, text: &str) -> Vec<Declaration> {
    let rows = &Rows::of(text);
    let mut reader = Reader {
        language,
        text,
        rows,
        kinds: HashMap::new(),
        found: Vec::new(),
        open: Vec::new(),
        local_below: None,
        is_preamble: vec![false; rows.count() + 1],
        first_free_row: 0,
    };
    walk(tree, |node, depth| reader.visit(node, depth));
    reader.found
}

/// What a kind of node can be.
#[derive(Clone, Copy)]
struct Kind {
    form: Option<Form>,
    is_function: bool,
    is_comment: bool,
    is_attribute: bool,
}

struct Reader<'a> {
    language: &'static Language,
    text: &'a str,
    rows: &'a Rows<'a>,
    kinds: HashMap<u16, Kind>,
    found: Vec<Declaration>,
    /// The declarations around the node, each with its depth in the tree.
    open: Vec<(usize, usize)>,
    /// The depth of the outermost function, binding or test around the node.
    local_below: Option<usize>,
    /// By row, whether it leads up to whatever is declared below it.
    is_preamble: Vec<bool>,
    first_free_row: usize,
}

impl Reader<'_> {
    /// Whether there may be declarations below `node`.
    fn visit(&mut self, node: Node<'_>, depth: usize) -> bool {
        while let Some((closed, _)) = self.open.pop_if(|(_, at)| *at >= depth) {
            self.first_free_row = self.first_free_row.max(self.found[closed].rows.end);
        }
        self.local_below.take_if(|at| *at >= depth);
        if !node.is_named() {
            return false;
        }
        let kind = self.kind_of(node);
        if kind.is_comment || kind.is_attribute {
            self.note_preamble(node, kind);
            return false;
        }
        let declared = kind.form.filter(|&form| self.declare(node, form));
        if declared.is_some() {
            self.open.push((self.found.len() - 1, depth));
        }
        if kind.is_function || matches!(declared, Some(Form::Binding(..) | Form::Test(..))) {
            self.local_below.get_or_insert(depth);
        }
        let spans_rows = node.start_position().row < node.end_position().row;
        self.open.len() < MAX_NESTING && (spans_rows || self.local_below.is_none())
    }

    fn kind_of(&mut self, node: Node<'_>) -> Kind {
        let language = self.language;
        *self.kinds.entry(node.kind_id()).or_insert_with(|| {
            let mut forms = language.declarations.iter().copied();
            Kind {
                form: forms.find(|form| is_among(node.kind(), form.kinds_and_paths().0)),
                is_function: is_function_kind(node.kind()),
                is_comment: language.is_comment(&node),
                is_attribute: is_among(node.kind(), language.attributes),
            }
        })
    }

    /// Grammars differ on whether a node takes in the line feed after it.
    fn rows_of(&self, node: Node<'_>) -> Range<usize> {
        let (first, end) = (node.start_position().row, node.end_position());
        let end = (end.row + usize::from(end.column > 0)).max(first + 1);
        first.min(self.rows.count())..end.min(self.rows.count())
    }

    fn note_preamble(&mut self, node: Node<'_>, kind: Kind) {
        let rows = self.rows_of(node);
        let line_start = self.rows.span(rows.clone()).start;
        let before = self.text.get(line_start..node.start_byte());
        if kind.is_attribute || before.is_none_or(|code| code.trim_ascii_end().is_empty()) {
            self.is_preamble[rows].fill(true);
        }
    }

    /// Lists `node` if it is a declaration here.
    fn declare(&mut self, node: Node<'_>, form: Form) -> bool {
        let mut rows = self.rows_of(node);
        let (is_local, is_short) = (self.local_below.is_some(), rows.len() <= TINY_ROWS);
        let counts = rows.start >= self.first_free_row
            && match form {
                Form::Test(..) => self.is_test_call(node),
                _ if is_local && is_short => false,
                Form::Named(..) => true,
                Form::WithBody(..) => node.child_by_field_name("body").is_some(),
                Form::Binding(..) => !is_local || holds_function(node),
            };
        let Some((name, name_row)) = counts.then(|| self.name(node, form)).flatten() else {
            return false;
        };
        let first_own_row = rows.start;
        while rows.start > self.first_free_row && self.is_preamble[rows.start - 1] {
            rows.start -= 1;
        }
        self.first_free_row = first_own_row + 1;
        let is_value = matches!(form, Form::Binding(..)) && !holds_function(node);
        self.found.push(Declaration {
            name,
            name_row,
            rows,
            parent: self.open.last().map(|&(parent, _)| parent),
            is_tiny: is_short && is_value,
            nature: match form {
                Form::Test(..) => Nature::Test,
                _ if is_local => Nature::Local,
                _ if is_value => Nature::Value,
                _ => Nature::Code,
            },
        });
        true
    }

    fn is_test_call(&self, call: Node<'_>) -> bool {
        static CALLEE: Idioms =
            Idioms::new(r"^(?:{}|{})[( .]", &[Topic::TestCall, Topic::TestGroup]);
        let text = self.text.get(call.byte_range()).unwrap_or_default();
        CALLEE.is_match(text) && holds_code(call)
    }

    fn name(&self, node: Node<'_>, form: Form) -> Option<(String, usize)> {
        let (mut parts, mut row) = (Vec::new(), 0);
        for path in form.kinds_and_paths().1.split(' ') {
            let mut name = path.split('/').try_fold(node, step)?;
            // In C and its kin, the name is at the heart of the declarator.
            while let Some(inner) = name.child_by_field_name("declarator").or_else(|| {
                let wraps = name.kind().ends_with("_declarator");
                wraps.then(|| name.named_child(0)).flatten()
            }) {
                name = inner;
            }
            let text = self.text.get(name.byte_range())?;
            if text.len() > MAX_NAME_BYTES || text.contains('\n') {
                return None;
            }
            parts.push(match form {
                Form::Test(..) => text.trim_matches(['"', '\'', '`']).to_owned(),
                _ => plain_name(text)?,
            });
            row = name.start_position().row;
        }
        Some((parts.join("."), row)).filter(|(name, _)| !name.is_empty())
    }
}

fn step<'t>(node: Node<'t>, to: &str) -> Option<Node<'t>> {
    node.child_by_field_name(to).or_else(|| {
        let mut cursor = node.walk();
        let mut children = node.children(&mut cursor);
        children.find(|child| child.kind() == to)
    })
}

/// The last child of `node`, its last child, and so on.
fn last_descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let last = |node: &Node<'_>| node.named_child_count().checked_sub(1);
    std::iter::successors(Some(node), move |node| node.named_child(last(node)? as _)).skip(1)
}

fn holds_function(binding: Node<'_>) -> bool {
    let mut values = last_descendants(binding).take(2);
    values.any(|value| is_function_kind(value.kind()))
}

/// Whether `call` is given a function or a block, before a timeout or as its last argument.
fn holds_code(call: Node<'_>) -> bool {
    let is_code = |node: Node<'_>| is_function_kind(node.kind()) || node.kind().ends_with("block");
    let mut last = last_descendants(call).take(2);
    last.any(|node| is_code(node) || node.prev_named_sibling().is_some_and(is_code))
}

/// `Map.get` for `*Map<K, V>::get`. `None` for a pattern, such as `{ a, b }`.
fn plain_name(text: &str) -> Option<String> {
    if text.starts_with(['{', '[', '(']) {
        return None;
    }
    let text = text.trim_matches(['*', '&', '"', '\'', '`']);
    let mut depth = 0usize;
    let outside_brackets = |c: &char| {
        depth += usize::from(matches!(c, '<' | '['));
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(matches!(c, '>' | ']')));
        is_outside || text.contains("operator")
    };
    let name: String = text.chars().filter(outside_brackets).collect();
    Some(name.replace("::", ".").replace(':', "."))
}
