//! The files that a shell command changes, as far as its text tells.

use std::path::{Path, PathBuf};

use super::harmless::{self, Effect};
use super::place::{self, Place};
use crate::ledger::verification::kinds;
use crate::shell::{Joint, Script, Step, Word, is_among};

/// Each file costs a look at the disk, and a few are enough to show an edit.
const MAX_FILES: usize = 100;

/// The project's files that `script` writes. A log of a check's output is not among them.
pub fn written_files(script: &Script, place: &Place) -> Vec<PathBuf> {
    let mut named = Vec::new();
    if script.opaque.is_none() {
        collect(&script.steps, &place.cwd, place, &mut named);
    }
    let files = named
        .into_iter()
        .take(MAX_FILES)
        .flat_map(|(path, is_glob)| {
            if is_glob {
                place::matches(&path).unwrap_or_default()
            } else {
                vec![path]
            }
        });
    let mut files: Vec<PathBuf> = files.take(MAX_FILES).collect();
    files.retain(|path| place.contains(path) && !path.is_dir());
    files.dedup();
    files
}

fn collect(steps: &[Step], cwd: &Path, place: &Place, named: &mut Vec<(PathBuf, bool)>) {
    let mut cwd = cwd.to_owned();
    let pipelines = steps.split_inclusive(|step| step.then != Joint::Pipe);
    for step in pipelines.filter(|it| kinds(&it[0]).is_empty()).flatten() {
        if let ("cd", [target]) = (step.program(), step.arguments()) {
            let Some(target) = place.path(target, &cwd) else {
                return;
            };
            // After the call a host may report the directory that the `cd` has led to.
            if target.is_dir() {
                cwd = target;
            }
        }
        let paths = targets(step).filter_map(|word| Some((place.path(word, &cwd)?, word.glob)));
        named.extend(paths);
        collect(&step.body, &cwd, place, named);
    }
}

fn targets(step: &Step) -> impl Iterator<Item = &Word> {
    let edited = match harmless::effect(step) {
        Effect::Edits(files) => files,
        _ if is_among(step.program(), "rm mv cp") => Vec::from_iter(step.arguments().last()),
        _ => Vec::new(),
    };
    let written = step.redirects.iter().filter(|redirect| redirect.writes);
    edited.into_iter().chain(written.map(|it| &it.target))
}
