//! `review`.

use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::cli::context::Context;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _context: &Context) -> Result<ExitCode> {
    bail!("`review` is not built yet")
}
