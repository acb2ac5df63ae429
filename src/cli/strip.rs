//! `strip` and `strip --undo`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use serde::Serialize;

use super::base::BaseArgs;
use super::context::{Context, confirm, print};
use super::decide::Shown;
use super::progress::with_progress;
use crate::actions::places;
use crate::actions::strip::{self, Edit, Plan, Skipped};
use crate::display::{self, BOLD, DIM, YELLOW, paint};
use crate::events::Trigger;
use crate::judge::{self, Options};
use crate::projections::Verdict;
use crate::projections::verdict::Debris;
use crate::repo_path::RepoPath;
use crate::store::Store;
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    /// Only the debris of these files; all of the verdict's by default
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only the item at this line; may be repeated
    #[arg(long, value_name = "FILE:LINE", value_parser = parse_place)]
    only: Vec<(PathBuf, u32)>,
    #[command(flatten)]
    base: BaseArgs,
    #[command(flatten)]
    shown: Shown,
    /// Show the diff and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Put back what the last strip removed
    #[arg(long, conflicts_with_all = ["files", "only", "base", "verdict", "dry_run"])]
    undo: bool,
}

fn parse_place(place: &str) -> Result<(PathBuf, u32), &'static str> {
    let parsed = place
        .rsplit_once(':')
        .and_then(|(file, line)| Some((file.into(), line.parse().ok()?)));
    parsed.ok_or("give a file and a line number, such as src/app.ts:12")
}

#[derive(Default, Serialize)]
struct Report {
    dry_run: bool,
    /// In a dry run, what would be removed.
    removed: Vec<Debris>,
    skipped: Vec<Skipped>,
    /// The outcome in one line.
    message: String,
    /// The headline of the verdict after the strip, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    headline: Option<String>,
}

impl Report {
    fn saying(message: &str) -> Self {
        Self {
            message: message.into(),
            ..Self::default()
        }
    }

    fn text(&self) -> String {
        let skipped = self.skipped.iter().map(|Skipped { item, reason }| {
            let line = format!("skipped {}:{}: {reason}", item.file, item.line);
            paint(YELLOW, text::one_line(&line))
        });
        let mut lines: Vec<String> = skipped.collect();
        lines.push(format!("jev-lens: {}", text::one_line(&self.message)));
        lines.extend(
            self.headline
                .iter()
                .map(|now| format!("Now: {}", text::one_line(now))),
        );
        if !self.dry_run && !self.removed.is_empty() {
            lines.push(paint(DIM, "`jev-lens strip --undo` puts it back."));
        }
        lines.join("\n")
    }
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let store = context.active_store()?;
    if args.undo {
        return undo(&store, context);
    }
    let mut report = strip(args, &store, context)?;
    report.dry_run = args.dry_run;
    context.report(&report, || report.text())?;
    Ok(ExitCode::SUCCESS)
}

fn strip(args: &Args, store: &Store, context: &Context) -> Result<Report> {
    let Some(verdict) = verdict(args, store, context)? else {
        return Ok(Report::saying(
            "nothing is pending, so there is nothing to strip",
        ));
    };
    let plan = plan(args, &verdict, &store.root, &context.cwd)?;
    if plan.edits.is_empty() && plan.skipped.is_empty() {
        return Ok(Report::saying("no debris to strip"));
    }
    let removals = plan.removals();
    let needs_consent = !args.yes && !args.dry_run && !removals.is_empty();
    for diff in plan.edits.iter().map(show) {
        if !context.json {
            print(diff)?;
        } else if needs_consent {
            anstream::eprintln!("{diff}");
        }
    }
    let extent = strip::extent(&removals);
    if args.dry_run {
        return Ok(Report {
            removed: removals,
            skipped: plan.skipped,
            ..Report::saying(&format!("would strip {extent}"))
        });
    }
    if needs_consent && !confirm(&format!("Strip {extent}?"))? {
        return Ok(Report::saying("nothing was changed"));
    }

    let applied = plan.apply(store, &verdict, args.base.chosen(None).is_some())?;
    let mut report = Report::saying(&applied.to_string());
    if !applied.removed.is_empty() {
        let after = match args.base.chosen(None) {
            Some(_) => self::verdict(args, store, context),
            None => {
                with_progress(|progress| applied.judge_again(store, context.settings()?, progress))
                    .and_then(|()| store.pending_verdict())
            }
        };
        let after = after.with_context(|| format!("{applied}, but could not judge again"))?;
        report.headline = after.map(|verdict| verdict.headline);
    }
    (report.removed, report.skipped) = (applied.removed, applied.skipped);
    Ok(report)
}

/// The verdict to strip from. What is pending is judged first if it never was.
fn verdict(args: &Args, store: &Store, context: &Context) -> Result<Option<Verdict>> {
    let settings = context.settings()?;
    if let Some(base) = args.base.chosen(None) {
        // The reviewer has no part in finding debris, and is not free.
        let mut settings = settings.clone();
        settings.reviewer.choice = None;
        return with_progress(|progress| judge::judge_against(store, &settings, base, progress));
    }
    if let Some(verdict) = args.shown.pending(store)? {
        return Ok(Some(verdict));
    }
    let options = Options::at_once(Trigger::Manual);
    with_progress(|progress| judge::judge_pending(store, settings, &options, progress))?;
    store.pending_verdict()
}

fn plan(args: &Args, verdict: &Verdict, root: &Path, cwd: &Path) -> Result<Plan> {
    let path_of = |name: &PathBuf| Ok(&places::find_row(verdict, root, cwd, name)?.path);
    let whole: HashSet<&RepoPath> = args.files.iter().map(path_of).collect::<Result<_>>()?;
    let mut named: HashSet<(&RepoPath, u32)> = HashSet::new();
    for (name, line) in &args.only {
        let path = path_of(name)?;
        let is_there =
            |item: &&Debris| item.file == *path && (item.line..=item.end_line).contains(line);
        let Some(item) = verdict.debris.iter().find(is_there) else {
            bail!(
                "the verdict lists no debris at {path}:{line}; `jev-lens strip --dry-run` shows what it lists"
            );
        };
        named.insert((path, item.line));
    }
    let in_part: HashSet<&RepoPath> = named.iter().map(|(path, _)| *path).collect();
    let everything = whole.is_empty() && named.is_empty();
    let (chosen, mut others): (Vec<Debris>, Vec<Debris>) =
        verdict.debris.iter().cloned().partition(|item| {
            everything || whole.contains(&item.file) || named.contains(&(&item.file, item.line))
        });
    // Passing over a whole file says nothing about its items.
    others.retain(|item| in_part.contains(&item.file));
    Ok(Plan::new(root, chosen, others))
}

fn show(edit: &Edit) -> String {
    let mut lines = vec![paint(BOLD, &edit.path)];
    lines.extend(display::patch(&edit.diff()));
    lines.join("\n") + "\n"
}

fn undo(store: &Store, context: &Context) -> Result<ExitCode> {
    let undone = strip::undo(store)?;
    with_progress(|progress| undone.judge_again(store, context.settings()?, progress))
        .with_context(|| format!("{undone}, but could not judge again"))?;
    let is_complete = undone.refused.is_empty() && !undone.restored.is_empty();
    if is_complete || context.json {
        context.report(&undone, || format!("jev-lens: {undone}"))?;
    }
    if !is_complete {
        bail!("{undone}");
    }
    Ok(ExitCode::SUCCESS)
}
