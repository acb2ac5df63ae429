//! What the local model sees of a print that structure did not already show to be real output.

use super::{Features, words};
use crate::debris::prints::Print;
use crate::filekind;
use crate::syntax::{Item, Source};

const GATES: &[&str] = &[
    "debug", "verbose", "env", "dev", "logging", "trace", "quiet", "dump",
];
const TROUBLE: &[&str] = &[
    "warning", "warn", "error", "failed", "cannot", "skipping", "invalid", "usage", "please",
    "visit", "press",
];
const MILESTONES: &[&str] = &[
    "listening",
    "migrating",
    "migration",
    "saved",
    "wrote",
    "successfully",
    "installed",
    "running",
];
const TRACING: &[&str] = &[
    "called",
    "entering",
    "got",
    "received",
    "starting",
    "returning",
    "result",
    "response",
    "data",
    "state",
    "debug",
];

pub(super) fn features(source: &Source<'_>, print: &Print<'_>) -> Features {
    let statement = print.statement;
    let text = statement.text();
    let words = words::split(text);
    let says = |list: &[&str]| {
        words
            .iter()
            .skip(1)
            .any(|word| list.contains(&word.as_str()))
    };
    let message = text
        .split_once(['"', '\'', '`'])
        .map(|(_, message)| message);
    let is_gate = |item: Item<'_>| {
        let is_branch = item.kind().starts_with("if") || item.kind() == "unless";
        is_branch
            && item.child("condition").is_some_and(|condition| {
                words::split(condition.text())
                    .iter()
                    .any(|word| GATES.contains(&word.as_str()))
            })
    };
    let handles_error = |item: Item<'_>| {
        ["catch", "except", "rescue"]
            .iter()
            .any(|part| item.kind().contains(part))
    };

    let mut features = Features::default();
    let mut flag = |name: &str, is_true| features.flag(format!("print.{name}"), is_true);
    flag("any", true);
    flag("declares_debugging", print.declares_debugging);
    flag("in_test", filekind::is_test(source.path));
    // A browser's console is not where a program's output goes.
    flag("to_console", text.starts_with("console."));
    flag("is_bare_value", message.is_none() && !text.contains("()"));
    flag("behind_switch", statement.ancestors().any(is_gate));
    flag("in_handler", statement.ancestors().any(handles_error));
    flag(
        "in_branch",
        statement
            .ancestors()
            .take(3)
            .any(|item| item.kind().starts_with("if")),
    );
    flag("reports_trouble", says(TROUBLE));
    flag("reports_milestone", says(MILESTONES));
    flag("traces", says(TRACING));
    flag(
        "has_tag",
        message.is_some_and(|message| message.starts_with('[')),
    );
    flag(
        "is_indented",
        message.is_some_and(|message| message.starts_with(' ') || message.starts_with("\\n")),
    );
    flag("is_blank", message.is_none() && text.contains("()"));
    flag(
        "dumps_value",
        [
            ":', ",
            ":\", ",
            ":?}",
            ":#?}",
            "%+v",
            "%#v",
            "=}",
            "={",
            "= {",
            ": {",
            ": ${",
            "=%",
            "stringify",
        ]
        .iter()
        .any(|sign| text.contains(sign)),
    );
    features
}
