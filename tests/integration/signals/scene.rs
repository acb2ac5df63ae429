//! A change to a real repository, surveyed without the binary.

use std::fs;

use jev_lens::change::diff::TextDiff;
use jev_lens::change::hunks::{self, Hunk};
use jev_lens::git::{self, Entry, Mode, Repo};
use jev_lens::names::Names;
use jev_lens::repo_path::RepoPath;
use jev_lens::signals::FileChange;
use jev_lens::survey::{OnDisk, Survey, Surveyed};
use tempfile::TempDir;

pub struct Scene {
    folder: TempDir,
    repo: Repo,
}

/// A file before and after. An empty side is an absent file, and `a => b` is a rename.
#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    pub versions: [String; 2],
}

pub struct Seen {
    pub path: String,
    pub hunks: Vec<Hunk>,
    pub found: Surveyed,
}

impl File {
    /// In `patch`, a line that starts with `-` is only in the old version, and `+` only in the new.
    pub fn new(path: &str, patch: &str) -> Self {
        let versions = ['+', '-'].map(|absent| {
            let lines = patch.lines().filter(|line| !line.starts_with(absent));
            lines
                .flat_map(|line| [line.strip_prefix(['+', '-']).unwrap_or(line), "\n"])
                .collect()
        });
        let path = path.into();
        Self { path, versions }
    }

    pub fn as_on_windows(&self, mark: &str) -> Self {
        let save = |text: &String| match text.as_str() {
            "" => String::new(),
            _ => format!("{mark}{}", text.replace('\n', "\r\n")),
        };
        Self {
            path: self.path.clone(),
            versions: self.versions.each_ref().map(save),
        }
    }

    fn paths(&self) -> (Option<&str>, &str) {
        self.path
            .split_once(" => ")
            .map_or((None, &self.path), |(old, new)| (Some(old), new))
    }
}

pub fn files(patches: &[(&str, &str)]) -> Vec<File> {
    patches
        .iter()
        .map(|(path, patch)| File::new(path, patch))
        .collect()
}

impl Scene {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap().join("repo");
        git::create_scratch(&root, None).unwrap();
        let repo = Repo::open(&root, &folder.path().join("objects")).unwrap();
        Self { folder, repo }
    }

    /// As [`Self::survey`], with the new versions on disk too.
    pub fn checked_out(files: &[File]) -> Vec<Seen> {
        let scene = Self::new();
        for file in files.iter().filter(|it| !it.versions[1].is_empty()) {
            let path = scene.folder.path().join("repo").join(file.paths().1);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, &file.versions[1]).unwrap();
        }
        scene.survey(files)
    }

    /// What is found about those of `files` that changed.
    pub fn survey(&self, files: &[File]) -> Vec<Seen> {
        let (mut survey, mut changed, mut entries) = (Survey::default(), Vec::new(), Vec::new());
        for file in files {
            let ((old_path, path), [old, new]) = (file.paths(), &file.versions);
            let mode = |text: &str| (!text.is_empty()).then_some(Mode::File);
            let id = self.repo.write_blob(new.as_bytes()).unwrap();
            entries.push((
                RepoPath::new(path),
                mode(new).map(|mode| Entry { mode, id }),
            ));
            if old != new || old_path.is_some() {
                let diff = &TextDiff::new(old, new);
                let (old_mode, new_mode, hunks) = (mode(old), mode(new), hunks::split(path, diff));
                survey.add(
                    &FileChange {
                        path,
                        old_path,
                        old_mode,
                        new_mode,
                        diff,
                    },
                    &hunks,
                );
                changed.push((path.to_owned(), hunks));
            }
        }
        let tree = self
            .repo
            .edit_tree(&self.repo.empty_tree(), &entries)
            .unwrap();
        let names = Names::new(&self.repo, &tree, self.folder.path().join("names.db"));
        let root = &self.folder.path().join("repo");
        let found = survey.finish(
            &names,
            &OnDisk {
                root,
                is_agents: &|_| false,
            },
        );
        let seen = |((path, hunks), found)| Seen { path, hunks, found };
        changed.into_iter().zip(found).map(seen).collect()
    }
}
