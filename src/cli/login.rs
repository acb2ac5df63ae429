//! `login`.

use std::process::ExitCode;

use anyhow::{Result, bail};

use super::context::Context;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _context: &Context) -> Result<ExitCode> {
    bail!("`login` is not built yet")
}
