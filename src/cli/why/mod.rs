//! `why`: the facts and thresholds behind a verdict, a file's row, an acceptance, or a gate or stop decision.

mod acceptances;
mod decisions;
mod verdict;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use serde::Serialize;
use serde_json::{Value, json};

use super::context::Context;
use crate::actions::places;
use crate::display::{BOLD, paint};
use crate::repo_path::RepoPath;
use crate::store::Store;
use crate::{platform, text, tracking};

#[derive(clap::Args)]
pub struct Args {
    /// Explain this file's row in the pending verdict, or why it was accepted
    file: Option<PathBuf>,
    /// How many of the latest acceptances, and of the gate and stop decisions, to explain
    #[arg(
        short = 'n',
        long,
        value_name = "N",
        default_value_t = 3,
        conflicts_with = "file"
    )]
    last: usize,
    /// Say what the gate and the ledger make of this shell command, without running or sending it
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["file", "last"])]
    command: Option<String>,
}

#[derive(Serialize)]
struct Explanation {
    summary: String,
    because: Vec<String>,
    /// The recorded values that the sentences are made from.
    facts: Value,
}

impl Explanation {
    fn text(&self) -> String {
        let because = self.because.iter();
        let because = because.map(|line| format!("\n  {}", text::one_line(line)));
        paint(BOLD, text::one_line(&self.summary)) + &because.collect::<String>()
    }
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let single = match (&args.command, &args.file) {
        (Some(command), _) => decisions::of_command(command, context)?,
        (None, Some(file)) => of_file(file, context)?,
        (None, None) => return overview(args.last, context),
    };
    context.report(&single, || single.text())?;
    Ok(ExitCode::SUCCESS)
}

fn of_file(file: &Path, context: &Context) -> Result<Explanation> {
    let store = caught_up(context)?;
    let explain_row = || {
        let (verdict, run) = verdict::pending(&store)?
            .context("nothing is pending; `jev-lens` judges your uncommitted changes")?;
        let row = places::find_row(&verdict, &store.root, &context.cwd, file)?;
        Ok(verdict::of_file(row, &verdict, &run))
    };
    explain_row().or_else(|error| {
        let place = platform::real_location(&context.cwd.join(file));
        let path = RepoPath::new(platform::path_bytes(
            place.strip_prefix(&store.root).unwrap_or(file),
        ));
        acceptances::latest(&store, Some(&path), 1)?
            .pop()
            .ok_or(error)
    })
}

/// The person may be asking about a commit that they have only just made.
fn caught_up(context: &Context) -> Result<Store> {
    let store = context.store()?;
    if store.exists() && context.active_store().is_ok() {
        tracking::catch_up(&store)?;
    }
    Ok(store)
}

fn overview(last: usize, context: &Context) -> Result<ExitCode> {
    let store = caught_up(context)?;
    let pending = verdict::pending(&store)?;
    let verdict = pending.map(|(verdict, run)| verdict::of_whole(&verdict, &run));
    let decisions = decisions::latest(&store, last)?;
    let acceptances = acceptances::latest(&store, None, last)?;
    let report = json!({ "verdict": verdict, "acceptances": acceptances, "decisions": decisions });
    context.report(&report, || {
        let parts: Vec<String> = verdict
            .iter()
            .chain(&acceptances)
            .chain(&decisions)
            .map(Explanation::text)
            .collect();
        if parts.is_empty() {
            "Nothing is pending, and the gate and the stop check have decided nothing here.".into()
        } else {
            parts.join("\n\n")
        }
    })?;
    Ok(ExitCode::SUCCESS)
}
