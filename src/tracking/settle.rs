//! Brings the register and one work tree's baseline up to date with what has been recorded.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Context, Result};

use super::history::{History, Tips};
use super::register::{self, Acceptance, Db, Register};
use super::tracker::Tracker;
use super::within_turn::Work;
use super::{asked, recovery};
use crate::events::{
    BaselineReason, Batch, Clear, Picture, Position, Run, Seq, Time, Tracked, TurnSpan,
};
use crate::git::{self, Head, Repo};
use crate::platform;
use crate::projections::{Activity, Actor, Decision, Fold, Observation, State};
use crate::repo_path::RepoPath;
use crate::store::{Lock, SharedDir, Store};

/// Takes in every recorded snapshot and review, here and in the other work trees, and returns the
/// state after that.
pub fn settle(store: &Store, repo: &Repo) -> Result<State> {
    let state = store.state()?;
    if !is_due(store, &state) {
        return Ok(state);
    }
    run(store, repo, false)
}

/// As [`settle`], and also takes in the commits, merges and pushes that no snapshot has seen.
pub fn settle_with_refs(store: &Store, repo: &Repo) -> Result<State> {
    run(store, repo, true)
}

/// The same for the register alone. The work tree need not be tracked.
pub fn read_refs(store: &Store, repo: &Repo, shared: &SharedDir) -> Result<()> {
    let refs = refs_now(store, repo)?;
    let state = store.exists().then(|| super::end_abandoned_turns(store));
    let state = state.transpose()?.unwrap_or_default();
    let register = Register::open(repo, shared)?;
    let mut history = History::resume(&register, (store, &state), shared)?;
    for observation in &state.turns.observations {
        history.read_until(&observation.picture)?;
    }
    history.read_rest(Some(refs))?;
    history.save()?;
    register.commit()
}

/// To be read before the members' turns are, so that no act is seen without its turn.
fn refs_now(store: &Store, repo: &Repo) -> Result<(Time, Tips, Head)> {
    Ok((Time::now(), repo.tips()?, git::read_head(&store.root)?))
}

pub fn is_due(store: &Store, state: &State) -> bool {
    has_news(state) || is_behind_register(store, state)
}

/// Whether work may have been accepted since this work tree last looked.
fn is_behind_register(store: &Store, state: &State) -> bool {
    let known = state
        .position
        .as_ref()
        .and_then(|it| it.reviewed_head.as_ref());
    let now = Db::read(&SharedDir::of(store).register()).and_then(|db| db.edition().ok());
    known.is_none_or(|known| Some(known.as_of) != now)
}

/// Whether there is news here, or the register has some about a file that is pending here.
pub fn would_change(store: &Store, state: &State) -> Result<bool> {
    let Some(position) = state.position.as_ref().filter(|_| !has_news(state)) else {
        return Ok(true);
    };
    let db = Db::read(&SharedDir::of(store).register());
    let Some((db, known)) = db.zip(position.reviewed_head.as_ref()) else {
        return Ok(true);
    };
    if db.edition()?.register != known.as_of.register {
        return Ok(true);
    }
    let news = db.paths_reviewed_since(known.as_of.revision)?;
    if news.is_empty() {
        return Ok(false);
    }
    let pending = store
        .repo()?
        .changes(&position.baseline, &position.seen.tree)?;
    Ok(pending.iter().any(|change| news.contains(&change.path)))
}

/// Why work was accepted in any work tree, the latest first.
pub fn acceptances(store: &Store) -> Result<Vec<Acceptance>> {
    Db::read(&SharedDir::of(store).register()).map_or(Ok(Vec::new()), |db| db.acceptances())
}

fn has_news(state: &State) -> bool {
    !state.turns.observations.is_empty() || !state.decisions.is_empty()
}

