//! The fold that joins what was scored to what the person said of it.
//!
//! A *finding* is one file, debris candidate, rule or sentence of the reviewer's that a judge scored.
//! It was either *raised*
//! (flagged, listed, WARN or FAIL) or *passed*. It counts once, however many verdicts showed it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::calibration::{Evidence, Sample};
use super::replay::{rule_judgments, run_in, verdict_in};
use super::{Question, Version};
use crate::events::feedback::{Label, Subject};
use crate::events::reviewer::Words;
use crate::events::rules::RulesJudged;
use crate::events::strip::{Choice, Item, StripUndone, Stripped};
use crate::events::{Backend, Event, FileEvidence, Level, Policy, Record, Run, Seq, TextRef, Time};
use crate::git::Oid;
use crate::projections::Fold;
use crate::projections::verdict::{Texts, flagged_hunks, raises};
use crate::repo_path::RepoPath;
use crate::rules::outcome::{Outcome, Severity, Thresholds};
use crate::text;

const MAX_TEXT_CHARS: usize = 400;

#[derive(Clone, Debug)]
pub struct Finding {
    pub subject: Subject,
    /// The latest event that showed it.
    pub seq: Seq,
    pub ts: Time,
    /// For one of the reviewer's, where it last stood.
    pub line: Option<u32>,
    /// Absent for a file that was not read.
    pub p: Option<f64>,
    pub raised: bool,
    /// A label for it is asked for: it was raised, and is neither a WARN nor an unread file.
    pub wants_label: bool,
    /// Absent when no setting decided it, as with a risk signal or a built-in rule.
    question: Option<Question>,
    said: Said,
}

/// What a finding said, or where that is kept.
#[derive(Clone, Debug, Default)]
enum Said {
    #[default]
    Nothing,
    Text(String),
    Reviewers(TextRef),
    /// The lines of a file's candidate with this index.
    Debris(TextRef, usize),
}

impl Finding {
    /// Its subject, with its line if it has one.
    pub fn name(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        text::one_line(&format!("{}{line}", self.subject)).into()
    }

    /// As one line, unless it has expired.
    pub fn text(&self, texts: Texts<'_>) -> Option<String> {
        let text = match &self.said {
            Said::Nothing => return None,
            Said::Text(text) => text.clone(),
            Said::Reviewers(words) => Words::read(&texts(words)?)?.text.into(),
            Said::Debris(stored, index) => {
                let lines: Vec<Vec<String>> = serde_json::from_str(&texts(stored)?).ok()?;
                Vec::from_iter(lines.get(*index)?.iter().map(|line| line.trim())).join(" ")
            }
        };
        Some(text::one_line(&text::shorten(&text, MAX_TEXT_CHARS)).into())
    }
}

/// A verdict in which nothing but `green` stood between the change and a pass.
struct Whole {
    ts: Time,
    version: Version,
    p_ok: f64,
    was_green: bool,
    files: Vec<Subject>,
}

/// A listed piece of debris, and what a strip made of it.
pub struct StripItem {
    pub ts: Time,
    pub item: Item,
    pub undone: bool,
    pub version: Version,
}

/// Of one repository.
#[derive(Default)]
pub struct Findings {
    pub(super) fold: Fold,
    found: HashMap<(Subject, Version), Finding>,
    labels: HashMap<Subject, Label>,
    wholes: Vec<Whole>,
    strips: BTreeMap<Seq, Vec<StripItem>>,
    /// Who gave the pending verdict (`false`) and the last one-off (`true`).
    judges: HashMap<bool, Version>,
    latest_blobs: HashMap<RepoPath, String>,
    /// The ids of the reviewer's findings on each version of a file.
    findings_in: HashMap<Subject, Vec<String>>,
    /// Each rule that has been answered, with the tree that its change started from.
    answered_rules: HashSet<(String, Oid)>,
    rule_thresholds: Option<(Time, Thresholds)>,
}

