//! Replies, and the checks that an answer must pass to count.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Kind, Question};
use crate::privacy::Redacted;
use crate::text;

/// Probabilities arrive rounded to two decimals.
const ROUNDING: f64 = 0.005;
/// How far from 1 a distribution may sum, beyond its rounding.
const SUM_TOLERANCE: f64 = 0.05;
const MAX_MODEL_CHARS: usize = 80;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The version that answered, which an alias such as `jev-latest` does not tell.
    pub model: String,
    /// The valid answers, by question id.
    pub answers: BTreeMap<String, Answer>,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Retries and their waits included.
    pub latency_ms: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Answer {
    Noul { noul: f64 },
    Choice(Choice),
    Score(Score),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub choice: String,
    /// How peaked `probabilities` are; not the chance of being right.
    pub confidence: f64,
    /// By label. Empty when a gateway fell back to a language model.
    #[serde(default)]
    pub probabilities: BTreeMap<String, f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The expected level, counting from 0.
    pub score: f64,
    pub confidence: f64,
    /// By level: "0", "1" and so on. May be empty, as for a choice.
    #[serde(default)]
    pub probabilities: BTreeMap<String, f64>,
}

/// One answer, with the version that gave it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Given {
    pub model: String,
    pub answer: Answer,
}

impl Reply {
    /// The probability of yes.
    pub fn noul(&self, id: &str) -> Option<f64> {
        match self.answers.get(id)? {
            Answer::Noul { noul } => Some(*noul),
            _ => None,
        }
    }

    pub fn choice(&self, id: &str) -> Option<&Choice> {
        match self.answers.get(id)? {
            Answer::Choice(choice) => Some(choice),
            _ => None,
        }
    }

    pub fn score(&self, id: &str) -> Option<&Score> {
        match self.answers.get(id)? {
            Answer::Score(score) => Some(score),
            _ => None,
        }
    }

    /// Takes in a response to `questions`, and returns those worth asking again: the ones whose
    /// answer is missing or invalid. A refusal is final.
    pub(super) fn absorb(
        &mut self,
        response: &Value,
        questions: &[(Redacted, Question)],
    ) -> Vec<(Redacted, Question)> {
        if let Some(model) = response["model"].as_str() {
            self.model = text::shorten(&text::one_line(model), MAX_MODEL_CHARS).into_owned();
        }
        // Narrowed so that no sum of counts from a server can overflow.
        let used = |name| {
            let count = response["usage"][name].as_u64().unwrap_or(0);
            count.min(u32::MAX.into())
        };
        self.input_tokens += used("input_tokens");
        self.output_tokens += used("output_tokens");

        let mut open = Vec::new();
        for (id, question) in questions {
            let given = &response["answers"][id.as_str()];
            match Answer::deserialize(given) {
                Ok(answer) if answer.is_valid_for(question) => {
                    self.answers.insert(id.to_string(), answer);
                }
                _ if given["type"] == "refusal" => {}
                _ => open.push((id.clone(), question.clone())),
            }
        }
        open
    }
}

impl Answer {
    fn is_valid_for(&self, question: &Question) -> bool {
        let criteria = &question.criteria;
        let is_label = |key: &str| criteria.get(key).is_some();
        match (self, question.kind) {
            (Self::Noul { noul }, Kind::Noul) => is_probability(*noul),
            (Self::Choice(answer), Kind::Choice) => {
                let chosen = answer.probabilities.get(&answer.choice).unwrap_or(&0.0);
                let mut rivals = answer.probabilities.values();
                is_label(&answer.choice)
                    && is_probability(answer.confidence)
                    && is_distribution(&answer.probabilities, is_label)
                    && rivals.all(|p| *p <= chosen + 3.0 * ROUNDING)
            }
            (Self::Score(answer), Kind::Score) => {
                let levels = criteria.as_array().map_or(0, Vec::len);
                let is_level = |key: &str| key.parse().is_ok_and(|n: usize| n < levels);
                (0.0..=levels as f64 - 1.0).contains(&answer.score)
                    && is_probability(answer.confidence)
                    && is_distribution(&answer.probabilities, is_level)
            }
            _ => false,
        }
    }
}

fn is_probability(p: f64) -> bool {
    (0.0..=1.0).contains(&p)
}

fn is_distribution(probabilities: &BTreeMap<String, f64>, is_known: impl Fn(&str) -> bool) -> bool {
    let sum: f64 = probabilities.values().sum();
    let tolerance = SUM_TOLERANCE + ROUNDING * probabilities.len() as f64;
    let mut entries = probabilities.iter();
    entries.all(|(key, p)| is_known(key) && is_probability(*p))
        && (probabilities.is_empty() || (sum - 1.0).abs() <= tolerance)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn counts(question: &Question, answer: &Value) -> bool {
        let mut reply = Reply::default();
        let questions = [("q".into(), question.clone())];
        reply.absorb(&json!({ "answers": { "q": answer } }), &questions);
        reply.answers.contains_key("q")
    }

    #[test]
    fn a_noul_counts_only_as_a_probability() {
        let question = Question::noul("?", "yes", "no");
        for good in [json!(0), json!(1), json!(0.5)] {
            assert!(counts(&question, &json!({ "type": "noul", "noul": good })));
        }
        for bad in [
            json!(-0.01),
            json!(1.01),
            json!("0"),
            json!(false),
            json!(null),
        ] {
            assert!(!counts(&question, &json!({ "type": "noul", "noul": bad })));
        }
        for bad in [
            json!(0.1),
            json!({ "noul": 0.1 }),
            json!({ "type": "boolean", "noul": 0.1 }),
            json!({ "type": "score", "score": 0, "confidence": 1 }),
            json!({ "type": "refusal" }),
        ] {
            assert!(!counts(&question, &bad), "{bad}");
        }
    }

    #[test]
    fn a_choice_counts_only_as_the_likeliest_of_the_options_offered() {
        let question = Question::choice("?", [("a", "A"), ("b", "B")]);
        for (choice, probabilities, expected) in [
            ("a", json!({ "b": 0.2, "a": 0.79 }), true),
            ("a", json!({}), true),
            ("c", json!({}), false),
            ("b", json!({ "a": 0.8, "b": 0.2 }), false),
            ("a", json!({ "a": 0.8, "c": 0.2 }), false),
            ("a", json!({ "a": 0.8, "b": 0.4 }), false),
            ("a", json!({ "a": 1.2, "b": -0.2 }), false),
        ] {
            let answer = json!({
                "type": "choice", "choice": choice, "confidence": 0.6, "probabilities": probabilities
            });
            assert_eq!(counts(&question, &answer), expected, "{answer}");
        }
    }

    #[test]
    fn a_score_counts_only_within_its_levels() {
        let question = Question::score("?", &["low", "high"]);
        for (score, probabilities, expected) in [
            (0.3, json!({ "0": 0.7, "1": 0.3 }), true),
            (1.3, json!({ "0": 0.7, "1": 0.3 }), false),
            (0.3, json!({ "1": 0.7, "2": 0.3 }), false),
        ] {
            let answer = json!({
                "type": "score", "score": score, "confidence": 0.4, "probabilities": probabilities
            });
            assert_eq!(counts(&question, &answer), expected, "{answer}");
        }
    }

    #[test]
    fn an_answer_that_nobody_asked_for_is_dropped() {
        let mut reply = Reply::default();
        let response = json!({ "answers": { "other": { "type": "noul", "noul": 0.1 } } });
        let open = reply.absorb(&response, &[("q".into(), Question::noul("?", "y", "n"))]);
        assert!(reply.answers.is_empty());
        assert_eq!(open.len(), 1);
    }
}
