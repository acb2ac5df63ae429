//! Keeps count of the repositories in which one call of the hook could not record its events.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::store::{Store, gap};
use crate::{privacy, text};

const CAUSE_CHARS: usize = 200;

/// By work tree.
#[derive(Default)]
pub struct Unrecorded(RefCell<BTreeMap<PathBuf, Attempt>>);

struct Attempt {
    store: Store,
    /// The events are in the journal or the spool.
    is_kept: bool,
    cause: Option<String>,
}

impl Unrecorded {
    /// The hook may have events for `store`.
    pub fn expect(&self, store: &Store) {
        self.update(store, |_| {});
    }

    pub fn kept(&self, store: &Store) {
        self.update(store, |attempt| attempt.is_kept = true);
    }

    /// The events may be kept, but no verdict can follow for now.
    pub fn delayed(&self, store: &Store, error: &anyhow::Error) {
        self.update(store, |attempt| attempt.cause = Some(cause(error)));
    }

    /// The work in `store` was cut short, which matters unless its events were kept first.
    pub fn failed(&self, store: &Store, error: &anyhow::Error) {
        self.update(store, |attempt| attempt.fail(error));
    }

    pub fn all_failed(&self, error: &anyhow::Error) {
        let mut attempts = self.0.borrow_mut();
        attempts
            .values_mut()
            .for_each(|attempt| attempt.fail(error));
    }

    fn update(&self, store: &Store, change: impl FnOnce(&mut Attempt)) {
        let mut attempts = self.0.borrow_mut();
        change(
            attempts
                .entry(store.root.clone())
                .or_insert_with(|| Attempt {
                    store: store.clone(),
                    is_kept: false,
                    cause: None,
                }),
        );
    }

    /// Withdraws the green wherever recording failed, and flags a gap where events were lost.
    /// Returns what to tell the person.
    pub fn flag(&self, session_id: &str) -> Option<String> {
        let mut line = None;
        for Attempt {
            store,
            is_kept,
            cause,
        } in self.0.take().into_values()
        {
            let Some(cause) = cause else { continue };
            if !is_kept {
                gap::flag(&store.dir, session_id);
            }
            store.withdraw_green();
            line = Some(format!(
                "this turn could not be recorded ({cause}), so it has no verdict. \
                 Its work stays pending. Check that {} is writable and has room.",
                text::one_line(&store.data.0.to_string_lossy())
            ));
        }
        line
    }
}

impl Attempt {
    fn fail(&mut self, error: &anyhow::Error) {
        if !self.is_kept {
            self.cause = Some(cause(error));
        }
    }
}

fn cause(error: &anyhow::Error) -> String {
    let cause = error.root_cause().to_string();
    // The name of a temporary file follows.
    let cause = cause.split(" at path ").next().unwrap_or_default();
    text::one_line(&text::shorten(&privacy::redact(cause), CAUSE_CHARS)).into_owned()
}
