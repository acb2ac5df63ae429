//! `send`: the pending verdict's findings, as a correction for the agent.

mod clipboard;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use serde::Serialize;
use serde_json::json;

use super::context::Context;
use crate::actions::{accept, send};
use crate::events::Session;
use crate::events::delivery::NoProposal;
use crate::hosts::Host;
use crate::projections::Verdict;
use crate::projections::delivery::Draft;
use crate::repo_path::RepoPath;
use crate::store::Store;
use crate::{hooks, text};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Only the findings about these files; all of the verdict by default
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print the correction, and send nothing
    #[arg(long)]
    print: bool,
    /// Copy the correction to the clipboard, and send nothing
    #[arg(long, conflicts_with = "print")]
    copy: bool,
    /// Take back the corrections that wait for a next turn
    #[arg(long, conflicts_with_all = ["files", "print", "copy"])]
    cancel: bool,
}

#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
enum Outcome {
    Printed,
    Copied { through: &'static str },
    Queued { session: Session },
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    outcome: Outcome,
    text: String,
    #[serde(flatten)]
    draft: Draft,
    no_proposal: Option<NoProposal>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    if !args.print {
        hooks::require_person("send")?;
    }
    let store = context.active_store()?;
    if args.cancel {
        return cancel(&store, context);
    }
    let verdict = store
        .pending_verdict()?
        .context("no verdict awaits review, so there is nothing to send")?;
    let row = |name: &PathBuf| accept::find_row(&verdict, &store.root, &context.cwd, name);
    let files = args.files.iter().map(|name| Ok(row(name)?.path.clone()));
    let files: Vec<RepoPath> = files.collect::<Result<_>>()?;

    let report = send(args, &store, &verdict, &files)?;
    context.report(&report, || report.describe(args.copy))?;
    if let Some(why) = report.no_proposal.filter(|_| !context.json) {
        anstream::eprintln!("No strategy was proposed: {why}.");
    }
    Ok(ExitCode::SUCCESS)
}

fn send(args: &Args, store: &Store, verdict: &Verdict, files: &[RepoPath]) -> Result<Report> {
    let mut draft = Draft::of(verdict, files);
    if draft.is_empty() {
        let scope = if files.is_empty() { "" } else { " there" };
        bail!("the verdict has no finding{scope} for the agent to act on");
    }
    let mut locked = store.lock()?;
    let proposal = send::proposal(&locked, &Draft::failed_rules(verdict, files))?;
    let no_proposal = proposal.clone().and_then(Result::err);
    draft.strategy = proposal.and_then(Result::ok);
    let session = send::recipient(store, &locked.state, verdict, files);
    let session = session.filter(|_| !args.print && !args.copy);
    if let Some(session) = &session {
        draft = send::queue(&mut locked, &session.id, draft)?;
    }
    drop(locked);

    let text = draft.for_agent(&verdict.repo, false);
    let outcome = match session {
        Some(session) => Outcome::Queued { session },
        None if args.print => Outcome::Printed,
        None => Outcome::Copied {
            through: clipboard::copy(&text).with_context(|| {
                format!(
                    "{}there is no clipboard tool or terminal to copy with; `jev-lens send --print` shows the correction",
                    if args.copy { "" } else { "no session is alive, and " }
                )
            })?,
        },
    };
    Ok(Report {
        outcome,
        text,
        draft,
        no_proposal,
    })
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

impl Report {
    /// The editor and the viewer show only the first line.
    fn describe(&self, asked_to_copy: bool) -> String {
        let summary = self.draft.summary();
        let line = match &self.outcome {
            Outcome::Printed => return self.text.clone(),
            Outcome::Queued { session } => {
                format!(
                    "{summary} will go with your next prompt to {}",
                    name(session)
                )
            }
            Outcome::Copied { through } if asked_to_copy => {
                format!("copied {summary} through {through}")
            }
            Outcome::Copied { through } => {
                format!("no session is alive, so copied {summary} through {through}")
            }
        };
        format!("jev-lens: {line}\n\n{}", self.text)
    }
}

fn name(session: &Session) -> String {
    let host = Host::named(&session.host).map_or("the agent", Host::name);
    match &session.name {
        Some(name) => format!("{host} ({})", text::one_line(name)),
        None => host.into(),
    }
}
