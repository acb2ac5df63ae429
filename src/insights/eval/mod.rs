//! Tries the configured model on changes whose right answer is known.

pub mod built_in;
pub mod pairs;

use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::Result;

use crate::ask::Progress;
use crate::judge::trial::Tried;
use crate::settings::Settings;

const CONCURRENCY: usize = 4;

/// A model that has answered none of this many is not asked about the rest.
const PATIENCE: usize = 4;

/// Tries each of `cases`, a few at a time. It ends early only if there is no answer at all.
fn try_each<C: Sync>(
    cases: &[C],
    settings: &Settings,
    progress: Progress<'_>,
    try_one: impl Fn(&C) -> Result<Tried> + Sync,
) -> Result<Vec<Tried>> {
    let queue = Mutex::new(cases.iter().enumerate());
    let next = || {
        queue
            .lock()
            .expect("no holder of the lock can panic")
            .next()
    };
    let workers = settings
        .max_concurrency
        .map_or(CONCURRENCY, |it| it.min(CONCURRENCY));
    let mut tried = thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in vec![sender; workers] {
            let (next, try_one) = (&next, &try_one);
            scope.spawn(move || {
                while let Some((at, case)) = next()
                    && sender.send((at, try_one(case))).is_ok()
                {}
            });
        }
        let mut tried: Vec<(usize, Tried)> = Vec::new();
        progress("trying the model", 0, cases.len());
        for (at, one) in receiver {
            tried.push((at, one?));
            progress("trying the model", tried.len(), cases.len());
            if tried.len() == PATIENCE && tried.iter().all(|(_, it)| it.was_unreachable) {
                let why = tried[0].1.trouble.as_deref().unwrap_or_default();
                anyhow::bail!("the model cannot be tried: {why}");
            }
        }
        Ok(tried)
    })?;
    tried.sort_by_key(|(at, _)| *at);
    Ok(tried.into_iter().map(|(_, one)| one).collect())
}
