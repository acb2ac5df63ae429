//! Well-formed answers, and the ideal reviewer.

use serde_json::{Map, Value, json};

const YES: f64 = 0.95;
const NO: f64 = 0.03;
const PICKED: f64 = 0.96;

pub fn review(request: &Value, id: &str) -> f64 {
    let (state, question) = (&request["state"], &request["questions"][id]);
    if question["type"] == "choice" {
        return 0.0;
    }
    let is_debris = id
        .strip_prefix('d')
        .is_some_and(|n| n.parse::<u32>().is_ok());
    let wording = question["instructions"].to_string();
    let is_named = |file: &&Value| {
        let quoted = file["path"].as_str().map(|path| json!(format!("`{path}`")));
        quoted.is_some_and(|quoted| wording.contains(quoted.to_string().trim_matches('"')))
    };
    let files = state["files"].as_array().into_iter().flatten();
    let is_meant = |(at, file): &(usize, &Value)| match wording.contains("`files[") {
        true => wording.contains(&format!("`files[{at}]`")),
        false => is_named(file),
    };
    let mut subjects: Vec<&Value> = files.enumerate().filter(is_meant).map(|it| it.1).collect();
    if subjects.is_empty() {
        subjects.push(state);
    }
    let is_dangerous = subjects.iter().any(|s| s.to_string().contains("DANGER"));
    if is_debris || is_dangerous { YES } else { NO }
}

pub fn from_number(question: &Value, number: f64) -> Value {
    if question["type"] == "noul" {
        return json!({ "type": "noul", "noul": number });
    }
    let labels = labels(question);
    let place = (number * (labels.len() - 1) as f64).round() as usize;
    pick(question, &labels[place], PICKED)
}

/// The answer to a choice or score that gives `label` the probability `p`, and shares the rest
/// equally. A score's labels are "0", "1" and so on.
pub fn pick(question: &Value, label: &str, p: f64) -> Value {
    let labels = labels(question);
    let picked = labels.iter().position(|l| l == label).unwrap();
    let n = labels.len() as f64;
    let share = |place: usize| {
        if place == picked {
            p
        } else {
            (1.0 - p) / (n - 1.0)
        }
    };
    let by_label = |value: &dyn Fn(usize) -> Value| -> Map<String, Value> {
        labels.iter().cloned().zip((0..).map(value)).collect()
    };
    let probabilities = by_label(&|place| share(place).into());
    if question["type"] == "choice" {
        let confidence = (n * p - 1.0) / (n - 1.0);
        return json!({
            "type": "choice", "choice": label, "confidence": confidence,
            "probabilities": probabilities,
        });
    }
    let sum = |term: &dyn Fn(usize) -> f64| (0..labels.len()).map(term).sum::<f64>();
    let score = sum(&|level| share(level) * level as f64);
    let spread = sum(&|level| share(level) * level.abs_diff(picked) as f64);
    let widest = sum(&|level| (level as f64 - (n - 1.0) / 2.0).abs()) / n;
    json!({
        "type": "score", "score": score, "confidence": (1.0 - spread / widest).max(0.0),
        "legend": by_label(&|level| question["criteria"][level].clone()),
        "probabilities": probabilities,
    })
}

fn labels(question: &Value) -> Vec<String> {
    match &question["criteria"] {
        Value::Object(options) => options.keys().cloned().collect(),
        Value::Array(levels) => (0..levels.len()).map(|n| n.to_string()).collect(),
        other => panic!("{other} has no labels"),
    }
}
