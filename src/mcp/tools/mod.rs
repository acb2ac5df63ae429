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

use super::Config;
use crate::events::Thresholds;
use crate::jev::{self, Client, Reply, Request};
use crate::text;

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

    pub async fn call(self, arguments: JsonObject, config: Config) -> anyhow::Result<Value> {
        match self {
            Self::Rank => rank::call(parse(&arguments)?, config).await,
            Self::Verify => verify::call(parse(&arguments)?, config).await,
            Self::Evaluate => evaluate::call(parse(&arguments)?, config).await,
            Self::GateAction => gate_action::call(parse(&arguments)?, config).await,
        }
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
    fn redacted(self, name: &str) -> anyhow::Result<Value> {
        let has_content = match &self.0 {
            Value::String(text) => !text.trim().is_empty(),
            other => other.is_object() || other.is_array(),
        };
        ensure!(
            has_content,
            "`{name}` must be some text, an object or a list"
        );
        super::redact::json(self.0)
    }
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
    config: &Config,
) -> anyhow::Result<Thresholds> {
    let overrides = overrides.unwrap_or_default();
    let auto = overrides.auto.unwrap_or(config.thresholds.auto);
    let review = overrides
        .review
        .unwrap_or(config.thresholds.review.min(auto));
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

/// Asks Jev on behalf of one call, and keeps the account that each tool reports.
struct Asker {
    client: Client,
    started: Instant,
    model: String,
    requests: usize,
    input_tokens: u64,
    output_tokens: u64,
}

impl Asker {
    fn new(config: &Config) -> anyhow::Result<Self> {
        Ok(Self {
            client: Client::new(config.endpoint.clone(), config.limits)?,
            started: Instant::now(),
            model: config.endpoint.model.clone(),
            requests: 0,
            input_tokens: 0,
            output_tokens: 0,
        })
    }

    async fn ask_all(&mut self, requests: &[Request]) -> Vec<Result<Reply, jev::Error>> {
        let results = self.client.ask_concurrently(requests, |_, _| {}).await;
        self.requests += requests.len();
        for reply in results.iter().flatten() {
            self.model.clone_from(&reply.model);
            self.input_tokens += reply.input_tokens;
            self.output_tokens += reply.output_tokens;
        }
        results
    }

    /// For the tools whose input cannot be split. `remedy` says how to make it smaller.
    async fn ask(&mut self, request: Request, remedy: &str) -> anyhow::Result<Reply> {
        ensure!(
            request.fits(),
            "this is about {} tokens, and Jev takes 32,000 for the state with any one question \
             and 64,000 in all, so nothing was sent; {remedy}",
            request.estimated_tokens(),
        );
        Ok(self.ask_all(&[request]).await.remove(0)?)
    }

    fn cost_usd(&self) -> f64 {
        round(jev::cost_usd(self.input_tokens), 6)
    }

    /// Adds the account to a tool's `output`.
    fn report(self, mut output: Value) -> Value {
        output["model"] = self.model.into();
        output["usage"] =
            json!({ "input_tokens": self.input_tokens, "output_tokens": self.output_tokens });
        output["latency_ms"] = (self.started.elapsed().as_millis() as u64).into();
        output
    }
}

fn round(number: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (number * scale).round() / scale
}

/// Checks and redacts a short piece of text that is repeated in many requests.
fn short_text(name: &str, text: &str, max_chars: usize) -> anyhow::Result<String> {
    ensure!(
        !text.trim().is_empty() && text.chars().count() <= max_chars,
        "{name} must have from 1 to {max_chars} characters"
    );
    Ok(crate::privacy::redact(text).into_owned())
}

/// A score's levels, by number.
fn legend(levels: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    let numbered = levels.into_iter().enumerate();
    numbered.map(|(n, level)| (n.to_string(), level)).collect()
}
