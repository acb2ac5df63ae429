//! The symbols of JavaScript and TypeScript.

use super::reader::{has_child, member_of, parts, place, rest_of, unquoted, user_of};
use super::signature::can_wait;
use super::*;
use crate::filekind::is_among;
use crate::syntax::is_function_kind;

pub static WEB: Dialect = Dialect {
    family: Family::Web,
    define,
    import,
    role,
    call,
    is_documentation: |_| false,
    is_test: |item| {
        let condition = item
            .child("condition")
            .filter(|_| item.kind() == "if_statement");
        condition.is_some_and(|it| it.text().contains("import.meta.vitest"))
    },
};

pub(super) const DEFAULT: &str = "export default";

/// Exports that routers, bundlers, editors and cloud runtimes look for by name.
const ENTRY_POINTS: &str = "GET POST PUT PATCH DELETE HEAD OPTIONS ALL loader action load actions \
    clientLoader clientAction meta links headers handle handler middleware proxy register activate \
    deactivate setup teardown up down seed main ErrorBoundary HydrateFallback Layout \
    shouldRevalidate generateMetadata generateStaticParams generateViewport getServerSideProps \
    getStaticProps getStaticPaths onRequest onRequestError handleError";

fn define(item: Item<'_>) -> Option<Declared<'_>> {
    let of = |sort| Some(Declared::new(item.child("name")?, sort, reach(item)));
    let mut declared = match item.kind() {
        "function_declaration" | "generator_function_declaration" => {
            with_function(of(Sort::Function)?, item)
        }
        "function_signature" => of(Sort::Function)?,
        "interface_declaration" | "enum_declaration" | "type_alias_declaration" => of(Sort::Type)?,
        "class_declaration" | "abstract_class_declaration" => {
            let is_constructor = |it: &Item<'_>| {
                it.child("name")
                    .is_some_and(|it| it.text() == "constructor")
            };
            let constructor = item.child("body")?.children().find(is_constructor);
            Declared {
                signature: constructor.map(signature),
                ..of(Sort::Type)?
            }
        }
        "variable_declarator" => {
            let declaration = item.parent()?;
            let name = item.child("name").filter(|it| it.kind() == "identifier")?;
            if !is_among(declaration.parent_kind(), "program export_statement") {
                return None;
            }
            valued(
                Declared::new(name, Sort::Value, reach(declaration)),
                item.child("value"),
            )
        }
        "assignment_expression" => {
            let target = item.child("left")?;
            let exports = target.child("object").filter(|it| is_exports(*it));
            let name = exports.and(target.child("property"))?;
            let value = item.child("right").filter(|it| it.kind() != "identifier")?;
            valued(
                Declared::new(name, Sort::Value, Reach::Exported),
                Some(value),
            )
        }
        "method_definition" | "public_field_definition" | "field_definition" => member(item)?,
        _ => return None,
    };
    if item
        .parent()
        .is_some_and(|it| it.kind() == "export_statement" && has_child(it, "default"))
    {
        (declared.reach, declared.marks) = (Reach::Implicit, DEFAULT.into());
    } else if declared.reach == Reach::Exported && is_among(declared.name.text(), ENTRY_POINTS) {
        declared.reach = Reach::Implicit;
    }
    Some(declared)
}

fn is_exports(item: Item<'_>) -> bool {
    matches!(item.text(), "exports" | "module.exports")
}

fn reach(declaration: Item<'_>) -> Reach {
    match declaration.parent() {
        Some(it) if it.kind() == "ambient_declaration" => Reach::Implicit,
        Some(it) if it.kind() == "export_statement" => Reach::Exported,
        _ => Reach::Private,
    }
}

fn valued<'s>(declared: Declared<'s>, value: Option<Item<'s>>) -> Declared<'s> {
    match value.filter(|it| is_function_kind(it.kind())) {
        Some(function) => with_function(declared, function),
        None => declared,
    }
}

fn with_function<'s>(declared: Declared<'s>, function: Item<'s>) -> Declared<'s> {
    Declared {
        sort: Sort::Function,
        function: Some(function),
        signature: Some(signature(function)),
        ..declared
    }
}

