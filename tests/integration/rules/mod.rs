//! Repository rules, through real git and the binary.

mod check;
mod concerns;
mod real_claude;
mod real_diffs;
mod turns;
mod validate;

use serde_json::Value;

use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

const RULES: &str = ".jev/rules.md";
const CONFIG: &str = ".jev/config.yaml";

fn rule(id: &str, severity: &str, scope: &str) -> String {
    format!(
        "## {id}\n\nseverity: {severity}\nscope: {scope}\n\n### Rule\n\nHandlers run no SQL.\n\n\
         ### Violation\n\nA handler runs a query.\n\n"
    )
}

/// Finds an added `query(` in what a question about a rule points to. `maybe_query(` is 0.5.
/// Every other question, the lens's and the built-ins', gets a no.
fn rule_judge() -> FakeJev {
    FakeJev::with(|request, id| {
        let question = request["questions"][id]["instructions"]
            .as_str()
            .unwrap_or_default();
        if !question.contains("Handlers run no SQL.") {
            return 0.02;
        }
        let is_named =
            |file: &&Value| question.contains(&format!("`{}`", file["path"].as_str().unwrap()));
        let patch: String = match request["state"]["files"].as_array() {
            Some(files) => files
                .iter()
                .filter(is_named)
                .map(|file| file["patch"].as_str().unwrap())
                .collect(),
            None => request["state"]["diff"].as_str().unwrap().to_owned(),
        };
        match (
            patch.contains("\n+query("),
            patch.contains("\n+maybe_query("),
        ) {
            (true, _) => 0.9,
            (false, true) => 0.5,
            (false, false) => 0.02,
        }
    })
}

/// A repository whose one rule, API, covers `api/**`.
fn project(jev: &FakeJev) -> Sandbox {
    let mut sandbox = Sandbox::with_files(&[
        (RULES, &rule("API", "error", "api/**")),
        ("api/users.py", &filler()),
        ("api/orders.py", "orders()\n"),
        ("web/page.py", "page()\n"),
    ]);
    sandbox.use_jev(jev);
    sandbox
}

/// Enough lines that an edit at one end is out of sight of the other.
fn filler() -> String {
    (0..20).map(|n| format!("step({n})\n")).collect()
}

/// The rows of `id` in a verdict or a report, each as its outcome, reason and the files it blames.
fn rows(report: &Value, id: &str) -> Vec<String> {
    let all = report["rules"].as_array().into_iter().flatten();
    let describe = |row: &Value| {
        let paths = row["paths"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|_| row["outcome"] != "PASS");
        let words = [&row["outcome"], &row["reason"]].into_iter().chain(paths);
        words
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(" ")
    };
    all.filter(|row| row["id"] == id).map(describe).collect()
}

/// The requests that ask whether a change breaks the rule `id`.
fn asked_about(jev: &FakeJev, id: &str) -> Vec<Value> {
    let mut requests = jev.requests();
    requests.retain(|request| request["questions"].get(id).is_some());
    requests
}

fn made_up_token() -> String {
    format!("ghp_{}", "a1B2c3D4e5F6".repeat(3))
}
