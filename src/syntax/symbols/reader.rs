//! One walk over a file, which asks its dialect about each item.

use super::{Declared, Definition, Dialect, Likeness, Mention, Role, Sort, Symbols, Takes};
use crate::syntax::{Item, Source, is_function_kind};

pub(super) fn read(dialect: &Dialect, source: &Source<'_>) -> Symbols {
    let mut symbols = Symbols {
        family: dialect.family,
        definitions: Vec::new(),
        imports: Vec::new(),
        import_rows: Vec::new(),
        test_rows: Vec::new(),
        mentions: Vec::new(),
        comments: Vec::new(),
    };
    let mut declared: Vec<(Item<'_>, Declared<'_>)> = Vec::new();
    let (mut function, mut import): (Option<Item<'_>>, Option<Item<'_>>) = (None, None);
    for item in source.root().subtree().filter(|item| item.is_named()) {
        function.take_if(|it| !it.contains(item));
        import.take_if(|it| !it.contains(item));
        if item.is_comment() || (dialect.is_documentation)(item) {
            symbols.comments.push(item.bytes());
        } else if item.is_leaf() && item.kind().contains("identifier") {
            let is_defined = declared
                .last()
                .is_some_and(|it| it.1.name.index == item.index);
            symbols.mentions.push(match () {
                () if is_defined => uncalled(item, Role::Defined),
                () if import.is_some() => uncalled(item, Role::Imported),
                () => mention(dialect, item),
            });
        } else if import.is_none()
            && let Some(imports) = (dialect.import)(item)
        {
            import = Some(item);
            let is_plain = imports
                .iter()
                .all(|it| !it.is_optional && it.takes != Takes::Nothing);
            if is_plain && function.is_none() && item.owns_lines() {
                symbols.import_rows.push(rows_of(item));
            }
            symbols.imports.extend(imports);
        } else if function.is_none() && !item.is_leaf() {
            declared.extend((dialect.define)(item).map(|it| (item, it)));
            if !symbols.is_test_row(item.first_row()) && (dialect.is_test)(item) {
                symbols.test_rows.push(rows_of(item));
            }
            function = is_function_kind(item.kind()).then_some(item);
        }
    }
    let define = |(item, it): (Item<'_>, Declared<'_>)| Definition {
        name: it.name.text().to_owned(),
        owner: it.owner.map(str::to_owned),
        sort: it.sort,
        reach: it.reach,
        row: it.name.first_row(),
        rows: rows_of(item),
        marks: it.marks,
        signature: it.signature,
        likeness: (it.function.filter(|_| it.sort == Sort::Function))
            .and_then(|function| Likeness::of(function, it.name, &symbols)),
    };
    symbols.definitions = declared.into_iter().map(define).collect();
    symbols
}

fn uncalled(item: Item<'_>, role: Role) -> Mention {
    Mention {
        byte: item.bytes().start,
        role,
        call: None,
    }
}

fn mention(dialect: &Dialect, item: Item<'_>) -> Mention {
    let role = (dialect.role)(item);
    let callee = match role {
        Role::Bare => Some(item),
        Role::Member(_) => item.parent(),
        _ => None,
    };
    Mention {
        call: callee.and_then(dialect.call).map(Box::new),
        ..uncalled(item, role)
    }
}

fn rows_of(item: Item<'_>) -> std::ops::Range<usize> {
    item.first_row()..item.last_row() + 1
}

/// The role of a name that follows the `field` of its parent.
pub(super) fn member_of(item: Item<'_>, field: &str) -> Role {
    let before = item.parent().and_then(|parent| parent.child(field));
    before.map_or(Role::Bare, |before| Role::Member(before.bytes()))
}

/// The children that are neither comments nor punctuation.
pub(super) fn parts(item: Item<'_>) -> impl Iterator<Item = Item<'_>> {
    item.children().filter(|child| child.is_code())
}

pub(super) fn has_child(item: Item<'_>, kind: &str) -> bool {
    item.children().any(|child| child.kind() == kind)
}

/// The kind of the item's parent, and what the item is to it.
pub(super) fn place(item: Item<'_>) -> (&str, &str) {
    (item.parent_kind(), item.field().unwrap_or_default())
}

/// What takes the value of `item`, parentheses aside.
pub(super) fn user_of(item: Item<'_>) -> Option<Item<'_>> {
    item.ancestors()
        .find(|it| it.kind() != "parenthesized_expression")
}

pub(super) fn unquoted(string: Item<'_>) -> &str {
    string.text().trim_matches(['"', '\'', '`'])
}

/// The code after `item` in `scope`, as far as a result that it keeps is likely to be awaited.
pub(super) fn rest_of<'s>(scope: Option<Item<'s>>, item: Item<'_>) -> &'s str {
    const MAX_BYTES: usize = 4000;
    let rest = scope.map_or("", |it| &it.text()[item.bytes().end - it.bytes().start..]);
    &rest[..rest.floor_char_boundary(MAX_BYTES)]
}
