//! Submodules and other repositories inside the work tree.

use std::collections::BTreeSet;

use jev_lens::git::{Content, Mode, Oid};

use super::fixture::{Fixture, REFTABLE, SHA256, assert_untouched, has_reftable, text};

fn commit_in(project: &Fixture, dir: &str) {
    project.git(&["-C", dir, "add", "-A"]);
    project.git(&["-C", dir, "commit", "-qm", "inner"]);
}

fn with_submodule() -> Fixture {
    let project = Fixture::with_files(&[("a", "a")]);
    project.git(&["init", "-q", "../library"]);
    project.write("../library/lib.c", "1");
    project.write("../library/.gitignore", "*.o\n");
    commit_in(&project, "../library");
    project.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        "../library",
        "sub",
    ]);
    project.commit("add a submodule");
    project
}

fn id_of(project: &Fixture, path: &str) -> Oid {
    let tree = project.snapshot();
    assert_eq!(project.content(&tree, path), Content::Submodule);
    project.entry(&tree, path).id
}

#[test]
fn a_clean_submodule_is_its_commit() {
    let project = with_submodule();
    project.write("sub/ignored.o", "x");
    assert_eq!(project.changed(), [""; 0]);
    project.write("sub/lib.c", "2");
    commit_in(&project, "sub");
    project.assert_matches_git();
    assert_eq!(project.changed(), ["sub"]);
}

#[test]
fn a_submodule_is_a_work_tree_of_its_own() {
    let mut project = with_submodule();
    project.move_to("project/sub");
    assert_eq!(
        jev_lens::git::discover(&project.repo),
        Some(project.repo.clone())
    );
    project.write("lib.c", "2");
    assert_eq!(project.changed(), ["lib.c"]);
}

#[test]
fn each_uncommitted_state_of_a_submodule_is_a_change() {
    let project = with_submodule();
    project.config("submodule.sub.ignore", "all");
    let clean = id_of(&project, "sub");
    let mut seen = BTreeSet::from([clean.clone()]);
    for (path, content) in [("sub/lib.c", "2"), ("sub/lib.c", "3"), ("sub/new", "x")] {
        project.write(path, content);
        let id = id_of(&project, "sub");
        assert_untouched(&project.repo.join(".git"), || {
            assert_eq!(id_of(&project, "sub"), id)
        });
        assert!(seen.insert(id));
    }
    project.write("sub/lib.c", "1");
    project.remove("sub/new");
    assert_eq!(id_of(&project, "sub"), clean);
}

#[test]
fn a_submodule_that_is_not_checked_out_stays_until_files_take_its_place() {
    let project = with_submodule();
    project.git(&["submodule", "deinit", "-q", "sub"]);
    project.assert_matches_git();
    assert_eq!(project.changed(), [""; 0]);
    project.write("sub/planted", "x");
    assert_eq!(
        project.content(&project.snapshot(), "sub/planted"),
        text("x")
    );
    project.remove("sub");
    project.assert_matches_git();
}

#[test]
fn a_nested_repository_of_any_format_shows_its_changes_with_or_without_commits() {
    let reftable = has_reftable().then_some(REFTABLE);
    for format in ["--object-format=sha1", SHA256].into_iter().chain(reftable) {
        let project = Fixture::with_files(&[("a", "a")]);
        project.git(&["init", "-q", format, "vendor/inner"]);
        project.write("a", "edited");
        let mut seen = BTreeSet::from([id_of(&project, "vendor/inner")]);
        project.write("vendor/inner/file", "1");
        assert!(seen.insert(id_of(&project, "vendor/inner")));
        commit_in(&project, "vendor/inner");
        assert!(seen.insert(id_of(&project, "vendor/inner")));
        if format != SHA256 {
            project.assert_matches_git();
        }
        project.write("vendor/inner/file", "2");
        assert!(seen.insert(id_of(&project, "vendor/inner")));
        assert_eq!(project.changed(), ["a", "vendor/inner"]);
    }
}

#[test]
fn an_edit_two_repositories_down_is_a_change() {
    let project = with_submodule();
    project.git(&["init", "-q", "sub/inner"]);
    project.write("sub/inner/file", "1");
    commit_in(&project, "sub/inner");
    commit_in(&project, "sub");
    project.commit("nest deeper");
    assert_eq!(project.changed(), [""; 0]);
    project.write("sub/inner/file", "2");
    assert_eq!(project.changed(), ["sub"]);
}

#[test]
fn a_damaged_nested_repository_still_shows_its_edits() {
    let project = with_submodule();
    project.write(".git/modules/sub/index", [7; 200]);
    let damaged = id_of(&project, "sub");
    assert_eq!(id_of(&project, "sub"), damaged);
    project.write("sub/lib.c", "longer");
    assert_ne!(id_of(&project, "sub"), damaged);
}

#[test]
fn tracked_files_stay_visible_when_their_directory_becomes_a_repository() {
    let project = Fixture::with_files(&[("src/a", "a")]);
    project.git(&["init", "-q", "src"]);
    project.write("src/a", "edited");
    project.write("src/new", "new");
    let tree = project.assert_matches_git();
    assert_eq!(project.entry(&tree, "src/new").mode, Mode::File);
}

#[test]
fn the_filters_of_a_nested_repository_are_not_run() {
    let project = Fixture::with_files(&[("a", "a")]);
    project.git(&["init", "-q", "unpacked"]);
    project.git(&[
        "-C",
        "unpacked",
        "config",
        "filter.mark.clean",
        "touch ran; cat",
    ]);
    project.write("unpacked/.gitattributes", "* filter=mark\n");
    assert_eq!(project.changed(), ["unpacked"]);
    assert!(!project.repo.join("unpacked/ran").exists());
}
