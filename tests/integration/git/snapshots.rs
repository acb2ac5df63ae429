//! Files as they come: modes, names, ignore rules, attributes, and edits that git would miss.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, SystemTime};

use jev_lens::git::Mode;

use super::fixture::{Fixture, text};

fn project() -> Fixture {
    Fixture::with_files(&[
        ("a", "a\n"),
        ("src/b", "b\n"),
        ("src/deep/c", "c\n"),
        ("doc/d", "d\n"),
    ])
}

#[test]
fn a_clean_work_tree_is_the_tree_of_head() {
    let project = project();
    assert_eq!(project.snapshot(), project.id("HEAD^{tree}"));
}

#[test]
fn edits_additions_deletions_and_modes_match_git() {
    let project = project();
    project.write("src/b", "staged\n");
    project.git(&["add", "src/b"]);
    project.write("src/b", "edited again\n");
    project.write("new/dir/e", "");
    project.remove("doc");
    project.chmod("a", 0o755);
    project.link("dangling", "nowhere");
    fs::create_dir(project.repo.join("empty")).unwrap();
    let tree = project.assert_matches_git();
    assert_eq!(
        project.changed(),
        ["a", "dangling", "doc/d", "new/dir/e", "src/b"]
    );
    assert_eq!(project.content(&tree, "src/b"), text("edited again\n"));
    assert_eq!(project.content(&tree, "dangling"), text("nowhere"));
    assert_eq!(project.content(&tree, "new/dir/e"), text(""));
    assert_eq!(project.entry(&tree, "a").mode, Mode::Executable);
}

#[test]
fn files_directories_and_links_can_take_each_others_place() {
    let project = project();
    project.remove("a");
    project.write("a/inside", "x");
    project.remove("doc");
    project.write("doc", "a file now");
    fs::rename(project.repo.join("src"), project.repo.join("lib")).unwrap();
    project.link("src", "lib");
    project.assert_matches_git();
}

#[test]
fn a_named_pipe_is_passed_over() {
    let project = project();
    project.remove("a");
    assert!(
        project
            .command("mkfifo")
            .args(["a", "pipe"])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(project.changed(), ["a"]);
}

#[test]
fn ignore_rules_hide_only_untracked_files() {
    let project = project();
    project.write(".gitignore", "src/\n!src/deep/\n*.log\n!keep.log\n");
    project.write(".git/info/exclude", "private\n");
    for path in [
        "src/deep/c",
        "src/new",
        "src/deep/new",
        "x.log",
        "keep.log",
        "private",
    ] {
        project.write(path, "changed\n");
    }
    project.assert_matches_git();
    assert_eq!(project.changed(), [".gitignore", "keep.log", "src/deep/c"]);
}

#[test]
fn new_files_are_seen_when_status_is_told_to_hide_them() {
    let project = project();
    project.config("status.showUntrackedFiles", "no");
    project.write("src/new", "x");
    assert_eq!(project.changed(), ["src/new"]);
}

#[test]
fn index_flags_hide_no_edit_and_no_deletion() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let project = project();
        project.git(&["update-index", flag, "a", "src/b", "doc/d"]);
        project.write("a", "hidden\n");
        project.remove("doc/d");
        assert_eq!(project.git(&["status", "--short"]), "");
        assert_eq!(project.changed(), ["a", "doc/d"], "{flag}");
    }
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let project = project();
    let written = fs::metadata(project.repo.join("a"))
        .unwrap()
        .modified()
        .unwrap();
    std::thread::sleep(Duration::from_millis(20));
    project.write("a", "A\n");
    project.set_mtime("a", written);
    assert_eq!(project.changed(), ["a"]);
}

#[test]
fn an_edit_in_the_instant_the_index_was_written_is_seen() {
    let project = project();
    project.config("core.trustctime", "false");
    let instant = SystemTime::now() - Duration::from_secs(10);
    project.set_mtime("a", instant);
    project.git(&["add", "a"]);
    project.write("a", "A\n");
    project.set_mtime("a", instant);
    project.set_mtime(".git/index", instant);
    assert_eq!(project.changed(), ["a"]);

    // Rewriting the index later makes git mark the entry rather than keep it racy.
    project.write("doc/d", "other\n");
    project.git(&["add", "doc/d"]);
    assert_eq!(project.changed(), ["a", "doc/d"]);
}

#[test]
fn a_file_only_intended_to_be_added_counts_while_it_exists() {
    let project = project();
    project.write("src/kept", "x");
    project.write("src/gone", "x");
    project.git(&["add", "--intent-to-add", "src"]);
    project.git(&["write-tree"]);
    project.remove("src/gone");
    project.assert_matches_git();
    assert_eq!(project.changed(), ["src/kept"]);
}

#[test]
fn a_conflict_is_taken_as_it_is_on_disk() {
    let project = project();
    project.git(&["switch", "-qc", "other"]);
    project.commit_files(&[
        ("a", "theirs\n"),
        ("src/b", "theirs\n"),
        ("both", "1\n"),
        ("x/y", ""),
    ]);
    project.git(&["switch", "-q", "main"]);
    project.remove("src/b");
    project.commit_files(&[("a", "ours\n"), ("both", "2\n"), ("x", "")]);
    let merge = project
        .command("git")
        .args(["merge", "other"])
        .output()
        .unwrap();
    assert!(!merge.status.success());
    project.remove("both");
    let tree = project.assert_matches_git();
    assert_eq!(project.content(&tree, "a"), text(&project.read("a")));
}

