//! Content that a snapshot must not or cannot hold.

use std::fs::File;
use std::os::unix::fs::PermissionsExt;

use jev_lens::git::{Content, MAX_FILE_BYTES};

use super::fixture::{Fixture, inventory, text};

fn grow(project: &Fixture, path: &str, size: u64) {
    File::create(project.repo.join(path))
        .unwrap()
        .set_len(size)
        .unwrap();
}

fn stored_bytes(project: &Fixture) -> u64 {
    let files = inventory(&project.store()).into_values();
    files
        .filter(|file| file.is_file())
        .map(|file| file.len())
        .sum()
}

#[test]
fn a_secret_file_has_its_true_id_and_is_never_stored() {
    let project = Fixture::with_files(&[("deploy/id_rsa", "committed"), ("a", "a")]);
    project.write(".env", "untracked");
    project.write("prod.env", "staged");
    project.git(&["add", "prod.env"]);
    let tree = project.assert_matches_git();
    project.open().pin(std::slice::from_ref(&tree)).unwrap();
    assert!(project.stores(&project.entry(&tree, "a").id));
    for path in [".env", "prod.env", "deploy/id_rsa"] {
        assert!(!project.stores(&project.entry(&tree, path).id), "{path}");
    }
    assert_eq!(project.content(&tree, ".env"), Content::Missing);
}

#[test]
fn rewriting_a_large_file_is_a_change_that_takes_no_space() {
    let project = Fixture::with_files(&[("a", "a")]);
    let mut previous = project.snapshot();
    for _ in 0..5 {
        std::thread::sleep(std::time::Duration::from_millis(20));
        grow(&project, "dump", 200 << 20);
        let tree = project.snapshot();
        assert_ne!(tree, previous);
        assert_eq!(project.snapshot(), tree);
        assert_eq!(project.content(&tree, "dump"), Content::TooLarge(200 << 20));
        previous = tree;
    }
    assert!(stored_bytes(&project) < 4096);
}

#[test]
fn of_bulky_untracked_data_only_the_smaller_files_are_read() {
    let project = Fixture::with_files(&[("tracked", "a")]);
    for n in 0..50 {
        grow(&project, &format!("photo{n}"), 3 << 20);
    }
    grow(&project, "tracked", (2 << 20) + 1);
    project.write("source", "read");
    let tree = project.snapshot();
    assert_eq!(project.content(&tree, "photo0"), Content::TooLarge(3 << 20));
    assert_eq!(project.content(&tree, "source"), text("read"));
    assert!(matches!(
        project.content(&tree, "tracked"),
        Content::Bytes(_)
    ));
}

#[test]
fn the_size_limit_is_inclusive_and_also_holds_for_committed_files() {
    let project = Fixture::init(&[]);
    grow(&project, "over", MAX_FILE_BYTES + 1);
    project.set_mtime(
        "over",
        std::time::SystemTime::now() - std::time::Duration::from_secs(9),
    );
    project.commit("large");
    grow(&project, "at", MAX_FILE_BYTES);
    let tree = project.assert_matches_git();
    assert!(project.content(&tree, "at") == Content::Bytes(vec![0; MAX_FILE_BYTES as usize]));
    assert_eq!(
        project.content(&tree, "over"),
        Content::TooLarge(MAX_FILE_BYTES + 1)
    );
    project.open().pin(std::slice::from_ref(&tree)).unwrap();
    assert!(!project.stores(&project.entry(&tree, "over").id));
}

#[test]
fn a_file_that_cannot_be_converted_is_missing_and_the_rest_is_read() {
    let project = Fixture::with_files(&[("tracked.x", "old")]);
    project.config("filter.x.clean", "false");
    project.config("filter.x.required", "true");
    project.config("filter.y.process", "no-such-program-anywhere");
    let attributes = "*.x filter=x\n*.y filter=y\n*.z working-tree-encoding=NO-SUCH\n";
    project.write(".gitattributes", attributes);
    let failing = ["tracked.x", "new.x", "new.y", "new.z"];
    for path in failing.iter().chain(&["plain"]) {
        project.write(path, "new");
    }
    let tree = project.snapshot();
    for path in failing {
        assert_eq!(project.content(&tree, path), Content::Missing, "{path}");
    }
    assert_eq!(project.content(&tree, "plain"), text("new"));
    assert_eq!(project.snapshot(), tree);
    project.write("new.x", "rewritten");
    assert_ne!(project.snapshot(), tree);
}

#[test]
fn the_store_is_for_its_owner_alone() {
    let project = Fixture::with_files(&[("a", "a")]);
    project.write("dir/new", "new");
    project.open().pin(&[project.snapshot()]).unwrap();
    for (path, file) in inventory(&project.data) {
        let expected = if file.is_dir() { 0o700 } else { 0o600 };
        assert_eq!(file.permissions().mode() & 0o777, expected, "{path:?}");
    }
}
