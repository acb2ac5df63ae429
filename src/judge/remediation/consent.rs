//! Whether remediation may act. Only the user can allow it, and a repository can forbid it.

use std::path::Path;
use std::{fs, io};

use anyhow::Result;

use crate::change;
use crate::events::Mode;
use crate::events::delivery::NoProposal;
use crate::git::{Oid, Repo};
use crate::rules::{CONFIG_PATH, config};
use crate::settings::{self, Settings};

/// What stands in the way at this moment, although the user's config opts in.
pub fn objection(settings: &Settings, root: &Path) -> Option<NoProposal> {
    // A repository can point a host's XDG_CONFIG_HOME into itself.
    let user_config = settings::user_config_path().canonicalize();
    if !user_config.is_ok_and(|path| !path.starts_with(root)) {
        return Some(NoProposal::ConfigInProject);
    }
    if settings.mode(root) != Mode::Active {
        return Some(NoProposal::Shadow);
    }
    if settings.why_kept_local(root).is_some() {
        return Some(NoProposal::KeptLocal);
    }
    match fs::read(root.join(CONFIG_PATH)) {
        Ok(bytes) => objection_of(&String::from_utf8_lossy(&bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(_) => Some(NoProposal::Vetoed),
    }
}

/// What stood in the way in `tree`. The agent can edit the file, so its past counts too.
pub fn objection_in(repo: &Repo, tree: &Oid) -> Result<Option<NoProposal>> {
    Ok(change::text_in(repo, tree, CONFIG_PATH)?.and_then(|text| objection_of(&text)))
}

fn objection_of(repo_config: &str) -> Option<NoProposal> {
    if config::demands_local(repo_config) {
        Some(NoProposal::KeptLocal)
    } else {
        config::vetoes_delivery(repo_config).then_some(NoProposal::Vetoed)
    }
}
