//! Risk signals and the local ranking.

mod code;
mod project;
mod ranking;
mod test_suites;
mod verdicts;

use jev_lens::change::diff::TextDiff;
use jev_lens::git::Mode;
use jev_lens::signals::{self, Assessment, FileChange};

/// An empty side is an absent file.
fn assess(path: &str, old: &str, new: &str) -> Assessment {
    let mode = |text: &str| (!text.is_empty()).then_some(Mode::File);
    signals::assess(&FileChange {
        path,
        old_path: None,
        old_mode: mode(old),
        new_mode: mode(new),
        diff: &TextDiff::new(old, new),
    })
}

/// The versions in `patch`: a line that starts with `-` is only in the old, `+` only in the new.
fn versions(patch: &str) -> [String; 2] {
    ['+', '-'].map(|absent| {
        let lines = patch.lines().filter(|line| !line.starts_with(absent));
        lines
            .flat_map(|line| [line.strip_prefix(['+', '-']).unwrap_or(line), "\n"])
            .collect()
    })
}

/// Each case is a path, a patch, and its signals as `code:line`, with a `!` if decisive.
/// The same must hold for the file saved with CRLF and a byte order mark.
#[track_caller]
fn expect(cases: &[(&str, &str, &str)]) {
    let as_on_windows = |text: &String| match text.as_str() {
        "" => String::new(),
        _ => format!("\u{feff}{}", text.replace('\n', "\r\n")),
    };
    let mut wrong = Vec::new();
    for (path, patch, expected) in cases {
        let plain = versions(patch);
        for [old, new] in [plain.each_ref().map(as_on_windows), plain] {
            let signals = assess(path, &old, &new).signals;
            let brief = signals.iter().map(|signal| {
                let mark = if signal.decisive { "!" } else { "" };
                format!("{}:{}{mark}", signal.code, signal.line.unwrap_or(0))
            });
            let found = brief.collect::<Vec<_>>().join(" ");
            if found != *expected {
                wrong.push(format!("{path} {new:?}: found {found:?}, not {expected:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn texts(path: &str, patch: &str) -> Vec<String> {
    let [old, new] = versions(patch);
    assess(path, &old, &new)
        .signals
        .into_iter()
        .map(|signal| signal.text)
        .collect()
}
