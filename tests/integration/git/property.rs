//! Random work trees and histories, with git as the oracle.

use std::fs;

use jev_lens::git::Oid;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::fixture::Fixture;

/// Few names, so that steps collide; `a-`, `a.b` and `a0` sort around `a/`.
const NAMES: &[&str] = &["a", "a-", "a.b", "a0", "b", "x.log", "ü\n*"];
const CONTENTS: &[&str] = &[
    "",
    "one\n",
    "two\n",
    "one\r\ntwo\r\n",
    "mixed\r\n\n",
    "\0binary\r\n",
];
const IGNORES: &[&str] = &[
    "*.log\n",
    "a/\n!a/b/\n",
    "/b\n",
    "*\n!a\n",
    "a*\n!a0\n",
    "**/b/a\n",
    "",
];
const ATTRIBUTES: &[&str] = &["* text=auto\n", "a* text\n", "", ""];
const COMMANDS: &[&[&str]] = &[
    &["add", "-A"],
    &["add", "-A", "--force"],
    &["add", "--intent-to-add", "."],
    &["commit", "-qm", "step"],
    &["commit", "-qam", "step"],
    &["reset", "-q", "HEAD~"],
    &["rm", "-rqf", "--cached", "a"],
    &["stash", "-q"],
    &["stash", "pop"],
    &["write-tree"],
];

#[derive(Clone, Debug)]
enum Step {
    Write(String, &'static str),
    Link(String, &'static str),
    MakeExecutable(String),
    Remove(String),
    Git(&'static [&'static str]),
}

fn step() -> impl Strategy<Value = Step> {
    let path = || vec(select(NAMES), 1..4).prop_map(|names| names.join("/"));
    let ignore_file = select(&[".gitignore", "a/.gitignore", "b/.gitignore"][..]);
    prop_oneof![
        8 => (path(), select(CONTENTS)).prop_map(|(path, content)| Step::Write(path, content)),
        1 => (path(), select(NAMES)).prop_map(|(path, target)| Step::Link(path, target)),
        2 => path().prop_map(Step::MakeExecutable),
        2 => path().prop_map(Step::Remove),
        2 => (ignore_file, select(IGNORES)).prop_map(|(path, rules)| Step::Write(path.into(), rules)),
        5 => select(COMMANDS).prop_map(Step::Git),
    ]
}

/// Removes whatever is at `path` or in the way of it.
fn make_room(project: &Fixture, path: &str) {
    let parents = path.match_indices('/').map(|(slash, _)| &path[..slash]);
    for place in parents.chain([path]) {
        let found = fs::symlink_metadata(project.repo.join(place));
        if found.is_ok_and(|found| place == path || !found.is_dir()) {
            project.remove(place);
        }
    }
    fs::create_dir_all(project.repo.join(path).parent().unwrap()).unwrap();
}

fn take(project: &Fixture, step: &Step) {
    match step {
        Step::Write(path, content) => {
            make_room(project, path);
            project.write(path, content);
        }
        Step::Link(path, target) => {
            make_room(project, path);
            project.link(path, target);
        }
        Step::MakeExecutable(path) if project.repo.join(path).is_file() => {
            project.chmod(path, 0o755)
        }
        Step::MakeExecutable(_) => {}
        Step::Remove(path) => make_room(project, path),
        // A command that does not apply to the state reached may fail.
        Step::Git(args) => drop(project.command("git").args(*args).output().unwrap()),
    }
}

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 20,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn snapshots_and_their_changes_match_git(
        attributes in select(ATTRIBUTES),
        rounds in vec(vec(step(), 1..14), 3),
    ) {
        let project = Fixture::init(&[]);
        // They stay fixed: whether git applies new ones to an untouched file depends on timing.
        project.write(".git/info/attributes", attributes);
        let repo = project.open();
        let mut previous = repo.empty_tree();
        for steps in &rounds {
            steps.iter().for_each(|step| take(&project, step));
            let tree = project.assert_matches_git();
            let changes = repo.changes(&previous, &tree).unwrap();

            let (old, new) = (previous.to_string(), tree.to_string());
            let listing = project.git_in_store(&["diff-tree", "-r", "-z", "--name-only", &old, &new]);
            let mut expected: Vec<_> = listing.split_terminator('\0').collect();
            let mut paths: Vec<_> = changes.iter().map(|change| change.path.name()).collect();
            expected.sort();
            paths.sort();
            prop_assert_eq!(paths, expected);

            let edits: Vec<_> = changes.into_iter().map(|change| (change.path, change.new)).collect();
            prop_assert_eq!(&repo.edit_tree(&previous, &edits).unwrap(), &tree);
            project.git_in_store(&["rev-list", "--objects", &new]);
            previous = tree;
        }
    }

    #[test]
    fn commit_ranges_match_git(
        graph in vec((vec(any::<Index>(), 0..3), 0..2u32), 2..12),
        ends in vec((any::<Index>(), any::<Index>(), any::<Index>()), 4),
    ) {
        let project = Fixture::init(&[]);
        let repo = project.open();
        let empty = repo.empty_tree().to_string();
        let mut commits: Vec<Oid> = Vec::new();
        // Agents often commit several times within a second.
        let mut seconds = 1_700_000_000;
        for (parents, pause) in graph {
            seconds += pause;
            let mut git = project.command("git");
            git.env("GIT_COMMITTER_DATE", format!("{seconds} +0000"));
            git.args(["commit-tree", &empty, "-m", &commits.len().to_string()]);
            for parent in parents.iter().filter(|_| !commits.is_empty()) {
                git.args(["-p", &parent.get(&commits).to_string()]);
            }
            commits.push(String::from_utf8(git.output().unwrap().stdout).unwrap().trim().parse().unwrap());
        }
        for (one, other, hidden) in ends {
            let [one, other, hidden] = [one, other, hidden].map(|index| index.get(&commits).clone());
            let listing = project.git(&["rev-list", &one.to_string(), &other.to_string(), &format!("^{hidden}")]);
            let mut expected: Vec<Oid> = listing.lines().map(|line| line.parse().unwrap()).collect();
            let mut found = repo.commits(&[one, other], &[hidden], 99).unwrap();
            expected.sort();
            found.sort();
            prop_assert_eq!(found, expected);
        }
    }
}
