//! The index against a tree.

use std::fs;
use std::path::Path;

use jev_lens::git::Change;

use super::fixture::{Fixture, text};

const FILES: &[(&str, &str)] = &[("top", "1"), ("a/x", "2"), ("b/y", "3")];

fn staged(project: &Fixture, index: Option<&Path>) -> anyhow::Result<Vec<Change>> {
    project.open().staged(&project.id("HEAD^{tree}"), index)
}

#[test]
fn staged_changes_are_those_git_would_commit() {
    let kinds: [&[&str]; 3] = [
        &["status"],
        &["update-index", "--split-index"],
        &["sparse-checkout", "set", "--sparse-index", "a"],
    ];
    for kind in kinds {
        let project = Fixture::with_files(FILES);
        project.git(kind);
        project.write("a/x", "staged");
        project.git(&["add", "a/x"]);
        project.write("a/x", "not staged");
        project.git(&["rm", "-q", "--cached", "top"]);
        project.write("a/intended", "x");
        project.git(&["add", "--intent-to-add", "a/intended"]);
        let changes = staged(&project, None).unwrap();
        let paths: Vec<_> = changes.iter().map(|change| change.path.as_str()).collect();
        assert_eq!(paths, ["a/x", "top"], "{kind:?}");
        let entry = changes[0].new.as_ref().unwrap();
        assert_eq!(project.open().read(entry).unwrap(), text("staged"));
        assert!(!project.stores(&entry.id));
    }
}

#[test]
fn another_index_can_be_named() {
    let project = Fixture::with_files(FILES);
    project.write("top", "edited");
    project.git(&["add", "top"]);
    let other = project.repo.join(".git/next-index");
    fs::copy(project.repo.join(".git/index"), &other).unwrap();
    project.git(&["reset", "-q"]);
    assert_eq!(staged(&project, None).unwrap(), []);
    assert_eq!(staged(&project, Some(&other)).unwrap().len(), 1);
}

#[test]
fn a_conflict_has_to_be_resolved_first() {
    let project = Fixture::with_files(FILES);
    project.write("top", "stashed");
    project.git(&["stash", "-q"]);
    project.commit_files(&[("top", "committed")]);
    project
        .command("git")
        .args(["stash", "pop"])
        .output()
        .unwrap();
    let error = staged(&project, None).unwrap_err().to_string();
    assert_eq!(error, "top is unmerged; resolve the conflicts first");
}
