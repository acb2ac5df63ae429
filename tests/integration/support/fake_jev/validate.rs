//! What the real service demands of a request.

use serde_json::{Value, json};

use super::http::{Request, Response};
use super::{Fault, KEY};

const MODELS: [&str; 4] = ["jev-latest", "jev-preview", "jev-1.14.0", "jev-1.13.0"];
const MAX_BODY_BYTES: usize = 32 << 20;
const MAX_NESTING: usize = 64;
const MAX_REQUEST_TOKENS: usize = 64_000;
const MAX_STATE_AND_QUESTION_TOKENS: usize = 32_000;

/// The request's input tokens, or the response that turns it down.
pub fn admit(request: &Request, body: &Value, keyless: bool) -> Result<usize, Response> {
    let fault = |fault: Fault| Err(fault.response(body, Value::Null));
    let header = |name: &str| request.headers.get(name).map(String::as_str);
    if (request.method.as_str(), request.path.as_str()) != ("POST", "/v1/systemone") {
        return fault(Fault::NotFound);
    }
    match header("authorization") {
        _ if keyless => {}
        None => return fault(Fault::NoKey),
        Some(given) if given != format!("Bearer {KEY}") => return fault(Fault::BadKey),
        Some(_) => {}
    }
    if !header("content-type").is_some_and(|kind| kind.starts_with("application/json")) {
        return fault(Fault::UnsupportedMediaType);
    }
    if request.body.len() > MAX_BODY_BYTES {
        return fault(Fault::PayloadTooLarge);
    }
    if let Some(field) = invalid_field(body) {
        let entry =
            json!({ "loc": ["body", field], "msg": "Invalid value", "type": "value_error" });
        return Err(Response::json(422, &json!({ "detail": [entry] })));
    }
    if !MODELS.iter().any(|model| body["model"] == *model) {
        return fault(Fault::UnknownModel);
    }

    let state = tokens(&body["state"]);
    let questions = body["questions"].as_object().unwrap().values();
    let questions: Vec<usize> = questions.map(tokens).collect();
    let total = state + questions.iter().sum::<usize>();
    let longest = state + questions.iter().max().unwrap();
    if total > MAX_REQUEST_TOKENS || longest > MAX_STATE_AND_QUESTION_TOKENS {
        return fault(Fault::TooManyTokens);
    }
    Ok(total)
}

/// Denser than the 3.7 characters a token seen in prose, as diffs probably are.
fn tokens(value: &Value) -> usize {
    let text = value.to_string();
    let ascii = text.bytes().filter(u8::is_ascii).count();
    ascii.div_ceil(3) + (text.len() - ascii).div_ceil(2)
}

fn invalid_field(body: &Value) -> Option<&str> {
    if !body["model"].is_string() {
        return Some("model");
    }
    if !is_text(&body["state"]) || nesting(body) > MAX_NESTING {
        return Some("state");
    }
    let Some(questions) = body["questions"].as_object().filter(|q| !q.is_empty()) else {
        return Some("questions");
    };
    let mut questions = questions.iter();
    let (id, _) = questions.find(|(id, question)| id.is_empty() || !is_question(question))?;
    Some(id)
}

fn is_question(question: &Value) -> bool {
    let is_description = |value: &Value| value.is_null() || is_text(value);
    let has_valid_criteria = match (question["type"].as_str(), &question["criteria"]) {
        (Some("noul"), Value::Null) => true,
        (Some("noul"), Value::Object(sides)) => sides
            .iter()
            .all(|(side, text)| (side == "true" || side == "false") && is_description(text)),
        (Some("choice"), Value::Object(options)) => {
            (2..=255).contains(&options.len()) && options.values().all(is_description)
        }
        (Some("score"), Value::Array(levels)) => {
            (2..=10).contains(&levels.len()) && levels.iter().all(is_text)
        }
        _ => false,
    };
    // TypeSafe lets instructions be left out, but other servers do not.
    has_valid_criteria && is_text(&question["instructions"])
}

fn is_text(value: &Value) -> bool {
    value.is_string() || value.is_object() || value.is_array()
}

fn nesting(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(nesting).max().unwrap_or(0),
        _ => 0,
    }
}
