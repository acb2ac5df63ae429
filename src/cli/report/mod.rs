//! `report`. The terminal and the page draw the same sections.

mod charts;
mod html;
pub mod sections;
pub mod table;
pub mod terminal;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};

use super::context::Context;
use super::replay::scope::ScopeArgs;
use crate::insights::summary::summarise;
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    /// Write one self-contained page, with the calibration charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let summary = summarise(&args.scope.resolve(context)?, &context.settings()?.policy)?;
    let page = args.html.as_ref().map(|file| context.cwd.join(file));
    if let Some(page) = &page {
        fs::write(page, html::page(&summary))
            .with_context(|| format!("cannot write {}", page.display()))?;
    }
    context.report(&summary, || match page {
        Some(page) => format!("Wrote {}.", text::one_line(&page.to_string_lossy())),
        None => terminal::report(&summary),
    })?;
    Ok(ExitCode::SUCCESS)
}
