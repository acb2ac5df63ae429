//! From Jev's raw answers and thresholds to outcomes.
//!
//! A [`Judgment`] holds no outcome, so replay can try it under other thresholds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::RULES_PATH;
use super::rule::Rule;
use crate::events::TextRef;
pub use crate::events::rules::{
    Cutoffs, Gap, Judgment, Outcome, Reason, Severity, SliceAnswer, Thresholds,
};
use crate::events::rules::{RuleJudged, RulesJudged};
use crate::privacy::Redacted;
use crate::repo_path::RepoPath;
use crate::text;

/// How much of a rule's text a finding shows.
const SUMMARY_CHARS: usize = 160;

impl Reason {
    pub fn outcome(self) -> Outcome {
        match self {
            Self::NoAttributedPatch | Self::NoScopeMatch | Self::NoTask => Outcome::Skipped,
            _ => Outcome::Unavailable,
        }
    }
}

impl Thresholds {
    pub const NAMES: [&str; 3] = ["rules.error.warn", "rules.error.fail", "rules.warning.warn"];

    /// Sets one of [`Self::NAMES`]. The error says what would be valid.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let place = Self::NAMES.iter().position(|known| *known == name);
        let place = place.ok_or_else(|| format!("one of {}", Self::NAMES.join(", ")))?;
        let p = value.parse().ok().filter(|p| (0.0..=1.0).contains(p));
        let thresholds = [
            &mut self.error_warn,
            &mut self.error_fail,
            &mut self.warning_warn,
        ];
        *thresholds[place] = p.ok_or("a number from 0 to 1")?;
        Ok(())
    }
}

impl Cutoffs {
    fn outcome(self, p: f64) -> Outcome {
        if self.fail.is_some_and(|fail| p >= fail) {
            Outcome::Fail
        } else if p >= self.warn {
            Outcome::Warn
        } else {
            Outcome::Pass
        }
    }
}

/// One outcome of one rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub id: Option<String>,
    pub outcome: Outcome,
    pub p: Option<f64>,
    /// The files that were judged, that break the rule (likeliest first) or that went unread.
    pub paths: Vec<RepoPath>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// What the rule says, or why it is unavailable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Finding {
    /// The rule's id, or the rules file's path when the fault is the file's.
    pub fn name(&self) -> &str {
        self.id.as_deref().unwrap_or(RULES_PATH)
    }

    /// The first `limit` paths, and how many more there are.
    pub fn files(&self, limit: usize) -> String {
        text::some_of(&self.paths, limit)
    }

    pub fn failed(&self) -> bool {
        self.outcome == Outcome::Fail
    }

    /// Whether it is unchecked only because no model answered.
    pub fn wants_a_model(&self) -> bool {
        self.outcome == Outcome::Unavailable && self.reason == Some(Reason::JevFailure)
    }

    pub fn unavailable(&self) -> bool {
        self.outcome == Outcome::Unavailable
    }

    /// Whether it is anything but PASS or SKIPPED.
    pub fn is_concern(&self) -> bool {
        self.outcome > Outcome::Pass
    }
}

impl Judgment {
    /// A judgment of `rule` with nothing in it yet.
    pub fn of(rule: &Rule) -> Self {
        let summary = Redacted::new(&rule.text).one_line().shorten(SUMMARY_CHARS);
        Self {
            id: Some(rule.id.clone()),
            severity: Some(rule.severity),
            fixed_cutoffs: rule.fixed_cutoffs,
            summary: Some(summary),
            ..Self::default()
        }
    }

    pub fn cutoffs(&self, thresholds: &Thresholds) -> Cutoffs {
        self.fixed_cutoffs.unwrap_or(match self.severity {
            Some(Severity::Warning) => Cutoffs {
                warn: thresholds.warning_warn,
                fail: None,
            },
            Some(Severity::Error) | None => Cutoffs {
                warn: thresholds.error_warn,
                fail: Some(thresholds.error_fail),
            },
        })
    }

