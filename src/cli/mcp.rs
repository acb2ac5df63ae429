//! `mcp`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::context::Context;
use crate::{mcp, platform};

#[derive(clap::Args)]
pub struct Args {
    #[arg(from_global)]
    cwd: Option<PathBuf>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let project = platform::env_var("CLAUDE_PROJECT_DIR").filter(|_| args.cwd.is_none());
    let root = project.map_or_else(|| context.cwd.clone(), PathBuf::from);
    mcp::serve(Some(root))?;
    Ok(ExitCode::SUCCESS)
}
