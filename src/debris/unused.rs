//! Go refuses to build with an unused import or variable, and a print may be the only use.

use std::collections::{HashMap, HashSet};

use super::prints::Print;
use crate::syntax::{Item, Source};

/// Withdraws every print that reads something that nothing but prints read.
pub(super) fn keep_names_used<'s>(source: &'s Source<'s>, prints: &mut Vec<Print<'s>>) {
    let scopes = Scopes::of(source);
    let in_prints: HashSet<usize> = prints
        .iter()
        .flat_map(|print| print.statement.subtree().map(|item| item.index))
        .collect();
    let still_read: HashSet<Binding<'s>> = reads(source.root())
        .filter(|name| !in_prints.contains(&name.index))
        .map(|name| scopes.binding(name))
        .collect();
    prints.retain(|print| {
        reads(print.statement).all(|name| {
            let binding = scopes.binding(name);
            let may_be_unused = match binding {
                Binding::Local { is_parameter, .. } => !is_parameter,
                Binding::Outer(_) => is_qualifier(name) || scopes.has_dot_import,
            };
            !may_be_unused || still_read.contains(&binding)
        })
    });
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Binding<'s> {
    Local {
        declared_at: usize,
        is_parameter: bool,
    },
    /// A package, or something declared outside every function.
    Outer(&'s str),
}

struct Scopes<'s> {
    /// By scope and name, where the declaration takes effect and what it binds.
    declared: HashMap<(usize, &'s str), (usize, Binding<'s>)>,
    has_dot_import: bool,
}

impl<'s> Scopes<'s> {
    fn of(source: &'s Source<'s>) -> Self {
        let mut declared = HashMap::new();
        for name in source
            .root()
            .subtree()
            .filter(|item| item.kind() == "identifier")
        {
            let Some(declaration) = declaration_of(name) else {
                continue;
            };
            let Some(scope) = name.ancestors().find(|item| is_scope(*item)) else {
                continue;
            };
            let binding = Binding::Local {
                declared_at: name.index,
                is_parameter: declaration.kind().ends_with("parameter_declaration"),
            };
            let visible_from = declaration.bytes().end;
            // Declaring a name again in one scope only assigns to it.
            declared
                .entry((scope.index, name.text()))
                .or_insert((visible_from, binding));
        }
        Self {
            declared,
            has_dot_import: source.root().subtree().any(|item| item.kind() == "dot"),
        }
    }

    fn binding(&self, name: Item<'s>) -> Binding<'s> {
        let local = name.ancestors().find_map(|scope| {
            let (visible_from, binding) = self.declared.get(&(scope.index, name.text()))?;
            (*visible_from <= name.bytes().start).then_some(*binding)
        });
        local.unwrap_or(Binding::Outer(name.text()))
    }
}

fn is_scope(item: Item<'_>) -> bool {
    matches!(
        item.kind(),
        "block"
            | "function_declaration"
            | "method_declaration"
            | "func_literal"
            | "function_type"
            | "method_elem"
            | "if_statement"
            | "for_statement"
            | "expression_switch_statement"
            | "type_switch_statement"
            | "expression_case"
            | "type_case"
            | "default_case"
            | "communication_case"
    )
}

/// The construct that declares `name`, if this occurrence is a declaration.
fn declaration_of(name: Item<'_>) -> Option<Item<'_>> {
    let parent = name.parent()?;
    if name.field() == Some("name") {
        return Some(parent);
    }
    let statement = parent.parent()?;
    match parent.field() {
        Some("alias") => statement.child("value"),
        Some("left") if statement.children().any(|token| token.kind() == ":=") => Some(statement),
        _ => None,
    }
}

/// The names below `item` that count as used.
fn reads(item: Item<'_>) -> impl Iterator<Item = Item<'_>> {
    item.subtree().filter(|name| {
        let Some(parent) = name.parent() else {
            return false;
        };
        let is_target =
            parent.kind() == "expression_list" && matches!(parent.field(), Some("left" | "alias"));
        let is_written = is_target
            || name.field() == Some("name")
            || parent.field() == Some("key")
            || matches!(
                parent.kind(),
                "inc_statement" | "dec_statement" | "package_clause"
            );
        matches!(name.kind(), "identifier" | "package_identifier") && !is_written
    })
}

fn is_qualifier(name: Item<'_>) -> bool {
    name.kind() == "package_identifier" || name.parent_kind() == "selector_expression"
}
