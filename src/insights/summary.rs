//! The history in numbers. It holds no prompt, path or code, so it can be shared.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde::Serialize;

use super::calibration::{Calibration, Evidence};
use super::findings::Findings;
use super::replay::{rule_judgments, run_in};
use super::{Coverage, Scope, Share, name_of};
use crate::ask;
use crate::events::feedback::{Label, Subject};
use crate::events::rules::RulesJudged;
use crate::events::strip::Choice;
use crate::events::{Asked, Backend, Event, Level, Policy, Record, Run, Time};
use crate::repo_path::RepoPath;
use crate::rules::outcome::{Outcome, Reason};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

#[derive(Serialize)]
pub struct Summary {
    pub version: u32,
    #[serde(flatten)]
    pub coverage: Coverage,
    #[serde(flatten)]
    pub totals: Totals,
    pub calibration: Calibration,
}

#[derive(Default, Serialize)]
pub struct Totals {
    pub verdicts: usize,
    pub levels: Levels,
    /// Verdicts that the local judge gave.
    pub local_verdicts: usize,
    /// Judge runs that gave no new verdict, by reason.
    pub quiet: BTreeMap<String, usize>,
    /// By date in UTC.
    pub days: BTreeMap<String, Levels>,
    pub lines: Lines,
    pub debris: Debris,
    pub findings: Labelled,
    pub labels: BTreeMap<&'static str, usize>,
    pub rules: BTreeMap<String, Rule>,
    pub gate: BTreeMap<String, usize>,
    pub stop: BTreeMap<String, usize>,
    pub usage: Usage,
    pub usage_by_lane: BTreeMap<String, Usage>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Levels {
    pub ok: usize,
    pub unsure: usize,
    pub look: usize,
}

/// Added and removed lines of pending work, each counted in the first verdict that held it.
#[derive(Default, Serialize)]
pub struct Lines {
    pub judged: usize,
    /// In files that a model read and did not flag.
    pub passed: usize,
    /// In green verdicts.
    pub no_look: usize,
}

#[derive(Default, Serialize)]
pub struct Debris {
    /// Stripped and not put back.
    pub removed: usize,
    pub lines_removed: usize,
    pub deselected: usize,
    pub undone: usize,
}

/// The reviewer's findings.
#[derive(Default, Serialize)]
pub struct Labelled {
    pub count: usize,
    /// Of those with a label, the ones that were right.
    pub precision: Share,
}

#[derive(Default, Serialize)]
pub struct Rule {
    pub pass: usize,
    pub warn: usize,
    pub fail: usize,
    pub unavailable: usize,
    pub skipped: usize,
    /// Why it was unavailable or skipped.
    pub reasons: BTreeMap<String, usize>,
    /// FAILs without a label.
    pub unanswered: usize,
    /// Of its labelled FAILs, those that were right.
    pub precision: Share,
}

#[derive(Default, Serialize)]
pub struct Usage {
    #[serde(flatten)]
    pub spent: ask::Usage,
    pub failed: usize,
    pub median_ms: Option<u64>,
    pub p95_ms: Option<u64>,
    #[serde(skip)]
    latencies: Vec<u64>,
}

/// The content id and the changed lines of each file in the last verdict.
type Pending = HashMap<RepoPath, (String, usize)>;

/// `policy` holds the settings now in force, for calibration to advise on.
pub fn summarise(scope: &Scope, policy: &Policy) -> Result<Summary> {
    let (mut coverage, mut totals) = (Coverage::default(), Totals::default());
    let mut evidence = Evidence::default();
    for repo in &scope.repos {
        let (mut findings, mut pending) = (Findings::default(), Pending::new());
        coverage.read(repo, scope.since, |record| {
            findings.apply(&record);
            // A verdict counts once, as the reviewer left it.
            let run =
                run_in(&record.event, &findings.fold).filter(|it| !it.judge.awaits_reviewer());
            if record.ts >= scope.since {
                totals.add(&record, run, &pending);
            }
            follow_pending(&mut pending, &record.event, run);
        })?;
        totals.add_findings(&findings, scope.since);
        findings.add_to(&mut evidence, scope.since);
    }
    totals.usage.finish();
    totals.usage_by_lane.values_mut().for_each(Usage::finish);
    Ok(Summary {
        version: 1,
        coverage,
        totals,
        calibration: evidence.calibrate(policy),
    })
}

fn follow_pending(pending: &mut Pending, event: &Event, run: Option<&Run>) {
    match event {
        Event::Judged(_) | Event::Revised(_) if run.is_some() => {
            pending.clear();
            for file in run.iter().flat_map(|run| &run.files) {
                let seen = (file.blob.clone(), file.added + file.removed);
                pending.insert(file.path.clone(), seen);
            }
        }
        Event::Reviewed(review) => match &review.files {
            Some(files) => pending.retain(|path, _| !files.contains(path)),
            None => pending.clear(),
        },
        Event::Tracked(tracked) => {
            for path in &tracked.cleared {
                pending.remove(path);
            }
        }
        _ => {}
    }
}

impl Totals {
    /// The `count` days that end with the latest verdict's, empty ones included.
    pub fn last_days(&self, count: i64) -> Vec<(String, Levels)> {
        let last = self.days.keys().next_back();
        let noon = last.and_then(|day| format!("{day}T12:00Z").parse::<jiff::Timestamp>().ok());
        let Some(noon) = noon else {
            return Vec::new();
        };
        let dates = (0..count).rev();
        dates
            .map(|ago| Time(noon.as_millisecond() - ago * DAY_MS).date())
            .map(|day| {
                (
                    day.clone(),
                    self.days.get(&day).copied().unwrap_or_default(),
                )
            })
            .collect()
    }

