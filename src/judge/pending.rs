//! Judges what is pending and publishes the verdict. One judge a repository runs at a time.

use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::examine::{Examined, Subject, examine};
use super::{Context, Place, claims, proof, revision, worker};
use crate::ask::{Progress, Purse};
use crate::events::{
    Batch, Fault, Judged, LatestTurn, Outcome, Proof, Record, Run, Session, Skip, Skipped, Trigger,
};
use crate::git::{Oid, Repo};
use crate::privacy::Redacted;
use crate::projections::State;
use crate::settings::Settings;
use crate::store::{Lock, Store, View, notices};
use crate::text;
use crate::tracking::recovery::mend_objects;
use crate::tracking::{self, Authorship};

#[derive(Clone, Debug)]
pub struct Options {
    pub trigger: Trigger,
    /// Judges even a quiet change, and writes a verdict even if the last one still holds.
    pub force: bool,
    /// The session to name in the verdict, instead of the one that stopped last.
    pub session: Option<String>,
    /// Does nothing if another judge has covered every stop meanwhile.
    pub only_for_stops: bool,
    /// Takes no snapshot, and finishes a review that was begun.
    pub resumes: bool,
    /// Returns once the reviewer has answered. Otherwise a worker waits for that.
    pub awaits_reviewer: bool,
    pub explain: Option<Place>,
}

impl Options {
    pub fn new(trigger: Trigger) -> Self {
        Self {
            trigger,
            force: false,
            session: None,
            only_for_stops: false,
            resumes: false,
            awaits_reviewer: true,
            explain: None,
        }
    }

    /// For a command that has other work than the verdict.
    pub fn at_once(trigger: Trigger) -> Self {
        Self {
            awaits_reviewer: false,
            ..Self::new(trigger)
        }
    }
}

/// Judges the working tree as it is now. Returns why there is no new verdict, if there is none.
///
/// A fault becomes a verdict too, so that an older green cannot stand in for this tree.
pub fn judge_pending(
    store: &Store,
    settings: &Settings,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Option<Skip>> {
    store.create_dir()?;
    let _alive = Lock::shared(&store.dir.workers_lock())?;
    let attempt = || {
        let judged = panic::catch_unwind(AssertUnwindSafe(|| {
            observe_and_judge(store, settings, options, progress)
        }));
        judged.unwrap_or_else(|_| {
            Err(anyhow!(
                "the judge crashed; see {}",
                store.data.diagnostics().display()
            ))
        })
    };
    let judged = match attempt() {
        Err(error) if store.recover_from(&error) || mend_objects(store) => attempt(),
        judged => judged,
    };
    if let Err(error) = &judged
        && let Err(unrecorded) = publish_fault(store, settings, options, error)
    {
        tracing::error!("cannot record the fault: {unrecorded:#}");
    }
    judged
}

fn observe_and_judge(
    store: &Store,
    settings: &Settings,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Option<Skip>> {
    let repo = store.repo()?;
    progress("taking a snapshot", 0, 0);
    // Before waiting for another judge: whatever changes meanwhile is not this turn's.
    if !options.resumes {
        tracking::observe(store, &repo)?;
    }
    let mut judge = Some(Lock::exclusive(&store.dir.judge_lock())?);
    loop {
        let state = tracking::elsewhere::note_work_left(store, &repo, caught_up(store, &repo)?)?;
        // More may have been recorded meanwhile.
        if !state.turns.observations.is_empty()
            || !state.decisions.is_empty()
            || has_unseen_stop(&state)
        {
            continue;
        }
        if options.only_for_stops && state.unjudged_stops.is_empty() {
            return Ok(Some(Skip::Coalesced));
        }
        if let Some(published) = judge_once(
            (store, &mut judge),
            settings,
            &repo,
            state,
            options,
            progress,
        )? {
            return Ok(published);
        }
    }
}

/// The state once every recorded stop has a snapshot after it, and the tracker has them all.
pub(super) fn caught_up(store: &Store, repo: &Repo) -> Result<State> {
    loop {
        let state = tracking::settle(store, repo)?;
        if has_unseen_stop(&state) {
            tracking::observe(store, repo)?;
        } else if state.turns.observations.is_empty() && state.decisions.is_empty() {
            return Ok(state);
        }
    }
}

fn has_unseen_stop(state: &State) -> bool {
    let seen_through = state.turns.latest.as_ref().map_or(0, |latest| latest.after);
    state
        .unjudged_stops
        .iter()
        .any(|stop| stop.seq > seen_through)
}

pub(super) fn subject<'a>(
    repo: &'a Repo,
    state: &'a State,
    options: &'a Options,
) -> Result<Subject<'a>> {
    let position = state
        .position
        .as_ref()
        .ok_or_else(|| anyhow!("tracking has not begun"))?;
    Ok(Subject {
        baseline: &position.baseline,
        tree: &position.seen.tree,
        authorship: Authorship::at(repo, position)?,
        spans: state.spans.iter().map(|(_, span)| span.clone()).collect(),
        task: None,
        trigger: options.trigger,
        may_skip: !options.force,
        explain: options.explain.as_ref(),
        is_ours: true,
    })
}

