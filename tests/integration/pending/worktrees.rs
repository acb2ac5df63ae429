//! Review state belongs to the repository, whichever worktree or branch holds the work.

use serde_json::json;

use super::{RISK, agent_in, level, pending, project, turn};
use crate::support::agent::{Agent, paths};

const MERGES: [&str; 3] = [
    "git merge -q wt",
    "git merge -q --squash wt; git commit -qm squash",
    "git cherry-pick wt",
];
const REMOVE: &str = "git worktree remove ../wt; git branch -qD wt";

#[test]
fn work_keeps_its_status_when_another_session_merges_it_and_removes_the_worktree() {
    for merge in MERGES {
        for (reviewed, expected) in [(false, "look"), (true, "none")] {
            let (sandbox, _fake) = project();
            let worker = agent_in(&sandbox, "wt");
            turn(
                &sandbox,
                &worker,
                "work",
                &format!("{RISK}; git commit -qam mine"),
            );
            if reviewed {
                sandbox.stdout(&["reviewed", "--cwd", "../wt"]);
            }
            let lander = Agent::start(&sandbox, "lander");
            let verdict = turn(
                &sandbox,
                &lander,
                "bring it in",
                &format!("{merge}; {REMOVE}"),
            );
            assert_eq!(level(&verdict), expected, "{merge}");
        }
    }
}

#[test]
fn what_was_accepted_before_it_was_committed_stays_accepted_in_a_squash() {
    let (sandbox, _fake) = project();
    let (lander, worker) = (Agent::start(&sandbox, "lander"), agent_in(&sandbox, "wt"));
    turn(&sandbox, &worker, "work", RISK);
    sandbox.stdout(&["reviewed", "--cwd", "../wt"]);
    turn(
        &sandbox,
        &worker,
        "more",
        "echo 'v = 2' >> util.py; git commit -qam both",
    );
    let verdict = turn(&sandbox, &lander, "bring it in", MERGES[1]);
    assert_eq!(paths(&verdict), ["util.py"]);

    sandbox.stdout(&["reviewed"]);
    assert!(sandbox.json(&["show", "--cwd", "../wt"]).is_null());
}

#[test]
fn the_persons_commit_in_a_worktree_that_is_then_removed_accepts_though_an_agent_works_elsewhere() {
    let (sandbox, _fake) = project();
    let busy = Agent::start(&sandbox, "busy");
    turn(&sandbox, &agent_in(&sandbox, "wt"), "work", RISK);
    let verdict = busy.turn("carry on", || {
        sandbox.sh("git -C ../wt commit -qam read; git worktree remove ../wt; git merge -q wt");
    });
    assert!(verdict.is_null());
}

#[test]
fn a_commit_in_a_worktree_that_its_agent_removed_is_pending_in_a_new_one_at_the_same_path() {
    let (sandbox, _fake) = project();
    let worker = agent_in(&sandbox, "wt");
    worker.prompt("work");
    sandbox.sh(&format!(
        "cd ../wt; {RISK}; git commit -qam mine; cd ../project; git worktree remove ../wt"
    ));
    worker.stop();
    sandbox.sh("sleep 1; git worktree add -q ../wt wt");
    assert_eq!(
        paths(&sandbox.json(&["judge", "--cwd", "../wt"])),
        ["app.py"]
    );
}

#[test]
fn a_stash_that_the_person_pops_in_another_worktree_is_still_the_agents() {
    let (sandbox, _fake) = project();
    Agent::start(&sandbox, "s");
    turn(&sandbox, &agent_in(&sandbox, "wt"), "work", RISK);
    sandbox.sh("git -C ../wt stash -q; git stash pop -q");
    assert_eq!(pending(&sandbox), ["app.py"]);
}

#[test]
fn so_is_a_stash_that_is_popped_there_before_its_turn_ends() {
    let (sandbox, _fake) = project();
    let (agent, worker) = (Agent::start(&sandbox, "s"), agent_in(&sandbox, "wt"));
    worker.prompt("work");
    sandbox.sh(&format!(
        "cd ../wt; {RISK}; git stash -q; cd ../project; git stash pop -q"
    ));
    let verdict = turn(&sandbox, &agent, "go on", "git commit -qam all");
    assert_eq!(paths(&verdict), ["app.py"]);
}

