//! A verdict in one line, for a status bar or a notice.

use super::Verdict;
use crate::events::{Backend, Level};
use crate::text::{self, count};

pub fn headline(verdict: &Verdict) -> String {
    let flagged: Vec<_> = verdict
        .files
        .iter()
        .filter(|file| file.flagged && !file.is_unjudged())
        .collect();
    let unjudged = verdict
        .files
        .iter()
        .filter(|file| file.is_unjudged())
        .count();
    let files = count(verdict.summary.files, "file");
    let mut parts = Vec::new();

    parts.extend(verdict.false_claim.iter().map(|claim| claim.describe()));
    parts.extend(
        verdict
            .checks
            .iter()
            .filter(|check| check.failed())
            .map(|check| check.describe()),
    );
    parts.extend(super::rules::summary(&verdict.rules));
    match flagged[..] {
        [] => {}
        [file] => parts.push(format!("look at {}", file.path)),
        [file, ..] => parts.push(format!(
            "look at {} and {} more",
            file.path,
            flagged.len() - 1
        )),
    }
    if unjudged > 0 && verdict.summary.files > 0 {
        parts.push(format!("{} not judged", count(unjudged, "file")));
    } else if unjudged > 0 {
        parts.push("could not judge".into());
    }
    if verdict.look.verdict == Level::Ok && verdict.summary.files > 0 {
        parts.insert(0, format!("nothing needs a look in {files}"));
    } else if parts.is_empty() && verdict.summary.files > 0 {
        let doubt = if verdict.judge.backend == Backend::Jev {
            "unsure: "
        } else {
            ""
        };
        parts.push(format!("{doubt}no file stands out among {files}"));
    }

    if !verdict.unverified.is_empty() {
        parts.push(count(verdict.unverified.len(), "unverified change"));
    }
    if !verdict.debris.is_empty() {
        parts.push(format!(
            "{} to strip",
            count(verdict.debris.len(), "leftover")
        ));
    }
    match &verdict.summary.skipped[..] {
        [] => {}
        [path] => parts.push(format!("skipped {path}")),
        paths => parts.push(format!("skipped {} and {} more", paths[0], paths.len() - 1)),
    }
    if verdict.judge.failed && verdict.summary.files > 0 {
        parts.push("Jev failed".into());
    } else if verdict.judge.backend == Backend::Local && verdict.summary.files > 0 {
        parts.push("local judge only".into());
    }
    if verdict.stale {
        parts.push("changed since".into());
    }
    text::one_line(&parts.join(" · ")).into_owned()
}
