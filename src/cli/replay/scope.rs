//! The flags that choose which history to read.

use anyhow::Result;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};

use crate::cli::context::Context;
use crate::events::Time;
use crate::insights::Scope;
use crate::store::DataDir;

#[derive(clap::Args)]
pub struct ScopeArgs {
    /// Only from this date or time on, or for this long back: 2026-03-01, 7d, 12h
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Time>,
    /// Every repository, not only this one
    #[arg(long)]
    pub all: bool,
}

impl ScopeArgs {
    pub fn resolve(&self, context: &Context) -> Result<Scope> {
        let repos = match self.all {
            true => DataDir(context.settings()?.data_dir.clone()).repos()?,
            false => vec![context.store()?.dir],
        };
        Ok(Scope {
            repos,
            since: self.since.unwrap_or_default(),
        })
    }
}

fn moment(text: &str) -> Result<Time, &'static str> {
    let local = || {
        text.parse::<DateTime>()
            .ok()?
            .to_zoned_datetime(TimeZone::system())
            .ok()
    };
    let ago = || {
        ZonedDateTime::now()
            .checked_sub(text.parse::<Span>().ok()?.abs())
            .ok()
    };
    let exact = text.parse::<Timestamp>().ok();
    exact
        .or_else(|| Some(local().or_else(ago)?.timestamp()))
        .map(|time| Time(time.as_millisecond()))
        .ok_or("give a date such as 2026-03-01, a time such as 2026-03-01T09:00Z, or a span such as 7d")
}