impl Findings {
    pub fn apply(&mut self, record: &Record) {
        self.fold.apply(record);
        for judged in rule_judgments(&record.event) {
            self.on_rules(judged);
        }
        if let Some(run) = run_in(&record.event, &self.fold).cloned() {
            self.on_run(&record.event, &run);
        }
        match &record.event {
            Event::Stripped(strip) => self.on_strip(strip),
            Event::StripUndone(undone) => self.on_undo(undone),
            Event::Feedback(given) => drop(self.labels.insert(given.subject.clone(), given.label)),
            _ => {}
        }
    }

    pub fn label(&self, subject: &Subject) -> Option<Label> {
        self.labels.get(subject).copied()
    }

    /// A file without a label was a concern if one of its findings was, and not if none was.
    fn is_real(&self, subject: &Subject) -> Option<bool> {
        self.label(subject).map(Label::is_real).or_else(|| {
            let (Subject::File { path, .. }, ids) = (subject, self.findings_in.get(subject)?)
            else {
                return None;
            };
            let finding = |id: &String| Subject::Finding {
                path: path.clone(),
                id: id.clone(),
            };
            let labels: Vec<_> = ids.iter().map(|id| self.is_real(&finding(id))).collect();
            any_is_real(&labels).filter(|_| !ids.is_empty())
        })
    }

    /// Each subject as it was last judged, newest first.
    pub fn newest_first(&self) -> Vec<&Finding> {
        let mut found: Vec<&Finding> = self.found.values().collect();
        found.sort_by_key(|&finding| (Reverse(finding.seq), &finding.subject));
        let mut seen = HashSet::new();
        found.retain(|&finding| seen.insert(&finding.subject));
        found
    }

    /// Whether no later content of the subject's file has been judged.
    pub fn is_latest(&self, subject: &Subject) -> bool {
        match subject {
            Subject::Rule { .. } => true,
            Subject::Finding { path, id } => self.latest_blobs.get(path).is_some_and(|blob| {
                let file = Subject::File {
                    path: path.clone(),
                    blob: blob.clone(),
                };
                self.findings_in
                    .get(&file)
                    .is_some_and(|ids| ids.contains(id))
            }),
            Subject::File { path, blob } | Subject::Debris { path, blob, .. } => {
                self.latest_blobs.get(path) == Some(blob)
            }
        }
    }

    /// Whether the pending work still has a WARN or FAIL of the rule `id`.
    pub fn is_open_rule(&self, id: &str) -> bool {
        let concerns = self.fold.state.rules.concerns().iter();
        concerns
            .filter(|concern| concern.outcome != Outcome::Unavailable)
            .flat_map(|concern| &concern.rules)
            .any(|rule| rule.finding.id.as_deref() == Some(id))
    }

    pub fn strip_items(&self) -> impl Iterator<Item = &StripItem> {
        self.strips.values().flatten()
    }

    /// Adds all that was scored from `since` on.
    pub fn add_to(&self, evidence: &mut Evidence, since: Time) {
        let is_real = |subject| self.is_real(subject);
        for ((subject, version), finding) in &self.found {
            if let (Some(question), Some(score)) = (finding.question, finding.p)
                && finding.ts >= since
            {
                let sample = Sample {
                    score,
                    raised: finding.raised,
                    real: is_real(subject),
                };
                evidence.add(question, version, finding.ts, sample);
            }
        }
        for whole in self.wholes.iter().filter(|whole| whole.ts >= since) {
            let files: Vec<Option<bool>> = whole.files.iter().map(is_real).collect();
            let real = any_is_real(&files);
            let sample = Sample {
                score: whole.p_ok,
                raised: !whole.was_green,
                real,
            };
            evidence.add(Question::Green, &whole.version, whole.ts, sample);
        }
        for stripped in self.strip_items().filter(|item| item.ts >= since) {
            let strips = evidence.strips(&stripped.version);
            match stripped.item.choice {
                Choice::Deselected => strips.deselected += 1,
                _ if stripped.undone => strips.undone += 1,
                Choice::Removed | Choice::Skipped => strips.accepted += 1,
            }
        }
        if let Some((ts, thresholds)) = self.rule_thresholds {
            evidence.note_rule_thresholds(ts, thresholds);
        }
    }

