//! `explain`: asks the reviewer now, and prints what it says.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::json;

use super::context::{Context, terminal_width};
use super::progress::with_progress;
use crate::actions::{explain, places};
use crate::display;
use crate::judge::Place;
use crate::projections::verdict::FileRow;
use crate::repo_path::RepoPath;
use crate::store::Store;
use crate::{platform, text};

#[derive(clap::Args)]
pub struct Args {
    /// One file, or the change nearest to one of its lines; everything that is pending by default
    #[arg(value_name = "FILE[:LINE]")]
    place: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let (store, settings) = (context.active_store()?, context.settings()?);
    let place = args
        .place
        .as_deref()
        .map(|typed| place(&store, &context.cwd, typed))
        .transpose()?
        .unwrap_or_default();
    let verdict = with_progress(|progress| explain::ask(&store, settings, &place, progress))?;
    let rows = verdict.iter().flat_map(|it| &it.files);
    let rows: Vec<&FileRow> = rows
        .filter(|row| {
            place
                .path
                .as_ref()
                .is_none_or(|path| row.paths().any(|it| it == path))
        })
        .collect();
    if let Some(path) = place.path.as_ref().filter(|_| rows.is_empty()) {
        bail!(
            "nothing is pending in `{}`; `jev-lens show` lists what is",
            text::one_line(path.as_str())
        );
    }
    let reviewer = verdict.as_ref().and_then(|it| it.judge.reviewer.as_ref());
    let report = json!({ "version": 1, "reviewer": reviewer, "files": rows });
    context.report(&report, || {
        display::explanation(&rows, reviewer, terminal_width())
    })?;
    Ok(ExitCode::from(u8::from(
        reviewer.is_some_and(|it| it.error.is_some()),
    )))
}

/// A file whose own name ends like a line number is taken for itself.
fn place(store: &Store, cwd: &Path, typed: &str) -> Result<Place> {
    let numbered = typed.rsplit_once(':').filter(|_| !cwd.join(typed).exists());
    let numbered = numbered.and_then(|(name, line)| Some((name, Some(line.parse().ok()?))));
    let (name, line) = numbered.unwrap_or((typed, None));
    ensure!(line != Some(0), "lines are counted from 1");
    let verdict = store.pending_verdict()?;
    let row = verdict
        .as_ref()
        .and_then(|it| places::find_row(it, &store.root, cwd, name.as_ref()).ok());
    let located = platform::real_location(&cwd.join(name));
    let inside = located
        .strip_prefix(&store.root)
        .ok()
        .map(|it| RepoPath::new(platform::path_bytes(it)));
    let path = row.map(|row| row.path.clone()).or(inside);
    let path =
        path.with_context(|| format!("`{}` is not in this repository", text::one_line(name)))?;
    Ok(Place {
        path: Some(path),
        line,
    })
}
