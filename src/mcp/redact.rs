//! Redaction of the JSON that an agent passes as a tool's argument.

use anyhow::ensure;
use serde_json::Value;

use crate::privacy;

/// Jev accepts 64 levels, and a request wraps an argument in a few of its own.
const MAX_DEPTH: usize = 56;
const MARKER: &str = "[redacted:secret]";

/// `value` with markers in place of its secrets, in keys too.
pub fn json(mut value: Value) -> anyhow::Result<Value> {
    let mut unvisited = vec![(&mut value, String::new(), 0)];
    while let Some((value, name, depth)) = unvisited.pop() {
        ensure!(
            depth <= MAX_DEPTH,
            "an argument is nested more than {MAX_DEPTH} levels deep; flatten it"
        );
        match value {
            Value::String(text) => *text = named(&name, &privacy::redact(text)),
            Value::Number(number) => {
                let digits = number.to_string();
                if named(&name, &digits) != digits {
                    *value = MARKER.into();
                }
            }
            Value::Array(items) => {
                redact_as_lines(items);
                unvisited.extend(items.iter_mut().map(|v| (v, name.clone(), depth + 1)));
            }
            Value::Object(fields) => {
                for (key, field) in std::mem::take(fields) {
                    let mut key = privacy::redact(&key).into_owned();
                    if fields.contains_key(&key) {
                        key = format!("{key} {}", fields.len());
                    }
                    fields.insert(key, field);
                }
                unvisited.extend(fields.iter_mut().map(|(k, v)| (v, tail(k), depth + 1)));
            }
            Value::Null | Value::Bool(_) => {}
        }
    }
    Ok(value)
}

/// The end of a key, which is where a word such as "password" stands. Keys have no length limit,
/// and each item of a list is checked under its list's key.
fn tail(key: &str) -> String {
    key[key.floor_char_boundary(key.len().saturating_sub(64))..].to_owned()
}

/// Some secrets are given away only by the name of their field.
fn named(name: &str, text: &str) -> String {
    let opening = format!("\"{name}\": \"");
    let field = format!("{opening}{text}\"");
    let field = privacy::redact(&field);
    let text = field
        .strip_prefix(&opening)
        .and_then(|f| f.strip_suffix('"'));
    text.unwrap_or(MARKER).to_owned()
}

/// A file passed as a list of lines can hold a key block that no one line reveals.
fn redact_as_lines(items: &mut [Value]) {
    let Some(texts) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() else {
        return;
    };
    let line_counts: Vec<usize> = texts.iter().map(|text| text.split('\n').count()).collect();
    let redacted = privacy::redact(&texts.join("\n")).into_owned();
    let mut lines = redacted.split('\n');
    for (item, count) in items.iter_mut().zip(line_counts) {
        *item = Vec::from_iter(lines.by_ref().take(count)).join("\n").into();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn ordinary_json_is_unchanged() {
        let value = json!({
            "lines": ["a \"b\"\nc", "", "d\n"], "max_tokens": 4096, "on": [true, null, 1.5],
            "token": { "kind": "word" },
        });
        assert_eq!(json(value.clone()).unwrap(), value);
    }

    #[test]
    fn a_secret_is_found_in_a_value_in_a_key_and_by_its_fields_name() {
        let token = format!("ghp_{}", "a1B2c3D4e".repeat(4));
        let password = ["Tr0ub4", "dor-3x"].concat();
        let value = json!({ "log": [{ "at": token }], &token: 1, "db": { "password": password } });
        let redacted = json(value).unwrap().to_string();
        assert_eq!(redacted.matches("[redacted:").count(), 3, "{redacted}");
        assert!(!redacted.contains(&token) && !redacted.contains(&password));
    }

    #[test]
    fn a_key_block_split_over_a_list_is_found() {
        let edge = |word| format!("-----{word} PRIVATE KEY-----");
        let body = "c2hvcnQgbGluZQ";
        let redacted = json(json!([edge("BEGIN"), body, edge("END")])).unwrap();
        assert!(!redacted.to_string().contains(body), "{redacted}");
    }

    #[test]
    fn nesting_that_jev_would_reject_is_refused() {
        let nested = |depth| (0..depth).fold(json!(1), |inner, _| json!([inner]));
        assert!(json(nested(MAX_DEPTH)).is_ok());
        assert!(json(nested(MAX_DEPTH + 1)).is_err());
    }
}
