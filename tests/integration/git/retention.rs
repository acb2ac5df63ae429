//! What survives the user's `git gc`, and what our own pruning drops.

use std::slice;
use std::time::{Duration, SystemTime};

use jev_lens::git::{Content, Entry, Mode, Oid};

use super::fixture::{Fixture, inventory, text};

const HOUR: Duration = Duration::from_secs(3600);

fn age_store(project: &Fixture) {
    for path in inventory(&project.store()).keys() {
        project.set_mtime(path, SystemTime::now() - 2 * HOUR);
    }
}

fn pinned_snapshot(project: &Fixture) -> Oid {
    let tree = project.snapshot();
    project.open().pin(slice::from_ref(&tree)).unwrap();
    tree
}

fn discard_everything_since(project: &Fixture, rev: &str) {
    project.git(&["reset", "-q", "--hard", rev]);
    project.git(&["clean", "-qfd"]);
    project.collect_garbage();
}

#[test]
fn a_pinned_tree_survives_a_rebase_and_gc_and_an_unpinned_one_does_not() {
    for mut project in Fixture::each_format() {
        project.commit_files(&[("lib/published", "0")]);
        let origin = project.move_to_clone(&[]);
        project.commit_files(&[("src/deep/work", "first try")]);
        let unpinned = project.snapshot();
        project.commit_files(&[("src/deep/work", "committed")]);
        project.write("staged", "only staged");
        project.git(&["add", "staged"]);
        project.write("untracked", "never added");
        let tree = pinned_snapshot(&project);

        project.git(&[
            "-C",
            origin.to_str().unwrap(),
            "commit",
            "-qm",
            "more",
            "--allow-empty",
        ]);
        project.git(&["fetch", "-q"]);
        project.git(&["reset", "-q", "--hard"]);
        project.git(&["rebase", "-q", "--onto", "origin/main", "HEAD"]);
        project.git(&["switch", "-qC", "main"]);
        discard_everything_since(&project, "origin/main");

        assert!(project.open().changes(&unpinned, &tree).is_err());
        assert_eq!(project.content(&tree, "src/deep/work"), text("committed"));
        assert_eq!(project.content(&tree, "staged"), text("only staged"));
        assert_eq!(project.content(&tree, "untracked"), text("never added"));
        assert_eq!(project.content(&tree, "lib/published"), text("0"));
        assert!(!project.stores(&project.entry(&tree, "lib/published").id));
    }
}

#[test]
fn without_a_remote_even_the_first_commit_may_be_rewritten() {
    let project = Fixture::with_files(&[("src/a", "first")]);
    let tree = pinned_snapshot(&project);
    project.write("src/a", "amended");
    project.git(&["commit", "-qa", "--amend", "-m", "amended"]);
    project.collect_garbage();
    assert_eq!(project.content(&tree, "src/a"), text("first"));
}

#[test]
fn of_a_large_repository_only_the_recent_work_is_copied() {
    let project = Fixture::init(&[]);
    for n in 0..2100 {
        project.write(format!("bulk/{}/{n}", n / 100), "imported");
    }
    project.commit("import");
    for name in ["one", "two", "three"] {
        project.commit_files(&[(name, name)]);
    }
    project.write("staged", "staged");
    project.git(&["add", "staged"]);
    let tree = pinned_snapshot(&project);
    discard_everything_since(&project, "HEAD~3");
    for name in ["one", "two", "three", "staged"] {
        assert_eq!(project.content(&tree, name), text(name));
    }
    assert!(!project.stores(&project.entry(&tree, "bulk/0/0").id));
}

#[test]
fn a_tree_that_is_already_lost_can_be_pinned_but_not_compared() {
    let project = Fixture::with_files(&[("a", "a")]);
    project.commit_files(&[("dir/b", "b")]);
    project.write("new", "new");
    let tree = project.snapshot();
    discard_everything_since(&project, "HEAD~");
    let repo = project.open();
    repo.pin(slice::from_ref(&tree)).unwrap();
    let error = repo.changes(&tree, &project.snapshot()).unwrap_err();
    assert!(error.to_string().contains("no longer in the repository"));
}

#[test]
fn pruning_drops_only_what_is_old_and_not_kept() {
    let project = Fixture::with_files(&[("a", "a")]);
    let snapshot_with = |content| {
        project.write("dir/file", content);
        pinned_snapshot(&project)
    };
    let (dropped, kept, reused) = (
        snapshot_with("dropped"),
        snapshot_with("kept"),
        snapshot_with("reused"),
    );
    let dropped_file = project.entry(&dropped, "dir/file");
    let repo = project.open();
    let (mode, id) = (Mode::File, repo.write_blob(b"blob").unwrap());
    let leftover = project.store().join("00/.tmp-of-a-killed-writer");
    project.write(&leftover, "half");
    age_store(&project);
    assert_eq!(project.snapshot(), reused);

    repo.prune(slice::from_ref(&kept), slice::from_ref(&id), HOUR)
        .unwrap();
    assert!(!repo.has(&dropped) && !leftover.exists());
    assert_eq!(repo.read(&dropped_file).unwrap(), Content::Missing);
    assert_eq!(project.content(&kept, "dir/file"), text("kept"));
    assert_eq!(project.content(&reused, "dir/file"), text("reused"));
    assert_eq!(repo.read(&Entry { mode, id }).unwrap(), text("blob"));
}

#[test]
fn a_young_tree_keeps_the_old_objects_that_it_refers_to() {
    let project = Fixture::with_files(&[("a", "a")]);
    project.write("dir/file", "old");
    let old = project.snapshot();
    age_store(&project);
    let repo = project.open();
    let young = repo
        .edit_tree(&old, &[(jev_lens::repo_path::RepoPath::new("a"), None)])
        .unwrap();
    repo.prune(&[], &[], HOUR).unwrap();
    assert!(!repo.has(&old));
    assert_eq!(project.content(&young, "dir/file"), text("old"));
}

#[test]
fn a_tree_can_be_pinned_again_after_it_was_pruned() {
    let project = Fixture::with_files(&[("a", "a")]);
    let tree = pinned_snapshot(&project);
    let file = project.entry(&tree, "a").id;
    project.open().prune(&[], &[], Duration::ZERO).unwrap();
    assert!(!project.stores(&file));
    pinned_snapshot(&project);
    assert!(project.stores(&file));
}

#[test]
fn pruning_stands_back_while_a_snapshot_is_under_way() {
    let project = Fixture::with_files(&[("a", "a")]);
    let wait = "touch ../started; until test -e ../resume; do sleep 0.01; done; cat";
    project.config("filter.wait.clean", wait);
    project.write(".git/info/attributes", "last filter=wait\n");
    project.write("first", "written before the prune");
    project.write("last", "x");
    let tree = std::thread::scope(|scope| {
        let snapshot = scope.spawn(|| project.snapshot());
        while !project.home.join("started").exists() && !snapshot.is_finished() {
            std::thread::sleep(Duration::from_millis(5));
        }
        let pruned = project.open().prune(&[], &[], Duration::ZERO);
        project.write("../resume", "");
        pruned.unwrap();
        snapshot.join().unwrap()
    });
    assert_eq!(
        project.content(&tree, "first"),
        text("written before the prune")
    );
}

#[test]
fn an_object_emptied_by_a_power_cut_is_written_again() {
    let project = Fixture::with_files(&[("a", "a")]);
    project.write("new", "new");
    let hex = project.entry(&project.snapshot(), "new").id.to_string();
    project.write(project.store().join(&hex[..2]).join(&hex[2..]), "");
    assert_eq!(project.content(&project.snapshot(), "new"), text("new"));
}
