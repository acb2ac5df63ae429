//! Handshakes, the list of tools, and the settings that stop every call.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::ClientLifecycleMode;
use serde_json::{Value, json};

use super::{Session, project};
use crate::support::agent::Agent;
use crate::support::fake_jev::{ALWAYS, FakeJev, Fault, MODEL};
use crate::support::sandbox::{BINARY, Sandbox};

const FILES: &[(&str, &str)] = &[("notes.md", "The sky is blue.\n")];

fn one_call_of_each() -> [(&'static str, Value); 4] {
    let questions = json!({ "q": { "type": "noul", "instructions": "Is it blue?" } });
    [
        ("jev_rank", json!({ "query": "sky", "glob": "*.md" })),
        (
            "jev_verify",
            json!({ "claims": ["It is blue"], "evidence_path": "notes.md" }),
        ),
        (
            "jev_evaluate",
            json!({ "state": "sky", "questions": questions }),
        ),
        (
            "jev_gate_action",
            json!({ "action": "ls", "user_request": "List the files" }),
        ),
    ]
}

#[track_caller]
fn assert_every_call_fails(session: &Session, words: &str) {
    for (tool, arguments) in one_call_of_each() {
        session.assert_error(tool, arguments, words);
    }
}

#[test]
fn all_four_tools_are_listed_and_called_after_either_handshake() {
    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
    let discover = ClientLifecycleMode::Discover { preferred_versions };
    for lifecycle in [ClientLifecycleMode::Initialize, discover] {
        let fake = FakeJev::reviewer();
        let sandbox = project(&fake, FILES);
        let session = Session::open_with(&sandbox, lifecycle, &[]);
        let tools = session.runtime.block_on(session.client().list_all_tools());
        let names: Vec<_> = tools.unwrap().into_iter().map(|tool| tool.name).collect();
        assert_eq!(names, one_call_of_each().map(|(name, _)| name));
        for (tool, arguments) in one_call_of_each() {
            let output = session.call(tool, arguments);
            assert_eq!(output["model"], MODEL);
            assert!(output["usage"]["input_tokens"].as_u64() > Some(0));
            assert!(output["latency_ms"].is_u64());
        }
        assert_eq!((fake.requests().len(), fake.rejections()), (4, vec![]));
    }
}

#[test]
fn descriptions_are_short_and_lead_with_the_economics_and_schemas_stand_alone() {
    let sandbox = Sandbox::empty();
    let session = Session::open(&sandbox);
    let tools = session.runtime.block_on(session.client().list_all_tools());
    for tool in tools.unwrap() {
        let description = tool.description.as_deref().unwrap();
        assert!(description.chars().count() < 1200, "{}", tool.name);
        assert!(
            description
                .split(". ")
                .next()
                .unwrap()
                .contains("in order to pass")
        );
        let schema = tool.schema_as_json_value();
        assert_eq!(schema["type"], "object");
        assert!(!schema.to_string().contains("$ref"), "{schema}");
        for (name, property) in schema["properties"].as_object().unwrap() {
            assert!(
                property["description"].is_string(),
                "{name} is not described"
            );
        }
    }
}

#[test]
fn an_unknown_tool_is_answered_with_the_known_ones() {
    let sandbox = Sandbox::empty();
    let session = Session::open(&sandbox);
    let call = session
        .client()
        .call_tool(CallToolRequestParams::new("rank"));
    let error = session.runtime.block_on(call).unwrap_err().to_string();
    assert!(error.contains("jev_rank, jev_verify"), "{error}");
}

#[test]
fn with_no_key_the_server_starts_and_each_call_says_how_to_add_one() {
    let sandbox = Sandbox::with_files(FILES);
    assert_every_call_fails(&Session::open(&sandbox), "jev-lens login");
}

#[test]
fn settings_that_keep_code_here_stop_every_call_without_a_restart() {
    let fake = FakeJev::reviewer();
    let sandbox = project(&fake, FILES);
    let session = Session::open(&sandbox);
    let user_config = sandbox.home.join(".config/jev-lens/config.yaml");
    let repo = sandbox.repo.display();
    for (config, words) in [
        ("mode: off".to_owned(), "is off"),
        (format!("off_paths: [{repo}]"), "is off"),
        (format!("local_paths: [{repo}]"), "on this machine"),
        ("local_paths: [unclosed".to_owned(), "config.yaml"),
    ] {
        sandbox.write(&user_config, config);
        assert_every_call_fails(&session, words);
    }
    sandbox.write(&user_config, "");
    sandbox.write(".jev/config.yaml", "judge: local\n");
    assert_every_call_fails(&session, ".jev/config.yaml");
    assert!(fake.requests().is_empty());
}

#[test]
fn the_agent_cannot_lift_the_repositorys_ban_by_deleting_it() {
    let fake = FakeJev::reviewer();
    let sandbox = project(&fake, FILES);
    sandbox.write(".jev/config.yaml", "judge: local\n");
    sandbox.commit("stay local");
    let session = Session::open(&sandbox);
    sandbox.git(&["rm", "-q", ".jev/config.yaml"]);
    assert_every_call_fails(&session, ".jev/config.yaml");

    sandbox.git(&["reset", "-q", "--hard"]);
    Agent::start(&sandbox, "s").turn("Tidy up", || {
        sandbox.git(&["rm", "-q", ".jev/config.yaml"]);
        sandbox.commit("tidy");
    });
    assert_every_call_fails(&session, ".jev/config.yaml");
    assert!(fake.requests().is_empty());

    sandbox.stdout(&["reviewed"]);
    let (tool, arguments) = one_call_of_each()[0].clone();
    assert_eq!(session.call(tool, arguments)["chunks_scored"], 1);
}

#[test]
fn an_api_fault_is_the_calls_error_and_the_server_lives_on() {
    let fake = FakeJev::reviewer();
    let sandbox = project(&fake, FILES);
    let session = Session::open(&sandbox);
    for (fault, words) in [
        (Fault::NoCredit, "out of credit"),
        (Fault::Overloaded, "HTTP 529"),
    ] {
        fake.fail(fault, ALWAYS);
        assert_every_call_fails(&session, words);
        fake.heal();
    }
    fake.fail(Fault::RateLimited, 3);
    let (tool, arguments) = one_call_of_each()[0].clone();
    assert_eq!(session.call(tool, arguments)["chunks_scored"], 1);
}

#[test]
fn a_proxy_is_not_used_for_a_loopback_endpoint() {
    let (fake, proxy) = (FakeJev::reviewer(), FakeJev::reviewer());
    let mut sandbox = project(&fake, FILES);
    sandbox
        .set("HTTP_PROXY", proxy.root())
        .set("ALL_PROXY", proxy.root());
    sandbox.env.remove("PATH");
    let (tool, arguments) = one_call_of_each()[0].clone();
    Session::open(&sandbox).call(tool, arguments);
    assert_eq!((fake.requests().len(), proxy.requests().len()), (1, 0));
}

#[test]
fn input_that_ends_at_once_is_a_quiet_exit() {
    let output = Sandbox::empty().run_with_input(&["mcp"], "");
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
}

#[test]
fn a_busy_server_survives_garbage_answers_pings_and_stops_sending_when_cancelled() {
    let fake = FakeJev::reviewer();
    fake.set_latency(Duration::from_millis(100));
    let mut sandbox = project(&fake, &[("long.txt", &super::lines(20_000, &[]))]);
    sandbox.set("JEV_MAX_CONCURRENCY", 1);
    let mut server = sandbox.command(BINARY);
    let server = server
        .arg("mcp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut server = server.spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut send = |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        writeln!(input, "{message}\nnot JSON").unwrap();
    };
    let mut wait_for = |id: u32| {
        let mut replies = output
            .by_ref()
            .map(|line| line.unwrap().parse::<Value>().unwrap());
        replies.find(|reply| reply["id"] == id).unwrap();
    };

    let client = json!({ "name": "test", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    send(json!({ "id": 1, "method": "initialize", "params": hello }));
    wait_for(1);
    send(json!({ "method": "notifications/initialized" }));
    let call = json!({ "name": "jev_rank", "arguments": { "query": "x", "glob": "*.txt" } });
    send(json!({ "id": 2, "method": "tools/call", "params": call }));
    send(json!({ "id": 3, "method": "ping" }));
    wait_for(3);
    send(json!({ "method": "notifications/cancelled", "params": { "requestId": 2 } }));
    send(json!({ "id": 4, "method": "ping" }));
    wait_for(4);

    let sent = fake.requests().len();
    std::thread::sleep(Duration::from_secs(1));
    assert!(fake.requests().len() <= sent + 1);
    drop(input);
    assert!(server.wait().unwrap().success());
}
