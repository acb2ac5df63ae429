//! Which models may make a verdict green: Jev, a host's own model, and any that has passed `eval`.
//!
//! A model is known by where it is asked, by the name that it is asked under and by the name that
//! it answers with, so that loading another one behind the same address ends the trust.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use serde::Serialize;

use crate::hosts::Host;
use crate::platform;
use crate::settings::Settings;
use crate::store::{DataDir, Lock};
use crate::text;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Identity {
    pub(super) server: Server,
    pub(super) asked_as: Option<String>,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) enum Server {
    SystemOne(String),
    Chat(String),
    /// The name says which.
    Host,
}

/// Whether each model that `eval` has tried passed, by a hash, since a URL may hold a password.
type Results = BTreeMap<String, bool>;

fn path(settings: &Settings) -> PathBuf {
    DataDir(settings.data_dir.clone()).eval_results()
}

fn results(settings: &Settings) -> Results {
    serde_json::from_slice(&fs::read(path(settings)).unwrap_or_default()).unwrap_or_default()
}

impl Identity {
    pub fn is_trusted(&self, settings: &Settings) -> bool {
        let tried = results(settings).get(&self.hash()).copied();
        tried.unwrap_or_else(|| match self.server {
            Server::SystemOne(_) => {
                let mut words = self.name.split(|c: char| !c.is_alphanumeric());
                words.any(|word| word.eq_ignore_ascii_case("jev"))
            }
            Server::Chat(_) => false,
            Server::Host => Host::ALL.iter().any(|host| host.name() == self.name),
        })
    }

    /// A failure takes away even the trust that a model has by default.
    pub fn record(&self, settings: &Settings, passed: bool) -> io::Result<()> {
        platform::create_private_dir(&settings.data_dir)?;
        let _lock = Lock::exclusive(&path(settings).with_extension("lock"))?;
        let mut results = results(settings);
        results.insert(self.hash(), passed);
        platform::write_private(&path(settings), &serde_json::to_vec(&results)?)
    }

    fn hash(&self) -> String {
        text::digest(serde_json::to_vec(self).expect("it is plain data"), 24)
    }
}
