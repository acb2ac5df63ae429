//! A repository's ban on sending holds until its removal is reviewed, since the agent can edit
//! the file that states it.

use std::path::Path;

use anyhow::Result;

use crate::git::{self, Oid, Repo};
use crate::rules::{CONFIG_PATH, config};
use crate::settings::{self, Settings};
use crate::store::Store;
use crate::{change, jev, tracking};

/// Where questions about `dir` may be sent, or else why they may not.
pub fn endpoint(settings: &Settings, dir: &Path) -> Result<jev::Endpoint, String> {
    let endpoint = settings.endpoint(dir)?;
    match was_kept_local(settings, dir) {
        Ok(false) => Ok(endpoint),
        Ok(true) => Err(settings::kept_local_by_repo()),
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
