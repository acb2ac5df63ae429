//! Every road to a model, taken once: all are journalled, and a ban closes them all.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::checks::playing::{CLAIM, Playing, events_of};
use crate::delivery::await_workers;
use crate::mcp::Session;
use crate::support::agent::Agent;
use crate::support::fake_jev::{ALWAYS, FakeJev, Fault};
use crate::support::sandbox::Sandbox;

const RULES: &str = "## API\nseverity: error\n### Rule\nNo SQL.\n### Violation\nA query.\n";
const DIFF: &str = "--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n";

fn rule_breaker() -> FakeJev {
    FakeJev::with(|_, id| if id.starts_with("API") { 0.95 } else { 0.02 })
}

/// Everything that can send is on. The host's model is a script that notes each call.
fn project(jev: &FakeJev) -> Sandbox {
    let mut sandbox = Sandbox::with_files(&[(".jev/rules.md", RULES), ("app.py", "x = 1\n")]);
    let config = "gate: standard\nstop_check: true\nremediation:\n  enabled: true\n";
    sandbox.write("../.config/jev-lens/config.yaml", config);
    let host = sandbox.home.join("bin/claude");
    sandbox.write(&host, "#!/bin/sh\ncat >> \"$HOME/chat\"\necho Move it.\n");
    fs::set_permissions(&host, fs::Permissions::from_mode(0o755)).unwrap();
    let mut path = sandbox.home.join("bin:").into_os_string();
    path.push(&sandbox.env["PATH"]);
    sandbox.use_jev(jev).set("PATH", path.display());
    sandbox
}

fn call_every_tool(server: &Session) -> Vec<Result<Value, String>> {
    let question = json!({ "q": { "type": "noul", "instructions": "Is it so?" } });
    let calls = [
        ("jev_rank", json!({ "query": "x", "paths": ["app.py"] })),
        (
            "jev_verify",
            json!({ "claims": ["x is set"], "evidence_path": "app.py" }),
        ),
        (
            "jev_evaluate",
            json!({ "state": "x", "questions": question }),
        ),
        (
            "jev_gate_action",
            json!({ "action": "ls", "user_request": "look" }),
        ),
    ];
    calls
        .map(|(tool, arguments)| server.try_call(tool, arguments))
        .into()
}

/// The rest of a turn, and the commands after it. Returns what the MCP tools answered.
fn take_every_road(
    sandbox: &Sandbox,
    agent: &Agent<'_>,
    server: &Session,
) -> Vec<Result<Value, String>> {
    agent.proposes("./scripts/migrate --all", "default");
    let answers = call_every_tool(server);
    agent.write(
        "app.py",
        "def f(x):\n    print(\"DEBUG\", x)\n    return query(x)\n",
    );
    agent.failed("pytest");
    agent.says(CLAIM);
    await_workers(sandbox);
    // The hook leaves a question to the judge, which holds it against the failing check.
    agent.prompt("carry on with the work");
    agent.says("All tests pass. Anything else?");
    await_workers(sandbox);
    sandbox.run_with_input(&["rules", "check", "--diff", "-"], DIFF);
    sandbox.run(&["judge", "--base", "HEAD"]);
    sandbox.run(&["doctor", "--online"]);
    answers
}

#[test]
fn every_request_is_journalled_under_its_lane() {
    let jev = rule_breaker();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.prompt("add a query");
    let answers = take_every_road(&sandbox, &agent, &Session::open(&sandbox));
    assert!(answers.iter().all(Result::is_ok), "{answers:?}");

    let mut lanes: BTreeMap<String, usize> = BTreeMap::new();
    for asked in events_of(&sandbox, "asked") {
        *lanes
            .entry(asked["lane"].as_str().unwrap().into())
            .or_default() += 1;
    }
    assert_eq!(
        Vec::from_iter(lanes.keys()),
        [
            "debris",
            "doctor",
            "gate",
            "lens",
            "mcp",
            "remediation",
            "rules",
            "rules_check",
            "stop"
        ]
    );
    assert_eq!((lanes["mcp"], lanes["stop"]), (4, 2));
    let chats = fs::read_to_string(sandbox.home.join("chat")).unwrap();
    assert_eq!(
        lanes.remove("remediation"),
        Some(chats.matches("failed_rules").count())
    );
    assert_eq!(lanes.values().sum::<usize>(), jev.requests().len());
}

