//! Reverts what a verdict shows of a file, and of that only the agent's lines.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, bail, ensure};

use super::turns;
use super::workbench::{Lines, Workbench};
use crate::actions::accept::{changed_at, changed_file};
use crate::actions::kept::Divided;
use crate::actions::places::{Chosen, hunk_at};
use crate::change::diff::{self, Replacement};
use crate::change::keys::{self, Key};
use crate::change::{ChangedFile, splice};
use crate::events::Author;
use crate::git::Change;
use crate::projections::Verdict;
use crate::projections::verdict::FileRow;
use crate::repo_path::RepoPath;
use crate::text;
use crate::tracking::{Attribution, Authorship};

const HUNKS_NAMED: usize = 3;

pub fn revert(bench: &mut Workbench<'_>, verdict: &Verdict, chosen: &Chosen<'_>) -> Result<()> {
    let row = chosen.row;
    if !row.pile.is_empty() {
        let mut files = row.pile.iter();
        return files
            .try_for_each(|it| revert_unlisted(bench, verdict, (&it.path, it.old_path.as_ref())));
    }
    if row.author == Author::Person {
        bench
            .left
            .push(format!("The change to {} is your own.", row.path));
        return Ok(());
    }
    if let Some(hunks) = &chosen.hunks {
        ensure!(
            !hunks.iter().all(|&at| row.hunks[at].kept),
            "you have kept that hunk; `jev-lens reviewed --undo` takes an acceptance back"
        );
        check_numbering(bench, verdict, chosen)?;
        return revert_hunks(bench, verdict, row, hunks);
    }
    let file = changed_file(bench.repo, verdict, row)?;
    if row.kept_lines() == 0 && turns::revert_over_persons_edit(bench, &file)? {
        return Ok(());
    }
    if row.hunks.is_empty() {
        ensure!(
            row.author == Author::Agent,
            "some of its change is your own"
        );
        return revert_whole(bench, &file);
    }
    revert_hunks(bench, verdict, row, &(0..row.hunks.len()).collect())
}

/// For a file that has no row of its own.
pub fn revert_unlisted(
    bench: &mut Workbench<'_>,
    verdict: &Verdict,
    (path, old_path): (&RepoPath, Option<&RepoPath>),
) -> Result<()> {
    let file = changed_at(bench.repo, verdict, (path, old_path))?;
    match attribution(bench, &file)?.author {
        Author::Agent => return revert_whole(bench, &file),
        _ => bench
            .left
            .push(format!("The change to {path} is not the agent's alone.")),
    }
    Ok(())
}

/// Reverts the hunks that hold nothing but lines `written` by one turn.
pub fn revert_written(
    bench: &mut Workbench<'_>,
    verdict: &Verdict,
    row: &FileRow,
    written: &HashSet<Key>,
) -> Result<()> {
    let divided = Divided::of(bench.repo, verdict, row)?;
    let [old, new] = [&divided.old, &divided.new].map(|text| keys::lines(text));
    let mut own = BTreeSet::new();
    for (at, hunk) in row.hunks.iter().enumerate().filter(|(_, it)| !it.kept) {
        match author(&divided.hunks[at], (&old, &new), |key| {
            written.contains(&key)
        }) {
            Author::Agent => own.extend([at]),
            Author::Both => bench.left.push(format!(
                "The hunk at {}:{} also holds other work, and stays.",
                row.path, hunk.line
            )),
            Author::Person => {}
        }
    }
    revert_hunks(bench, verdict, row, &own)
}

/// Leaves out of `hunks` those that are kept, and the person's own lines.
fn revert_hunks(
    bench: &mut Workbench<'_>,
    verdict: &Verdict,
    row: &FileRow,
    hunks: &BTreeSet<usize>,
) -> Result<()> {
    let divided = Divided::of(bench.repo, verdict, row)?;
    let marks = (row.author != Author::Agent)
        .then(|| attribution(bench, &divided.file))
        .transpose()?;
    let [old, new] = [&divided.old, &divided.new].map(|text| keys::lines(text));
    let is_agents = |key| marks.as_ref().is_none_or(|marks| marks.is_agents(key));
    let (mut replacements, mut named) = (Vec::new(), Vec::new());
    for &at in hunks.iter().filter(|&&at| !row.hunks[at].kept) {
        let before = replacements.len();
        for lines in &divided.hunks[at] {
            match author(std::slice::from_ref(lines), (&old, &new), is_agents) {
                Author::Agent => replacements.push(lines.clone()),
                Author::Person => bench.left.push(format!(
                    "The change at {}:{} is your own.",
                    row.path,
                    lines.new.start + 1
                )),
                Author::Both => bail!(
                    "the change at line {} is partly your own, and that part would be lost",
                    lines.new.start + 1
                ),
            }
        }
        named.extend((replacements.len() > before).then_some(&row.hunks[at]));
    }
    if replacements.is_empty() {
        return Ok(());
    }
    if replacements.len() == divided.hunks.iter().map(Vec::len).sum::<usize>() {
        return revert_whole(bench, &divided.file);
    }
    let lines = Lines {
        replacements,
        in_words: text::some_of(&named, HUNKS_NAMED),
    };
    let marks = bench.position.marks.clone();
    bench.take_out(&divided.file, Some(lines), Some(&marks))
}

fn revert_whole(bench: &mut Workbench<'_>, file: &ChangedFile) -> Result<()> {
    ensure!(
        file.old != file.new || file.old_path.is_some(),
        "it is in no snapshot, so jev-lens has no copy of it"
    );
    let marks = bench.position.marks.clone();
    bench.take_out(file, None, Some(&marks))
}

fn attribution(bench: &Workbench<'_>, file: &ChangedFile) -> Result<Attribution> {
    let ChangedFile { path, old, new, .. } = file.clone();
    Authorship::at(bench.repo, &bench.position)?.of(&Change { path, old, new })
}

/// Blank lines and lone brackets go with the lines that have words.
fn author(
    lines: &[Replacement],
    (old, new): (&[&[u8]], &[&[u8]]),
    is_agents: impl Fn(Key) -> bool,
) -> Author {
    let removed = lines
        .iter()
        .flat_map(|it| &old[it.old.clone()])
        .map(|line| (line, Key::removed(line)));
    let added = lines
        .iter()
        .flat_map(|it| &new[it.new.clone()])
        .map(|line| (line, Key::added(line)));
    let mut changed: Vec<_> = removed.chain(added).collect();
    if changed.iter().any(|(line, _)| keys::has_words(line)) {
        changed.retain(|(line, _)| keys::has_words(line));
    }
    match changed.iter().filter(|(_, key)| is_agents(*key)).count() {
        0 => Author::Person,
        agents if agents == changed.len() => Author::Agent,
        _ => Author::Both,
    }
}

/// The person may have read a line's number in the verdict, or in the file as it has become.
fn check_numbering(
    bench: &Workbench<'_>,
    verdict: &Verdict,
    Chosen { row, lines, .. }: &Chosen<'_>,
) -> Result<()> {
    let now = bench
        .on_disk(&row.path)?
        .map(|it| it.bytes)
        .unwrap_or_default();
    let back = diff::replacements(&now, &Divided::of(bench.repo, verdict, row)?.new);
    for &line in lines {
        let (then, _) = splice::follow(&(line as usize - 1..line as usize), &back);
        ensure!(
            hunk_at(row, then.start as u32 + 1)
                .is_none_or(|other| Some(other) == hunk_at(row, line)),
            "it has changed since the verdict, and line {line} is now in another hunk; `jev-lens` judges it again"
        );
    }
    Ok(())
}
