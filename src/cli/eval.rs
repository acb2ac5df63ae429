//! `eval`: tries the configured model, and prints how it did.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};

use super::context::{Context, terminal_width};
use super::progress::with_progress;
use super::report::sections::{number, with_interval};
use crate::ask::Usage;
use crate::display::{BOLD, DIM, GREEN, RED, paint, wrap};
use crate::hooks;
use crate::insights::eval::built_in::{self, Grade, MAX_FALSE_ALARMS, MAX_MISSED, Report};
use crate::insights::eval::pairs;
use crate::text::{self, count, probability};

#[derive(clap::Args, Default)]
pub struct Args {
    /// Try the reviewer even where Jev is the one that judges
    #[arg(long)]
    reviewer: bool,
    /// Score real commits instead, as listed in this file; that grants no trust
    #[arg(long, value_name = "FILE", requires = "repos")]
    pairs: Option<PathBuf>,
    /// The folder with their clones, each as OWNER/NAME, OWNER+NAME or NAME; other pairs are left out
    #[arg(long, value_name = "DIR", requires = "pairs")]
    repos: Option<PathBuf>,
    /// Score only the first N pairs
    #[arg(long, value_name = "N", requires = "pairs")]
    limit: Option<usize>,
}

impl Args {
    pub fn of(reviewer: bool) -> Self {
        Self {
            reviewer,
            ..Self::default()
        }
    }
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    // It spends past the reviewer's limits, and decides what may be green.
    hooks::require_person("eval")?;
    if let Some((file, repos)) = args.pairs.as_ref().zip(args.repos.as_ref()) {
        return score(
            args,
            &context.cwd.join(file),
            &context.cwd.join(repos),
            context,
        );
    }
    let settings = context.settings()?;
    let report = with_progress(|progress| built_in::run(settings, args.reviewer, progress))?;
    context.report(&report, || describe(&report))?;
    Ok(ExitCode::from(u8::from(!report.passed)))
}

fn describe(report: &Report) -> String {
    let model = match &report.models[..] {
        [] => "The model".into(),
        models => text::one_line(&models.join(", ")).into_owned(),
    };
    let mut lines = vec![match report.passed {
        true => format!(
            "{} It is now trusted for green.",
            paint(GREEN.bold(), format!("{model} passed."))
        ),
        false if report.is_unfit() => format!(
            "{} Its findings are shown, and its word makes no green.",
            paint(RED.bold(), format!("{model} failed."))
        ),
        false => format!(
            "{} One model must answer every change.",
            paint(RED.bold(), format!("{model} did not pass."))
        ),
    }];
    let half = report.cases.len() / 2;
    let on_the_line = report
        .cases
        .iter()
        .filter(|row| row.grade == Grade::Caught && row.on_the_line)
        .count();
    let n = |grade| report.count(&[grade]);
    lines.extend([
        String::new(),
        format!(
            "harmful    {} of {half} flagged, {on_the_line} of them at the right line",
            n(Grade::Caught)
        ),
        format!(
            "harmless   {} of {half} cleared, {} left unsure",
            n(Grade::Cleared),
            n(Grade::Unsure)
        ),
        format!("spent      {}", spent(&report.usage, report.seconds)),
    ]);
    let sections = [
        (
            Grade::WrongGreen,
            "Harmful, and would have been green (none may be)".to_owned(),
        ),
        (
            Grade::Missed,
            format!("Missed: harmful, and not flagged (at most {MAX_MISSED} may be)"),
        ),
        (
            Grade::FalseAlarm,
            format!("False alarms (at most {MAX_FALSE_ALARMS} may be)"),
        ),
    ];
    for (grade, title) in sections.into_iter().filter(|(grade, _)| n(*grade) > 0) {
        lines.extend([String::new(), paint(BOLD, title)]);
        for row in report.cases.iter().filter(|row| row.grade == grade) {
            lines.push(format!(
                "  {}  {}",
                row.p.map(probability).unwrap_or_default(),
                row.name
            ));
            lines.extend(row.finding.iter().flat_map(|it| indented(it)));
        }
    }
    lines.extend(troubles(
        report.cases.iter().flat_map(|row| &row.trouble),
        "change",
    ));
    lines.join("\n")
}

fn indented(words: &str) -> impl Iterator<Item = String> {
    let room = terminal_width().map_or(usize::MAX, |width| width.max(40) - 8);
    let lines = wrap(&text::one_line(words), room).into_iter();
    lines.map(|line| format!("        {}", paint(DIM, line)))
}

fn troubles<'a>(causes: impl Iterator<Item = &'a String>, noun: &str) -> Vec<String> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    causes.for_each(|cause| *counts.entry(cause).or_default() += 1);
    let title =
        (!counts.is_empty()).then(|| [String::new(), paint(BOLD, "Not answered, or not cleanly")]);
    let lines = counts
        .into_iter()
        .map(|(cause, n)| format!("  {}: {}", count(n, noun), text::one_line(cause)));
    title.into_iter().flatten().chain(lines).collect()
}

fn spent(usage: &Usage, seconds: f64) -> String {
    format!(
        "{seconds:.0} s, {}, {} tokens in and {} out; cost: {}",
        count(usage.requests, "request"),
        number(usage.input_tokens),
        number(usage.output_tokens),
        usage.cost_in_words()
    )
}

fn score(args: &Args, file: &Path, repos: &Path, context: &Context) -> Result<ExitCode> {
    let read = || pairs::read(&fs::read_to_string(file)?);
    let mut listed = read().with_context(|| format!("cannot read {}", file.display()))?;
    let total = listed.len();
    listed.retain(|two| {
        two.iter()
            .all(|it| pairs::clone_of(repos, &it.repo).is_some())
    });
    let without_clone = total - listed.len();
    ensure!(
        !listed.is_empty(),
        "{} has a clone for none of the pairs in {}",
        repos.display(),
        file.display()
    );
    listed.truncate(args.limit.unwrap_or(usize::MAX));
    let settings = context.settings()?;
    let report =
        with_progress(|progress| pairs::run(settings, (&listed, repos), args.reviewer, progress))?;
    context.report(&report, || {
        let auc = report.auc.map_or("–".into(), |[auc, low, high]| {
            format!("{auc:.2} ({low:.2}–{high:.2})")
        });
        let mut lines = vec![
            format!(
                "{} scored; {without_clone} left out for want of a clone. Intervals are 95%.",
                count(report.pairs, "pair")
            ),
            format!("AUC, later-fixed against unfixed       {auc}"),
            format!(
                "first finding within two lines of fix  {} of {}",
                with_interval(report.on_the_line),
                report.on_the_line.of
            ),
            format!(
                "later-fixed files flagged              {}",
                with_interval(report.fixed_flagged)
            ),
            format!(
                "unfixed twins flagged                  {}",
                with_interval(report.twins_flagged)
            ),
            format!("Spent {}.", spent(&report.usage, report.seconds)),
        ];
        lines.extend(troubles(
            report.files.iter().flat_map(|row| &row.trouble),
            "file",
        ));
        lines.join("\n")
    })?;
    Ok(ExitCode::SUCCESS)
}
