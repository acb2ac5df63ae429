//! `mcp`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, anyhow, ensure};
use tracing::subscriber::{NoSubscriber, with_default};

use super::context::Context;
use crate::checks::Thresholds;
use crate::jev::Limits;
use crate::judge::reading;
use crate::projections::Store;
use crate::rules::{CONFIG_PATH, config};
use crate::settings::{self, Settings};
use crate::{git, mcp, platform, tracking};

const DEFAULT_RETRIES: u32 = 3;

#[derive(clap::Args)]
pub struct Args {
    #[arg(from_global)]
    cwd: Option<PathBuf>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let project = platform::env_var("CLAUDE_PROJECT_DIR").filter(|_| args.cwd.is_none());
    let root = project.map_or_else(|| context.cwd.clone(), PathBuf::from);
    // The SDK logs ordinary traffic, which is no fault and may quote a call's arguments.
    with_default(NoSubscriber::new(), || mcp::serve(move || configure(&root)))?;
    Ok(ExitCode::SUCCESS)
}

fn configure(root: &Path) -> Result<mcp::Config> {
    let root = root.canonicalize().with_context(|| {
        let root = root.display();
        format!("cannot use the project directory {root}; name another with --cwd")
    })?;
    let settings = Settings::load();
    let endpoint = settings.endpoint(&root).map_err(|why| anyhow!(why))?;
    ensure!(
        !was_kept_local(&settings, &root)?,
        settings::kept_local_by_repo()
    );
    Ok(mcp::Config {
        root,
        endpoint,
        limits: Limits {
            timeout: settings.mcp_timeout,
            retries: settings.max_retries.unwrap_or(DEFAULT_RETRIES),
            ..settings.limits()
        },
        thresholds: Thresholds {
            auto: settings.auto_threshold,
            review: settings.review_threshold,
        },
        may_send: Box::new(move |dir| settings.why_kept_local(dir).is_none()),
    })
}

/// Whether the repository's config banned sending when it was last reviewed. The caller of these
/// tools can edit that file, and must not lift the ban by doing so.
fn was_kept_local(settings: &Settings, dir: &Path) -> Result<bool> {
    let Some(root) = git::discover(dir) else {
        return Ok(false);
    };
    let store = Store::new(&settings.data_dir, &root);
    let repo = tracking::open_repo(&store)?;
    let state = store.exists().then(|| store.state()).transpose()?;
    let baseline = state.and_then(|state| state.baseline);
    let reviewed = match baseline.filter(|baseline| repo.has(&baseline.tree)) {
        Some(baseline) => baseline.tree,
        None => tracking::tree_of(&repo, &git::read_head(&root)?)?,
    };
    let text = reading::text_in(&repo, &reviewed, CONFIG_PATH)?;
    Ok(text.is_some_and(|text| config::demands_local(&text)))
}
