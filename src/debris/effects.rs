//! Whether a print statement does anything besides printing.
//!
//! Tokens and calls are checked against lists of what is harmless, so the unknown is refused.
//! Getters and overloaded operators are taken on trust: a syntax tree cannot see them.

use std::collections::HashSet;

use crate::filekind::is_among;
use crate::syntax::{Item, Source};

const HARMLESS_TOKENS: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ".",
    ":",
    "::",
    ";",
    "+",
    "-",
    "*",
    "/",
    "//",
    "%",
    "==",
    "!=",
    "===",
    "!==",
    "~=",
    "<",
    ">",
    "<=",
    ">=",
    "&&",
    "||",
    "!",
    "?.",
    "?->",
    "??",
    "->",
    "&",
    "#",
    "..",
    "$",
    "${",
    "#{",
    "\\(",
    "\"",
    "'",
    "`",
    "\"\"\"",
    "typeof",
    "sizeof",
    "instanceof",
    "not",
    "and",
    "or",
    "in",
    "is",
    "is not",
    "not in",
    "if",
    "else",
    "as",
    "new",
    "true",
    "false",
    "nil",
    "null",
    "debugger",
    "echo",
];

/// One list for all languages, since a row that added to it would loosen the others.
const HARMLESS_CALLS: &str = "Date Error Now Since Sprintf String ToString bool c_str class display \
    dumps entries float format inspect int isArray is_empty is_none is_some \
    isinstance json_encode keys len length now repeat repr round size slice \
    str stringify strlen substring toFixed toISOString toString to_s \
    to_string tostring trim type";

/// Parts of the names of node kinds that run, bind or consume something.
const EFFECTFUL_KINDS: &[&str] = &[
    "assignment",
    "block",
    "command_substitution",
    "comprehension",
    "function_definition",
    "generator",
    "heredoc",
    "infix",
    "lambda",
    "process_substitution",
    "shell",
    "splat",
    "spread",
    "try_",
    "unpacking",
];

/// Names that the file binds, in a language where any other bare name is a call.
pub(super) fn variables<'s>(source: &'s Source<'s>) -> Option<HashSet<&'s str>> {
    let is_bound = |item: &Item<'s>| {
        item.kind() == "identifier"
            && (item.parent_kind().contains("parameter") && item.field() != Some("value")
                || item.parent_kind() == "assignment" && item.field() == Some("left"))
    };
    let bound = source.root().subtree().filter(is_bound).map(Item::text);
    source.language.calls_bare_names.then(|| bound.collect())
}

pub(super) fn only_prints(
    source: &Source<'_>,
    statement: Item<'_>,
    variables: Option<&HashSet<&str>>,
) -> bool {
    let is_wrapper = matches!(
        statement.kind(),
        "expression_statement" | "redirected_statement"
    );
    let Some(call) = statement.subtree().nth(usize::from(is_wrapper)) else {
        return false;
    };
    let is_stream = call.kind() == "binary_expression" && source.language.has_preprocessor;
    let is_statement = matches!(
        call.kind(),
        "command" | "debugger_statement" | "echo_statement"
    );
    // Without a semicolon, a macro at the end of a block is its value.
    let is_value = statement.kind() == "macro_invocation";
    // C's `%n` writes to its argument.
    let writes_count = source.language.has_preprocessor && call.text().contains("%n");
    if !(is_call(call) || is_stream || is_statement) || is_value || writes_count {
        return false;
    }
    statement.subtree().all(|item| {
        let kind = item.kind();
        if item.index == call.index {
            true
        } else if item.is_comment() {
            false
        } else if !item.is_named() {
            is_harmless_token(item) || (is_stream && kind == "<<")
        } else if EFFECTFUL_KINDS.iter().any(|part| kind.contains(part)) {
            false
        } else if is_call(item) {
            called_name(item).is_some_and(|name| is_among(name, HARMLESS_CALLS))
        } else {
            match kind {
                "token_tree" => item.parent_kind() != "token_tree" || is_harmless_group(item),
                "file_redirect" => item.text().replace(' ', "").ends_with(">&2"),
                "keyword_argument" => {
                    !item.text().starts_with("file") || item.text().ends_with("sys.stderr")
                }
                // Some grammars leave the code inside a string or a macro as bare words.
                "identifier" if item.text() == "await" => false,
                "identifier" => variables.is_none_or(|variables| {
                    let is_callee = item.field() == Some("method") || item.text() == "binding";
                    is_callee || variables.contains(item.text())
                }),
                _ => true,
            }
        }
    })
}

fn is_call(item: Item<'_>) -> bool {
    let kind = item.kind();
    let calls = [
        "call",
        "invocation",
        "new_expression",
        "creation_expression",
    ];
    kind != "call_suffix" && calls.iter().any(|part| kind.contains(part))
}

fn called_name(call: Item<'_>) -> Option<&str> {
    let is_arguments =
        |item: &Item<'_>| item.kind().contains("argument") || item.kind() == "call_suffix";
    let end = call
        .children()
        .find(is_arguments)
        .map_or(usize::MAX, |arguments| arguments.index);
    let name = call
        .subtree()
        .rfind(|item| item.index < end && item.is_leaf())?;
    Some(name.text())
}

fn is_harmless_token(token: Item<'_>) -> bool {
    let parent = token.parent_kind();
    match token.kind() {
        "=" => matches!(
            parent,
            "keyword_argument" | "interpolation" | "value_argument"
        ),
        "?" => matches!(parent, "ternary_expression" | "conditional_expression"),
        ">&" => parent == "file_redirect",
        "`" => parent == "template_string",
        kind => HARMLESS_TOKENS.contains(&kind),
    }
}

/// Inside a macro's arguments, a bracket after a name or another bracket is a call.
fn is_harmless_group(group: Item<'_>) -> bool {
    let Some(before) = group.previous() else {
        return true;
    };
    match before.kind() {
        "(" | "," | "&" => !group.text().starts_with('{'),
        "!" => before
            .previous()
            .is_some_and(|name| name.text() == "format"),
        _ => group.text().starts_with('[') || is_among(before.text(), HARMLESS_CALLS),
    }
}