fn member(item: Item<'_>) -> Option<Declared<'_>> {
    let class = item
        .parent()
        .filter(|it| it.kind() == "class_body")?
        .parent()?;
    let name = item.child("name").or(item.child("property"))?;
    let function = match item.kind() {
        "method_definition" => item,
        _ => item
            .child("value")
            .filter(|it| is_function_kind(it.kind()))?,
    };
    if !name.kind().ends_with("identifier")
        || name.text() == "constructor"
        || has_child(item, "get")
        || has_child(item, "set")
    {
        return None;
    }
    let above = std::iter::successors(item.previous_code(), |it| it.previous_code());
    let decorators = above.take_while(|it| it.kind() == "decorator");
    let decorators = decorators.chain(item.children().filter(|it| it.kind() == "decorator"));
    let marks: String = decorators.map(Item::text).collect();
    let is_private =
        name.text().starts_with('#') || item.children().any(|it| it.text() == "private");
    let is_managed = has_child(class, "class_heritage")
        || [Some(class), class.parent()]
            .into_iter()
            .flatten()
            .any(|it| has_child(it, "decorator"));
    let reach = match () {
        () if !marks.is_empty() => Reach::Implicit,
        () if is_private => Reach::Private,
        () if is_managed => Reach::Implicit,
        () => Reach::Exported,
    };
    let declared = Declared {
        owner: Some(class.child("name")?.text()),
        marks,
        ..Declared::new(name, Sort::Function, reach)
    };
    Some(with_function(declared, function))
}

fn signature(function: Item<'_>) -> Signature {
    let promises = function
        .child("return_type")
        .is_some_and(|it| it.text().contains("Promise"));
    let mut signature = Signature {
        is_async: has_child(function, "async") || promises,
        ..Signature::default()
    };
    let listed = function.child("parameters").into_iter().flat_map(parts);
    for parameter in listed.chain(function.child("parameter")) {
        let pattern = parameter
            .child("pattern")
            .or(parameter.child("left"))
            .unwrap_or(parameter);
        let is_optional = is_among(parameter.kind(), "optional_parameter assignment_pattern")
            || parameter.child("value").is_some();
        match pattern.kind() {
            "this" => {}
            "rest_pattern" => signature.takes_more = true,
            "identifier" => signature
                .parameters
                .push(Parameter::positional(pattern.text(), !is_optional)),
            _ => signature
                .parameters
                .push(Parameter::positional("", !is_optional)),
        }
    }
    signature
}

fn import(item: Item<'_>) -> Option<Vec<Import>> {
    let mut imports = match item.kind() {
        "import_statement" | "export_statement" => declared_imports(item)?,
        "lexical_declaration" | "variable_declaration" => {
            let mut declarators = parts(item);
            let only = declarators
                .next()
                .filter(|_| declarators.next().is_none())?;
            required(only.child("name")?, loaded(only.child("value")?)?)
        }
        "call_expression" => vec![Import::new(loaded(item)?, Takes::Module, None, item)],
        _ => return None,
    };
    let is_optional = item.ancestors().any(|it| it.kind() == "try_statement");
    for import in &mut imports {
        import.is_optional = is_optional;
        import.is_passed_on = item.kind() == "export_statement";
    }
    Some(imports)
}

fn declared_imports(statement: Item<'_>) -> Option<Vec<Import>> {
    let module = unquoted(statement.child("source")?);
    let one = |item: Item<'_>| {
        let (takes, local) = match item.kind() {
            "import_specifier" | "export_specifier" => {
                let name = item.child("name")?;
                (
                    Takes::Name(name.text().into()),
                    item.child("alias").unwrap_or(name),
                )
            }
            "namespace_import" | "namespace_export" => (Takes::Module, parts(item).next()?),
            "identifier" if item.parent_kind() == "import_clause" => {
                (Takes::Name("default".into()), item)
            }
            _ => return None,
        };
        Some(Import::new(module, takes, Some(local.text()), item))
    };
    let mut imports: Vec<Import> = statement.subtree().filter_map(one).collect();
    if imports.is_empty() {
        let takes = if has_child(statement, "*") {
            Takes::All
        } else {
            Takes::Nothing
        };
        imports.push(Import::new(module, takes, None, statement));
    }
    Some(imports)
}