fn run(store: &Store, repo: &Repo, with_refs: bool) -> Result<State> {
    let _tracker = Lock::exclusive(&store.dir.tracker_lock())?;
    let fold = store.read()?.fold()?;
    let (state, shared) = (&fold.state, SharedDir::join(store)?);
    let position = state.position.as_ref().context("tracking has not begun")?;
    let attempt = || advance(store, repo, &shared, &fold, with_refs);
    let advanced = match attempt() {
        Err(error) if error.downcast_ref().is_some_and(register::is_damage) => {
            platform::remove_if_present(&shared.register())?;
            attempt()
        }
        advanced => advanced,
    };
    let mut batch = Batch::default();
    let mut tracked = match advanced {
        Ok(tracked) => tracked,
        Err(error) if error.chain().any(is_passing_fault) => return Err(error),
        Err(error) => {
            tracing::error!("lost track of the history: {error:#}");
            recovery::start_again(store, repo, state, &mut batch)?
        }
    };
    if !has_news(state) && tracked.position == *position {
        return Ok(fold.state);
    }
    let Position {
        baseline,
        seen,
        head_tree,
        ..
    } = &tracked.position;
    let mut trees = vec![baseline.clone(), seen.tree.clone(), head_tree.clone()];
    trees.extend(
        tracked
            .position
            .reviewed_head
            .iter()
            .map(|head| head.tree.clone()),
    );
    if let Err(error) = repo.pin(&trees) {
        tracing::warn!("cannot keep the baseline safe from git gc: {error:#}");
    }
    if let Some(run) = fold.last.shown().filter(|_| state.awaits_review()) {
        tracked.cleared = no_longer_pending(repo, run, &tracked.position)?;
    }
    batch.push(Box::new(tracked));
    store.append(&batch)
}

/// Starting again would mend none of these, and would lose what the next attempt can take in.
fn is_passing_fault(cause: &(dyn std::error::Error + 'static)) -> bool {
    cause.is::<std::io::Error>() || cause.is::<rusqlite::Error>() || cause.is::<register::Newer>()
}

/// The register is committed first. If the journal then fails, doing all this again is harmless.
fn advance(
    store: &Store,
    repo: &Repo,
    shared: &SharedDir,
    Fold { state, last }: &Fold,
    with_refs: bool,
) -> Result<Tracked> {
    let position = state.position.as_ref().context("tracking has not begun")?;
    let refs = with_refs.then(|| refs_now(store, repo)).transpose()?;
    let register = Register::open(repo, shared)?;
    let mut history = History::resume(&register, (store, state), shared)?;
    let stashed = history.stashed_elsewhere(position)?;
    let mut tracker = Tracker::resume(&register, store.dir.name(), position, stashed)?;
    // A decision is about a tree that is older than any snapshot waiting here.
    let time_of = |seq| anyhow::Ok(store.reader()?.record(seq)?.map_or(state.ts, |it| it.ts));
    for (seq, decision) in &state.decisions {
        match decision {
            Decision::Review(review) => tracker.review(review, (*seq, time_of(*seq)?))?,
            Decision::Undo(undo) => tracker.undo_review(undo, time_of(undo.review)?)?,
            Decision::Restore(files) => tracker.restore(files)?,
        }
    }
    let reviewed = tracker.baseline.clone();
    let mut turns = Vec::new();
    let mut since = 0;
    let (mut clear, mut baseline) = (Vec::new(), reviewed.clone());
    let mut note_if_clear = |tracker: &Tracker<'_>| {
        let by_acceptance =
            std::mem::replace(&mut baseline, tracker.baseline.clone()) != tracker.baseline;
        if state.checks.has_failures() && !tracker.has_agents_work()? {
            let (at, branch) = (tracker.seen.at, tracker.seen.head.branch.clone());
            clear.push(Clear {
                at,
                branch,
                by_acceptance,
            });
        }
        anyhow::Ok(())
    };
    for observation in &state.turns.observations {
        history.read_until(&observation.picture)?;
        let span = (tracker.seen.at, observation.picture.at);
        asked::accept(&register, &history, (state, last), span)?;
        turns.extend(take_in(&mut tracker, state, observation, since)?);
        note_if_clear(&tracker)?;
        since = observation.seq;
    }
    history.read_rest(refs)?;
    tracker.follow_register()?;
    note_if_clear(&tracker)?;
    history.save()?;
    let reason = match &tracker.baseline {
        baseline if *baseline != reviewed => Some(BaselineReason::CommitClean),
        _ => (!state.decisions.is_empty()).then_some(BaselineReason::Reviewed),
    };
    let position = tracker.finish()?;
    register.commit()?;
    Ok(Tracked {
        through: state.seq,
        position,
        reason,
        turns,
        cleared: Vec::new(),
        clear,
    })
}

