//! The detached process that judges a stop, so that the hook can return at once.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result};

use super::{Options, judge_pending, pending, proof, remediation};
use crate::events::{Batch, Time, Trigger};
use crate::projections::State;
use crate::settings::Settings;
use crate::store::{Lock, Store, expiry};
use crate::{platform, tracking};

/// A proof this recent belongs to the stop being judged.
const FRESH_PROOF: Duration = Duration::from_secs(10);
const PROOF_POLL: Duration = Duration::from_millis(250);

pub fn spawn(store: &Store) -> Result<()> {
    let mut command = Command::new(env::current_exe()?);
    command
        .arg("worker")
        .arg("--cwd")
        .arg(&store.root)
        .current_dir(&store.root)
        .env("JEV_LENS_DIR", &store.data.0);
    platform::spawn_detached(&mut command).context("cannot start the judge")
}

pub fn is_running(store: &Store) -> bool {
    matches!(
        Lock::within(&store.dir.workers_lock(), Duration::ZERO),
        Ok(None)
    )
}

/// Starts a worker for work that has none, as when the last one was killed.
pub fn revive(store: &Store, state: &State) -> Result<()> {
    if state.needs_worker() && !is_running(store) {
        spawn(store)
    } else {
        Ok(())
    }
}

pub fn run(store: &Store, settings: &Settings) -> Result<()> {
    store.create_dir()?;
    let alive = Lock::shared(&store.dir.workers_lock())?;
    let state = store.state()?;
    if !state.unjudged_stops.is_empty() {
        judge_stops(store, settings)?;
    } else if state.needs_worker() {
        tracking::settle(store, &store.repo()?)?;
    }
    // While still counted as alive, so that whoever waits for workers finds the files at rest.
    let swept = expiry::run(store, settings);
    drop(alive);
    // These follow a stop even if a command got in first and judged it.
    await_proof(store, settings, &state)?;
    remediation::after_verdict(store, settings)?;
    swept
}

/// Judges until no recorded stop is left.
pub fn judge_stops(store: &Store, settings: &Settings) -> Result<()> {
    let options = Options {
        only_for_stops: true,
        ..Options::new(Trigger::Stop)
    };
    while !tracking::end_abandoned_turns(store.lock()?)?
        .unjudged_stops
        .is_empty()
    {
        judge_pending(store, settings, &options, &|_, _, _| {})?;
    }
    Ok(())
}

/// jev-gates judges the same stop, and may finish after us. The verdict is out already.
fn await_proof(store: &Store, settings: &Settings, judged: &State) -> Result<()> {
    let Some(patience) = settings.proof_wait.filter(|_| proof::gates_installed()) else {
        return Ok(());
    };
    let since = store
        .state()?
        .baseline
        .map_or(Time(0), |baseline| baseline.at);
    let deadline = Instant::now() + patience;
    let proof = loop {
        match proof::read(store, since) {
            Some((proof, judged_at)) if Time::now().since(judged_at) <= FRESH_PROOF => break proof,
            _ if Instant::now() >= deadline => return Ok(()),
            _ => thread::sleep(PROOF_POLL),
        }
    };
    let mut locked = store.lock()?;
    if locked
        .state
        .current
        .as_ref()
        .is_some_and(|current| !current.reviewed && current.proof.as_ref() != Some(&proof))
    {
        let has_rows = !proof.rows.is_empty();
        locked.append(&Batch::of(proof))?;
        if has_rows {
            pending::announce(store, &locked, judged)?;
        }
    }
    Ok(())
}
