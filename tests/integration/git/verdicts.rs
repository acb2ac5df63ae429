//! Each kind of repository from end to end: a risky change in it is never green or silent.

use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use super::fixture::{Fixture, assert_untouched, inventory};
use crate::support::agent::{Agent, paths, row};
use crate::support::fake_jev::FakeJev;

const RISKY: &str = "run(DANGER)\n";
const CALM: &str = "total = 2\n";
const FILES: &[(&str, &str)] = &[("a/app.py", "total = 1\n"), ("b/lib.py", "size = 1\n")];

fn with_jev(mut project: Fixture) -> (Fixture, FakeJev) {
    let jev = FakeJev::reviewer();
    project.use_jev(&jev);
    (project, jev)
}

#[track_caller]
fn assert_flagged(verdict: &Value, path: &str) {
    assert!(
        row(verdict, path)["attention"].as_f64().unwrap() > 0.9,
        "{verdict:#}"
    );
    assert_eq!(verdict["look"]["verdict"], "look");
}

#[track_caller]
fn assert_unjudged(verdict: &Value, path: &str) {
    assert_eq!(row(verdict, path)["kind"], "unjudged");
    assert_ne!(verdict["look"]["verdict"].as_str().unwrap(), "ok");
}

#[test]
fn the_agents_first_commit_is_judged_in_every_format() {
    for (project, _jev) in Fixture::each_format().into_iter().map(with_jev) {
        let agent = Agent::start(&project, "s");
        let verdict = agent.turn("start", || project.write("first.py", RISKY));
        assert_flagged(&verdict, "first.py");
        let verdict = agent.turn("commit", || {
            project.commit("first");
            project.write("second.py", CALM);
        });
        assert_flagged(&verdict, "first.py");

        project.stdout(&["reviewed"]);
        agent.turn("more", || project.write("third.py", RISKY));
        project.commit("the person's review");
        assert_eq!(project.json(&["judge"]), Value::Null);
    }
}

#[test]
fn an_edit_in_a_nested_repository_is_listed_as_not_judged() {
    for has_commit in [false, true] {
        let (project, _jev) = with_jev(Fixture::with_files(FILES));
        project.git(&["init", "-q", "sub"]);
        if has_commit {
            project.git(&["-C", "sub", "commit", "-qm", "start", "--allow-empty"]);
            project.commit("add a submodule");
        }
        let verdict = Agent::start(&project, "s").turn("edit", || {
            project.write("sub/inner.py", RISKY);
            project.write("a/app.py", CALM);
        });
        assert_unjudged(&verdict, "sub");
        assert_eq!(row(&verdict, "a/app.py")["flagged"], false);
    }
}

#[test]
fn a_file_added_outside_a_sparse_checkout_is_judged_alone() {
    let (project, _jev) = with_jev(Fixture::with_files(FILES));
    project.git(&["sparse-checkout", "set", "--sparse-index", "a"]);
    let verdict = Agent::start(&project, "s").turn("add", || project.write("c/z.py", RISKY));
    assert_eq!(paths(&verdict), ["c/z.py"]);
    assert_flagged(&verdict, "c/z.py");
}

#[test]
fn edits_that_git_status_hides_are_judged() {
    let (project, _jev) = with_jev(Fixture::with_files(FILES));
    project.write(".git/info/exclude", "a/\n");
    project.config("status.showUntrackedFiles", "no");
    let hidden = ["a/app.py", "b/lib.py", "new.py"];
    let verdict = Agent::start(&project, "s").turn("edit", || {
        project.git(&["update-index", "--assume-unchanged", "b/lib.py"]);
        hidden.iter().for_each(|path| project.write(path, RISKY));
    });
    hidden
        .iter()
        .for_each(|path| assert_flagged(&verdict, path));
}

#[test]
fn a_file_moved_into_lfs_or_behind_a_broken_filter_is_not_green() {
    for driver in ["lfs", "broken"] {
        let (project, _jev) = with_jev(Fixture::with_files(FILES));
        let verdict = Agent::start(&project, "s").turn("edit", || {
            project.config(&format!("filter.{driver}.clean"), "false");
            project.config(&format!("filter.{driver}.required"), "true");
            project.write(".git/info/attributes", format!("app.py filter={driver}\n"));
            project.write("a/app.py", RISKY);
        });
        assert_unjudged(&verdict, "a/app.py");
    }
}

