//! Whether remediation may act. Only the user can allow it, and a repository can forbid it.

use std::path::Path;

use crate::ask::{Caller, Permit, Permits};
use crate::events::Mode;
use crate::events::delivery::NoProposal;
use crate::git::Oid;
use crate::projections::State;
use crate::rules::config;
use crate::settings::{self, Settings};

/// What stands in the way at this moment, for a hook that holds the journal.
pub fn objection(settings: &Settings, root: &Path, state: &State) -> Option<NoProposal> {
    let permits = Permits::new(settings, Caller::Hook).knowing(Some(state));
    obtain(settings, permits, root, &[]).err()
}

/// The permit to ask about `trees`, or what stands in the way although the user's config opts in.
pub(super) fn obtain(
    settings: &Settings,
    mut permits: Permits<'_>,
    root: &Path,
    trees: &[&Oid],
) -> Result<Permit, NoProposal> {
    // A repository can point a host's XDG_CONFIG_HOME into itself.
    let user_config = settings::user_config_path().canonicalize();
    if !user_config.is_ok_and(|path| !path.starts_with(root)) {
        return Err(NoProposal::ConfigInProject);
    }
    if settings.mode(root) != Mode::Active {
        return Err(NoProposal::Shadow);
    }
    let permit = permits.grant(root, trees).or(Err(NoProposal::KeptLocal))?;
    match config::find_in_dir(root, config::vetoes_delivery) {
        Some(_) => Err(NoProposal::Vetoed),
        None => Ok(permit),
    }
}
