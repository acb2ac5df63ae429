//! Reads the reviewer's reply into an answer for each passage that it was shown.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::quotes;
use super::request::MAX_FINDINGS;
use crate::chat;
use crate::events::reviewer::{Flaw, Words};
use crate::judge::material::Passage;
use crate::privacy::Redacted;

const MAX_TEXT_CHARS: usize = 280;
const MAX_QUOTE_CHARS: usize = 200;
/// Of a file's findings, no more are looked at.
const MAX_READ: usize = 4 * MAX_FINDINGS;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    /// Absent if the reply gave findings and no probability.
    pub p: Option<f64>,
    /// What remains of `p` without the findings. It holds for every hunk.
    pub unplaced: Option<f64>,
    pub findings: Vec<Placed>,
    pub flaw: Option<Flaw>,
    pub model: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Placed {
    /// Among the rows of its passage, which stay the same wherever that moves.
    pub row: usize,
    pub p: f64,
    pub words: Words,
}

/// For each of `shown`, a file's name and a passage, its answer unless the reply left the file
/// out. `None` if the reply holds no answers at all.
pub fn read(reply: &chat::Reply, shown: &[(&str, &Passage)]) -> Option<Vec<Option<Answer>>> {
    let (json, mut flaw) = chat::json_in(&reply.text, "files")?;
    let mut entries: Vec<(&str, &Value)> = Vec::new();
    for entry in json["files"].as_array()? {
        match known_name(entry, shown) {
            Some(name) => entries.push((name, entry)),
            None => flaw = flaw.or(Some(Flaw::InventedPath)),
        }
    }
    let mut answers = vec![None; shown.len()];
    let indexed: Vec<_> = shown.iter().enumerate().collect();
    for file in indexed.chunk_by(|(_, a), (_, b)| a.0 == b.0) {
        let own = entries.iter().filter(|(name, _)| *name == file[0].1.0);
        let own: Vec<&Value> = own.map(|(_, entry)| *entry).collect();
        let passages: Vec<(usize, &Passage)> = file.iter().map(|(at, it)| (*at, it.1)).collect();
        for (at, answer) in of_file(&own, &passages, flaw, &reply.model) {
            answers[at] = Some(answer);
        }
    }
    Some(answers)
}

fn known_name<'a>(entry: &Value, shown: &[(&'a str, &Passage)]) -> Option<&'a str> {
    let given = entry["path"].as_str()?.replace("\\u0040", "@");
    let mut spellings = ["", "./", "b/"]
        .into_iter()
        .filter_map(|prefix| given.strip_prefix(prefix));
    spellings.find_map(|given| {
        shown
            .iter()
            .map(|(name, _)| *name)
            .find(|name| *name == given)
    })
}

fn probability(value: &Value) -> Option<f64> {
    value.as_f64().filter(|p| (0.0..=1.0).contains(p))
}

/// `entries` are all that the reply says of one file.
fn of_file(
    entries: &[&Value],
    passages: &[(usize, &Passage)],
    mut flaw: Option<Flaw>,
    model: &str,
) -> Vec<(usize, Answer)> {
    let highest = |field| {
        entries
            .iter()
            .filter_map(|entry| probability(&entry[field]))
            .reduce(f64::max)
    };
    let p = highest("p");
    let is_list = |entry: &&Value| entry["findings"].is_array() || entry["findings"].is_null();
    if p.is_none() || !entries.iter().all(is_list) {
        flaw = flaw.or(Some(Flaw::Malformed));
    }
    let (mut found, mut is_all_placed): (Vec<(usize, Placed)>, bool) = (Vec::new(), true);
    let given = entries
        .iter()
        .flat_map(|entry| entry["findings"].as_array())
        .flatten();
    for finding in given.take(MAX_READ) {
        match place(finding, passages, p) {
            Ok(placed) if found.iter().any(|(_, it)| it.words == placed.1.words) => {}
            Ok(placed) => found.push(placed),
            Err(cause) => (flaw, is_all_placed) = (flaw.or(Some(cause)), false),
        }
    }
    if p.is_none() && found.is_empty() {
        return Vec::new();
    }
    // The file's worry goes with its findings, so that it ends when they are mended.
    found.sort_by(|(_, a), (_, b)| b.p.total_cmp(&a.p));
    let unplaced = match found.first_mut() {
        Some((_, first)) => {
            first.p = first.p.max(p.unwrap_or_default());
            p.map(|p| {
                if is_all_placed {
                    highest("rest").unwrap_or(0.0).min(p)
                } else {
                    p
                }
            })
        }
        None => p,
    };
    let answer = |&(at, _): &(usize, _)| {
        let own = found.iter().filter(|(passage, _)| *passage == at);
        let findings: Vec<Placed> = own.map(|(_, placed)| placed.clone()).collect();
        let p = unplaced.map(|rest| findings.iter().map(|it| it.p).fold(rest, f64::max));
        (
            at,
            Answer {
                p,
                unplaced,
                findings,
                flaw,
                model: model.to_owned(),
            },
        )
    };
    passages.iter().map(answer).collect()
}

fn place(
    finding: &Value,
    passages: &[(usize, &Passage)],
    files_p: Option<f64>,
) -> Result<(usize, Placed), Flaw> {
    let field = |name: &str| {
        finding[name]
            .as_str()
            .map(str::trim)
            .filter(|it| !it.is_empty())
    };
    let (quote, text) = field("quote").zip(field("text")).ok_or(Flaw::Malformed)?;
    let (at, row) =
        quotes::place(quote, finding["line"].as_u64(), passages).ok_or(Flaw::InventedQuote)?;
    let safe = |text, limit| Redacted::new(text).one_line().shorten(limit);
    let words = Words {
        quote: safe(quote, MAX_QUOTE_CHARS),
        text: safe(text, MAX_TEXT_CHARS),
    };
    let p = probability(&finding["p"]).or(files_p).unwrap_or_default();
    Ok((at, Placed { row, p, words }))
}
