//! A verdict in one line: all that is pending, or the latest turn first.

use super::{Cause, FileRow, Flag, RULE, SIZE, Turn, UNJUDGED, Verdict, Which};
use crate::events::Backend;
use crate::filekind;
use crate::projections::rules;
use crate::rules::outcome::Outcome;
use crate::text::{self, count};

const REASON_CHARS: usize = 160;

/// These say how far to trust a verdict, and not what it found.
const CAVEATS: [Cause; 6] = [
    Cause::ModelFailed,
    Cause::ModelUntrusted,
    Cause::ReviewerReading,
    Cause::LocalJudge,
    Cause::FlagKept,
    Cause::Stale,
];

/// A file, and the line and the words of a reason for it.
type Top<'a> = (&'a FileRow, Option<u32>, &'a str);

/// What was found comes first, then what there is to do, then how far to trust it.
pub(super) fn headline(verdict: &Verdict) -> String {
    let mut parts = found(verdict, first_finding(verdict));
    parts.extend(calm(verdict).filter(|_| parts.is_empty() && !verdict.is_green()));
    line([parts, to_do(verdict), caveats(verdict)])
}

/// The headline, unless this is the first verdict on the latest turn.
pub(super) fn news(verdict: &Verdict) -> String {
    let mut own = verdict.of_turn(Which::Last);
    let did = (verdict.turn.as_ref()).and_then(|turn| did(turn, &own));
    let Some(did) = did.filter(|_| !own.files.is_empty()) else {
        return headline(verdict);
    };
    // Green is said of all that is pending, or not at all.
    own.summary.files = verdict.summary.files;
    let top = first_finding(&own).or_else(|| first_warning(&own));
    let (mut parts, earlier) = (found(&own, top), earlier(verdict));
    if parts.is_empty() && !verdict.is_green() {
        parts.extend(match earlier {
            Some(_) if verdict.has(Cause::FileFlagged) => Some("no flag on that".into()),
            _ => calm(verdict),
        });
    }
    line([
        vec![did],
        parts,
        to_do(&own),
        Vec::from_iter(earlier),
        caveats(verdict),
    ])
}

fn line<const N: usize>(parts: [Vec<String>; N]) -> String {
    text::one_line(&parts.concat().join(" · ")).into_owned()
}

fn is_by_lens(file: &&FileRow) -> bool {
    matches!(file.flagged_by, Some(Flag::Signal | Flag::Score))
}

/// The `reason` of the worst file that the lens flags, or if there is none, of any file.
fn first<'a>(verdict: &'a Verdict, reason: fn(&FileRow) -> Option<Top<'_>>) -> Option<Top<'a>> {
    match verdict.files.iter().find(is_by_lens) {
        Some(worst) => reason(worst),
        None => verdict.files.iter().find_map(reason),
    }
}

/// The reviewer's first.
pub(super) fn first_finding(verdict: &Verdict) -> Option<Top<'_>> {
    first(verdict, |file| {
        file.findings().next().map(|it| (file, it.line, &*it.text))
    })
}

fn first_warning(verdict: &Verdict) -> Option<Top<'_>> {
    first(verdict, |file| match file.flagged_by {
        // Jev gives no sentence, and a signal that stands beside its score is not why.
        Some(Flag::Score) => {
            let hunk = file.hunks.iter().find(|hunk| hunk.flagged);
            file.kind_top
                .as_ref()
                .map(|_| (file, hunk.map(|it| it.line), &*file.labels.kind))
        }
        // Blockers tell of what was not judged, and of rules.
        _ => (file
            .warnings()
            .find(|it| it.code != UNJUDGED && it.code != RULE))
        .map(|it| (file, it.line, &*it.text)),
    })
}

