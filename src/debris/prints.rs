//! Which print statements may be offered.

use std::collections::{HashMap, HashSet};

use crate::privacy::pattern::Pattern;

use super::{effects, unused};
use crate::filekind;
use crate::syntax::{self, Idioms, Item, Layout, Role, Run, Source, Topic};

pub(super) struct Print<'s> {
    pub statement: Item<'s>,
    /// Whether the statement or its message says that it is for debugging.
    pub declares_debugging: bool,
}

static DEBUG_MESSAGE: Pattern = Pattern::new(
    r#"(?x)
          ^[^"'`]*["'`](\\n|[\[<>=*\#!\ -])* (?i: (debug|dbg)(\ *[:\]"'`=>-]|\ +[%{$]) | (got\ |in\ )?here\ *\d*!*(\\n)?["'`:] | xxx )
        | ["'`\[\ ](DEBUG|DBG)[:\]\ ] | Debug(\]|\ ==) | ["'`]debug\ [a-z_]+\ *[:="'`%{]"#,
);

/// Signs that a file is run for what it prints.
static PROGRAM: Idioms = Idioms::new(
    r"(?m)\A#!|\b(fn|func|fun|def|function|void|int|Task) +[mM]ain *\(|{}",
    &[Topic::Program],
);

static PROGRAM_PATH: Pattern = Pattern::new(
    r"(?i)(^|/)(bin|cli|cmd|commands|examples?|scripts?|bench(es|marks?)?|__main__)[/.]|\.rake$",
);

static OUTPUT_FUNCTION: Pattern = Pattern::new(
    r"^_*((?i:print|display|report|usage|help|output|dump)|(?i:show|log|say|greet|echo)($|[A-Z_])|Example)",
);

/// The prints that may go, all of them at once if need be. `is_free` vets their lines.
pub(super) fn removable<'s>(
    source: &'s Source<'s>,
    runs: &[Run<'s>],
    is_free: impl Fn(Item<'s>) -> bool,
) -> Vec<Print<'s>> {
    let in_block =
        |item: &Item<'s>| item.is_code() && source.language.blocks.contains(&item.parent_kind());
    let statements = source.root().subtree().filter(in_block);
    let mut prints: Vec<Print<'s>> = statements
        .filter_map(|item| recognise(source, item))
        .collect();
    prints.retain(|print| is_free(print.statement));
    if prints.is_empty() {
        return prints;
    }

    // A directive would pass to the next statement, and it shows that the print is meant.
    let governed: HashSet<usize> = runs
        .iter()
        .filter(|run| run.role >= Role::Suppression)
        .map(|run| run.last().last_row() + 1)
        .collect();
    let output = Output::of(source);
    let variables = effects::variables(source);
    prints.retain(|print| {
        (print.declares_debugging || !output.is_real(print.statement))
            && !governed.contains(&print.statement.first_row())
            && !affects_neighbours(source, print.statement)
            && effects::only_prints(source, print.statement, variables.as_ref())
    });
    if source.language.rejects_unused {
        unused::keep_names_used(source, &mut prints);
    }
    keep_blocks_filled(&mut prints);
    prints
}

fn recognise<'s>(source: &Source<'s>, statement: Item<'s>) -> Option<Print<'s>> {
    let starts_with = |start: &&str| {
        let rest = statement.text().strip_prefix(*start);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['(', ' ', ';', ',', '<']))
    };
    let language = source.language;
    let is_print = language.prints.iter().any(starts_with);
    let has_message = is_print || language.writes.iter().any(starts_with);
    let declares_debugging = language.probes.iter().any(starts_with)
        || (has_message && DEBUG_MESSAGE.is_match(statement.text()));
    (declares_debugging || is_print).then_some(Print {
        statement,
        declares_debugging,
    })
}

/// What tells a program's real output from debugging.
struct Output<'s> {
    is_program: bool,
    /// Functions that the file calls as it is loaded.
    entry_points: HashSet<&'s str>,
    functions: HashSet<&'s str>,
}

impl<'s> Output<'s> {
    fn of(source: &'s Source<'s>) -> Self {
        let looks_like_program =
            PROGRAM.is_match(source.text) || PROGRAM_PATH.is_match(source.path);
        Self {
            is_program: looks_like_program && !filekind::is_test(source.path),
            entry_points: source.root().children().map(callee).collect(),
            functions: source
                .root()
                .subtree()
                .filter(|item| is_function(*item))
                .filter_map(function_name)
                .collect(),
        }
    }

    fn is_real(&self, statement: Item<'s>) -> bool {
        let mut functions = statement
            .ancestors()
            .filter(|item| is_function(*item))
            .peekable();
        let is_for_output = |name: &str| {
            name.eq_ignore_ascii_case("main")
                || OUTPUT_FUNCTION.is_match(name)
                || self.entry_points.contains(name)
        };
        self.is_program
            || functions.peek().is_none()
            || functions.filter_map(function_name).any(is_for_output)
            // The file has its own function of that name, which may do anything.
            || self.functions.contains(callee(statement))
    }
}

fn callee(statement: Item<'_>) -> &str {
    let mut parts = statement.text().split(['(', ' ', '\n', '\r']);
    parts.next().unwrap_or_default()
}

pub(super) fn is_function(item: Item<'_>) -> bool {
    item.is_named() && syntax::is_function_kind(item.kind())
}

pub(super) fn function_name(function: Item<'_>) -> Option<&str> {
    let name = function.child("name").or_else(|| {
        let declarator = function.child("declarator")?;
        Some(declarator.child("declarator").unwrap_or(declarator))
    });
    let name = name.or_else(|| {
        function
            .parent()
            .filter(|p| p.kind() == "variable_declarator")?
            .child("name")
    })?;
    name.text().rsplit(['.', ':']).next()
}

/// Whether the code around would mean something else without `statement`.
fn affects_neighbours(source: &Source<'_>, statement: Item<'_>) -> bool {
    let language = source.language;
    // An attribute, a pragma or an `#if` would pass to the next statement.
    let annotated = statement
        .previous_code()
        .is_some_and(|previous| previous.text().starts_with(['#', '@']));
    let Some(next) = statement.next_code() else {
        let is_void = (statement.parent()).is_some_and(|block| {
            block.kind() == "block" && filekind::is_among(block.parent_kind(), language.void_bodies)
        });
        return annotated || (language.last_is_value && !is_void);
    };
    // A string would become a docstring or "use strict"; the others could continue the line above.
    let joins = next
        .subtree()
        .find(|item| item.is_leaf() || item.is_verbatim())
        .is_some_and(Item::is_verbatim)
        || next.text().starts_with(['(', '[', '{', '.', '/', '<'])
        || (language.layout != Layout::Free && next.text().starts_with(['+', '-', '*', '&']));
    let is_clause = matches!(next.kind(), "rescue" | "ensure" | "else");
    let reads_status = language.layout == Layout::Words
        && ["$?", "${?", "$_", "PIPESTATUS", "return", "exit"]
            .iter()
            .any(|word| next.text().contains(word));
    annotated || joins || is_clause || reads_status
}

/// Withdraws the prints of any block that holds nothing else.
fn keep_blocks_filled(prints: &mut Vec<Print<'_>>) {
    let offered: HashSet<usize> = prints.iter().map(|print| print.statement.index).collect();
    let stays = |item: Item<'_>| {
        item.is_code()
            && !offered.contains(&item.index)
            && item.field() != Some("value")
            && !matches!(item.kind(), "label" | "lambda_parameters" | "php_tag")
    };
    let mut filled: HashMap<usize, bool> = HashMap::new();
    prints.retain(|print| {
        print.statement.parent().is_some_and(|block| {
            *filled
                .entry(block.index)
                .or_insert_with(|| block.children().any(stays))
        })
    });
}
