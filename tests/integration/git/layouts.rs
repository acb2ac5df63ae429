//! Repositories as they come: their formats, indexes, work trees and kinds of clone.

use std::fs;

use jev_lens::git::{self, Content, Head, Repo};

use super::fixture::{Fixture, assert_untouched, text};

const FILES: &[(&str, &str)] = &[("top", "1"), ("a/x", "2"), ("b/y", "3"), ("b/deep/z", "4")];

fn edit(project: &Fixture) {
    project.write("a/x", "edited");
    project.write("a/new", "new");
    project.remove("top");
}

#[test]
fn every_format_is_read_before_and_after_its_first_commit() {
    for project in Fixture::each_format() {
        let branch = Some("main".to_owned());
        let unborn = Head {
            commit: None,
            branch,
        };
        assert_eq!(git::read_head(&project.repo).unwrap(), unborn);
        assert_eq!(project.snapshot(), project.open().empty_tree());
        project.write("first", "x");
        project.assert_matches_git();
        project.commit_files(FILES);
        edit(&project);
        project.assert_matches_git();
        assert_eq!(project.changed(), ["a/new", "a/x", "top"]);
    }
}

#[test]
fn every_kind_of_index_is_read() {
    let kinds: [&[&str]; 4] = [
        &["update-index", "--index-version", "4"],
        &["update-index", "--split-index"],
        &["update-index", "--untracked-cache"],
        &[
            "-c",
            "index.skipHash=true",
            "-c",
            "index.threads=4",
            "read-tree",
            "HEAD",
        ],
    ];
    for kind in kinds {
        let project = Fixture::with_files(FILES);
        project.git(kind);
        project.write("b/y", "staged");
        project.git(&["add", "b/y"]);
        project.git(&["rm", "-q", "b/deep/z"]);
        edit(&project);
        project.assert_matches_git();
    }
}

#[test]
fn a_linked_work_tree_has_its_own_head_and_index() {
    for mut project in Fixture::each_format() {
        project.commit_files(FILES);
        project.git(&["worktree", "add", "-q", "-b", "topic/one", "../linked"]);
        project.write("main-only", "x");
        project.move_to("linked");
        let commit = project.commit_files(&[("linked", "x")]);
        edit(&project);
        project.assert_matches_git();
        let head = git::read_head(&project.repo).unwrap();
        assert_eq!(
            (head.commit, head.branch),
            (Some(commit.clone()), Some("topic/one".into()))
        );
        assert_eq!(project.open().reflog("HEAD", 1).unwrap()[0].new, commit);
        assert_eq!(
            git::discover(&project.repo.join("a")),
            Some(project.repo.clone())
        );
    }
}

#[test]
fn the_root_is_found_through_links_and_from_below() {
    let project = Fixture::with_files(FILES);
    project.link("../shortcut", "project/b");
    fs::create_dir(project.repo.join("a/.git")).unwrap();
    for dir in ["project", "project/a", "shortcut/deep", "project/.git/refs"] {
        assert_eq!(
            git::discover(&project.home.join(dir)),
            Some(project.repo.clone()),
            "{dir}"
        );
    }
    project.git(&["init", "-q", "b"]);
    assert_eq!(
        git::discover(&project.repo.join("b/deep")),
        Some(project.repo.join("b"))
    );
}

#[test]
fn there_is_no_root_without_a_work_tree() {
    let project = Fixture::with_files(FILES);
    project.git(&["clone", "-q", "--bare", ".", "../hub/.bare"]);
    project.write("../hub/.git", "gitdir: ./.bare\n");
    for dir in ["", "missing", "hub", "hub/.bare"] {
        assert_eq!(git::discover(&project.home.join(dir)), None, "{dir}");
    }
    let error = Repo::open(&project.home, &project.store()).err().unwrap();
    assert!(error.to_string().contains("cannot open the git repository"));
}

#[test]
fn a_work_tree_that_is_configured_elsewhere_is_refused_with_the_cause() {
    let project = Fixture::with_files(FILES);
    project.config("core.worktree", project.repo.join("a").to_str().unwrap());
    let root = git::discover(&project.repo).unwrap();
    let error = Repo::open(&root, &project.store()).err().unwrap();
    assert!(error.to_string().contains("core.worktree"));
}

