//! The person's own request to send: their notes and the verdict's findings, as one correction.

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::actions::notes;
use crate::events::Session;
use crate::events::delivery::NoProposal;
use crate::hosts::Host;
use crate::platform::clipboard;
use crate::projections::Verdict;
use crate::projections::delivery::Draft;
use crate::repo_path::RepoPath;
use crate::store::Store;
use crate::text;

#[derive(Clone, Copy)]
pub struct Wish {
    pub only_notes: bool,
    pub road: Road,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Road {
    /// With no live session, it goes to the clipboard.
    Session,
    Clipboard,
    Print,
}

#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    Printed,
    Copied {
        through: &'static str,
        #[serde(skip)]
        was_asked: bool,
    },
    Queued {
        session: Session,
    },
}

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub text: String,
    #[serde(flatten)]
    draft: Draft,
    pub no_proposal: Option<NoProposal>,
    /// Notes that did not fit, and need another `send` after this one has gone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes_left: Vec<usize>,
}

/// Sends the unsent notes on `files`, or all if there are none, with what `verdict` found there.
pub fn send(
    store: &Store,
    verdict: Option<&Verdict>,
    files: &[RepoPath],
    wish: Wish,
) -> Result<Report> {
    let mut notes = notes::list(store)?;
    notes.retain(|note| note.is_unsent() && (files.is_empty() || files.contains(&note.place.path)));
    ensure!(
        verdict.is_some() || !notes.is_empty(),
        "no verdict awaits review, so there is nothing to send"
    );
    let (mut draft, mut worded, mut notes_left) = (Draft::default(), Vec::new(), Vec::new());
    for note in &notes {
        let words = note.for_agent();
        match draft.add_note(&words) {
            true => worded.push((note.seq, words)),
            false => notes_left.push(note.number),
        }
    }
    let judged = verdict.filter(|_| !wish.only_notes);
    let mut findings = judged.map(|it| Draft::of(it, files)).unwrap_or_default();
    if findings.is_empty() && draft.is_empty() {
        let scope = if files.is_empty() { "" } else { " there" };
        ensure!(!wish.only_notes, "you have no unsent note{scope}");
        bail!("the verdict has no finding{scope} for the agent to act on");
    }
    let mut locked = store.lock()?;
    let failed = judged
        .map(|it| Draft::failed_rules(it, files))
        .unwrap_or_default();
    let proposal = super::proposal(&locked, &failed)?;
    let no_proposal = proposal.clone().and_then(Result::err);
    findings.strategy = proposal.and_then(Result::ok);
    let about = Vec::from_iter(
        files
            .iter()
            .chain(notes.iter().map(|it| &it.place.path))
            .cloned(),
    );
    let session = super::recipient(store, &locked.state, verdict, &about);
    let session = session.filter(|_| wish.road == Road::Session);
    if let Some(session) = &session {
        findings = super::queue(&mut locked, &session.id, findings, &worded)?;
    }
    draft.merge(findings);
    let text = draft.for_agent(&locked.state.root, false);
    drop(locked);

    let outcome = match session {
        Some(session) => Outcome::Queued { session },
        None if wish.road == Road::Print => Outcome::Printed,
        None => copy(&text, wish.road == Road::Clipboard)?,
    };
    if matches!(outcome, Outcome::Copied { .. }) {
        super::note_copied(store, worded.iter().map(|(note, _)| *note).collect())?;
    }
    Ok(Report {
        notes_left,
        outcome,
        text,
        draft,
        no_proposal,
    })
}

fn copy(text: &str, was_asked: bool) -> Result<Outcome> {
    let through = clipboard::copy(text).with_context(|| {
        // The VS Code extension knows these first words, and then copies by itself.
        let why = if was_asked {
            ""
        } else {
            "no session is alive, and "
        };
        format!(
            "{why}there is no clipboard tool or terminal to copy with; \
             `jev-lens send --print` shows the correction"
        )
    })?;
    Ok(Outcome::Copied { through, was_asked })
}

impl Report {
    /// What became of it, in one line.
    pub fn line(&self) -> String {
        let summary = self.draft.summary();
        match &self.outcome {
            Outcome::Printed => summary,
            Outcome::Queued { session } => {
                format!(
                    "{summary} will go with your next prompt to {}",
                    name(session)
                )
            }
            Outcome::Copied {
                through,
                was_asked: true,
            } => format!("copied {summary} through {through}"),
            Outcome::Copied { through, .. } => {
                format!("no session is alive, so copied {summary} through {through}")
            }
        }
    }

    /// What did not go with it, each as a sentence.
    pub fn shortfalls(&self) -> Vec<String> {
        let proposal = self
            .no_proposal
            .map(|why| format!("No strategy was proposed: {why}."));
        let notes = (!self.notes_left.is_empty()).then(|| {
            let left = text::count(self.notes_left.len(), "note");
            format!("{left} did not fit; send again after your next prompt.")
        });
        proposal.into_iter().chain(notes).collect()
    }
}

fn name(session: &Session) -> String {
    let host = Host::named(&session.host).map_or("the agent", Host::name);
    match &session.name {
        Some(name) => format!("{host} ({})", text::one_line(name)),
        None => host.into(),
    }
}
