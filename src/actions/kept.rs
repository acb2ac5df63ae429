//! Works out the two trees between which an acceptance lies, when hunks are kept one by one.

use anyhow::{Context, Result, ensure};

use super::accept::changed_file;
use super::disk;
use super::places::Selection;
use crate::change::diff::{self, Replacement};
use crate::change::{ChangedFile, keys, splice};
use crate::events::KeptPart;
use crate::git::{Entry, Oid, Repo};
use crate::projections::Verdict;
use crate::projections::verdict::FileRow;
use crate::repo_path::RepoPath;
use crate::store::Store;

pub(super) struct Kept<'a> {
    pub whole: Vec<&'a FileRow>,
    pub parts: Vec<KeptPart>,
    pub baseline: Oid,
    pub tree: Oid,
}

/// A file of a verdict, with the lines of each of its hunks.
pub(super) struct Divided {
    pub file: ChangedFile,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
    pub hunks: Vec<Vec<Replacement>>,
}

impl Divided {
    pub fn of(repo: &Repo, verdict: &Verdict, row: &FileRow) -> Result<Self> {
        let file = changed_file(repo, verdict, row)?;
        let cannot = || {
            format!(
                "the hunks of {} cannot be told apart; `jev-lens` judges it again",
                row.path
            )
        };
        let text = |side: &Option<Entry>| keys::text_of(repo, &row.path, side.as_ref());
        let (old, new) = text(&file.old)?
            .zip(text(&file.new)?)
            .with_context(cannot)?;
        let hunks = splice::divide(&diff::replacements(&old, &new), &row.portions())
            .with_context(cannot)?;
        Ok(Self {
            file,
            old,
            new,
            hunks,
        })
    }

    pub fn text_with(&self, wanted: impl Fn(usize) -> bool) -> Vec<u8> {
        let hunks = (0..self.hunks.len()).filter(|&at| wanted(at));
        splice::apply(&self.old, &self.new, hunks.flat_map(|at| &self.hunks[at]))
    }

    /// The old file, under its old name and mode, with the hunks whose index is `wanted`.
    fn with(
        &self,
        repo: &Repo,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<(RepoPath, Option<Entry>)> {
        let ChangedFile {
            path,
            old_path,
            old,
            new,
        } = &self.file;
        let id = repo.write_blob(&self.text_with(wanted))?;
        let entry = old.as_ref().or(new.as_ref()).map(|side| Entry {
            mode: side.mode,
            id,
        });
        Ok((old_path.as_ref().unwrap_or(path).clone(), entry))
    }

    /// Line numbers that the person has read elsewhere mean nothing once the file has changed.
    fn is_as_on_disk(&self, store: &Store, repo: &Repo) -> Result<bool> {
        let path = &self.file.path;
        Ok(
            disk::read(&store.root, path).is_ok_and(|bytes| bytes == self.new)
                || repo.entry(&repo.snapshot(&store.data.0)?, path)? == self.file.new,
        )
    }
}

impl<'a> Kept<'a> {
    pub fn everything(store: &Store, verdict: &'a Verdict) -> Result<Self> {
        let mut selection = Selection::default();
        verdict.files.iter().for_each(|row| selection.add_file(row));
        Self::of(store, verdict, &selection)
    }

    pub fn of(store: &Store, verdict: &Verdict, selection: &Selection<'a>) -> Result<Self> {
        let mut kept = Self {
            whole: Vec::new(),
            parts: Vec::new(),
            baseline: verdict.baseline.clone(),
            tree: verdict.tree.clone(),
        };
        let (in_part, plain): (Vec<_>, Vec<_>) = selection
            .files
            .values()
            .partition(|it| it.hunks.is_some() || it.row.kept_lines() > 0);
        kept.whole.extend(plain.iter().map(|it| it.row));
        // The verdict of a fault can be accepted when the repository cannot be opened.
        if in_part.is_empty() {
            return Ok(kept);
        }
        let repo = store.repo()?;
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for chosen in in_part {
            let (row, divided) = (chosen.row, Divided::of(&repo, verdict, chosen.row)?);
            let was_kept = |at: usize| row.hunks[at].kept;
            if row.kept_lines() > 0 {
                before.push(divided.with(&repo, was_kept)?);
            }
            let Some(hunks) = &chosen.hunks else {
                kept.whole.push(row);
                continue;
            };
            let path = &row.path;
            ensure!(
                !hunks.iter().all(|&at| was_kept(at)),
                "you have kept that part of {path} already"
            );
            ensure!(
                divided.is_as_on_disk(store, &repo)?,
                "{path} has changed since the verdict, so nothing was accepted; `jev-lens` judges it again"
            );
            let is_kept = |at: usize| was_kept(at) || hunks.contains(&at);
            if (0..row.hunks.len()).all(is_kept) {
                kept.whole.push(row);
                continue;
            }
            after.push(divided.with(&repo, is_kept)?);
            let portions = row.portions();
            kept.parts.push(KeptPart {
                path: path.clone(),
                old_path: row.old_path.clone(),
                portions: hunks
                    .iter()
                    .filter(|&&at| !was_kept(at))
                    .map(|&at| portions[at].clone())
                    .collect(),
            });
        }
        kept.baseline = repo.edit_tree(&verdict.baseline, &before)?;
        kept.tree = repo.edit_tree(&verdict.tree, &after)?;
        Ok(kept)
    }
}