#[test]
fn modes_come_from_the_index_where_the_file_system_has_none() {
    let project = project();
    project.chmod("a", 0o755);
    project.link("link", "a");
    project.commit("modes");
    project.config("core.fileMode", "false");
    project.config("core.symlinks", "false");
    project.remove("link");
    project.write("link", "src/b");
    project.write("a", "edited\n");
    project.chmod("a", 0o644);
    project.write("new", "x");
    project.chmod("new", 0o755);
    project.chmod("doc/d", 0o755);
    let tree = project.assert_matches_git();
    let modes = ["a", "link", "new"].map(|path| project.entry(&tree, path).mode);
    assert_eq!(modes, [Mode::Executable, Mode::Link, Mode::File]);
}

#[test]
fn odd_names_are_literal() {
    let project = Fixture::with_files(&[("i.js", ""), ("a.b/x", ""), ("a/x", ""), ("a0", "")]);
    let names = [
        "[id].js",
        ":x",
        "-n",
        "t\tb",
        "new\nline",
        "\"q",
        "док/ф 1",
        "a\\b",
        "*",
        "a-",
    ];
    for name in names {
        project.write(name, name);
    }
    // macOS refuses names that are not UTF-8.
    let raw = fs::write(project.repo.join(OsStr::from_bytes(b"caf\xe9")), "x").is_ok();
    let tree = project.assert_matches_git();
    assert_eq!(project.changed().len(), names.len() + usize::from(raw));
    for name in names {
        assert_eq!(project.content(&tree, name), text(name));
    }
}

#[test]
fn a_name_that_git_refuses_to_add_is_still_seen() {
    let project = project();
    project.write("git~1/run.sh", "x");
    assert_eq!(project.changed(), ["git~1/run.sh"]);
}

#[test]
fn a_change_of_letter_case_follows_the_file_system() {
    let project = project();
    project.config("core.ignoreCase", "true");
    fs::rename(project.repo.join("a"), project.repo.join("A")).unwrap();
    project.write("A", "edited\n");
    let folds_case = project.repo.join("a").exists();
    let expected: &[&str] = if folds_case { &["a"] } else { &["A", "a"] };
    assert_eq!(project.changed(), expected);
}

#[test]
fn line_endings_encodings_and_idents_are_normalised_as_git_does() {
    let project = Fixture::with_files(&[("was-crlf", "a\r\n")]);
    project.config("core.autocrlf", "true");
    project.config("core.safecrlf", "true");
    let attributes =
        "*.bat eol=crlf\n*.raw -text\n*.id ident\n*.16 text working-tree-encoding=UTF-16\n";
    project.write(".gitattributes", attributes);
    for path in ["was-crlf", "auto", "run.bat", "data.raw"] {
        project.write(path, "one\r\ntwo\n");
    }
    project.write("v.id", "$Id: 0123 $\n");
    project.write("wide.16", b"\xff\xfeh\0i\0\n\0");
    let tree = project.assert_matches_git();
    assert_eq!(project.content(&tree, "run.bat"), text("one\ntwo\n"));
    assert_eq!(project.content(&tree, "wide.16"), text("hi\n"));
}

#[test]
fn clean_filters_run_as_they_do_for_git() {
    let project = project();
    project.config("filter.shout.clean", "echo %f && tr a-z A-Z");
    project.config("filter.optional.clean", "false");
    project.write(
        ".gitattributes",
        "*.up filter=shout\n*.opt filter=optional\n*.no filter=unknown\n",
    );
    for path in ["it's.up", "x.opt", "x.no"] {
        project.write(path, "quiet\n");
    }
    let tree = project.assert_matches_git();
    assert_eq!(project.content(&tree, "it's.up"), text("it's.up\nQUIET\n"));
}

#[test]
fn our_data_directory_is_left_out_even_when_it_is_committed() {
    let project = project();
    let data = project.repo.join("state/lens");
    let repo = jev_lens::git::Repo::open(&project.repo, &data.join("objects")).unwrap();
    let before = project.id("HEAD^{tree}");
    project.write("state/lens/journal.db", "x");
    assert_eq!(repo.snapshot(&data).unwrap(), before);
    project.commit("everything");
    assert_eq!(repo.snapshot(&data).unwrap(), before);
}

#[test]
fn many_directories_are_scanned_on_several_threads_alike() {
    let project = project();
    for n in 0..100 {
        project.write(format!("many/{n}/file"), n.to_string());
    }
    project.commit("many");
    for n in (0..120).step_by(7) {
        project.write(format!("many/{n}/file"), "edited");
    }
    project.assert_matches_git();
}

#[test]
fn a_damaged_index_is_an_error_that_names_it() {
    for damage in [&b""[..], b"DIRC", &[7; 200]] {
        let project = project();
        project.write(".git/index", damage);
        let error = project.open().snapshot(&project.data).unwrap_err();
        assert!(error.to_string().contains(".git/index"), "{error:#}");
    }
}
