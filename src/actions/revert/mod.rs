//! Takes the agent's changes out of the working tree, and puts them back.
//!
//! A [`Plan`] changes nothing. It is shown, confirmed and then applied, whole or not at all.

mod hunks;
mod turns;
mod undo;
mod version;
mod workbench;

use anyhow::{Context, Result, ensure};

pub(super) use self::undo::last_revert;
use self::workbench::Workbench;
use super::places::Selection;
use super::{disk, send};
use crate::ask::Progress;
use crate::change::diff::{self, TextDiff};
use crate::events::revert::{Notice, RevertUndone, Reverted, Rewrite, Saved};
use crate::events::{Batch, Seq};
use crate::git::{Oid, Repo};
use crate::privacy::Redacted;
use crate::projections::Verdict;
use crate::projections::delivery::quoting::quote;
use crate::projections::verdict::Which;
use crate::repo_path::RepoPath;
use crate::settings::Settings;
use crate::store::{Lock, Store};
use crate::text::{self, count};

const PLACES_TOLD: usize = 8;
const PATH_CHARS: usize = 120;

pub struct Plan {
    pub edits: Vec<Edit>,
    /// What stays although it was named, each as a sentence.
    pub left: Vec<String>,
    /// The revert that this takes back.
    undoes: Option<Seq>,
    /// Nothing has changed since the verdict.
    follows_verdict: bool,
}

/// One file's part in a plan.
pub struct Edit {
    pub path: RepoPath,
    /// The hunks, in words, unless it is about the whole file.
    hunks: Option<String>,
    before: Option<disk::File>,
    after: Option<disk::File>,
    marks: Option<Oid>,
}

impl Edit {
    /// `None` if a side has no lines.
    pub fn diff(&self) -> Option<TextDiff> {
        let [before, after] =
            [&self.before, &self.after].map(|it| it.as_ref().map_or(&[][..], |it| &it.bytes));
        (!diff::is_binary(before) && !diff::is_binary(after)).then(|| TextDiff::new(before, after))
    }

    /// What happens to the file, besides any change to its lines.
    pub fn fate(&self) -> Option<String> {
        match (&self.before, &self.after) {
            (_, None) => Some("deleted".into()),
            (None, _) => Some("brought back".into()),
            (Some(before), Some(after)) => (before.permissions != after.permissions).then(|| {
                format!(
                    "mode {:o} becomes {:o}",
                    before.permissions, after.permissions
                )
            }),
        }
    }

    /// The confirmation may have taken minutes.
    fn check(&self, store: &Store) -> Result<()> {
        let now = disk::find(&store.root, &self.path)?;
        ensure!(now == self.before, "it has just changed");
        ensure!(
            now.is_none_or(|it| it.permissions & 0o200 != 0),
            "it is read-only"
        );
        disk::check_replaceable(&store.root, &self.path).context("its folder cannot be written")
    }

    fn save(&self, repo: &Repo) -> Result<Rewrite> {
        let save = |file: &disk::File| {
            anyhow::Ok(Saved {
                blob: repo.write_blob(&file.bytes)?,
                permissions: file.permissions,
            })
        };
        Ok(Rewrite {
            path: self.path.clone(),
            before: self.before.as_ref().map(save).transpose()?,
            after: self.after.as_ref().map(save).transpose()?,
            marks: self.marks.clone(),
        })
    }
}

fn refusal(path: &RepoPath) -> String {
    format!("nothing was changed, because of {path}")
}

impl Plan {
    /// Reverts files and hunks of `verdict`.
    pub fn of(store: &Store, verdict: &Verdict, selection: &Selection<'_>) -> Result<Self> {
        let repo = store.repo()?;
        let mut bench = Workbench::open(store, &repo)?;
        for chosen in selection.files.values() {
            hunks::revert(&mut bench, verdict, chosen)
                .with_context(|| refusal(&chosen.row.path))?;
        }
        for &path in &selection.skipped {
            hunks::revert_unlisted(&mut bench, verdict, (path, None))
                .with_context(|| refusal(path))?;
        }
        bench.finish()
    }

