//! Keeps the baseline: the tree of everything that needs no review.
//!
//! Hooks and workers record snapshots. `history` reads what git did between them into the
//! repository's `register`, which knows what is unreviewed in every commit. Each work tree's
//! `tracker` then moves its baseline to match, and marks the pending lines that are the agent's.
//! `docs/internals/tracking.md` gives the rules.

mod asked;
mod authorship;
mod between_turns;
mod catch_up;
mod delta;
mod discarded;
pub mod elsewhere;
mod history;
mod marks;
mod merge;
pub mod recovery;
mod register;
mod review;
mod settle;
mod tracker;
mod unreviewed;
mod within_turn;

use std::time::Duration;

use anyhow::{Context, Result};

pub use self::authorship::{Attribution, Authorship};
pub use self::catch_up::{catch_up, catch_up_if_affected, is_behind_git};
pub use self::register::{Acceptance, Act};
pub use self::settle::{acceptances, read_refs, settle};
pub use self::tracker::tree_of;
pub use self::unreviewed::unreviewed_prompts;
use crate::events::{BaselineReason, Batch, Picture, Position, Snapshot, Stop, Time, Tracked};
use crate::git::{self, Oid, Repo};
use crate::platform;
use crate::projections::State;
use crate::store::{SharedDir, Store};

/// A turn with no process to watch is over after this long a silence.
const SILENCE: Duration = Duration::from_hours(12);

/// The repository as it is now.
pub fn picture(store: &Store, repo: &Repo) -> Result<Picture> {
    let (at, head) = (Time::now(), git::read_head(&store.root)?);
    let tips = history::write_tips(repo, &repo.tips()?)?;
    let tree = repo
        .snapshot(&store.data.0)
        .context("cannot snapshot the working tree")?;
    Ok(Picture {
        tree,
        head,
        tips,
        at,
    })
}

/// Records a stop for each open turn whose host has died, and returns the state after that.
pub fn end_abandoned_turns(store: &Store) -> Result<State> {
    let state = store.state()?;
    if abandoned_turns(&state).events.is_empty() {
        return Ok(state);
    }
    let mut locked = store.lock()?;
    locked.append(&abandoned_turns(&locked.state))?;
    Ok(locked.into_view().state)
}

/// A stop for each open turn whose host has died.
pub fn abandoned_turns(state: &State) -> Batch {
    let mut batch = Batch::default();
    for known in state.turns.sessions.values().filter(|known| known.open) {
        let over = match known.session.pid {
            Some(pid) => !platform::process_is_alive(pid),
            None => Time::now().since(known.last_seen) > SILENCE,
        };
        if over {
            batch.push(Stop::abandoned(known.session.clone(), state.mode));
        }
    }
    batch
}

/// Records a snapshot, unless nothing has happened since the last one.
pub fn observe(store: &Store, repo: &Repo) -> Result<()> {
    recovery::finish_start(store)?;
    let state = end_abandoned_turns(store)?;
    recovery::discard_damaged(repo, &state)?;
    if state.position.is_none() {
        let start = start_from_head(store, repo, &state, None)?;
        begin(store, start)?;
    }
    store.dir.note_look();
    let picture = picture(store, repo)?;
    let unchanged = state
        .turns
        .latest
        .as_ref()
        .is_some_and(|latest| latest.picture.shows_the_same_as(&picture));
    if !unchanged || state.turns.snapshot_is_behind() {
        store.append(&Batch::of(Snapshot {
            picture,
            after: state.seq,
        }))?;
    }
    Ok(())
}

/// Appends `start`, unless another process has begun tracking meanwhile.
pub fn begin(store: &Store, start: Batch) -> Result<()> {
    SharedDir::join(store)?;
    let mut locked = store.lock()?;
    if locked.state.position.is_none() {
        locked.append(&start)?;
    }
    Ok(())
}

/// The start of tracking when a session opens: whatever is there already needs no review.
pub fn start_from_picture(repo: &Repo, picture: &Picture) -> Result<Batch> {
    let position = position_at(repo, picture.tree.clone(), picture.clone())?;
    Ok(Batch::of(started(position, BaselineReason::SessionStart)))
}

/// The start of tracking when work may be under way: from a lost journal's baseline if there is
/// one, else from `HEAD` as it was before any commit made since `turn_began`.
pub fn start_from_head(
    store: &Store,
    repo: &Repo,
    state: &State,
    turn_began: Option<Time>,
) -> Result<Batch> {
    let mut at = Time::now();
    let (mut head, mut tips) = (git::read_head(&store.root)?, repo.tips()?);
    if let Some(began) = recovery::first_turn(store)?.or(turn_began) {
        at = at.min(began);
        let entries = repo.reflog("HEAD", 1000)?.into_iter();
        let in_turn = entries.take_while(|entry| entry.seconds >= began.0 / 1000);
        for made in in_turn.filter(|entry| history::Deed::of(entry).makes_a_commit()) {
            tips.retain(|_, tip| *tip != made.new);
            head.commit = made.old;
        }
    }
    let recovered = recovery::inherited_baseline(store, repo, state, &head)?;
    let baseline = recovered.map_or_else(|| tree_of(repo, &head), Ok)?;
    let seen = Picture {
        tree: baseline.clone(),
        head,
        tips: history::write_tips(repo, &tips)?,
        at,
    };
    Ok(Batch::of(started(
        position_at(repo, baseline, seen)?,
        BaselineReason::FirstRun,
    )))
}

fn position_at(repo: &Repo, baseline: Oid, seen: Picture) -> Result<Position> {
    Ok(Position {
        baseline,
        marks: repo.empty_tree(),
        head_tree: tree_of(repo, &seen.head)?,
        seen,
        reviewed_head: None,
        owed: Vec::new(),
    })
}

fn started(position: Position, reason: BaselineReason) -> Box<Tracked> {
    Box::new(Tracked {
        through: 0,
        position,
        reason: Some(reason),
        turns: Vec::new(),
        cleared: Vec::new(),
        clear: Vec::new(),
    })
}
