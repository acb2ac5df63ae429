//! The symbols of Rust.

use std::iter::successors;

use super::reader::{has_child, member_of, parts, place, rest_of};
use super::signature::can_wait;
use super::*;
use crate::filekind::is_among;

pub static RUST: Dialect = Dialect {
    family: Family::Rust,
    define,
    import,
    role,
    call,
    is_documentation: |_| false,
    is_test: |item| {
        let marks_tests =
            |it: &str| it.contains("cfg(test)") || it.contains("(test,") || it.ends_with("test]");
        item.kind().ends_with("_item")
            && item.kind() != "attribute_item"
            && attributes(item).any(marks_tests)
    },
};

/// Attributes that hand the function to nobody.
const PLAIN_ATTRIBUTES: &str =
    "inline must_use cold track_caller doc allow expect cfg instrument tracing";

fn attributes(item: Item<'_>) -> impl Iterator<Item = &str> {
    let above = successors(item.previous_code(), |it| it.previous_code());
    above
        .take_while(|it| it.kind() == "attribute_item")
        .map(Item::text)
}

fn define(item: Item<'_>) -> Option<Declared<'_>> {
    let sort = match item.kind() {
        "function_item" | "function_signature_item" => Sort::Function,
        "struct_item" | "enum_item" | "union_item" | "trait_item" | "type_item" => Sort::Type,
        "const_item" | "static_item" | "macro_definition" => Sort::Value,
        _ => return None,
    };
    let name = item.child("name").filter(|it| it.text() != "_")?;
    let block = item
        .parent()?
        .parent()
        .filter(|it| is_among(it.kind(), "impl_item trait_item"));
    let owner = block
        .and_then(|it| it.child("type").or(it.child("name")))
        .map(|it| {
            let named = it.subtree().find(|it| it.kind() == "type_identifier");
            named.unwrap_or(it).text()
        });
    let is_plain = |attribute: &str| {
        let mut words = attribute.split(|c: char| !c.is_alphanumeric() && c != '_');
        let first = words.find(|word| !word.is_empty()).unwrap_or_default();
        is_among(first, PLAIN_ATTRIBUTES)
    };
    let is_implicit = name.text() == "main"
        || block.is_some_and(|it| it.kind() == "trait_item" || it.child("trait").is_some())
        || block.is_some_and(|it| !attributes(it).all(is_plain))
        || (sort == Sort::Function
            && (modifiers(item).contains("extern") || !attributes(item).all(is_plain)));
    let reach = match () {
        () if is_implicit => Reach::Implicit,
        () if item.children().any(|it| it.text() == "pub") => Reach::Exported,
        () => Reach::Private,
    };
    let function = (sort == Sort::Function).then_some(item);
    Some(Declared {
        owner,
        marks: attributes(item).collect(),
        function,
        signature: function.map(signature),
        ..Declared::new(name, sort, reach)
    })
}

fn modifiers(function: Item<'_>) -> &str {
    let found = function
        .children()
        .find(|it| it.kind() == "function_modifiers");
    found.map_or("", Item::text)
}

fn signature(function: Item<'_>) -> Signature {
    let listed = function.child("parameters").into_iter().flat_map(parts);
    let names = listed.filter_map(|it| it.child("pattern")).map(Item::text);
    let gives_future = function
        .child("return_type")
        .is_some_and(|it| it.text().contains("Future"));
    Signature {
        is_async: modifiers(function).contains("async") || gives_future,
        parameters: names
            .filter(|&name| name != "self")
            .map(|name| Parameter::positional(name, true))
            .collect(),
        ..Signature::default()
    }
}

fn import(item: Item<'_>) -> Option<Vec<Import>> {
    let mut imports = Vec::new();
    let inline_depth = || {
        item.ancestors()
            .filter(|it| it.kind() == "mod_item")
            .count()
    };
    match item.kind() {
        "use_declaration" => flatten(item.child("argument")?, &[], &mut imports),
        "mod_item" if item.child("body").is_none() => {
            let name = item.child("name")?.text();
            imports.push(Import {
                is_optional: inline_depth() > 0 || attributes(item).any(|it| it.contains("path")),
                ..Import::new(format!("self/{name}"), Takes::File, Some(name), item)
            });
        }
        _ => return None,
    }
    for import in &mut imports {
        import.is_passed_on = has_child(item, "visibility_modifier");
        // Inside `mod tests { … }`, `super` is the file itself.
        if inline_depth() > 0 && import.module.split('/').next() == Some("super") {
            import.module.replace_range(.."super".len(), "self");
        }
    }
    Some(imports)
}

/// Adds what `tree` imports below the module `above`.
fn flatten<'s>(tree: Item<'s>, above: &[&'s str], imports: &mut Vec<Import>) {
    let below = |path: Option<Item<'s>>| {
        let own = path
            .into_iter()
            .flat_map(|it| it.text().split("::"))
            .map(str::trim);
        let mut whole = above.to_vec();
        whole.extend(own.filter(|part| !part.is_empty() && (above.is_empty() || *part != "self")));
        whole
    };
    match tree.kind() {
        "use_list" => parts(tree).for_each(|part| flatten(part, above, imports)),
        "scoped_use_list" => {
            let above = below(tree.child("path"));
            tree.child("list")
                .into_iter()
                .for_each(|list| flatten(list, &above, imports));
        }
        "use_wildcard" => imports.push(Import::new(
            below(parts(tree).next()).join("/"),
            Takes::All,
            None,
            tree,
        )),
        _ => {
            let alias = tree.child("alias");
            let path = below(if alias.is_some() {
                tree.child("path")
            } else {
                Some(tree)
            });
            let Some((&name, module)) = path.split_last() else {
                return;
            };
            let local = Some(alias.map_or(name, Item::text));
            imports.push(match module {
                [] => Import::new(name, Takes::Module, local, tree),
                _ => Import::new(module.join("/"), Takes::Name(name.into()), local, tree),
            });
        }
    }
}

