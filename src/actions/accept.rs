//! What a person does with a verdict: looks at it, accepts it or waves it away.

use anyhow::{Context, Result, bail, ensure};

use super::judge_again;
use super::kept::{Divided, Kept};
use super::places::Selection;
use crate::ask::Progress;
use crate::change::ChangedFile;
use crate::events::{Batch, Dismissed, KeptPart, Position, Reviewed};
use crate::projections::verdict::{FileRow, HunkRow};
use crate::projections::{State, Verdict};
use crate::repo_path::RepoPath;
use crate::settings::Settings;
use crate::store::{Store, View};
use crate::tracking::{self, elsewhere};
use crate::{git, text};

/// Looks at the repository again, so that the verdict knows of later edits and commits.
/// Returns whether the agent has pending work in a tree that no judge has seen.
pub fn refresh(store: &Store) -> Result<bool> {
    // What was recorded can still be shown, and may be the verdict on this very fault.
    look_again(store).or_else(|error| {
        tracing::error!("cannot look at the working tree: {error:#}");
        store.recover_from(&error);
        store.pending_verdict().map(|_| true)
    })
}

fn look_again(store: &Store) -> Result<bool> {
    if !store.exists() || store.state()?.position.is_none() {
        return Ok(false);
    }
    let repo = store.repo()?;
    tracking::observe(store, &repo)?;
    let state = elsewhere::strike_work_left(store, &repo, tracking::settle(store, &repo)?)?;
    has_unjudged_work(store, &state)
}

pub(super) fn has_unjudged_work(store: &Store, state: &State) -> Result<bool> {
    let is_new = |it: &Position| {
        it.baseline != it.seen.tree && state.last_judged_tree.as_ref() != Some(&it.seen.tree)
    };
    Ok(state.position.as_ref().is_some_and(is_new)
        && elsewhere::has_agents_work(&store.repo()?, state)?)
}

pub struct Accepted {
    pub files: usize,
    /// In files that are still pending.
    pub hunks: usize,
    pub remaining: usize,
}

/// Accepts what `shown` showed of `selection`, or all of it if that is empty.
pub fn mark_reviewed(
    store: &Store,
    shown: &Verdict,
    selection: &Selection<'_>,
) -> Result<Accepted> {
    let (accepted, view) = record(store, shown, selection)?;
    if !view.state.decisions.is_empty() {
        drop(view);
        settle(store)?;
    }
    Ok(accepted)
}

/// Moves the baseline to what has been accepted, and tells the other work trees.
pub fn settle(store: &Store) -> Result<()> {
    tracking::settle(store, &store.repo()?).map(drop)
}

/// The part of [`mark_reviewed`] that cannot wait. Any later hook or command would [`settle`] it.
pub fn record(
    store: &Store,
    shown: &Verdict,
    selection: &Selection<'_>,
) -> Result<(Accepted, View)> {
    let Kept {
        whole,
        parts,
        baseline,
        tree,
    } = match selection.is_empty() {
        true => Kept::everything(store, shown)?,
        false => Kept::of(store, shown, selection)?,
    };
    let accepted = Accepted {
        files: (whole.iter().map(|row| row.file_count()).sum::<usize>()).min(shown.summary.files),
        hunks: parts.iter().map(|part| part.portions.len()).sum(),
        remaining: shown.files.len() - whole.len(),
    };
    let mut locked = store.lock()?;
    let current = locked.state.current.as_ref();
    let Some(current) = current.filter(|current| current.id == shown.id) else {
        bail!(
            "a newer verdict has replaced {}; look at that one first",
            shown.id
        );
    };
    let is_all = accepted.remaining == 0;
    let skipped = shown.summary.skipped.iter();
    let skipped = skipped.filter(|path| is_all || selection.skipped.contains(path));
    let paths = whole.iter().flat_map(|row| row.paths()).chain(skipped);
    // Files that were stashed or reverted are not on show, and so are not accepted.
    let last = locked.last_run()?;
    let hidden = !last.cleared.is_subset(&last.reviewed_files);
    let review = Reviewed {
        run: current.run,
        verdict_id: shown.id.clone(),
        baseline,
        tree,
        files: (!is_all || hidden).then(|| paths.cloned().collect()),
        parts,
    };
    locked.append(&Batch::of(review))?;
    Ok((accepted, locked.into_view()))
}

