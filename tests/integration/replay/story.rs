//! A short history, made by real hook runs, in which every lane decides something.

use serde_json::json;

use crate::support::agent::Agent;
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

pub const FIRST_PROMPT: &str = "Describe the marmalade orders";
pub const MESSY: &str = "function f(id) {\n  // Get the user\n  const user = getUser(id);\n  console.log('user:', user);\n  return user;\n}\n";

const RULES: &str = "## API\n\nseverity: error\nscope: api/**\n\n### Rule\n\nHandlers run no SQL.\n\n\
                     ### Violation\n\nA handler runs a query.\n";

/// A file that says `RISK = N` scores N percent, and the rest answers to fixed phrases.
pub fn scripted_jev() -> FakeJev {
    FakeJev::with(|request, id| {
        let state = &request["state"];
        let question = request["questions"][id]["instructions"].to_string();
        let yes_if = |field: &str, phrase| match state[field].to_string().contains(phrase) {
            true => 0.9,
            false => 0.02,
        };
        let files = state["files"].as_array().into_iter().flatten();
        let mut named = files.filter(|file| {
            question.contains(&format!("`{}`", file["path"].as_str().unwrap_or_default()))
        });
        match id {
            _ if request["questions"][id]["type"] == "choice" => 0.0,
            _ if state["candidates"].is_array() => 0.8,
            "API" => yes_if("diff", "+query("),
            "claims_verified_test" => yes_if("final_message", "tests pass"),
            "destructive" => yes_if("action", "clean"),
            "in_scope" => 0.97,
            _ if state["files"].is_array() => {
                let subject = named.next().unwrap_or(state).to_string();
                let risks = subject.split("+RISK = ").skip(1);
                let percents = risks.map(|rest| rest[..2].parse::<f64>().unwrap());
                percents.fold(2.0, f64::max) / 100.0
            }
            _ => 0.02,
        }
    })
}

/// A module that the scripted Jev scores at `percent`.
pub fn risky(percent: u32) -> String {
    format!("RISK = {percent:02}\n")
}

pub fn project(jev: &FakeJev) -> Sandbox {
    let mut sandbox =
        Sandbox::with_files(&[(".jev/rules.md", RULES), ("api/orders.py", "orders()\n")]);
    sandbox.use_jev(jev);
    sandbox
}

/// Its verdicts are a green, an unsure, and then only looks.
pub fn play(jev: &FakeJev) -> Sandbox {
    let mut sandbox = project(jev);
    sandbox.set("JEV_LENS_GATE", "standard");
    sandbox.set("JEV_LENS_STOP_CHECK", "1");
    let agent = Agent::start(&sandbox, "story");
    let level = |verdict: serde_json::Value| verdict["look"]["verdict"].clone();
    let bash = |event, command, mut fields: serde_json::Value| {
        fields["tool_name"] = "Bash".into();
        fields["tool_input"] = json!({ "command": command });
        agent.hook(event, fields)
    };

    let green = agent.turn(FIRST_PROMPT, || agent.write("calm.py", risky(5)));
    assert_eq!(level(green), "ok");
    sandbox.commit("Describe the orders");
    let unsure = agent.turn("Tune the limit", || agent.write("limit.py", risky(20)));
    assert_eq!(level(unsure), "unsure");
    sandbox.stdout(&["reviewed"]);
    sandbox.commit("Tune the limit");
    assert!(agent.turn("Explain the limit", || {}).is_null());

    agent.prompt("Add an order total");
    // These commands are payload text, and are never run.
    for command in ["git clean -fd", "git reset --hard"] {
        bash(
            "PreToolUse",
            command,
            json!({ "permission_mode": "default" }),
        );
    }
    agent.write("api/orders.py", "query(1)\n");
    agent.write("total.py", risky(70));
    agent.write("web/user.js", MESSY);
    bash(
        "PostToolUseFailure",
        "pytest",
        json!({ "error": "Exit code 1" }),
    );
    let claim = json!({ "last_assistant_message": "I added the total, and all tests pass." });
    assert_eq!(agent.hook("Stop", claim.clone())["decision"], "block");
    assert_eq!(level(sandbox.verdict()), "look");
    agent.hook("Stop", claim);
    assert_eq!(level(sandbox.verdict()), "look");

    sandbox.stdout(&["dismiss"]);
    sandbox.stdout(&["strip", "--yes"]);
    sandbox.stdout(&["strip", "--undo"]);
    sandbox.stdout(&["judge", "--base", "HEAD", "--task", "Add an order total"]);
    sandbox
}
