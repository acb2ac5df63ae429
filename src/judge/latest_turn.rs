//! What the latest turn did to the work that is pending.

use std::collections::HashMap;

use anyhow::Result;

use super::evidence::PendingFile;
use crate::change::{self, diff::Replacement};
use crate::events::{Author, FileEvidence, Hunk, LatestTurn, Seq, TurnSpan};
use crate::git::{Oid, Repo};
use crate::projections::rules::pending_paths;
use crate::tracking::Attribution;

/// What the turn of `span` has done since it began, to those of `files` that are its work.
pub fn of(
    repo: &Repo,
    span: &TurnSpan,
    files: &[PendingFile],
    pending: (&Oid, &Oid),
) -> Result<LatestTurn> {
    let is_its_work = |file: &&PendingFile| {
        let Attribution {
            author, prompts, ..
        } = &file.attribution;
        *author != Author::Person
            && (span.prompts.is_empty()
                || prompts.is_empty()
                || prompts.iter().any(|prompt| span.prompts.contains(prompt)))
    };
    let own = Vec::from_iter(files.iter().filter(is_its_work).map(|file| &file.evidence));
    let prompt = span.prompts.last().copied();
    let (mut sizes, mut also) = (Vec::new(), Vec::new());
    if (&span.began, &span.after) == pending {
        for file in own {
            sizes.push((file.added, file.removed, file.path.clone()));
            also.extend(of_other_prompts(file, prompt, |_| true));
        }
    } else {
        let by_path: HashMap<_, _> = own.iter().map(|&file| (&file.path, file)).collect();
        let (paths, mut changes) = (pending_paths(own), repo.changes(&span.began, &span.after)?);
        changes.retain(|change| paths.contains(&change.path));
        for file in change::with_renames(repo, &changes)? {
            let diff = file.read(repo)?.unwrap_or_default();
            if let Some(evidence) = by_path.get(&file.path) {
                let is_touched = |hunk: &Hunk| touches(&diff.replacements, hunk);
                also.extend(of_other_prompts(evidence, prompt, is_touched));
            }
            sizes.push((diff.added(), diff.removed(), file.path));
        }
    }
    also.sort();
    let largest = sizes
        .iter()
        .rev()
        .max_by_key(|(added, removed, _)| added + removed);
    Ok(LatestTurn {
        prompt,
        files: sizes.len(),
        added: sizes.iter().map(|size| size.0).sum(),
        removed: sizes.iter().map(|size| size.1).sum(),
        largest: largest.map(|size| size.2.clone()),
        also,
    })
}

/// The ids of what was touched in `file`, as far as its prompt does not say so.
fn of_other_prompts(
    file: &FileEvidence,
    prompt: Option<Seq>,
    is_touched: impl Fn(&Hunk) -> bool,
) -> Vec<String> {
    let hunks = file
        .hunks
        .iter()
        .filter(|hunk| hunk.prompt != prompt && is_touched(hunk));
    let whole = file.hunks.is_empty().then_some(&file.blob);
    hunks.map(|hunk| &hunk.id).chain(whole).cloned().collect()
}

/// A removal stands at the line after it, as it does in a hunk.
fn touches(replacements: &[Replacement], hunk: &Hunk) -> bool {
    let last_line = |it: &Replacement| it.new.end.max(it.new.start + 1);
    let first = replacements.partition_point(|it| last_line(it) < hunk.line as usize);
    (replacements.get(first)).is_some_and(|it| it.new.start < hunk.end_line as usize)
}
