//! `baseline`: the old side of a pending file, for an editor's diff.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};

use super::context::Context;
use super::decide::Shown;
use super::turn::TurnArg;
use crate::actions::{accept, places};
use crate::change::Unreadable;
use crate::git::Content;
use crate::privacy::{self, Sensitivity};
use crate::projections::verdict::HunkRow;

#[derive(clap::Args)]
pub struct Args {
    /// A file of the pending verdict
    file: PathBuf,
    #[command(flatten)]
    only: TurnArg,
    /// Put the folded hunks in too, so that a diff leaves them out
    #[arg(long)]
    fold: bool,
    #[command(flatten)]
    shown: Shown,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let store = context.store()?;
    let verdict = args
        .shown
        .pending(&store)?
        .context("no verdict awaits review")?;
    let row = places::find_row(&verdict, &store.root, &context.cwd, &args.file)?;
    if privacy::sensitivity(&row.old_path.as_ref().unwrap_or(&row.path).name())
        == Some(Sensitivity::Secret)
    {
        bail!("{}: {}", row.path, Unreadable::Secret.describe());
    }
    let repo = store.repo()?;
    let is_settled = |hunk: &HunkRow| {
        let is_anothers = args.only.turn.is_some_and(|which| !which.has_hunk(hunk));
        hunk.kept || is_anothers || (args.fold && hunk.fold.is_some())
    };
    if row.hunks.iter().any(is_settled) {
        io::stdout().write_all(&accept::baseline_with(&repo, &verdict, row, is_settled)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    match accept::changed_file(&repo, &verdict, row)?
        .old
        .map(|old| repo.read(&old))
        .transpose()?
    {
        None => {}
        Some(Content::Bytes(bytes)) => io::stdout().write_all(&bytes)?,
        Some(_) => bail!(
            "the baseline's {} cannot be shown; use git to see it",
            row.path
        ),
    }
    Ok(ExitCode::SUCCESS)
}
