//! White space that a language's compiler reads but its grammar may not.
//!
//! Grammars are written for editors and accept much that a compiler rejects or reads otherwise.
//! So equal trees alone do not prove that only layout changed.

use super::Item;

/// What the white space between two tokens can mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Nothing.
    Free,
    /// A line break ends a statement next to a few keywords and operators.
    Restricted,
    /// A line break after an operand is a semicolon.
    Semicolons,
    /// Outside brackets, line breaks and indentation are syntax.
    Indented,
    /// Line breaks are syntax, and so is space on just one side of an operator.
    Lines,
    /// Every break and space is syntax; only the amount is free.
    Words,
}

/// White space that means something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gap {
    Space,
    Break,
    /// In Ruby this ends a chain of calls that a comment line would not.
    BlankLine,
    /// A new statement, this many blocks deep.
    Indent(usize),
    /// Indentation that continues no open block.
    Misaligned,
}

/// Reads the gaps of one file, from its first token to its last.
pub(super) struct GapReader<'s> {
    layout: Layout,
    text: &'s str,
    brackets: usize,
    indents: Vec<&'s str>,
}

impl<'s> GapReader<'s> {
    pub fn new(layout: Layout, text: &'s str) -> Self {
        Self {
            layout,
            text,
            brackets: 0,
            indents: vec![""],
        }
    }

    /// The meaning of `space`, which lies between the two tokens.
    pub fn read(&mut self, before: Option<Item<'s>>, space: &str, token: Item<'s>) -> Option<Gap> {
        let breaks = space.contains('\n');
        if self.layout == Layout::Indented {
            return self.indentation(breaks || before.is_none(), token);
        }
        let before = before?;
        let (left, right) = (before.text(), token.text());
        if self.layout == Layout::Lines && matches!(right, "." | "&.") && has_blank_line(space) {
            return Some(Gap::BlankLine);
        }
        let significant_break = match self.layout {
            Layout::Free | Layout::Indented => false,
            Layout::Restricted => is_restricted(before, token),
            Layout::Semicolons => {
                let closes_block = right == "}" && token.parent_kind() != "literal_value";
                ends_operand(before) && !closes_block
            }
            Layout::Lines => {
                !matches!(left, "(" | "[" | "{" | ",") && !matches!(right, ")" | "]" | "}")
            }
            Layout::Words => true,
        };
        if breaks {
            return significant_break.then_some(Gap::Break);
        }
        let significant_space = match self.layout {
            Layout::Words => !space.is_empty(),
            Layout::Lines => self.is_lopsided(before, !space.is_empty(), token),
            _ if left == "<?php" => space.is_empty(),
            // In PHP, `new\A` is one name.
            _ => {
                right.starts_with('\\') && left.ends_with(char::is_alphanumeric) && space.is_empty()
            }
        };
        significant_space.then_some(Gap::Space)
    }

    /// `a -b`, `a- b` and `f (x)`, which need not mean what `a - b` and `f(x)` do.
    fn is_lopsided(&self, before: Item<'_>, space_before: bool, token: Item<'_>) -> bool {
        if !ends_operand(before) {
            return false;
        }
        let space_after = self.text[token.bytes().end..].starts_with(char::is_whitespace);
        match token.text() {
            "(" | "[" => space_before,
            text if token.is_verbatim() && text.starts_with(['%', '/', '<', '?', ':']) => {
                space_before
            }
            text if text.chars().all(|c| "+-*/%&|<>?!~^=".contains(c)) => {
                space_before != space_after
            }
            _ => false,
        }
    }

    fn indentation(&mut self, starts_line: bool, token: Item<'s>) -> Option<Gap> {
        let in_brackets = self.brackets > 0;
        match token.kind() {
            "(" | "[" | "{" => self.brackets += 1,
            ")" | "]" | "}" => self.brackets = self.brackets.saturating_sub(1),
            _ => {}
        }
        if in_brackets || !starts_line {
            return None;
        }
        let before = &self.text[..token.bytes().start];
        let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
        match self.indents.iter().position(|open| *open == indent) {
            Some(depth) => self.indents.truncate(depth + 1),
            None if indent.starts_with(self.indents.last()?) => self.indents.push(indent),
            None => return Some(Gap::Misaligned),
        }
        Some(Gap::Indent(self.indents.len()))
    }
}

fn has_blank_line(space: &str) -> bool {
    let mut lines = space.split_inclusive('\n').skip(1);
    lines.any(|line| line.ends_with('\n') && line.trim().is_empty())
}

fn ends_operand(token: Item<'_>) -> bool {
    const LAST: [&str; 9] = [
        ")",
        "]",
        "}",
        "++",
        "--",
        "return",
        "break",
        "continue",
        "fallthrough",
    ];
    token.is_named() || LAST.contains(&token.kind())
}

fn is_restricted(before: Item<'_>, token: Item<'_>) -> bool {
    const NO_BREAK_AFTER: &[&str] = &[
        ".",
        "return",
        "throw",
        "yield",
        "break",
        "continue",
        "async",
        "type",
        "declare",
        "abstract",
        "namespace",
        "interface",
        "using",
    ];
    let continues = |item: Item<'_>| item.previous().is_some();
    let extends_type = matches!(
        token.parent_kind(),
        "type_arguments" | "array_type" | "lookup_type"
    ) && matches!(token.kind(), "<" | "[");
    extends_type
        || (NO_BREAK_AFTER.contains(&before.kind()) && token.kind() != "}")
        || (matches!(token.kind(), "=>" | "++" | "--" | "!" | "as" | "satisfies")
            && continues(token))
}
