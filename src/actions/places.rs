//! Finds the files and hunks of a verdict that the person names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;

use crate::projections::Verdict;
use crate::projections::verdict::{FileRow, Which};
use crate::repo_path::RepoPath;
use crate::{platform, text};

/// Some of a verdict. It is empty when the person named nothing.
#[derive(Default)]
pub struct Selection<'a> {
    pub files: BTreeMap<&'a RepoPath, Chosen<'a>>,
    /// The skipped files in the folders that were named.
    pub skipped: BTreeSet<&'a RepoPath>,
}

pub struct Chosen<'a> {
    pub row: &'a FileRow,
    /// By index. Absent when the whole file is meant.
    pub hunks: Option<BTreeSet<usize>>,
    /// The line numbers by which the hunks were named.
    pub lines: Vec<u32>,
}

/// Where names are typed.
#[derive(Clone, Copy)]
pub struct Standpoint<'a> {
    pub root: &'a Path,
    pub cwd: &'a Path,
}

impl Standpoint<'_> {
    /// The path that `name` leads to, whether or not anything is there.
    pub fn path_of(&self, name: &Path) -> Result<RepoPath> {
        let place = self.place_of(name);
        let inside = place.strip_prefix(self.root).ok();
        let inside = inside.with_context(|| {
            format!(
                "`{}` is outside the repository",
                text::one_line(&name.to_string_lossy())
            )
        })?;
        Ok(RepoPath::new(platform::path_bytes(inside)))
    }

    /// A link at its end is not followed.
    pub fn place_of(&self, name: &Path) -> PathBuf {
        let typed = self.cwd.join(name);
        match typed.canonicalize() {
            Ok(real) if !typed.is_symlink() => real,
            _ => platform::real_location(&typed),
        }
    }
}

impl<'a> Selection<'a> {
    /// Each of `names` is a file, `FILE:LINE` or a folder.
    pub fn of(
        verdict: &'a Verdict,
        from: Standpoint<'_>,
        names: &[PathBuf],
        hunk_ids: &[String],
    ) -> Result<Self> {
        let mut selection = Self::default();
        for name in names {
            selection.add_named(verdict, from, name)?;
        }
        for id in hunk_ids {
            let place =
                |row: &'a FileRow| Some((row, row.hunks.iter().position(|it| it.id == *id)?));
            let (row, index) = verdict
                .files
                .iter()
                .find_map(place)
                .with_context(|| format!("the verdict has no hunk `{}`", text::one_line(id)))?;
            selection.add_hunk(row, index);
        }
        Ok(selection)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.skipped.is_empty()
    }

    /// What one turn wrote of it, or of the whole verdict if it is empty.
    pub fn within(mut self, verdict: &'a Verdict, which: Which) -> Result<Self> {
        if self.is_empty() {
            verdict.files.iter().for_each(|row| self.add_file(row));
        }
        let mut own = Self::default();
        for Chosen { row, hunks, .. } in self.files.into_values() {
            let is_wanted = |at: &usize| {
                let hunk = &row.hunks[*at];
                which.has_hunk(hunk)
                    && !hunk.kept
                    && hunks.as_ref().is_none_or(|it| it.contains(at))
            };
            for at in (0..row.hunks.len()).filter(is_wanted) {
                own.add_hunk(row, at);
            }
            if row.hunks.is_empty() && which.has_file(row) {
                own.add_file(row);
            }
        }
        ensure!(!own.is_empty(), "nothing of {which} is pending there");
        Ok(own)
    }

    pub fn add_file(&mut self, row: &'a FileRow) {
        self.files.insert(
            &row.path,
            Chosen {
                row,
                hunks: None,
                lines: Vec::new(),
            },
        );
    }