fn role(item: Item<'_>) -> Role {
    match place(item) {
        ("field_expression", "field") => member_of(item, "value"),
        ("scoped_identifier" | "scoped_type_identifier", "name") => member_of(item, "path"),
        ("token_tree", _) => role_in_macro(item),
        ("struct_expression", _) | ("tuple_struct_pattern" | "struct_pattern", "type") => {
            Role::Bare
        }
        ("field_pattern", _) if item.kind() != "field_identifier" => Role::Bound,
        ("enum_variant", _) => Role::Label,
        _ if item.kind() == "field_identifier" => Role::Label,
        // A name in capitals that stands in a pattern is a constant.
        (parent, field) if field == "pattern" || parent.ends_with("_pattern") => {
            match item.text().starts_with(char::is_uppercase) {
                true => Role::Bare,
                false => Role::Bound,
            }
        }
        (_, "name") | ("closure_parameters", _) => Role::Bound,
        _ => Role::Bare,
    }
}

/// A macro's arguments are only tokens, so the neighbours must tell.
fn role_in_macro(item: Item<'_>) -> Role {
    let kind = |it: Option<Item<'_>>| it.map_or(String::new(), |it| it.kind().to_owned());
    let before = item.previous().and_then(Item::previous);
    match (kind(item.previous()).as_str(), kind(item.next()).as_str()) {
        ("." | "::", _) => Role::Member(before.map_or(0..0, Item::bytes)),
        ("fn" | "let" | "mut" | "struct" | "enum" | "const" | "static" | "ref" | "|", _) => {
            Role::Bound
        }
        (_, ":" | "=") => Role::Label,
        _ => Role::Bare,
    }
}

fn call(callee: Item<'_>) -> Option<Call> {
    let call = callee
        .parent()
        .filter(|_| place(callee) == ("call_expression", "function"))?;
    let list = call.child("arguments")?;
    let arguments = parts(list).filter(|it| it.kind() != "attribute_item");
    let user = call.parent()?;
    let given_to = user.parent().and_then(|it| it.child("function"));
    let result = match user.kind() {
        "await_expression" => Treated::Awaited,
        "expression_statement" => Treated::Dropped,
        "closure_expression" => Treated::HandedOn,
        "arguments" if given_to.is_some_and(|it| can_wait(it.text())) => Treated::HandedOn,
        "let_declaration" => {
            let awaited = format!("{}.await", user.child("pattern")?.text());
            let scope = rest_of(user.parent(), user);
            match scope.contains(&awaited) || scope.contains("join!") {
                true => Treated::HandedOn,
                false => Treated::Used,
            }
        }
        _ => Treated::Used,
    };
    Some(Call {
        positional: arguments.count(),
        keywords: Vec::new(),
        spreads: false,
        result,
        more_rows: list.last_row() - list.first_row(),
    })
}
