//! `jev_verify`: holds claims against evidence, chunk by chunk.
//!
//! A *reading* is Jev's answer about one claim in one chunk. A *finding* merges a claim's readings.

use anyhow::{Context, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Gate, LANE, ThresholdOverrides, check_cost, cost_usd, short_text, thresholds};
use crate::ask::Batching;
use crate::events::Thresholds;
use crate::jev::{self, Answer, Choice, Error, MAX_REQUEST_TOKENS, Question, Request, Size};
use crate::mcp::Call;
use crate::mcp::chunk::{self, Lines};
use crate::mcp::files::Selection;
use crate::privacy::{Redacted, RedactedJson};
use crate::text;

pub const DESCRIPTION: &str = "Pass `evidence_path` for anything you have not already read; do \
not read a file in order to pass its text. Jev checks each of `claims` against the evidence alone \
and says supported, contradicted or not_addressed, or conflicting when one part firmly supports a \
claim and another firmly contradicts it. Use it on a summary, a changelog or an answer before you \
present it.
Give exactly one of `evidence_path` (with `start_line` and `end_line` if you like) or `evidence`. \
Write each claim as one plain fact that names its subject. Long evidence is split and every claim \
is checked against every part; `where` gives the lines that decided.
`gate` is auto (rely on it), review (check it) or escalate (read the evidence yourself). \
`all_supported` needs every claim supported at auto. Jev is weak at counting, arithmetic and \
dates.
Limits: 100 claims; a file of 512 KiB, inside the project. Content goes to the Jev API with \
secrets redacted; sensitive files never do.";

const MAX_CLAIMS: usize = 100;
const MAX_CLAIM_CHARS: usize = 2_000;
/// The key and punctuation around the evidence.
const STATE_FRAME_TOKENS: u64 = 10;
const SUPPORTED: &str = "supported";
const CONTRADICTED: &str = "contradicted";
const NOT_ADDRESSED: &str = "not_addressed";
const CONFLICTING: &str = "conflicting";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    /// One fact each.
    #[schemars(length(min = 1, max = MAX_CLAIMS))]
    claims: Vec<String>,
    /// A file in the project.
    evidence_path: Option<String>,
    /// The first line of the file to use, counting from 1.
    #[schemars(range(min = 1))]
    start_line: Option<usize>,
    /// The last line of the file to use.
    #[schemars(range(min = 1))]
    end_line: Option<usize>,
    /// Text that is not in a file.
    evidence: Option<String>,
    /// Read the file even if it is generated or vendored.
    include_ignored: Option<bool>,
    thresholds: Option<ThresholdOverrides>,
}

struct Evidence {
    path: Option<String>,
    text: Redacted,
    first_line: usize,
}

#[derive(Clone, Copy)]
struct Reading<'a> {
    answer: &'a Choice,
    lines: Lines,
}

#[derive(Debug, Serialize)]
struct Finding<'a> {
    claim: &'a str,
    verdict: &'a str,
    probabilities: Value,
    confidence: f64,
    gate: Gate,
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    place: Option<Lines>,
    /// For a conflict, the lines on each side.
    #[serde(skip_serializing_if = "Option::is_none")]
    conflict: Option<Value>,
}

