//! Public functions and types that callers can no longer use as before.

use std::collections::{HashMap, HashSet};

use super::side::{Side, View};
use super::{Basis, Finding, Kind, Place, Sides};
use crate::privacy::pattern::Pattern;
use crate::syntax::{Language, Layout};

/// A longer signature is compared by this much of its start.
const MAX_SIGNATURE_BYTES: usize = 1000;

struct Declaration<'a> {
    name: &'a str,
    row: usize,
    signature: String,
}

pub fn find(Sides { old, new, .. }: &Sides) -> Vec<Finding> {
    let public = |language: &'static Language| Some((language, language.public_names(new.path)?));
    let Some((language, names)) = new.language.and_then(public) else {
        return Vec::new();
    };
    let compare = |view| {
        let [before, after] = [old, new].map(|side| declarations(side, language, names, view));
        compare(&before, &after)
    };
    if compare(View::Plain).is_empty() {
        return Vec::new();
    }
    compare(View::Code)
}

fn compare(before: &[Declaration], after: &[Declaration]) -> Vec<Finding> {
    let kept: HashSet<_> = after.iter().map(|it| (it.name, &it.signature)).collect();
    let by_name: HashMap<_, _> = after.iter().map(|it| (it.name, it)).collect();
    let lost = before.iter().filter(|it| {
        !kept.contains(&(it.name, &it.signature)) && !only_gains_options(it, &by_name)
    });
    let finding = |it: &Declaration| {
        let (text, wording) = if by_name.contains_key(it.name) {
            (
                format!("the signature of public `{}` changed", it.name),
                "{} public signatures changed",
            )
        } else {
            (
                format!("public `{}` was removed or renamed", it.name),
                "{} public names were removed or renamed",
            )
        };
        let finding = Finding::new(Kind::SignatureChanged, Place::Old(it.row), text);
        finding
            .among(wording, it.name)
            .resting_on(Basis::PublicName(it.name.into()))
    };
    lost.map(finding).collect()
}

/// Whether all that is new is parameters that a caller may leave out.
fn only_gains_options(was: &Declaration, after: &HashMap<&str, &Declaration>) -> bool {
    static OPTIONS: Pattern =
        Pattern::new(r"^(?:,(?:\*|\*{1,2}\w+(?::[^,]+)?|\w+\?:[^,]+|\w+(?::[^=,]+)?=[^,]+))+$");
    let parts = |it: &Declaration| {
        it.signature
            .rsplit_once(')')
            .map(|(list, result)| (list.to_owned(), result.to_owned()))
    };
    let (Some(was), Some(is)) = (parts(was), after.get(was.name).and_then(|it| parts(it))) else {
        return false;
    };
    let gained =
        is.0.strip_prefix(&was.0)
            .map(|rest| format!(",{}", rest.trim_start_matches(',')));
    was.1 == is.1 && gained.is_some_and(|it| OPTIONS.is_match(&it))
}

fn declarations<'a>(
    side: &'a Side,
    language: &Language,
    pattern: &Pattern,
    view: View,
) -> Vec<Declaration<'a>> {
    let text = side.view(view);
    let ends_at_colon = language.layout == Layout::Indented;
    let declaration = |name: std::ops::Range<usize>| {
        let row = side.rows.row_of(name.start);
        let rest = &text[name.end..text.floor_char_boundary(name.end + MAX_SIGNATURE_BYTES)];
        let lead = if language.result_leads {
            text[..name.start].rsplit('\n').next().unwrap_or_default()
        } else {
            ""
        };
        let mut signature = format!("{lead}{}", head(rest, ends_at_colon));
        signature.retain(|c| !c.is_whitespace() && !";\"'".contains(c));
        // None of these can break a caller.
        for (from, to) in [
            (",)", ")"),
            (",}", "}"),
            ("(_", "("),
            (",_", ","),
            ("|None,", ","),
            ("|None)", ")"),
            ("|None=", "="),
        ] {
            signature = signature.replace(from, to);
        }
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
