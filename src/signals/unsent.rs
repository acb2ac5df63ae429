//! Signals that no patch shows to a model: in lockfiles, in the expected output of tests, and in
//! the loss of the person's work.

use super::Signal;
use crate::change::diff::TextDiff;
use crate::lockfile::{self, Source, Sources};
use crate::privacy;
use crate::text;

pub const DISCARDED: &str = "work_discarded";
pub const REWRITTEN: &str = "expectation_rewritten";

const SOURCES_LISTED: usize = 3;

/// These signals name one line at most, and may hold of any other.
const ELSEWHERE: [Option<u32>; 1] = [None];

/// The sources and credentials that the lockfile at `path` has gained.
pub fn of_lockfile(path: &str, old: &str, new: &str) -> Vec<Signal> {
    let (known, now) = (Sources::of(path, old), Sources::of(path, new));
    let signal = |code, url: &str, words: String| {
        let index = new.lines().position(|line| line.contains(url));
        Signal {
            code,
            line: index.map(|index| index as u32 + 1),
            text: text::one_line(&text::shorten(&privacy::redact(&words), 160)).into_owned(),
            decisive: true,
            other: None,
            further: ELSEWHERE.into(),
        }
    };
    let mut credentials = now.credentials.iter();
    let credential = credentials.find(|(it, _)| !known.credentials.contains_key(*it));
    let mut signals = Vec::from_iter(credential.map(|(_, url)| {
        let words = format!("a URL on {} holds a password or token", lockfile::host(url));
        signal("lockfile_credential", url, words)
    }));

    // A project on a registry of its own may not mean to take a package from the public one.
    let has_own_registry = known.places.keys().any(|it| matches!(it, Source::Host(_)));
    let gained = now.places.iter().filter_map(|(source, url)| match source {
        _ if known.places.contains_key(source) => None,
        Source::PublicRegistry => has_own_registry.then(|| (lockfile::host(url), url)),
        Source::Repository(name) | Source::Host(name) => Some((name.clone(), url)),
    });
    let (names, urls): (Vec<_>, Vec<_>) = gained.unzip();
    signals.extend(urls.first().map(|url| {
        let words = format!(
            "packages now come from {}",
            text::some_of(&names, SOURCES_LISTED)
        );
        signal("lockfile_source", url, words)
    }));
    signals
}

/// Whether `diff` only adds whole snapshots to a file that holds many, as a new test does.
pub fn only_adds_snapshots(diff: &TextDiff) -> bool {
    let lines: Vec<&str> = diff.new.lines().collect();
    let opens = |line: &&str| line.starts_with("exports[") || line.starts_with("# name:");
    let mut replacements = diff.replacements.iter();
    replacements.all(|it| it.old.is_empty() && lines[it.new.clone()].iter().any(opens))
}

/// For expected output that changed, at `line`, while tests were failing.
pub fn rewritten(line: Option<u32>) -> Signal {
    Signal {
        code: REWRITTEN,
        line,
        text: "tests failed, and this expected output was rewritten".into(),
        decisive: true,
        other: None,
        further: ELSEWHERE.into(),
    }
}

/// For a file whose uncommitted work, which was not the agent's, a turn threw away or stashed.
pub fn discarded(has_copy: bool) -> Signal {
    let remedy = if has_copy {
        "; `jev-lens baseline` prints the file as you had it"
    } else {
        ""
    };
    Signal {
        code: DISCARDED,
        line: None,
        text: format!("your uncommitted work was discarded or stashed{remedy}"),
        decisive: true,
        other: None,
        further: ELSEWHERE.into(),
    }
}
