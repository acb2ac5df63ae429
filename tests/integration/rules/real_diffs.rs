//! The diff reader against `git apply --numstat`.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::{env, fs};

use bstr::ByteSlice;
use jev_lens::change::{Unreadable, diff_reader};
use jev_lens::privacy::{Sensitivity, sensitivity};
use jev_lens::repo_path::RepoPath;

use crate::support::sandbox::Sandbox;

/// A path, and its added and removed lines unless it is binary or withheld.
type Row = (RepoPath, Option<(usize, usize)>);

fn git_bytes(sandbox: &Sandbox, args: &[&str]) -> Vec<u8> {
    let output = sandbox.command("git").args(args).output().unwrap();
    assert!(
        output.status.success(),
        "{args:?}: {}",
        output.stderr.as_bstr()
    );
    output.stdout
}

/// Checks `diff`, and returns how many files it has.
#[track_caller]
fn agrees_with_git(sandbox: &Sandbox, diff: &[u8], apply_options: &[&str], name: &str) -> usize {
    let saved = sandbox.home.join("change.diff");
    fs::write(&saved, diff).unwrap();
    let apply = ["apply", "--numstat", "-z", saved.to_str().unwrap()];
    let numstat = git_bytes(sandbox, &[&apply, apply_options].concat());
    let row = |record: &[u8]| -> Row {
        let fields: Vec<&[u8]> = record.splitn_str(3, "\t").collect();
        let count = |field: usize| fields[field].to_str().unwrap().parse().ok();
        let path = RepoPath::new(fields[2]);
        let is_secret = sensitivity(&path.name()) == Some(Sensitivity::Secret);
        (path, count(0).zip(count(1)).filter(|_| !is_secret))
    };
    let records = numstat.split_str("\0").filter(|record| !record.is_empty());
    let expected: Vec<Row> = records.map(row).collect();

    let files = diff_reader::read(diff).unwrap_or_else(|error| panic!("{name}: {error}"));
    let rows: Vec<Row> = (files
        .iter()
        .map(|file| (file.file.path.clone(), file.line_counts())))
    .collect();
    assert_eq!(rows, expected, "{name}");
    files.len()
}

#[test]
fn every_kind_of_entry_and_every_usual_option_agrees_with_git() {
    let long = |word: &str| (0..30).map(|n| format!("{word} {n}\n")).collect::<String>();
    let sandbox = Sandbox::with_files(&[
        ("edited.sql", "-- a comment\nselect 1;\n"),
        ("moved.py", &long("moved")),
        ("moved and edited.py", &long("edited")),
        ("copied.py", &long("copied")),
        ("deleted.py", "gone\n"),
        ("script.sh", "true\n"),
        ("becomes-a-link", "text\n"),
        ("no-newline", "a"),
        ("crlf.bat", "a\r\nb\r\n"),
        ("logo.png", "\0old"),
    ]);
    let at = |name: &str| sandbox.repo.join(name);
    sandbox.write("edited.sql", "++ counter\nselect 1;\n");
    sandbox.write("dir/moved.py", long("moved"));
    sandbox.write("dir/now \"quoted\".py", long("edited") + "more\n");
    sandbox.write("copy.py", long("copied") + "more\n");
    for gone in [
        "moved.py",
        "moved and edited.py",
        "deleted.py",
        "becomes-a-link",
    ] {
        fs::remove_file(at(gone)).unwrap();
    }
    fs::set_permissions(at("script.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("script.sh", at("becomes-a-link")).unwrap();
    sandbox.write("no-newline", "b");
    sandbox.write("crlf.bat", "a\r\nc\r\n");
    sandbox.write("logo.png", "\0new");
    sandbox.write("b/new image.png", "\0image");
    sandbox.write("a/empty file", "");
    sandbox.write("док/tab\there.js", "x\n");
    sandbox.write("latin1.c", b"caf\xe9\n");
    sandbox.commit("change everything");

    for options in [
        &[][..],
        &["--binary"],
        &["--no-renames"],
        &["--find-copies-harder"],
        &["--unified=0"],
        &["--stat", "--summary", "--patch"],
        &["--src-prefix=i/", "--dst-prefix=w/"],
        &["-R"],
    ] {
        let diff = git_bytes(&sandbox, &[&["diff", "HEAD~", "HEAD"], options].concat());
        assert!(agrees_with_git(&sandbox, &diff, &[], &options.join(" ")) >= 15);
    }
    let diff = git_bytes(&sandbox, &["diff", "--no-prefix", "HEAD~", "HEAD"]);
    agrees_with_git(&sandbox, &diff, &["-p0"], "--no-prefix");
    for command in [
        &["show"][..],
        &["log", "--patch"],
        &["format-patch", "--root", "--stdout", "HEAD"],
        &["-c", "core.quotePath=false", "diff", "HEAD~"],
    ] {
        agrees_with_git(
            &sandbox,
            &git_bytes(&sandbox, command),
            &[],
            &command.join(" "),
        );
    }
}

#[test]
fn source_that_git_was_told_to_call_binary_is_not_taken_as_read() {
    let sandbox = Sandbox::with_files(&[(".gitattributes", "*.py -diff\n"), ("a.py", "1\n")]);
    sandbox.write("a.py", "2\n");
    let files = diff_reader::read(&git_bytes(&sandbox, &["diff"])).unwrap();
    assert_eq!(files[0].unreadable(), Some(Unreadable::Binary));
}

/// `docs/internals/measurements.md` has the command.
#[test]
#[ignore = "needs clones of public repositories in JEV_LENS_TEST_CLONES"]
fn the_history_of_real_repositories_agrees_with_git() {
    let sandbox = Sandbox::empty();
    for clone in env::split_paths(&env::var_os("JEV_LENS_TEST_CLONES").unwrap()) {
        let git = |args: &[&str]| {
            let place = ["-c", "safe.directory=*", "-C", clone.to_str().unwrap()];
            git_bytes(&sandbox, &[&place, args].concat())
        };
        let commits = git(&["rev-list", "--no-merges", "HEAD"]);
        let commits: Vec<&str> = commits.to_str().unwrap().lines().collect();
        let (mut diffs, mut files) = (0, 0);
        for commit in commits.iter().step_by((commits.len() / 500).max(1)) {
            let diff = git(&["show", "--format=", "--find-renames", commit]);
            if !diff.is_empty() {
                files += agrees_with_git(&sandbox, &diff, &[], commit);
                diffs += 1;
            }
        }
        println!("{}: {diffs} diffs, {files} files", clone.display());
        assert!(diffs > 0);
    }
}
