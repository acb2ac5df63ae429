//! Gathers the roots: the texts and objects that must outlive their age.

use anyhow::Result;

use super::UnreviewedPrompts;
use crate::events::{Event, Journal, Position, Time};
use crate::git::Repo;
use crate::projections::{EARLIER_PROMPTS, Roots};
use crate::store::View;

/// Each brings up to four trees for the sweep to walk.
const TURNS_KEPT: usize = 100;

pub fn roots(
    view: &View,
    repo: &Repo,
    unreviewed: UnreviewedPrompts,
    cutoff: Time,
) -> Result<Roots> {
    let (state, mut roots) = (&view.state, Roots::default());
    state.add_roots(&mut roots);
    if state.awaits_review() {
        view.last_run()?.add_roots(&mut roots);
    }
    view.last_run()?.acceptances.add_roots(&mut roots, cutoff);
    if let Some(position) = &state.position {
        roots.events.extend(unreviewed(repo, position)?);
    }
    for seq in roots.events.clone() {
        let task = state.turns.task(seq, EARLIER_PROMPTS);
        roots.add_texts(task.iter().map(|prompt| &prompt.text));
        match view.journal.record(seq)?.map(|record| record.event) {
            Some(Event::Prompt(prompt)) => roots.add_texts(&prompt.text),
            Some(Event::TaskAdded(added)) => roots.add_texts([&added.text]),
            Some(Event::Stop(stop)) => roots.add_texts(&stop.message),
            _ => {}
        }
    }
    add_pending_turns(&mut roots, &view.journal, cutoff)?;
    for kind in ["stripped", "reverted"] {
        add_undoable(&mut roots, &view.journal, kind, cutoff)?;
    }
    Ok(roots)
}

/// The turns since nothing was last pending can be reverted.
fn add_pending_turns(roots: &mut Roots, journal: &Journal, cutoff: Time) -> Result<()> {
    let mut turns = 0;
    for record in journal.newest_first("tracked") {
        let record = record?;
        let Event::Tracked(tracked) = record.event else {
            continue;
        };
        let Position {
            baseline,
            marks,
            seen,
            ..
        } = &tracked.position;
        let is_clear = *baseline == seen.tree && tracked.turns.is_empty();
        if is_clear || record.ts <= cutoff || turns >= TURNS_KEPT {
            break;
        }
        for turn in &tracked.turns {
            roots.add_trees([&turn.before, &turn.after, baseline, marks]);
            turns += 1;
        }
    }
    Ok(())
}

/// The last event of `kind` can always be undone, and earlier ones until they expire.
fn add_undoable(roots: &mut Roots, journal: &Journal, kind: &str, cutoff: Time) -> Result<()> {
    for (age, record) in journal.newest_first(kind).enumerate() {
        let record = record?;
        match record.event {
            _ if age > 0 && record.ts <= cutoff => break,
            Event::Stripped(strip) => roots
                .blobs
                .extend(strip.files.into_iter().map(|file| file.before)),
            Event::Reverted(revert) => {
                roots.add_trees(&revert.marks);
                let sides = revert
                    .files
                    .into_iter()
                    .flat_map(|file| [file.before, file.after]);
                roots.blobs.extend(sides.flatten().map(|saved| saved.blob));
            }
            _ => {}
        }
    }
    Ok(())
}
