//! Runs a few slow requests at a time.

use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::Result;

use crate::settings::Settings;

/// A host is a large program, and a local server answers one request at a time.
const CONCURRENCY: usize = 4;

/// The result of `work` for each of `jobs`, which are drawn one at a time and in order.
///
/// `watch` sees the results so far with their indices, as they arrive. An error ends it all.
pub fn few_at_a_time<J, R: Send>(
    jobs: impl ExactSizeIterator<Item = J> + Send,
    settings: &Settings,
    work: impl Fn(J) -> Result<R> + Sync,
    watch: impl Fn(&[(usize, R)]) -> Result<()>,
) -> Result<Vec<R>> {
    let allowed = settings.max_concurrency.unwrap_or(CONCURRENCY);
    let workers = allowed.min(CONCURRENCY).min(jobs.len());
    let queue = Mutex::new(jobs.enumerate());
    let next = || {
        let mut queue = queue.lock().expect("no holder of the lock can panic");
        queue.next()
    };
    let mut done = Vec::new();
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in vec![sender; workers] {
            let (next, work) = (&next, &work);
            scope.spawn(move || {
                while let Some((index, job)) = next()
                    && sender.send((index, work(job))).is_ok()
                {}
            });
        }
        watch(&done)?;
        for (index, result) in receiver {
            done.push((index, result?));
            watch(&done)?;
        }
        anyhow::Ok(())
    })?;
    done.sort_by_key(|(index, _)| *index);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}
