//! What the rules lane has to say about the pending work.
//!
//! A *concern* is a WARN, FAIL or UNAVAILABLE that is still open. It shows while one of its files
//! is pending, and ends when they are reviewed or a recheck replaces it. Nothing else ends it: a
//! later turn that passes says nothing about an earlier one.

mod words;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use self::words::{remarks, summary};
use super::Roots;
use crate::events::rules::{Recheck, RuleJudged, RulesJudged};
use crate::events::{Event, FileEvidence, Record, Reviewed, Seq, Skip, TextRef};
use crate::git::Oid;
use crate::repo_path::RepoPath;
use crate::rules::outcome::{Finding, Outcome, Reason, Thresholds};

/// How many concerns are kept for files that are not pending but may be again, as after a stash.
const MAX_DORMANT: usize = 32;
/// How many of the tasks behind a concern are kept: the first, and the latest.
const MAX_TASKS: usize = 8;

pub type RuleRow = Finding;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RulesState {
    /// Least recently judged first.
    concerns: Vec<Concern>,
    /// Each rule's worst finding in the last turn, without paths, in the order of the rules.
    latest: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Concern {
    pub outcome: Outcome,
    pub reason: Option<Reason>,
    pub paths: Vec<RepoPath>,
    /// Several only when they are unavailable for the same reason on the same files.
    pub rules: Vec<OpenRule>,
    /// These five are as in [`RulesJudged`].
    pub before: Oid,
    pub tree: Oid,
    pub baseline: Oid,
    pub tasks: Vec<TextRef>,
    pub thresholds: Thresholds,
    /// The event that last found it, and that event's tree.
    last_seen: (Seq, Oid),
    /// None of its files was pending when a judge last looked.
    is_dormant: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenRule {
    /// Its paths are the concern's.
    pub finding: Finding,
    pub source: Option<TextRef>,
}

impl RulesState {
    /// Returns whether the verdict changed.
    pub fn apply(&mut self, record: &Record) -> bool {
        match &record.event {
            Event::RulesJudged(judged) => {
                let shown = self.rows_where(|_| true);
                self.on_judged(record.seq, judged);
                return shown != self.rows_where(|_| true);
            }

            Event::Skipped(skipped) if skipped.why != Skip::Coalesced => {
                self.on_pending(&BTreeSet::new());
                self.latest.clear();
            }
            // The verdict of a judge that broke down shows no rules and accepts nothing.
            Event::Reviewed(review) if review.accepts_something() => self.on_reviewed(review),
            _ => {}
        }
        false
    }

    pub fn concerns(&self) -> &[Concern] {
        &self.concerns
    }

    pub(super) fn add_roots(&self, roots: &mut Roots) {
        for concern in &self.concerns {
            roots.add_trees([&concern.before, &concern.tree, &concern.baseline]);
            roots.add_texts(&concern.tasks);
            roots.add_texts(concern.rules.iter().flat_map(|rule| &rule.source));
        }
    }

    pub fn has_rows(&self) -> bool {
        !self.latest.is_empty()
    }

    /// The rows of a verdict in which `pending` are the files still to be reviewed.
    ///
    /// A rule has one row for each thing that is wrong, worst first, or else its last outcome.
    pub fn rows(&self, pending: &[&FileEvidence]) -> Vec<RuleRow> {
        let pending = pending_paths(pending.iter().copied());
        self.rows_where(|path| pending.contains(path))
    }

    /// A name for each thing that is wrong. A new one announces the verdict again.
    pub fn alarms(&self) -> Vec<String> {
        let live = self.concerns.iter().filter(|concern| !concern.is_dormant);
        let findings = live
            .flat_map(|concern| &concern.rules)
            .map(|rule| &rule.finding);
        let alarm = |finding: &Finding| format!("rule {} {}", finding.name(), finding.outcome);
        findings.map(alarm).collect()
    }

    fn rows_where(&self, is_pending: impl Fn(&RepoPath) -> bool) -> Vec<RuleRow> {
        let mut open: BTreeMap<_, Finding> = BTreeMap::new();
        for concern in &self.concerns {
            let paths: Vec<&RepoPath> = concern
                .paths
                .iter()
                .filter(|path| is_pending(path))
                .collect();
            for OpenRule { finding, .. } in concern.rules.iter().filter(|_| !paths.is_empty()) {
                let key = (&finding.id, Reverse(finding.outcome), finding.reason);
                let row = open.entry(key).or_insert_with(|| finding.clone());
                row.p = row.p.into_iter().chain(finding.p).reduce(f64::max);
                add_paths(&mut row.paths, paths.iter().copied());
            }
        }
        let mut rows: Vec<Finding> = Vec::new();
        for mut row in open.into_values() {
            let failed = rows
                .iter()
                .find(|worse| worse.id == row.id && worse.failed());
            if let Some(failed) = failed.filter(|_| row.outcome == Outcome::Warn) {
                row.paths.retain(|path| !failed.paths.contains(path));
            }
            rows.extend(Some(row).filter(|row| !row.paths.is_empty()));
        }
        let is_settled =
            |last: &&Finding| !last.is_concern() && rows.iter().all(|row| row.id != last.id);
        let settled: Vec<Finding> = self.latest.iter().filter(is_settled).cloned().collect();
        rows.extend(settled);
        let place = |row: &Finding| self.latest.iter().position(|last| last.id == row.id);
        rows.sort_by_key(place);
        rows
    }

    fn on_judged(&mut self, seq: Seq, judged: &RulesJudged) {
        let open = |rule| open_rules(rule, judged);
        let mut rules: Vec<Vec<OpenRule>> = judged.rules.iter().map(open).collect();
        match &judged.recheck {
            None => self.latest = rules.iter().map(|findings| worst(findings)).collect(),
            Some(recheck) => self.on_rechecked(recheck, judged, &mut rules),
        }
        for concern in concerns_of(rules.into_iter().flatten(), seq, judged) {
            self.add(concern, judged.recheck.is_some());
        }
    }

    /// Ends the concerns that `recheck` names, and leaves in `rules` what takes their place.
    /// A WARN or FAIL whose files were not all read again stays as it is.
    fn on_rechecked(
        &mut self,
        recheck: &Recheck,
        judged: &RulesJudged,
        rules: &mut Vec<Vec<OpenRule>>,
    ) {
        let paths: BTreeSet<&RepoPath> = recheck.paths.iter().collect();
        let is_complete = |rule: &RuleJudged| {
            rule.judgment.gap.as_ref().is_none_or(|gap| {
                gap.reason != Reason::NoTask && !gap.paths.iter().any(|path| paths.contains(path))
            })
        };
        let was_read = !judged.rules.is_empty() && judged.rules.iter().all(is_complete);
        let stays = recheck.follows_only || !(recheck.was_unavailable || was_read);
        for concern in self
            .concerns
            .iter_mut()
            .filter(|concern| concern.is_named_by(recheck))
        {
            match stays {
                true => concern.paths.clone_from(&recheck.paths),
                false => concern.paths.clear(),
            }
        }
        self.drop_empty();
        if stays {
            rules.clear();
        }

        for findings in rules {
            let new = worst(findings);
            let is_outdated = |last: &&mut Finding| last.id == new.id && last.is_concern();
            if let Some(last) = self.latest.iter_mut().find(is_outdated) {
                *last = new;
            }
            for rule in findings {
                rule.finding.paths.retain(|path| paths.contains(path));
            }
        }
    }

    /// Folds `new` into a concern that says the same, so that the state does not grow with every
    /// turn.
    fn add(&mut self, new: Concern, is_from_recheck: bool) {
        let Some(old) = self.concerns.iter_mut().find(|old| old.says_the_same(&new)) else {
            self.concerns.push(new);
            return;
        };
        // A recheck must read the lines of both. A turn starts after every earlier concern did,
        // but of two that were rechecked only the baseline is known to come first.
        if is_from_recheck && old.before != new.before {
            old.before = new.baseline;
        }
        add_paths(&mut old.paths, &new.paths);
        add_tasks(&mut old.tasks, &new.tasks);
        if new.outcome != Outcome::Unavailable {
            old.tree = new.tree;
        }
        (old.rules, old.last_seen) = (new.rules, new.last_seen);
    }

    pub(super) fn on_pending(&mut self, pending: &BTreeSet<&RepoPath>) {
        let mut dormant = 0;
        for concern in self.concerns.iter_mut().rev() {
            concern.is_dormant = !concern.paths.iter().any(|path| pending.contains(path));
            dormant += usize::from(concern.is_dormant);
            if concern.is_dormant && dormant > MAX_DORMANT {
                concern.paths.clear();
            }
        }
        self.drop_empty();
    }

    fn on_reviewed(&mut self, review: &Reviewed) {
        let was_shown = |concern: &&mut Concern| {
            let (seq, tree) = &concern.last_seen;
            !concern.is_dormant && (*seq < review.run || *tree == review.tree)
        };
        for concern in self.concerns.iter_mut().filter(was_shown) {
            let is_reviewed = |path: &RepoPath| {
                review
                    .files
                    .as_ref()
                    .is_none_or(|files| files.contains(path))
            };
            concern.paths.retain(|path| !is_reviewed(path));
        }
        self.drop_empty();
        if review.files.is_none() {
            self.latest.clear();
        }
    }

    fn drop_empty(&mut self) {
        self.concerns.retain(|concern| !concern.paths.is_empty());
    }
}

impl Concern {
    pub fn ids(&self) -> Vec<Option<String>> {
        self.rules
            .iter()
            .map(|rule| rule.finding.id.clone())
            .collect()
    }

    fn is_named_by(&self, recheck: &Recheck) -> bool {
        self.before == recheck.since
            && (self.outcome == Outcome::Unavailable) == recheck.was_unavailable
            && self.ids() == recheck.ids
            && self.paths == recheck.named
    }

    fn says_the_same(&self, other: &Self) -> bool {
        fn rules(concern: &Concern) -> Vec<(&Option<String>, &Option<TextRef>)> {
            concern
                .rules
                .iter()
                .map(|rule| (&rule.finding.id, &rule.source))
                .collect()
        }
        (self.outcome, self.reason, self.thresholds)
            == (other.outcome, other.reason, other.thresholds)
            && rules(self) == rules(other)
            && self.baseline == other.baseline
            && !self.is_dormant
            && (self.outcome == Outcome::Unavailable || self.paths == other.paths)
    }
}

/// The first of a rule's findings, without its paths.
fn worst(findings: &[OpenRule]) -> Finding {
    Finding {
        paths: Vec::new(),
        ..findings[0].finding.clone()
    }
}

/// A rule's findings. The cause of a failed request is on the first rule that it failed.
fn open_rules(rule: &RuleJudged, judged: &RulesJudged) -> Vec<OpenRule> {
    let failed = |rule: &&RuleJudged| {
        (rule.judgment.gap.as_ref()).is_some_and(|gap| gap.reason == Reason::JevFailure)
    };
    let tells_why = judged.rules.iter().find(failed) == Some(rule);
    let open = |mut finding: Finding| {
        if tells_why {
            finding.text = judged.error.clone().map(String::from);
        }
        OpenRule {
            finding,
            source: rule.source.clone(),
        }
    };
    rule.judgment
        .findings(&judged.thresholds)
        .into_iter()
        .map(open)
        .collect()
}

fn concerns_of(
    rules: impl Iterator<Item = OpenRule>,
    seq: Seq,
    judged: &RulesJudged,
) -> Vec<Concern> {
    let mut concerns: Vec<Concern> = Vec::new();
    for mut rule in rules.filter(|rule| rule.finding.is_concern() && !rule.finding.paths.is_empty())
    {
        let paths = std::mem::take(&mut rule.finding.paths);
        let Finding {
            outcome, reason, ..
        } = rule.finding;
        // Invalid rules are mended one by one.
        let may_share = reason.is_some_and(|reason| reason != Reason::InvalidRule);
        let is_alike =
            |other: &&mut Concern| may_share && other.reason == reason && other.paths == paths;
        match concerns.iter_mut().find(is_alike) {
            Some(concern) => concern.rules.push(rule),
            None => concerns.push(Concern {
                outcome,
                reason,
                paths,
                rules: vec![rule],
                before: judged.before.clone(),
                tree: judged.tree.clone(),
                baseline: judged.baseline.clone(),
                tasks: judged.tasks.clone(),
                thresholds: judged.thresholds,
                last_seen: (seq, judged.tree.clone()),
                is_dormant: false,
            }),
        }
    }
    concerns
}

/// A renamed file is pending under both of its names.
pub fn pending_paths<'a>(
    files: impl IntoIterator<Item = &'a FileEvidence>,
) -> BTreeSet<&'a RepoPath> {
    let names = |file: &'a FileEvidence| [&file.path].into_iter().chain(&file.old_path);
    files.into_iter().flat_map(names).collect()
}

/// Appends those of `more` that are new, dropping the oldest but one when there are too many.
pub fn add_tasks(tasks: &mut Vec<TextRef>, more: &[TextRef]) {
    for task in more {
        if !tasks.contains(task) {
            tasks.push(task.clone());
        }
        if tasks.len() > MAX_TASKS {
            tasks.remove(1);
        }
    }
}

fn add_paths<'a>(paths: &mut Vec<RepoPath>, more: impl IntoIterator<Item = &'a RepoPath>) {
    let known: BTreeSet<&RepoPath> = paths.iter().collect();
    let new: Vec<RepoPath> = more
        .into_iter()
        .filter(|path| !known.contains(path))
        .cloned()
        .collect();
    paths.extend(new);
}

#[cfg(test)]
mod tests;
