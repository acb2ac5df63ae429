//! Fits the local debris model, and reports how it does on repositories that it has not seen.
//!
//! ```sh
//! cargo run --example refit_debris -- --git-dirs 'clones/{owner}+{name}/.git'
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use jev_lens::change::diff::TextDiff;
use jev_lens::debris::describe;
use jev_lens::debris::model::{Features, Model};
use serde::{Deserialize, Serialize};

/// The default of `JEV_LENS_DEBRIS_THRESHOLD`.
const THRESHOLD: f64 = 0.7;
/// How strongly weights are pulled towards zero. Single words are many, and each is rare.
const PENALTY: f64 = 1.0;
const WORD_PENALTY: f64 = 2.0;
/// A word seen in fewer repositories may be one project's jargon.
const MIN_REPOSITORIES: usize = 4;
/// Signs that are plain to anyone but rare in the corpus are pulled towards these weights instead.
const PRIORS: &[(&str, f64)] = &[
    ("is_disabled_code", 2.0),
    ("is_foreign", -3.0),
    ("narrates_history", 2.0),
    ("print.declares_debugging", 3.0),
    ("print.is_bare_value", 1.0),
    ("print.behind_switch", -4.0),
];
const PRIOR_PENALTY: f64 = 4.0;
const SWEEPS: usize = 200;

#[derive(Parser)]
struct Arguments {
    /// Where the clones are: a pattern with {owner} and {name}
    #[arg(long)]
    git_dirs: String,
    /// Write every row with its features and held-out probability to this file
    #[arg(long)]
    dump: Option<PathBuf>,
}

#[derive(Deserialize, Serialize)]
struct Row {
    repo: String,
    commit: String,
    path: String,
    line: u32,
    end_line: u32,
    label: Label,
    /// Absent when structure forbids offering these lines.
    #[serde(skip_deserializing)]
    features: Option<Features>,
    #[serde(skip_deserializing)]
    is_scored: bool,
    #[serde(skip_deserializing)]
    p: f64,
}

