//! The only road to a model: permission, batching, the cache of answers, and the journal.
//!
//! [`Permits::grant`] decides whether anything may be sent, and an [`Asker`] sends it. A *lane* is
//! the purpose under which a request is journalled.

mod asker;
pub mod ban;
mod batch;
mod cache;
mod permit;
mod pool;
mod questions;
mod record;
mod reviewer;
mod spending;
mod stand_in;
mod trust;
mod usage;

use std::time::Duration;

pub use self::asker::{Answered, Asker};
pub use self::batch::{Answers, Batching, Inquiry, Subject};
pub use self::permit::{Permit, Permits, why_withheld};
pub use self::pool::few_at_a_time;
pub use self::record::chat;
pub use self::reviewer::Reviewer;
pub use self::spending::{Purse, requests_today};
pub use self::trust::Identity;
pub use self::usage::Usage;
use crate::jev::Limits;
use crate::settings::Settings;

/// Hears what the judge is doing, and how many of how many steps are done.
pub type Progress<'a> = &'a dyn Fn(&str, usize, usize);

/// Who is asking, which settles how long they can wait.
#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    Judge,
    Command,
    Hook,
    Mcp,
}

impl Caller {
    fn limits(self, settings: &Settings) -> Limits {
        let (timeout, retries) = match self {
            // The agent is waiting, so there is one short attempt.
            Self::Hook => (Duration::from_millis(1500), 0),
            Self::Mcp => (settings.mcp_timeout, settings.max_retries.unwrap_or(3)),
            Self::Judge | Self::Command => (settings.timeout, settings.max_retries.unwrap_or(2)),
        };
        let concurrency = settings.max_concurrency.unwrap_or(8);
        Limits {
            timeout,
            retries,
            concurrency,
        }
    }
}
