//! A sandbox with a snapshot store, and git's own answer to compare snapshots with.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::ops::{Deref, DerefMut};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jev_lens::git::{self, Content, Entry, Oid, Repo};
use jev_lens::repo_path::RepoPath;

use crate::support::sandbox::{Sandbox, stdout_of};

pub const SHA256: &str = "--object-format=sha256";
pub const REFTABLE: &str = "--ref-format=reftable";

pub struct Fixture(Sandbox);

impl Deref for Fixture {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl DerefMut for Fixture {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.0
    }
}

impl Fixture {
    /// A repository with no commits, made with these options of `git init`.
    pub fn init(options: &[&str]) -> Self {
        let fixture = Self(Sandbox::empty());
        fs::remove_dir_all(fixture.repo.join(".git")).unwrap();
        fixture.git(&[&["init", "-q"], options].concat());
        fixture.mask_global_config();
        fixture
    }

    /// The adapter runs in the test's process, where it sees the developer's own git settings.
    fn mask_global_config(&self) {
        self.config("core.autocrlf", "false");
        self.config("core.excludesFile", "/dev/null");
        self.config("core.attributesFile", "/dev/null");
    }

    /// A repository whose one commit holds `files`.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let fixture = Self::init(&[]);
        fixture.commit_files(files);
        fixture
    }

    /// One fixture for each way of storing references and objects that the installed git has.
    pub fn each_format() -> Vec<Self> {
        let mut formats = vec![Self::init(&[]), Self::init(&[SHA256])];
        formats.extend(has_reftable().then(|| Self::init(&[REFTABLE])));
        formats
    }

    pub fn commit_files(&self, files: &[(&str, &str)]) -> Oid {
        for (path, content) in files {
            self.write(path, content);
        }
        self.commit(&format!("write {} files", files.len()));
        self.id("HEAD")
    }

    /// Carries on in a clone of this repository, and returns the path of the original.
    pub fn move_to_clone(&mut self, options: &[&str]) -> PathBuf {
        self.config("uploadpack.allowFilter", "true");
        let url = format!("file://{}", self.repo.display());
        self.git(&[&["clone", "-q"], options, &[&url, "../clone"]].concat());
        let origin = self.move_to("clone");
        self.mask_global_config();
        origin
    }

    /// Carries on in another work tree below the home, and returns the one it leaves.
    pub fn move_to(&mut self, dir: &str) -> PathBuf {
        let dir = self.home.join(dir);
        std::mem::replace(&mut self.0.repo, dir)
    }

    pub fn config(&self, key: &str, value: &str) {
        self.git(&["config", key, value]);
    }

    pub fn id(&self, rev: &str) -> Oid {
        self.git(&["rev-parse", rev]).parse().unwrap()
    }

    pub fn remove(&self, path: &str) {
        let path = self.repo.join(path);
        fs::remove_file(&path)
            .or_else(|_| fs::remove_dir_all(&path))
            .unwrap();
    }

    pub fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.repo.join(path)).unwrap();
    }

    pub fn chmod(&self, path: &str, mode: u32) {
        fs::set_permissions(self.repo.join(path), Permissions::from_mode(mode)).unwrap();
    }

    pub fn set_mtime(&self, path: impl AsRef<Path>, time: SystemTime) {
        File::open(self.repo.join(path))
            .unwrap()
            .set_modified(time)
            .unwrap();
    }

    pub fn store(&self) -> PathBuf {
        self.data.join("objects")
    }

    pub fn open(&self) -> Repo {
        Repo::open(&self.repo, &self.store()).unwrap()
    }

    pub fn snapshot(&self) -> Oid {
        self.open().snapshot(&self.data).unwrap()
    }

    /// The paths at which a snapshot differs from `HEAD`.
    pub fn changed(&self) -> Vec<String> {
        let repo = self.open();
        let head = git::read_head(&self.repo).unwrap().commit;
        let old = head.map_or(repo.empty_tree(), |id| repo.commit(&id).unwrap().tree);
        let changes = repo.changes(&old, &self.snapshot()).unwrap();
        changes
            .iter()
            .map(|change| change.path.to_string())
            .collect()
    }

    pub fn entry(&self, tree: &Oid, path: &str) -> Entry {
        let entry = self.open().entry(tree, &RepoPath::new(path)).unwrap();
        entry.unwrap_or_else(|| panic!("{path} is not in the tree"))
    }

    pub fn content(&self, tree: &Oid, path: &str) -> Content {
        self.open().read(&self.entry(tree, path)).unwrap()
    }

    /// Whether the store has its own copy of an object.
    pub fn stores(&self, id: &Oid) -> bool {
        let hex = id.to_string();
        self.store().join(&hex[..2]).join(&hex[2..]).exists()
    }

    /// Runs git on the store, which shows that git can read what we write.
    pub fn git_in_store(&self, args: &[&str]) -> String {
        let mut git = self.command("git");
        git.env("GIT_OBJECT_DIRECTORY", self.store()).args(args);
        stdout_of(git.output().unwrap())
    }

    /// Checks a snapshot against `git add -A && git write-tree` on a copy of the index.
    #[track_caller]
    pub fn assert_matches_git(&self) -> Oid {
        let ours = self.snapshot();
        let scratch = tempfile::tempdir_in(&self.home).unwrap();
        let git_path = |name| self.repo.join(self.git(&["rev-parse", "--git-path", name]));
        let (index, copy) = (git_path("index"), scratch.path().join("index"));
        if fs::copy(&index, &copy).is_ok() {
            // Every entry is then racy, so git reads each file rather than trust its stat data.
            self.set_mtime(
                &copy,
                SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(1),
            );
        }
        let borrowed = git_path("objects");
        let git = |args: &[&str]| {
            let mut git = self.command("git");
            git.env("GIT_INDEX_FILE", &copy)
                .env("GIT_OBJECT_DIRECTORY", scratch.path())
                .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", &borrowed)
                .args(["-c", "core.safecrlf=false"]);
            stdout_of(git.args(args).output().unwrap())
        };
        git(&["add", "-A", "--sparse"]);
        let theirs = git(&["write-tree"]).trim().to_owned();
        assert_eq!(
            self.git_in_store(&["ls-tree", "-r", "-t", &ours.to_string()]),
            git(&["ls-tree", "-r", "-t", &theirs])
        );
        assert_eq!(ours.to_string(), theirs);
        ours
    }

    /// Drops everything that no branch, tag or index refers to.
    pub fn collect_garbage(&self) {
        self.git(&["reflog", "expire", "--expire=now", "--all"]);
        self.git(&["gc", "-q", "--prune=now"]);
    }
}

