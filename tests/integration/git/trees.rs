//! Comparing, reading and editing trees.

use std::time::Duration;

use jev_lens::git::{Content, Entry, Mode, Oid};
use jev_lens::repo_path::RepoPath;

use super::fixture::{Fixture, SHA256, text};

#[test]
fn changes_are_leaves_in_path_order() {
    let project = Fixture::with_files(&[("a/x", "1"), ("a.b", "2"), ("file", "3"), ("same", "4")]);
    project.remove("a");
    project.write("a", "1");
    project.write("a.b", "edited");
    project.remove("file");
    project.write("file/deep/y", "3");
    let changes = project
        .open()
        .changes(&project.id("HEAD^{tree}"), &project.snapshot())
        .unwrap();
    let summary: Vec<_> = (changes.iter())
        .map(|change| {
            (
                change.path.as_str(),
                change.old.is_some(),
                change.new.is_some(),
            )
        })
        .collect();
    let expected = [
        ("a", false, true),
        ("a.b", true, true),
        ("a/x", true, false),
        ("file", true, false),
        ("file/deep/y", false, true),
    ];
    assert_eq!(summary, expected);
}

#[test]
fn only_a_leaf_is_an_entry() {
    let project = Fixture::with_files(&[("dir/file", "x")]);
    let (repo, tree) = (project.open(), project.snapshot());
    for path in ["", "dir", "dir/other", "dir/file/below", "other/file"] {
        assert_eq!(
            repo.entry(&tree, &RepoPath::new(path)).unwrap(),
            None,
            "{path}"
        );
    }
    assert_eq!(
        project.entry(&tree, "dir/file").id,
        project.id("HEAD:dir/file")
    );
}

#[test]
fn editing_a_tree_drops_emptied_directories_and_removes_only_leaves() {
    let project = Fixture::with_files(&[("a/deep/x", "1"), ("b/y", "2")]);
    let repo = project.open();
    let (mode, id) = (Mode::Executable, repo.write_blob(b"new").unwrap());
    let edits = [
        ("c/z", Some(Entry { mode, id })),
        ("a/deep/x", None),
        ("b", None),
        ("no/such", None),
    ];
    let edits = edits.map(|(path, entry)| (RepoPath::new(path), entry));
    let tree = repo.edit_tree(&project.snapshot(), &edits).unwrap();
    project.remove("a");
    project.write("c/z", "new");
    project.chmod("c/z", 0o755);
    assert_eq!(tree, project.assert_matches_git());
}

#[test]
fn git_replace_does_not_change_what_is_read() {
    let project = Fixture::with_files(&[("real", "real"), ("decoy", "decoy")]);
    project.git(&["replace", "HEAD:real", "HEAD:decoy"]);
    assert_eq!(project.content(&project.snapshot(), "real"), text("real"));
}

#[test]
fn only_the_trees_own_attributes_mark_files_as_generated() {
    let root = "\u{feff}[attr]made linguist-generated\r\n*.pb.go linguist-generated=true\r\n\
                gen/** made\r\nmine.pb.go linguist-generated=false\r\n";
    let nested = "keep.js -linguist-generated\n";
    let project = Fixture::with_files(&[(".gitattributes", root), ("gen/.gitattributes", nested)]);
    let tree = project.snapshot();
    project.write(".gitattributes", "* linguist-generated\n");
    project.write(".git/info/attributes", "* linguist-generated\n");
    let cases = [
        ("api/x.pb.go", true),
        ("mine.pb.go", false),
        ("gen/deep/x.js", true),
        ("gen/keep.js", false),
        ("main.go", false),
    ];
    let (repo, paths) = (project.open(), cases.map(|(path, _)| RepoPath::new(path)));
    assert_eq!(
        repo.generated(&tree, &paths).unwrap(),
        cases.map(|(_, marked)| marked)
    );
    assert_eq!(
        repo.generated(&repo.empty_tree(), &paths).unwrap(),
        [false; 5]
    );
}

#[test]
fn ids_are_hex_in_json() {
    for hex in ["ab".repeat(20), "cd".repeat(32)] {
        let id: Oid = hex.parse().unwrap();
        assert_eq!(serde_json::to_value(&id).unwrap(), hex);
        assert_eq!(serde_json::from_value::<Oid>(hex.into()).unwrap(), id);
    }
    assert!("abc".parse::<Oid>().is_err());
}

#[test]
fn ids_from_a_repository_with_another_hash_are_simply_absent() {
    let [sha1, sha256] = [Fixture::init(&[]), Fixture::init(&[SHA256])];
    for project in [&sha1, &sha256] {
        project.commit_files(&[("a", "a")]);
        project.git(&["gc", "-q"]);
    }
    for (project, other) in [(&sha1, &sha256), (&sha256, &sha1)] {
        let (repo, foreign) = (project.open(), other.snapshot());
        assert!(!repo.has(&foreign) && !repo.has(&other.open().empty_tree()));
        assert!(repo.commit(&other.id("HEAD")).is_err());
        assert!(repo.changes(&foreign, &project.snapshot()).is_err());
        assert_eq!(
            repo.read(&other.entry(&foreign, "a")).unwrap(),
            Content::Missing
        );
        let foreign = [foreign];
        repo.pin(&foreign).unwrap();
        repo.prune(&foreign, &[], Duration::ZERO).unwrap();
    }
}