    /// Every file that the rule applied to, judged or not.
    pub fn paths(&self) -> Vec<RepoPath> {
        let answered = self.answers.iter().flat_map(|answer| &answer.paths);
        let unread = self.gap.iter().flat_map(|gap| &gap.paths);
        let mut paths: Vec<RepoPath> = answered.chain(unread).cloned().collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// One finding, or two, worst first, when some files break the rule and others went unread.
    pub fn findings(&self, thresholds: &Thresholds) -> Vec<Finding> {
        let answered = self.answered(self.cutoffs(thresholds));
        let mut findings = match (&self.gap, answered) {
            (None, Some(answered)) => vec![answered],
            (Some(gap), Some(answered)) if answered.outcome != Outcome::Pass => {
                vec![answered, self.unanswered(gap)]
            }
            (Some(gap), _) => vec![self.unanswered(gap)],
            (None, None) => vec![self.unanswered(&Gap::new(Reason::JevFailure, Vec::new()))],
        };
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.outcome));
        findings
    }

    fn answered(&self, cutoffs: Cutoffs) -> Option<Finding> {
        let p = self
            .answers
            .iter()
            .map(|answer| answer.p)
            .reduce(f64::max)?;
        let outcome = cutoffs.outcome(p);
        Some(Finding {
            id: self.id.clone(),
            outcome,
            p: Some(p),
            paths: match outcome {
                Outcome::Pass => self.paths(),
                _ => self.culprits(cutoffs),
            },
            reason: None,
            severity: self.severity,
            text: self.summary.clone().map(String::from),
        })
    }

    fn unanswered(&self, gap: &Gap) -> Finding {
        Finding {
            id: self.id.clone(),
            outcome: gap.reason.outcome(),
            p: None,
            paths: gap.paths.clone(),
            reason: Some(gap.reason),
            severity: self.severity,
            text: gap.detail.clone().map(String::from),
        }
    }

    fn culprits(&self, cutoffs: Cutoffs) -> Vec<RepoPath> {
        let mut likelihood: BTreeMap<&RepoPath, f64> = BTreeMap::new();
        for answer in self
            .answers
            .iter()
            .filter(|answer| answer.p >= cutoffs.warn)
        {
            // A file that got no answer of its own is as suspect as its slice.
            let p_of = |path| answer.by_file.get(path).copied().unwrap_or(answer.p);
            // When no file stands out, the violation lies in their combination.
            let stands_out = answer.paths.iter().any(|path| p_of(path) >= cutoffs.warn);
            for path in &answer.paths {
                if !stands_out || p_of(path) >= cutoffs.warn {
                    let highest = likelihood.entry(path).or_default();
                    *highest = highest.max(p_of(path));
                }
            }
        }
        let mut culprits: Vec<_> = likelihood.into_iter().collect();
        culprits.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        culprits.into_iter().map(|(path, _)| path.clone()).collect()
    }
}

impl Gap {
    pub fn new(reason: Reason, paths: Vec<RepoPath>) -> Self {
        Self {
            reason,
            paths,
            detail: None,
        }
    }

    pub fn because(self, detail: impl Into<Redacted>) -> Self {
        Self {
            detail: Some(detail.into()),
            ..self
        }
    }
}

impl RuleJudged {
    pub fn new(judgment: Judgment, source: Option<TextRef>, thresholds: &Thresholds) -> Self {
        Self {
            outcome: judgment.findings(thresholds)[0].outcome,
            judgment,
            source,
        }
    }
}

impl RulesJudged {
    /// Whether it is a turn's first judgment, and not a second look at an earlier one.
    pub fn is_first(&self) -> bool {
        self.recheck.as_ref().is_none_or(|it| it.was_awaited)
    }

    pub fn findings(&self) -> Vec<Finding> {
        let findings = |rule: &RuleJudged| rule.judgment.findings(&self.thresholds);
        self.rules.iter().flat_map(findings).collect()
    }
}

#[cfg(test)]
mod tests;
