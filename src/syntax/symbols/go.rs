//! The symbols of Go.

use super::reader::{has_child, member_of, parts, place, unquoted};
use super::*;

pub static GO: Dialect = Dialect {
    family: Family::Go,
    define,
    import,
    role,
    call,
    is_documentation: |_| false,
    is_test: |_| false,
};

fn define(item: Item<'_>) -> Option<Declared<'_>> {
    let sort = match item.kind() {
        "function_declaration" | "method_declaration" => Sort::Function,
        "type_spec" | "type_alias" => Sort::Type,
        "const_spec" | "var_spec" => Sort::Value,
        _ => return None,
    };
    let name = item.child("name").filter(|it| it.text() != "_")?;
    let mut receiver = item.child("receiver").into_iter().flat_map(Item::subtree);
    let owner = receiver
        .find(|it| it.kind() == "type_identifier")
        .map(Item::text);
    let is_exported = name.text().starts_with(char::is_uppercase);
    let is_linked = |comment: Item<'_>| {
        comment.text().starts_with("//export") || comment.text().starts_with("//go:")
    };
    // An exported method may be there for any interface of any package.
    let reach = match name.text() {
        "main" | "init" => Reach::Implicit,
        _ if item.previous().is_some_and(is_linked) => Reach::Implicit,
        _ if is_exported && owner.is_some() => Reach::Implicit,
        _ if is_exported => Reach::Exported,
        _ => Reach::Private,
    };
    let function = (sort == Sort::Function).then_some(item);
    Some(Declared {
        owner,
        function,
        signature: function.map(signature),
        ..Declared::new(name, sort, reach)
    })
}

fn signature(function: Item<'_>) -> Signature {
    let mut signature = Signature::default();
    for group in function.child("parameters").into_iter().flat_map(parts) {
        let names = group.children().filter(|it| it.field() == Some("name"));
        let mut names: Vec<&str> = names.map(Item::text).collect();
        if group.kind() == "variadic_parameter_declaration" {
            signature.takes_more = true;
            continue;
        }
        names.resize(names.len().max(1), "");
        let required = |name| Parameter::positional(name, true);
        signature.parameters.extend(names.into_iter().map(required));
    }
    signature
}

fn import(item: Item<'_>) -> Option<Vec<Import>> {
    let one = |spec: Item<'_>| {
        let module = unquoted(spec.child("path")?);
        let is_version = |part: &&str| {
            part.strip_prefix('v')
                .is_some_and(|it| it.parse::<u8>().is_ok())
        };
        let last = module.rsplit('/').find(|part| !is_version(part))?;
        // By custom, `go-yaml` and `yaml.v3` both hold the package `yaml`.
        let package = last.trim_start_matches("go-").split(['.', '-']).next()?;
        Some(match spec.child("name").map_or(package, Item::text) {
            "_" => Import::new(module, Takes::Nothing, None, spec),
            "." => Import::new(module, Takes::All, None, spec),
            local => Import::new(module, Takes::Module, Some(local), spec),
        })
    };
    (item.kind() == "import_declaration").then(|| item.subtree().filter_map(one).collect())
}

fn role(item: Item<'_>) -> Role {
    let list = item.parent().filter(|it| it.kind() == "expression_list");
    let is_key = (item.parent()).is_some_and(|it| place(it) == ("keyed_element", "key"));
    match list.map_or(place(item), place) {
        ("selector_expression", "field") => member_of(item, "operand"),
        ("qualified_type", "name") => member_of(item, "package"),
        _ if is_key || item.kind() == "field_identifier" => Role::Label,
        ("package_clause", _) => Role::Label,
        (_, "name" | "alias")
        | ("short_var_declaration" | "range_clause" | "receive_statement", "left") => Role::Bound,
        _ => Role::Bare,
    }
}

fn call(callee: Item<'_>) -> Option<Call> {
    let call = callee
        .parent()
        .filter(|_| place(callee) == ("call_expression", "function"))?;
    let arguments = call.child("arguments")?;
    let positional = parts(arguments).count();
    // A call that is the only argument may give several.
    let forwards = positional == 1 && has_child(arguments, "call_expression");
    Some(Call {
        positional,
        keywords: Vec::new(),
        spreads: forwards || has_child(arguments, "variadic_argument"),
        result: Treated::Used,
        more_rows: arguments.last_row() - arguments.first_row(),
    })
}
