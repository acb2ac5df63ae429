//! `send`: the person's notes and the pending verdict's findings, as a correction for the agent.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::context::Context;
use crate::actions::places;
use crate::actions::send::{self, Outcome, Road, Wish};
use crate::hooks;
use crate::repo_path::RepoPath;
use crate::store::Store;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Only the notes and findings about these files; all by default
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only your notes, and none of the findings
    #[arg(long)]
    notes: bool,
    /// Print the correction, and send nothing
    #[arg(long)]
    print: bool,
    /// Copy the correction to the clipboard, and send nothing
    #[arg(long, conflicts_with = "print")]
    copy: bool,
    /// Take back the corrections that wait for a next turn
    #[arg(long, conflicts_with_all = ["files", "notes", "print", "copy"])]
    cancel: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    if !args.print {
        hooks::require_person("send")?;
    }
    let store = context.active_store()?;
    if args.cancel {
        return cancel(&store, context);
    }
    let (verdict, notes) = (store.pending_verdict()?, store.state_if_any().line_notes);
    let path = |name: &PathBuf| {
        let typed = context.standpoint(&store).path_of(name);
        let is_noted = |path: &RepoPath| notes.unsent().any(|it| it.noted.path == *path);
        match &verdict {
            Some(verdict) if !typed.as_ref().is_ok_and(is_noted) => {
                Ok(places::find_row(verdict, &store.root, &context.cwd, name)?
                    .path
                    .clone())
            }
            _ => typed,
        }
    };
    let files: Vec<RepoPath> = args.files.iter().map(path).collect::<Result<_>>()?;
    let road = match () {
        () if args.print => Road::Print,
        () if args.copy => Road::Clipboard,
        () => Road::Session,
    };
    let only_notes = args.notes;
    let report = send::send(&store, verdict.as_ref(), &files, Wish { only_notes, road })?;
    let mut value = json!(report);
    value["message"] = report.line().into();
    context.report(&value, || match report.outcome {
        Outcome::Printed => report.text.clone(),
        _ => format!("jev-lens: {}\n\n{}", report.line(), report.text),
    })?;
    for sentence in report.shortfalls().iter().filter(|_| !context.json) {
        anstream::eprintln!("{sentence}");
    }
    Ok(ExitCode::SUCCESS)
}

fn cancel(store: &Store, context: &Context) -> Result<ExitCode> {
    let cancelled = send::cancel(store)?;
    context.report(&json!({ "cancelled": cancelled }), || {
        let said = if cancelled {
            "jev-lens: the correction will not be sent"
        } else {
            "jev-lens: no correction is waiting"
        };
        said.into()
    })?;
    Ok(ExitCode::SUCCESS)
}