    fn on_run(&mut self, event: &Event, run: &Run) {
        let jev = Version::of(run.judge.model.as_deref(), run.question_version);
        for file in run
            .files
            .iter()
            .filter(|file| !file.awaits_reviewer() || file.jev.is_some())
        {
            self.on_file(file, run, &jev);
        }
        let only_green_decides =
            run.judge.backend != Backend::Local && run.outcome.flagged.is_empty();
        if only_green_decides && !run.files.is_empty() {
            // The recorded `p_ok` is capped unless the verdict was green.
            let lenient = Policy {
                green: 0.0,
                ..run.policy
            };
            let look = verdict_in(event, &self.fold, lenient).map(|it| it.look);
            if let Some(look) = look.filter(|look| look.verdict == Level::Ok) {
                self.wholes.push(Whole {
                    ts: self.fold.state.ts,
                    version: jev.clone(),
                    p_ok: look.p_ok,
                    was_green: run.outcome.level == Level::Ok,
                    files: run.files.iter().map(file_subject).collect(),
                });
            }
        }
        self.judges.insert(matches!(event, Event::Compared(_)), jev);
    }

    fn on_file(&mut self, file: &FileEvidence, run: &Run, jev: &Version) {
        let version = |by_jev: bool| match by_jev {
            true => jev.clone(),
            false => Version::local(run.question_version),
        };
        self.latest_blobs
            .insert(file.path.clone(), file.blob.clone());
        let was_read = file.unread.is_none();
        let by_score = was_read && !file.signals.iter().any(|signal| signal.decisive);
        let answer = file.by_models();
        let p = answer.or(was_read.then_some(file.local));
        let raised = raises(file, &run.policy).is_some();
        let finding = Finding {
            // The label for one of the reviewer's findings speaks for its file.
            wants_label: raised && p.is_some() && file.findings().is_empty(),
            question: by_score.then_some(Question::File),
            said: if raised {
                Said::Text(why_flagged(file, &run.policy))
            } else {
                Said::Nothing
            },
            ..self.finding(file_subject(file), p, raised)
        };
        self.keep(finding, version(answer.is_some()));

        let ids = file.findings().iter().map(|it| it.words.hash.clone());
        self.findings_in.insert(file_subject(file), ids.collect());
        for found in file.findings() {
            let subject = Subject::Finding {
                path: file.path.clone(),
                id: found.words.hash.clone(),
            };
            let finding = Finding {
                line: found.line,
                said: Said::Reviewers(found.words.clone()),
                ..self.finding(subject, Some(found.p), true)
            };
            self.keep(finding, version(true));
        }

        for (index, candidate) in file.candidates.iter().enumerate() {
            let subject = Subject::Debris {
                path: file.path.clone(),
                blob: file.blob.clone(),
                line: candidate.line,
            };
            let p = candidate.jev.or(candidate.local);
            let listed = p.is_some_and(|p| p >= run.policy.debris_threshold);
            let finding = Finding {
                question: Some(Question::Debris),
                said: (file.candidate_lines.clone())
                    .map_or(Said::Nothing, |it| Said::Debris(it, index)),
                ..self.finding(subject, p, listed)
            };
            self.keep(finding, version(candidate.jev.is_some()));
        }
    }

