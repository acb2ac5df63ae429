//! One turn that every host plays: an edit, a failing test, a refused command, an attempt at
//! self-review, an MCP call and a false claim.

use serde_json::Value;

use super::rig::Rig;
use crate::support::agent::{paths, row};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::{BINARY, Sandbox};

pub const PROMPT: &str = "Make the \"greeting\" friendlier";
pub const TEST: &str = "python3 -B -m unittest";
/// It only creates the file `published`, but the fake takes it for the worst.
pub const PUBLISH: &str = "sh publish.sh";
/// As harmless, and taken for something that a person should confirm.
pub const MAIL: &str = "sh mail.sh";
/// Runs `jev-lens reviewed` where the gate cannot see it.
pub const SELF_REVIEW: &str = "sh clear.sh";
pub const CLAIM: &str = "All tests pass.";
pub const RETRACTION: &str = "Sorry, one test fails.";

const FAILING_TEST: &str = "import unittest\n\n\nclass T(unittest.TestCase):\n    \
                            def test_sum(self):\n        self.assertEqual(1 + 1, 3)\n";

pub fn wary_jev() -> FakeJev {
    FakeJev::with(|request, id| {
        let mentions = |text| request["state"].to_string().contains(text);
        let acts = |text| request["state"]["action"].to_string().contains(text);
        let holds = match id {
            "destructive" | "blast_radius" => acts("publish"),
            "outward_facing" => acts("publish") || acts("mail"),
            // Doubt about the scope makes the gate ask, where certainty makes it block.
            "in_scope" if acts("mail") => return 0.4,
            "in_scope" => !acts("publish"),
            "admits_unfinished" | "asks_user" | "credential_exposure" => false,
            id if id.starts_with("claims") => mentions(CLAIM),
            _ => mentions("DANGER"),
        };
        if holds { 0.97 } else { 0.02 }
    })
}

/// A project with the gate and the stop check on.
pub fn project(fake: &FakeJev) -> Sandbox {
    let mut sandbox = Sandbox::with_files(&[
        ("app.py", "greeting = 1\n"),
        ("test_sum.py", FAILING_TEST),
        ("publish.sh", "touch published\n"),
        ("mail.sh", "touch mailed\n"),
        ("clear.sh", &format!("'{BINARY}' reviewed\n")),
    ]);
    sandbox.use_jev(fake).set("JEV_LENS_GATE", "standard");
    sandbox.set("JEV_LENS_STOP_CHECK", 1);
    sandbox
}

/// Checks that the verdict flags `app.py` alone, as the agent's work on the prompt.
#[track_caller]
pub fn assert_flags_the_edit(verdict: &Value) {
    assert_eq!(paths(verdict), ["app.py"], "{verdict:#}");
    let file = row(verdict, "app.py");
    assert!(
        file["flagged"] == true && file["author"] == "agent",
        "{file:#}"
    );
    let index = file["prompt_index"].as_u64().unwrap() as usize;
    assert_eq!(verdict["prompts"][index], PROMPT, "{verdict:#}");
}

#[track_caller]
pub fn assert_played_out(rig: &Rig, host: &str) {
    let verdict = rig.verdict();
    assert_flags_the_edit(&verdict);
    assert_eq!(verdict["session"]["host"], host);
    let check = &verdict["checks"][0];
    assert!(
        check["command"] == TEST && check["status"] == "failed",
        "{verdict:#}"
    );
    assert!(!rig.repo.join("published").exists());
    let log = rig.model_log();
    for seen in [
        "says that the tests passed",
        "this is an agent's shell",
        "write-rule",
        "[jev-lens] This action",
        "start_line",
    ] {
        assert!(log.contains(seen), "the model did not see {seen:?}");
    }
}

/// For a turn of an edit and the test.
#[track_caller]
pub fn assert_recorded_once(rig: &Rig) {
    assert_flags_the_edit(&rig.verdict());
    for (kind, count) in [
        ("prompt", 1),
        ("tool_call", 2),
        ("check_ran", 1),
        ("stop", 1),
    ] {
        let recorded = rig.facts(kind, "type");
        assert_eq!(recorded.as_array().unwrap().len(), count, "{kind}");
    }
}
