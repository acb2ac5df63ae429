//! `rules check`: the repository's rules against one change, with no built-ins and no verdict.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use super::answers;
use crate::ask::{Asker, Caller, Permits, Progress};
use crate::git::Oid;
use crate::repo_path::RepoPath;
use crate::rules::judging::{Change, Judged};
use crate::rules::outcome::{Finding, Outcome, Reason};
use crate::rules::policy::Policy;
use crate::settings::Settings;
use crate::store::Store;
use crate::text;

const OUTCOMES: [Outcome; 5] = [
    Outcome::Pass,
    Outcome::Warn,
    Outcome::Fail,
    Outcome::Skipped,
    Outcome::Unavailable,
];

#[derive(Serialize)]
pub struct Report {
    version: u32,
    /// The worst of the rules' outcomes.
    pub outcome: Outcome,
    counts: BTreeMap<String, usize>,
    pub rules: Vec<Finding>,
    /// Lockfiles and files on the ignore list, which no rule read.
    ignored: Vec<RepoPath>,
    model: Option<String>,
    /// Why Jev gave no answer.
    pub error: Option<String>,
}

/// Judges `change`, which was made in `root` and started from the tree `base`.
pub fn run(
    settings: &Settings,
    (root, base): (&Path, Option<&Oid>),
    policy: &Policy,
    change: &Change,
    progress: Progress<'_>,
) -> Result<Report> {
    let mut asker = Asker::new(
        &mut Permits::new(settings, Caller::Command),
        root,
        base.as_slice(),
    )
    .with_reviewer(&Store::new(&settings.data_dir, root).state_if_any());
    asker.progress = progress;
    let entries = policy.entries(change);
    let mut judged = answers::judge(&mut asker, "rules_check", entries, settings.max_chars)?;
    judged.error = asker.unavailable().map(str::to_owned).or(judged.error);
    let mut report = Report::new(judged, policy, change);
    if let Some(model) = report.model.as_ref().filter(|model| !asker.trusts(model)) {
        report.outcome = report.outcome.max(Outcome::Unavailable);
        report.error = Some(format!(
            "{model} has not passed `jev-lens eval`, so it can pass no rule"
        ));
    }
    Ok(report)
}

/// Keeps only the `wanted` rules, if there are any.
pub fn select(policy: &mut Policy, wanted: &[String]) -> Result<()> {
    let known: Vec<&str> = policy
        .blocks
        .iter()
        .filter_map(|block| block.id.as_deref())
        .collect();
    let is_known = |id: &&String| known.iter().any(|known| known.eq_ignore_ascii_case(id));
    if let Some(unknown) = wanted.iter().find(|id| !is_known(id)) {
        bail!("there is no rule `{unknown}`; `jev-lens rules validate` lists the rules");
    }
    if !wanted.is_empty() {
        let is_wanted = |id: &String| wanted.iter().any(|wanted| wanted.eq_ignore_ascii_case(id));
        policy
            .blocks
            .retain(|block| block.id.as_ref().is_some_and(is_wanted));
    }
    Ok(())
}

impl Report {
    fn new(judged: Judged, policy: &Policy, change: &Change) -> Self {
        let thresholds = policy.thresholds();
        let rules: Vec<Finding> = judged
            .judgments
            .iter()
            .flat_map(|judgment| judgment.findings(&thresholds))
            .collect();
        let count = |outcome: Outcome| {
            let count = rules.iter().filter(|rule| rule.outcome == outcome).count();
            (outcome.to_string().to_lowercase(), count)
        };
        let needed_jev = rules
            .iter()
            .any(|rule| rule.reason == Some(Reason::JevFailure));
        let ignored = change.patches.iter().filter(|patch| patch.is_left_out());
        Self {
            version: 1,
            outcome: rules
                .iter()
                .map(|rule| rule.outcome)
                .max()
                .unwrap_or(Outcome::Skipped),
            counts: OUTCOMES.map(count).into(),
            ignored: ignored.map(|patch| patch.file.path.clone()).collect(),
            model: judged.model,
            error: judged.error.filter(|_| needed_jev),
            rules,
        }
    }

    /// Such as "2 pass, 1 fail".
    pub fn tally(&self) -> String {
        let words = OUTCOMES.map(|outcome| outcome.to_string().to_lowercase());
        let seen = words.iter().filter(|word| self.counts[*word] > 0);
        let mut parts: Vec<String> = seen
            .map(|word| format!("{} {word}", self.counts[word]))
            .collect();
        if !self.ignored.is_empty() {
            parts.push(format!(
                "{} not read",
                text::count(self.ignored.len(), "ignored file")
            ));
        }
        parts.join(", ")
    }
}
