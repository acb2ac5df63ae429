//! `reviewed` and `dismiss`: the person's decisions.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::json;

use super::context::{Context, confirm, print};
use super::progress::with_progress;
use super::turn::TurnArg;
use crate::actions::accept;
use crate::actions::places::Selection;
use crate::projections::Verdict;
use crate::store::Store;
use crate::{hooks, text};

#[derive(clap::Args, Default)]
pub struct ReviewedArgs {
    /// Only these files, folders or hunks; all of the verdict by default
    #[arg(value_name = "FILE[:LINE] | DIR")]
    places: Vec<PathBuf>,
    /// The hunk with this id in the verdict; may be repeated
    #[arg(long = "hunk", value_name = "ID")]
    hunks: Vec<String>,
    #[command(flatten)]
    only: TurnArg,
    #[command(flatten)]
    shown: Shown,
    /// Do not ask before accepting flagged files with everything else
    #[arg(long, short)]
    yes: bool,
    /// Take the last acceptance back
    #[arg(long, conflicts_with_all = ["places", "hunks", "turn", "verdict"])]
    undo: bool,
}

#[derive(clap::Args, Default)]
pub struct Shown {
    /// Refuse unless this is still the pending verdict
    #[arg(long, value_name = "ID")]
    verdict: Option<String>,
}

impl Shown {
    pub fn pending(&self, store: &Store) -> Result<Option<Verdict>> {
        let pending = store.pending_verdict()?;
        if let (Some(shown), Some(pending)) = (&self.verdict, &pending)
            && *shown != pending.id
        {
            bail!(
                "a newer verdict has replaced {}; look at that one first",
                text::one_line(shown)
            );
        }
        Ok(pending)
    }
}

pub fn reviewed(args: &ReviewedArgs, context: &Context) -> Result<ExitCode> {
    hooks::require_person("reviewed")?;
    if args.undo {
        return undo(context);
    }
    let store = context.store()?;
    let Some(verdict) = args.shown.pending(&store)? else {
        context.report(&json!({ "reviewed": 0, "remaining": 0 }), || {
            "No verdict awaits review.".into()
        })?;
        return Ok(ExitCode::SUCCESS);
    };
    let (from, turn) = (context.standpoint(&store), args.only.turn);
    let mut selection = Selection::of(&verdict, from, &args.places, &args.hunks)?;
    let is_unnamed = selection.is_empty();
    let shown = turn.map(|which| verdict.of_turn(which));
    let flagged = shown
        .as_ref()
        .unwrap_or(&verdict)
        .files
        .iter()
        .filter(|row| row.flagged);
    let flagged = Vec::from_iter(flagged.map(|row| &row.path));
    if let Some(which) = turn {
        selection = selection.within(&verdict, which)?;
    }
    // A script has nobody to ask, and means what it says.
    let can_ask = io::stdin().is_terminal() && !context.json && !args.yes;
    if can_ask && is_unnamed && !flagged.is_empty() {
        let question = format!(
            "Accept everything{}, including the flagged {}?",
            turn.map(|which| format!(" of {which}")).unwrap_or_default(),
            text::some_of(&flagged, 3)
        );
        if !confirm(&question)? {
            print("jev-lens: nothing was accepted")?;
            return Ok(ExitCode::SUCCESS);
        }
    }
    let accepted = accept::mark_reviewed(&store, &verdict, &selection)?;
    let later = if verdict.stale {
        ". Changes made since the verdict stay pending"
    } else {
        ""
    };
    let mut report = json!({ "reviewed": accepted.files, "remaining": accepted.remaining });
    if accepted.hunks > 0 {
        report["hunks"] = accepted.hunks.into();
    }
    context.report(&report, || format!("jev-lens: {accepted}{later}"))?;
    Ok(ExitCode::SUCCESS)
}

fn undo(context: &Context) -> Result<ExitCode> {
    let (store, settings) = (context.active_store()?, context.settings()?);
    let what = with_progress(|progress| accept::undo(&store, settings, progress))?;
    let message = format!("took back the acceptance of {what}");
    context.report(&json!({ "message": message }), || {
        format!("jev-lens: {message}")
    })?;
    Ok(ExitCode::SUCCESS)
}

pub fn dismiss(shown: &Shown, context: &Context) -> Result<ExitCode> {
    hooks::require_person("dismiss")?;
    let store = context.store()?;
    let dismissed = shown
        .pending(&store)?
        .map(|verdict| accept::dismiss(&store, &verdict))
        .transpose()?;
    context.report(
        &json!({ "dismissed": dismissed.unwrap_or(0) }),
        || match dismissed {
            Some(files) => format!(
                "Dismissed {}. The work stays pending, and a file comes back when it changes.",
                text::count(files, "flagged file")
            ),
            None => "No verdict awaits review.".into(),
        },
    )?;
    Ok(ExitCode::SUCCESS)
}
