//! The one decision on whether anything may leave the machine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Caller;
use super::ban::{self, Watch};
use crate::events::Mode;
use crate::git::Oid;
use crate::projections::State;
use crate::rules::config;
use crate::settings::Settings;

/// Proof that sending was allowed. Both Jev's client and a host's model demand one.
///
/// ```compile_fail,E0423
/// let permit = jev_lens::ask::Permit(());
/// ```
///
/// ```compile_fail,E0061
/// # use jev_lens::jev::{Client, Endpoint, Limits};
/// fn connect(endpoint: Endpoint, limits: Limits) {
///     Client::new(endpoint, limits);
/// }
/// ```
pub struct Permit(());

#[cfg(test)]
impl Permit {
    pub(crate) const FOR_TESTS: Self = Self(());
}

/// Lives for one hook, command, judge run or MCP call, so that a new ban holds from the next.
pub struct Permits<'a> {
    pub(super) watch: Watch<'a>,
    /// By repository, and whether it was the innermost. One MCP call meets many directories.
    bans: HashMap<(PathBuf, bool), Option<String>>,
}

impl<'a> Permits<'a> {
    pub fn new(settings: &'a Settings, caller: Caller) -> Self {
        let (watch, bans) = (
            Watch {
                settings,
                caller,
                known: None,
            },
            HashMap::new(),
        );
        Self { watch, bans }
    }

    /// For a caller that has just read a repository's state, or that holds its lock.
    pub fn knowing(mut self, state: Option<&'a State>) -> Self {
        self.watch.known = state;
        self
    }

    /// A permit to send what is in `dir`, or else why nothing may be sent. `trees` are further
    /// snapshots of its repository from which something would be.
    pub fn grant(&mut self, dir: &Path, trees: &[&Oid]) -> Result<Permit, String> {
        let settings = self.watch.settings;
        if settings.mode(dir) == Mode::Off {
            return Err("jev-lens is off here".into());
        }
        // A config that cannot be read may be the one that keeps this repository local.
        if let Some(problem) = settings.problems.first() {
            return Err(format!(
                "nothing is sent while a setting is wrong: {problem}"
            ));
        }
        if settings.keeps_local(dir) {
            return Err("your settings keep this repository on this machine".into());
        }
        for (depth, root) in ban::repositories(dir).enumerate() {
            let key = (root, depth == 0);
            if !self.bans.contains_key(&key) || !trees.is_empty() {
                let ban = self.watch.ban_on(&key.0, key.1.then_some(trees));
                let ban = ban.unwrap_or_else(|error| {
                    Some(format!(
                        "nothing is sent while a ban on sending cannot be ruled out: {error:#}"
                    ))
                });
                self.bans.insert(key.clone(), ban);
            }
            if let Some(why) = &self.bans[&key] {
                return Err(why.clone());
            }
        }
        // A folder that is no repository has no journal, so its ban lasts as long as its file.
        let stated = |dir| config::find_in_dir(dir, config::demands_local);
        match dir.ancestors().find_map(stated) {
            Some(file) => Err(format!("{file} keeps this folder on this machine")),
            None => Ok(Permit(())),
        }
    }
}

/// Why nothing from `dir` would be sent, for telling the person.
pub fn why_withheld(settings: &Settings, dir: &Path) -> Option<String> {
    Permits::new(settings, Caller::Command)
        .grant(dir, &[])
        .err()
}
