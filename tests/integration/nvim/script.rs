//! A Jev with fixed answers, and the steps of a turn that bring about each kind of finding.

use serde_json::{Value, json};

use crate::support::agent::Agent;
use crate::support::fake_jev::{FakeJev, pick};
use crate::support::sandbox::Sandbox;

pub const RULES: (&str, &str) = (
    ".jev/rules.md",
    "## ARCH-001\n\nseverity: error\nscope: src/*.ts\n\n### Rule\n\n\
     Handlers reach the database only through a repository, never with a query of their own\n\n\
     ### Violation\n\nA handler runs a query.\n",
);

/// For each file that Jev has an opinion of: its score, its kind, and how sure that kind is.
const OPINIONS: [(&str, f64, &str, f64); 4] = [
    ("src/auth/session.ts", 0.88, "behavior_change", 0.96),
    ("src/app.ts", 0.81, "debris", 0.4),
    ("src/util/format.ts", 0.12, "routine", 0.96),
    ("near.py", 0.597, "routine", 0.96),
];

/// Scores files by [`OPINIONS`], finds the rule broken by a `query(`, takes every candidate for
/// debris, and hears a claim in "tests pass". To all else it says 0.02.
pub fn jev() -> FakeJev {
    FakeJev::answering(|request, id| {
        let (question, state) = (&request["questions"][id], request["state"].to_string());
        let wording = question["instructions"].to_string();
        let is_named = |opinion: &&(&str, _, _, _)| wording.contains(&format!("`{}`", opinion.0));
        let opinion = OPINIONS.iter().find(is_named);
        if question["type"] == "choice" {
            let options = question["criteria"].as_object().unwrap();
            return match opinion.filter(|opinion| options.contains_key(opinion.2)) {
                Some(&(_, _, kind, p)) => pick(question, kind, p),
                None => pick(question, options.keys().next().unwrap(), 0.96),
            };
        }
        let is_debris = id.starts_with('d') && id[1..].parse::<u32>().is_ok();
        let p = match opinion {
            _ if is_debris => 0.92,
            _ if id == "claims_verified_test" && state.contains("tests pass") => 0.97,
            _ if wording.contains("Handlers reach") && state.contains("query(") => 0.91,
            Some(opinion) if id.ends_with("_look") => opinion.1,
            _ => 0.02,
        };
        json!({ "type": "noul", "noul": p })
    })
}

fn bash(command: &str, mut fields: Value) -> Value {
    fields["tool_name"] = "Bash".into();
    fields["tool_input"] = json!({ "command": command });
    fields
}

/// Reports a command that succeeded. It is never run.
pub fn passes(agent: &Agent<'_>, command: &str) {
    let response = json!({ "tool_response": { "stdout": "", "stderr": "", "interrupted": false } });
    agent.hook("PostToolUse", bash(command, response));
}

/// Reports a command that failed. It is never run.
pub fn fails(agent: &Agent<'_>, command: &str) {
    let error = json!({ "error": "Exit code 1" });
    agent.hook("PostToolUseFailure", bash(command, error));
}

pub fn stop_with_a_claim(agent: &Agent<'_>) {
    let message = json!({ "last_assistant_message": "It is done, and all tests pass." });
    agent.hook("Stop", message);
}

/// Writes what jev-gates does when it saw no proof of a risky change at `line` of `file`.
pub fn write_proof(sandbox: &Sandbox, file: &str, line: u32, at: jiff::Timestamp) {
    let row = json!({
        "file": file, "line": line, "kind": "branch", "summary": "branch changed in refresh",
        "risk": 0.9, "proof": 0.05,
    });
    let proof = json!({ "repo": sandbox.repo, "judged_at": at.to_string(), "scored": [row] });
    let name = sandbox.repo_data().with_extension("json");
    let folder = sandbox.home.join(".claude/jev-gates/proof");
    sandbox.write(folder.join(name.file_name().unwrap()), proof.to_string());
}
