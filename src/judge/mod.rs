//! The judge: snapshot, diff, redact, ask, record.
//!
//! It finds facts and appends them. What they come to is for `projections` to say.

pub mod aftermath;
mod claims;
mod debris;
mod evidence;
mod examine;
mod guidance;
mod latest_turn;
mod lens;
mod material;
mod one_off;
mod pending;
mod pile;
mod prompts;
mod proof;
mod questions;
pub mod remediation;
mod reviewer;
mod revision;
pub mod rules;
pub mod trial;
mod unsent;
pub mod worker;

use std::collections::BTreeSet;

use anyhow::Result;

pub use self::one_off::{Base, DryRun, dry_run, judge_against};
pub use self::pending::{Options, judge_pending};
pub use self::reviewer::Place;
pub use self::revision::AWAITING_REVIEWER;
use crate::ask::{Asker, Progress};
use crate::change::Ignore;
use crate::events::{Seq, TurnSpan};
use crate::git::{Oid, Repo};
use crate::privacy::Redacted;
use crate::projections::traces::Writes;
use crate::projections::{Fold, LastRun};
use crate::repo_path::RepoPath;
use crate::settings::Settings;
use crate::store::Store;

/// What every lane of one run works with.
pub struct Context<'a> {
    pub store: &'a Store,
    pub settings: &'a Settings,
    pub repo: &'a Repo,
    pub ignore: Ignore<'a>,
    pub last: LastRun,
    pub writes: Writes,
    /// Whether requests are worth preparing.
    pub asks_jev: bool,
    pub asks_reviewer: bool,
    pub progress: Progress<'a>,
}

/// A turn's own work, and what it was asked to do.
pub struct Turn {
    pub span: TurnSpan,
    pub task: Option<Redacted>,
    /// Set for work that came back outside any turn: the files that it is in.
    pub only: Option<BTreeSet<RepoPath>>,
}

impl<'a> Context<'a> {
    fn open(
        store: &'a Store,
        settings: &'a Settings,
        repo: &'a Repo,
        head_tree: &Oid,
        (baseline, spans): (&Oid, &[(Seq, TurnSpan)]),
        progress: Progress<'a>,
    ) -> Result<(Self, Asker<'a>)> {
        let began = spans.iter().map(|(_, span)| &span.began);
        let Fold { state, last } = store.read()?.fold()?;
        let trees = Vec::from_iter(began.chain([baseline]));
        let mut asker = Asker::for_judge(store, settings, &trees)?.with_reviewer(&state);
        asker.progress = progress;
        let writes = last.traces.writes(&state.traces);
        let ignore =
            Ignore::new(repo, head_tree, &settings.ignore)?.reading(writes.keys().cloned());
        let context = Self {
            store,
            settings,
            repo,
            ignore,
            last,
            writes,
            asks_jev: false,
            asks_reviewer: false,
            progress,
        };
        Ok((context.for_asker(&asker), asker))
    }

    fn for_asker(self, asker: &Asker<'_>) -> Self {
        Self {
            asks_jev: asker.unavailable().is_none() && asker.stand_in().is_none(),
            asks_reviewer: asker.reviewer.is_some(),
            ..self
        }
    }

    fn may_ask(&self) -> bool {
        self.asks_jev || self.asks_reviewer
    }
}
