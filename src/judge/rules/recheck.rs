//! Judges open concerns again.
//!
//! A later turn's own patch cannot clear a concern, since it need not touch the offending lines.
//! A recheck reads the concern's files from where they stood before it arose, by the rule and
//! thresholds of that time.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{Assignment, Lane};
use crate::ask::Asker;
use crate::change::{self, Patch, Unreadable};
use crate::events::TextRef;
use crate::events::rules::Recheck;
use crate::git::{self, Oid};
use crate::privacy::Redacted;
use crate::projections::rules::{Concern, RulesState, add_tasks};
use crate::repo_path::RepoPath;
use crate::rules::config::RepoConfig;
use crate::rules::judging::Change;
use crate::rules::outcome::{Outcome, Reason};
use crate::rules::parse::Block;
use crate::rules::policy::Policy;

/// The rest stay as they are until the next run, which takes them first.
const MAX_RECHECKS: usize = 32;

/// What has become of a concern's files since they were judged.
struct FilesNow {
    /// As they are now called, less those that the baseline has taken in.
    paths: Vec<RepoPath>,
    has_changed: bool,
}

/// The rechecks that are due in `rules`, which is `earlier` with this run's turns applied.
pub fn due(
    lane: &Lane<'_>,
    asker: &Asker<'_>,
    rules: &RulesState,
    earlier: &RulesState,
) -> Result<Vec<Assignment>> {
    let mut assignments = Vec::new();
    let mut rechecks = 0;
    for concern in rules.concerns() {
        let now = files_now(lane, concern);
        let is_pending = now.paths.iter().any(|path| lane.pending.contains(path));
        let is_from_before = earlier
            .concerns()
            .iter()
            .any(|old| old.before == concern.before);
        let is_due = is_pending
            && match concern.reason {
                Some(Reason::JevFailure | Reason::AwaitsReviewer) => {
                    lane.context.may_ask() && is_from_before
                }
                // An invalid rule or config may have been mended.
                _ if concern.rules.iter().any(|rule| rule.source.is_none()) => is_from_before,
                _ => now.has_changed,
            };

        let policy = match is_due && rechecks < MAX_RECHECKS {
            true => policy_for(lane, asker, concern)?,
            false => None,
        };
        let follows_only = policy.is_none();
        let mut assignment = match policy {
            Some(policy) => {
                rechecks += 1;
                evidence(lane, asker, concern, &now, policy)?
            }
            None if now.paths != concern.paths => Assignment {
                policy: Policy::default(),
                change: Change::default(),
                event: lane.event(&concern.before, Vec::new(), concern.thresholds),
            },
            None => continue,
        };
        assignment.event.recheck = Some(Recheck {
            since: concern.before.clone(),
            ids: concern.ids(),
            was_unavailable: concern.outcome == Outcome::Unavailable,
            named: concern.paths.clone(),
            paths: now.paths,
            follows_only,
            was_awaited: concern.reason == Some(Reason::AwaitsReviewer),
        });
        assignments.push(assignment);
    }
    Ok(assignments)
}

fn files_now(lane: &Lane<'_>, concern: &Concern) -> FilesNow {
    let pending = &lane.pending;
    let follow = || -> Result<FilesNow> {
        let repo = lane.context.repo;
        let named: BTreeSet<&RepoPath> = concern.paths.iter().collect();
        let differing = |old: &Oid, new: &Oid| -> Result<BTreeSet<RepoPath>> {
            let paths = repo
                .changes(old, new)?
                .into_iter()
                .map(|change| change.path);
            Ok(paths.filter(|path| named.contains(path)).collect())
        };
        let mut changes = repo.changes(&concern.tree, lane.tree)?;
        let could_be_a_target =
            |change: &git::Change| change.old.is_none() && pending.contains(&change.path);
        changes.retain(|change| named.contains(&change.path) || could_be_a_target(change));
        let files = change::with_renames(repo, &changes)?;
        let new_names: BTreeMap<&RepoPath, &RepoPath> = files
            .iter()
            .map(|file| (file.old_path.as_ref().unwrap_or(&file.path), &file.path))
            .collect();

        let rebased = differing(&concern.baseline, lane.baseline)?;
        let unaccepted = differing(&concern.tree, lane.baseline)?;
        let is_open = |path: &&RepoPath| {
            // Several turns' unread files share a concern, whose tree is the first turn's.
            let may_be_newer = concern.outcome == Outcome::Unavailable && pending.contains(path);
            may_be_newer || !rebased.contains(path) || unaccepted.contains(path)
        };
        let open = concern.paths.iter().filter(is_open);
        Ok(FilesNow {
            paths: open
                .map(|path| new_names.get(path).map_or(path, |new| new).clone())
                .collect(),
            has_changed: !rebased.is_empty()
                || named.iter().any(|path| new_names.contains_key(path)),
        })
    };
    // A snapshot that has expired is older than any that could still be the same.
    follow().unwrap_or_else(|_| FilesNow {
        paths: concern.paths.clone(),
        has_changed: true,
    })
}

