//! Public functions and types that callers can no longer use as before.

use std::collections::HashSet;

use super::side::{Side, View};
use super::{Finding, Kind, Place, Sides};
use crate::filekind;
use crate::privacy::pattern::Pattern;

// Each captures the name of something public.
static SCRIPT: Pattern = Pattern::new(
    r"(?xm) ^export\ (?:default\ |declare\ |abstract\ |async\ )*(?:function\*?|const|class|interface|type|enum)\ +([\w$]+)
    | ^[\ \t]+public\ (?:static\ |async\ )*([\w$]+)[(<]",
);
static RUST: Pattern = Pattern::new(
    r#"(?m)^[ \t]*pub (?:const |async |unsafe |extern "[^"]*" )*(?:fn|struct|enum|trait|type) (\w+)"#,
);
static GO: Pattern = Pattern::new(r"(?m)^(?:func (?:\([^)\n]*\) )?|type )([A-Z]\w*)");
static PYTHON: Pattern =
    Pattern::new(r"(?m)^(?:    )?(?:async )?(?:def|class) ([A-Za-z]\w*|__init__)");
static RUBY: Pattern = Pattern::new(r"(?m)^[ \t]*def (?:self\.)?([a-z]\w*[?!=]?)");
static LUA: Pattern = Pattern::new(r"(?m)^function \w+[.:]([a-z]\w*)");
static KOTLIN: Pattern = Pattern::new(
    r"(?m)^(?:    )?(?:public |open |suspend |inline |data )*(?:fun|class|interface) (?:<[^>\n]*> )?([\w.]+)",
);
static HEADER: Pattern = Pattern::new(r"(?m)^(?:[A-Za-z_][\w:<>]*[ *&]+)+(\w+)\(");
static DECLARED_PUBLIC: Pattern = Pattern::new(
    r"(?m)^[ \t]*(?:public|open) [\w <>,.?\[\]]{0,120}?\b(?:(?:class|interface|enum|struct|record|protocol) (\w+)|(\w+) ?\()",
);

/// A longer signature is compared by this much of its start.
const MAX_SIGNATURE_BYTES: usize = 1000;

struct Declaration<'a> {
    name: &'a str,
    row: usize,
    signature: String,
}

pub fn find(Sides { old, new, .. }: &Sides) -> Vec<Finding> {
    let pattern = match filekind::extension(new.path).as_str() {
        "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" => &SCRIPT,
        "rs" => &RUST,
        "go" => &GO,
        "py" | "pyi" => &PYTHON,
        "rb" => &RUBY,
        "lua" => &LUA,
        "kt" => &KOTLIN,
        "h" | "hh" | "hpp" | "hxx" => &HEADER,
        "java" | "cs" | "php" | "swift" => &DECLARED_PUBLIC,
        _ => return Vec::new(),
    };
    if compare(old, new, pattern, View::Plain).is_empty() {
        return Vec::new();
    }
    compare(old, new, pattern, View::Code)
}

fn compare(old: &Side, new: &Side, pattern: &Pattern, view: View) -> Vec<Finding> {
    let [before, after] = [old, new].map(|side| declarations(side, pattern, view));
    let kept: HashSet<_> = after.iter().map(|it| (it.name, &it.signature)).collect();
    let names: HashSet<_> = after.iter().map(|it| it.name).collect();
    let lost = before
        .iter()
        .filter(|it| !kept.contains(&(it.name, &it.signature)));
    let finding = |it: &Declaration| {
        let text = if names.contains(it.name) {
            format!("the signature of public `{}` changed", it.name)
        } else {
            format!("public `{}` was removed or renamed", it.name)
        };
        Finding::new(Kind::SignatureChanged, Place::Old(it.row), text)
    };
    lost.map(finding).collect()
}

fn declarations<'a>(side: &'a Side, pattern: &Pattern, view: View) -> Vec<Declaration<'a>> {
    let text = side.view(view);
    let is_python = std::ptr::eq(pattern, &PYTHON);
    let declaration = |name: std::ops::Range<usize>| {
        let row = side.row_of(name.start);
        let rest = &text[name.end..text.floor_char_boundary(name.end + MAX_SIGNATURE_BYTES)];
        // These languages put the result's type before the name.
        let leads = std::ptr::eq(pattern, &DECLARED_PUBLIC) || std::ptr::eq(pattern, &HEADER);
        let lead = if leads {
            text[..name.start].rsplit('\n').next().unwrap_or_default()
        } else {
            ""
        };
        let mut signature = format!("{lead}{}", head(rest, is_python));
        signature.retain(|c| !c.is_whitespace() && !",;\"'".contains(c));
        Declaration {
            name: &text[name],
            row,
            signature,
        }
    };
    pattern.ranges(text).map(declaration).collect()
}

/// What follows a name, up to where its body or value starts.
fn head(rest: &str, ends_at_colon: bool) -> &str {
    static ARROW_FUNCTION: Pattern = Pattern::new(r"^ = (?:async )?[(<]");
    let skipped = if ARROW_FUNCTION.is_match(rest) {
        " = ".len()
    } else {
        0
    };
    let mut depth = 0usize;
    for (at, c) in rest.char_indices().skip(skipped) {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            '{' | ';' | '=' | '\n' if depth == 0 => return &rest[..at],
            ':' if depth == 0 && ends_at_colon => return &rest[..at],
            _ => {}
        }
    }
    rest
}