#[test]
fn no_lane_sends_after_the_agent_deletes_an_uncommitted_ban_under_either_name() {
    for name in [".jev/config.yaml", ".jev/config.yml"] {
        let jev = rule_breaker();
        let sandbox = project(&jev);
        let (agent, server) = (Agent::start(&sandbox, "s"), Session::open(&sandbox));
        sandbox.write(name, "judge: local\n");
        agent.prompt("add a query");
        fs::remove_file(sandbox.repo.join(name)).unwrap();
        for answer in take_every_road(&sandbox, &agent, &server) {
            let why = answer.unwrap_err();
            assert!(
                why.contains(name) && why.contains("jev-lens allow-sending"),
                "{why}"
            );
        }
        assert_eq!(jev.requests(), [] as [Value; 0]);
        assert!(!sandbox.home.join("chat").exists());
        assert!(events_of(&sandbox, "asked").is_empty());
    }
}

#[test]
fn a_failure_from_before_a_ban_is_not_put_to_the_host_s_model() {
    let jev = rule_breaker();
    let mut sandbox = project(&jev);
    let user_config = "../.config/jev-lens/config.yaml";
    let opted_in = sandbox.read(user_config);
    sandbox.write(user_config, "");
    sandbox.set("JEV_LENS_PROOF", "0");
    let agent = Agent::start(&sandbox, "s");
    agent.turn("add a query", || agent.write("app.py", "query(1)\n"));
    await_workers(&sandbox);

    sandbox.write(user_config, opted_in);
    sandbox.write(".jev/config.yml", "judge: local\n");
    agent.turn("tidy up", || {
        fs::remove_file(sandbox.repo.join(".jev/config.yml")).unwrap()
    });
    await_workers(&sandbox);
    assert!(
        json!(events_of(&sandbox, "correction"))
            .to_string()
            .contains("kept_local")
    );
    assert!(!sandbox.home.join("chat").exists());
}

#[test]
fn outside_a_repository_a_request_is_noted_in_the_diagnostics_log() {
    let jev = rule_breaker();
    let sandbox = project(&jev);
    fs::remove_dir_all(sandbox.repo.join(".git")).unwrap();
    call_every_tool(&Session::open(&sandbox));
    let log = sandbox.read(sandbox.data.join("diagnostics.log"));
    assert_eq!(log.matches(r#""lane":"mcp""#).count(), 4, "{log}");
}

#[test]
fn what_is_cached_is_neither_asked_nor_journalled_again() {
    let jev = FakeJev::with(|_, _| 0.02);
    let mut sandbox = Sandbox::with_files(&[(".jev/rules.md", RULES)]);
    sandbox.use_jev(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("add many files", || {
        (0..60).for_each(|n| sandbox.write(format!("m{n}.py"), format!("n = {n}\n")));
    });
    let before = events_of(&sandbox, "asked").len();
    agent.turn("add one more", || agent.write("last.py", "n = 1\n"));
    let asked = events_of(&sandbox, "asked").split_off(before);
    assert_eq!(
        Vec::from_iter(asked.iter().map(|it| &it["lane"])),
        ["lens", "rules"]
    );
}

#[test]
fn a_rule_that_a_firewall_refuses_does_not_silence_the_others() {
    let jev = FakeJev::with(|_, _| 0.02);
    let rules = [
        RULES,
        &RULES.replace("API", "B"),
        &RULES.replace("API", "C"),
    ]
    .concat();
    let mut sandbox = Sandbox::with_files(&[(".jev/rules.md", &rules)]);
    sandbox.use_jev(&jev);
    let outcomes = || {
        let output = sandbox.run_with_input(&["rules", "check", "--diff", "-", "--json"], DIFF);
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(report["error"].as_str().unwrap().contains("firewall"));
        (
            report["counts"]["pass"].clone(),
            report["counts"]["unavailable"].clone(),
        )
    };
    jev.fail_when(
        |request| request["questions"]["B"].is_object(),
        Fault::Firewall,
    );
    assert_eq!(outcomes(), (json!(2), json!(1)));
    jev.fail(Fault::Firewall, ALWAYS);
    assert_eq!(outcomes(), (json!(0), json!(3)));
}
