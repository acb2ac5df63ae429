//! Editing JSON without reformatting it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::config_file;

/// JSON with comments, and nothing looser: our entries would be lost in what a host cannot read.
const COMMENTED: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_extended_string_escapes: false,
    allow_non_finite_numbers: false,
};

/// Lets `change` edit the top-level object of `text`. Blank text counts as an empty object.
pub fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    if !text.trim().is_empty() {
        serde_json::from_str::<Value>(text).context("it is not valid JSON")?;
    }
    edit_commented(text, change)
}

/// As [`edit`], for a file in which the host allows comments.
pub fn edit_commented(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let source = if text.trim().is_empty() { "{}\n" } else { text };
    let root = CstRootNode::parse(source, &COMMENTED).context("it is not valid JSON")?;
    change(&root.object_value().context("it is not a JSON object")?)?;
    let edited = root.to_string();
    Ok(if edited == source {
        text.into()
    } else {
        edited
    })
}

/// The file's value, or null if it has none.
pub fn read(path: &Path) -> Value {
    let text = config_file::read_body(path).unwrap_or_default();
    let root = CstRootNode::parse(&text, &COMMENTED).ok();
    root.and_then(|it| it.to_serde_value()).unwrap_or_default()
}

/// Removes the object under `name`, if nothing is left in it.
pub fn prune(parent: &CstObject, name: &str) {
    if (parent.object_value(name)).is_some_and(|it| it.properties().is_empty()) {
        remove(parent, name);
    }
}

/// The object under `name`, created if need be.
pub fn section(parent: &CstObject, name: &str) -> Result<CstObject> {
    let named = |property: &CstObjectProp| property.decoded_name().as_deref() == Some(name);
    let count = parent.properties().into_iter().filter(named).count();
    ensure!(count <= 1, "`{name}` appears twice");
    let section = parent.object_value_or_create(name);
    section.with_context(|| format!("`{name}` is not an object"))
}

pub fn set(object: &CstObject, name: &str, value: &Value) {
    match object.get(name) {
        Some(property) if property.to_serde_value().as_ref() == Some(value) => {}
        Some(property) => property.set_value(input(value)),
        None => drop(object.append(name, input(value))),
    }
}

/// Removes the property, and tells whether there was one.
pub fn remove(object: &CstObject, name: &str) -> bool {
    object.get(name).map(CstObjectProp::remove).is_some()
}

/// One of our own values, to be inserted.
pub fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(value) => CstInputValue::Number(value.to_string()),
        Value::String(value) => CstInputValue::String(value.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(map) => {
            let properties = map.iter().map(|(name, value)| (name.clone(), input(value)));
            CstInputValue::Object(properties.collect())
        }
    }
}
