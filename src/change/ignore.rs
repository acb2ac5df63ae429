//! Changed files that are named in the verdict but not read.
//!
//! The list errs towards reading: a name that source code could also have is not on it, and a
//! tool's folder hides only what git does not track and no edit tool wrote.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::text_in;
use crate::filekind::{self, PLACEHOLDER};
use crate::git::{Change, Oid, Repo, Tracked};
use crate::repo_path::RepoPath;

/// Where a repository lists its generated paths.
const GENERATED: &str = ".jev/generated";

/// The patterns of `text`, as a `.gitignore` in `folder` would have them.
pub fn patterns_in(folder: impl AsRef<Path>, text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in text.trim_start_matches('\u{feff}').lines() {
        // Git passes over a pattern that it cannot read, too.
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

pub struct Ignore<'a> {
    repo: &'a Repo,
    extra: GlobSet,
    head_tree: Oid,
    written: BTreeSet<RepoPath>,
    all_tracked: bool,
}

/// What the judge does with a changed file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Treatment {
    Read,
    Skipped,
    /// Skipped unless it gives a signal: a lockfile or a test snapshot.
    Watched,
    /// Git gained or lost it in this folder of installed packages. It is not sent, and not cleared.
    Package(RepoPath),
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
            written: BTreeSet::new(),
            all_tracked: false,
        })
    }

    /// The files that the agent wrote itself, which no folder hides.
    pub fn reading(self, written: impl IntoIterator<Item = RepoPath>) -> Self {
        let written = written.into_iter().collect();
        Self { written, ..self }
    }

    /// For changes between commits or in the index, which hold only what git tracks.
    pub fn all_tracked(self) -> Self {
        let all_tracked = true;
        Self {
            all_tracked,
            ..self
        }
    }

    /// Whether the user's own globs name `path`.
    pub fn is_by_choice(&self, path: &RepoPath) -> bool {
        self.extra.is_match(path.name())
    }

    /// Splits `changes` into those to read and the rest.
    pub fn split(&self, changes: Vec<Change>, trusted: &Oid) -> Result<(Vec<Change>, Vec<Change>)> {
        let (mut read, mut rest) = (Vec::new(), Vec::new());
        for (change, treatment) in self.sort(changes, trusted)? {
            match treatment {
                Treatment::Read => read.push(change),
                _ => rest.push(change),
            }
        }
        Ok((read, rest))
    }

    /// What is generated counts as the tree `trusted` has it, so that a change cannot hide itself.
    pub fn sort(&self, changes: Vec<Change>, trusted: &Oid) -> Result<Vec<(Change, Treatment)>> {
        let paths: Vec<RepoPath> = changes.iter().map(|change| change.path.clone()).collect();
        let generated = self.repo.generated(trusted, &paths)?;
        let listed = patterns_in(
            "",
            &text_in(self.repo, trusted, GENERATED)?.unwrap_or_default(),
        );
        let mut folders = Folders {
            ignore: self,
            changed: paths.into_iter().collect(),
            marks: HashMap::new(),
            tracked: Tracked::new(self.repo, &self.head_tree),
        };
        let sort = |(change, is_generated): (Change, bool)| {
            let path = change.path.name();
            // The list may not hide itself, or the settings and rules beside it.
            let is_listed = listed.matched_path_or_any_parents(&path, false).is_ignore()
                && !path.starts_with(".jev/");
            let is_generated = is_generated || is_listed;
            let treatment = match folders.treatment(&change, &path)? {
                _ if self.extra.is_match(&path) => Treatment::Skipped,
                Treatment::Read if is_watched(&path) => Treatment::Watched,
                Treatment::Read if is_generated || is_by_product(&path) => Treatment::Skipped,
                Treatment::Package(_) if is_generated => Treatment::Skipped,
                treatment => treatment,
            };
            Ok((change, treatment))
        };
        changes.into_iter().zip(generated).map(sort).collect()
    }
}

fn is_watched(path: &str) -> bool {
    filekind::is_lockfile(path)
        || filekind::is_test_snapshot(path)
        || (filekind::is_media(path) && filekind::is_expected_output(path))
}

fn is_by_product(path: &str) -> bool {
    filekind::is_media(path)
        || filekind::is_minified_or_map(path)
        || filekind::file_name(path) == ".DS_Store"
        || path.ends_with(".tsbuildinfo")
}

/// What has been looked up about the folders of one list of changes.
struct Folders<'a> {
    ignore: &'a Ignore<'a>,
    changed: HashSet<RepoPath>,
    marks: HashMap<String, bool>,
    tracked: Tracked<'a>,
}

impl Folders<'_> {
    fn treatment(&mut self, change: &Change, path: &str) -> Result<Treatment> {
        let mut sides = change.old.iter().chain(&change.new);
        if filekind::file_name(path) == PLACEHOLDER
            && sides.all(|entry| self.ignore.repo.is_placeholder(entry))
        {
            return Ok(Treatment::Skipped);
        }
        if self.ignore.written.contains(&change.path) {
            return Ok(Treatment::Read);
        }
        let packages = filekind::packages_folder(path, |mark| self.has_mark(mark));
        let Some(folder) = packages.or_else(|| filekind::build_folder(path)) else {
            return Ok(Treatment::Read);
        };
        let folder = RepoPath::new(folder);
        // The agent's `git rm` and commit must not turn a deletion of source into one of output.
        let is_deleted = change.old.is_some() && change.new.is_none();
        let is_tracked =
            self.ignore.all_tracked || self.tracked.has(&folder, &change.path, is_deleted)?;
        Ok(if !is_tracked {
            Treatment::Skipped
        } else if packages.is_some() && change.old.is_some() != change.new.is_some() {
            Treatment::Package(folder)
        } else {
            Treatment::Read
        })
    }

    /// A folder that was deleted has its mark among the changes.
    fn has_mark(&mut self, mark: &str) -> bool {
        *self.marks.entry(mark.to_owned()).or_insert_with(|| {
            let mark = RepoPath::new(mark);
            self.changed.contains(&mark)
                || (self.ignore.repo.on_disk(&mark)).is_ok_and(|path| path.exists())
        })
    }
}
