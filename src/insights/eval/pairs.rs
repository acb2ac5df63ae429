//! Scores the model on real commits: files that were later fixed, each beside a twin that was not.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::ask::{self, Progress, Usage};
use crate::insights::Share;
use crate::judge::trial::{Scratch, Tried};
use crate::repo_path::RepoPath;
use crate::settings::Settings;

const MAX_FILES: usize = 10_000;
const RESAMPLES: usize = 1000;
const NEAR: u32 = 2;

/// One line of `pairs.jsonl`.
#[derive(Clone, Deserialize, Serialize)]
pub struct Pointer {
    /// `owner/name`.
    pub repo: String,
    commit: String,
    path: String,
    /// Empty for a twin.
    fixed_lines: Vec<u32>,
}

#[derive(Serialize)]
pub struct Row {
    #[serde(flatten)]
    pointer: Pointer,
    p: Option<f64>,
    /// Those of its findings, the likeliest first.
    lines: Vec<u32>,
    pub trouble: Option<String>,
}

#[derive(Serialize)]
pub struct Report {
    version: u32,
    /// Those of which both files were answered. Only they are scored.
    pub pairs: usize,
    /// The chance that a fixed file scores above an unfixed one, with its 95% interval.
    pub auc: Option<[f64; 3]>,
    /// Of the fixed files with a finding, those whose first is within two lines of the fix.
    pub on_the_line: Share,
    pub fixed_flagged: Share,
    pub twins_flagged: Share,
    pub seconds: f64,
    #[serde(flatten)]
    pub usage: Usage,
    pub files: Vec<Row>,
}

/// The pairs in `text`, each a fixed file and then its twin.
pub fn read(text: &str) -> Result<Vec<[Pointer; 2]>> {
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
    let mut pointers: Vec<(Pointer, usize)> = Vec::new();
    for (line, number) in lines.filter(|(line, _)| !line.trim().is_empty()) {
        ensure!(
            pointers.len() < MAX_FILES,
            "there are over {MAX_FILES} files"
        );
        let pointer = serde_json::from_str(line);
        pointers.push((
            pointer.with_context(|| {
                format!("line {number} needs repo, commit, path and fixed_lines")
            })?,
            number,
        ));
    }
    let pair = |two: &[(Pointer, usize)]| match two {
        [(fixed, _), (twin, _)] if !fixed.fixed_lines.is_empty() && twin.fixed_lines.is_empty() => {
            Ok([fixed.clone(), twin.clone()])
        }
        _ => bail!(
            "line {} must be a file with fixed_lines, followed by its twin with none",
            two[0].1
        ),
    };
    pointers.chunks(2).map(pair).collect()
}

/// The clone of `repo` in `folder`, as `owner/name`, `owner+name` or `name`.
pub fn clone_of(folder: &Path, repo: &str) -> Option<PathBuf> {
    let flat = repo.replace('/', "+");
    let names = [repo, &flat, repo.rsplit('/').next()?].into_iter();
    let is_plain = |name: &&str| name.split('/').all(|part| !["", ".", ".."].contains(&part));
    names
        .filter(is_plain)
        .map(|name| folder.join(name))
        .find(|it| it.is_dir())
}

pub fn run(
    settings: &Settings,
    (pairs, folder): (&[[Pointer; 2]], &Path),
    by_reviewer: bool,
    progress: Progress<'_>,
) -> Result<Report> {
    let (pointers, started) = (pairs.as_flattened(), Instant::now());
    let tried = super::try_each(pointers, settings, progress, |pointer| {
        let clone = clone_of(folder, &pointer.repo)
            .context("its clone is gone")?
            .canonicalize()?;
        if let Some(why) = ask::why_withheld(settings, &clone) {
            bail!("nothing is sent from {}: {why}", clone.display());
        }
        try_one(settings, &clone, pointer, by_reviewer)
    })?;
    let is_scored = |two: &&[Tried; 2]| two.iter().all(|it| it.p.is_some());
    let scored: Vec<_> = tried
        .as_chunks::<2>()
        .0
        .iter()
        .zip(pairs)
        .filter(|(two, _)| is_scored(two))
        .collect();
    let scores: Vec<[f64; 2]> = scored
        .iter()
        .map(|(two, _)| [0, 1].map(|at| two[at].p.unwrap_or_default()))
        .collect();
    let flagged = |at: usize| {
        Share::from_iter(
            scores
                .iter()
                .map(|two| two[at] >= settings.policy.file_threshold),
        )
    };
    let hits = scored.iter().filter_map(|([fixed, _], [pointer, _])| {
        let (line, _) = fixed.findings.first()?;
        Some(
            pointer
                .fixed_lines
                .iter()
                .any(|fix| fix.abs_diff(*line) <= NEAR),
        )
    });
    let row = |(pointer, tried): (&Pointer, &Tried)| Row {
        pointer: pointer.clone(),
        p: tried.p,
        lines: tried.findings.iter().map(|(line, _)| *line).collect(),
        trouble: tried.trouble.clone(),
    };
    Ok(Report {
        version: 1,
        pairs: scores.len(),
        auc: (!scores.is_empty()).then(|| auc_with_interval(&scores)),
        on_the_line: hits.collect(),
        fixed_flagged: flagged(0),
        twins_flagged: flagged(1),
        seconds: started.elapsed().as_secs_f64(),
        usage: tried.iter().map(|it| it.usage).sum(),
        files: pointers.iter().zip(&tried).map(row).collect(),
    })
}

