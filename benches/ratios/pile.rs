//! What a turn costs when much else is pending.

use std::fs::File;

use serde_json::Value;

use crate::hooks::{BASH, EDIT};
use crate::measure::{Sample, in_turn};
use crate::project::{PROMPT, Project, SESSION_START, STOP};
use crate::report::{Bound, Report};

const ROUNDS: usize = 41;
const UNREVIEWED_TURNS: usize = 500;

pub fn events(report: &mut Report) {
    let project = Project::with_files(400);
    project.hook(SESSION_START);
    turn(&project, 0, || project.edit(0..390, 0));
    let bytes = || {
        let sql = "SELECT sum(length(CAST(payload AS BLOB))) FROM events";
        project
            .journal()
            .query_row(sql, [], |row| row.get::<_, u32>(0))
            .unwrap()
    };
    let before = bytes();
    let verdict = turn(&project, 1, || {
        project.sandbox.write("limit.py", "LIMIT = 2\n")
    });
    assert_eq!(verdict["summary"]["files"], 391);
    let sides = [f64::from(bytes() - before) / 1000.0, 8.0];
    report.row(
        "Events of a one-line turn, 390 files pending / 8 KB",
        sides,
        "KB",
        0.0,
        Bound::ratio(1.0),
    );
}

pub fn edit_hook(report: &mut Report) {
    let [piled, fresh] = [(); 2].map(|()| Project::with_files(1000));
    piled.hook(SESSION_START);
    for number in 0..UNREVIEWED_TURNS {
        turn(&piled, number, || piled.edit([number], 0));
    }
    fresh.hook(SESSION_START);
    fresh.hook(PROMPT);

    // The first edit of a turn makes the verdict stale. Later ones leave it as it is.
    let [first, later, yardstick] = in_turn(ROUNDS, |round| {
        piled.hook(PROMPT);
        let samples = [edit(&piled), edit(&piled), edit(&fresh)];
        piled.edit([0], round + 1);
        piled.hook(STOP);
        assert_eq!(
            piled.json(&["show", "--wait"])["summary"]["files"],
            UNREVIEWED_TURNS
        );
        samples
    });
    for (which, hook) in [("A turn's first", first), ("A later", later)] {
        let measure = format!(
            "{which} Edit hook after {UNREVIEWED_TURNS} unreviewed turns / in the first turn"
        );
        report.time(&measure, hook, yardstick, Bound::ratio(1.2));
    }
}

/// Times an Edit hook, and then lets any worker that it started finish.
fn edit(project: &Project) -> Sample {
    let sample = project.hook(EDIT);
    std::thread::sleep(std::time::Duration::from_millis(20));
    if let Ok(workers) = File::open(project.sandbox.repo_data().join("workers.lock")) {
        workers.lock().unwrap();
    }
    sample
}

/// A turn with a prompt of its own, one edit and one command. Returns its verdict.
fn turn(project: &Project, number: usize, work: impl FnOnce()) -> Value {
    let mut prompt: Value = serde_json::from_str(PROMPT).unwrap();
    prompt["prompt"] = format!("Add round {number} to the total of its module").into();
    project.hook(&prompt.to_string());
    work();
    for payload in [EDIT, BASH, STOP] {
        project.hook(payload);
    }
    project.json(&["show", "--wait"])
}
