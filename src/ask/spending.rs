//! Counts the reviewer's requests, for each turn and each day, across all repositories.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::events::{Seq, Time};
use crate::platform;
use crate::settings::Settings;
use crate::store::{DataDir, Lock, Store};
use crate::text::count;

/// What a request counts against.
pub enum Purse {
    /// The day, and a turn however often it stops: its repository, and its prompt.
    Turn(String, Seq),
    /// The day, and as much as a turn for this one command.
    Command(AtomicUsize),
    /// The person has asked for a known number of requests.
    Unlimited,
}

#[derive(Default, Serialize, Deserialize)]
struct Spent {
    /// In UTC.
    day: String,
    requests: usize,
    /// For each repository, its latest turn and that turn's requests.
    turns: BTreeMap<String, (Seq, usize)>,
}

fn path(settings: &Settings) -> PathBuf {
    DataDir(settings.data_dir.clone()).reviewer_usage()
}

impl Spent {
    fn today(settings: &Settings) -> Self {
        let day = Time::now().date();
        let saved = fs::read(path(settings)).unwrap_or_default();
        let saved = serde_json::from_slice::<Self>(&saved).ok();
        saved.filter(|it| it.day == day).unwrap_or(Self {
            day,
            ..Self::default()
        })
    }
}

pub fn requests_today(settings: &Settings) -> usize {
    Spent::today(settings).requests
}

pub(super) fn over(most: usize, span: &str) -> String {
    let (most, name) = (count(most, "request"), span.to_uppercase());
    format!("over the reviewer's limit of {most} a {span} (JEV_LENS_REVIEWER_{name}_REQUESTS)")
}

impl Purse {
    pub fn of_turn(store: &Store, prompt: Seq) -> Self {
        Self::Turn(store.dir.name(), prompt)
    }

    pub fn of_command() -> Self {
        Self::Command(AtomicUsize::new(0))
    }

    /// No more than this can be sent, whatever has been spent.
    pub(super) fn most(&self, settings: &Settings) -> usize {
        match self {
            Self::Unlimited => usize::MAX,
            Self::Turn(..) | Self::Command(_) => settings.reviewer.turn_requests,
        }
    }

    /// Counts one request before it is sent, or says which limit forbids it.
    pub(super) fn spend(&self, settings: &Settings) -> Result<(), String> {
        let counted = self.count(settings);
        counted.map_err(|error| format!("the reviewer's requests cannot be counted ({error})"))?
    }

    fn count(&self, settings: &Settings) -> io::Result<Result<(), String>> {
        let (limits, path) = (&settings.reviewer, path(settings));
        platform::create_private_dir(&settings.data_dir)?;
        let _lock = Lock::exclusive(&path.with_extension("lock"))?;
        let mut spent = Spent::today(settings);
        let in_turn = match self {
            Self::Unlimited => return Ok(Ok(())),
            Self::Command(sent) => sent.fetch_add(1, Ordering::Relaxed),
            Self::Turn(repo, prompt) => {
                let known = spent.turns.get(repo).filter(|(turn, _)| turn == prompt);
                let sent = known.map_or(0, |(_, sent)| *sent);
                spent.turns.insert(repo.clone(), (*prompt, sent + 1));
                sent
            }
        };
        if spent.requests >= limits.day_requests {
            return Ok(Err(over(limits.day_requests, "day")));
        }
        if in_turn >= limits.turn_requests {
            return Ok(Err(over(limits.turn_requests, "turn")));
        }
        spent.requests += 1;
        platform::write_private(&path, &serde_json::to_vec(&spent)?).map(Ok)
    }
}
