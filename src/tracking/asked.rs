//! A person who reads a verdict and says "commit it" has accepted what it did not flag.

use anyhow::Result;

use super::delta::Fit;
use super::history::History;
use super::register::{Accepted, Act, Register, Unreviewed};
use crate::change::diff::TextDiff;
use crate::change::{hunks, keys};
use crate::events::{RemoteAct, Time};
use crate::git::{Change, Entry, Repo};
use crate::projections::verdict::FileRow;
use crate::projections::{LastRun, Spell, State, Verdict, compose};
use crate::repo_path::RepoPath;

/// Accepts those lines, wherever they are now committed, if the agent did as it was asked between
/// the two times of `span`.
pub fn accept(
    register: &Register<'_>,
    history: &History<'_>,
    (state, last): (&State, &LastRun),
    span: (Time, Time),
) -> Result<()> {
    let was_done = |spell: &&Spell| {
        spell.overlaps(span.0, span.1)
            && spell.asked_after.is_some()
            && spell.asked_after == state.current.as_ref().map(|current| current.run)
            && (history.agent_acted_since(spell.from) || spell.remote == Some(RemoteAct::Merge))
            && is_alone(state, spell, span.1)
    };
    let Some(run) = last
        .shown()
        .filter(|_| state.spells.all.iter().any(|it| was_done(&it)))
    else {
        return Ok(());
    };
    let Some(verdict) = compose(state, last, run.policy.current()) else {
        return Ok(());
    };
    let mut accepted = Accepted::new();
    for change in unflagged(register.repo, &verdict)? {
        let open = register.db.open_in_file(&change.path)?;
        if register.accept_in(open, (&change, &Unreviewed::Nothing), Fit::Unbroken)? {
            accepted.insert(change.path);
        }
    }
    register.log(
        span.1,
        Act::Asked {
            verdict: verdict.id,
        },
        accepted,
    )
}

/// Another session's agent, which nobody asked, may have made the commit.
fn is_alone(state: &State, spell: &Spell, until: Time) -> bool {
    let mut others = state
        .spells
        .all
        .iter()
        .filter(|it| it.session_id != spell.session_id);
    !others.any(|other| other.works_between(spell.from, until))
}

fn unflagged(repo: &Repo, verdict: &Verdict) -> Result<Vec<Change>> {
    let whole = |path: &RepoPath| {
        Ok::<_, anyhow::Error>(Change {
            path: path.clone(),
            old: repo.entry(&verdict.baseline, path)?,
            new: repo.entry(&verdict.tree, path)?,
        })
    };
    let mut changes = verdict
        .summary
        .skipped
        .iter()
        .map(whole)
        .collect::<Result<Vec<_>>>()?;
    // What the reviewer has yet to read may still be flagged.
    for row in verdict.files.iter().filter(|row| !row.awaited) {
        if !row.flagged {
            for path in [&row.path].into_iter().chain(&row.old_path) {
                changes.push(whole(path)?);
            }
        } else if row.old_path.is_none() && row.hunks.iter().any(|hunk| !hunk.flagged) {
            changes.extend(unflagged_hunks(repo, row, whole(&row.path)?)?);
        }
    }
    Ok(changes)
}

fn unflagged_hunks(repo: &Repo, row: &FileRow, change: Change) -> Result<Option<Change>> {
    let text = |side: &Option<Entry>| keys::text_of(repo, &change.path, side.as_ref());
    let Some(((old, new), kept)) = text(&change.old)?
        .zip(text(&change.new)?)
        .zip(change.old.as_ref().or(change.new.as_ref()))
    else {
        return Ok(None);
    };
    let mut shown = hunks::split(change.path.as_str(), &TextDiff::new(&old, &new));
    shown.retain(|hunk| row.hunks.iter().any(|it| it.id == hunk.id && !it.flagged));
    let (mode, id) = (
        kept.mode,
        repo.write_blob(&hunks::apply(&old, &new, &shown))?,
    );
    Ok(Some(Change {
        new: Some(Entry { mode, id }),
        ..change
    }))
}
