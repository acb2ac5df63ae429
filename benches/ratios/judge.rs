//! How snapshots and the judge grow with the repository and with the change.

use crate::fake_reviewer::FakeReviewer;
use crate::measure::{self, in_turn};
use crate::project::{PROMPT, Project, SESSION_START};
use crate::report::{Bound, Report};

const ROUNDS: usize = 11;

pub fn large_repository(report: &mut Report) {
    let project = Project::with_files(50_000);
    let changed = 0..5;
    let edit = |round| project.edit(changed.clone().map(|n| n * 10_000), round);
    let status = || measure::time(project.sandbox.command("git").arg("status"), "");
    let grep = || {
        measure::time(
            project
                .sandbox
                .command("git")
                .args(["grep", "-w", "convert_record_1_1"]),
            "",
        )
    };

    let [first, git] = in_turn(ROUNDS, |round| {
        project.forget();
        edit(round);
        [project.judge(&changed), grep()]
    });
    report.time(
        "First `judge` ever, 5 of 50,000 files / `git grep -w`",
        first,
        git,
        Bound::ratio(3.0).and_mib(150.0),
    );

    let [prompt, judge, git] = in_turn(ROUNDS, |round| {
        edit(100 + round);
        let snapshots = project.events("snapshot");
        let prompt = project.hook(PROMPT);
        assert!(
            project.events("snapshot") > snapshots,
            "the hook took no snapshot"
        );
        edit(200 + round);
        [prompt, project.judge(&changed), status()]
    });
    report.time(
        "`judge`, 5 of 50,000 files / `git status`",
        judge,
        git,
        Bound::ratio(2.5).and_mib(150.0),
    );
    report.time(
        "Prompt hook, 50,000 files / `git status`",
        prompt,
        git,
        Bound::ratio(2.0),
    );
}

/// Five files each rename a function that another file imports, so every verdict needs the search.
pub fn names(report: &mut Report) {
    let project = Project::with_files(50_000);
    let (changed, sandbox) = (0..5, &project.sandbox);
    for n in changed.clone() {
        sandbox.write(format!("lib{n}.py"), format!("def load_{n}():\n    pass\n"));
        sandbox.write(
            format!("user{n}.py"),
            format!("from lib{n} import load_{n}\n"),
        );
    }
    sandbox.commit("libraries");
    std::thread::sleep(std::time::Duration::from_millis(1100));
    sandbox.git(&["status"]);
    let judge = |round: usize| {
        for n in changed.clone() {
            sandbox.write(
                format!("lib{n}.py"),
                format!("def read_{n}_{round}():\n    pass\n"),
            );
        }
        let sample = project.judge(&changed);
        let files = project.json(&["show"])["files"].to_string();
        assert_eq!(files.matches("reference_left").count(), changed.len());
        sample
    };
    let git = |args: &[&str]| measure::time(sandbox.command("git").args(args), "");

    let [first, grep] = in_turn(ROUNDS, |round| {
        project.forget();
        [judge(round), git(&["grep", "-w", "load_1"])]
    });
    let measure = "First `judge` that searches 50,000 files / `git grep -w`";
    report.time(measure, first, grep, Bound::ratio(3.0).and_mib(150.0));

    let [warm, status] = in_turn(ROUNDS, |round| [judge(100 + round), git(&["status"])]);
    let measure = "A later one / `git status`";
    report.time(measure, warm, status, Bound::ratio(2.5).and_mib(150.0));
}

pub fn bytes_sent(report: &mut Report) {
    let project = Project::with_files(100);
    let pending = 0..60;
    project.hook(SESSION_START);
    project.hook(PROMPT);
    project.edit(pending.clone(), 0);
    project.judge(&pending);
    let first = project.jev.bytes_received();
    project.edit([30], 1);
    let sample = project.judge(&pending);
    let second = project.jev.bytes_received() - first;
    let sides = [second, first].map(|bytes| bytes as f64 / 1024.0);
    let measure = "Bytes sent when 1 of 60 pending files changes / first run";
    report.row(measure, sides, "KiB", sample.peak_mib, Bound::ratio(0.1));
}

/// Our own time around a reviewer that answers at once, and what a one-line turn sends it.
pub fn reviewer_alone(report: &mut Report) {
    let (mut project, reviewer) = (Project::with_files(50_000), FakeReviewer::new());
    project
        .sandbox
        .env
        .retain(|name, _| !["JEV_LENS_BASE_URL", "TYPESAFE_API_KEY"].contains(&name.as_str()));
    project.sandbox.set("JEV_LENS_REVIEWER", reviewer.url());
    let judge = || {
        let asked = reviewer.requests().len();
        let sample = measure::time(&project.command(&["judge"]), "");
        let judge = &project.json(&["show"])["judge"];
        assert!(
            reviewer.requests().len() > asked
                && judge["backend"] == "reviewer"
                && judge["reviewer"]["error"].is_null()
        );
        (sample, reviewer.prompts()[asked..].concat().len())
    };
    let changed = || (0..5).map(|n| n * 10_000);
    project.hook(SESSION_START);
    let [ours, git] = in_turn(ROUNDS, |round| {
        project.hook(PROMPT);
        project.edit(changed(), round);
        [
            judge().0,
            measure::time(project.sandbox.command("git").arg("status"), ""),
        ]
    });
    let measure = "`judge` with the reviewer, 5 of 50,000 files / `git status`";
    report.time(measure, ours, git, Bound::ratio(2.5).and_mib(150.0));

    project.hook(PROMPT);
    project.edit(1..200, 0);
    let (_, first) = judge();
    project.hook(PROMPT);
    project.edit([30], 1);
    let (sample, second) = judge();
    let sides = [second, first].map(|bytes| bytes as f64 / 1024.0);
    let measure = "Bytes sent to the reviewer when 1 of 200 pending functions changes / first run";
    report.row(measure, sides, "KiB", sample.peak_mib, Bound::ratio(0.1));
}

pub fn scaling(report: &mut Report) {
    let projects = [0..400, 0..40].map(|changed| (Project::with_files(1000), changed));
    let [many, few] = in_turn(ROUNDS, |round| {
        projects.each_ref().map(|(project, changed)| {
            project.edit(changed.clone(), round);
            project.judge(changed)
        })
    });
    report.time(
        "`judge`, 400 changed files / 40",
        many,
        few,
        Bound::ratio(12.0),
    );
}
