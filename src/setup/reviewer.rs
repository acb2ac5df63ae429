//! What `doctor` says of the reviewer.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::Check;
use crate::ask::{self, Asker, Reviewer};
use crate::privacy::{Redacted, RedactedJson};
use crate::projections::State;
use crate::settings::Settings;
use crate::store::Store;

fn state(settings: &Settings, root: Option<&Path>) -> State {
    let state = root.map(|root| Store::new(&settings.data_dir, root).state_if_any());
    state.unwrap_or_default()
}

/// `None` while it is off.
pub(super) fn examine(settings: &Settings, root: Option<&Path>) -> Option<Check> {
    settings.reviewer.choice.as_ref()?;
    let (used, most) = (
        ask::requests_today(settings),
        settings.reviewer.day_requests,
    );
    Some(match Reviewer::chosen(settings, &state(settings, root))? {
        Err(why) => Check::fail("REVIEWER_UNUSABLE", "it cannot be asked", why),
        Ok(_) if used >= most => Check::warn(
            "REVIEWER_SPENT",
            format!("all of today's {most} requests are used, so new work is not judged"),
            "raise `reviewer_day_requests`, or wait until tomorrow",
        ),
        Ok(reviewer) => Check::ok(
            "REVIEWER_ON",
            format!("{}; {used} of {most} requests used today", reviewer.label()),
        ),
    })
}

/// Asks one fixed question, which holds nothing of the user's. `None` while it is off.
pub fn online(settings: &Settings, dir: &Path, root: Option<&Path>) -> Option<Check> {
    settings.reviewer.choice.as_ref()?;
    let mut asker = Asker::for_command(settings, dir)
        .without_jev()
        .with_reviewer(&state(settings, root));
    let mut ask = || -> Result<Check> {
        if let Some(why) = asker.unavailable() {
            anyhow::bail!("{why}");
        }
        let prompt = Redacted::fixed(r#"Reply with {"ok":true} and nothing else."#);
        let schema = json!({ "type": "object", "properties": { "ok": { "type": "boolean" } }, "additionalProperties": false });
        let model = asker
            .consult("doctor", [prompt].into_iter(), &RedactedJson::new(schema))?
            .remove(0)?
            .model;
        let answered = format!("{model} answered in {} ms", asker.usage.latency_ms);
        Ok(match asker.trusts(&model) {
            true => Check::ok("REVIEWER_ANSWERED", answered),
            false => Check::warn(
                "REVIEWER_UNTRUSTED",
                answered + ", but its word makes no green",
                "run `jev-lens eval --reviewer`",
            ),
        })
    };
    Some(ask().unwrap_or_else(|error| {
        Check::fail(
            "REVIEWER_FAILED",
            "no answer from the reviewer",
            format!("{error:#}"),
        )
    }))
}
