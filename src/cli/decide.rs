//! `reviewed` and `dismiss`: the person's decisions.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::json;

use super::context::Context;
use crate::actions::accept;
use crate::projections::Verdict;
use crate::repo_path::RepoPath;
use crate::store::Store;
use crate::{hooks, text};

#[derive(clap::Args, Default)]
pub struct ReviewedArgs {
    /// Only these files; all of the verdict by default
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    shown: Shown,
}

#[derive(clap::Args, Default)]
pub struct Shown {
    /// Refuse unless this is still the pending verdict
    #[arg(long, value_name = "ID")]
    verdict: Option<String>,
}

impl Shown {
    fn pending(&self, store: &Store) -> Result<Option<Verdict>> {
        let pending = store.pending_verdict()?;
        if let (Some(shown), Some(pending)) = (&self.verdict, &pending)
            && *shown != pending.id
        {
            bail!(
                "a newer verdict has replaced {}; look at that one first",
                text::one_line(shown)
            );
        }
        Ok(pending)
    }
}

pub fn reviewed(args: &ReviewedArgs, context: &Context) -> Result<ExitCode> {
    hooks::require_person("reviewed")?;
    let store = context.store()?;
    let Some(verdict) = args.shown.pending(&store)? else {
        context.report(&json!({ "reviewed": 0, "remaining": 0 }), || {
            "No verdict awaits review.".into()
        })?;
        return Ok(ExitCode::SUCCESS);
    };
    let row = |name: &PathBuf| {
        Ok(accept::find_row(&verdict, &store.root, &context.cwd, name)?
            .path
            .clone())
    };
    let files: Vec<RepoPath> = args.files.iter().map(row).collect::<Result<_>>()?;
    let accepted = accept::mark_reviewed(&store, &verdict, &files)?;
    let later = if verdict.stale {
        ". Changes made since the verdict stay pending"
    } else {
        ""
    };
    context.report(
        &json!({ "reviewed": accepted.files, "remaining": accepted.remaining }),
        || format!("jev-lens: {accepted}{later}"),
    )?;
    Ok(ExitCode::SUCCESS)
}

pub fn dismiss(shown: &Shown, context: &Context) -> Result<ExitCode> {
    hooks::require_person("dismiss")?;
    let store = context.store()?;
    let dismissed = shown
        .pending(&store)?
        .map(|verdict| accept::dismiss(&store, &verdict))
        .transpose()?;
    context.report(
        &json!({ "dismissed": dismissed.unwrap_or(0) }),
        || match dismissed {
            Some(files) => format!(
                "Dismissed {}. The work stays pending, and a file comes back when it changes.",
                text::count(files, "flagged file")
            ),
            None => "No verdict awaits review.".into(),
        },
    )?;
    Ok(ExitCode::SUCCESS)
}
