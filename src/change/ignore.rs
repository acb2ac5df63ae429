//! Changed files that are named in the verdict but not read.
//!
//! The list errs towards reading: a name that source code could also have is not on it.

use anyhow::Result;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::filekind;
use crate::git::{Change, Oid, Repo};
use crate::repo_path::RepoPath;

const GENERATED_ANYWHERE: [&str; 4] = ["node_modules", ".next", ".turbo", "__pycache__"];
const GENERATED_AT_ROOT: [&str; 3] = ["dist", "coverage", ".cache"];
/// Projects also keep scripts in these, so only files that git does not track are ignored.
const SCRATCH_AT_ROOT: [&str; 3] = ["build", "tmp", "logs"];

pub struct Ignore<'a> {
    repo: &'a Repo,
    extra: GlobSet,
    head_tree: Oid,
}

impl<'a> Ignore<'a> {
    /// `extra` are the user's globs. As in `.gitignore`, one without a slash matches at any depth.
    pub fn new(repo: &'a Repo, head_tree: &Oid, extra: &[String]) -> Result<Self> {
        let mut globs = GlobSetBuilder::new();
        for glob in extra {
            let glob = glob.trim_end_matches('/');
            let anchored = if glob.contains('/') {
                glob.trim_start_matches("./")
                    .trim_start_matches('/')
                    .to_owned()
            } else {
                format!("**/{glob}")
            };
            for pattern in [format!("{anchored}/**"), anchored] {
                // A glob that is wrong has been reported as a setting, and ignores nothing.
                if let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(true).build() {
                    globs.add(glob);
                }
            }
        }
        Ok(Self {
            repo,
            extra: globs.build()?,
            head_tree: head_tree.clone(),
        })
    }

    /// Splits `changes` into those to read and those to skip. `linguist-generated` counts as the
    /// tree `trusted` has it, so that a change cannot hide itself.
    pub fn split(&self, changes: Vec<Change>, trusted: &Oid) -> Result<(Vec<Change>, Vec<Change>)> {
        let paths: Vec<RepoPath> = changes.iter().map(|change| change.path.clone()).collect();
        let (mut read, mut skipped) = (Vec::new(), Vec::new());
        for (change, generated) in changes
            .into_iter()
            .zip(self.repo.generated(trusted, &paths)?)
        {
            if generated || self.matches(&change)? {
                &mut skipped
            } else {
                &mut read
            }
            .push(change);
        }
        Ok((read, skipped))
    }

    fn matches(&self, change: &Change) -> Result<bool> {
        let path = change.path.name();
        let mut directories = path.split('/');
        let name = directories.next_back().unwrap_or_default();
        let top = directories.clone().next().unwrap_or_default();
        Ok(filekind::is_lockfile(&path)
            || filekind::is_media(&path)
            || filekind::is_minified_or_map(&path)
            || name == ".DS_Store"
            || name.ends_with(".tsbuildinfo")
            || name.ends_with(".snap")
            || directories.any(|directory| GENERATED_ANYWHERE.contains(&directory))
            || GENERATED_AT_ROOT.contains(&top)
            || self.extra.is_match(&path)
            || (SCRATCH_AT_ROOT.contains(&top)
                && self.repo.entry(&self.head_tree, &change.path)?.is_none()))
    }
}