    fn add(&mut self, record: &Record, run: Option<&Run>, pending: &Pending) {
        if let Some(run) = run {
            self.add_run(run, record, pending);
        }
        let turns = rule_judgments(&record.event).iter();
        for judged in turns.filter(|judged| judged.is_first()) {
            self.add_rules(judged);
        }
        let count = |counts: &mut BTreeMap<String, usize>, name| {
            *counts.entry(name).or_default() += 1;
        };
        match &record.event {
            Event::Skipped(skipped) => count(&mut self.quiet, name_of(skipped.why)),
            Event::GateDecided(decided) => count(&mut self.gate, name_of(decided.decision)),
            Event::StopChecked(checked) => count(&mut self.stop, name_of(checked.decision)),
            Event::Asked(asked) => {
                self.usage.add(asked);
                let lane = self.usage_by_lane.entry(asked.lane.clone());
                lane.or_default().add(asked);
            }
            _ => {}
        }
    }

    fn add_run(&mut self, run: &Run, record: &Record, pending: &Pending) {
        let level = run.outcome.level;
        self.verdicts += 1;
        self.local_verdicts += usize::from(run.judge.backend == Backend::Local);
        self.levels.add(level);
        self.days.entry(record.ts.date()).or_default().add(level);
        // A one-off comparison shows lines that other verdicts have counted.
        for file in run
            .files
            .iter()
            .filter(|_| matches!(record.event, Event::Judged(_) | Event::Revised(_)))
        {
            let new = match pending.get(&file.path) {
                Some((blob, _)) if *blob == file.blob => 0,
                Some((_, counted)) => (file.added + file.removed).saturating_sub(*counted),
                None => file.added + file.removed,
            };
            let passed = file.by_models().is_some()
                && run.outcome.flagged.binary_search(&file.path).is_err();
            self.lines.judged += new;
            self.lines.passed += if passed { new } else { 0 };
            self.lines.no_look += if level == Level::Ok { new } else { 0 };
        }
    }

    fn add_rules(&mut self, judged: &RulesJudged) {
        for judgment in judged.rules.iter().map(|rule| &rule.judgment) {
            let worst = &judgment.findings(&judged.thresholds)[0];
            if worst.reason == Some(Reason::AwaitsReviewer) {
                continue;
            }
            let id = worst.id.as_deref().unwrap_or("(the rules file)");
            let rule = self.rules.entry(id.to_owned()).or_default();
            match worst.outcome {
                Outcome::Pass => rule.pass += 1,
                Outcome::Warn => rule.warn += 1,
                Outcome::Fail => rule.fail += 1,
                Outcome::Unavailable => rule.unavailable += 1,
                Outcome::Skipped => rule.skipped += 1,
            }
            if let Some(reason) = worst.reason {
                *rule.reasons.entry(reason.to_string()).or_default() += 1;
            }
        }
    }

    fn add_findings(&mut self, findings: &Findings, since: Time) {
        let found = findings.newest_first().into_iter();
        for finding in found.filter(|finding| finding.ts >= since) {
            let label = findings.label(&finding.subject);
            if let Some(label) = label {
                *self.labels.entry(label.name()).or_default() += 1;
            }
            if matches!(finding.subject, Subject::Finding { .. }) {
                self.findings.count += 1;
                self.findings.precision.of += usize::from(label.is_some());
                self.findings.precision.count += usize::from(label.is_some_and(Label::is_real));
            }
            if let Subject::Rule { id, .. } = &finding.subject
                && finding.wants_label
            {
                let rule = self.rules.entry(id.clone()).or_default();
                rule.unanswered += usize::from(label.is_none());
                rule.precision.of += usize::from(label.is_some());
                rule.precision.count += usize::from(label.is_some_and(Label::is_real));
            }
        }
        for stripped in findings.strip_items().filter(|item| item.ts >= since) {
            let (item, debris) = (&stripped.item, &mut self.debris);
            match item.choice {
                Choice::Removed if stripped.undone => debris.undone += 1,
                Choice::Removed => {
                    debris.removed += 1;
                    debris.lines_removed += (item.line..=item.end_line).count();
                }
                Choice::Deselected => debris.deselected += 1,
                Choice::Skipped => {}
            }
        }
    }
}

impl Levels {
    pub fn total(self) -> usize {
        self.ok + self.unsure + self.look
    }

    pub fn each(self) -> [(Level, usize); 3] {
        [
            (Level::Ok, self.ok),
            (Level::Unsure, self.unsure),
            (Level::Look, self.look),
        ]
    }

    fn add(&mut self, level: Level) {
        match level {
            Level::Ok => self.ok += 1,
            Level::Unsure => self.unsure += 1,
            Level::Look => self.look += 1,
        }
    }
}

impl Usage {
    fn add(&mut self, asked: &Asked) {
        self.spent.count(asked, 0);
        match asked.error {
            Some(_) => self.failed += 1,
            None => self.latencies.push(asked.latency_ms),
        }
    }

    fn finish(&mut self) {
        self.latencies.sort_unstable();
        let percentile = |percent: usize| {
            let rank = (self.latencies.len() * percent).div_ceil(100);
            Some(self.latencies[rank.checked_sub(1)?])
        };
        (self.median_ms, self.p95_ms) = (percentile(50), percentile(95));
    }
}
