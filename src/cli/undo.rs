//! `undo`: takes back the last acceptance, revert or strip.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::json;

use super::context::{Context, confirm};
use super::progress::with_progress;
use crate::actions::undo::Undoable;
use crate::events::Seq;
use crate::{hooks, text};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Say what would be taken back, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before files are rewritten
    #[arg(long, short)]
    yes: bool,
    /// Refuse unless this is still the event to take back, as `--dry-run --json` gave it
    #[arg(long, value_name = "N")]
    event: Option<Seq>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    if !args.dry_run {
        hooks::require_person("undo")?;
    }
    let (store, settings) = (context.active_store()?, context.settings()?);
    let latest = Undoable::latest(&store)?;
    ensure!(
        args.event.is_none_or(|it| it == latest.event),
        "more has been done meanwhile, so nothing was undone"
    );
    let what = text::one_line(&latest.what);
    let message = match () {
        () if args.dry_run => format!("would take back {what}"),
        () if !args.yes && !latest.files.is_empty() && !confirm(&format!("Take back {what}?"))? => {
            "nothing was changed".into()
        }
        () => with_progress(|progress| latest.take_back(&store, settings, progress))?,
    };
    let mut report = json!(latest);
    report["message"] = message.as_str().into();
    context.report(&report, || format!("jev-lens: {message}"))?;
    Ok(ExitCode::SUCCESS)
}
