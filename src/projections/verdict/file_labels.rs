//! A file's row in words.

use super::{FileLabels, FileRow, Flag, HunkRow, Tone, folds};
use crate::events::{Author, Policy, Status};
use crate::text::{self, count, probability};

const HUNKS_NAMED: usize = 3;

pub(super) fn of_file(file: &FileRow, standing: String) -> FileLabels {
    // The local judge cannot tell what kind of change it is.
    let told = file
        .kind_top
        .as_deref()
        .filter(|_| !file.local || file.kind != super::rows::UNSURE);
    let kind = told
        .map(|top| text::one_line(top).replace('_', " ") + if file.kind == top { "" } else { "?" });
    let debris = file.debris.iter().map(|(kind, &n)| count(n, kind.noun()));
    let debris = debris.collect::<Vec<_>>().join(", ");
    let piled = count(file.pile.len(), "file");
    let kept = file.hunks.iter().filter(|hunk| hunk.kept).count();
    let progress = format!("{kept} of {} kept", count(file.hunks.len(), "hunk"));
    let asides = [
        (!file.pile.is_empty()).then_some(piled.as_str()),
        // Otherwise its score would be taken for a model's.
        (file.flagged_by == Some(Flag::Signal) && !file.local).then_some("flagged by a signal"),
        (file.status == Status::Added).then_some("new"),
        (file.status == Status::Deleted).then_some("deleted"),
        (file.author == Author::Person).then_some("your edit"),
        (file.author == Author::Both).then_some("partly yours"),
        (kept > 0).then_some(progress.as_str()),
        file.dismissed.then_some("dismissed"),
        file.awaited.then_some("with the reviewer"),
    ];
    let (tone, otherwise) = match file.flagged_by {
        Some(Flag::Unjudged) => (Tone::Unjudged, "not judged"),
        Some(_) => (Tone::Look, "worth a look"),
        None => (Tone::Muted, "not flagged"),
    };
    FileLabels {
        tone,
        score: file.attention.map_or_else(|| "--".into(), probability),
        kind: kind.unwrap_or_else(|| otherwise.into()),
        asides: (asides.into_iter().flatten().map(str::to_owned))
            .chain(folds::in_words(file))
            .collect(),
        debris: (!debris.is_empty()).then(|| format!("{debris} to strip")),
        places: places(file, HunkRow::to_string),
        standing,
    }
}

/// Where to look, unless that is the whole file.
fn places(file: &FileRow, name: impl Fn(&HunkRow) -> String) -> Option<String> {
    let flagged = Vec::from_iter(file.hunks.iter().filter(|hunk| hunk.flagged).map(name));
    let is_whole =
        matches!(file.status, Status::Added | Status::Deleted) && flagged.len() == file.hunks.len();
    (!flagged.is_empty() && !is_whole)
        .then(|| format!("at {}", text::some_of(&flagged, HUNKS_NAMED)))
}

impl FileRow {
    /// Its `places`, each as `path:line`, which a terminal can open.
    pub fn places_by_path(&self) -> Option<String> {
        places(self, |hunk| format!("{}:{}", self.path, hunk.place()))
    }
}

/// Completes a sentence that starts with the file's path.
pub(super) fn standing(file: &FileRow, policy: &Policy) -> String {
    let reason = file
        .reasons
        .iter()
        .find(|reason| (reason.code == super::RULE) == (file.flagged_by == Some(Flag::Rule)));
    let reason = reason.map_or("", |reason| &reason.text);
    let (score, threshold) = (
        file.attention.map(probability).unwrap_or_default(),
        threshold(policy.file_threshold),
    );
    match file.flagged_by {
        Some(Flag::Unjudged) => format!("was not judged, which forbids green: {reason}"),
        Some(Flag::Signal) => format!("is flagged whatever a model says: {reason}"),
        Some(Flag::Rule) => format!("is flagged: it {reason}"),
        Some(Flag::Score) => {
            format!("is flagged: it scores {score}, and the threshold is {threshold}")
        }
        None if file.kept_lines() > 0 => {
            "is not flagged in the hunks that you have not kept".into()
        }
        None if file.awaited => "is not flagged so far: the reviewer has yet to read it".into(),
        None if file.local => {
            format!(
                "is not flagged: no signal is decisive, and its score of {score} only orders the rows"
            )
        }
        None => format!("is not flagged: it scores {score}, under the threshold of {threshold}"),
    }
}

/// A setting is never rounded.
pub(super) fn threshold(p: f64) -> String {
    Some(probability(p))
        .filter(|shown| shown.parse() == Ok(p))
        .unwrap_or_else(|| p.to_string())
}