/// Returns the agent's part in it, if it had one.
fn take_in(
    tracker: &mut Tracker<'_>,
    state: &State,
    Observation {
        seq,
        picture,
        actor,
    }: &Observation,
    since: Seq,
) -> Result<Option<TurnSpan>> {
    let (earlier, after) = (tracker.seen.tree.clone(), picture.tree.clone());
    let span = match actor {
        Actor::Person => {
            tracker.between_turns(picture, false)?;
            return Ok(None);
        }
        Actor::Unknown => {
            tracker.between_turns(picture, true)?;
            let before = if earlier == after {
                &after
            } else {
                &tracker.baseline
            };
            TurnSpan {
                prompts: Vec::new(),
                began: tracker.baseline.clone(),
                before: before.clone(),
                after,
            }
        }
        Actor::Agent(Activity { prompts, began }) => {
            let edits = state.turns.edits.iter();
            let during = edits.filter(|edit| edit.ts >= tracker.seen.at && edit.seq < *seq);
            let work = Work {
                prompts: &|path| prompts_for(state, path, prompts, since..*seq),
                written: during.map(|edit| edit.file.clone()).collect(),
                may_discard: state
                    .spells
                    .all
                    .iter()
                    .any(|it| it.overlaps(tracker.seen.at, picture.at)),
            };
            TurnSpan {
                prompts: prompts.iter().copied().collect(),
                began: began.clone().unwrap_or(earlier),
                before: tracker.within_turn(picture, &work)?,
                after,
            }
        }
    };
    Ok((span.before != span.after).then_some(span))
}

/// When turns overlap, the one whose tools wrote the file caused the change.
fn prompts_for(
    state: &State,
    path: &RepoPath,
    suspects: &BTreeSet<Seq>,
    during: Range<Seq>,
) -> Vec<Seq> {
    let edits = state.turns.edits.iter().rev();
    let writer = edits
        .filter(|edit| edit.file == *path && during.contains(&edit.seq))
        .filter_map(|edit| edit.prompt)
        .find(|prompt| suspects.contains(prompt));
    writer.map_or_else(|| suspects.iter().copied().collect(), |prompt| vec![prompt])
}

/// Takes all that differs between `start` and `picture` for one turn of the agent's.
pub(super) fn as_one_turn(
    store: &Store,
    repo: &Repo,
    state: &State,
    start: &Position,
    picture: &Picture,
) -> Result<Tracked> {
    let shared = SharedDir::join(store)?;
    let register = Register::open(repo, &shared)?;
    let mut history = History::resume(&register, (store, state), &shared)?;
    for observation in &state.turns.observations {
        history.read_until(&observation.picture)?;
    }
    history.save()?;
    let mut tracker = Tracker::resume(&register, store.dir.name(), start, Vec::new())?;
    let work = Work {
        prompts: &|_| Vec::new(),
        written: BTreeSet::new(),
        // `start` is no real snapshot, so it tells nothing of the person's uncommitted work.
        may_discard: false,
    };
    let span = TurnSpan {
        prompts: Vec::new(),
        began: start.baseline.clone(),
        before: tracker.within_turn(picture, &work)?,
        after: picture.tree.clone(),
    };
    let position = tracker.finish()?;
    register.commit()?;
    Ok(Tracked {
        through: state.seq,
        position,
        reason: Some(BaselineReason::FirstRun),
        turns: vec![span],
        cleared: Vec::new(),
        clear: Vec::new(),
    })
}

fn no_longer_pending(repo: &Repo, run: &Run, position: &Position) -> Result<Vec<RepoPath>> {
    let changes = repo.changes(&position.baseline, &position.seen.tree)?;
    let pending: BTreeSet<&RepoPath> = changes.iter().map(|change| &change.path).collect();
    let files = run.files.iter().filter(|file| {
        !file
            .old_path
            .as_ref()
            .is_some_and(|old| pending.contains(old))
    });
    let paths = files.map(|file| &file.path).chain(&run.skipped);
    Ok(paths
        .filter(|path| !pending.contains(path))
        .cloned()
        .collect())
}