/// What stands against the change, with the words of its `top` reason.
fn found(verdict: &Verdict, top: Option<Top<'_>>) -> Vec<String> {
    let flagged = Vec::from_iter(
        verdict
            .files
            .iter()
            .filter(is_by_lens)
            .map(|file| &file.path),
    );
    let top = top.map(|(file, line, words)| {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let doubt = if file.findings().next().is_some() {
            "maybe "
        } else {
            ""
        };
        (
            doubt,
            format!("{}{line}", file.path),
            text::shorten(words, REASON_CHARS),
        )
    });
    let mut parts = Vec::new();
    if verdict.summary.files > 0 && verdict.is_green() {
        parts.push(format!(
            "nothing needs a look in {}",
            count(verdict.summary.files, "file")
        ));
    }
    for blocker in &verdict.blockers {
        parts.push(match (blocker.code, &top) {
            (code, _) if code == Cause::ModelUnsure || CAVEATS.contains(&code) => continue,
            (Cause::FileFlagged, _) if flagged.is_empty() => continue,
            (Cause::FileFlagged, Some((_, place, words))) => match flagged.len() - 1 {
                0 => format!("look at {place}: {words}"),
                more => format!(
                    "look at {place} (and {}): {words}",
                    count(more, "more file")
                ),
            },
            (Cause::FileFlagged, None) => format!("look at {}", text::some_of(&flagged, 1)),
            _ => blocker.text.clone(),
        });
    }
    if let Some((doubt, place, words)) = top.filter(|_| flagged.is_empty()) {
        parts.push(format!("{doubt}{place}: {words}"));
    }
    let warnings = rules::summary(&verdict.rules, Outcome::Warn);
    parts.extend(warnings.filter(|_| !verdict.has(Cause::RuleFailed)));
    parts
}

/// For when nothing was found, and yet it is not green.
fn calm(verdict: &Verdict) -> Option<String> {
    let files = count(verdict.summary.files, "file");
    (verdict.summary.files > 0).then(|| match verdict.judge.backend {
        _ if verdict.has(Cause::ReviewerReading) => format!("nothing stands out yet in {files}"),
        Backend::Local => format!("no file stands out among {files}"),
        Backend::Jev | Backend::Reviewer => format!("unsure: no file stands out among {files}"),
    })
}

fn to_do(verdict: &Verdict) -> Vec<String> {
    let (debris, skipped) = (verdict.debris.len(), &verdict.summary.skipped);
    let strip = (debris > 0).then(|| format!("{} to strip", count(debris, "debris item")));
    let skipped = (!skipped.is_empty()).then(|| format!("skipped {}", text::some_of(skipped, 1)));
    strip.into_iter().chain(skipped).collect()
}

fn caveats(verdict: &Verdict) -> Vec<String> {
    let caveats = verdict
        .blockers
        .iter()
        .filter(|it| CAVEATS.contains(&it.code));
    caveats.map(|it| it.text.clone()).collect()
}

/// "changed cart.js +5 -0 (adds `total`)".
fn did(turn: &Turn, own: &Verdict) -> Option<String> {
    let (path, size) = (
        turn.largest.as_ref()?,
        format!("+{} -{}", turn.added, turn.removed),
    );
    // A host cuts a long line, and the reason is still to come.
    let path = filekind::file_name(path.as_str());
    // What a file declares is told of its whole change, which may be more than this turn's.
    let is_all = |file: &&FileRow| (file.added, file.removed) == (turn.added, turn.removed);
    let mut reasons = own
        .files
        .iter()
        .filter(is_all)
        .flat_map(|file| &file.reasons);
    Some(
        match (turn.files, reasons.find(|reason| reason.code == SIZE)) {
            (1, Some(declared)) => format!("changed {path} {size} ({})", declared.text),
            (1, None) => format!("changed {path} {size}"),
            (files, _) => format!("changed {path} and {} more {size}", files - 1),
        },
    )
}

/// "earlier: 4 files, look at db.py".
fn earlier(verdict: &Verdict) -> Option<String> {
    let older = verdict
        .files
        .iter()
        .filter_map(|file| file.narrowed(!file.latest, |hunk| !hunk.latest && !hunk.kept));
    let older: Vec<FileRow> = older.collect();
    let files = count(older.iter().map(FileRow::file_count).sum(), "file");
    let flagged = Vec::from_iter(older.iter().filter(is_by_lens).map(|file| &file.path));
    (!older.is_empty()).then(|| match flagged.is_empty() {
        true => format!("earlier: {files}"),
        false => format!("earlier: {files}, look at {}", text::some_of(&flagged, 1)),
    })
}
