//! Asks Jev how relevant each chunk is. A *batch* is the chunks that share a request.

use std::ops::Range;

use serde_json::{Map, json};

use super::Arguments;
use super::sources::Source;
use crate::jev::{Error, MAX_STATE_TOKENS, Question, Request, estimate_tokens};
use crate::mcp::chunk::Chunk;
use crate::mcp::tools::{Asker, short_text};

/// With more in one state, Jev's scores bunch together and stop telling chunks apart.
const MAX_BATCH: usize = 16;
const MAX_QUERY_CHARS: usize = 2_000;
/// Keys and punctuation around one item of the state.
const ITEM_TOKENS: u64 = 20;
const ANY_RELEVANT: &str = "any_relevant";

pub struct Item<'a> {
    pub source: &'a Source,
    pub chunk: Chunk<'a>,
}

pub struct Query {
    text: String,
    instructions: Option<String>,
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

    pub fn batches(&self, items: &[Item]) -> Vec<Range<usize>> {
        let optional = |text: &Option<String>| text.as_deref().map_or(0, estimate_tokens);
        let fixed = estimate_tokens(&self.text) + optional(&self.instructions) + ITEM_TOKENS;
        let mut batches: Vec<Range<usize>> = Vec::new();
        let mut tokens = 0;
        for (index, Item { source, chunk }) in items.iter().enumerate() {
            let cost = estimate_tokens(chunk.text) + optional(&source.shown_path) + ITEM_TOKENS;
            tokens += cost;
            match batches.last_mut() {
                Some(batch) if batch.len() < MAX_BATCH && tokens <= MAX_STATE_TOKENS => {
                    batch.end += 1
                }
                _ => {
                    batches.push(index..index + 1);
                    tokens = fixed + cost;
                }
            }
        }
        batches
    }

    pub fn request(&self, batch: &[Item]) -> Request {
        let mut state = json!({ "query": self.text });
        let mut goal = "`query`";
        if let Some(instructions) = &self.instructions {
            state["instructions"] = instructions.as_str().into();
            goal = "`query`, given `instructions`";
        }
        let relevant = |subject: &str| {
            Question::noul(
                format!("Is {subject} relevant to {goal}?"),
                "It answers the query, or is the thing that the query looks for",
                "It is about something else, or only shares words with the query",
            )
        };
        let mut candidates = Map::new();
        let mut questions = Vec::new();
        for (place, Item { source, chunk }) in batch.iter().enumerate() {
            let id = question_id(place);
            let candidate = match &source.shown_path {
                Some(path) => json!({ "path": path, "text": chunk.text }),
                None => json!({ "text": chunk.text }),
            };
            questions.push((id.clone(), relevant(&format!("`candidates.{id}`"))));
            candidates.insert(id, candidate);
        }
        questions.push((
            ANY_RELEVANT.into(),
            relevant("at least one of `candidates`"),
        ));
        state["candidates"] = candidates.into();
        Request { state, questions }
    }
}

fn question_id(place: usize) -> String {
    format!("c{place}")
}

pub struct Scores {
    /// For each item.
    pub relevance: Vec<Option<f64>>,
    pub any_relevant: Option<f64>,
    /// The first request that failed.
    pub error: Option<Error>,
}

pub async fn score(
    query: &Query,
    items: &[Item<'_>],
    mut batches: Vec<Range<usize>>,
    asker: &mut Asker,
) -> Scores {
    let mut scores = Scores {
        relevance: vec![None; items.len()],
        any_relevant: None,
        error: None,
    };
    while !batches.is_empty() {
        let request = |batch: &Range<usize>| query.request(&items[batch.clone()]);
        let results = asker
            .ask_all(&Vec::from_iter(batches.iter().map(request)))
            .await;
        for (batch, result) in std::mem::take(&mut batches).into_iter().zip(results) {
            match result {
                Ok(reply) => {
                    for (place, index) in batch.enumerate() {
                        scores.relevance[index] = reply.noul(&question_id(place));
                    }
                    if reply.noul(ANY_RELEVANT) > scores.any_relevant {
                        scores.any_relevant = reply.noul(ANY_RELEVANT);
                    }
                }
                // Some providers take less than TypeSafe does.
                Err(Error::TooLarge) if batch.len() > 1 => {
                    let middle = batch.start.midpoint(batch.end);
                    batches.extend([batch.start..middle, middle..batch.end]);
                }
                Err(error) => drop(scores.error.get_or_insert(error)),
            }
        }
    }
    scores
}
