//! How the judge's work is recorded: a run of pending work, a one-off run, or a fault.

use std::collections::BTreeMap;
use std::mem;

use serde::{Deserialize, Serialize};

use super::rules::RulesJudged;
use super::{Mode, Outcome, Policy, Run, Seq, Session, Trigger};
use crate::oid::Oid;
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;

/// A run of pending work, as what changed since the run before it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judged {
    /// Its files, skipped paths, prompts and flagged paths are only those that are new or differ.
    #[serde(flatten)]
    pub new: Run,
    /// Absent when nothing is carried over, so that `new` is the whole run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    dropped: Option<Dropped>,
}

/// What the run before had, and this one has not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Dropped {
    files: Vec<RepoPath>,
    skipped: Vec<RepoPath>,
    prompts: Vec<Seq>,
    flagged: Vec<RepoPath>,
}

impl Judged {
    pub fn whole(run: Run) -> Self {
        Self {
            new: run,
            dropped: None,
        }
    }

    /// `run` as it differs from `before`, unless that is the longer way to say it.
    pub fn since(before: Option<&Run>, run: Run) -> Self {
        let Some(before) = before else {
            return Self::whole(run);
        };
        let mut new = run.clone();
        let dropped = Dropped {
            files: subtract(&mut new.files, &before.files, |file| &file.path),
            skipped: subtract(&mut new.skipped, &before.skipped, |path| path),
            prompts: subtract(&mut new.prompts, &before.prompts, |prompt| &prompt.seq),
            flagged: subtract(&mut new.outcome.flagged, &before.outcome.flagged, |path| {
                path
            }),
        };
        let paths = |run: &Run| run.files.len() + run.skipped.len();
        if paths(&new) + dropped.files.len() + dropped.skipped.len() < paths(&run) {
            Self {
                new,
                dropped: Some(dropped),
            }
        } else {
            Self::whole(run)
        }
    }

    /// The whole run, given the one before it.
    pub fn after(&self, before: Option<Run>) -> Run {
        let mut run = self.new.clone();
        if let Some((dropped, before)) = self.dropped.as_ref().zip(before) {
            carry(&mut run.files, before.files, &dropped.files, |file| {
                &file.path
            });
            carry(&mut run.skipped, before.skipped, &dropped.skipped, |path| {
                path
            });
            carry(
                &mut run.prompts,
                before.prompts,
                &dropped.prompts,
                |prompt| &prompt.seq,
            );
            carry(
                &mut run.outcome.flagged,
                before.outcome.flagged,
                &dropped.flagged,
                |path| path,
            );
        }
        run
    }
}

/// Removes from `now` what `before` has already, and returns the keys that only `before` has.
fn subtract<T: PartialEq, K: Ord + Clone>(
    now: &mut Vec<T>,
    before: &[T],
    key: fn(&T) -> &K,
) -> Vec<K> {
    let mut before: BTreeMap<&K, &T> = before.iter().map(|item| (key(item), item)).collect();
    now.retain(|item| before.remove(key(item)) != Some(item));
    before.into_keys().cloned().collect()
}

/// Undoes [`subtract`], for lists in the order of their keys.
fn carry<T, K: Ord + Clone>(now: &mut Vec<T>, before: Vec<T>, dropped: &[K], key: fn(&T) -> &K) {
    let kept = before
        .into_iter()
        .filter(|item| dropped.binary_search(key(item)).is_err());
    let all = kept
        .chain(mem::take(now))
        .map(|item| (key(&item).clone(), item));
    *now = all.collect::<BTreeMap<K, T>>().into_values().collect();
}

/// The last run again, with what the reviewer has answered since. The trees are the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Revised(pub Judged);

/// A one-off comparison with a revision. It never becomes the pending verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    #[serde(flatten)]
    pub run: Run,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<RulesJudged>,
}

/// The judge could not see the change at all. That is a verdict too, so that an older green
/// cannot stand in for this tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub id: String,
    pub mode: Mode,
    pub trigger: Trigger,
    /// Stops up to this event are answered by it.
    pub covers: Seq,
    pub session: Option<Session>,
    pub baseline: Oid,
    pub policy: Policy,
    pub error: Redacted,
    pub outcome: Outcome,
}
