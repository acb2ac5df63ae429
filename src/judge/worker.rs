//! The detached process that judges a stop, so that the hook can return at once.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result};

use super::aftermath::Aftermath;
use super::{Options, judge_pending, pending, proof, remediation};
use crate::events::{Batch, Trigger};
use crate::projections::State;
use crate::settings::Settings;
use crate::store::{Lock, Store, expiry, notices};
use crate::{platform, tracking};

pub fn spawn(store: &Store) -> Result<()> {
    spawn_watching(store, None)
}

pub fn spawn_watching(store: &Store, aftermath: Option<&Aftermath>) -> Result<()> {
    let mut command = Command::new(env::current_exe()?);
    command
        .arg("worker")
        .arg("--cwd")
        .arg(&store.root)
        .current_dir(&store.root)
        .env("JEV_LENS_DIR", &store.data.0);
    if let Some(aftermath) = aftermath {
        command
            .arg("--watch")
            .arg(serde_json::to_string(aftermath)?);
    }
    platform::spawn_detached(&mut command).context("cannot start the judge")
}

/// Starts a worker for work that has none, as when the last one was killed.
pub fn revive(store: &Store, state: &State) -> Result<()> {
    if state.needs_worker() && !store.dir.has_worker() {
        spawn(store)
    } else {
        Ok(())
    }
}

/// Has a worker take in the person's commits, merges and pushes, and waits for it up to `patience`.
/// Returns whether there may have been any.
pub fn catch_up_within(store: &Store, patience: Duration) -> Result<bool> {
    if store.dir.has_worker() || !tracking::is_behind_git(store) {
        return Ok(false);
    }
    let deadline = Instant::now() + patience;
    store.dir.expect_worker();
    spawn(store)?;
    while (store.dir.expects_worker() || store.dir.has_worker()) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(5));
    }
    Ok(true)
}

/// `watch` is an [`Aftermath`]. It is watched beside the judge, which never waits for it.
pub fn run(store: &Store, settings: &Settings, watch: Option<&str>) -> Result<()> {
    let aftermath: Option<Aftermath> = watch.map(serde_json::from_str).transpose()?;
    thread::scope(|scope| {
        if let Some(aftermath) = &aftermath {
            scope.spawn(|| aftermath.watch(store, settings));
        }
        work(store, settings)
    })
}

fn work(store: &Store, settings: &Settings) -> Result<()> {
    store.create_dir()?;
    let alive = store.dir.enter_as_worker()?;
    // A stop's judge tries again, and reports the fault.
    tracking::recovery::finish_start(store).unwrap_or_else(|error| tracing::error!("{error:#}"));
    // Taking the lock writes any verdict that a hook has left to us.
    let state = store.lock()?.into_view().state;
    if !state.unjudged_stops.is_empty() {
        if let Err(error) = judge_stops(store, settings) {
            drop(alive);
            notices::announce_setback(store, &state);
            return Err(error);
        }
    } else if state.needs_worker() {
        tracking::settle(store, &store.repo()?)?;
        resume_review(store, settings)?;
    }
    if state.unjudged_stops.is_empty() && tracking::is_behind_git(store) {
        tracking::catch_up(store)?;
    }
    // While still counted as alive, so that whoever waits for workers finds the files at rest.
    let swept = expiry::run(store, settings, tracking::unreviewed_prompts);
    drop(alive);
    // These follow a stop even if a command got in first and judged it.
    if !state.unjudged_stops.is_empty() || !state.turns.is_mid_turn() {
        await_proof(store, settings, &state)?;
        remediation::after_verdict(store, settings)?;
    }
    swept
}

/// Judges until no recorded stop is left.
pub fn judge_stops(store: &Store, settings: &Settings) -> Result<()> {
    let options = Options {
        only_for_stops: true,
        ..Options::new(Trigger::Stop)
    };
    while !tracking::end_abandoned_turns(store)?
        .unjudged_stops
        .is_empty()
    {
        judge_pending(store, settings, &options, &|_, _, _| {})?;
    }
    Ok(())
}

/// Has the reviewer read what it owes the verdict, if no other judge is waiting for that.
pub fn resume_review(store: &Store, settings: &Settings) -> Result<()> {
    if store.state()?.awaits_reviewer()
        && Lock::within(&store.dir.reviewer_lock(), Duration::ZERO)?.is_some()
    {
        let trigger = store.read()?.last_run()?.shown().map(|run| run.trigger);
        let options = Options {
            resumes: true,
            ..Options::new(trigger.unwrap_or(Trigger::Stop))
        };
        judge_pending(store, settings, &options, &|_, _, _| {})?;
    }
    Ok(())
}

/// jev-gates judges the same stop, and may finish after us. The verdict is out already.
fn await_proof(store: &Store, settings: &Settings, judged: &State) -> Result<()> {
    let Some(patience) = settings.proof_wait.filter(|_| proof::gates_installed()) else {
        return Ok(());
    };
    let Some(proof) = proof::await_new(store, &store.read()?, patience)? else {
        return Ok(());
    };
    let mut locked = store.lock()?;
    if locked.state.awaits_review() && locked.last_run()?.proof.as_ref() != Some(&proof) {
        locked.append(&Batch::of(proof))?;
        pending::announce(store, &locked, judged)?;
    }
    Ok(())
}