#[test]
fn so_is_one_that_is_popped_in_a_worktree_made_anew_in_the_same_place() {
    let (sandbox, _fake) = project();
    Agent::start(&sandbox, "s");
    turn(
        &sandbox,
        &agent_in(&sandbox, "wt"),
        "work",
        &format!("{RISK}; git stash -q"),
    );
    sandbox
        .sh("git worktree remove ../wt; git worktree add -q ../wt wt; git -C ../wt stash pop -q");
    let mut next = Agent::unannounced(&sandbox, "next");
    next.cwd = sandbox.home.join("wt");
    next.hook("SessionStart", json!({ "source": "startup" }));
    let verdict = turn(&sandbox, &next, "go on", "git commit -qam all");
    assert_eq!(paths(&verdict), ["app.py"]);
}

#[test]
fn a_first_session_does_not_take_an_agents_popped_stash_for_earlier_work() {
    let (sandbox, _fake) = project();
    turn(&sandbox, &agent_in(&sandbox, "wt"), "work", RISK);
    sandbox.sh("git -C ../wt stash -q; git stash pop -q; echo 'v = 2' >> util.py");
    let agent = Agent::start(&sandbox, "s");
    let verdict = turn(&sandbox, &agent, "go on", "git commit -qam all");
    assert_eq!(paths(&verdict), ["app.py"]);
}

#[test]
fn work_left_on_a_branch_forbids_green_until_it_is_accepted() {
    for here in ["true", "echo 'v = 2' >> util.py"] {
        let (sandbox, _fake) = project();
        let agent = Agent::start(&sandbox, "s");
        let script = format!(
            "git switch -qc topic; {RISK}; git commit -qam mine; git switch -q main; {here}"
        );
        let verdict = turn(&sandbox, &agent, "work", &script);
        let blocker =
            json!({ "code": "work_left", "level": "unsure", "text": "work left on branch topic" });
        assert_eq!(verdict["blockers"], json!([blocker]));
        assert!(
            agent
                .hook("FileChanged", json!({}))
                .to_string()
                .contains("on branch topic")
        );

        sandbox.sh("git merge -q topic");
        let after = sandbox.json(&["judge"]);
        assert_eq!(level(&after), if here == "true" { "none" } else { "ok" });
        sandbox.stdout(&["replay"]);
    }
}

#[test]
fn work_left_in_another_worktree_is_told_where_the_session_is() {
    let (sandbox, _fake) = project();
    sandbox.git(&["worktree", "add", "-q", "../wt"]);
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("work", || agent.write("../wt/app.py", "a = DANGER\n"));
    let place = sandbox.home.join("wt");
    assert_eq!(
        verdict["blockers"][0]["text"],
        format!("work left in {}", place.display())
    );

    sandbox.json(&["show", "--wait", "--cwd", "../wt"]);
    sandbox.stdout(&["reviewed", "--cwd", "../wt"]);
    assert!(sandbox.verdict().is_null());
}

#[test]
fn branches_that_have_merged_each_other_keep_the_lines_of_both_pending() {
    // The newer of the two merge bases is the one that git names first.
    for (left, right) in [(1, 2), (2, 1)] {
        let (sandbox, _fake) = project();
        sandbox.sh("echo '* merge=union' > .git/info/attributes");
        let commit = |name: &str, day: u8| {
            format!(
                "git switch -qc {name} main; echo '{name} = 1' >> app.py
                GIT_COMMITTER_DATE=2020-01-0{day}T00:00:00Z git commit -qam {name}"
            )
        };
        let script = format!(
            "{}; {}; git merge -q left; git switch -q left; git merge -q right^; git merge -q right",
            commit("left", left),
            commit("right", right),
        );
        turn(&sandbox, &Agent::start(&sandbox, "s"), "work", &script);
        assert_eq!(sandbox.stdout(&["baseline", "app.py"]), "a = 1\n");
    }
}