pub(super) fn call(mut arguments: Arguments, call: &mut Call<'_>) -> anyhow::Result<Value> {
    let count = arguments.claims.len();
    ensure!(
        (1..=MAX_CLAIMS).contains(&count),
        "`claims` takes 1 to {MAX_CLAIMS} items, not {count}"
    );
    let thresholds = thresholds(arguments.thresholds.take(), call)?;
    let questions = arguments.claims.iter().enumerate().map(question);
    let questions = questions.collect::<anyhow::Result<Vec<_>>>()?;
    let evidence = gather(&arguments, call)?;
    let chunks = chunk::for_evidence(&evidence.text, evidence.first_line);

    let request = |chunk: &chunk::Chunk<'_>| Request {
        state: RedactedJson::object().with("evidence", evidence.text.part(chunk.text)),
        questions: questions.clone(),
    };
    let largest = chunks.iter().map(|it| jev::estimate_tokens(it.text)).max();
    let batching = Batching {
        max_subjects: MAX_CLAIMS,
        room: Size::tokens(MAX_REQUEST_TOKENS - STATE_FRAME_TOKENS - largest.unwrap_or(0)),
        max_chars: None,
        splits_on: |_| false,
    };
    let inquiry = call
        .asker
        .pose(chunks.iter().map(request).collect(), 1, batching)?;
    let scope = format!(
        "{} against {}",
        text::count(count, "claim"),
        text::count(chunks.len(), "chunk")
    );
    check_cost(
        inquiry.estimated_tokens(),
        &scope,
        "pass fewer claims or less evidence",
    )?;

    let answers = call.asker.ask(LANE, inquiry)?;
    let results = answers.in_order();
    let cause = answers.error.unwrap_or(Error::Unanswered);
    ensure!(results.iter().any(Result::is_ok), cause);

    let mut findings = Vec::new();
    let mut incomplete = 0;
    for (index, claim) in arguments.claims.iter().enumerate() {
        let by_chunk = results.iter().skip(index).step_by(count).zip(&chunks);
        let readings = by_chunk.filter_map(|(result, chunk)| match &result.as_ref().ok()?.answer {
            Answer::Choice(answer) => Some(Reading {
                answer,
                lines: chunk.lines,
            }),
            _ => None,
        });
        let readings: Vec<Reading> = readings.collect();
        let mut finding = merge(claim, &readings, &thresholds);
        if readings.len() < chunks.len() {
            // The part that went unread may be the one that contradicts it.
            finding.gate = Gate::Escalate;
            incomplete += 1;
        }
        if evidence.path.is_none() && chunks.len() == 1 {
            finding.place = None;
        }
        findings.push(finding);
    }

    let with = |verdict| findings.iter().filter(|f| f.verdict == verdict).count();
    let needs_review = findings.iter().filter(|f| f.gate != Gate::Auto).count();
    let mut output = json!({
        "claims": findings,
        "summary": {
            SUPPORTED: with(SUPPORTED),
            CONTRADICTED: with(CONTRADICTED),
            NOT_ADDRESSED: with(NOT_ADDRESSED),
            CONFLICTING: with(CONFLICTING),
            "needs_review": needs_review,
        },
        "all_supported": with(SUPPORTED) == count && needs_review == 0,
        "evidence_chunks": chunks.len(),
        "thresholds": thresholds,
    });
    if let Some(path) = evidence.path {
        output["evidence_path"] = path.into();
        output["est_cost_usd"] = cost_usd(&call.asker).into();
    }
    if incomplete > 0 {
        let claims = text::count(incomplete, "claim");
        output["warning"] =
            format!("Part of the evidence went unread for {claims}: {cause}").into();
    }
    Ok(output)
}

fn gather(arguments: &Arguments, call: &mut Call<'_>) -> anyhow::Result<Evidence> {
    let (start, end) = (arguments.start_line, arguments.end_line);
    let evidence = match (&arguments.evidence_path, &arguments.evidence) {
        (Some(path), None) => {
            let selection = Selection::new(
                &call.root,
                &mut call.permits,
                arguments.include_ignored.unwrap_or(false),
            );
            let file = selection
                .read_one(path)
                .with_context(|| format!("cannot use {path:?}"))?;
            let (start, end) = (start.unwrap_or(1), end.unwrap_or(usize::MAX));
            let length = file.text.lines().count();
            ensure!(
                start >= 1 && start <= end && start <= length.max(1),
                "`start_line` must be from 1 to `end_line`, and {path:?} has {}",
                text::count(length, "line")
            );
            let offset = |line| {
                file.text
                    .split_inclusive('\n')
                    .take(line)
                    .map(str::len)
                    .sum()
            };
            let range: std::ops::Range<usize> = offset(start - 1)..offset(end);
            Evidence {
                text: file.text.part(&file.text[range]),
                path: Some(file.path),
                first_line: start,
            }
        }
        (None, Some(text)) => {
            ensure!(
                start.is_none() && end.is_none(),
                "`start_line` and `end_line` apply only to `evidence_path`"
            );
            Evidence {
                path: None,
                text: Redacted::new(text),
                first_line: 1,
            }
        }
        _ => bail!("give exactly one of `evidence_path` and `evidence`"),
    };
    ensure!(
        !evidence.text.trim().is_empty(),
        "the evidence is empty; pass the text that the claims are about"
    );
    Ok(evidence)
}

fn question((index, claim): (usize, &String)) -> anyhow::Result<(Redacted, Question)> {
    let claim = short_text(&format!("claim {}", index + 1), claim, MAX_CLAIM_CHARS)?;
    let instructions = RedactedJson::object()
        .with(
            "question",
            "Going only by `evidence`, how does this claim stand?",
        )
        .with("claim", claim);
    // Jev leans to the first option, and a false "supported" is the costly mistake.
    let options = [
        (
            NOT_ADDRESSED,
            "The evidence does not say whether the claim is true",
        ),
        (CONTRADICTED, "The evidence shows that the claim is false"),
        (SUPPORTED, "The evidence shows that the claim is true"),
    ];
    Ok((
        format!("claim{index}").into(),
        Question::choice(instructions, options),
    ))
}

