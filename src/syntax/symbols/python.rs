//! The symbols of Python.

use super::reader::{has_child, member_of, parts, place, rest_of, user_of};
use super::signature::can_wait;
use super::*;
use crate::filekind::is_among;

pub static PYTHON: Dialect = Dialect {
    family: Family::Python,
    define,
    import,
    role,
    call,
    is_documentation: |item| {
        item.kind() == "string" && item.parent_kind() == "expression_statement"
    },
    is_test: |_| false,
};

/// Decorators that hand the function to nobody.
const PLAIN_DECORATORS: &str =
    "staticmethod classmethod cache lru_cache contextmanager asynccontextmanager";
/// What runners, frameworks and tools look for by name.
const ENTRY_POINTS: &str = "main handler lambda_handler setup teardown upgrade downgrade create_app \
                            load_tests register forward post_fork on_starting";

fn define(item: Item<'_>) -> Option<Declared<'_>> {
    let sort = match item.kind() {
        "function_definition" => Sort::Function,
        "class_definition" => Sort::Type,
        "assignment" => Sort::Value,
        _ => return None,
    };
    let name = item
        .child("name")
        .or(item.child("left"))
        .filter(|it| it.kind() == "identifier")?;
    let class = item.ancestors().find(|it| it.kind() == "class_definition");
    if class.is_some() && sort != Sort::Function {
        return None;
    }
    let decorators: Vec<&str> = (item.parent().into_iter().flat_map(Item::children))
        .take_while(|it| it.index < item.index && item.parent_kind() == "decorated_definition")
        .filter(|it| it.kind() == "decorator")
        .map(Item::text)
        .collect();
    let is_plain = |decorator: &&str| {
        let callee = decorator.split('(').next().unwrap_or_default();
        is_among(
            callee.rsplit(['.', '@']).next().unwrap_or_default(),
            PLAIN_DECORATORS,
        )
    };
    let text = name.text();
    let is_implicit = !decorators.iter().all(is_plain)
        || text.ends_with("__")
        || text.starts_with("pytest_")
        || (class.is_none() && is_among(text, ENTRY_POINTS))
        || class.is_some_and(|it| it.child("superclasses").is_some());
    let reach = match () {
        () if is_implicit => Reach::Implicit,
        () if text.starts_with('_') => Reach::Private,
        () => Reach::Exported,
    };
    let has_receiver = class.is_some() && !decorators.contains(&"@staticmethod");
    let is_constructor = |it: &Item<'_>| it.child("name").is_some_and(|it| it.text() == "__init__");
    let signature = match sort {
        Sort::Function => Some(signature(item, has_receiver)),
        Sort::Type => item
            .child("body")?
            .children()
            .find(is_constructor)
            .map(|it| signature(it, true)),
        Sort::Value => None,
    };
    Some(Declared {
        owner: class.and_then(|it| it.child("name")).map(Item::text),
        marks: decorators.concat(),
        function: (sort == Sort::Function).then_some(item),
        signature,
        ..Declared::new(name, sort, reach)
    })
}

fn signature(function: Item<'_>, has_receiver: bool) -> Signature {
    let mut signature = Signature {
        is_async: has_child(function, "async"),
        ..Signature::default()
    };
    let mut is_positional = true;
    let listed = function.child("parameters").into_iter().flat_map(parts);
    for parameter in listed.skip(usize::from(has_receiver)) {
        let name = match parameter.kind() {
            "typed_parameter" => parts(parameter).next().unwrap_or(parameter),
            _ => parameter.child("name").unwrap_or(parameter),
        };
        match name.kind() {
            "list_splat_pattern" => (signature.takes_more, is_positional) = (true, false),
            "dictionary_splat_pattern" => signature.takes_any_keyword = true,
            "keyword_separator" => is_positional = false,
            "positional_separator" => {}
            _ => signature.parameters.push(Parameter {
                name: name.text().to_owned(),
                is_required: parameter.child("value").is_none(),
                is_positional,
            }),
        }
    }
    signature
}

fn import(item: Item<'_>) -> Option<Vec<Import>> {
    if !matches!(item.kind(), "import_statement" | "import_from_statement") {
        return None;
    }
    let from = item.child("module_name").map(|it| as_path(it.text()));
    let mut imports = Vec::new();
    for part in parts(item).filter(|it| it.field() != Some("module_name")) {
        let name = part.child("name").unwrap_or(part).text();
        let local = part.child("alias").map_or(name, Item::text);
        imports.push(match &from {
            Some(module) if name == "*" => Import::new(module, Takes::All, None, part),
            Some(module) => Import::new(module, Takes::Name(name.into()), Some(local), part),
            None => Import::new(as_path(name), Takes::Module, Some(local), part),
        });
    }
    let is_guard = |it: Item<'_>| {
        let is_for_types = it
            .child("condition")
            .is_some_and(|it| it.text().ends_with("TYPE_CHECKING"));
        is_among(
            it.kind(),
            "try_statement if_statement with_statement function_definition",
        ) && !is_for_types
    };
    let is_optional = item.ancestors().any(is_guard);
    imports
        .iter_mut()
        .for_each(|it| it.is_optional = is_optional);
    Some(imports)
}

