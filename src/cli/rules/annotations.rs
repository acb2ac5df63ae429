//! Findings as GitHub Actions workflow commands.

use crate::display::formats::github::command;
use crate::judge::rules::check::Report;
use crate::repo_path::RepoPath;
use crate::rules::judging::Change;
use crate::rules::outcome::{Finding, Outcome, Reason};
use crate::text::probability;

/// GitHub shows no more than this of each level for a step.
const MAX_FILES: usize = 10;

pub fn render(report: &Report, change: &Change) -> String {
    let mut lines = Vec::new();
    for rule in &report.rules {
        let title = format!("{} {}", rule.name(), rule.outcome);
        match rule.outcome {
            Outcome::Fail | Outcome::Warn => {
                let files = rule.paths.iter().take(MAX_FILES);
                lines.extend(files.map(|path| on_file(rule, &title, path, change)));
            }
            Outcome::Unavailable if rule.reason != Some(Reason::JevFailure) => {
                let text = rule.text.as_deref().unwrap_or_default();
                lines.push(command("error", &[("title", &title)], text));
            }
            _ => {}
        }
    }
    let title = [("title", "Rules UNAVAILABLE")];
    lines.extend(
        report
            .error
            .iter()
            .map(|error| command("error", &title, error)),
    );
    lines.push(format!("{}: {}", report.outcome, report.tally()));
    lines.join("\n")
}

/// Jev names a file and no line, so the annotation sits on the file's first change.
fn on_file(rule: &Finding, title: &str, path: &RepoPath, change: &Change) -> String {
    let patch = change.patches.iter().find(|patch| patch.file.path == *path);
    let line = patch
        .and_then(|patch| patch.first_line())
        .unwrap_or(1)
        .to_string();
    let level = if rule.failed() { "error" } else { "warning" };
    let (text, p) = (
        rule.text.as_deref().unwrap_or_default(),
        probability(rule.p.unwrap_or_default()),
    );
    let properties = [("file", path.as_str()), ("line", &line), ("title", title)];
    command(level, &properties, &format!("{path}: {text} (p = {p})"))
}
