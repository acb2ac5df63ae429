//! `decisions.log`: one tab-separated line for each decision, across all repositories.
//!
//! Lines are in order of time, then repository key, then sequence, however they arrived.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::time::Duration;

use super::State;
use crate::events::{BaselineReason, DataDir, Event, Lock, Record, Trigger};
use crate::{platform, text};

/// Longer than any line, so that the log's last line fits in it.
const TAIL_BYTES: u64 = 16 * 1024;

/// The line for `record`, which `state` has taken in, if it was a decision.
pub fn line(record: &Record, state: &State) -> Option<String> {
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
        Event::Judged(run) if run.trigger != Trigger::Base => {
            let unverified = state
                .current
                .as_ref()
                .and_then(|c| c.proof.as_ref())
                .map_or(0, |p| p.rows.len());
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

fn root_of(line: &str) -> &str {
    line.split('\t').nth(4).unwrap_or_default()
}

fn order(line: &str) -> (String, String) {
    (
        line.split('\t').next().unwrap_or_default().to_owned(),
        text::digest(root_of(line), 16),
    )
}

/// The text of a log with `lines`. Those of one repository must come in sequence.
pub fn render(mut lines: Vec<String>) -> String {
    lines.sort_by_cached_key(|line| order(line));
    lines.into_iter().map(|line| line + "\n").collect()
}

pub fn lock(data: &DataDir) -> io::Result<Lock> {
    Lock::within(&data.decisions_lock(), Duration::from_secs(2))?
        .ok_or_else(|| io::Error::other("another process holds the lock on decisions.log"))
}

pub fn append(data: &DataDir, lines: &[String]) -> io::Result<()> {
    let Some(first) = lines.first() else {
        return Ok(());
    };
    let _lock = lock(data)?;
    let mut log = platform::open_private(&data.decisions())?;
    let tail = tail(&mut log)?;
    let last = tail.lines().next_back();
    if last.is_none_or(|last| {
        tail.ends_with('\n')
            && !lines.iter().any(|line| line == last)
            && order(last) <= order(first)
    }) {
        return log.write_all(render(lines.to_vec()).as_bytes());
    }
    // Another repository got in first with a later line, or a writer died half-way.
    let mut merged = whole_lines(data)?;
    merged.retain(|known| !lines.contains(known));
    merged.extend_from_slice(lines);
    platform::write_private(&data.decisions(), render(merged).as_bytes())
}

/// Removes every line about the repository at `root`.
pub fn remove_lines_of(data: &DataDir, root: &str) -> io::Result<()> {
    if !data.decisions().exists() {
        return Ok(());
    }
    let _lock = lock(data)?;
    let mut lines = whole_lines(data)?;
    lines.retain(|line| root_of(line) != text::one_line(root));
    platform::write_private(&data.decisions(), render(lines).as_bytes())
}

fn whole_lines(data: &DataDir) -> io::Result<Vec<String>> {
    let log = fs::read(data.decisions())?;
    let log = String::from_utf8_lossy(&log);
    Ok(log
        .split_inclusive('\n')
        .filter_map(|line| line.strip_suffix('\n'))
        .map(str::to_owned)
        .collect())
}

fn tail(log: &mut File) -> io::Result<String> {
    let size = log.metadata()?.len();
    log.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES)))?;
    let mut bytes = Vec::new();
    log.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
