//! What a row of the table of languages says, and finding the row for a file.

use tree_sitter::Node;

use super::outline::Form;
use super::symbols::{Dialect, Family};
use super::table::LANGUAGES;
use super::{Layout, Topic};
use crate::filekind;
use crate::privacy::pattern::Pattern;

/// One row of the table. A string of kinds of node has spaces between them.
pub struct Language {
    pub name: &'static str,
    pub(super) extensions: &'static [&'static str],
    /// Those of scripts and build files, which offer no signatures to callers.
    pub(super) other_extensions: &'static [&'static str],
    pub(super) file_names: &'static [&'static str],
    /// Programs that a `#!` line may name, without a version.
    pub(super) interpreters: &'static [&'static str],
    pub(super) grammar: fn() -> tree_sitter::Language,
    pub(super) highlights: &'static [&'static str],
    pub(crate) layout: Layout,
    pub(crate) has_preprocessor: bool,
    /// Whether text outside the language's tags is output, as in PHP.
    pub(super) starts_as_page: bool,
    /// Kinds of node that are a whole comment.
    pub(super) comments: &'static [&'static str],
    /// How documentation comments start.
    pub(super) doc_prefixes: &'static [&'static str],
    /// Kinds of node that any comment directly above documents, by convention.
    pub(super) documented: &'static [&'static str],
    pub(super) declarations: &'static [Form],
    /// How it defines, imports and uses names. Without one, no fact reaches across files.
    pub(super) dialect: Option<&'static Dialect>,
    /// Kinds of node that stand above a declaration and belong to it, such as decorators.
    pub(super) attributes: &'static str,
    /// Kinds of node that hold a list of statements.
    pub(crate) blocks: &'static [&'static str],
    /// Whether a block's last statement is its value, even when it is a print.
    pub(crate) last_is_value: bool,
    /// Kinds of node whose block has no value all the same.
    pub(crate) void_bodies: &'static str,
    /// Whether an unused import or variable fails the build.
    pub(crate) rejects_unused: bool,
    /// Whether a name without brackets can be a call.
    pub(crate) calls_bare_names: bool,
    /// How statements start that print either debugging or real output.
    pub(crate) prints: &'static [&'static str],
    /// How statements start that are debugging only when their message says so.
    pub(crate) writes: &'static [&'static str],
    /// How statements start that serve debugging alone.
    pub(crate) probes: &'static [&'static str],
    /// Kinds of list in which a last comma means nothing. Tuples and macros are not among them.
    pub(super) comma_lists: &'static str,
    /// Kinds of node that a compiler reads as one token, though the grammar allows space inside.
    pub(super) single_tokens: &'static str,
    /// Captures the name of a public function or type.
    pub(super) public: Option<&'static Pattern>,
    /// Whether what stands before that name is part of the signature, as a result's type is.
    pub(crate) result_leads: bool,
    /// Whether the type `any` turns off checking.
    pub(crate) has_any: bool,
    pub(super) idioms: &'static [(Topic, &'static str)],
    /// A function `f` with one comment and one print, on which a test tries the row.
    #[cfg_attr(not(test), expect(dead_code))]
    pub(super) sample: &'static str,
}

impl Language {
    /// The language of the file at `path`, by its name or else by the `#!` line of `text`.
    pub fn of(path: &str, text: &str) -> Option<&'static Language> {
        let (name, extension) = (filekind::file_name(path), &*filekind::extension(path));
        let by_name = LANGUAGES.iter().find(|language| {
            language.file_names.contains(&name)
                || language.extensions.contains(&extension)
                || language.other_extensions.contains(&extension)
        });
        // A template such as `run.sh.j2` starts like a script, but is not one.
        if by_name.is_some() || name.contains('.') {
            return by_name;
        }
        let interpreter = interpreter(text)?;
        LANGUAGES
            .iter()
            .find(|language| language.interpreters.contains(&interpreter))
    }

    pub fn family(&self) -> Option<Family> {
        self.dialect.map(|dialect| dialect.family)
    }

    pub fn grammar(&self) -> tree_sitter::Language {
        (self.grammar)()
    }

    /// Whether `node` is a whole comment of any sort, documentation and directives included.
    pub fn is_comment(&self, node: &Node) -> bool {
        self.comments.contains(&node.kind())
    }

    /// What captures the public names in the file at `path`, if callers can use it.
    pub(crate) fn public_names(&self, path: &str) -> Option<&'static Pattern> {
        (self.public).filter(|_| self.extensions.contains(&&*filekind::extension(path)))
    }

    /// The grammar's query for syntax highlighting. Empty when it has none.
    pub fn highlight_query(&self) -> String {
        self.highlights.join("\n")
    }
}

/// Whether a named node of this kind defines a function, in any grammar.
pub(crate) fn is_function_kind(kind: &str) -> bool {
    let has = |parts: &str| parts.split(' ').any(|part| kind.contains(part));
    has("func method lambda closure constructor init_declaration")
        && !has("call invocation type body parameter declarator")
}

/// `python` for `#!/usr/bin/env -S python3.12 -u`.
fn interpreter(text: &str) -> Option<&str> {
    let line = text.trim_start_matches('\u{feff}').lines().next()?;
    let program = line
        .strip_prefix("#!")?
        .split_whitespace()
        .filter_map(|word| word.rsplit('/').next())
        .find(|word| *word != "env" && !word.starts_with('-'))?;
    Some(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}
