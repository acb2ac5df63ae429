//! `completions`.

use std::process::ExitCode;

use anyhow::{Result, bail};

use super::context::Context;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _context: &Context) -> Result<ExitCode> {
    bail!("`completions` is not built yet")
}

pub fn man_page() -> Result<ExitCode> {
    bail!("`man` is not built yet")
}
