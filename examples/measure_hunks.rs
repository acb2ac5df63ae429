//! Splits the latest commits of a repository into hunks, and reports what they are like.
//!
//! ```sh
//! cargo run --example measure_hunks -- GIT_DIR --commits 100
//! ```

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use jev_lens::change::diff::{self, TextDiff};
use jev_lens::change::hunks::{self, Hunk};
use jev_lens::git::Mode;
use jev_lens::syntax::Language;
use jev_lens::{debris, filekind, signals};

/// Commits that touch more files are imports and renames, which would drown the rest.
const MAX_FILES: usize = 25;

#[derive(Parser)]
struct Arguments {
    git_dir: PathBuf,
    #[arg(long, default_value_t = 100)]
    commits: usize,
    /// Print every hunk with its lines
    #[arg(long)]
    show: bool,
}

impl Arguments {
    /// Empty where git fails, as for a file that a commit does not have.
    fn git(&self, arguments: &[&str]) -> Result<String> {
        let mut git = Command::new("git");
        let output = git.arg("--git-dir").arg(&self.git_dir).args(arguments);
        Ok(String::from_utf8_lossy(&output.output()?.stdout).into_owned())
    }
}

#[derive(Default)]
struct Figures {
    hunks_a_file: Vec<usize>,
    lines_a_hunk: Vec<usize>,
    in_parsed_files: usize,
    with_symbol: usize,
    left_alone: usize,
    kept_id: usize,
    /// What the local judge spends on signals and debris, and what hunks add to that.
    times: [Duration; 2],
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let count = format!("-{}", arguments.commits);
    let commits = arguments.git(&["rev-list", "--no-merges", &count, "HEAD"])?;
    ensure!(!commits.is_empty(), "found no commits");
    let mut figures = Figures::default();
    for commit in commits.lines() {
        let paths = arguments.git(&["show", "--format=", "--name-only", "--no-renames", commit])?;
        if paths.lines().count() > MAX_FILES {
            continue;
        }
        for path in paths.lines().filter(|path| !filekind::is_lockfile(path)) {
            let text = |at: &str| arguments.git(&["show", &format!("{at}:{path}")]);
            let diff = TextDiff::new(text(&format!("{commit}^"))?, text(commit)?);
            if diff.replacements.is_empty() || diff::is_binary(diff.new.as_bytes()) {
                continue;
            }
            let hunks = figures.add(path, &diff);
            if arguments.show {
                show(&format!("{commit:.8} {path}"), &diff, &hunks);
            }
            // As if the file's previous commit and this one were two turns, with no review between.
            let before = format!("{commit}^");
            let previous = arguments.git(&["rev-list", "-1", &before, "--", path])?;
            if !previous.is_empty() {
                let base = text(&format!("{}^", previous.trim()))?;
                figures.add_stability(path, &base, &diff);
            }
        }
    }
    figures.print();
    Ok(())
}

impl Figures {
    fn add(&mut self, path: &str, diff: &TextDiff) -> Vec<Hunk> {
        let start = Instant::now();
        signals::draft(&signals::FileChange {
            path,
            old_path: None,
            old_mode: Some(Mode::File),
            new_mode: Some(Mode::File),
            diff,
        });
        debris::candidates(path, diff);
        self.times[0] += start.elapsed();
        let start = Instant::now();
        let hunks = hunks::split(path, diff);
        self.times[1] += start.elapsed();

        self.hunks_a_file.push(hunks.len());
        let recorded = hunks.iter().map(|hunk| hunk.recorded(None));
        (self.lines_a_hunk).extend(recorded.map(|hunk| hunk.added + hunk.removed));
        if Language::of(path, &diff.new).is_some() {
            self.in_parsed_files += hunks.len();
            self.with_symbol += hunks.iter().filter(|hunk| hunk.symbol.is_some()).count();
        }
        hunks
    }

    /// Counts the first turn's hunks that the `second` came no nearer to than four lines.
    fn add_stability(&mut self, path: &str, base: &str, second: &TextDiff) {
        let later = hunks::split(path, &TextDiff::new(base, &second.new));
        let later: HashSet<String> = later.into_iter().map(|hunk| hunk.id).collect();
        for hunk in hunks::split(path, &TextDiff::new(base, &second.old)) {
            let own = hunk.new_lines();
            let mut edits = second.replacements.iter().map(|edit| &edit.old);
            if edits.all(|edit| edit.end + 4 <= own.start || own.end + 4 <= edit.start) {
                self.left_alone += 1;
                self.kept_id += usize::from(later.contains(&hunk.id));
            }
        }
    }

    fn print(mut self) {
        for (name, values) in [
            ("hunks a file", &mut self.hunks_a_file),
            ("lines a hunk", &mut self.lines_a_hunk),
        ] {
            values.sort_unstable();
            let at = |percent: usize| values.get(values.len().saturating_sub(1) * percent / 100);
            let [median, high, most] = [50, 90, 100].map(|it| at(it).copied().unwrap_or(0));
            let count = values.len();
            println!("{name}: median {median}, 90% {high}, most {most}, of {count}");
        }
        println!(
            "with a symbol: {} of {}",
            self.with_symbol, self.in_parsed_files
        );
        println!("kept their id: {} of {}", self.kept_id, self.left_alone);
        println!("signals and debris, then hunks: {:.2?}", self.times);
    }
}

fn show(file: &str, diff: &TextDiff, hunks: &[Hunk]) {
    let [old, new] = [&diff.old, &diff.new].map(|text| Vec::from_iter(text.lines()));
    for hunk in hunks {
        let symbol = hunk.symbol.as_deref().unwrap_or_default();
        println!(
            "@@ {file}:{}-{} {} {symbol}",
            hunk.line, hunk.end_line, hunk.id
        );
        for lines in &hunk.replacements {
            let removed = old[lines.old.clone()].iter().map(|line| ('-', line));
            let added = new[lines.new.clone()].iter().map(|line| ('+', line));
            removed
                .chain(added)
                .for_each(|(sign, line)| println!("{sign}{line}"));
        }
    }
}
