//! `rules check`, `rules validate` and `rules init`.

mod annotations;
mod check;
mod validate;

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use serde_json::json;

use super::context::Context;
use crate::git;
use crate::rules::policy::Policy;
use crate::rules::{RULES_PATH, STARTER_RULES};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Judge a diff, the staged changes or a range of commits against the rules
    ///
    /// Exits with 0 when no rule fails or is unavailable, 1 when one fails, and otherwise 2.
    Check(check::Args),
    /// Report mistakes in the rules and the config, without asking Jev
    ///
    /// Exits with 1 when there is one.
    Validate {
        /// A draft to read instead of .jev/rules.md
        file: Option<PathBuf>,
    },
    /// Write a few starter rules, unless .jev/rules.md exists
    Init,
}

pub const NEEDS_A_MODEL: &str = "Rules need a model, and there is none, so they are not checked. \
    `jev-lens login` stores a key, and `jev-lens setup` offers the reviewer.";

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    // Rules and a diff need no repository.
    let root = git::discover(&context.cwd).unwrap_or_else(|| context.cwd.clone());
    match &args.command {
        Command::Check(args) => check::run(args, context, &root),
        Command::Validate { file } => validate::run(file.as_deref(), context, &root),
        Command::Init => init(context, &root),
    }
}

fn init(context: &Context, root: &Path) -> Result<ExitCode> {
    let written = write_starter(root)?;
    let report = json!({ "version": 1, "path": root.join(RULES_PATH).to_string_lossy(), "written": written });
    context.report(&report, || match written {
        true => format!("wrote {RULES_PATH}; edit it to suit the project, and commit it"),
        false => format!("{RULES_PATH} exists, and was left as it is"),
    })?;
    if super::setup::lacks_a_model(&context.unchecked_settings) {
        anstream::eprintln!("{NEEDS_A_MODEL}");
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns false, having written nothing, if there are rules already.
pub fn write_starter(root: &Path) -> Result<bool> {
    let path = root.join(RULES_PATH);
    let directory = path.parent().unwrap_or(root);
    if directory.is_symlink() {
        bail!(
            "{} is a link, which no snapshot follows; make it a directory",
            directory.display()
        );
    }
    let cannot_write = || format!("cannot write {}", path.display());
    fs::create_dir_all(directory).with_context(cannot_write)?;
    match File::create_new(&path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        file => file
            .and_then(|mut file| file.write_all(STARTER_RULES.as_bytes()))
            .map(|()| true)
            .with_context(cannot_write),
    }
}

/// The rules in `draft`, or else in the working tree, with the working tree's config.
fn read_policy(draft: Option<&Path>, context: &Context, root: &Path) -> Result<Policy> {
    if let Some(draft) = draft {
        let policy = Policy::from_file(&context.cwd.join(draft), root);
        return policy.with_context(|| format!("there is no file {}", draft.display()));
    }
    Policy::in_dir(root).with_context(|| match validate::misnamed_files(root).pop() {
        Some(advice) => format!("there is no {RULES_PATH}: {advice}"),
        None => format!(
            "there is no {RULES_PATH} in {}; `jev-lens rules init` writes one",
            root.display()
        ),
    })
}
