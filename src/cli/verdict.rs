//! `judge` and `show`.

use std::cell::Cell;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::base::BaseArgs;
use super::context::{Context, terminal_width};
use super::decide;
use super::note::with_notes;
use super::output::Output;
use super::progress::{with_progress, with_progress_above};
use super::status::with_siblings;
use super::turn::TurnArg;
use crate::actions::accept;
use crate::display::{self, DIM, Hints, paint};
use crate::events::{Skip, Trigger};
use crate::judge::{self, DryRun, Options, worker};
use crate::projections::Verdict;
use crate::settings::Settings;
use crate::store::{Lock, Store};
use crate::text::{self, count};

#[derive(Clone, Copy, Default, ValueEnum)]
enum Reason {
    Stop,
    #[default]
    Manual,
}

#[derive(clap::Args, Default)]
pub struct JudgeArgs {
    /// What to record as the cause of this run
    #[arg(long, value_enum, default_value_t)]
    reason: Reason,
    /// The session to name in the verdict
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Judge even a change that is only yours, only layout or judged already
    #[arg(long)]
    force: bool,
    /// Mark the pending verdict reviewed instead of judging
    #[arg(long, conflicts_with_all = ["base", "dry_run"])]
    reviewed: bool,
    #[command(flatten)]
    base: BaseArgs,
    /// What the change was meant to do
    #[arg(long, value_name = "TEXT", requires = "base")]
    task: Option<String>,
    /// Print the requests and their cost, and send nothing
    #[arg(long, conflicts_with = "format")]
    dry_run: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args, Default)]
pub struct ShowArgs {
    /// First let every recorded stop be judged, and the reviewer answer
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    only: TurnArg,
    #[command(flatten)]
    output: Output,
}

pub fn judge(args: &JudgeArgs, context: &Context) -> Result<ExitCode> {
    if args.reviewed {
        return decide::reviewed(&decide::ReviewedArgs::default(), context);
    }
    args.output.check(context)?;
    let (store, settings) = (context.active_store()?, context.settings()?);
    let base = args.base.chosen(args.task.as_deref());
    let trigger = match args.reason {
        Reason::Stop => Trigger::Stop,
        Reason::Manual => Trigger::Manual,
    };
    let options = Options {
        force: args.force,
        session: args.session.clone(),
        ..Options::new(trigger)
    };
    if args.dry_run {
        let dry_run = judge::dry_run(&store, settings, base, &options)?;
        context.report(&dry_run, || describe(&dry_run))?;
        return Ok(ExitCode::SUCCESS);
    }
    let (verdict, hints, otherwise) = match base {
        Some(base) => {
            let verdict =
                with_progress(|progress| judge::judge_against(&store, settings, base, progress))?;
            (
                verdict,
                Hints::Base {
                    revision: base.revision,
                    is_exact: base.is_exact,
                },
                format!("Nothing differs from {}.", text::one_line(base.revision)),
            )
        }
        None => {
            let skip = judge_in_steps(&store, options, context)?;
            (
                store.pending_verdict()?,
                Hints::Commands,
                why_skipped(skip).to_owned(),
            )
        }
    };
    args.output.print(context, verdict.as_ref(), || {
        let page = verdict.as_ref().map_or(otherwise, |verdict| {
            display::verdict(verdict, terminal_width(), hints)
        });
        let page = if base.is_none() {
            with_notes(page, &store)
        } else {
            page
        };
        match base.is_none() && verdict.as_ref().is_none_or(Verdict::is_green) {
            true => with_siblings(page, context, &store),
            false => page,
        }
    })?;
    Ok(args.output.status(verdict.as_ref(), false))
}

/// On a terminal, what is flagged already is printed while the reviewer reads.
fn judge_in_steps(store: &Store, options: Options, context: &Context) -> Result<Option<Skip>> {
    let settings = context.settings()?;
    with_progress_above(|progress, print| {
        let is_told = Cell::new(context.json || terminal_width().is_none());
        judge::judge_pending(store, settings, &options, &|doing, step, steps| {
            if doing == judge::AWAITING_REVIEWER && !is_told.replace(true) {
                let known = store
                    .pending_verdict()
                    .ok()
                    .flatten()
                    .filter(|it| it.interrupt);
                known.inspect(|it| print(&format!("So far: {}\n", it.headline)));
            }
            progress(doing, step, steps);
        })
    })
}

