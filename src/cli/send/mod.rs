//! `send`: the person's notes and the pending verdict's findings, as a correction for the agent.

mod clipboard;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail, ensure};
use serde::Serialize;
use serde_json::json;

use super::context::Context;
use crate::actions::notes::{self, Note};
use crate::actions::{places, send};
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
    /// Notes that did not fit, and need another `send` after this one has gone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes_left: Vec<usize>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    if !args.print {
        hooks::require_person("send")?;
    }
    let store = context.active_store()?;
    if args.cancel {
        return cancel(&store, context);
    }
    let verdict = store.pending_verdict()?;
    let mut notes = notes::list(&store)?;
    notes.retain(Note::is_unsent);
    ensure!(
        verdict.is_some() || !notes.is_empty(),
        "no verdict awaits review, so there is nothing to send"
    );
    let path = |name: &PathBuf| {
        let typed = context.standpoint(&store).path_of(name);
        match &verdict {
            Some(verdict)
                if !notes
                    .iter()
                    .any(|it| typed.as_ref().is_ok_and(|path| *path == it.place.path)) =>
            {
                Ok(places::find_row(verdict, &store.root, &context.cwd, name)?
                    .path
                    .clone())
            }
            _ => typed,
        }
    };
    let files: Vec<RepoPath> = args.files.iter().map(path).collect::<Result<_>>()?;
    notes.retain(|note| files.is_empty() || files.contains(&note.place.path));

    let report = send(args, &store, verdict.as_ref(), &files, &notes)?;
    context.report(&report, || report.describe(args.copy))?;
    if let Some(why) = report.no_proposal.filter(|_| !context.json) {
        anstream::eprintln!("No strategy was proposed: {why}.");
    }
    if !report.notes_left.is_empty() && !context.json {
        let left = text::count(report.notes_left.len(), "note");
        anstream::eprintln!("{left} did not fit; send again after your next prompt.");
    }
    Ok(ExitCode::SUCCESS)
}

fn send(
    args: &Args,
    store: &Store,
    verdict: Option<&Verdict>,
    files: &[RepoPath],
    notes: &[Note],
) -> Result<Report> {
    let (mut draft, mut worded, mut notes_left) = (Draft::default(), Vec::new(), Vec::new());
    for note in notes {
        let words = note.for_agent();
        match draft.add_note(&words) {
            true => worded.push((note.seq, words)),
            false => notes_left.push(note.number),
        }
    }
    let judged = verdict.filter(|_| !args.notes);
    let mut findings = judged.map(|it| Draft::of(it, files)).unwrap_or_default();
    if findings.is_empty() && draft.is_empty() {
        let scope = if files.is_empty() { "" } else { " there" };
        ensure!(!args.notes, "you have no unsent note{scope}");
        bail!("the verdict has no finding{scope} for the agent to act on");
    }
    let mut locked = store.lock()?;
    let failed = judged
        .map(|it| Draft::failed_rules(it, files))
        .unwrap_or_default();
    let proposal = send::proposal(&locked, &failed)?;
    let no_proposal = proposal.clone().and_then(Result::err);
    findings.strategy = proposal.and_then(Result::ok);
    let about = Vec::from_iter(
        files
            .iter()
            .chain(notes.iter().map(|it| &it.place.path))
            .cloned(),
    );
    let session = send::recipient(store, &locked.state, verdict, &about);
    let session = session.filter(|_| !args.print && !args.copy);
    if let Some(session) = &session {
        findings = send::queue(&mut locked, &session.id, findings, &worded)?;
    }
    draft.merge(findings);
    let text = draft.for_agent(&locked.state.root, false);
    drop(locked);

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
    if matches!(outcome, Outcome::Copied { .. }) {
        send::note_copied(store, worded.iter().map(|(note, _)| *note).collect())?;
    }
    Ok(Report {
        notes_left,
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
