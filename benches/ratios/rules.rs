//! How long the rules lane keeps the person waiting, in round trips to Jev.

use std::time::Duration;

use crate::measure::in_turn;
use crate::project::{PROMPT, Project, SESSION_START};
use crate::report::{Bound, Report};

const RULES: usize = 20;
const ROUND_TRIP: Duration = Duration::from_millis(300);

pub fn run(report: &mut Report) {
    measure(report, "one scope", |_| "pkg0/**".into());
    // No two of these can share a request.
    measure(report, "a file each", |n| format!("pkg0/module{n}.py"));
}

fn measure(report: &mut Report, scopes: &str, scope: fn(usize) -> String) {
    let project = Project::with_files(100);
    let rule = |n| {
        format!(
            "## STYLE-{n:03}\n\nseverity: error\nscope: {}\n\n### Rule\n\n\
             Functions in module {n} are pure.\n\n### Violation\n\nOne of them writes to a global.\n\n",
            scope(n)
        )
    };
    project
        .sandbox
        .write(".jev/rules.md", (0..RULES).map(rule).collect::<String>());
    project.sandbox.commit("add rules");
    project.jev.set_latency(ROUND_TRIP);
    let changed = 0..RULES;
    let [judge] = in_turn(3, |round| {
        project.forget();
        project.sandbox.git(&["reset", "-q", "--hard"]);
        project.hook(SESSION_START);
        project.hook(PROMPT);
        project.edit(changed.clone(), round);
        let sample = project.judge(&changed);
        let verdict = project.json(&["show"]);
        let findings = verdict["rules"].as_array().into_iter().flatten();
        let ours = findings.filter(|rule| {
            rule["id"]
                .as_str()
                .is_some_and(|id| id.starts_with("STYLE-"))
        });
        assert_eq!(
            ours.filter(|rule| rule["outcome"] == "PASS").count(),
            RULES,
            "{verdict}"
        );
        [sample]
    });
    let sides = [judge.wall, ROUND_TRIP].map(|time| time.as_secs_f64() * 1000.0);
    let measure = format!("`judge` with 20 rules, {scopes} / one round trip");
    report.row(&measure, sides, "ms", judge.peak_mib, Bound::ratio(4.0));
}
