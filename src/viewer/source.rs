//! Where the viewer gets its verdict: what is pending in one work tree, or a comparison.

use std::fs;
use std::time::SystemTime;

use anyhow::Result;

use crate::ask::Progress;
use crate::events::Trigger;
use crate::judge::{self, Base, Options};
use crate::projections::Verdict;
use crate::settings::Settings;
use crate::store::Store;

pub const QUIETLY: Progress<'_> = &|_, _, _| {};

/// Differs after `verdict.json` was written or removed.
pub type Stamp = Option<(SystemTime, u64)>;

#[derive(Clone)]
pub struct Source {
    pub store: Store,
    pub settings: Settings,
    pub base: Option<Comparison>,
}

/// What `--base` names.
#[derive(Clone)]
pub struct Comparison {
    pub revision: String,
    pub is_exact: bool,
}

impl Source {
    /// The file only tells when to look. The verdict comes from the journal, which cannot be
    /// half-written.
    pub fn stamp(&self) -> Stamp {
        let file = fs::metadata(self.store.dir.verdict()).ok()?;
        Some((file.modified().ok()?, file.len()))
    }

    /// Returns the verdict of a comparison, which is not published.
    pub fn judge(&self, progress: Progress<'_>) -> Result<Option<Verdict>> {
        let Some(Comparison { revision, is_exact }) = &self.base else {
            let options = Options {
                force: true,
                ..Options::at_once(Trigger::Manual)
            };
            return judge::judge_pending(&self.store, &self.settings, &options, progress)
                .map(|_| None);
        };
        let base = Base {
            revision,
            is_exact: *is_exact,
            task: None,
        };
        judge::judge_against(&self.store, &self.settings, base, progress)
    }
}
