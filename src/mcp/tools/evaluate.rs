//! `jev_evaluate`: the caller's own questions about one state.

use std::collections::BTreeMap;

use anyhow::{Context, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Content, Gate, ThresholdOverrides, ask_whole, redacted, round, thresholds};
use crate::events::Thresholds;
use crate::jev::{self, Answer, Question, Request};
use crate::mcp::Call;
use crate::privacy::{Redacted, RedactedJson};

pub const DESCRIPTION: &str = "For files you have not already read, pass paths or globs to \
jev_rank or jev_verify instead; do not read files in order to pass their text. This tool asks Jev \
your own questions about a `state` that you already hold, and returns probabilities. The state is \
billed once, so ask many questions in one call.
Types: noul (yes or no; optional criteria {true, false}), choice (criteria maps 2 to 255 labels to \
descriptions), score (criteria lists 2 to 10 levels, lowest first).
Jev sees neither ids nor other questions, so each question must name its subject; cite fields of \
the state in backticks. Ask one observable fact a question. It is weak at counting, arithmetic, \
dates and double negatives, and a choice leans to its first option.
Each answer has a `gate`: auto (rely on it), review (check it) or escalate (decide another way).
Limit: about 32,000 tokens of state. Content goes to the Jev API with secrets redacted.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    /// What the questions are about. An object with named fields works best.
    state: Content,
    /// By an id of your choice.
    questions: BTreeMap<String, QuestionArgument>,
    /// A Jev model other than the configured one.
    model: Option<String>,
    thresholds: Option<ThresholdOverrides>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct QuestionArgument {
    #[serde(rename = "type")]
    kind: Kind,
    /// The question.
    instructions: Content,
    /// For a noul {true, false}; for a choice {label: description}; for a score a list of levels.
    #[serde(default)]
    #[schemars(extend("anyOf" = [{ "type": "object" }, { "type": "array", "items": {} }, { "type": "null" }]))]
    criteria: Value,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Noul,
    Choice,
    Score,
}

pub(super) fn call(arguments: Arguments, call: &mut Call<'_>) -> anyhow::Result<Value> {
    let thresholds = thresholds(arguments.thresholds, call)?;
    ensure!(
        !arguments.questions.is_empty(),
        "`questions` is empty; ask at least one"
    );
    if let Some(model) = arguments.model {
        call.asker.use_model(name("`model`", &model)?);
    }
    let mut questions = Vec::new();
    for (id, argument) in arguments.questions {
        let id = name("a question's id", &id)?;
        let question = argument
            .checked()
            .with_context(|| format!("question {:?}", id.as_str()))?;
        questions.push((id, question));
    }
    let request = Request {
        state: arguments.state.redacted("state")?,
        questions: questions.clone(),
    };

    let remedy = "shorten `state` or ask fewer questions; jev_rank and jev_verify split long text";
    let reply = ask_whole(&mut call.asker, request, remedy)?;
    let mut answers = Map::new();
    for (id, question) in questions {
        let answer = report(&question, reply.answers.get(id.as_str()), &thresholds);
        answers.insert(id.into(), answer);
    }
    Ok(json!({ "answers": answers, "thresholds": thresholds }))
}

/// Names are sent as they are, because answers refer to them.
fn name(what: &str, name: &str) -> anyhow::Result<Redacted> {
    let redacted = Redacted::new(name);
    ensure!(!name.trim().is_empty(), "{what} is empty; give it a name");
    ensure!(
        redacted == name,
        "{what} looks like a secret, so nothing was sent; use a plain name"
    );
    Ok(redacted)
}

impl QuestionArgument {
    fn checked(self) -> anyhow::Result<Question> {
        let instructions = self.instructions.redacted("instructions")?;
        let is_text = |value: &Value| value.is_string() || value.is_object() || value.is_array();
        let described = |labels: Map<String, Value>| -> anyhow::Result<RedactedJson> {
            let describe = |(label, description): (String, Value)| {
                let checked = name("a label", &label)?;
                let is_valid = description.is_null() || is_text(&description);
                ensure!(
                    is_valid,
                    "the description of {label:?} must be text or null"
                );
                Ok((checked, redacted(description)?))
            };
            labels.into_iter().map(describe).collect()
        };
        let is_side = |key: &String| key == "true" || key == "false";
        let (kind, criteria) = match (self.kind, self.criteria) {
            (Kind::Noul, Value::Null) => (jev::Kind::Noul, RedactedJson::object()),
            (Kind::Noul, Value::Object(sides)) if sides.keys().all(is_side) => {
                (jev::Kind::Noul, described(sides)?)
            }
            (Kind::Noul, _) => {
                bail!("a noul's `criteria` may have only the keys \"true\" and \"false\"")
            }
            (Kind::Choice, Value::Object(options)) if (2..=255).contains(&options.len()) => {
                (jev::Kind::Choice, described(options)?)
            }
            (Kind::Choice, _) => {
                bail!("a choice's `criteria` must map 2 to 255 labels to descriptions")
            }
            (Kind::Score, Value::Array(levels))
                if (2..=10).contains(&levels.len()) && levels.iter().all(is_text) =>
            {
                (jev::Kind::Score, redacted(levels.into())?)
            }
            (Kind::Score, _) => {
                bail!("a score's `criteria` must describe 2 to 10 levels in a list")
            }
        };
        Ok(Question {
            kind,
            instructions,
            criteria,
        })
    }
}

fn report(question: &Question, answer: Option<&Answer>, thresholds: &Thresholds) -> Value {
    let Some(answer) = answer else {
        let error = "Jev gave no valid answer, which does not mean no";
        return json!({ "type": question.body()["type"], "gate": Gate::Escalate, "error": error });
    };
    let mut report = json!(answer);
    let certainty = match answer {
        Answer::Noul { noul } => {
            let certainty = round(noul.max(1.0 - noul), 9);
            report["certainty"] = certainty.into();
            report["verdict"] = json!(thresholds.lean(*noul));
            certainty
        }
        Answer::Choice(choice) => choice.confidence,
        Answer::Score(score) => score.confidence,
    };
    if let Some(levels) = question.criteria.as_array() {
        report["legend"] = super::legend(levels.iter().cloned());
    }
    report["gate"] = json!(Gate::of(certainty, thresholds));
    report
}
