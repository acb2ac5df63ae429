//! Takes back whichever came last: an acceptance, a revert or a strip.

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::revert::{self, Plan};
use super::{accept, strip};
use crate::ask::Progress;
use crate::events::Seq;
use crate::repo_path::RepoPath;
use crate::settings::Settings;
use crate::store::Store;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Acceptance,
    Revert,
    Strip,
}

/// What an undo would take back.
#[derive(Debug, Serialize)]
pub struct Undoable {
    /// The event that recorded it.
    pub event: Seq,
    pub kind: Kind,
    /// "the revert of src/app.py".
    pub what: String,
    /// Those of the working tree that would be rewritten.
    pub files: Vec<RepoPath>,
}

impl Undoable {
    pub fn latest(store: &Store) -> Result<Self> {
        const NONE: &str = "there is nothing to undo";
        ensure!(store.exists(), NONE);
        let view = store.read()?;
        let rewriting = |event, kind, noun: &str, files: Vec<RepoPath>| Self {
            event,
            kind,
            what: format!("the {noun} of {}", text::some_of(&files, 3)),
            files,
        };
        let accepted = view.last_run()?.acceptances.latest().map(|it| Self {
            event: it.undo.review,
            kind: Kind::Acceptance,
            what: format!("the acceptance of {}", accept::in_words(&it.undo.of)),
            files: Vec::new(),
        });
        let reverted = revert::last_revert(&view.journal)?.map(|(event, it)| {
            let files = it.files.into_iter().map(|file| file.path);
            rewriting(event, Kind::Revert, "revert", files.collect())
        });
        let stripped = strip::last_strip(&view.journal)?.map(|(event, it)| {
            let files = it.files.into_iter().map(|file| file.path);
            rewriting(event, Kind::Strip, "strip", files.collect())
        });
        let all = [accepted, reverted, stripped].into_iter().flatten();
        all.max_by_key(|it| it.event).context(NONE)
    }

    /// Refuses if something else has become the latest, since the person may have been asked.
    pub fn take_back(
        &self,
        store: &Store,
        settings: &Settings,
        progress: Progress<'_>,
    ) -> Result<String> {
        ensure!(
            Self::latest(store)?.event == self.event,
            "more has been done meanwhile, so nothing was undone"
        );
        let done = format!("took back {}", self.what);
        let judged = match self.kind {
            Kind::Acceptance => Ok(accept::undo(store, settings, progress).map(drop)?),
            Kind::Revert => {
                let plan = Plan::of_undo(store)?;
                plan.apply(store)?;
                plan.judge_again(store, settings, progress)
            }
            Kind::Strip => {
                let undone = strip::undo(store)?;
                let judged = undone.judge_again(store, settings, progress);
                ensure!(undone.refused.is_empty(), "{undone}");
                judged
            }
        };
        judged.with_context(|| format!("{done}, but could not judge again"))?;
        Ok(done)
    }
}
