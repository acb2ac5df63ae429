//! Rebuilds the projections from the events alone, trusting no checkpoint.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{DataDir, RepoDir, Store, decisions_log, write_projections};
use crate::events::{Journal, JournalError};
use crate::platform;
use crate::projections::{State, decisions};

/// Writes the repository's `state.json` and `verdict.json`, and the `decisions.log` of all
/// repositories, in their usual places or else in `out`. Returns the files written.
pub fn export(store: &Store, out: Option<&Path>) -> Result<Vec<PathBuf>> {
    let locked = store.lock()?;
    let _log_lock = decisions_log::lock(&store.data)?;
    let (repo_out, data_out) = match out {
        Some(out) => (RepoDir(out.to_owned()), DataDir(out.to_owned())),
        None => (store.dir.clone(), store.data.clone()),
    };
    platform::create_private_dir(&repo_out.0)
        .with_context(|| format!("cannot create {}", repo_out.0.display()))?;

    let mut lines = Vec::new();
    let state = fold(&locked.journal, &mut lines)?;
    for other in store
        .data
        .repos()?
        .iter()
        .filter(|other| other.0 != store.dir.0)
    {
        let path = other.journal();
        let journal = Journal::open(&path).and_then(|journal| fold(&journal, &mut lines));
        journal.with_context(|| format!("cannot read {}", path.display()))?;
    }
    write_projections(&locked.journal, &state, &repo_out, true)?;
    platform::write_private(
        &data_out.decisions(),
        decisions_log::render(lines).as_bytes(),
    )?;
    let files = [repo_out.state(), repo_out.verdict(), data_out.decisions()];
    Ok(files.into_iter().filter(|file| file.exists()).collect())
}

fn fold(journal: &Journal, lines: &mut Vec<String>) -> Result<State, JournalError> {
    let mut state = State::default();
    journal.scan(0, |row| {
        let record = row.decode();
        state.apply(&record);
        lines.extend(decisions::line(&record, &state));
        Ok::<_, JournalError>(())
    })?;
    Ok(state)
}
