//! The four tools, and what they share: arguments, thresholds and the cost ceiling.
//!
//! A doc comment on an argument is its description in the tool's schema.

mod evaluate;
mod gate_action;
mod rank;
mod verify;

use std::time::Instant;

use anyhow::{anyhow, ensure};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RestrictFormats;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Call;
use crate::ask::Asker;
use crate::events::Thresholds;
use crate::jev::{self, Reply, Request};
use crate::privacy::{Redacted, RedactedJson};
use crate::text;

const LANE: &str = "mcp";
/// Jev accepts 64 levels, and a request wraps an argument in a few of its own.
const MAX_DEPTH: usize = 56;
const MAX_CALL_TOKENS: u64 = 3_000_000;
const MAX_COMPLAINT_CHARS: usize = 400;

#[derive(Clone, Copy)]
pub enum Tool {
    Rank,
    Verify,
    Evaluate,
    GateAction,
}

impl Tool {
    pub const ALL: [Self; 4] = [Self::Rank, Self::Verify, Self::Evaluate, Self::GateAction];

    pub fn name(self) -> &'static str {
        match self {
            Self::Rank => "jev_rank",
            Self::Verify => "jev_verify",
            Self::Evaluate => "jev_evaluate",
            Self::GateAction => "jev_gate_action",
        }
    }

    pub fn definition(self) -> rmcp::model::Tool {
        let (description, schema) = match self {
            Self::Rank => (rank::DESCRIPTION, schema::<rank::Arguments>()),
            Self::Verify => (verify::DESCRIPTION, schema::<verify::Arguments>()),
            Self::Evaluate => (evaluate::DESCRIPTION, schema::<evaluate::Arguments>()),
            Self::GateAction => (gate_action::DESCRIPTION, schema::<gate_action::Arguments>()),
        };
        rmcp::model::Tool::new(self.name(), description, schema)
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(true))
    }

    /// The tool's output, with the account of what it asked.
    pub(super) fn call(self, arguments: &JsonObject, call: &mut Call<'_>) -> anyhow::Result<Value> {
        let started = Instant::now();
        let mut output = match self {
            Self::Rank => rank::call(parse(arguments)?, call),
            Self::Verify => verify::call(parse(arguments)?, call),
            Self::Evaluate => evaluate::call(parse(arguments)?, call),
            Self::GateAction => gate_action::call(parse(arguments)?, call),
        }?;
        let asker = &call.asker;
        output["model"] = asker.model().into();
        output["usage"] = json!({ "input_tokens": asker.usage.input_tokens, "output_tokens": asker.usage.output_tokens });
        output["latency_ms"] = (started.elapsed().as_millis() as u64).into();
        Ok(output)
    }
}

/// Without `$ref` or unusual formats, which some hosts drop or warn about.
fn schema<T: JsonSchema>() -> JsonObject {
    let generator = SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RestrictFormats::default())
        .into_generator();
    let mut schema = generator.into_root_schema_for::<T>();
    let mut schema = std::mem::take(schema.ensure_object());
    schema.retain(|key, _| key != "title" && key != "$schema");
    schema
}

fn parse<T: DeserializeOwned>(arguments: &JsonObject) -> anyhow::Result<T> {
    let attempt = |arguments: &JsonObject| T::deserialize(arguments).map_err(|e| e.to_string());
    attempt(arguments).map_err(|complaint| {
        // Serde does not say where a value is wrong, but the complaint goes away with its cause.
        let is_cause = |name: &&String| {
            let mut others = arguments.clone();
            others.shift_remove(*name);
            attempt(&others).err().as_ref() != Some(&complaint)
        };
        let names_itself = ["missing field", "unknown field"].map(|s| complaint.starts_with(s));
        let cause = match names_itself.contains(&true) {
            true => None,
            false => arguments.keys().find(is_cause),
        };
        let place = cause.map_or("bad arguments".into(), |name| format!("bad `{name}`"));
        anyhow!(
            "{place}: {}",
            text::shorten(&complaint, MAX_COMPLAINT_CHARS)
        )
    })
}

/// Text or JSON.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("anyOf" = [{ "type": "string" }, { "type": "object" }, { "type": "array", "items": {} }]))]
struct Content(Value);

