//! What the person has to hear about, once a session: a broken config, and an unknown host.

use std::fs;

use anyhow::Result;

use super::Hook;
use super::input::Happening;
use crate::events::{Batch, Ending, Note};
use crate::{hosts, platform, privacy, text};

const PROBLEM_CHARS: usize = 400;
const UNKNOWN_AGENT: &str = "An agent that jev-lens does not support has worked here, so its prompts and tests were not seen.";

/// The line about the settings' problems, unless the session has had it.
pub fn broken_settings(hook: &Hook<'_>) -> Option<String> {
    let problems = &hook.settings.problems;
    let is_news = is_news(hook, "settings-warned", &problems.join("\n"));
    let first = problems.first().filter(|_| is_news)?;
    let first = text::shorten(&privacy::redact(first), PROBLEM_CHARS).into_owned();
    tracing::warn!("{first}");
    let unrecorded = if hook.settings.may_be_off {
        ", and no new repository is recorded,"
    } else {
        ""
    };
    Some(format!(
        "jev-lens: {}. Nothing is sent{unrecorded} until your settings are mended; \
         `jev-lens doctor` lists every problem.",
        text::one_line(&first),
    ))
}

/// Logs that the host is unknown. Once its agent is at work, forbids green until the next review.
pub fn unknown_host(hook: &Hook<'_>, happening: &Happening) -> Result<()> {
    if is_news(hook, "host-warned", UNKNOWN_AGENT) {
        tracing::warn!(
            "an agent that is none of {} ran the hook in {}; its changes stay pending and are \
             never green, and the gate and the stop check do not cover it",
            hosts::names(),
            hook.cwd.display(),
        );
    }
    let is_at_work = match happening {
        Happening::SessionStart { .. } => false,
        Happening::TurnEnd(end) => end.ending != Ending::SessionEnded,
        _ => true,
    };
    let Some(store) = hook.store.as_ref().filter(|_| is_at_work) else {
        return Ok(());
    };
    let notes = hook.state(store)?.map(|state| state.notes);
    if notes.iter().flatten().any(|it| &*it.text == UNKNOWN_AGENT) {
        return Ok(());
    }
    let note = Note {
        text: UNKNOWN_AGENT.into(),
        forbids_green: true,
        last_baseline: None,
    };
    hook.record(store, &Batch::of(note))
}

/// Whether `matter` differs from the last one under `name`. A file remembers, since there may be
/// no journal. Where it cannot be written, the matter is always news.
fn is_news(hook: &Hook<'_>, name: &str, matter: &str) -> bool {
    let memo = hook.dir.notice().with_file_name(name);
    if matter.is_empty() {
        let _ = fs::remove_file(memo);
        return false;
    }
    let digest = text::digest(matter, 16);
    let is_news = !fs::read_to_string(&memo).is_ok_and(|last| last == digest);
    if is_news && hook.dir.create().is_ok() {
        let _ = platform::write_private(&memo, digest.as_bytes());
    }
    is_news
}
