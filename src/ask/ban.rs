//! A repository's ban on sending holds until its removal is reviewed, since the agent can edit
//! the file that states it.

use std::path::Path;
use std::{fs, io};

use anyhow::Result;

use crate::events::Mode;
use crate::git::{self, Oid, Repo};
use crate::rules::{CONFIG_PATH, config};
use crate::settings::{Settings, credentials};
use crate::store::Store;
use crate::{change, jev, tracking};

/// Where questions about `dir` may be sent, or else why they may not.
pub fn endpoint(settings: &Settings, dir: &Path) -> Result<jev::Endpoint, String> {
    let endpoint = settings.endpoint(dir)?;
    match was_kept_local(settings, dir) {
        Ok(false) => Ok(endpoint),
        Ok(true) => Err(kept_local_by_repo()),
        Err(error) => Err(format!(
            "cannot tell whether {CONFIG_PATH} allows sending: {error:#}"
        )),
    }
}

pub fn stated_in(repo: &Repo, tree: &Oid) -> Result<bool> {
    Ok(change::text_in(repo, tree, CONFIG_PATH)?.is_some_and(|text| config::demands_local(&text)))
}

fn was_kept_local(settings: &Settings, dir: &Path) -> Result<bool> {
    let Some(root) = git::discover(dir) else {
        return Ok(false);
    };
    let store = Store::new(&settings.data_dir, &root);
    let repo = store.repo()?;
    let reviewed = match store.projected_baseline().filter(|tree| repo.has(tree)) {
        Some(baseline) => baseline,
        None => tracking::tree_of(&repo, &git::read_head(&root)?)?,
    };
    stated_in(&repo, &reviewed)
}

impl Settings {
    /// Why nothing from `dir` may leave the machine, if that is so.
    pub fn why_kept_local(&self, dir: &Path) -> Option<String> {
        if self.mode(dir) == Mode::Off {
            Some("jev-lens is off here".into())
        } else if let Some(problem) = self.problems.first() {
            // A config that cannot be read may be the one that keeps this repository local.
            Some(format!(
                "nothing is sent while a setting is wrong: {problem}"
            ))
        } else if self.keeps_local(dir) {
            Some("your settings keep this repository on this machine".into())
        } else {
            dir.ancestors()
                .any(repo_demands_local)
                .then(kept_local_by_repo)
        }
    }

    /// Where questions about `dir` may be sent, or else why they may not.
    ///
    /// `judge::endpoint` adds the ban that a repository's last reviewed config may hold.
    pub fn endpoint(&self, dir: &Path) -> Result<jev::Endpoint, String> {
        if let Some(why) = self.why_kept_local(dir) {
            return Err(why);
        }
        let key = credentials::find().map_err(|error| format!("{error:#}"))?;
        let url = self.base_url.as_deref().unwrap_or(jev::DEFAULT_URL);
        // Only a server of the user's own may need no key.
        if key.is_none() && url == jev::DEFAULT_URL {
            return Err("no API key; run `jev-lens login` to add one".into());
        }
        Ok(jev::Endpoint {
            url: url.to_owned(),
            key: key.map(|found| found.key),
            model: self.model.clone(),
        })
    }

    /// The limits for requests that nobody is waiting on.
    pub fn limits(&self) -> jev::Limits {
        jev::Limits {
            timeout: self.timeout,
            retries: self.max_retries.unwrap_or(2),
            concurrency: self.max_concurrency.unwrap_or(8),
        }
    }
}

pub fn kept_local_by_repo() -> String {
    format!("{} keeps this repository on this machine", CONFIG_PATH)
}

fn repo_demands_local(dir: &Path) -> bool {
    match fs::read(dir.join(CONFIG_PATH)) {
        Ok(bytes) => config::demands_local(&String::from_utf8_lossy(&bytes)),
        Err(error) => !matches!(
            error.kind(),
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
        ),
    }
}
