//! Putting back what a revert took out. Reverts are undone newest first.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};

use super::version::{self, Blob};
use super::{Edit, Plan, refusal};
use crate::actions::disk::{self, File};
use crate::events::revert::{Reverted, Rewrite, Saved};
use crate::events::{Event, Journal, Record, Seq};
use crate::git::{Content, Entry, Mode, Oid, Repo};
use crate::store::Store;
use crate::tracking;

impl Plan {
    /// Takes back the last revert that stands, around any edit made since.
    pub fn of_undo(store: &Store) -> Result<Self> {
        let last = store
            .exists()
            .then(|| last_revert(&store.reader()?))
            .transpose()?;
        let (seq, revert) = last.flatten().context("there is no revert to undo")?;
        let repo = store.repo()?;
        // Edits made since are the person's own, and must be seen before the agent's lines return.
        tracking::observe(store, &repo)?;
        tracking::settle(store, &repo)?;
        let mut edits = Vec::new();
        for file in &revert.files {
            let edit = put_back(store, &repo, file, revert.marks.clone());
            edits.extend(edit.with_context(|| refusal(&file.path))?);
        }
        let plan = Self {
            edits,
            left: Vec::new(),
            undoes: Some(seq),
            follows_verdict: false,
        };
        plan.check(store)?;
        Ok(plan)
    }
}

fn put_back(
    store: &Store,
    repo: &Repo,
    file: &Rewrite,
    marks: Option<Oid>,
) -> Result<Option<Edit>> {
    let load = |side: &Option<Saved>| side.as_ref().map(|it| load(repo, it)).transpose();
    let (original, reverted) = (load(&file.before)?, load(&file.after)?);
    let now = disk::find(&store.root, &file.path)?;
    let blob = |file: &Option<File>| {
        file.as_ref().map(|it| Blob {
            bytes: it.bytes.clone(),
            is_executable: false,
        })
    };
    let merged = version::take_out(blob(&now), (blob(&original), blob(&reverted)), None)?;
    let [bits, original_bits, reverted_bits] =
        [&now, &original, &reverted].map(|it| it.as_ref().map(|it| it.permissions));
    let permissions = if bits == reverted_bits {
        original_bits
    } else {
        bits.or(original_bits)
    };
    let after = merged.zip(permissions).map(|(it, permissions)| File {
        bytes: it.bytes,
        permissions,
    });
    Ok((after != now).then(|| Edit {
        path: file.path.clone(),
        hunks: None,
        before: now,
        after,
        marks,
    }))
}

fn load(repo: &Repo, saved: &Saved) -> Result<File> {
    match repo.read(&Entry {
        mode: Mode::File,
        id: saved.blob.clone(),
    })? {
        Content::Bytes(bytes) => Ok(File {
            bytes,
            permissions: saved.permissions,
        }),
        _ => bail!("its old content has expired"),
    }
}

pub fn last_revert(journal: &Journal) -> Result<Option<(Seq, Reverted)>> {
    let mut undone = HashSet::new();
    for record in journal.newest_first("revert_undone") {
        if let Event::RevertUndone(undo) = record?.event {
            undone.insert(undo.revert);
        }
    }
    for record in journal.newest_first("reverted") {
        if let Record {
            seq,
            event: Event::Reverted(revert),
            ..
        } = record?
            && !undone.contains(&seq)
        {
            return Ok(Some((seq, revert)));
        }
    }
    Ok(None)
}