impl Reading<'_> {
    fn p(&self, label: &str) -> f64 {
        match self.answer.probabilities.get(label) {
            Some(p) => *p,
            None if self.answer.choice == label => self.answer.confidence,
            None => 0.0,
        }
    }

    /// Taking a side outranks not taking one, however sure.
    fn weight(&self) -> (bool, f64) {
        let strength = self.p(SUPPORTED).max(self.p(CONTRADICTED));
        (self.answer.choice != NOT_ADDRESSED, strength)
    }
}

fn merge<'a>(claim: &'a str, readings: &[Reading<'a>], thresholds: &Thresholds) -> Finding<'a> {
    let weightier = |best: Reading<'a>, next: Reading<'a>| {
        if next.weight() > best.weight() {
            next
        } else {
            best
        }
    };
    let best = readings.iter().copied().reduce(weightier);
    let confidence = best.map_or(0.0, |best| best.answer.confidence);
    let mut finding = Finding {
        claim,
        verdict: best.map_or(NOT_ADDRESSED, |best| &best.answer.choice),
        probabilities: best.map_or(json!({}), |best| json!(best.answer.probabilities)),
        confidence,
        gate: Gate::of(confidence, thresholds),
        place: best.map(|best| best.lines),
        conflict: None,
    };
    let firm = |label| {
        readings
            .iter()
            .find(|reading| reading.p(label) >= thresholds.auto)
    };
    if let (Some(pro), Some(contra)) = (firm(SUPPORTED), firm(CONTRADICTED)) {
        finding.verdict = CONFLICTING;
        finding.gate = Gate::Escalate;
        finding.conflict = Some(json!({ SUPPORTED: pro.lines, CONTRADICTED: contra.lines }));
    }
    finding
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdict, gate and deciding chunk for readings of (supported, contradicted).
    fn merged(chunks: &[(f64, f64)]) -> (String, Gate, Option<usize>) {
        let answer = |&(pro, contra): &(f64, f64)| {
            let shares = [
                (SUPPORTED, pro),
                (CONTRADICTED, contra),
                (NOT_ADDRESSED, 1.0 - pro - contra),
            ];
            let (label, top) = shares
                .into_iter()
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .unwrap();
            Choice {
                choice: label.into(),
                confidence: (3.0 * top - 1.0) / 2.0,
                probabilities: shares.map(|(label, p)| (label.into(), p)).into(),
            }
        };
        let answers: Vec<Choice> = chunks.iter().map(answer).collect();
        let reading = |(start_line, answer)| Reading {
            answer,
            lines: Lines {
                start_line,
                end_line: start_line,
            },
        };
        let readings: Vec<Reading> = answers.iter().enumerate().map(reading).collect();
        let finding = merge("", &readings, &Thresholds::default());
        (
            finding.verdict.into(),
            finding.gate,
            finding.place.map(|l| l.start_line),
        )
    }

    #[test]
    fn the_chunk_that_takes_the_firmest_side_decides() {
        for (chunks, verdict, gate, place) in [
            (
                &[(0.0, 0.0), (0.95, 0.0)][..],
                SUPPORTED,
                Gate::Auto,
                Some(1),
            ),
            (
                &[(0.7, 0.0), (0.0, 0.8)],
                CONTRADICTED,
                Gate::Review,
                Some(1),
            ),
            (
                &[(0.45, 0.0), (0.4, 0.3)],
                SUPPORTED,
                Gate::Escalate,
                Some(1),
            ),
            (
                &[(0.01, 0.0), (0.05, 0.0)],
                NOT_ADDRESSED,
                Gate::Auto,
                Some(1),
            ),
            (
                &[(0.99, 0.0), (0.0, 0.85)],
                CONFLICTING,
                Gate::Escalate,
                Some(0),
            ),
            (&[(0.99, 0.0), (0.0, 0.84)], SUPPORTED, Gate::Auto, Some(0)),
            (&[], NOT_ADDRESSED, Gate::Escalate, None),
        ] {
            assert_eq!(merged(chunks), (verdict.into(), gate, place), "{chunks:?}");
        }
    }
}
