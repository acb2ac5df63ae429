//! Questions and requests, as they go on the wire.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::tokens::{MAX_REQUEST_TOKENS, MAX_STATE_AND_QUESTION_TOKENS, estimate_value};

/// Jev never sees a question's id, so `instructions` must name their own subject.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Question {
    Noul {
        instructions: Value,
        /// Descriptions under the keys `true` and `false`.
        #[serde(skip_serializing_if = "Map::is_empty")]
        criteria: Map<String, Value>,
    },
    Choice {
        instructions: Value,
        /// Descriptions by label. Order matters: Jev leans to the first.
        criteria: Map<String, Value>,
    },
    Score {
        instructions: Value,
        /// Lowest level first.
        criteria: Vec<Value>,
    },
}

impl Question {
    pub fn noul(instructions: impl Into<Value>, yes: &str, no: &str) -> Self {
        Self::Noul {
            instructions: instructions.into(),
            criteria: described(&[("true", yes), ("false", no)]),
        }
    }

    /// `options` are pairs of label and description.
    pub fn choice(instructions: impl Into<Value>, options: &[(&str, &str)]) -> Self {
        Self::Choice {
            instructions: instructions.into(),
            criteria: described(options),
        }
    }

    pub fn score(instructions: impl Into<Value>, levels: &[&str]) -> Self {
        Self::Score {
            instructions: instructions.into(),
            criteria: levels.iter().copied().map(Value::from).collect(),
        }
    }

    pub fn estimated_tokens(&self) -> u64 {
        estimate_value(&json!(self))
    }
}

fn described(labels: &[(&str, &str)]) -> Map<String, Value> {
    labels
        .iter()
        .map(|&(label, description)| (label.to_owned(), description.into()))
        .collect()
}

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub state: Value,
    /// By id, each id once.
    pub questions: Vec<(String, Question)>,
}

impl Request {
    /// The JSON that is sent.
    pub fn body(&self, model: &str) -> Value {
        let questions: Map<String, Value> = self
            .questions
            .iter()
            .map(|(id, question)| (id.clone(), json!(question)))
            .collect();
        debug_assert_eq!(questions.len(), self.questions.len(), "an id is repeated");
        json!({ "model": model, "state": self.state, "questions": questions })
    }

    pub fn estimated_tokens(&self) -> u64 {
        estimate_value(&self.state) + self.question_tokens().sum::<u64>()
    }

    /// Whether the request is within both of Jev's token limits.
    pub fn fits(&self) -> bool {
        let state = estimate_value(&self.state);
        let questions: Vec<u64> = self.question_tokens().collect();
        state + questions.iter().sum::<u64>() <= MAX_REQUEST_TOKENS
            && state + questions.iter().max().unwrap_or(&0) <= MAX_STATE_AND_QUESTION_TOKENS
    }

    fn question_tokens(&self) -> impl Iterator<Item = u64> {
        self.questions.iter().map(|(_, q)| q.estimated_tokens())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jev::MAX_STATE_TOKENS;

    fn request(state_tokens: u64, questions: usize, question_tokens: usize) -> Request {
        let question = Question::noul("7".repeat(question_tokens), "yes", "no");
        Request {
            state: "7".repeat(state_tokens as usize).into(),
            questions: (0..questions)
                .map(|n| (n.to_string(), question.clone()))
                .collect(),
        }
    }

    #[test]
    fn the_body_keeps_the_order_of_options() {
        let request = Request {
            state: json!({ "patch": "+x" }),
            questions: vec![
                ("z".into(), Question::choice("?", &[("b", "B"), ("a", "A")])),
                ("n".into(), Question::noul("?", "Y", "N")),
                ("s".into(), Question::score("?", &["low", "high"])),
            ],
        };
        let expected = concat!(
            r#"{"model":"m","state":{"patch":"+x"},"questions":{"#,
            r#""z":{"type":"choice","instructions":"?","criteria":{"b":"B","a":"A"}},"#,
            r#""n":{"type":"noul","instructions":"?","criteria":{"true":"Y","false":"N"}},"#,
            r#""s":{"type":"score","instructions":"?","criteria":["low","high"]}}}"#,
        );
        assert_eq!(request.body("m").to_string(), expected);
    }

    #[test]
    fn a_request_must_fit_both_limits() {
        assert!(request(MAX_STATE_TOKENS, 20, 1_500).fits());
        assert!(!request(MAX_STATE_TOKENS, 1, 2_000).fits());
        assert!(!request(MAX_STATE_TOKENS, 30, 1_500).fits());
    }
}
