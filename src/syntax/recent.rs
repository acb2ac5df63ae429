//! Signals, hunks and debris read one file in turn. What is costly to find in it is found once.

use std::cell::RefCell;
use std::collections::VecDeque;

use crate::privacy::{self, Secret};

/// The two sides of a file, and what a strip would leave of it.
const KEPT: usize = 3;

/// What was found in the latest texts, each under a label such as its language.
pub(super) struct Recent<T>(RefCell<VecDeque<(&'static str, String, T)>>);

impl<T: Clone> Recent<T> {
    pub const fn new() -> Self {
        Self(RefCell::new(VecDeque::new()))
    }

    pub fn get(&self, label: &str, text: &str) -> Option<T> {
        let kept = self.0.borrow();
        let known = kept.iter().find(|it| it.0 == label && it.1 == text);
        known.map(|(.., found)| found.clone())
    }

    pub fn get_or(&self, label: &'static str, text: &str, find: impl FnOnce() -> T) -> T {
        self.get(label, text).unwrap_or_else(|| {
            let found = find();
            let mut kept = self.0.borrow_mut();
            kept.truncate(KEPT - 1);
            kept.push_front((label, text.to_owned(), found.clone()));
            found
        })
    }
}

/// [`privacy::find_secrets`], for one side of a changed file.
pub(crate) fn secrets_in(text: &str) -> Vec<Secret> {
    thread_local! {
        static SECRETS: Recent<Vec<Secret>> = const { Recent::new() };
    }
    SECRETS.with(|secrets| secrets.get_or("", text, || privacy::find_secrets(text)))
}
