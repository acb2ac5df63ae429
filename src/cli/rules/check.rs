//! `rules check`: the repository's rules against one change, with no built-ins and no journal.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use serde::Serialize;

use super::input::{self, Input, Source};
use super::{annotations, read_policy};
use crate::cli::context::{Context, print};
use crate::cli::progress::with_progress;
use crate::display::{BOLD, DIM, GREEN, RED, YELLOW, pad, paint};
use crate::jev::{Client, Request};
use crate::repo_path::RepoPath;
use crate::rules::evidence::Change;
use crate::rules::judging::{self, Judged};
use crate::rules::outcome::{Finding, Outcome, Reason};
use crate::rules::policy::Policy;
use crate::settings::Settings;
use crate::{ask, git, text};

const MAX_FILES_NAMED: usize = 5;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true))]
pub struct Args {
    /// A unified diff, or - for standard input
    #[arg(long, value_name = "FILE", group = "change")]
    diff: Option<PathBuf>,
    /// The changes that are staged for a commit
    #[arg(long, group = "change")]
    staged: bool,
    /// What B changes since it left A, judged by the rules that A has
    #[arg(long, value_name = "A..B", group = "change")]
    range: Option<String>,
    /// What the change was meant to do [default: the subjects of a range's commits]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: Option<String>,
    /// Judge only this rule; may be repeated
    #[arg(long, value_name = "ID")]
    rule: Vec<String>,
    /// Take the rules from this file instead
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
}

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

pub fn run(args: &Args, context: &Context, root: &Path) -> Result<ExitCode> {
    let settings = context.settings()?;
    let Input {
        files,
        task,
        policy,
        is_kept_local,
    } = read_input(args, context, settings)?;
    let mut policy = match policy {
        Some(policy) if args.rules.is_none() => policy,
        _ => read_policy(args.rules.as_deref(), context, root)?,
    };
    select(&mut policy, &args.rule)?;
    let change = Change::new(args.task.as_deref().or(task.as_deref()), files);
    let endpoint = match is_kept_local {
        true => Err(crate::ask::ban::kept_local_by_repo()),
        false => ask::endpoint(settings, root),
    };
    let judged = match endpoint {
        Ok(endpoint) => ask(
            &Client::new(endpoint, settings.limits())?,
            &policy,
            &change,
            settings,
        ),
        Err(why) => Judged {
            error: Some(why),
            ..judging::judge(policy.entries(&change), settings.max_chars, None)
        },
    };

    let report = Report::new(judged, &policy, &change);
    let printed = match args.format {
        _ if context.json => print(serde_json::to_string_pretty(&report)?),
        Format::Json => print(serde_json::to_string_pretty(&report)?),
        Format::Github => print(annotations::render(&report, &change)),
        Format::Text => print(report.text()),
    };
    // A reader that left early must not turn a FAIL into success.
    match report.outcome {
        Outcome::Fail => Ok(ExitCode::from(1)),
        Outcome::Unavailable => Ok(ExitCode::from(2)),
        _ => printed.map(|()| ExitCode::SUCCESS),
    }
}

fn read_input(args: &Args, context: &Context, settings: &Settings) -> Result<Input> {
    let source = || Source::open(&context.root()?, &settings.ignore);
    match (&args.diff, &args.range) {
        (Some(path), _) => {
            let files = input::read_diff(path, &context.cwd)?;
            match git::discover(&context.cwd) {
                Some(_) => source()?.diff(files),
                None => Ok(Input {
                    files,
                    ..Input::default()
                }),
            }
        }
        (None, Some(range)) => source()?.range(range),
        (None, None) => source()?.staged(),
    }
}

fn select(policy: &mut Policy, wanted: &[String]) -> Result<()> {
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

fn ask(client: &Client, policy: &Policy, change: &Change, settings: &Settings) -> Judged {
    with_progress(|progress| {
        let mut ask = |requests: &[Request]| {
            let mut done = 0;
            progress("asking Jev", done, requests.len());
            client.ask_all(requests, |_, _| {
                done += 1;
                progress("asking Jev", done, requests.len());
            })
        };
        judging::judge(policy.entries(change), settings.max_chars, Some(&mut ask))
    })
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
        let ignored = change.files.iter().filter(|file| file.is_left_out());
        Self {
            version: 1,
            outcome: rules
                .iter()
                .map(|rule| rule.outcome)
                .max()
                .unwrap_or(Outcome::Skipped),
            counts: OUTCOMES.map(count).into(),
            ignored: ignored.map(|file| file.path().clone()).collect(),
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

    fn text(&self) -> String {
        let id_width = self
            .rules
            .iter()
            .map(|rule| rule.name().len())
            .max()
            .unwrap_or(0);
        let outcome_width = self.outcome_width();
        let mut lines = Vec::new();
        let mut told = Vec::new();
        for rule in &self.rules {
            let severity = rule.severity.map(|severity| severity.to_string());
            let detail = match (rule.p, rule.reason) {
                (Some(p), _) => format!("{p:.2}  {}", rule.files(MAX_FILES_NAMED)),
                (None, reason) => reason.map(|reason| reason.to_string()).unwrap_or_default(),
            };
            lines.push(format!(
                "{}  {}  {}  {detail}",
                paint(
                    style(rule.outcome),
                    pad(&rule.outcome.to_string(), outcome_width)
                ),
                paint(BOLD, pad(rule.name(), id_width)),
                pad(&severity.unwrap_or_default(), "warning".len()),
            ));
            let text = rule
                .text
                .as_ref()
                .filter(|text| rule.outcome != Outcome::Pass && !told.contains(text));
            if let Some(text) = text {
                lines.push(format!("{}  {text}", pad("", outcome_width)));
                told.push(text);
            }
        }
        lines.extend(
            self.error
                .iter()
                .map(|error| paint(YELLOW, text::one_line(error))),
        );
        lines.push(format!(
            "{}: {}",
            paint(style(self.outcome).bold(), self.outcome),
            self.tally()
        ));
        lines.join("\n")
    }

    fn outcome_width(&self) -> usize {
        let widths = self.rules.iter().map(|rule| rule.outcome.to_string().len());
        widths.max().unwrap_or(0)
    }
}

const OUTCOMES: [Outcome; 5] = [
    Outcome::Pass,
    Outcome::Warn,
    Outcome::Fail,
    Outcome::Skipped,
    Outcome::Unavailable,
];

fn style(outcome: Outcome) -> anstyle::Style {
    match outcome {
        Outcome::Fail => RED,
        Outcome::Warn | Outcome::Unavailable => YELLOW,
        Outcome::Pass => GREEN,
        Outcome::Skipped => DIM,
    }
}
