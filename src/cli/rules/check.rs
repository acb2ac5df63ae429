//! `rules check`.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};

use super::{annotations, read_policy};
use crate::change::Patch;
use crate::change::diff_reader::{self, MAX_DIFF_BYTES};
use crate::cli::context::{Context, print};
use crate::cli::progress::with_progress;
use crate::display::{BOLD, DIM, GREEN, RED, YELLOW, pad, paint};
use crate::judge::rules::check::{self, Report};
use crate::judge::rules::source::{Input, Source};
use crate::rules::judging::Change;
use crate::rules::outcome::Outcome;
use crate::settings::Settings;
use crate::{git, text};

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

pub fn run(args: &Args, context: &Context, root: &Path) -> Result<ExitCode> {
    let settings = context.settings()?;
    let input = read_input(args, context, settings)?;
    let mut policy = match input.policy {
        Some(policy) if args.rules.is_none() => policy,
        _ => read_policy(args.rules.as_deref(), context, root)?,
    };
    check::select(&mut policy, &args.rule)?;
    let task = args.task.clone().or(input.task);
    let change = Change::new(task.map(Into::into), input.patches);
    let origin = (root, input.base.as_ref());
    let report = with_progress(|it| check::run(settings, origin, &policy, &change, it))?;
    let printed = match args.format {
        _ if context.json => print(serde_json::to_string_pretty(&report)?),
        Format::Json => print(serde_json::to_string_pretty(&report)?),
        Format::Github => print(annotations::render(&report, &change)),
        Format::Text => print(describe(&report)),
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
            let patches = read_diff(path, &context.cwd)?;
            match git::discover(&context.cwd) {
                Some(_) => source()?.diff(patches),
                None => Ok(Input {
                    patches,
                    ..Input::default()
                }),
            }
        }
        (None, Some(range)) => source()?.range(range),
        (None, None) => source()?.staged(),
    }
}

/// The files of the diff at `path`, or on standard input if that is `-`.
pub fn read_diff(path: &Path, cwd: &Path) -> Result<Vec<Patch>> {
    let cannot_read = || format!("cannot read the diff {}", path.display());
    let source: Box<dyn Read> = if path != Path::new("-") {
        Box::new(File::open(cwd.join(path)).with_context(cannot_read)?)
    } else if io::stdin().is_terminal() {
        bail!("`--diff -` reads a pipe, as in `git diff | jev-lens rules check --diff -`");
    } else {
        Box::new(io::stdin())
    };
    let mut diff = Vec::new();
    let mut source = source.take(MAX_DIFF_BYTES as u64 + 1);
    source.read_to_end(&mut diff).with_context(cannot_read)?;
    Ok(diff_reader::read(&diff)?)
}

fn describe(report: &Report) -> String {
    let id_width = report
        .rules
        .iter()
        .map(|rule| rule.name().len())
        .max()
        .unwrap_or(0);
    let widths = report
        .rules
        .iter()
        .map(|rule| rule.outcome.to_string().len());
    let outcome_width = widths.max().unwrap_or(0);
    let mut lines = Vec::new();
    let mut told = Vec::new();
    for rule in &report.rules {
        let severity = rule.severity.map(|severity| severity.to_string());
        let detail = match (rule.p, rule.reason) {
            (Some(p), _) => format!("{}  {}", text::probability(p), rule.files(MAX_FILES_NAMED)),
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
        report
            .error
            .iter()
            .map(|error| paint(YELLOW, text::one_line(error))),
    );
    lines.push(format!(
        "{}: {}",
        paint(style(report.outcome).bold(), report.outcome),
        report.tally()
    ));
    lines.join("\n")
}

fn style(outcome: Outcome) -> anstyle::Style {
    match outcome {
        Outcome::Fail => RED,
        Outcome::Warn | Outcome::Unavailable => YELLOW,
        Outcome::Pass => GREEN,
        Outcome::Skipped => DIM,
    }
}
