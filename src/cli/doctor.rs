//! `doctor`: whether everything is in place, and what to do where it is not.

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::context::{Context, terminal_width};
use crate::ask::Asker;
use crate::display::{DIM, GREEN, RED, YELLOW, pad, paint, wrap};
use crate::setup::{Binary, Check, Status, doctor, reviewer};
use crate::text;

/// The columns taken by the status and the subject.
const MARGIN: usize = 18;

#[derive(clap::Args)]
pub struct Args {
    /// Also ask Jev and the reviewer one small question, to try the key and the network
    #[arg(long)]
    online: bool,
}

#[derive(Serialize)]
struct Row {
    id: &'static str,
    #[serde(flatten)]
    check: Check,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let (settings, root) = (&context.unchecked_settings, context.root().ok());
    let dir = root.as_ref().unwrap_or(&context.cwd);
    let mut checks = doctor::examine(settings, dir, root.as_deref(), &Binary::current()?);
    if args.online {
        let of_reviewer = reviewer::online(settings, dir, root.as_deref());
        if of_reviewer.is_none() || Asker::for_command(settings, dir).unavailable().is_none() {
            checks.push(("jev", doctor::online(settings, dir)));
        }
        checks.extend(of_reviewer.map(|check| ("reviewer", check)));
    }
    let rows: Vec<Row> = checks
        .into_iter()
        .map(|(id, check)| Row { id, check })
        .collect();
    let status = rows.iter().map(|row| row.check.status).max();
    let project = root.as_ref().map(|root| root.to_string_lossy());
    let report = json!({ "version": 1, "projectRoot": project, "status": status, "checks": rows });
    context.report(&report, || {
        rows.iter().map(describe).collect::<Vec<_>>().join("\n")
    })?;
    Ok(u8::from(status == Some(Status::Fail)).into())
}

fn describe(Row { id, check }: &Row) -> String {
    let status = match check.status {
        Status::Ok => paint(GREEN, "OK  "),
        Status::Warn => paint(YELLOW, "WARN"),
        Status::Fail => paint(RED.bold(), "FAIL"),
    };
    let width = terminal_width().map_or(usize::MAX, |width| width.saturating_sub(MARGIN));
    let lines = |text: &str| wrap(&text::one_line(text), width);
    let remedy = check.remedy.iter().flat_map(|it| lines(&format!("→ {it}")));
    let mut body = lines(&check.message);
    body.extend(remedy.map(|line| paint(DIM, line)));
    let body = body.join(&format!("\n{:MARGIN$}", ""));
    format!("{status}  {}{body}", pad(id, MARGIN - 6))
}
