//! How the parts of a verdict are put into words, on every surface that the binary draws.

use crate::debris::Kind;
use crate::events::{Author, Backend, Level};
use crate::projections::Verdict;
use crate::projections::verdict_file::{FileRow, Reason};
use crate::text::{self, count};

/// The answer to "do I need to look?".
pub fn answer(verdict: &Verdict) -> String {
    let by_jev = verdict.judge.backend == Backend::Jev;
    match verdict.look.verdict {
        Level::Ok => "nothing needs a look".into(),
        Level::Look if by_jev && !has_findings(verdict) => "unsure · no file stands out".into(),
        Level::Look => "needs a look".into(),
        Level::Unsure if verdict.files.iter().any(FileRow::is_unjudged) => {
            "not fully judged".into()
        }
        Level::Unsure if !by_jev => "no file stands out".into(),
        Level::Unsure => "unsure".into(),
    }
}

fn has_findings(verdict: &Verdict) -> bool {
    verdict.files.iter().any(|file| file.flagged)
        || verdict.false_claim.is_some()
        || verdict.rules.iter().any(|rule| rule.failed())
        || verdict.checks.iter().any(|check| check.failed())
}

/// The attention, rounded down so that a file just under the threshold does not seem to reach it.
pub fn score(file: &FileRow) -> String {
    file.attention.map_or_else(
        || "--".into(),
        |attention| format!("{:.2}", (attention * 100.0 + 1e-6).floor() / 100.0),
    )
}

/// Jev's view of the change, with a question mark if it is a guess.
pub fn kind(file: &FileRow) -> Option<String> {
    let top = file.kind_top.as_deref().filter(|_| !file.local)?;
    let label = if top == "debris" {
        "leftover debris".into()
    } else {
        top.replace('_', " ")
    };
    Some(format!(
        "{}{}",
        text::one_line(&label),
        if file.kind == top { "" } else { "?" }
    ))
}

pub fn reason(reason: &Reason) -> String {
    let text = text::one_line(&reason.text);
    reason
        .line
        .map_or_else(|| text.to_string(), |line| format!("line {line}: {text}"))
}

/// "4 comments, 1 debug print".
pub fn debris(file: &FileRow) -> Option<String> {
    let noun = |kind| match kind {
        Kind::Comment => "comment",
        Kind::Debug => "debug print",
        Kind::Todo => "to-do",
        Kind::Suppression => "suppression",
        Kind::AnyCast => "cast",
    };
    let counts: Vec<String> = file
        .debris
        .iter()
        .map(|(&kind, &n)| count(n, noun(kind)))
        .collect();
    (!counts.is_empty()).then(|| counts.join(", "))
}

pub fn author(file: &FileRow) -> Option<&'static str> {
    match file.author {
        Author::Agent => None,
        Author::Person => Some("your edit"),
        Author::Both => Some("partly yours"),
    }
}

/// Why Jev did not judge, or not all of it.
pub fn judge_trouble(verdict: &Verdict) -> Option<String> {
    let error = text::one_line(verdict.judge.error.as_deref()?);
    Some(match (verdict.judge.backend, verdict.judge.failed) {
        (_, true) if verdict.summary.files == 0 => format!("Nothing was judged: {error}"),
        (Backend::Jev, _) => format!("Jev answered only in part: {error}"),
        (Backend::Local, true) => {
            format!("Jev failed, so the local judge ranked the files: {error}")
        }
        (Backend::Local, false) => {
            format!("Ranked locally, which is never green: {error}")
        }
    })
}
