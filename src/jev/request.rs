//! Questions and requests, as they go on the wire.

use super::tokens::{MAX_REQUEST_TOKENS, MAX_STATE_AND_QUESTION_TOKENS, estimate_value};
use crate::privacy::{Redacted, RedactedJson};

/// Jev never sees a question's id, so `instructions` must name their own subject.
#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    pub kind: Kind,
    pub instructions: RedactedJson,
    /// For a noul, descriptions under the keys `true` and `false`. For a choice, descriptions by
    /// label, of which Jev leans to the first. For a score, a list with the lowest level first.
    pub criteria: RedactedJson,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Noul,
    Choice,
    Score,
}

impl Question {
    pub fn noul(
        instructions: impl Into<RedactedJson>,
        yes: impl Into<RedactedJson>,
        no: impl Into<RedactedJson>,
    ) -> Self {
        Self {
            kind: Kind::Noul,
            instructions: instructions.into(),
            criteria: RedactedJson::object().with("true", yes).with("false", no),
        }
    }

    /// `options` are pairs of label and description.
    pub fn choice(
        instructions: impl Into<RedactedJson>,
        options: impl IntoIterator<Item = (impl Into<Redacted>, impl Into<RedactedJson>)>,
    ) -> Self {
        let options = options.into_iter();
        Self {
            kind: Kind::Choice,
            instructions: instructions.into(),
            criteria: options
                .map(|(label, text)| (label.into(), text.into()))
                .collect(),
        }
    }

    pub fn score(instructions: &'static str, levels: &[&'static str]) -> Self {
        Self {
            kind: Kind::Score,
            instructions: instructions.into(),
            criteria: levels.iter().copied().collect(),
        }
    }

    pub fn body(&self) -> RedactedJson {
        let kind = match self.kind {
            Kind::Noul => "noul",
            Kind::Choice => "choice",
            Kind::Score => "score",
        };
        let criteria = Some(self.criteria.clone()).filter(|it| *it != RedactedJson::object());
        RedactedJson::object()
            .with("type", kind)
            .with("instructions", self.instructions.clone())
            .with_some("criteria", criteria)
    }

    pub fn estimated_tokens(&self) -> u64 {
        estimate_value(&self.body())
    }
}

/// Text gets into one only by way of redaction:
///
/// ```
/// # use jev_lens::{jev::Request, privacy::RedactedJson};
/// let state = RedactedJson::new(serde_json::json!({ "patch": "+x" }));
/// Request { state, questions: Vec::new() };
/// ```
///
/// ```compile_fail,E0308
/// # use jev_lens::jev::Request;
/// let state = serde_json::json!({ "patch": "+x" });
/// Request { state, questions: Vec::new() };
/// ```
///
/// Nor can a user's text pass for words of our own:
///
/// ```compile_fail,E0521
/// fn about(path: &str) -> jev_lens::jev::Question {
///     jev_lens::jev::Question::noul(path, "yes", "no")
/// }
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub state: RedactedJson,
    /// By id, each id once.
    pub questions: Vec<(Redacted, Question)>,
}

impl Request {
    /// The JSON that is sent.
    pub fn body(&self, model: &str) -> RedactedJson {
        let questions = self.questions.iter();
        let questions = questions.map(|(id, question)| (id.clone(), question.body()));
        let questions: RedactedJson = questions.collect();
        let ids = questions.as_object().map(|by_id| by_id.len());
        debug_assert_eq!(ids, Some(self.questions.len()), "an id is repeated");
        RedactedJson::object()
            .with("model", Redacted::new(model))
            .with("state", self.state.clone())
            .with("questions", questions)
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
                .map(|n| (n.to_string().into(), question.clone()))
                .collect(),
        }
    }

    #[test]
    fn the_body_keeps_the_order_of_options() {
        let request = Request {
            state: RedactedJson::object().with("patch", "+x"),
            questions: vec![
                ("z".into(), Question::choice("?", [("b", "B"), ("a", "A")])),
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
