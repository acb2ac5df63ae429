//! `baseline`: the old side of a pending file, for an editor's diff.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};

use super::context::Context;
use crate::actions::{accept, places};
use crate::change::Unreadable;
use crate::git::Content;
use crate::privacy::{self, Sensitivity};

#[derive(clap::Args)]
pub struct Args {
    /// A file of the pending verdict
    file: PathBuf,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let store = context.store()?;
    let verdict = store
        .pending_verdict()?
        .context("no verdict awaits review")?;
    let row = places::find_row(&verdict, &store.root, &context.cwd, &args.file)?;
    if privacy::sensitivity(&row.old_path.as_ref().unwrap_or(&row.path).name())
        == Some(Sensitivity::Secret)
    {
        bail!("{}: {}", row.path, Unreadable::Secret.describe());
    }
    let repo = store.repo()?;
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