/// `../a/b` for `..a.b`.
fn as_path(dotted: &str) -> String {
    let names = dotted.trim_start_matches('.');
    let start = match dotted.len() - names.len() {
        0 => String::new(),
        1 => "./".into(),
        dots => "../".repeat(dots - 1),
    };
    (start + &names.replace('.', "/"))
        .trim_end_matches('/')
        .to_owned()
}

fn role(item: Item<'_>) -> Role {
    match place(item) {
        ("attribute", "attribute") => member_of(item, "object"),
        ("keyword_argument", "name") => Role::Label,
        (_, "name" | "alias")
        | ("assignment" | "for_statement" | "for_in_clause", "left")
        | ("parameters" | "lambda_parameters" | "typed_parameter" | "as_pattern_target", _)
        | ("pattern_list" | "tuple_pattern" | "list_pattern" | "global_statement", _)
        | ("list_splat_pattern" | "dictionary_splat_pattern", _) => Role::Bound,
        _ => Role::Bare,
    }
}

fn call(callee: Item<'_>) -> Option<Call> {
    let call = callee
        .parent()
        .filter(|_| place(callee) == ("call", "function"))?;
    let arguments = call.child("arguments")?;
    let keywords = parts(arguments).filter(|it| it.kind() == "keyword_argument");
    let keywords: Vec<String> = keywords
        .filter_map(|it| Some(it.child("name")?.text().into()))
        .collect();
    Some(Call {
        positional: match arguments.kind() {
            "generator_expression" => 1,
            _ => parts(arguments).count() - keywords.len(),
        },
        keywords,
        spreads: parts(arguments).any(|it| it.kind().ends_with("_splat")),
        result: treatment(call),
        more_rows: arguments.last_row() - arguments.first_row(),
    })
}

fn treatment(call: Item<'_>) -> Treated {
    let Some(user) = user_of(call) else {
        return Treated::Used;
    };
    let is_handed_on = match user.kind() {
        "await" => return Treated::Awaited,
        "expression_statement" => return Treated::Dropped,
        "lambda" | "yield" | "list" | "list_comprehension" | "generator_expression" => true,
        "for_statement" | "for_in_clause" => has_child(user, "async"),
        "with_item" | "as_pattern" => {
            let statement = user.ancestors().find(|it| it.kind() == "with_statement");
            statement.is_some_and(|it| has_child(it, "async"))
        }
        "argument_list" => {
            let callee = user.parent().and_then(|it| it.child("function"));
            callee.is_some_and(|it| can_wait(it.text()))
        }
        "assignment" => {
            let scope = rest_of(user.parent().and_then(Item::parent), user);
            let name = user.child("left").map_or("", Item::text);
            scope.contains(&format!("await {name}")) || scope.contains("asyncio.")
        }
        _ => false,
    };
    if is_handed_on {
        Treated::HandedOn
    } else {
        Treated::Used
    }
}
