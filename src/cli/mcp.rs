//! `mcp`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::context::Context;
use crate::hosts::claude_code::calling_plugin;
use crate::{hosts, mcp};

#[derive(clap::Args)]
pub struct Args {
    #[arg(from_global)]
    cwd: Option<PathBuf>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let project = hosts::project_dir().filter(|_| args.cwd.is_none());
    // Served from our plugin's folder, it could not tell whether the repository allows sending.
    let here = Some(context.cwd.clone()).filter(|dir| calling_plugin().as_ref() != Some(dir));
    mcp::serve(project.or(here))?;
    Ok(ExitCode::SUCCESS)
}
