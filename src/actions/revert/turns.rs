//! Reverts by the snapshots around turns, which also hold what a turn wrote over.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::workbench::Workbench;
use super::{hunks, refusal};
use crate::change::{self, ChangedFile, keys};
use crate::events::{Event, Record, Seq, TurnSpan};
use crate::git::{Change, Oid};
use crate::projections::verdict::Which;
use crate::repo_path::RepoPath;

struct Span {
    /// The event that recorded it.
    seq: Seq,
    work: TurnSpan,
    /// Just after it.
    baseline: Oid,
    /// Just before it, if they were recorded.
    marks: Option<Oid>,
    /// The working tree after the span before.
    follows: Option<Oid>,
}

pub fn revert(bench: &mut Workbench<'_>, which: Which, only: &[PathBuf]) -> Result<()> {
    let view = bench.store.read()?;
    let own = match which {
        Which::Prompt(index) => {
            let prompt = view
                .last_run()?
                .run
                .as_ref()
                .and_then(|run| run.prompts.get(index));
            let prompt = prompt
                .with_context(|| format!("the verdict has no prompt {}", index + 1))?
                .seq;
            let mut later = spans(bench, |_, span| span.seq > prompt)?;
            later.retain(|span| span.work.prompts.contains(&prompt));
            later
        }
        // A prompt such as "yes" starts a turn, though not a task.
        Which::Last => spans(bench, |later, span| {
            later.first().is_none_or(|last| {
                (&last.work.began, &last.work.prompts) == (&span.work.began, &span.work.prompts)
            })
        })?,
    };
    ensure!(
        !own.is_empty(),
        "there is no such turn, or it changed no file"
    );
    ensure!(
        own.iter().all(|span| span.work.prompts.len() <= 1),
        "that turn overlapped another, so their changes cannot be told apart; revert files or hunks instead"
    );
    let is_wanted = |path: &RepoPath| {
        only.is_empty()
            || only
                .iter()
                .any(|it| path.under(&bench.store.root).starts_with(it))
    };
    let mut steps = Vec::new();
    for span in &own {
        let changes = bench.repo.changes(&span.work.before, &span.work.after);
        let mut changes = changes.context("the snapshots of that turn have expired")?;
        changes.retain(|Change { old, new, .. }| {
            !old.iter()
                .chain(new)
                .any(|it| bench.repo.is_placeholder(it))
        });
        let files = change::with_renames(bench.repo, &changes)?.into_iter();
        steps.extend(
            files
                .filter(|file| file.paths().any(is_wanted))
                .map(|file| (span, file)),
        );
    }
    let mut partly_accepted = BTreeSet::new();
    for (span, file) in &steps {
        if is_accepted_since(bench, span, file)? {
            partly_accepted.insert(&file.path);
        }
    }
    for (span, file) in steps
        .iter()
        .filter(|(_, file)| !partly_accepted.contains(&file.path))
    {
        bench
            .take_out(file, None, span.marks.as_ref())
            .with_context(|| refusal(&file.path))?;
    }
    let verdict = view.pending_verdict()?;
    for path in partly_accepted {
        bench
            .left
            .push(format!("What you have accepted of {path} stays."));
        let mut written = HashSet::new();
        for (_, file) in steps.iter().filter(|(_, file)| file.path == *path) {
            written.extend(keys::between(
                bench.repo,
                path,
                file.old.as_ref(),
                file.new.as_ref(),
            )?);
        }
        if let Some(verdict) = &verdict
            && let Some(row) = verdict
                .files
                .iter()
                .find(|row| row.path == *path && !row.hunks.is_empty())
        {
            hunks::revert_written(bench, verdict, row, &written).with_context(|| refusal(path))?;
        }
    }
    Ok(())
}

/// The baseline lacks the person's uncommitted edits, so a file in which the agent built on one
/// goes back turn by turn. Returns whether this is such a file.
pub fn revert_over_persons_edit(bench: &mut Workbench<'_>, file: &ChangedFile) -> Result<bool> {
    let repo = bench.repo;
    let entry = |tree: &Oid| repo.entry(tree, &file.path).ok();
    let is_pending_at = |tree: &Oid| entry(tree).is_some_and(|it| it != file.old);
    let pending = spans(bench, |later, span| {
        file.old_path.is_none()
            && later.last().is_none_or(|it| is_pending_at(&it.work.before))
            && is_pending_at(&span.work.after)
    })?;
    let (mut steps, mut was_edited) = (Vec::new(), false);
    for span in pending {
        let Some((old, new)) = entry(&span.work.before)
            .zip(entry(&span.work.after))
            .filter(|(old, new)| old != new)
        else {
            continue;
        };
        let step = ChangedFile {
            old,
            new,
            ..file.clone()
        };
        if is_accepted_since(bench, &span, &step)? {
            return Ok(false);
        }
        let left_by_agent = span.follows.as_ref().and_then(entry);
        was_edited |= step.old != file.old && left_by_agent.as_ref() != Some(&step.old);
        steps.push((step, span.marks));
    }
    for (step, marks) in steps.iter().filter(|_| was_edited) {
        bench.take_out(step, None, marks.as_ref())?;
    }
    Ok(was_edited)
}

fn is_accepted_since(bench: &Workbench<'_>, span: &Span, file: &ChangedFile) -> Result<bool> {
    for path in file.paths() {
        if bench.repo.entry(&span.baseline, path)?
            != bench.repo.entry(&bench.position.baseline, path)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The spans from the newest back, for as long as each `is_wanted`, given the later ones.
fn spans(bench: &Workbench<'_>, is_wanted: impl Fn(&[Span], &Span) -> bool) -> Result<Vec<Span>> {
    let journal = bench.store.reader()?;
    let mut spans: Vec<Span> = Vec::new();
    let mut lacks_marks = false;
    for record in journal.newest_first("tracked") {
        let Record {
            seq,
            event: Event::Tracked(tracked),
            ..
        } = record?
        else {
            continue;
        };
        if let Some(oldest) = spans
            .last_mut()
            .filter(|_| std::mem::take(&mut lacks_marks))
        {
            oldest.marks = Some(tracked.position.marks);
        }
        for work in tracked.turns.into_iter().rev() {
            if let Some(oldest) = spans.last_mut() {
                oldest.follows = Some(work.after.clone());
            }
            let baseline = tracked.position.baseline.clone();
            let span = Span {
                seq,
                work,
                baseline,
                marks: None,
                follows: None,
            };
            if !is_wanted(&spans, &span) {
                return Ok(spans);
            }
            spans.push(span);
            lacks_marks = true;
        }
    }
    Ok(spans)
}