impl Content {
    /// What may be sent. `name` is the argument's, for errors.
    fn redacted(self, name: &str) -> anyhow::Result<RedactedJson> {
        let has_content = match &self.0 {
            Value::String(text) => !text.trim().is_empty(),
            other => other.is_object() || other.is_array(),
        };
        ensure!(
            has_content,
            "`{name}` must be some text, an object or a list"
        );
        redacted(self.0)
    }
}

fn redacted(value: Value) -> anyhow::Result<RedactedJson> {
    // The JSON parser has bounded the depth already.
    fn depth(value: &Value) -> usize {
        let below = match value {
            Value::Array(items) => items.iter().map(depth).max(),
            Value::Object(fields) => fields.values().map(depth).max(),
            _ => None,
        };
        below.map_or(0, |below| below + 1)
    }
    ensure!(
        depth(&value) <= MAX_DEPTH,
        "an argument is nested more than {MAX_DEPTH} levels deep; flatten it"
    );
    Ok(RedactedJson::new(value))
}

/// Overrides for this call.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ThresholdOverrides {
    /// The certainty from which an answer can be acted on. Default 0.85.
    #[schemars(range(min = 0.5, max = 0.99))]
    auto: Option<f64>,
    /// The certainty below which an answer is a guess. Default 0.6.
    #[schemars(range(min = 0, max = 0.99))]
    review: Option<f64>,
}

fn thresholds(
    overrides: Option<ThresholdOverrides>,
    call: &Call<'_>,
) -> anyhow::Result<Thresholds> {
    let overrides = overrides.unwrap_or_default();
    let auto = overrides.auto.unwrap_or(call.thresholds.auto);
    let review = overrides.review.unwrap_or(call.thresholds.review.min(auto));
    ensure!(
        (0.5..=0.99).contains(&auto) && (0.0..=auto).contains(&review),
        "`thresholds` needs `auto` from 0.5 to 0.99, and `review` from 0 to `auto`"
    );
    Ok(Thresholds { auto, review })
}

/// What the caller may do with an answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Gate {
    Auto,
    Review,
    Escalate,
}

impl Gate {
    fn of(certainty: f64, thresholds: &Thresholds) -> Self {
        if certainty >= thresholds.auto {
            Self::Auto
        } else if certainty >= thresholds.review {
            Self::Review
        } else {
            Self::Escalate
        }
    }
}

/// Refuses a call that would cost too much. `scope` says what it covers.
fn check_cost(tokens: u64, scope: &str, remedy: &str) -> anyhow::Result<()> {
    ensure!(
        tokens <= MAX_CALL_TOKENS,
        "{scope} would take about {tokens} input tokens (${:.2}), over the ceiling of \
         {MAX_CALL_TOKENS} (${:.2}) a call, so nothing was sent; {remedy}",
        jev::cost_usd(tokens),
        jev::cost_usd(MAX_CALL_TOKENS),
    );
    Ok(())
}

/// For the tools whose input cannot be split. `remedy` says how to make it smaller.
fn ask_whole(asker: &mut Asker<'_>, request: Request, remedy: &str) -> anyhow::Result<Reply> {
    ensure!(
        request.fits(),
        "this is about {} tokens, and Jev takes 32,000 for the state with any one question \
         and 64,000 in all, so nothing was sent; {remedy}",
        request.estimated_tokens(),
    );
    Ok(asker.ask_one(LANE, request)??)
}

fn cost_usd(asker: &Asker<'_>) -> f64 {
    round(asker.usage.cost_usd, 6)
}

fn round(number: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (number * scale).round() / scale
}

/// Checks and redacts a short piece of text that is repeated in many requests.
fn short_text(name: &str, text: &str, max_chars: usize) -> anyhow::Result<Redacted> {
    ensure!(
        !text.trim().is_empty() && text.chars().count() <= max_chars,
        "{name} must have from 1 to {max_chars} characters"
    );
    Ok(text.into())
}

/// A score's levels, by number.
fn legend(levels: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    let numbered = levels.into_iter().enumerate();
    numbered.map(|(n, level)| (n.to_string(), level)).collect()
}