#[test]
fn a_separate_git_directory_and_borrowed_objects_are_followed() {
    let mut project = Fixture::with_files(FILES);
    project.git(&[
        "clone",
        "-q",
        "--shared",
        "--separate-git-dir=../odd \"dir\"",
        ".",
        "../other",
    ]);
    project.move_to("other");
    edit(&project);
    project.assert_matches_git();
    assert_eq!(
        project.content(&project.id("HEAD^{tree}"), "top"),
        text("1")
    );
}

#[test]
fn nothing_outside_a_sparse_checkout_looks_deleted() {
    let kinds: [&[&str]; 3] = [
        &["a"],
        &["--sparse-index", "a"],
        &["--no-cone", "/a/", "/top"],
    ];
    for kind in kinds {
        let project = Fixture::with_files(FILES);
        project.git(&[&["sparse-checkout", "set"], kind].concat());
        assert!(!project.repo.join("b").exists());
        assert_eq!(project.changed(), [""; 0]);
        project.write("c/z", "new");
        project.write("b/new", "new");
        project.remove("top");
        project.assert_matches_git();

        project.write(".git/info/exclude", "z\n");
        project.write("b/deep/z", "rewritten");
        assert_eq!(project.changed(), ["b/deep/z", "b/new", "top"], "{kind:?}");
    }
}

#[test]
fn a_partial_clone_downloads_old_content_without_writing_to_git() {
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        let mut project = Fixture::with_files(FILES);
        let old = project.id("HEAD^{tree}");
        let old_entry = project.entry(&old, "b/y");
        project.commit_files(&[("b/y", "newer")]);
        let origin = project.move_to_clone(&[filter]);
        edit(&project);
        let tree = project.assert_matches_git();
        assert!(!project.open().has(&old_entry.id));
        assert_untouched(&project.repo.join(".git"), || {
            assert_eq!(project.open().changes(&old, &tree).unwrap().len(), 4);
            assert_eq!(project.content(&old, "b/y"), text("3"));
        });
        assert!(!project.stores(&old_entry.id));

        fs::remove_dir_all(origin).unwrap();
        assert_eq!(project.open().read(&old_entry).unwrap(), Content::Missing);
    }
}

#[test]
fn history_ends_where_a_shallow_clone_does() {
    let mut project = Fixture::with_files(FILES);
    let base = project.commit_files(&[("top", "2")]);
    project.move_to_clone(&["--depth=1"]);
    let tip = project.commit_files(&[("top", "3")]);
    let repo = project.open();
    let from = [tip.clone()];
    assert_eq!(
        repo.commits(&from, &[], 9).unwrap(),
        [tip.clone(), base.clone()]
    );
    assert_eq!(
        repo.commits(&from, std::slice::from_ref(&base), 9).unwrap(),
        from
    );
    assert_eq!(repo.merge_base(&tip, &base).unwrap(), Some(base));
    repo.pin(&[project.assert_matches_git()]).unwrap();
}

#[test]
fn lfs_files_get_their_pointers_and_never_count_as_read() {
    let project = Fixture::init(&[]);
    let install = project
        .command("git")
        .args(["lfs", "install", "--local", "--skip-repo"])
        .output();
    if !install.unwrap().status.success() {
        return eprintln!("skipped: git-lfs is not installed");
    }
    let attributes = "*.bin filter=lfs diff=lfs merge=lfs -text\n";
    project.commit_files(&[
        (".gitattributes", attributes),
        ("same.bin", "1"),
        ("edited.bin", "2"),
    ]);
    project.write("same.bin", "1");
    project.write("edited.bin", "22");
    project.write("empty.bin", "");
    project.write(
        "pointer.bin",
        project.git(&["show", "HEAD:same.bin"]) + "\n",
    );
    assert_untouched(&project.repo.join(".git"), || {
        assert_eq!(
            project.changed(),
            ["edited.bin", "empty.bin", "pointer.bin"]
        );
    });
    let tree = project.assert_matches_git();
    assert_eq!(project.content(&tree, "edited.bin"), Content::Missing);

    // git-lfs is also the most widespread filter that stays running between files.
    project.config("filter.other.process", "git-lfs filter-process");
    project.write(".gitattributes", "*.bin filter=other\n");
    project.assert_matches_git();
}