pub fn await_judge(store: &Store, settings: &Settings) -> Result<()> {
    with_progress(|progress| {
        progress("waiting for the judge", 0, 0);
        let await_workers =
            || -> Result<()> { Ok(Lock::exclusive(&store.dir.workers_lock()).map(drop)?) };
        await_workers()?;
        // A fault is in the verdict by now.
        worker::judge_stops(store, settings)
            .and_then(|()| worker::resume_review(store, settings))
            .or_else(|error| store.pending_verdict()?.map(drop).ok_or(error))?;
        // One that had only just been started may have joined in.
        await_workers()
    })
}

pub fn show(args: &ShowArgs, context: &Context) -> Result<ExitCode> {
    args.output.check(context)?;
    let (store, settings) = (context.store()?, context.settings()?);
    let (mut unseen_work, mut judging) = (false, false);
    if store.exists() && context.active_store().is_ok() {
        if args.wait {
            await_judge(&store, settings)?;
        }
        unseen_work = accept::refresh(&store)?;
        let state = store.state()?;
        worker::revive(&store, &state)?;
        judging = !state.unjudged_stops.is_empty();
        if !state.awaits_review() {
            for warning in state.warnings() {
                anstream::eprintln!("jev-lens: {}", text::one_line(&warning));
            }
        }
    }
    let (mut verdict, turn) = (store.pending_verdict()?, args.only.turn);
    // One turn is no more green, and fails no less, than the whole.
    let status = args.output.status(verdict.as_ref(), judging || unseen_work);
    if let Some((whole, which)) = verdict.as_mut().zip(turn) {
        *whole = whole.of_turn(which);
        ensure!(
            !whole.files.is_empty(),
            "nothing of {which} is pending; `jev-lens show` lists what is"
        );
    }
    let hints = turn.map_or(Hints::Commands, Hints::Turn);
    let page = || match &verdict {
        Some(verdict) => display::verdict(verdict, terminal_width(), hints),
        None if judging => "The judge is at work. `jev-lens show --wait` waits for it.".into(),
        None if unseen_work => {
            "There is no verdict yet on the agent's latest changes. `jev-lens` judges them now."
                .into()
        }
        None if store.exists() => why_skipped(None).into(),
        None => {
            "Nothing has been judged here yet. `jev-lens` judges your uncommitted changes.".into()
        }
    };
    args.output.print(context, verdict.as_ref(), || {
        let page = if context.active_store().is_ok() {
            with_notes(page(), &store)
        } else {
            page()
        };
        match verdict.as_ref().is_none_or(Verdict::is_green) {
            true => with_siblings(page, context, &store),
            false => page,
        }
    })?;
    Ok(status)
}

fn why_skipped(skip: Option<Skip>) -> &'static str {
    match skip {
        Some(Skip::NoAgentEdits) => {
            "Only your own edits are pending. `jev-lens judge --force` judges them anyway.\n\
             If an agent with no hooks made them, start it with `jev-lens run -- COMMAND` next time."
        }
        Some(Skip::WhitespaceOnly) => {
            "Only layout changed. `jev-lens judge --force` judges it anyway."
        }
        Some(Skip::CommentRemovalOnly) => {
            "Only comments were removed. `jev-lens judge --force` judges that anyway."
        }
        Some(Skip::NoDiff) => {
            "Nothing is pending. `jev-lens judge --base HEAD~1` judges the last commit."
        }
        Some(Skip::Coalesced) | None => "Nothing is pending.",
    }
}

fn describe(dry_run: &DryRun) -> String {
    let bodies = dry_run
        .requests
        .iter()
        .flat_map(serde_json::to_string_pretty);
    let mut lines: Vec<String> = bodies
        .flat_map(|body| {
            body.lines()
                .map(|line| text::one_line(line).into_owned())
                .collect::<Vec<_>>()
        })
        .collect();
    lines.push(format!(
        "{}, about {} input tokens, {}. Nothing was sent.",
        count(dry_run.requests.len(), "request"),
        dry_run.estimated_input_tokens,
        dry_run.cost,
    ));
    lines.extend(
        dry_run
            .withheld
            .iter()
            .map(|why| paint(DIM, format!("A real run would send nothing either: {why}"))),
    );
    lines.join("\n")
}