/// The rules to judge `concern` by, or `None` if nothing could be learnt yet.
fn policy_for(lane: &Lane<'_>, asker: &Asker<'_>, concern: &Concern) -> Result<Option<Policy>> {
    let mut blocks = Vec::new();
    for open in &concern.rules {
        let source = text(lane, asker, open.source.as_ref())?;
        blocks.extend(
            source
                .and_then(|json| serde_json::from_str(&json).ok())
                .map(Block::of),
        );
    }
    if blocks.len() == concern.rules.len() {
        let config = RepoConfig {
            thresholds: concern.thresholds,
            ..RepoConfig::default()
        };
        return Ok(Some(Policy {
            blocks,
            config: Ok(config),
        }));
    }

    // The rule was invalid, or its text has expired. Today's takes its place.
    let mut policy = lane.policy.clone().unwrap_or_default();
    let ids = concern.ids();
    let is_still_invalid = |block: &Block| block.rule.is_err() && ids.contains(&block.id);
    if policy.blocks.iter().any(is_still_invalid) || policy.config.is_err() {
        return Ok(None);
    }
    policy
        .blocks
        .retain(|block| ids.contains(&block.id) || ids.contains(&None));
    Ok(Some(policy))
}

fn evidence(
    lane: &Lane<'_>,
    asker: &Asker<'_>,
    concern: &Concern,
    now: &FilesNow,
    policy: Policy,
) -> Result<Assignment> {
    let mut tasks = concern.tasks.clone();
    let mut wanted: BTreeSet<&RepoPath> = now.paths.iter().collect();
    if now.has_changed {
        add_tasks(&mut tasks, &lane.tasks);
    }
    // The remedy may lie partly elsewhere, as when a test was missing.
    if concern.outcome != Outcome::Unavailable {
        wanted.extend(&lane.touched);
    }
    let files_since = |before: &Oid| -> Result<Vec<Patch>> {
        let mut changes = lane.context.repo.changes(before, lane.tree)?;
        // Any deleted file may be where a wanted one came from.
        changes.retain(|change| wanted.contains(&change.path) || change.new.is_none());
        let mut files = lane.patches(changes)?;
        files.retain(|patch| wanted.contains(&patch.file.path));
        Ok(files)
    };
    // Lines that the baseline has taken in since are no longer the agent's to answer for.
    let is_whole = |files: &Vec<Patch>| {
        files
            .iter()
            .all(|patch| patch.unreadable() != Some(Unreadable::Missing))
    };
    let own = (concern.baseline == *lane.baseline).then(|| files_since(&concern.before));
    let (before, mut files) = match own.and_then(Result::ok).filter(is_whole) {
        Some(files) => (&concern.before, files),
        None => (lane.baseline, files_since(lane.baseline)?),
    };
    let named: BTreeSet<&RepoPath> = now.paths.iter().collect();
    if !files.iter().any(|patch| named.contains(&patch.file.path)) {
        files.clear();
    }

    let mut texts = Vec::new();
    for task in &tasks {
        texts.extend(text(lane, asker, Some(task))?);
    }
    Ok(Assignment {
        change: Change::new(Some(join_tasks(&texts).into()), files),
        event: lane.event(before, tasks, policy.thresholds()),
        policy,
    })
}

/// A task repeats the prompts before its own, so each paragraph is kept only once.
fn join_tasks(tasks: &[Redacted]) -> String {
    let mut seen = BTreeSet::new();
    let mut paragraphs = Vec::new();
    for task in tasks {
        paragraphs.extend(
            task.split("\n\n")
                .filter(|paragraph| !seen.contains(paragraph)),
        );
        seen.extend(task.split("\n\n"));
    }
    paragraphs.join("\n\n")
}

/// A text of this run's or of an earlier one's, unless it has expired.
fn text(lane: &Lane<'_>, asker: &Asker<'_>, text: Option<&TextRef>) -> Result<Option<Redacted>> {
    let Some(text) = text else {
        return Ok(None);
    };
    match lane.batch.texts.get(&text.hash) {
        Some(new) => Ok(Some(new.clone())),
        None => Ok(asker.journal().text(text)?),
    }
}
