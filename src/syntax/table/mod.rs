//! The languages that we parse, one row each, in a file for each family.

mod managed;
mod native;
mod scripting;
mod web;

use super::idioms::Topic::*;
use super::outline::Form::*;
use super::{Language, Layout, symbols};
use crate::privacy::pattern::Pattern;

pub(super) static LANGUAGES: &[Language] = &[
    web::JAVASCRIPT,
    web::TYPESCRIPT,
    web::TSX,
    web::PHP,
    scripting::PYTHON,
    scripting::RUBY,
    scripting::LUA,
    scripting::BASH,
    native::RUST,
    native::GO,
    native::SWIFT,
    native::C,
    native::CPP,
    native::HEADER,
    managed::JAVA,
    managed::KOTLIN,
    managed::C_SHARP,
];

const DEFAULTS: Language = Language {
    name: "",
    extensions: &[],
    other_extensions: &[],
    file_names: &[],
    interpreters: &[],
    grammar: || unreachable!("every entry names its grammar"),
    highlights: &[],
    layout: Layout::Free,
    has_preprocessor: false,
    starts_as_page: false,
    comments: &["comment"],
    doc_prefixes: &["/**", "///"],
    documented: &[],
    declarations: &[],
    dialect: None,
    attributes: "",
    blocks: &["block"],
    last_is_value: false,
    void_bodies: "",
    rejects_unused: false,
    calls_bare_names: false,
    prints: &[],
    writes: &[],
    probes: &[],
    comma_lists: "",
    single_tokens: "",
    public: None,
    result_leads: false,
    has_any: false,
    idioms: &[],
    sample: "",
};

/// For the languages that put `public` before a declaration.
static DECLARED_PUBLIC: Pattern = Pattern::new(
    r"(?m)^[ \t]*(?:public|open) [\w <>,.?\[\]]{0,120}?\b(?:(?:class|interface|enum|struct|record|protocol) (\w+)|(\w+) ?\()",
);

#[cfg(test)]
mod tests;
