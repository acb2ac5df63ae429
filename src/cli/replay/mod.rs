//! `replay`.

mod calibrate;
pub mod scope;

use std::process::ExitCode;

use anyhow::Result;

use self::scope::ScopeArgs;
use super::context::Context;
use super::report::table::Table;
use crate::display::{BOLD, DIM, GREEN, RED, YELLOW, paint};
use crate::events::Outcome;
use crate::insights::Trial;
use crate::insights::replay::{self, Decision, Lane, Replay, Row, Rows};
use crate::text::{count, some_of};

/// The terminal shows the latest differences, and JSON has them all.
const MAX_SHOWN: usize = 30;

#[derive(clap::Args)]
pub struct Args {
    /// Exit with 1 if any decision differs from the one that was recorded
    #[arg(long, conflicts_with_all = ["set", "calibrate"])]
    verify: bool,
    /// Show what this setting would have changed, as in green=0.8; repeat for more
    #[arg(long, value_name = "NAME=VALUE", conflicts_with = "calibrate")]
    set: Vec<Trial>,
    /// Measure each threshold against your labels, and recommend settings
    #[arg(long)]
    calibrate: bool,
    /// Write the recommended settings to your config
    #[arg(long, requires = "calibrate")]
    apply: bool,
    /// Do not ask before writing them
    #[arg(long, short, requires = "apply")]
    yes: bool,
    #[command(flatten)]
    scope: ScopeArgs,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    if args.calibrate {
        return calibrate::run(args, context).map(|()| ExitCode::SUCCESS);
    }
    let rows = if context.json {
        Rows::All
    } else {
        Rows::Changed
    };
    let replay = replay::replay(&args.scope.resolve(context)?, &args.set, rows)?;
    context.report(&replay, || text(&replay, args))?;
    Ok(ExitCode::from(u8::from(args.verify && !replay.agrees())))
}

fn noun(lane: Lane) -> &'static str {
    match lane {
        Lane::Lens => "verdict",
        Lane::Rules => "rule outcome",
        Lane::Gate => "gate decision",
        Lane::Stop => "stop check",
    }
}

fn text(replay: &Replay, args: &Args) -> String {
    let lanes = replay.lanes.iter();
    let totals: Vec<String> = lanes
        .map(|(&lane, it)| count(it.decisions, noun(lane)))
        .collect();
    let mut lines = vec![match totals.is_empty() {
        true => "There is no decision to replay.".into(),
        false => format!("Replayed {}.", totals.join(", ")),
    }];
    let differing = count(replay.rows.len(), "decision");
    lines.extend(match (args.set.is_empty(), replay.rows.is_empty()) {
        _ if totals.is_empty() => None,
        (true, true) if !replay.agrees() => Some(paint(RED, "Not every decision could be read.")),
        (true, true) => Some(paint(GREEN, "Each came out as it was recorded.")),
        (true, false) => Some(paint(
            RED,
            format!("{differing} did not come out as recorded:"),
        )),
        (false, true) => Some("None would have been different.".into()),
        (false, false) => Some(paint(
            BOLD,
            format!("{differing} would have been different:"),
        )),
    });
    if !replay.rows.is_empty() {
        lines.push(differences(&replay.rows, args.scope.all));
    }
    if replay.shown_differently > 0 {
        let verdicts = count(replay.shown_differently, "verdict");
        lines.push(format!(
            "The popup or a file's kind would differ in {verdicts}."
        ));
    }
    let warnings = replay.coverage.warnings().into_iter();
    lines.extend(warnings.map(|warning| paint(YELLOW, warning)));
    lines.join("\n")
}

fn differences(rows: &[Row], names_repo: bool) -> String {
    let mut head = vec!["date", "event", "decision", "difference"];
    head.extend(names_repo.then_some("repository"));
    let mut table = Table::new(&head).with_words(head.len());
    let mut latest: Vec<&Row> = rows.iter().collect();
    latest.sort_by_key(|row| row.ts);
    let hidden = latest.len().saturating_sub(MAX_SHOWN);
    for row in &latest[hidden..] {
        let what = match row.lane {
            Lane::Rules => format!("rule {}", row.id),
            Lane::Gate => format!("gate on {}", row.id),
            lane => noun(lane).to_owned(),
        };
        let difference = match (&row.recorded, &row.replayed) {
            (Decision::Lens(was), Decision::Lens(now)) => verdict_difference(was, now),
            (was, now) => format!("{} → {}", was.name(), now.name()),
        };
        let date = row.ts.date();
        let mut cells = vec![date, format!("#{}", row.seq), what, difference];
        cells.extend(names_repo.then(|| row.repo.clone()));
        table.rows.push(cells);
    }
    let more =
        (hidden > 0).then(|| paint(DIM, format!("\n  and {hidden} earlier; --json has all")));
    format!("\n{}{}", table.text(), more.unwrap_or_default())
}

fn verdict_difference(was: &Outcome, now: &Outcome) -> String {
    let mut parts = Vec::new();
    if was.level != now.level {
        parts.push(format!("{} → {}", was.level.name(), now.level.name()));
    }
    for (verb, more, fewer) in [("flags", now, was), ("passes", was, now)] {
        let files: Vec<_> = more
            .flagged
            .iter()
            .filter(|path| fewer.flagged.binary_search(path).is_err())
            .collect();
        if !files.is_empty() {
            parts.push(format!("{verb} {}", some_of(&files, 1)));
        }
    }
    if was.debris != now.debris {
        parts.push(format!("debris {} → {}", was.debris, now.debris));
    }
    if parts.is_empty() {
        parts.push(format!("p_ok {} → {}", was.p_ok, now.p_ok));
    }
    parts.join(", ")
}