impl Row {
    fn judge(&mut self, model: &Model) {
        self.p = self
            .features
            .as_ref()
            .map_or(0.0, |features| model.probability(features));
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Label {
    Delete,
    Keep,
    Unclear,
}

impl Label {
    /// The probability to aim for, and how much the row counts. Doubt leans towards keeping.
    fn target(self) -> (f64, f64) {
        match self {
            Self::Delete => (1.0, 1.0),
            Self::Keep => (0.0, 1.0),
            Self::Unclear => (1.0 / 3.0, 0.5),
        }
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut rows = read_rows(&root.join("corpus/debris.jsonl"), &arguments.git_dirs)?;
    rows.iter_mut()
        .for_each(|row| row.is_scored = row.label != Label::Unclear);

    rows.extend(read_rows(
        &root.join("corpus/debris-training.jsonl"),
        &arguments.git_dirs,
    )?);

    let repos: BTreeSet<String> = rows
        .iter()
        .filter(|row| row.is_scored)
        .map(|row| row.repo.clone())
        .collect();
    for repo in &repos {
        let model = fit(rows.iter().filter(|row| row.repo != *repo));
        for row in rows.iter_mut().filter(|row| row.repo == *repo) {
            row.judge(&model);
        }
        report(
            repo,
            rows.iter().filter(|row| row.is_scored && row.repo == *repo),
        );
    }
    report(
        "all, each held out",
        rows.iter().filter(|row| row.is_scored),
    );
    report_calibration(&rows);

    let model = fit(rows.iter());
    let weights = serde_json::to_string_pretty(&model)?;
    fs::write(root.join("src/debris/model/weights.json"), weights + "\n")?;
    if let Some(path) = arguments.dump {
        fs::write(path, serde_json::to_vec(&rows)?)?;
    }
    // What corpus/score.py gives for a binary with these weights.
    rows.iter_mut().for_each(|row| row.judge(&model));
    report(
        "all, none held out",
        rows.iter().filter(|row| row.is_scored),
    );
    Ok(())
}

fn read_rows(labels: &Path, git_dirs: &str) -> Result<Vec<Row>> {
    let text =
        fs::read_to_string(labels).with_context(|| format!("cannot read {}", labels.display()))?;
    let mut rows: Vec<Row> = text
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?;
    for rows in rows.chunk_by_mut(|a, b| a.commit == b.commit && a.path == b.path) {
        let Row {
            repo, commit, path, ..
        } = &rows[0];
        let (owner, name) = repo.split_once('/').context("a repository is owner/name")?;
        let git_dir = git_dirs.replace("{owner}", owner).replace("{name}", name);
        let show = |rev: &str| {
            Command::new("git")
                .args(["--git-dir", &git_dir, "show", &format!("{rev}:{path}")])
                .output()
        };
        let (old, new) = (show(&format!("{commit}^"))?, show(commit)?);
        ensure!(
            new.status.success(),
            "{git_dir} lacks {commit}: clone {repo} there, with its whole history"
        );
        let described = describe(path, &TextDiff::new(old.stdout, new.stdout));
        for row in rows {
            let mut overlapping = described
                .iter()
                .filter(|(c, _)| c.line <= row.end_line && row.line <= c.end_line);
            row.features = overlapping.find_map(|(_, features)| features.clone());
        }
    }
    Ok(rows)
}

/// Penalised logistic regression, by Newton steps on one weight at a time.
fn fit<'a>(rows: impl Iterator<Item = &'a Row>) -> Model {
    let rows: Vec<&Row> = rows.collect();
    let mut columns: BTreeMap<&str, Vec<(usize, f64)>> = BTreeMap::new();
    for (index, row) in rows.iter().enumerate() {
        for (name, value) in row.features.iter().flat_map(|features| &features.0) {
            columns.entry(name).or_default().push((index, *value));
        }
    }
    let is_word = |name: &str| name.contains(':');
    columns.retain(|name, column| {
        let repos: BTreeSet<&str> = column
            .iter()
            .map(|(index, _)| rows[*index].repo.as_str())
            .collect();
        !is_word(name) || repos.len() >= MIN_REPOSITORIES
    });

    let mut weights = vec![0.0; columns.len()];
    let mut logits = vec![0.0_f64; rows.len()];
    for _ in 0..SWEEPS {
        for ((name, column), weight) in columns.iter().zip(&mut weights) {
            let (prior, penalty) = match PRIORS.iter().find(|(known, _)| known == name) {
                Some((_, prior)) => (*prior, PRIOR_PENALTY),
                None if is_word(name) => (0.0, WORD_PENALTY),
                None => (0.0, PENALTY),
            };
            let (mut slope, mut curvature) = (penalty * (*weight - prior), penalty);
            for &(index, value) in column {
                let p = 1.0 / (1.0 + (-logits[index]).exp());
                let (target, share) = rows[index].label.target();
                slope += share * (p - target) * value;
                curvature += share * p * (1.0 - p) * value * value;
            }
            let step = (slope / curvature).clamp(-1.0, 1.0);
            *weight -= step;
            column
                .iter()
                .for_each(|&(index, value)| logits[index] -= step * value);
        }
    }
    let rounded = weights
        .iter()
        .map(|weight| (weight * 1000.0).round() / 1000.0);
    Model(
        columns
            .keys()
            .map(|name| name.to_string())
            .zip(rounded)
            .collect(),
    )
}

fn report<'a>(name: &str, rows: impl Iterator<Item = &'a Row> + Clone) {
    let listed = rows.clone().filter(|row| row.p >= THRESHOLD);
    let hits = listed
        .clone()
        .filter(|row| row.label == Label::Delete)
        .count();
    let debris = rows.filter(|row| row.label == Label::Delete).count();
    let listed = listed.count();
    println!(
        "{name:28} precision {:.3} ({hits}/{listed})  recall {:.3} ({hits}/{debris})",
        hits as f64 / listed as f64,
        hits as f64 / debris as f64,
    );
}

fn report_calibration(rows: &[Row]) {
    for band in [0.0..0.1, 0.1..0.3, 0.3..0.5, 0.5..0.7, 0.7..0.9, 0.9..1.0] {
        let within = rows
            .iter()
            .filter(|row| row.is_scored && row.features.is_some() && band.contains(&row.p));
        let count = within.clone().count();
        let mean = within.clone().map(|row| row.p).sum::<f64>() / count as f64;
        let share = within.filter(|row| row.label == Label::Delete).count() as f64 / count as f64;
        println!(
            "p in {band:.1?}: {count:3} candidates, mean p {mean:.2}, share that is debris {share:.2}"
        );
    }
}
