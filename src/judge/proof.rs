//! Reads the file in which jev-gates lists risky changes that it saw no proof for.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::Result;
use serde::Deserialize;

use crate::events::{Proof, ProofSource, Time, Unverified};
use crate::platform;
use crate::privacy::Redacted;
use crate::projections::State;
use crate::repo_path::RepoPath;
use crate::store::{Store, View};

/// A proof this recent may belong to the stop being judged.
const FRESH: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(100);

#[derive(Deserialize)]
struct ProofFile {
    repo: PathBuf,
    judged_at: String,
    session_id: Option<String>,
    decision: Option<String>,
    #[serde(default)]
    thresholds: Thresholds,
    #[serde(default)]
    scored: Vec<Scored>,
}

#[derive(Default, Deserialize)]
struct Thresholds {
    risk: Option<f64>,
    proof: Option<f64>,
}

#[derive(Deserialize)]
struct Scored {
    file: String,
    line: Option<u32>,
    kind: Option<String>,
    summary: Option<String>,
    risk: Option<f64>,
    proof: Option<f64>,
}

fn gates_dir() -> PathBuf {
    platform::env_var("JEV_GATES_DIR")
        .map_or_else(|| platform::home().join(".claude/jev-gates"), PathBuf::from)
}

pub fn gates_installed() -> bool {
    gates_dir().is_dir()
}

/// The proof of the stop being judged, if one that the verdict lacks comes within `patience`.
pub fn await_new(store: &Store, view: &View, patience: Duration) -> Result<Option<Proof>> {
    let (known, deadline) = (&view.last_run()?.proof, Instant::now() + patience);
    let is_new = |(proof, judged_at): &(Proof, Time)| {
        Time::now().since(*judged_at) <= FRESH && Some(proof) != known.as_ref()
    };
    loop {
        match read(store, &view.state).filter(is_new) {
            None if Instant::now() < deadline => thread::sleep(POLL),
            found => return Ok(found.map(|(proof, _)| proof)),
        }
    }
}

/// The proof, with when it was judged, unless it is older than the baseline.
///
/// jev-gates does not write the file in one step, so one that does not parse is not there yet.
pub fn read(store: &Store, state: &State) -> Option<(Proof, Time)> {
    let since = state
        .baseline
        .as_ref()
        .map_or(Time(0), |baseline| baseline.at);
    let name = Path::new(store.dir.0.file_name()?).with_extension("json");
    let file: ProofFile =
        serde_json::from_slice(&fs::read(gates_dir().join("proof").join(name)).ok()?).ok()?;
    let judged_at = Time(
        file.judged_at
            .parse::<jiff::Timestamp>()
            .ok()?
            .as_millisecond(),
    );
    if judged_at < since || file.repo.canonicalize().ok()? != store.root {
        return None;
    }
    let (risky, proven) = (
        file.thresholds.risk.unwrap_or(0.7),
        file.thresholds.proof.unwrap_or(0.3),
    );
    let clean = |words: Option<String>| {
        Redacted::from(words.unwrap_or_default())
            .one_line()
            .shorten(200)
    };
    let unverified = |row: Scored| {
        Some(Unverified {
            p_risk: row.risk.filter(|&risk| risk >= risky)?,
            p_evidence: row.proof.filter(|&proof| proof <= proven)?,
            file: RepoPath::new(row.file),
            line: row.line.unwrap_or(1),
            kind: clean(row.kind).into(),
            summary: clean(row.summary),
        })
    };
    let mut rows: Vec<Unverified> = file.scored.into_iter().filter_map(unverified).collect();
    rows.sort_by(|a, b| {
        a.p_evidence
            .total_cmp(&b.p_evidence)
            .then_with(|| (&a.file, a.line).cmp(&(&b.file, b.line)))
    });
    let source = ProofSource {
        judged_at: file.judged_at,
        session_id: file.session_id,
        decision: file.decision,
    };
    Some((Proof { source, rows }, judged_at))
}
