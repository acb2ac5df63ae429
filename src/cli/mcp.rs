//! `mcp`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, anyhow};
use tracing::subscriber::{NoSubscriber, with_default};

use super::context::Context;
use crate::jev::Limits;
use crate::settings::Settings;
use crate::{ask, mcp, platform};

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
    let endpoint = ask::endpoint(&settings, &root).map_err(|why| anyhow!(why))?;
    Ok(mcp::Config {
        root,
        endpoint,
        limits: Limits {
            timeout: settings.mcp_timeout,
            retries: settings.max_retries.unwrap_or(DEFAULT_RETRIES),
            ..settings.limits()
        },
        thresholds: settings.thresholds,
        may_send: Box::new(move |dir| settings.why_kept_local(dir).is_none()),
    })
}