    pub fn add_hunk(&mut self, row: &'a FileRow, index: usize) -> &mut Chosen<'a> {
        let none_yet = || Chosen {
            row,
            hunks: Some(BTreeSet::new()),
            lines: Vec::new(),
        };
        let chosen = self.files.entry(&row.path).or_insert_with(none_yet);
        chosen
            .hunks
            .iter_mut()
            .for_each(|hunks| hunks.extend([index]));
        chosen
    }

    fn add_named(&mut self, verdict: &'a Verdict, from: Standpoint<'_>, name: &Path) -> Result<()> {
        // A row may stand for some files of a folder, and is meant unless a slash follows.
        let is_folder = platform::path_bytes(name).ends_with(b"/");
        let no_such_file = match find_row(verdict, from.root, from.cwd, name) {
            Ok(row) if !is_folder => {
                self.add_file(row);
                return Ok(());
            }
            found => found.err(),
        };
        if let Some((file, first, last)) = split_lines(name) {
            let row = find_row(verdict, from.root, from.cwd, file)?;
            for (index, line) in hunks_in(row, first, last)? {
                self.add_hunk(row, index).lines.push(line);
            }
            return Ok(());
        }
        let folder = from.place_of(name);
        let is_inside = |path: &RepoPath| {
            folder.starts_with(from.root) && path.under(from.root).starts_with(&folder)
        };
        let mut rows = Vec::from_iter(verdict.files.iter().filter(|row| is_inside(&row.path)));
        rows.extend(find_row(verdict, from.root, from.cwd, name));
        let skipped = Vec::from_iter(
            verdict
                .summary
                .skipped
                .iter()
                .filter(|path| is_inside(path)),
        );
        if let Some(error) = no_such_file.filter(|_| rows.is_empty() && skipped.is_empty()) {
            return Err(error);
        }
        rows.into_iter().for_each(|row| self.add_file(row));
        self.skipped.extend(skipped);
        Ok(())
    }
}

/// The row that the person means by `name`: a path from `cwd`, or one as the verdict prints it.
pub fn find_row<'a>(
    verdict: &'a Verdict,
    root: &Path,
    cwd: &Path,
    name: &Path,
) -> Result<&'a FileRow> {
    let typed = platform::real_location(&cwd.join(name));
    let from_cwd = verdict
        .files
        .iter()
        .find(|row| row.path.under(root) == typed);
    let as_printed = || {
        verdict.files.iter().find(|row| {
            row.path.under(root) == root.join(name) || Path::new(row.path.as_str()) == name
        })
    };
    from_cwd.or_else(as_printed).with_context(|| {
        format!(
            "`{}` is not in the verdict; `jev-lens show` lists its files",
            text::one_line(&name.to_string_lossy())
        )
    })
}

/// `FILE:LINE` or `FILE:LINE-END` as the file, its first line and its last.
pub fn split_lines(place: &Path) -> Option<(&Path, u32, u32)> {
    let (file, lines) = platform::path_bytes(place).rsplit_once_str(":")?;
    let lines = lines.to_str().ok()?;
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    Some((
        platform::path_from_bytes(file),
        first.parse().ok()?,
        last.parse().ok()?,
    ))
}

/// The hunk at `line`. A removal stands at the line after it, so one that adds that line comes first.
pub fn hunk_at(row: &FileRow, line: u32) -> Option<usize> {
    let holders = (0..row.hunks.len()).filter(|&at| row.hunks[at].has_line(line));
    holders.min_by_key(|&at| (row.hunks[at].kept, row.hunks[at].added == 0))
}

/// Each with one of its lines.
fn hunks_in(row: &FileRow, first: u32, last: u32) -> Result<Vec<(usize, u32)>> {
    let path = &row.path;
    let hunks = row.hunks.iter().enumerate();
    let found: Vec<(usize, u32)> = match first == last {
        true => Vec::from_iter(hunk_at(row, first).map(|at| (at, first))),
        false => hunks
            .filter(|(_, it)| it.line.max(first) <= it.end_line.min(last))
            .map(|(at, it)| (at, it.line.max(first)))
            .collect(),
    };
    match row
        .hunks
        .iter()
        .filter(|it| !it.kept)
        .min_by_key(|it| it.line.abs_diff(first))
    {
        _ if !found.is_empty() => Ok(found),
        Some(nearest) => bail!("{path}:{first} is in no hunk; the nearest is at {nearest}"),
        None => bail!("{path} has no hunks, so name it without a line"),
    }
}
