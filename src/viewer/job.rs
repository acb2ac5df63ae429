//! Work that is done on another thread, so that the screen stays alive.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::dialog::Dialog;
use super::source::Source;
use crate::projections::Verdict;

/// What has come of a job.
#[derive(Default)]
pub struct Outcome {
    pub said: Option<String>,
    pub has_failed: bool,
    /// What the person is to answer or mend next.
    pub dialog: Option<Dialog>,
    /// The verdict after it, if the job has that at hand.
    pub verdict: Option<Option<Verdict>>,
    /// The cursor goes on to the next hunk that is due.
    pub advances: bool,
}

impl<T: Into<String>> From<T> for Outcome {
    fn from(said: T) -> Self {
        Self {
            said: Some(said.into()),
            ..Self::default()
        }
    }
}

type Work = Box<dyn FnOnce(&Source) -> Result<Outcome> + Send>;

pub struct Job {
    /// Shown while it runs. With none it is over at once, and keys wait for it.
    pub activity: Option<&'static str>,
    pub work: Work,
}

impl Job {
    pub fn quick(work: impl FnOnce(&Source) -> Result<Outcome> + Send + 'static) -> Self {
        Self {
            activity: None,
            work: Box::new(work),
        }
    }

    pub fn slow(
        activity: &'static str,
        work: impl FnOnce(&Source) -> Result<Outcome> + Send + 'static,
    ) -> Self {
        Self {
            activity: Some(activity),
            ..Self::quick(work)
        }
    }
}

/// At most one thread, whose result is asked for rather than waited for.
pub struct Errand<T> {
    running: Option<Receiver<Result<T>>>,
    result: Option<Result<T>>,
}

impl<T> Default for Errand<T> {
    fn default() -> Self {
        Self {
            running: None,
            result: None,
        }
    }
}

impl<T: Send + 'static> Errand<T> {
    /// The result of one that is still running is never taken.
    pub fn start(
        &mut self,
        source: &Source,
        work: impl FnOnce(&Source) -> Result<T> + Send + 'static,
    ) {
        let (source, (sender, receiver)) = (source.clone(), mpsc::channel());
        thread::spawn(move || sender.send(work(&source)));
        *self = Self {
            running: Some(receiver),
            result: None,
        };
    }

    /// Until its result has been taken.
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Returns whether it has ended within `patience`.
    pub fn await_end(&mut self, patience: Duration) -> bool {
        if let Some(receiver) = self.running.as_ref().filter(|_| self.result.is_none()) {
            self.result = match receiver.recv_timeout(patience) {
                Ok(result) => Some(result),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => {
                    Some(Err(anyhow!("that crashed; see diagnostics.log")))
                }
            };
        }
        self.result.is_some()
    }

    pub fn finished(&mut self) -> Option<Result<T>> {
        self.await_end(Duration::ZERO)
            .then(|| std::mem::take(self).result)?
    }

    pub fn wait(&mut self) -> Option<Result<T>> {
        self.await_end(Duration::MAX);
        self.finished()
    }
}
