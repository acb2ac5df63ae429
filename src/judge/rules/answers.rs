//! Puts the rules' questions to Jev, or to the reviewer in its place.

use anyhow::Result;

use crate::ask::{Asker, Batching};
use crate::jev::{Error, MAX_REQUEST_TOKENS, MAX_STATE_TOKENS, Size};
use crate::rules::judging::{self, Entry, Judged};
use crate::rules::questions::VERSION;

pub const LANE: &str = "rules";

fn batching() -> Batching {
    Batching {
        // Self-hosted servers take 64.
        max_subjects: 48,
        room: Size::tokens(MAX_REQUEST_TOKENS - MAX_STATE_TOKENS),
        max_chars: None,
        // A firewall may object to the words of one rule, which must not silence the others.
        splits_on: |error| *error == Error::Firewall,
    }
}

pub fn judge(
    asker: &mut Asker<'_>,
    lane: &str,
    entries: Vec<Entry<'_>>,
    max_chars: usize,
) -> Result<Judged> {
    asker.send_along(LANE, None);
    // A fault of ours, such as a full disk, is the whole run's and not one rule's.
    let mut fault = None;
    let judged = judging::judge(entries, max_chars, &mut |requests| {
        if asker.unavailable().is_some() {
            return Vec::new();
        }
        let inquiry = asker.pose(requests, VERSION, batching());
        let answers = inquiry.and_then(|inquiry| asker.ask(lane, inquiry));
        let answers = answers.map_err(|error| fault = Some(error));
        answers.unwrap_or_default().in_order()
    });
    fault.map_or(Ok(judged), Err)
}

/// Hands the asker the first round's requests, so that they need no round trip of their own.
pub fn send_early(asker: &mut Asker<'_>, entries: Vec<Entry<'_>>, max_chars: usize) -> Result<()> {
    if asker.unavailable().is_none() && asker.stand_in().is_none() {
        let mut first_round = Vec::new();
        judging::judge(entries, max_chars, &mut |requests| {
            first_round.extend(requests);
            Vec::new()
        });
        let inquiry = asker.pose(first_round, VERSION, batching())?;
        asker.send_along(LANE, Some(inquiry));
    }
    Ok(())
}