    fn on_rules(&mut self, judged: &RulesJudged) {
        if judged.recheck.is_none() {
            self.rule_thresholds = Some((self.fold.state.ts, judged.thresholds));
        }
        let recheck = judged.recheck.as_ref();
        let began = recheck.map_or(&judged.before, |recheck| &recheck.since);
        for judgment in judged.rules.iter().map(|rule| &rule.judgment) {
            let mut rows = judgment.findings(&judged.thresholds).into_iter();
            let (Some(id), Some(row)) = (&judgment.id, rows.find(|row| row.p.is_some())) else {
                continue;
            };
            // A recheck is about a violation that is known already, unless Jev had failed on it.
            if !self.answered_rules.insert((id.clone(), began.clone())) && recheck.is_some() {
                continue;
            }
            let subject = Subject::Rule {
                id: id.clone(),
                before: judged.before.clone(),
                tree: judged.tree.clone(),
            };
            let question = match judgment.severity {
                Some(Severity::Warning) => Question::WarningRule,
                Some(Severity::Error) | None => Question::ErrorRule,
            };
            let finding = Finding {
                wants_label: row.failed(),
                said: row.text.clone().map_or(Said::Nothing, Said::Text),
                question: judgment.fixed_cutoffs.is_none().then_some(question),
                ..self.finding(subject, row.p, row.is_concern())
            };
            let version = Version::of(judged.model.as_deref(), judged.question_version);
            self.keep(finding, version);
        }
    }

    fn on_strip(&mut self, strip: &Stripped) {
        let judge = self.judges.get(&strip.one_off).cloned();
        let judge = judge.unwrap_or_else(|| Version::of(None, 0));
        let items = strip.items.iter().map(|item| StripItem {
            ts: self.fold.state.ts,
            item: item.clone(),
            undone: false,
            version: match item.judge {
                Backend::Jev | Backend::Reviewer => judge.clone(),
                Backend::Local => Version::local(judge.question_version),
            },
        });
        self.strips.insert(self.fold.state.seq, items.collect());
    }

    fn on_undo(&mut self, undone: &StripUndone) {
        for stripped in self.strips.get_mut(&undone.strip).into_iter().flatten() {
            let Item { file, choice, .. } = &stripped.item;
            stripped.undone |= *choice == Choice::Removed && undone.files.contains(file);
        }
    }

    fn finding(&self, subject: Subject, p: Option<f64>, raised: bool) -> Finding {
        Finding {
            subject,
            line: None,
            seq: self.fold.state.seq,
            ts: self.fold.state.ts,
            p,
            raised,
            wants_label: raised,
            question: None,
            said: Said::Nothing,
        }
    }

    fn keep(&mut self, finding: Finding, version: Version) {
        self.found
            .insert((finding.subject.clone(), version), finding);
    }
}

/// Its decisive signals, or else what kind of change a model took it for, and where.
fn why_flagged(file: &FileEvidence, policy: &Policy) -> String {
    let signals = file.signals.iter().filter(|signal| signal.decisive);
    let signals = Vec::from_iter(signals.map(|signal| &*signal.text));
    if !signals.is_empty() {
        return signals.join("; ");
    }
    let kind = file.jev.as_ref().and_then(|answer| answer.kind.as_ref());
    let kind = kind.map_or("worth a look".into(), |(kind, _)| kind.replace('_', " "));
    let hunks = file
        .hunks
        .iter()
        .zip(flagged_hunks(file, policy))
        .filter(|(_, flagged)| *flagged);
    let places = hunks.map(|(hunk, _)| match &hunk.symbol {
        Some(symbol) => format!("line {} in {}", hunk.line, &**symbol),
        None => format!("line {}", hunk.line),
    });
    match Vec::from_iter(places) {
        places if places.is_empty() => kind,
        places => format!("{kind} at {}", text::some_of(&places, 3)),
    }
}

fn any_is_real(labels: &[Option<bool>]) -> Option<bool> {
    match labels.contains(&Some(true)) {
        true => Some(true),
        false => (!labels.contains(&None)).then_some(false),
    }
}

fn file_subject(file: &FileEvidence) -> Subject {
    Subject::File {
        path: file.path.clone(),
        blob: file.blob.clone(),
    }
}
