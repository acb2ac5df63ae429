//! `note`: writes, lists and removes the person's notes on lines.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use serde_json::json;

use super::context::Context;
use crate::actions::notes::{self, Note};
use crate::actions::places;
use crate::display::{BOLD, DIM, paint};
use crate::hooks;
use crate::store::Store;
use crate::text::count;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The lines, as the file has them now; without them, the notes are listed
    #[arg(value_name = "FILE:LINE[-END]", requires = "message")]
    place: Option<PathBuf>,
    /// What you want the agent to know or do
    #[arg(
        long,
        short,
        value_name = "TEXT",
        requires = "place",
        allow_hyphen_values = true
    )]
    message: Option<String>,
    /// Remove the notes with these numbers
    #[arg(long, value_name = "N", num_args = 1.., conflicts_with = "place")]
    remove: Vec<usize>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let store = context.active_store()?;
    if let Some((place, words)) = args.place.as_ref().zip(args.message.as_ref()) {
        hooks::require_person("note")?;
        let (file, line, end_line) = places::split_lines(place)
            .context("give a file and a line or range, such as src/app.ts:12-14")?;
        let path = context.standpoint(&store).path_of(file)?;
        let note = notes::add(&store, &path, (line, end_line), words)?;
        context.report(&note, || {
            format!(
                "jev-lens: note {} is on {}; `jev-lens send` sends it",
                note.number, note.place
            )
        })?;
    } else if !args.remove.is_empty() {
        hooks::require_person("note")?;
        notes::remove(&store, &args.remove)?;
        context.report(&json!({ "removed": args.remove }), || {
            format!("jev-lens: removed {}", count(args.remove.len(), "note"))
        })?;
    } else {
        let notes = notes::list(&store)?;
        context.report(&notes, || match notes.is_empty() {
            true => "There are no notes. `jev-lens note FILE:LINE -m TEXT` writes one.".into(),
            false => listing(&notes),
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

/// `page` with the notes below it, if there are any.
pub fn with_notes(page: String, store: &Store) -> String {
    match notes::list(store) {
        Ok(notes) if notes.is_empty() => page,
        Ok(notes) => format!(
            "{page}\n\n{}\n{}",
            paint(DIM, "your notes"),
            listing(&notes)
        ),
        Err(_) => format!("{page}\n\nYour notes cannot be listed; `jev-lens note` says why."),
    }
}

fn listing(notes: &[Note]) -> String {
    let entry = |note: &Note| {
        let (place, label) = (paint(BOLD, &note.place), paint(DIM, note.label));
        format!(
            "{:>3}  {place}  {label}\n     {}",
            note.number,
            notes::on_one_line(&note.text)
        )
    };
    Vec::from_iter(notes.iter().map(entry)).join("\n")
}
