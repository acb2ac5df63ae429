//! What depends on the process: its environment, its rights, and others running beside it.
//!
//! Tests that need their own environment or user run themselves again in a child process.

use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fs, thread};

use jev_lens::git::{self, Content, Repo};

use super::fixture::{Fixture, assert_untouched, text};
use crate::support::sandbox::stdout_of;

/// Set in the child, to the home directory of the parent's fixture.
const PARENT_HOME: &str = "JEV_LENS_TEST_PARENT_HOME";
const NOBODY: u32 = 65534;

fn this_test(project: &Fixture) -> Command {
    // Through this name, another user can run it from a directory closed to them.
    let program = ["/proc/self/exe".into(), env::current_exe().unwrap()];
    let mut command = project.command(program.iter().find(|path| path.exists()).unwrap());
    command.args(["--exact", "--nocapture", thread::current().name().unwrap()]);
    command.env(PARENT_HOME, &project.home);
    command
}

#[track_caller]
fn assert_passes_quietly(command: &mut Command) {
    let output = command.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(stdout_of(output).contains("1 passed"));
}

fn parent_home() -> Option<PathBuf> {
    env::var_os(PARENT_HOME).map(PathBuf::from)
}

#[test]
fn nothing_is_written_under_git_whatever_the_environment_says() {
    if let Some(home) = parent_home() {
        let root = git::discover(&home.join("project/src")).unwrap();
        let repo = Repo::open(&root, &home.join("data/objects")).unwrap();
        let head = git::read_head(&root).unwrap().commit.unwrap();
        assert_eq!(repo.tips().unwrap()["refs/heads/main"], head);
        assert_eq!(repo.reflog("HEAD", 1).unwrap()[0].new, head);
        let tree = repo.snapshot(&home.join("data")).unwrap();
        assert_eq!(tree.to_string(), env::var("EXPECTED_TREE").unwrap());
        repo.pin(&[tree]).unwrap();
        return repo.prune(&[], &[], Duration::ZERO).unwrap();
    }
    let decoy = Fixture::with_files(&[("decoy", "x")]);
    for project in Fixture::each_format() {
        project.commit_files(&[("src/a", "a"), ("kept.log", "tracked")]);
        project.config(
            "filter.noisy.clean",
            "echo noise >&2; git rev-parse HEAD:src/a",
        );
        project.write(".gitattributes", "new filter=noisy\n");
        project.write(".gitignore", "*.log\n");
        project.write("src/new", "new");
        let expected = project.assert_matches_git();
        for target in [&project.repo, &decoy.repo] {
            let mut child = this_test(&project);
            child
                .env("EXPECTED_TREE", expected.to_string())
                .env("GIT_DIR", target.join(".git"))
                .env("GIT_WORK_TREE", target.join("src"))
                .env("GIT_INDEX_FILE", target.join(".git/other-index"))
                .env("GIT_OBJECT_DIRECTORY", target.join(".git/objects"))
                .env("GIT_NAMESPACE", "other");
            assert_untouched(&decoy.repo, || {
                assert_untouched(&project.repo, || assert_passes_quietly(&mut child));
            });
        }
    }
}

#[test]
fn what_may_not_be_read_is_missing_rather_than_left_out() {
    if parent_home().is_none() {
        let outer = Fixture::init(&[]);
        let mut child = this_test(&outer);
        child.env("TMPDIR", &outer.home);
        // Permissions do not bind root.
        if fs::metadata(&outer.home).unwrap().uid() == 0 {
            chown(&outer.home, Some(NOBODY), Some(NOBODY)).unwrap();
            child.uid(NOBODY).gid(NOBODY);
        }
        return assert_passes_quietly(child.current_dir(&outer.home));
    }
    let project =
        Fixture::with_files(&[("file", "1"), ("dir/tracked", "2"), ("blind/tracked", "3")]);
    for path in ["file", "new-dir/file", "plain", "sub/.gitignore", "sub/new"] {
        project.write(path, "new");
    }
    let closed = [
        ("file", 0),
        ("dir", 0),
        ("new-dir", 0),
        ("blind", 0o400),
        ("sub/.gitignore", 0),
    ];
    for (path, mode) in closed {
        project.chmod(path, mode);
    }
    let tree = project.snapshot();
    for (path, _) in closed {
        project.chmod(path, 0o700);
    }
    for path in [
        "file",
        "dir/tracked",
        "new-dir",
        "blind/tracked",
        "sub/.gitignore",
    ] {
        assert_eq!(project.content(&tree, path), Content::Missing, "{path}");
    }
    assert_eq!(project.content(&tree, "plain"), text("new"));
    assert_eq!(project.content(&tree, "sub/new"), text("new"));
}

#[test]
fn a_snapshot_killed_at_any_point_leaves_the_store_sound() {
    if let Some(home) = parent_home() {
        let repo = Repo::open(&home.join("project"), &home.join("data/objects")).unwrap();
        repo.snapshot(&home.join("data")).unwrap();
        return;
    }
    let project = Fixture::with_files(&[("a", "a")]);
    for n in 0..400 {
        project.write(format!("{}/{n}", n % 20), n.to_string().repeat(500));
    }
    for milliseconds in (0..100).step_by(10) {
        let mut child = this_test(&project)
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        thread::sleep(Duration::from_millis(milliseconds));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let tree = project.assert_matches_git();
    project.git_in_store(&["fsck", "--full", "--no-dangling", &tree.to_string()]);
}

#[test]
fn snapshots_run_beside_each_other_a_prune_and_the_users_commits() {
    let project = Fixture::with_files(&[("a", "0")]);
    project.write("untracked/deep/file", "stays");
    let done = AtomicBool::new(false);
    let until_done = |action: &dyn Fn()| {
        while !done.load(Ordering::Relaxed) {
            action();
        }
    };
    let snapshot = || {
        assert_eq!(
            project.content(&project.snapshot(), "untracked/deep/file"),
            text("stays")
        )
    };
    let prune = || {
        project
            .open()
            .prune(&[], &[], Duration::from_secs(60))
            .unwrap()
    };
    thread::scope(|scope| {
        scope.spawn(|| until_done(&snapshot));
        scope.spawn(|| until_done(&snapshot));
        scope.spawn(|| until_done(&prune));
        let user = scope.spawn(|| {
            for n in 1..=15 {
                project.write("a", n.to_string());
                project.git(&["add", "a"]);
                project.git(&["commit", "-qm", "next"]);
            }
        });
        let outcome = user.join();
        done.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
    project.assert_matches_git();
}
