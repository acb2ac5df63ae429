//! What a long history costs: the time to replay it, and the room that it takes.
//!
//! A few turns are played through the hooks, and their rows are then repeated.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::measure::{self, Sample, in_turn};
use crate::project::{PROMPT, Project, SESSION_START, STOP};
use crate::report::{Bound, Report};

const PLAYED_TURNS: usize = 40;
const TURNS_A_REVIEW: usize = 4;
const FILES_A_TURN: usize = 2;
const ROUNDS: usize = 3;

const EDIT: &str = include_str!("../../fixtures/hosts/claude-code/PostToolUse.edit.json");
const BASH: &str = include_str!("../../fixtures/hosts/claude-code/PostToolUse.bash.json");
const RULES: &str = "## API\n\nseverity: error\n\n### Rule\n\nHandlers run no SQL.\n\n\
                     ### Violation\n\nA handler runs a query.\n";

pub fn speed(report: &mut Report) {
    let [short, long] = [100_000_usize, 1_000_000].map(|events| {
        let project = played();
        repeat_events(&project, events.div_ceil(project.events("%")));
        assert!(project.events("%") >= events);
        project
    });
    let verify = |project: &Project| measure::time(&project.command(&["replay", "--verify"]), "");
    let [short, long] = in_turn(ROUNDS, |_| [verify(&short), verify(&long)]);
    let limit = Sample {
        wall: Duration::from_secs(2),
        peak_mib: 0.0,
    };
    let bound = Bound::ratio(1.0).and_mib(100.0);
    report.time(
        "`replay --verify`, 100,000 events / 2 s",
        short,
        limit,
        bound,
    );
    let measure = "`replay --verify`, 1,000,000 / 100,000 events";
    report.time(measure, long, short, Bound::ratio(12.0));
}

/// The worst case: all of the turns are recent, so none of their text has expired by age.
pub fn disk(report: &mut Report) {
    let project = played();
    let copies = 10_000 / PLAYED_TURNS;
    repeat_events(&project, copies);
    let repeat = format!(
        "{0} INSERT INTO texts SELECT hash || n, used_at - n * 60000, body FROM copies, texts;
         {0} INSERT INTO answers SELECT key || n, used_at - n * 60000, answer FROM copies, answers",
        copies_table(copies)
    );
    project.journal().execute_batch(&repeat).unwrap();
    project.json(&["export"]);
    assert!(project.events("prompt") >= 10_000);

    // Snapshots are not repeated, since a sweep keeps only those of the last ten minutes.
    let stored = project.sandbox.repo_data();
    for object in paths_under(&stored.join("objects")) {
        let earlier = SystemTime::now() - Duration::from_hours(1);
        fs::File::open(object)
            .unwrap()
            .set_modified(earlier)
            .unwrap();
    }
    let deadline = Instant::now() + Duration::from_secs(120);
    while !stored.join("swept.json").exists() {
        assert!(Instant::now() < deadline, "no worker swept");
        project.hook(STOP);
        std::thread::sleep(Duration::from_secs(5));
    }
    let blocks = |path: &PathBuf| fs::metadata(path).map_or(0, |file| file.blocks());
    let bytes: u64 = 512
        * paths_under(&project.sandbox.data)
            .iter()
            .map(blocks)
            .sum::<u64>();
    let sides = [bytes as f64 / 1e6, 100.0];
    report.row(
        "On disk after 10,000 turns / 100 MB",
        sides,
        "MB",
        0.0,
        Bound::ratio(1.0),
    );
}

fn played() -> Project {
    let project = Project::with_files(200);
    project.sandbox.write(".jev/rules.md", RULES);
    project.sandbox.commit("Add a rule");
    project.hook(SESSION_START);
    for turn in 1..=PLAYED_TURNS {
        let mut prompt: serde_json::Value = serde_json::from_str(PROMPT).unwrap();
        prompt["prompt"] = format!("Add round {turn} to the totals of two modules").into();
        project.hook(&prompt.to_string());
        project.edit((0..FILES_A_TURN).map(|n| turn * FILES_A_TURN + n), turn);
        for payload in [EDIT, EDIT, BASH, STOP] {
            project.hook(payload);
        }
        assert_eq!(project.json(&["show", "--wait"])["judge"]["backend"], "jev");
        if turn.is_multiple_of(TURNS_A_REVIEW) {
            project.json(&["reviewed"]);
        }
    }
    project
}

fn copies_table(copies: usize) -> String {
    format!(
        "WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < {copies})"
    )
}

/// Each copy's references to other events move along with it, so that it verifies too.
fn repeat_events(project: &Project, copies: usize) {
    let played = project.events("%");
    let moved = |kind, field| {
        format!(
            "WHEN '{kind}' THEN json_set(payload, '$.{field}', (payload ->> '{field}') + n * {played})"
        )
    };
    let cases = [
        moved("snapshot", "after"),
        moved("tracked", "through"),
        moved("judged", "covers"),
        moved("skipped", "covers"),
        moved("reviewed", "run"),
    ];
    let sql = format!(
        "{} INSERT INTO events
         SELECT seq + n * {played}, ts, type, version, CASE type {} ELSE payload END
         FROM copies CROSS JOIN events WHERE seq <= {played};
         PRAGMA wal_checkpoint(TRUNCATE)",
        copies_table(copies),
        cases.join(" "),
    );
    project.journal().execute_batch(&sql).unwrap();
}

fn paths_under(dir: &Path) -> Vec<PathBuf> {
    let mut paths = vec![dir.to_owned()];
    let mut next = 0;
    while let Some(path) = paths.get(next) {
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        paths.extend(entries.map(|entry| entry.path()));
        next += 1;
    }
    paths
}