/// The whole commit is pending, and its subject is the task.
fn try_one(
    settings: &Settings,
    clone: &Path,
    pointer: &Pointer,
    by_reviewer: bool,
) -> Result<Tried> {
    let scratch = Scratch::new(Some(clone))?;
    let (repo, path) = (&scratch.repo, RepoPath::new(&pointer.path));
    let trees = || {
        let commit = repo.commit(
            &pointer
                .commit
                .parse()
                .ok()
                .context("that is not a commit's id")?,
        )?;
        let parent = commit
            .parents
            .first()
            .map(|id| repo.commit(id))
            .transpose()?;
        Ok::<_, anyhow::Error>((parent.map_or(repo.empty_tree(), |it| it.tree), commit))
    };
    let place = || {
        format!(
            "{} at {} in {}",
            pointer.path,
            pointer.commit,
            clone.display()
        )
    };
    let (before, commit) = trees().with_context(place)?;
    scratch
        .judge(
            settings,
            (&before, &commit.tree),
            (&path, &commit.subject),
            by_reviewer,
        )
        .with_context(place)
}

/// A tie counts half.
fn auc(scores: &[[f64; 2]]) -> f64 {
    let mut twins: Vec<f64> = scores.iter().map(|[_, twin]| *twin).collect();
    twins.sort_by(f64::total_cmp);
    let halves = |&[fixed, _]: &[f64; 2]| {
        twins.partition_point(|&it| it < fixed) + twins.partition_point(|&it| it <= fixed)
    };
    scores.iter().map(halves).sum::<usize>() as f64 / (2 * scores.len().pow(2)) as f64
}

/// By drawing the pairs anew, in the same way each time.
fn auc_with_interval(scores: &[[f64; 2]]) -> [f64; 3] {
    let mut random = fastrand::Rng::with_seed(0);
    let mut redrawn = |_| {
        auc(&Vec::from_iter(
            scores.iter().map(|_| scores[random.usize(..scores.len())]),
        ))
    };
    let mut aucs: Vec<f64> = (0..RESAMPLES).map(&mut redrawn).collect();
    aucs.sort_by(f64::total_cmp);
    [
        auc(scores),
        aucs[RESAMPLES / 40],
        aucs[RESAMPLES - 1 - RESAMPLES / 40],
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fixed_file_is_set_against_every_twin() {
        assert_eq!(auc(&[[0.9, 0.1], [0.8, 0.2]]), 1.0);
        assert_eq!(auc(&[[0.5, 0.5], [0.5, 0.5]]), 0.5);
        assert_eq!(auc(&[[0.9, 0.8], [0.2, 0.1]]), 0.75);
    }

    #[test]
    fn a_file_saved_on_windows_reads_and_a_lone_file_is_named() {
        let line =
            |fixed| format!(r#"{{"repo":"a/b","commit":"c","path":"p","fixed_lines":[{fixed}]}}"#);
        let saved = format!("\u{feff}{}\r\n\r\n{}\r\n", line("3"), line(""));
        assert_eq!(read(&saved).unwrap().len(), 1);
        let error = read(&(saved + &line("4"))).err().unwrap().to_string();
        assert!(error.starts_with("line 4 "), "{error}");
    }
}
