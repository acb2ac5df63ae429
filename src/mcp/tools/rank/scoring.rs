//! Asks Jev how relevant each chunk is.

use super::Arguments;
use super::sources::Source;
use crate::ask::{Batching, Subject};
use crate::jev::{Error, MAX_STATE_TOKENS, Question, Reply, Request, Size, estimate_tokens};
use crate::mcp::chunk::Chunk;
use crate::mcp::tools::short_text;
use crate::privacy::{Redacted, RedactedJson};

const MAX_QUERY_CHARS: usize = 2_000;
/// Keys and punctuation around one item of the state.
const ITEM_TOKENS: u64 = 20;
const ANY_RELEVANT: &str = "any_relevant";

pub struct Item<'a> {
    pub key: String,
    pub query: &'a Query,
    pub source: &'a Source,
    pub chunk: Chunk<'a>,
}

pub struct Query {
    text: Redacted,
    instructions: Option<Redacted>,
}

impl Query {
    pub fn new(arguments: &Arguments) -> anyhow::Result<Self> {
        let instructions = arguments
            .instructions
            .as_deref()
            .filter(|i| !i.trim().is_empty());
        let instructions = instructions.map(|i| short_text("`instructions`", i, MAX_QUERY_CHARS));
        Ok(Self {
            text: short_text("`query`", &arguments.query, MAX_QUERY_CHARS)?,
            instructions: instructions.transpose()?,
        })
    }

    pub fn batching(&self) -> Batching {
        Batching {
            // With more in one state, Jev's scores bunch together and stop telling chunks apart.
            max_subjects: 16,
            room: Size::tokens(MAX_STATE_TOKENS) - size(&self.text, self.instructions.as_deref()),
            max_chars: None,
            // Some providers take less than TypeSafe does.
            splits_on: |error| *error == Error::TooLarge,
        }
    }
}

fn size(text: &str, more: Option<&str>) -> Size {
    Size::tokens(estimate_tokens(text) + more.map_or(0, estimate_tokens) + ITEM_TOKENS)
}

impl Subject for &Item<'_> {
    /// Its relevance, and whether any chunk of its request is relevant.
    type Answer = (f64, Option<f64>);

    fn key(&self) -> &str {
        &self.key
    }

    fn size(&self) -> Size {
        size(self.chunk.text, self.source.shown_path.as_deref())
    }

    fn request(group: &[Self]) -> Request {
        let Query { text, instructions } = group[0].query;
        let goal = match instructions {
            Some(_) => "`query`, given `instructions`",
            None => "`query`",
        };
        let relevant = |subject: &str| {
            Question::noul(
                format!("Is {subject} relevant to {goal}?"),
                "It answers the query, or is the thing that the query looks for",
                "It is about something else, or only shares words with the query",
            )
        };
        let (mut candidates, mut questions) = (Vec::new(), Vec::new());
        for (position, Item { source, chunk, .. }) in group.iter().enumerate() {
            let id = Redacted::from(format!("c{position}"));
            let candidate = RedactedJson::object()
                .with_some("path", source.shown_path.as_ref())
                .with("text", source.text.part(chunk.text));
            questions.push((id.clone(), relevant(&format!("`candidates.{id}`"))));
            candidates.push((id, candidate));
        }
        questions.push((
            ANY_RELEVANT.into(),
            relevant("at least one of `candidates`"),
        ));
        let state = RedactedJson::object()
            .with("query", text)
            .with_some("instructions", instructions.as_ref())
            .with("candidates", RedactedJson::from_iter(candidates));
        Request { state, questions }
    }

    fn read(reply: &Reply, _: &[Self], position: usize) -> Option<Self::Answer> {
        Some((
            reply.noul(&format!("c{position}"))?,
            reply.noul(ANY_RELEVANT),
        ))
    }
}