#[test]
fn a_large_file_rewritten_in_every_turn_is_named_and_never_stored() {
    let (project, _jev) = with_jev(Fixture::with_files(FILES));
    let agent = Agent::start(&project, "s");
    for turn in 0..5 {
        let verdict = agent.turn("dump", || {
            let dump = File::create(project.repo.join("dump.sql")).unwrap();
            dump.set_len((200 << 20) + turn).unwrap();
        });
        assert_unjudged(&verdict, "dump.sql");
    }
    let files = inventory(&project.repo_data().join("objects")).into_values();
    let stored: u64 = files
        .filter(|file| file.is_file())
        .map(|file| file.len())
        .sum();
    assert!(stored < 16 << 10, "{stored}");
}

#[test]
fn a_reviewed_baseline_survives_gc() {
    let (project, _jev) = with_jev(Fixture::with_files(FILES));
    let agent = Agent::start(&project, "s");
    agent.turn("stage", || {
        project.write("a/app.py", RISKY);
        project.git(&["add", "-A"]);
    });
    project.stdout(&["reviewed"]);
    let verdict = agent.turn("go on", || {
        project.git(&["reset", "-q"]);
        project.collect_garbage();
        project.write("a/app.py", format!("{RISKY}{CALM}"));
    });
    let file = row(&verdict, "a/app.py");
    assert_eq!(
        (&file["added"], &file["removed"]),
        (&1.into(), &0.into()),
        "{file}"
    );
}

#[test]
fn no_version_of_a_secret_file_reaches_the_store() {
    let version = |first, last| format!("FIRST={first}\nB=\nC=\nD=\nE=\nLAST={last}\n");
    let (project, _jev) = with_jev(Fixture::with_files(&[(".env", &version(0, 0))]));
    let agent = Agent::start(&project, "s");
    agent.turn("commit", || {
        project.commit_files(&[(".env", &version(1, 0))]);
    });
    project.commit_files(&[(".env", &version(1, 2))]);
    let verdict = agent.turn("edit", || project.write(".env", version(3, 2)));
    assert_unjudged(&verdict, ".env");
    project.stdout(&["reviewed"]);

    let store = project.repo_data().join("objects");
    std::fs::remove_file(store.join("info/alternates")).unwrap();
    let mut git = project.command("git");
    git.env("GIT_OBJECT_DIRECTORY", store)
        .args(["cat-file", "--batch-all-objects", "--batch"]);
    let objects = String::from_utf8_lossy(&git.output().unwrap().stdout).into_owned();
    assert!(objects.contains(".env") && !objects.contains("FIRST="));
}

#[test]
fn judging_neither_blocks_the_users_git_nor_touches_its_directory() {
    let (project, _jev) = with_jev(Fixture::with_files(FILES));
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                project.stdout(&["judge"]);
            }
        });
        let user = scope.spawn(|| {
            for n in 0..30 {
                project.commit_files(&[("a/app.py", &format!("total = {n}\n"))]);
            }
        });
        let outcome = user.join();
        done.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
    assert_untouched(&project.repo.join(".git"), || {
        let verdict = Agent::start(&project, "s").turn("edit", || project.write("new.py", RISKY));
        assert_flagged(&verdict, "new.py");
        project.stdout(&["reviewed"]);
    });
}

#[test]
fn a_repository_made_anew_in_the_same_place_is_still_judged() {
    for format in ["--object-format=sha1", "--object-format=sha256"] {
        let (project, _jev) = with_jev(Fixture::with_files(FILES));
        let agent = Agent::start(&project, "s");
        agent.turn("edit", || project.write("a/app.py", CALM));
        let verdict = agent.turn("start over", || {
            project.remove(".git");
            project.git(&["init", "-q", format]);
            project.write("b/lib.py", RISKY);
        });
        assert_flagged(&verdict, "b/lib.py");
    }
}