/// Takes the latest acceptance back, and returns what it was of, in words.
pub fn undo(store: &Store, settings: &Settings, progress: Progress<'_>) -> Result<String> {
    const NONE: &str = "there is no acceptance to take back";
    ensure!(store.exists(), NONE);
    let repo = store.repo()?;
    let head = git::read_head(&store.root)?.commit;
    let mut locked = store.lock()?;
    let latest = locked
        .last_run()?
        .acceptances
        .latest()
        .cloned()
        .context(NONE)?;
    let review = &latest.undo.of;
    ensure!(
        latest.head == head,
        "another commit is checked out than when you last accepted something, so that cannot be taken back"
    );
    ensure!(
        !review.accepts_something() || repo.changes(&review.baseline, &review.tree).is_ok(),
        "the last acceptance is too old to take back"
    );
    locked.append(&Batch::of(latest.undo.clone()))?;
    drop(locked);
    if tracking::settle(store, &repo)?.current.is_none() {
        judge_again(store, settings, false, progress)?;
    }
    Ok(in_words(review))
}

/// What an acceptance was of.
pub(super) fn in_words(review: &Reviewed) -> String {
    let hunks = |part: &KeptPart| {
        format!(
            "{} of {}",
            text::count(part.portions.len(), "hunk"),
            part.path
        )
    };
    let mut named = Vec::from_iter(review.files.iter().flatten().map(ToString::to_string));
    named.extend(review.parts.iter().map(hunks));
    match named.is_empty() {
        true => "the whole verdict".into(),
        false => text::some_of(&named, 3),
    }
}

/// Keeps the flagged files of `shown` from opening a popup until their content changes.
pub fn dismiss(store: &Store, shown: &Verdict) -> Result<usize> {
    let flagged = shown.files.iter().filter(|row| row.flagged);
    let dismissed = Dismissed {
        verdict_id: shown.id.clone(),
        files: flagged
            .map(|row| (row.path.clone(), row.blob.clone()))
            .collect(),
    };
    let count = dismissed.files.len();
    store.append(&Batch::of(dismissed))?;
    Ok(count)
}

/// The two sides of `row`, as the verdict judged them.
pub fn changed_file(
    repo: &crate::git::Repo,
    verdict: &Verdict,
    row: &FileRow,
) -> Result<ChangedFile> {
    changed_at(repo, verdict, (&row.path, row.old_path.as_ref()))
}

/// The same for a path and any old one, which need have no row.
pub(super) fn changed_at(
    repo: &git::Repo,
    verdict: &Verdict,
    (path, old_path): (&RepoPath, Option<&RepoPath>),
) -> Result<ChangedFile> {
    Ok(ChangedFile {
        path: path.clone(),
        old_path: old_path.cloned(),
        old: repo.entry(&verdict.baseline, old_path.unwrap_or(path))?,
        new: repo.entry(&verdict.tree, path)?,
    })
}

/// The old side of `row`, with the `wanted` hunks made in it.
pub fn baseline_with(
    repo: &git::Repo,
    verdict: &Verdict,
    row: &FileRow,
    wanted: impl Fn(&HunkRow) -> bool,
) -> Result<Vec<u8>> {
    Ok(Divided::of(repo, verdict, row)?.text_with(|at| wanted(&row.hunks[at])))
}

impl std::fmt::Display for Accepted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.files, self.remaining) {
            (files, remaining) if self.hunks > 0 => {
                let files = (files > 0).then(|| text::count(files, "file") + " and ");
                let (hunks, remaining) = (
                    text::count(self.hunks, "hunk"),
                    text::count(remaining, "file"),
                );
                write!(
                    f,
                    "marked {}{hunks} reviewed; {remaining} still pending",
                    files.unwrap_or_default()
                )
            }
            (0, remaining @ 1..) => write!(f, "marked reviewed; {remaining} still pending"),
            (0, 0) => write!(f, "marked reviewed"),
            (files, 0) => write!(f, "marked {} reviewed", text::count(files, "file")),
            (files, remaining) => write!(
                f,
                "marked {} reviewed; {remaining} still pending",
                text::count(files, "file")
            ),
        }
    }
}
