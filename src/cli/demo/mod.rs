//! `demo`: a verdict on a made-up change, in a repository to practise in.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};

use super::context::{Context, print};
use super::setup::lacks_a_model;
use super::verdict;
use crate::settings::Settings;
use crate::{git, text};

#[derive(clap::Args)]
pub struct Args {
    /// A new folder for the repository; by default, a temporary one
    folder: Option<PathBuf>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let mut settings = Settings::load();
    settings.checked()?;
    // Trying it out spends nothing.
    if !lacks_a_model(&settings) || settings.base_url.is_some() {
        settings.keep_everything_local();
    }
    let folder = match args.folder.as_ref().map(|it| context.cwd.join(it)) {
        Some(folder) => fs::create_dir(&folder)
            .with_context(|| format!("cannot make the new folder {}", folder.display()))
            .map(|()| folder)?,
        None => tempfile::TempDir::with_prefix("jev-lens-demo-")?.keep(),
    };
    git::make_sample(
        &folder,
        include_str!("start.patch"),
        include_str!("change.patch"),
    )?;

    let there = Context {
        cwd: folder.canonicalize()?,
        json: context.json,
        unchecked_settings: settings,
    };
    let status = verdict::judge(&verdict::JudgeArgs::default(), &there)?;
    if !context.json {
        let folder = folder.to_string_lossy();
        print("\nThis change is made up. To try those commands on it:")?;
        print(format!(
            "  cd {}",
            text::one_line(&shlex::try_quote(&folder)?)
        ))?;
    }
    Ok(status)
}
