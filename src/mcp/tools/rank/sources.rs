//! What is ranked. A *source* is one file, or one of the caller's candidates.

use std::collections::HashSet;

use anyhow::{bail, ensure};

use super::{Arguments, COST_REMEDY, Candidate, MAX_CANDIDATES};
use crate::jev;
use crate::mcp::files::{MAX_FILES, Selection, Skipped};
use crate::mcp::tools::check_cost;
use crate::mcp::{Call, chunk};
use crate::privacy::Redacted;

pub struct Source {
    /// A file's path or a candidate's id.
    pub name: String,
    /// The path as Jev may see it. An id is never sent.
    pub shown_path: Option<Redacted>,
    pub text: Redacted,
}

/// The sources, and the files skipped if they are files.
pub(super) fn gather(
    arguments: &Arguments,
    call: &mut Call<'_>,
) -> anyhow::Result<(Vec<Source>, Option<Skipped>)> {
    let mut selection = Selection::new(
        &call.root,
        &mut call.permits,
        arguments.include_ignored.unwrap_or(false),
    );
    match (&arguments.glob, &arguments.paths, &arguments.candidates) {
        (Some(glob), None, None) => {
            ensure!(!glob.trim().is_empty(), "`glob` is empty; try `src/**/*`");
            selection.add_glob(glob)?;
        }
        (None, Some(paths), None) => {
            let count = paths.len();
            ensure!(
                (1..=MAX_FILES).contains(&count),
                "`paths` takes 1 to 1,000 paths, not {count}"
            );
            ensure!(
                paths.iter().all(|path| !path.is_empty()),
                "`paths` holds an empty path"
            );
            paths.iter().try_for_each(|path| selection.add_path(path))?;
        }
        (None, None, Some(candidates)) => {
            ensure!(
                arguments.unit.is_none(),
                "`unit` applies only to `glob` and `paths`"
            );
            return Ok((from_candidates(candidates)?, None));
        }
        _ => bail!("give exactly one of `glob`, `paths` and `candidates`"),
    }
    ensure!(
        !selection.is_empty(),
        "no file matches under {}; `*` stays within one directory, and `**/` crosses any number",
        call.root.display()
    );
    // Far over the ceiling, sizes alone say so, with no need to read half a gigabyte.
    let (files, bytes) = selection.measure();
    let fewest_tokens = bytes / jev::BYTES_PER_TOKEN;
    let chunks = (bytes as usize).div_ceil(chunk::RANKING_CHARS);
    let scope = format!("{files} files in some {chunks} chunks or more");
    check_cost(fewest_tokens, &scope, COST_REMEDY)?;

    let (files, skipped) = selection.read_all();
    let sources = files.into_iter().map(|file| Source {
        shown_path: Some(Redacted::new(&file.path)),
        name: file.path,
        text: file.text,
    });
    Ok((sources.collect(), Some(skipped)))
}

fn from_candidates(candidates: &[Candidate]) -> anyhow::Result<Vec<Source>> {
    let count = candidates.len();
    ensure!(
        (1..=MAX_CANDIDATES).contains(&count),
        "`candidates` takes 1 to {MAX_CANDIDATES} items, not {count}"
    );
    let mut ids = HashSet::new();
    let mut sources = Vec::new();
    for Candidate { id, text } in candidates {
        ensure!(
            ids.insert(id),
            "two candidates have the id {id:?}; make each unique"
        );
        ensure!(
            !text.is_empty(),
            "candidate {id:?} has no text; leave it out"
        );
        sources.push(Source {
            name: id.clone(),
            shown_path: None,
            text: Redacted::new(text),
        });
    }
    Ok(sources)
}