/// Returns `None` if a review came in meanwhile, which makes the result out of date. Otherwise the
/// `judge` lock is given up once the verdict is out.
fn judge_once(
    (store, judge): (&Store, &mut Option<Lock>),
    settings: &Settings,
    repo: &Repo,
    mut state: State,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Option<Option<Skip>>> {
    let position = state
        .position
        .clone()
        .ok_or_else(|| anyhow!("tracking has not begun"))?;
    let (context, mut asker) = Context::open(
        store,
        settings,
        repo,
        &position.head_tree,
        (&position.baseline, &state.spans),
        progress,
    )?;
    if let Some(reviewer) = &mut asker.reviewer {
        reviewer.is_asked = false;
        if options.trigger == Trigger::Stop {
            let prompt = state
                .turns
                .sessions
                .values()
                .filter_map(|it| it.prompt)
                .max();
            reviewer.purse = prompt.map_or_else(Purse::of_command, |it| Purse::of_turn(store, it));
        }
    }
    let mut batch = claims::examine(&context, &mut asker, &state)?;
    for event in batch.events.iter().cloned() {
        state.checks.apply(&Record {
            seq: state.seq,
            ts: state.ts,
            event,
        });
    }
    let mut examined = examine(
        &context,
        &mut asker,
        &state,
        subject(repo, &state, options)?,
    )?;
    asker.write_last_request()?;

    let mut outstanding = None;
    if let Examined::Judged(run, lanes, rest) = &mut examined {
        outstanding = rest.take();
        batch.extend(std::mem::take(lanes));
        run.session = session(&state, options);
        run.proof = proof_for(store, settings, &batch, run)?;
    }

    let mut locked = store.lock()?;
    if locked.state.last_review != state.last_review {
        return Ok(None);
    }
    let skip = match examined {
        Examined::Skipped(why) => Some(why),
        Examined::Judged(run, ..) if !options.force && still_holds(&locked, &run)? => {
            Some(Skip::Coalesced)
        }
        Examined::Judged(mut run, ..) => {
            let fold = locked.fold()?.followed_by(batch.events.clone());
            // An acceptance that is taken back brings its turn back too.
            let is_pending = |it: &&Run| state.awaits_review() || it.tree == run.tree;
            let before = fold.last.run.as_ref().filter(is_pending);
            let earlier = before.and_then(|it| it.turn.clone());
            run.turn = run.turn.or(earlier.map(|turn| LatestTurn {
                largest: None,
                ..turn
            }));
            batch.push(Box::new(fold.record(*run)));
            None
        }
    };
    if let Some(why) = skip {
        batch.push(Skipped {
            mode: settings.mode(&store.root),
            covers: state.seq,
            why,
            tree: position.seen.tree.clone(),
        });
    }
    locked.append(&batch)?;
    announce(store, &locked, &state)?;
    if outstanding.is_none() {
        locked.journal.flush()?;
    }

    let run = locked.into_view().state.current.map(|current| current.run);
    judge.take();
    match outstanding.zip(run) {
        Some((rest, run)) if options.awaits_reviewer => {
            revision::revise(store, &mut asker, *rest, (run, &state))?
        }
        Some(_) => {
            store.dir.expect_worker();
            worker::spawn(store)?;
        }
        None => {}
    }
    Ok(Some(skip))
}

/// An editor may announce a verdict only once, so at a stop one that would open no popup waits
/// for jev-gates, which judges the same stop.
fn proof_for(
    store: &Store,
    settings: &Settings,
    batch: &Batch,
    run: &Run,
) -> Result<Option<Proof>> {
    let Some(patience) = settings.proof_wait.filter(|_| proof::gates_installed()) else {
        return Ok(None);
    };
    let view = store.read()?;
    let is_final = run.next_id.is_none();
    let waits = run.trigger == Trigger::Stop && is_final && !still_holds(&view, run)? && {
        let fold = view.fold()?.followed_by(batch.events.clone());
        fold.preview(Box::new(Judged::whole(run.clone())))
            .is_some_and(|it| !it.interrupt)
    };
    let fresh = proof::await_new(store, &view, if waits { patience } else { Duration::ZERO })?;
    Ok(fresh.or_else(|| Some(proof::read(store, &view.state)?.0)))
}

fn session(state: &State, options: &Options) -> Option<Session> {
    let sessions = &state.turns.sessions;
    match options
        .session
        .as_ref()
        .or(state.unjudged_stops.last().map(|stop| &stop.session_id))
    {
        Some(id) => Some(sessions.get(id).map_or_else(
            || Session {
                id: id.clone(),
                ..Session::default()
            },
            |known| known.session.clone(),
        )),
        None => sessions
            .values()
            .max_by_key(|known| known.last_seen)
            .map(|known| known.session.clone()),
    }
}

/// Whether the verdict there is, less its reviewed files, says all that `run` would.
fn still_holds(view: &View, run: &Run) -> Result<bool> {
    let last = view.last_run()?;
    let Some(shown) = last.shown().filter(|_| view.state.awaits_review()) else {
        return Ok(false);
    };
    let unreviewed = shown
        .files
        .iter()
        .filter(|file| !last.reviewed_files.contains(&file.path));
    let new_worry = run.overall.is_some_and(|overall| {
        1.0 - overall.look < run.policy.green && shown.overall != run.overall
    });
    Ok(!new_worry
        && last.kept.is_empty()
        && last.cleared.is_subset(&last.reviewed_files)
        && unreviewed.eq(&run.files)
        && (&shown.tree, &shown.skipped) == (&run.tree, &run.skipped)
        && (&shown.judge, shown.policy, shown.mode) == (&run.judge, run.policy, run.mode))
}

/// Tells each session whose stop was judged.
pub(super) fn announce(store: &Store, view: &View, judged: &State) -> Result<()> {
    if !judged.unjudged_stops.is_empty()
        && let Some(verdict) = view.pending_verdict()?
        // Another try at the same work is news only once something comes of it.
        && judged.current.as_ref().is_none_or(|it| verdict.next_id.as_ref() != Some(&it.id))
    {
        for stop in &judged.unjudged_stops {
            notices::announce(store, &stop.session_id, &verdict)?;
        }
    }
    Ok(())
}

fn publish_fault(
    store: &Store,
    settings: &Settings,
    options: &Options,
    error: &anyhow::Error,
) -> Result<()> {
    let mut locked = store.lock()?;
    let state = locked.state.clone();
    let baseline: Oid = match &state.baseline {
        Some(baseline) => baseline.tree.clone(),
        None => "0"
            .repeat(40)
            .parse()
            .map_err(|_| anyhow!("forty zeros are an object id"))?,
    };
    let mut fault = Fault {
        id: text::digest(format!("fault {}", state.seq), 16),
        mode: settings.mode(&store.root),
        trigger: options.trigger,
        covers: state.seq,
        session: session(&state, options),
        baseline,
        policy: settings.policy,
        error: Redacted::from(format!("{error:#}")).one_line(),
        outcome: Outcome::default(),
    };
    let verdict = locked.fold()?.preview(Box::new(fault.clone()));
    fault.outcome = verdict.map(|it| it.outcome()).unwrap_or_default();
    locked.append(&Batch::of(Box::new(fault)))?;
    announce(store, &locked, &state)
}
