//! Signals, facts across files, folds and the local ranking.

mod callers;
mod code;
mod duplicates;
mod expectations;
mod folds;
mod imports;
mod project;
mod quieter;
mod ranking;
mod references;
mod scene;
mod search;
mod test_suites;
mod unused;
mod verdicts;

use jev_lens::signals::{Assessment, Signal};
use scene::{File, Scene, files};

const BYTE_ORDER_MARK: &str = "\u{feff}";

type Patches<'a> = &'a [(&'a str, &'a str)];

fn assess(path: &str, old: &str, new: &str) -> Assessment {
    let (path, versions) = (path.into(), [old.into(), new.into()]);
    let seen = Scene::new().survey(&[File { path, versions }]).pop();
    seen.map_or(
        Assessment {
            signals: Vec::new(),
            attention: 0.0,
        },
        |it| it.found.assessment,
    )
}

/// `code:line`, with a `!` if it is decisive.
fn brief(signal: &Signal) -> String {
    let mark = if signal.decisive { "!" } else { "" };
    format!("{}:{}{mark}", signal.code, signal.line.unwrap_or(0))
}

/// What `describe` makes of each change, as it is and saved with CRLF and `mark` at its start.
#[track_caller]
fn check(cases: &[(Patches<'_>, &str)], mark: &str, describe: impl Fn(&[scene::Seen]) -> String) {
    let mut wrong = Vec::new();
    for (patches, expected) in cases {
        let plain = files(patches);
        for files in [
            plain.iter().map(|it| it.as_on_windows(mark)).collect(),
            plain,
        ] {
            let found = describe(&Scene::checked_out(&files));
            if found != *expected {
                wrong.push(format!("{patches:?}: found {found:?}, not {expected:?}"));
            }
        }
    }
    wrong.dedup();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// Each case is a path, a patch, and those of its signals that need no other file.
#[track_caller]
fn expect(cases: &[(&str, &str, &str)]) {
    let patches: Vec<_> = cases
        .iter()
        .map(|&(path, patch, _)| [(path, patch)])
        .collect();
    let cases: Vec<_> = patches
        .iter()
        .zip(cases)
        .map(|(patch, case)| (&patch[..], case.2))
        .collect();
    check(&cases, BYTE_ORDER_MARK, |seen| {
        let signals = seen.iter().flat_map(|it| &it.found.assessment.signals);
        let own = signals.filter(|it| !jev_lens::signals::reaches_across(it.code));
        Vec::from_iter(own.map(brief)).join(" ")
    });
}

/// Each case is a repository, and its signals of one code as `path:line text`, with a `!` if decisive.
#[track_caller]
fn expect_facts(code: &str, cases: &[(Patches<'_>, &str)]) {
    check(cases, BYTE_ORDER_MARK, |seen| {
        let of_file = |seen: &scene::Seen| {
            let signals = seen
                .found
                .assessment
                .signals
                .iter()
                .filter(|it| it.code.starts_with(code));
            let line = |it: &Signal| {
                format!(
                    "{}{} {}",
                    seen.path,
                    brief(it).trim_start_matches(it.code),
                    it.text
                )
            };
            Vec::from_iter(signals.map(line))
        };
        Vec::from_iter(seen.iter().flat_map(of_file)).join("\n")
    });
}

/// No case gives a signal of the code.
#[track_caller]
fn expect_none(code: &str, cases: &[Patches<'_>]) {
    expect_facts(
        code,
        &Vec::from_iter(cases.iter().map(|&patches| (patches, ""))),
    );
}

fn texts(path: &str, patch: &str) -> Vec<String> {
    let [old, new] = File::new(path, patch).versions;
    let signals = assess(path, &old, &new).signals.into_iter();
    let own = signals.filter(|it| !jev_lens::signals::reaches_across(it.code));
    own.map(|signal| signal.text).collect()
}
