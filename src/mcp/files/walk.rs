//! Finds the files that a glob matches.
//!
//! The `ignore` crate's own walker is no use here: it drops ignored entries without a word, and
//! follows either every link or none.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use globset::{GlobBuilder, GlobSet};
use ignore::WalkBuilder;

use super::{Selection, Skip, is_generated_dir};

const MAX_GLOB_CHARS: usize = 1_000;
const MAX_DIRS: usize = 20_000;
const MAX_ENTRIES: usize = 200_000;

/// A directory still to be listed.
struct Dir {
    /// Relative to the root, with links resolved.
    real: PathBuf,
    /// As the pattern sees it: relative to where the walk began, with links as they are named.
    spelled: PathBuf,
}

impl Selection<'_, '_> {
    pub fn add_glob(&mut self, glob: &str) -> anyhow::Result<()> {
        ensure!(
            glob.chars().count() <= MAX_GLOB_CHARS,
            "`glob` is over 1,000 characters; shorten it or pass `paths`"
        );
        let Some(wildcard) = glob.find(['*', '?', '[', '{', '\\']) else {
            return self.add_path(glob);
        };
        let (base, pattern) = glob.split_at(glob[..wildcard].rfind('/').map_or(0, |at| at + 1));
        match self.resolve(base.as_ref()) {
            Ok(real) => self.walk(real, pattern)?,
            Err(Skip::NotFound) => {}
            Err(reason) => self.skip(base, reason),
        }
        Ok(())
    }

    /// Adds the files under `base` whose path from there matches `pattern`.
    pub(super) fn walk(&mut self, base: PathBuf, pattern: &str) -> anyhow::Result<()> {
        let glob = GlobBuilder::new(pattern)
            .literal_separator(true)
            .empty_alternates(true)
            .build()
            // Unlike a single matcher, a set reports a pattern that is nested too deep.
            .and_then(|glob| GlobSet::new([glob]))
            .context("`glob` is not valid; it may use * ** ? [abc] and {a,b}")?;
        let max_depth = if pattern.contains("**") {
            usize::MAX
        } else {
            pattern.matches('/').count()
        };
        let root = self.root;
        let mut ignore_files = WalkBuilder::new(root)
            .hidden(false)
            .build_matchers()
            .remove(0);
        let include_ignored = self.include_ignored;
        let mut is_ignored = |path: &PathBuf, is_dir: bool| {
            !include_ignored
                && (is_dir && is_generated_dir(path)
                    || ignore_files.matched(path, is_dir).is_ignore())
        };

        let mut followed = HashSet::new();
        let mut unlisted = vec![Dir {
            real: base,
            spelled: PathBuf::new(),
        }];
        while let Some(dir) = unlisted.pop() {
            if is_ignored(&dir.real, true) {
                self.skip(dir.real, Skip::Ignored);
                continue;
            }
            let Ok(entries) = fs::read_dir(root.join(&dir.real)) else {
                self.skip(dir.real, Skip::NotFound);
                continue;
            };
            self.dirs_walked += 1;
            for entry in entries.flatten().filter(|e| e.file_name() != ".git") {
                self.entries_walked += 1;
                ensure!(
                    self.dirs_walked <= MAX_DIRS && self.entries_walked <= MAX_ENTRIES,
                    "the search passed 20,000 directories or 200,000 entries, so nothing was \
                     sent; begin the glob with a directory"
                );
                let path = dir.real.join(entry.file_name());
                let spelled = dir.spelled.join(entry.file_name());
                let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                let is_dir = entry.file_type().is_ok_and(|kind| kind.is_dir())
                    || is_link && entry.path().is_dir();
                if is_dir && spelled.components().count() <= max_depth {
                    match if is_link {
                        self.resolve(&path)
                    } else {
                        Ok(path.clone())
                    } {
                        // Following each target once ends any cycle.
                        Ok(real) if is_link && !followed.insert(real.clone()) => {}
                        Ok(real) => unlisted.push(Dir { real, spelled }),
                        Err(reason) => self.skip(path, reason),
                    }
                } else if !is_dir && glob.is_match(&spelled) {
                    let is_sensitive = self.admit(&path) == Err(Skip::Sensitive);
                    if !is_sensitive && is_ignored(&path, false) {
                        self.skip(path, Skip::Ignored);
                    } else {
                        self.add_file(&path)?;
                    }
                }
            }
        }
        Ok(())
    }
}
