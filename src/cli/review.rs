//! `review`: opens the viewer.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::context::Context;
use crate::viewer;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, context: &Context) -> Result<ExitCode> {
    let store = context.active_store()?;
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal() && !context.json,
        "`review` needs a terminal; `jev-lens show` prints the verdict"
    );
    viewer::run(store).map(|()| ExitCode::SUCCESS)
}