/// The module that `require("…")` or `await import("…")` loads.
fn loaded(value: Item<'_>) -> Option<&str> {
    let call = match value.kind() {
        "await_expression" => parts(value).next()?,
        _ => value,
    };
    call.child("function")
        .filter(|it| matches!(it.text(), "require" | "import"))?;
    let argument = parts(call.child("arguments")?).next()?;
    (argument.kind() == "string").then(|| unquoted(argument))
}

fn required(pattern: Item<'_>, module: &str) -> Vec<Import> {
    if pattern.kind() != "object_pattern" {
        return vec![Import::new(
            module,
            Takes::Module,
            Some(pattern.text()),
            pattern,
        )];
    }
    let one = |part: Item<'_>| {
        let (name, local) = (
            part.child("key").unwrap_or(part),
            part.child("value").unwrap_or(part),
        );
        match name.is_leaf() && local.is_leaf() {
            true => Import::new(
                module,
                Takes::Name(name.text().into()),
                Some(local.text()),
                part,
            ),
            false => Import::new(module, Takes::Module, None, part),
        }
    };
    parts(pattern).map(one).collect()
}

fn role(item: Item<'_>) -> Role {
    let is_export_list = |object: Option<Item<'_>>| {
        let target = object
            .and_then(Item::parent)
            .and_then(|it| it.child("left"));
        target.is_some_and(is_exports)
    };
    match place(item) {
        ("member_expression", "property") => member_of(item, "object"),
        ("nested_type_identifier", "name") => member_of(item, "module"),
        ("export_specifier", "name") => Role::Exported,
        ("object", _) if is_export_list(item.parent()) => Role::Exported,
        ("object", _) => Role::Bare,
        _ if item.kind() == "shorthand_property_identifier_pattern" => Role::Bound,
        _ if item.kind().ends_with("property_identifier") => Role::Label,
        ("jsx_opening_element" | "jsx_closing_element" | "jsx_self_closing_element", _) => {
            match item.text().starts_with(char::is_lowercase) {
                true => Role::Label,
                false => Role::Bare,
            }
        }
        ("generic_type", _) => Role::Bare,
        (_, "name" | "alias" | "parameter" | "pattern")
        | ("formal_parameters" | "array_pattern" | "rest_pattern", _)
        | ("assignment_pattern" | "for_in_statement", "left")
        | ("pair_pattern", "value") => Role::Bound,
        _ => Role::Bare,
    }
}

fn call(callee: Item<'_>) -> Option<Call> {
    let is_callee = matches!(
        place(callee),
        ("call_expression", "function") | ("new_expression", "constructor")
    );
    let call = callee.parent().filter(|_| is_callee)?;
    let arguments = call
        .child("arguments")
        .filter(|it| it.kind() == "arguments")?;
    Some(Call {
        positional: parts(arguments).count(),
        keywords: Vec::new(),
        spreads: has_child(arguments, "spread_element"),
        result: treatment(call),
        more_rows: arguments.last_row() - arguments.first_row(),
    })
}

fn treatment(call: Item<'_>) -> Treated {
    let Some(user) = user_of(call) else {
        return Treated::Used;
    };
    let text_of = |item: Option<Item<'_>>| item.map_or(String::new(), |it| it.text().to_owned());
    let is_handed_on = match user.kind() {
        "await_expression" => return Treated::Awaited,
        "expression_statement" => return Treated::Dropped,
        "arrow_function" | "yield_expression" | "array" | "for_in_statement" => true,
        "unary_expression" => has_child(user, "void"),
        "member_expression" => is_among(&text_of(user.child("property")), "then catch finally"),
        "arguments" => can_wait(&text_of(user.parent().and_then(|it| it.child("function")))),
        "return_statement" => {
            let function = user.ancestors().find(|it| is_function_kind(it.kind()));
            function.is_some_and(|it| signature(it).is_async)
        }
        "variable_declarator" => {
            let awaited = format!("await {}", text_of(user.child("name")));
            let rest = rest_of(user.parent().and_then(Item::parent), user);
            rest.contains(&awaited) || rest.contains("Promise.")
        }
        _ => false,
    };
    if is_handed_on {
        Treated::HandedOn
    } else {
        Treated::Used
    }
}
