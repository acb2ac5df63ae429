//! `jev_rank`: orders files, parts of files or short texts by their relevance to a query.

mod scoring;
mod sources;

use std::collections::HashSet;

use anyhow::ensure;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use self::scoring::{Item, Query};
use self::sources::gather;
use super::{LANE, check_cost, cost_usd, round};
use crate::jev::Error;
use crate::mcp::files::MAX_FILES;
use crate::mcp::{Call, chunk};
use crate::text;

pub const DESCRIPTION: &str = "Pass paths or a glob for anything you have not already read; do \
not read files in order to pass their text. The server reads them, Jev scores each chunk of about \
60 lines against `query`, and you get back only path, line range and relevance (0 to 1). Then read \
the best few ranges. Use it to find where something is done when you do not know the words to \
grep for.
Give exactly one of `glob`, `paths` or `candidates` (texts you already hold). `unit: \"file\"` \
gives one row a file, which suits \"where is X\".
A `score_spread` under 0.15 means the order tells you nothing: reword the query. `any_relevant` is \
a maximum over requests, so it runs high on large sets. `skipped` counts the files not read, by \
reason.
Limits: 1,000 files of 512 KiB each, inside the project; about $0.13 a call. Content goes to the \
Jev API with secrets redacted; sensitive files never do.";

const MAX_CANDIDATES: usize = 500;
const MAX_TOP_K: usize = 500;
const COST_REMEDY: &str = "narrow the glob, or split the rest over several calls";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    /// What you are looking for, as one plain question or description.
    query: String,
    /// Relative to the project root, such as `src/**/*.{ts,tsx}`.
    glob: Option<String>,
    /// Files or directories in the project.
    #[schemars(length(min = 1, max = MAX_FILES))]
    paths: Option<Vec<String>>,
    /// Texts that are not in files. Each id must be unique.
    #[schemars(length(min = 1, max = MAX_CANDIDATES))]
    candidates: Option<Vec<Candidate>>,
    /// For files: a row for each chunk (the default), or for each file with its best chunk.
    unit: Option<Unit>,
    /// Rows to return. Default 10.
    #[schemars(range(min = 1, max = MAX_TOP_K))]
    top_k: Option<usize>,
    /// Leave out rows below this relevance. Default 0.
    #[schemars(range(min = 0, max = 1))]
    min_relevance: Option<f64>,
    /// What else makes a candidate relevant, such as "implementations, not tests".
    instructions: Option<String>,
    /// Also read git-ignored, generated and vendored files.
    include_ignored: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Candidate {
    id: String,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Unit {
    Chunk,
    File,
}

pub(super) fn call(arguments: Arguments, call: &mut Call<'_>) -> anyhow::Result<Value> {
    let top_k = arguments.top_k.unwrap_or(10);
    let min_relevance = arguments.min_relevance.unwrap_or(0.0);
    ensure!(
        (1..=MAX_TOP_K).contains(&top_k),
        "`top_k` must be from 1 to {MAX_TOP_K}"
    );
    ensure!(
        (0.0..=1.0).contains(&min_relevance),
        "`min_relevance` must be from 0 to 1"
    );
    let query = &Query::new(&arguments)?;
    let (sources, skipped) = gather(&arguments, call)?;
    let from_files = skipped.is_some();

    let mut items = Vec::new();
    for source in &sources {
        for chunk in chunk::for_ranking(&source.text) {
            let key = items.len().to_string();
            items.push(Item {
                key,
                query,
                source,
                chunk,
            });
        }
    }
    let asker = &mut call.asker;
    let inquiry = asker.prepare(items.iter().collect(), query.batching())?;
    let scope = format!(
        "{} in {}",
        text::count(sources.len(), if from_files { "file" } else { "candidate" }),
        text::count(items.len(), "chunk"),
    );
    check_cost(inquiry.estimated_tokens(), &scope, COST_REMEDY)?;

    let scores = asker.ask(LANE, inquiry)?;
    let score = |item: &Item| Some(scores.known.get(&item.key)?.0);
    let scored = items.iter().filter_map(|item| Some((item, score(item)?)));
    let mut scored: Vec<(&Item, f64)> = scored.collect();
    let any_relevant = scores.known.values().filter_map(|(_, any)| *any);
    let chunks_scored = scored.len();
    let cause = scores.error.unwrap_or(Error::Unanswered);
    ensure!(chunks_scored > 0 || items.is_empty(), cause);

    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let by_chunk = from_files && arguments.unit != Some(Unit::File);
    let mut seen = HashSet::new();
    scored
        .retain(|(item, _)| seen.insert((&item.source.name, by_chunk.then_some(item.chunk.lines))));
    let best = scored
        .iter()
        .filter(|(_, p)| *p >= min_relevance)
        .take(top_k);
    let ranked: Vec<Value> = best
        .zip(1..)
        .map(|((item, p), rank)| row(item, *p, rank))
        .collect();
    let relevances: Vec<f64> = scored.iter().map(|(_, relevance)| *relevance).collect();

    let mut output = json!({
        "ranked": ranked,
        "any_relevant": any_relevant.reduce(f64::max),
        "score_spread": spread(&relevances),
        "chunks": asker.usage.requests,
        "total_candidates": if by_chunk { items.len() } else { sources.len() },
    });
    if from_files {
        output["files_scanned"] = sources.len().into();
        output["chunks_scored"] = chunks_scored.into();
        output["skipped"] = json!(skipped);
        output["est_cost_usd"] = cost_usd(asker).into();
    }
    if items.is_empty() {
        output["warning"] = "There was no text to rank; `skipped` says why.".into();
    } else if chunks_scored < items.len() {
        let unscored = items.len() - chunks_scored;
        output["unscored"] = unscored.into();
        let chunks = text::count(unscored, "chunk");
        output["warning"] = format!("The ranking lacks {chunks}: {cause}").into();
    }
    Ok(output)
}

fn row(Item { source, chunk, .. }: &Item, relevance: f64, rank: usize) -> Value {
    match source.shown_path {
        Some(_) => json!({
            "path": source.name,
            "start_line": chunk.lines.start_line,
            "end_line": chunk.lines.end_line,
            "relevance": relevance,
            "rank": rank,
        }),
        None => json!({ "id": source.name, "relevance": relevance, "rank": rank }),
    }
}

/// The top of `descending` minus its median.
fn spread(descending: &[f64]) -> f64 {
    let Some(top) = descending.first() else {
        return 0.0;
    };
    let count = descending.len();
    round(
        top - descending[(count - 1) / 2].midpoint(descending[count / 2]),
        2,
    )
}
