//! Rebuilds the projections from the events alone, trusting no checkpoint.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::locked::{write_state, write_verdict};
use super::{DataDir, RepoDir, Store, decisions_log};
use crate::events::{Journal, JournalError};
use crate::platform;
use crate::projections::{self, Fold, decisions};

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
    let Fold { state, last } = fold(&locked.journal, &mut lines)?;
    for dir in store
        .data
        .repos()?
        .iter()
        .filter(|other| other.0 != store.dir.0)
    {
        fold(&dir.open_journal()?, &mut lines)
            .with_context(|| format!("cannot read {}", dir.journal().display()))?;
    }
    let verdict = projections::verdict(&state, &last, &|text| locked.text(text));
    let written = write_verdict(verdict.as_ref(), &state, &repo_out)?;
    write_state(&locked, &state, Some(written), &repo_out)?;
    platform::write_private(
        &data_out.decisions(),
        decisions_log::render(lines).as_bytes(),
    )?;
    let files = [repo_out.state(), repo_out.verdict(), data_out.decisions()];
    Ok(files.into_iter().filter(|file| file.exists()).collect())
}

fn fold(journal: &Journal, lines: &mut Vec<String>) -> Result<Fold, JournalError> {
    let mut fold = Fold::default();
    journal.scan(0, |row| {
        let record = row.decode();
        fold.apply(&record);
        lines.extend(decisions::line(&record, &fold.state, &fold.last));
        Ok::<_, JournalError>(())
    })?;
    Ok(fold)
}
