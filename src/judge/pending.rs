//! Judges what is pending and publishes the verdict. One judge a repository runs at a time.

use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, anyhow};

use super::examine::{Examined, Subject, examine};
use super::{Context, claims, proof, questions};
use crate::ask::Progress;
use crate::events::{
    Backend, Batch, Judge, Mode, Outcome, Record, Run, Session, Skip, Skipped, Time, Trigger,
};
use crate::git::{Oid, Repo};
use crate::projections::State;
use crate::settings::Settings;
use crate::store::{Lock, Locked, SessionDir, Store};
use crate::tracking::{self, Authorship};
use crate::{privacy, text};

#[derive(Clone, Debug)]
pub struct Options {
    pub trigger: Trigger,
    /// Judges even a quiet change, and writes a verdict even if the last one still holds.
    pub force: bool,
    /// The session to name in the verdict, instead of the one that stopped last.
    pub session: Option<String>,
    /// Does nothing if another judge has covered every stop meanwhile.
    pub only_for_stops: bool,
}

impl Options {
    pub fn new(trigger: Trigger) -> Self {
        Self {
            trigger,
            force: false,
            session: None,
            only_for_stops: false,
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
        Err(error) if store.recover_from(&error) => attempt(),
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
    tracking::observe(store, &repo)?;
    let _judge = Lock::exclusive(&store.dir.judge_lock())?;
    loop {
        let state = caught_up(store, &repo)?;
        if options.only_for_stops && state.unjudged_stops.is_empty() {
            return Ok(Some(Skip::Coalesced));
        }
        if let Some(published) = judge_once(store, settings, &repo, state, options, progress)? {
            return Ok(published);
        }
    }
}

/// The state once every recorded stop has a snapshot after it, and the tracker has them all.
pub(super) fn caught_up(store: &Store, repo: &Repo) -> Result<State> {
    loop {
        let state = tracking::settle(store, repo)?;
        let seen_through = state.turns.latest.as_ref().map_or(0, |latest| latest.after);
        if state
            .unjudged_stops
            .iter()
            .any(|stop| stop.seq > seen_through)
        {
            tracking::observe(store, repo)?;
        } else if state.turns.observations.is_empty() && state.reviews.is_empty() {
            return Ok(state);
        }
    }
}

pub(super) fn subject<'a>(
    repo: &'a Repo,
    state: &'a State,
    options: &Options,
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
    })
}

/// Returns `None` if a review came in meanwhile, which makes the result out of date.
fn judge_once(
    store: &Store,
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
    let mut batch = claims::examine(&context, &mut asker, &state)?;
    for event in batch.events.iter().cloned() {
        state.checks.apply(&Record {
            seq: state.seq,
            ts: state.ts,
            event,
        });
    }
    let examined = examine(
        &context,
        &mut asker,
        &state,
        subject(repo, &state, options)?,
    )?;
    asker.write_last_request()?;

    let mut locked = store.lock()?;
    if locked.state.last_review != state.last_review {
        return Ok(None);
    }
    let seq_before = locked.state.seq;
    let skipped = |why| Skipped {
        mode: settings.mode(&store.root),
        covers: state.seq,
        why,
        tree: position.seen.tree.clone(),
    };
    let skip = match examined {
        Examined::Skipped(why) => Some(why),
        Examined::Judged(mut run, lanes) => {
            batch.extend(lanes);
            run.session = session(&state, options);
            if !options.force && still_holds(&locked, &run)? {
                Some(Skip::Coalesced)
            } else {
                let since = state
                    .baseline
                    .as_ref()
                    .map_or(Time(0), |baseline| baseline.at);
                let proof = settings.proof_wait.and_then(|_| proof::read(store, since));
                locked.append_run(
                    std::mem::take(&mut batch),
                    *run,
                    proof.map_or_else(Batch::default, |(proof, _)| Batch::of(proof)),
                )?;
                None
            }
        }
    };
    if let Some(why) = skip {
        batch.push(skipped(why));
        locked.append(&batch)?;
    }
    if locked
        .state
        .current
        .as_ref()
        .is_some_and(|current| current.alert_revision > seq_before)
    {
        announce(store, &locked, &state)?;
    }
    locked.journal.flush()?;
    Ok(Some(skip))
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
fn still_holds(locked: &Locked<'_>, run: &Run) -> Result<bool> {
    let (Some(current), Some(mut last)) = (&locked.state.current, locked.run()?) else {
        return Ok(false);
    };
    last.files
        .retain(|file| !current.reviewed_files.contains(&file.path));
    let new_worry = run.overall.is_some_and(|overall| {
        1.0 - overall.look < run.policy.green && last.overall != run.overall
    });
    Ok(!current.reviewed
        && !new_worry
        && current.cleared.is_subset(&current.reviewed_files)
        && (&last.tree, &last.files, &last.skipped) == (&run.tree, &run.files, &run.skipped)
        && (&last.judge, last.policy, last.mode) == (&run.judge, run.policy, run.mode))
}

/// Leaves the headline for each session whose stop was judged.
pub(super) fn announce(store: &Store, locked: &Locked<'_>, judged: &State) -> Result<()> {
    if let Some(verdict) = locked
        .verdict()?
        .filter(|verdict| verdict.mode == Mode::Active && !verdict.reviewed)
    {
        for stop in &judged.unjudged_stops {
            SessionDir::new(&store.data, &stop.session_id)
                .post_notice(&format!("jev-lens: {}", verdict.headline))?;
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
    // The same tree on both sides, so that marking this verdict reviewed accepts nothing.
    let tree: Oid = match &state.baseline {
        Some(baseline) => baseline.tree.clone(),
        None => "0"
            .repeat(40)
            .parse()
            .map_err(|_| anyhow!("forty zeros are an object id"))?,
    };
    let error = privacy::Redacted::from(format!("{error:#}"));
    let run = Run {
        id: text::digest(format!("fault {}", state.seq), 16),
        mode: settings.mode(&store.root),
        trigger: options.trigger,
        covers: state.seq,
        session: session(&state, options),
        baseline: tree.clone(),
        tree,
        policy: settings.policy,
        question_version: questions::VERSION,
        judge: Judge {
            backend: Backend::Local,
            model: None,
            error: Some(error.one_line()),
            failed: true,
        },
        prompts: Vec::new(),
        files: Vec::new(),
        skipped: Vec::new(),
        overall: None,
        own_rules: Vec::new(),
        latency_ms: 0,
        outcome: Outcome::default(),
    };
    locked.append_run(Batch::default(), run, Batch::default())?;
    announce(store, &locked, &state)
}
