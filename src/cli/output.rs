//! How `judge` and `show` print a verdict, and what they exit with.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::context::Context;
use crate::display::formats::Format;
use crate::projections::Verdict;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Failure {
    /// A file is flagged, which one that could not be judged is too
    Flagged,
}

#[derive(clap::Args, Default)]
pub struct Output {
    /// Print the findings for another program
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Exit with 0 if green or nothing is pending, 1 otherwise, 2 on an error
    #[arg(long)]
    exit_code: bool,
    /// Exit with 1 in this case, and 2 on an error
    #[arg(long, value_enum, value_name = "CASE", conflicts_with = "exit_code")]
    fail_on: Option<Failure>,
}

impl Output {
    /// To be called before anything is judged.
    pub fn check(&self, context: &Context) -> Result<()> {
        ensure!(
            self.format.is_none() || !context.json,
            "give either --format or --json"
        );
        Ok(())
    }

    pub fn print(
        &self,
        context: &Context,
        verdict: Option<&Verdict>,
        page: impl FnOnce() -> String,
    ) -> Result<()> {
        let Some(format) = self.format else {
            return context.report(&verdict, page);
        };
        let below = context.cwd.strip_prefix(context.root()?)?;
        let up: PathBuf = below.components().map(|_| "..").collect();
        let findings = verdict.map_or(&[][..], |it| &it.findings);
        Ok(io::stdout().write_all(format.render(findings, &up).as_bytes())?)
    }

    /// Work that `awaits_judge` may yet be flagged.
    pub fn status(&self, verdict: Option<&Verdict>, awaits_judge: bool) -> ExitCode {
        let fails = match self.fail_on {
            Some(Failure::Flagged) => {
                let may_be_flagged =
                    |it: &Verdict| it.files.iter().any(|file| file.flagged || file.awaited);
                awaits_judge || verdict.is_some_and(may_be_flagged)
            }
            None => self.exit_code && (awaits_judge || !verdict.is_none_or(Verdict::is_green)),
        };
        ExitCode::from(u8::from(fails))
    }
}
