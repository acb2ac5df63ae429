//! `decisions.log`: one tab-separated line for each decision, across all repositories.

use super::{LastRun, State};
use crate::events::{BaselineReason, Event, Record};
use crate::text;

/// The line for `record`, which both folds have taken in, if it was a decision.
pub fn line(record: &Record, state: &State, last: &LastRun) -> Option<String> {
    let (source, outcome, details) = match &record.event {
        Event::Tracked(tracked) => {
            let (source, outcome) = match tracked.reason? {
                BaselineReason::SessionStart => ("session-start", "baseline-created"),
                BaselineReason::FirstRun => ("judge", "baseline-created"),
                BaselineReason::CommitClean => ("judge", "baseline-commit-clean"),
                BaselineReason::Reviewed => return None,
            };
            (
                source,
                outcome.to_owned(),
                vec![tracked.position.baseline.to_string()],
            )
        }
        Event::Judged(_) | Event::Revised(_) | Event::Fault(_) => {
            let run = last.shown()?;
            let unverified = run.proof.as_ref().map_or(0, |proof| proof.rows.len());
            let mut details = vec![
                run.id.clone(),
                run.outcome.level.name().to_owned(),
                run.outcome.p_ok.to_string(),
                format!("{} files", run.files.len()),
                format!("{} debris", run.outcome.debris),
                format!("{unverified} unverified"),
                format!("{}ms", run.latency_ms),
            ];
            details.extend(
                run.judge
                    .error
                    .iter()
                    .map(|error| text::shorten(error, 500).into_owned()),
            );
            ("judge", "verdict".to_owned(), details)
        }
        Event::Skipped(skipped) => {
            let outcome = serde_json::to_value(skipped.why).ok()?.as_str()?.to_owned();
            ("judge", outcome, vec![skipped.tree.to_string()])
        }
        Event::Reviewed(review) => (
            "judge",
            "reviewed".to_owned(),
            vec![review.tree.to_string()],
        ),
        _ => return None,
    };
    let ts = record.ts.to_string();
    let columns = [&ts, source, state.mode.name(), &outcome, &state.root];
    let columns = columns
        .into_iter()
        .chain(details.iter().map(String::as_str));
    Some(columns.map(text::one_line).collect::<Vec<_>>().join("\t"))
}
