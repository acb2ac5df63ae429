//! What the person has to hear about, once a session: a broken config or journal, and an unknown host.

use std::fs;

use super::Hook;
use crate::hosts::{self, Host};
use crate::{platform, privacy, text};

const PROBLEM_CHARS: usize = 400;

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

/// The line about a journal that this release cannot open, unless the session has had it.
pub fn unusable_journal(hook: &Hook<'_>) -> Option<String> {
    let fault = hook.journal_fault.get()?;
    is_news(hook, "journal-warned", fault).then(|| {
        format!(
            "jev-lens: no turn is judged for now: {}",
            text::one_line(fault)
        )
    })
}

pub fn unknown_host(hook: &Hook<'_>) {
    if is_news(hook, "host-warned", Host::UNKNOWN.id()) {
        tracing::warn!(
            "an agent that is none of {} ran the hook in {}; its changes stay pending and are \
             never green, and the gate and the stop check do not cover it",
            hosts::names(),
            hook.cwd.display(),
        );
    }
}

/// Whether `news` differs from the last one under `name`. A file remembers, since there may be
/// no journal. Where it cannot be written, the news is always news.
fn is_news(hook: &Hook<'_>, name: &str, news: &str) -> bool {
    let memo = hook.dir.notice().with_file_name(name);
    if news.is_empty() {
        let _ = fs::remove_file(memo);
        return false;
    }
    let digest = text::digest(news, 16);
    let is_news = !fs::read_to_string(&memo).is_ok_and(|last| last == digest);
    if is_news && hook.dir.create().is_ok() {
        let _ = platform::write_private(&memo, digest.as_bytes());
    }
    is_news
}
