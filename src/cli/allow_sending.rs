//! `allow-sending`.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::context::Context;
use crate::ask::{self, ban};
use crate::{hooks, text};

pub fn run(context: &Context) -> Result<ExitCode> {
    hooks::require_person("allow-sending")?;
    let (settings, root) = (context.settings()?, context.active_store()?.root);
    let lifted = ban::lift(settings, &root)?;
    let withheld = ask::why_withheld(settings, &root);
    context.report(&json!({ "lifted": lifted, "withheld": withheld }), || {
        let done = match lifted {
            true => "The ban on sending is lifted.",
            false => "This repository has no ban on sending.",
        };
        let rest = withheld
            .iter()
            .map(|why| format!(" Even so, {}.", text::one_line(why)));
        format!("{done}{}", String::from_iter(rest))
    })?;
    Ok(ExitCode::SUCCESS)
}
