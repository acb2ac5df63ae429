//! Putting back what a strip removed. Strips are undone newest first.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::actions::{disk, judge_again};
use crate::ask::Progress;
use crate::events::strip::{Rewritten, StripUndone, Stripped};
use crate::events::{Batch, Event, Journal, Record, Seq};
use crate::git::{Content, Entry, Mode, Repo};
use crate::repo_path::RepoPath;
use crate::settings::Settings;
use crate::store::{Lock, Store};
use crate::text::count;

#[derive(Debug, Default, Serialize)]
pub struct Undone {
    pub restored: Vec<RepoPath>,
    pub refused: Vec<Refused>,
    #[serde(skip)]
    one_off: bool,
}

#[derive(Debug, Serialize)]
pub struct Refused {
    pub file: RepoPath,
    pub reason: String,
}

/// Restores each file of the last strip that is still as the strip left it.
pub fn undo(store: &Store) -> Result<Undone> {
    if !store.exists() {
        return Ok(Undone::default());
    }
    let _alone = Lock::exclusive(&store.dir.judge_lock())?;
    let Some((seq, strip)) = last_strip(&store.reader()?)? else {
        return Ok(Undone::default());
    };
    let repo = store.repo()?;
    let mut undone = Undone {
        one_off: strip.one_off,
        ..Undone::default()
    };
    for file in strip.files {
        match restore(store, &repo, &file) {
            Ok(()) => undone.restored.push(file.path),
            Err(error) => undone.refused.push(Refused {
                file: file.path,
                reason: format!("{error:#}"),
            }),
        }
    }
    if !undone.restored.is_empty() {
        store.append(&Batch::of(StripUndone {
            strip: seq,
            files: undone.restored.clone(),
        }))?;
    }
    Ok(undone)
}

fn restore(store: &Store, repo: &Repo, file: &Rewritten) -> Result<()> {
    let now = disk::read(&store.root, &file.path)?;
    let saved = Entry {
        mode: Mode::File,
        id: file.before.clone(),
    };
    let Content::Bytes(before) = repo.read(&saved)? else {
        bail!("its old content has expired");
    };
    if now == before {
        return Ok(());
    }
    ensure!(
        disk::digest(&now) == file.after,
        "it was edited since the strip"
    );
    Ok(disk::replace(&store.root, &file.path, &before)?)
}

/// The newest strip with files that have not been put back, and only those files.
pub fn last_strip(journal: &Journal) -> Result<Option<(Seq, Stripped)>> {
    let mut restored: HashSet<(Seq, RepoPath)> = HashSet::new();
    for record in journal.newest_first("strip_undone") {
        if let Event::StripUndone(undone) = record?.event {
            restored.extend(undone.files.into_iter().map(|file| (undone.strip, file)));
        }
    }
    for record in journal.newest_first("stripped") {
        if let Record {
            seq,
            event: Event::Stripped(mut strip),
            ..
        } = record?
        {
            strip
                .files
                .retain(|file| !restored.contains(&(seq, file.path.clone())));
            if !strip.files.is_empty() {
                return Ok(Some((seq, strip)));
            }
        }
    }
    Ok(None)
}

impl Undone {
    /// Brings the pending verdict up to date, if the strip came from it.
    pub fn judge_again(
        &self,
        store: &Store,
        settings: &Settings,
        progress: Progress<'_>,
    ) -> Result<()> {
        if !self.restored.is_empty() && !self.one_off {
            judge_again(store, settings, false, progress)?;
        }
        Ok(())
    }
}

impl std::fmt::Display for Undone {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let restored = (!self.restored.is_empty())
            .then(|| format!("restored {}", count(self.restored.len(), "file")));
        let refused = self.refused.iter();
        let refused =
            refused.map(|Refused { file, reason }| format!("left {file} alone: {reason}"));
        let parts: Vec<String> = restored.into_iter().chain(refused).collect();
        if parts.is_empty() {
            f.write_str("there is no strip to undo")
        } else {
            f.write_str(&parts.join("; "))
        }
    }
}
