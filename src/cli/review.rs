//! `review`: opens the viewer.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::base::BaseArgs;
use super::context::Context;
use super::progress::with_progress;
use super::turn::TurnArg;
use crate::viewer::{self, Comparison, Source};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    base: BaseArgs,
    #[command(flatten)]
    only: TurnArg,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let store = context.active_store()?;
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal() && !context.json,
        "`review` needs a terminal; `jev-lens show` prints the verdict"
    );
    let base = args.base.chosen(None).map(|base| Comparison {
        revision: base.revision.to_owned(),
        is_exact: base.is_exact,
    });
    ensure!(
        base.is_none() || args.only.turn.is_none(),
        "a comparison has no turns; give either --base or --turn"
    );
    let source = Source {
        store,
        settings: context.settings()?.clone(),
        base,
    };
    let compared = match source.base {
        Some(_) => with_progress(|progress| source.judge(progress))?,
        None => None,
    };
    viewer::run(source, compared, args.only.turn).map(|()| ExitCode::SUCCESS)
}
