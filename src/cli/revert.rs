//! `revert` and `revert --undo`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use serde::Serialize;

use super::context::{Context, confirm, print};
use super::decide::Shown;
use super::progress::with_progress;
use super::turn;
use crate::actions::places::Selection;
use crate::actions::revert::{Edit, Plan};
use crate::display::{self, BOLD, DIM, YELLOW, paint};
use crate::projections::verdict::Which;
use crate::repo_path::RepoPath;
use crate::store::Store;
use crate::{hooks, text};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The files, folders or hunks; with --turn, the files and folders to revert it in
    #[arg(value_name = "FILE[:LINE] | DIR", required_unless_present_any = ["hunks", "turn", "undo"])]
    places: Vec<PathBuf>,
    /// The hunk with this id in the verdict; may be repeated
    #[arg(long = "hunk", value_name = "ID", conflicts_with = "turn")]
    hunks: Vec<String>,
    /// What the turn of the verdict's prompt N did, or the last turn that changed anything
    #[arg(long, value_name = "N|last", value_parser = turn::parse)]
    turn: Option<Which>,
    #[command(flatten)]
    shown: Shown,
    /// Show the diff and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Put back what the last revert took out
    #[arg(long, conflicts_with_all = ["places", "hunks", "turn"])]
    undo: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    dry_run: bool,
    /// In a dry run, those that would change.
    files: Vec<&'a RepoPath>,
    left: &'a [String],
    /// The lines that change, as they are printed.
    patch: String,
    /// The outcome in one line.
    message: String,
    /// The headline of the verdict afterwards, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    headline: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    if !args.dry_run {
        hooks::require_person("revert")?;
    }
    let store = context.active_store()?;
    let plan = plan(args, &store, context)?;
    if plan.edits.is_empty() && !args.undo {
        let why = plan.left.iter().map(|why| format!("\n{why}"));
        bail!(
            "there is nothing of the agent's to revert there{}",
            why.collect::<String>()
        );
    }
    let asks = !args.yes && !args.dry_run && !args.undo;
    let left = plan
        .left
        .iter()
        .map(|why| paint(YELLOW, text::one_line(why)));
    for part in plan.edits.iter().map(show).chain(left) {
        if !context.json {
            print(part)?;
        } else if asks {
            anstream::eprintln!("{part}");
        }
    }
    let (extent, verb) = (plan.extent(), if args.undo { "restore" } else { "revert" });
    let mut report = Report {
        dry_run: args.dry_run,
        files: plan.edits.iter().map(|edit| &edit.path).collect(),
        left: &plan.left,
        patch: anstream::adapter::strip_str(&String::from_iter(plan.edits.iter().map(show)))
            .to_string(),
        message: format!("would {verb} {extent}"),
        headline: None,
    };
    let mut hint = None;
    if asks && !confirm(&format!("Revert {extent}?"))? {
        (report.files, report.message) = (Vec::new(), "nothing was changed".into());
    } else if !args.dry_run {
        plan.apply(&store)?;
        report.message = format!(
            "{} {extent}",
            if args.undo { "restored" } else { "reverted" }
        );
        with_progress(|progress| plan.judge_again(&store, context.settings()?, progress))
            .with_context(|| format!("{}, but could not judge again", report.message))?;
        report.headline = store.pending_verdict()?.map(|verdict| verdict.headline);
        hint = (!args.undo).then_some(
            "The agent hears of it with your next prompt. `jev-lens revert --undo` puts it back.",
        );
    }
    context.report(&report, || {
        let mut lines = vec![format!("jev-lens: {}", report.message)];
        lines.extend(report.headline.iter().map(|now| format!("Now: {now}")));
        lines.extend(hint.map(|hint| paint(DIM, hint)));
        lines.join("\n")
    })?;
    Ok(ExitCode::SUCCESS)
}

fn plan(args: &Args, store: &Store, context: &Context) -> Result<Plan> {
    let (verdict, from) = (args.shown.pending(store)?, context.standpoint(store));
    match args.turn {
        _ if args.undo => Plan::of_undo(store),
        Some(which) => Plan::of_turn(
            store,
            which,
            &Vec::from_iter(args.places.iter().map(|it| from.place_of(it))),
        ),
        None => {
            let verdict =
                verdict.context("no verdict awaits review; `jev-lens` judges what is pending")?;
            Plan::of(
                store,
                &verdict,
                &Selection::of(&verdict, from, &args.places, &args.hunks)?,
            )
        }
    }
}

fn show(edit: &Edit) -> String {
    let fate = edit.fate().map(|fate| paint(YELLOW, format!("  {fate}")));
    let mut lines = vec![paint(BOLD, &edit.path) + &fate.unwrap_or_default()];
    lines.extend(edit.diff().map_or_else(
        || vec![paint(DIM, "      binary")],
        |diff| display::patch(&diff),
    ));
    lines.join("\n") + "\n"
}