pub fn text(content: &str) -> Content {
    Content::Bytes(content.into())
}

/// Reftable came with git 2.45.
pub fn has_reftable() -> bool {
    let sandbox = Sandbox::empty();
    let output = sandbox
        .command("git")
        .args(["init", REFTABLE, "probe"])
        .output();
    let supported = output.unwrap().status.success();
    if !supported {
        eprintln!("skipping reftable: it needs git 2.45");
    }
    supported
}

/// The metadata of `dir` and of everything below it.
pub fn inventory(dir: &Path) -> BTreeMap<PathBuf, fs::Metadata> {
    let walk = ignore::WalkBuilder::new(dir)
        .standard_filters(false)
        .build();
    walk.map(Result::unwrap)
        .map(|entry| (entry.path().to_owned(), entry.metadata().unwrap()))
        .collect()
}

/// Fails if `action` adds, removes, rewrites or so much as touches anything below `dir`.
#[track_caller]
pub fn assert_untouched(dir: &Path, action: impl FnOnce()) {
    let stamps = || -> Vec<_> {
        let files = inventory(dir).into_iter();
        files
            .map(|(path, file)| (path, file.len(), file.modified().unwrap()))
            .collect()
    };
    // Backdated, so that a write within the same clock tick still shows.
    let earlier = SystemTime::now() - std::time::Duration::from_secs(60);
    for path in inventory(dir).keys() {
        File::open(path).unwrap().set_modified(earlier).unwrap();
    }
    let before = stamps();
    action();
    assert_eq!(before, stamps());
}
