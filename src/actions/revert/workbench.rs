//! The working tree as a revert would leave it, and the bytes on disk that this takes.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::version::{self, Blob, Version};
use super::{Edit, Plan, refusal};
use crate::actions::disk;
use crate::change::diff::{self, Replacement};
use crate::change::{ChangedFile, splice};
use crate::events::Position;
use crate::git::{Oid, Repo};
use crate::projections::State;
use crate::repo_path::RepoPath;
use crate::store::Store;
use crate::tracking;

pub struct Workbench<'a> {
    pub store: &'a Store,
    pub repo: &'a Repo,
    /// As of the working tree now.
    pub state: State,
    pub position: Position,
    pub left: Vec<String>,
    files: BTreeMap<RepoPath, Piece>,
}

struct Piece {
    version: Version,
    hunks: Option<String>,
    marks: Option<Oid>,
}

/// Some lines of a change, and what the agent would call them.
pub struct Lines {
    pub replacements: Vec<Replacement>,
    pub in_words: String,
}

impl<'a> Workbench<'a> {
    pub fn open(store: &'a Store, repo: &'a Repo) -> Result<Self> {
        tracking::observe(store, repo)?;
        let state = tracking::settle(store, repo)?;
        let position = state
            .position
            .clone()
            .context("no turn has been recorded here")?;
        Ok(Self {
            store,
            repo,
            state,
            position,
            left: Vec::new(),
            files: BTreeMap::new(),
        })
    }

    pub fn on_disk(&self, path: &RepoPath) -> Result<Version> {
        version::read(
            self.repo,
            path,
            self.repo.entry(&self.position.seen.tree, path)?.as_ref(),
        )
    }

    /// Takes out the change of `file`, or only some `lines` of it. `marks` say whose the lines that
    /// come back were.
    pub fn take_out(
        &mut self,
        file: &ChangedFile,
        lines: Option<Lines>,
        marks: Option<&Oid>,
    ) -> Result<()> {
        let old_path = file.old_path.as_ref().unwrap_or(&file.path);
        let old = version::read(self.repo, old_path, file.old.as_ref())?;
        let new = version::read(self.repo, &file.path, file.new.as_ref())?;
        let chosen = lines.as_ref().map(|it| &it.replacements[..]);
        let mut version = version::take_out(self.current(&file.path)?, (old, new), chosen)?;
        let (hunks, marks) = (lines.map(|it| it.in_words), marks.cloned());
        if hunks.is_none() && *old_path != file.path {
            ensure!(
                self.current(old_path)?.is_none(),
                "its old name {old_path} is in use again"
            );
            let moved_back = Piece {
                version: version.take(),
                hunks: None,
                marks: marks.clone(),
            };
            self.files.insert(old_path.clone(), moved_back);
        }
        self.files.insert(
            file.path.clone(),
            Piece {
                version,
                hunks,
                marks,
            },
        );
        Ok(())
    }

    pub fn finish(mut self) -> Result<Plan> {
        let mut edits = Vec::new();
        for (path, piece) in std::mem::take(&mut self.files) {
            edits.extend(self.edit(&path, piece).with_context(|| refusal(&path))?);
        }
        let plan = Plan {
            edits,
            left: self.left,
            undoes: None,
            follows_verdict: self
                .state
                .current
                .is_some_and(|it| it.tree == self.position.seen.tree),
        };
        plan.check(self.store)?;
        Ok(plan)
    }

    fn current(&self, path: &RepoPath) -> Result<Version> {
        self.files
            .get(path)
            .map_or_else(|| self.on_disk(path), |it| Ok(it.version.clone()))
    }

    fn edit(
        &self,
        path: &RepoPath,
        Piece {
            version,
            hunks,
            marks,
        }: Piece,
    ) -> Result<Option<Edit>> {
        let now = self.on_disk(path)?;
        if now == version {
            return Ok(None);
        }
        let before = disk::find(&self.store.root, path)?;
        ensure!(
            before.is_some() == now.is_some(),
            "git ignores the file that is there, or it has just changed"
        );
        let present = now.as_ref().zip(before.as_ref());
        if let Some((now, file)) = present {
            let is_same = file.bytes == now.bytes
                || file.bytes.replace("\r\n", "\n") == now.bytes
                || self.repo.checked_out(path, &now.bytes)? == file.bytes;
            ensure!(
                is_same,
                "it has just changed, or a git filter hides some of it"
            );
        }
        let after = version.map(|wanted| {
            anyhow::Ok(disk::File {
                permissions: permissions(&wanted, present),
                bytes: self.bytes(path, wanted.bytes, present)?,
            })
        });
        Ok(Some(Edit {
            path: path.clone(),
            hunks,
            after: after.transpose()?,
            before,
            marks,
        }))
    }

    /// `wanted` in the form that the `present` file has on disk, which git may convert.
    fn bytes(
        &self,
        path: &RepoPath,
        wanted: Vec<u8>,
        present: Option<(&Blob, &disk::File)>,
    ) -> Result<Vec<u8>> {
        match present {
            Some((now, file)) if file.bytes == now.bytes => Ok(wanted),
            Some((now, file)) if file.bytes.replace("\r\n", "\n") == now.bytes => {
                let replacements = diff::replacements(&now.bytes, &wanted);
                let with_returns = wanted.replace("\r\n", "\n").replace("\n", "\r\n");
                Ok(splice::apply(&file.bytes, &with_returns, &replacements))
            }
            _ => self.repo.checked_out(path, &wanted),
        }
    }
}

/// Git knows only whether a file is executable.
fn permissions(wanted: &Blob, present: Option<(&Blob, &disk::File)>) -> u32 {
    let bits = present.map_or_else(disk::usual_permissions, |(_, file)| file.permissions);
    match wanted.is_executable {
        _ if present.is_some_and(|(now, _)| now.is_executable == wanted.is_executable) => bits,
        true => bits | (bits & 0o444) >> 2,
        false => bits & !0o111,
    }
}