    /// Reverts what is not accepted of one turn: in `only` those files and folders, if there are any.
    pub fn of_turn(store: &Store, which: Which, only: &[std::path::PathBuf]) -> Result<Self> {
        ensure!(store.exists(), "no turn has been recorded here");
        let repo = store.repo()?;
        let mut bench = Workbench::open(store, &repo)?;
        turns::revert(&mut bench, which, only)?;
        bench.finish()
    }

    /// "2 files (+3 -40)", or "lines 4-9 of app.py (+1 -6)".
    pub fn extent(&self) -> String {
        let diffs: Vec<TextDiff> = self.edits.iter().filter_map(Edit::diff).collect();
        let added: usize = diffs.iter().map(TextDiff::added).sum();
        let removed: usize = diffs.iter().map(TextDiff::removed).sum();
        let what = match &self.edits[..] {
            [
                Edit {
                    path,
                    hunks: Some(hunks),
                    ..
                },
            ] => format!("{hunks} of {path}"),
            edits => count(edits.len(), "file"),
        };
        format!("{what} (+{added} -{removed})")
    }

    pub fn apply(&self, store: &Store) -> Result<()> {
        let repo = store.repo()?;
        let _alone = Lock::exclusive(&store.dir.judge_lock())?;
        self.check(store)?;
        let files = self.edits.iter().map(|edit| edit.save(&repo));
        let files: Vec<Rewrite> = files.collect::<Result<_>>()?;
        let (state, verdict) = (store.state()?, store.pending_verdict()?);
        let paths: Vec<RepoPath> = files.iter().map(|file| file.path.clone()).collect();
        let mut batch = Batch::default();
        let notice = Notice {
            session_id: send::recipient(store, &state, verdict.as_ref(), &paths).map(|it| it.id),
            words: batch.text(Redacted::new(&self.for_agent())),
        };
        let marks = state.position.map(|it| it.marks);
        if let Some(revert) = self.undoes {
            // Recorded last, so that an undo that is cut short can be run again.
            self.write(store)
                .context("run `jev-lens revert --undo` again for the rest")?;
            batch.push(RevertUndone {
                revert,
                files,
                notice,
            });
            return store.append(&batch).map(drop);
        }
        // Recorded first, so that no crash can leave a file that cannot be put back.
        batch.push(Reverted {
            files,
            marks,
            notice,
        });
        store.append(&batch)?;
        self.write(store)
            .context("the revert is incomplete; `jev-lens revert --undo` takes it back")
    }

    /// Brings the pending verdict up to date, once the plan is applied.
    pub fn judge_again(
        &self,
        store: &Store,
        settings: &Settings,
        progress: Progress<'_>,
    ) -> Result<()> {
        super::judge_again(store, settings, self.follows_verdict, progress)
    }

    fn check(&self, store: &Store) -> Result<()> {
        let mut edits = self.edits.iter();
        edits.try_for_each(|edit| edit.check(store).with_context(|| refusal(&edit.path)))
    }

    fn write(&self, store: &Store) -> Result<()> {
        for edit in &self.edits {
            edit.check(store)
                .and_then(|()| Ok(disk::set(&store.root, &edit.path, edit.after.as_ref())?))
                .with_context(|| format!("cannot write {}", edit.path))?;
        }
        Ok(())
    }

    fn for_agent(&self) -> String {
        let place = |edit: &Edit| {
            let hunks = edit
                .hunks
                .as_ref()
                .map(|hunks| format!(" at {}", quote(hunks, PATH_CHARS)));
            quote(&edit.path.name(), PATH_CHARS) + &hunks.unwrap_or_default()
        };
        let places = text::some_of(&Vec::from_iter(self.edits.iter().map(place)), PLACES_TOLD);
        match self.undoes {
            Some(_) => format!("The user undid a revert, so your change to {places} is back."),
            None => format!("The user reverted your change to {places}."),
        }
    }
}
