//! Finds what the person typed in the text that a host calls a prompt.

use super::landing;
use crate::events::Origin;
use crate::privacy::Redacted;
use crate::text;

/// Several times the longest plan in the corpus.
const MAX_CHARS: usize = 64_000;

/// Only this much is redacted, so that a huge paste costs little. A secret that the cut splits
/// lies far past what is kept.
const MAX_CHARS_READ: usize = 2 * MAX_CHARS;

const NOTIFICATION: &str = "<task-notification>";

/// Hosts wrap their own text in these.
const MACHINE_TAGS: [&str; 12] = [
    "task-notification",
    "system-reminder",
    "system_notification",
    "command-name",
    "command-message",
    "command-args",
    "local-command-stdout",
    "teammate-message",
    "cross-session-message",
    "ide_opened_file",
    "ide_selection",
    "hook_prompt",
];

/// The tags that hosts add to what a person typed. The others mark a prompt that nobody typed.
const ADDED_TAGS: [&str; 3] = ["system-reminder", "ide_opened_file", "ide_selection"];

/// Whether the person plainly asks for the work so far to be committed, merged or pushed.
pub fn asks_to_land(raw: &str) -> bool {
    let mut typed = raw.to_owned();
    for tag in ADDED_TAGS {
        typed = without_spans(&typed, &format!("<{tag}"), &format!("</{tag}>"));
    }
    let mut foreign = MACHINE_TAGS.iter().chain(&["pasted_content"]);
    !foreign.any(|tag| typed.contains(&format!("<{tag}"))) && landing::is_asked(&typed)
}

/// Where the prompt came from and, if it is a task that the person typed, its redacted text.
pub fn classify(raw: &str) -> (Origin, Option<Redacted>) {
    // The host may add a line of its own after the closing tag.
    if raw.trim_start().starts_with(NOTIFICATION) {
        return (Origin::Machine, None);
    }
    let mut typed = raw.to_owned();
    if let Some(name) =
        between(raw, "command-name").filter(|_| raw.trim_start().starts_with("<command-"))
    {
        typed = format!(
            "/{} {}",
            name.trim_start_matches('/'),
            between(raw, "command-args").unwrap_or_default()
        );
    }
    for tag in MACHINE_TAGS {
        typed = without_spans(&typed, &format!("<{tag}"), &format!("</{tag}>"));
    }
    for wrapper in ["<pasted_content", "</pasted_content"] {
        typed = without_spans(&typed, wrapper, ">");
    }
    let typed = typed.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    let is_command = first
        .strip_prefix('/')
        .is_some_and(|name| !name.contains(['/', '.']));
    let typed = if is_command { rest.trim_start() } else { typed };
    let mut words = typed.split_whitespace();
    let origin = match (words.next(), words.next()) {
        (None, _) if !is_command => Origin::Machine,
        // Chinese and Japanese put no spaces between words.
        (Some(word), None) if word.chars().filter(|&c| c >= '\u{2e80}').count() < 5 => {
            if is_command {
                Origin::Command
            } else {
                Origin::FollowUp
            }
        }
        (None, _) => Origin::Command,
        _ => Origin::Typed,
    };
    (origin, (origin == Origin::Typed).then(|| redacted(typed)))
}

pub fn redacted(task: &str) -> Redacted {
    Redacted::new(&text::shorten(task, MAX_CHARS_READ)).shorten(MAX_CHARS)
}

/// The text of each report in `raw` that a background task has ended.
pub fn notifications(raw: &str) -> impl Iterator<Item = &str> {
    let reports = raw.split(NOTIFICATION).skip(1);
    reports.filter(|_| raw.trim_start().starts_with(NOTIFICATION))
}

/// What stands between the first `<tag>` and its end.
pub fn between<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let rest = text.split_once(&format!("<{tag}>"))?.1;
    Some(rest.split_once(&format!("</{tag}>"))?.0.trim())
}

pub fn without_spans(mut text: &str, open: &str, close: &str) -> String {
    let mut kept = String::new();
    while let Some((before, after)) = text
        .split_once(open)
        .and_then(|(before, rest)| Some((before, rest.split_once(close)?.1)))
    {
        kept.push_str(before);
        text = after;
    }
    kept + text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_person_typed_is_a_task() {
        let typed = |text: &str| (Origin::Typed, Some(text.into()));
        for (raw, expected) in [
            ("fix the <div> on top", typed("fix the <div> on top")),
            ("<div> is broken", typed("<div> is broken")),
            ("/etc/app.conf is wrong", typed("/etc/app.conf is wrong")),
            ("修复登录页面的错误", typed("修复登录页面的错误")),
            (
                "\n\n<pasted_content id=\"7b\">a\nb</pasted_content id=\"7b\">",
                typed("a\nb"),
            ),
            (
                "add tests<system-reminder>be brief</system-reminder>",
                typed("add tests"),
            ),
            ("yes", (Origin::FollowUp, None)),
            ("/review 12", (Origin::Command, None)),
            ("/quick move the bar", typed("move the bar")),
            (
                "<command-message>quick</command-message>\n<command-name>/quick</command-name>\n<command-args>move the bar</command-args>",
                typed("move the bar"),
            ),
            (
                "<task-notification>\ndone\n</task-notification>\nRead the output file",
                (Origin::Machine, None),
            ),
            (
                "<task-notification>\ndone\n</task-notification>\n<system-reminder>x</system-reminder>",
                (Origin::Machine, None),
            ),
        ] {
            assert_eq!(classify(raw), expected, "{raw}");
        }
    }
}
