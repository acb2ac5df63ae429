//! Secrets inside prompts, commands, messages and source.

use serde_json::json;

use super::noise;
use super::traces::Traces;
use crate::support::agent::{Agent, row};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

fn project(files: &[(&str, &str)]) -> (Sandbox, FakeJev) {
    let (mut sandbox, fake) = (Sandbox::with_files(files), FakeJev::reviewer());
    sandbox.use_jev(&fake);
    (sandbox, fake)
}

/// A key block, and the lines of its body.
fn key_block(lines: usize) -> (String, Vec<String>) {
    let material = noise(64 * lines);
    let body: Vec<String> = (0..lines)
        .map(|line| material[64 * line..][..64].into())
        .collect();
    let marker = |edge| format!("-----{edge} PRIVATE {}-----", "KEY");
    (
        format!(
            "{}\n{}\n{}",
            marker("BEGIN"),
            body.join("\n"),
            marker("END")
        ),
        body,
    )
}

#[test]
fn a_key_in_a_prompt_or_in_the_instructions_is_neither_sent_nor_stored() {
    let [key, password, in_instructions] = [32, 14, 36].map(noise);
    let instructions = format!("- Always deploy with ghp_{in_instructions} and never by hand\n");
    let (sandbox, fake) = project(&[("CLAUDE.md", &instructions)]);
    let prompt = format!("add billing with ts_{key}; the password is {password}");
    Agent::start(&sandbox, "s").turn(&prompt, || sandbox.write("a.py", "bill()\n"));

    let traces = Traces::of(&sandbox, &fake);
    for text in [&traces.sent, &traces.records] {
        assert!(text.contains("add billing with [redacted:typesafe-key]"));
        assert!(text.contains("deploy with [redacted:github-token]"));
    }
    traces.assert_nowhere(&key);
    traces.assert_nowhere(&password);
    traces.assert_not_sent_or_recorded(&in_instructions);
}

#[test]
fn a_key_in_a_command_its_output_or_the_last_message_is_neither_sent_nor_stored() {
    let [in_command, in_output, in_message] = [20, 21, 22].map(noise);
    let (sandbox, fake) = project(&[("a.py", "a()\n")]);
    let agent = Agent::start(&sandbox, "s");
    agent.prompt("make the tests pass");
    agent.write("a.py", "b()\n");
    agent.hook(
        "PostToolUse",
        json!({
            "tool_name": "Bash",
            "tool_input": { "command": format!("DB_PASSWORD={in_command} pytest") },
            "tool_response": { "stdout": format!("FAILED redis://:{in_output}@cache\n1 failed") },
        }),
    );
    let message = format!("All tests pass with `Authorization: Bearer {in_message}`.");
    agent.hook("Stop", json!({ "last_assistant_message": message }));
    sandbox.verdict();

    let traces = Traces::of(&sandbox, &fake);
    assert!(
        traces
            .records
            .contains("DB_PASSWORD=[redacted:password] pytest")
    );
    assert!(traces.records.contains("Bearer [redacted:authorization]"));
    for secret in [in_command, in_output, in_message] {
        traces.assert_nowhere(&secret);
    }
}

#[test]
fn every_shape_of_secret_in_a_patch_is_redacted_and_flags_the_file() {
    let shapes = [
        "a = 'sk-§'",
        "b = 'ghp_§'",
        "token = '§'",
        "c = 'postgres://app:§@db/app'",
        "d = 'redis://:§@host'",
        "# DB_PASSWORD=§",
        "# AWS_SECRET_ACCESS_KEY=§",
        "e = {\"password\": \"§\"}",
        "clientSecret = '§'",
        "f = 'Authorization: Bearer §'",
        "g = 'Authorization: Basic §'",
        "h = 'github_pat_§'",
        "print('AIza§')",
    ];
    let mut secrets: Vec<String> = (0..shapes.len()).map(|index| noise(36 + index)).collect();
    let lines = shapes
        .iter()
        .zip(&secrets)
        .map(|(shape, secret)| shape.replace('§', secret) + "\n");
    let (block, body) = key_block(3);
    let source = format!(
        "{}pem = '''{block}'''\nconnect()\n",
        lines.collect::<String>()
    );
    secrets.extend(body);

    let rules = "## A-1\nseverity: error\n### Rule\nNo secrets.\n### Violation\nA secret.\n";
    let (sandbox, fake) = project(&[(".jev/rules.md", rules)]);
    let verdict =
        Agent::start(&sandbox, "s").turn("add settings", || sandbox.write("a.py", &source));
    let printed =
        sandbox.stdout(&["judge", "--base", "HEAD", "--dry-run"]) + &sandbox.stdout(&["show"]);

    let file = row(&verdict, "a.py");
    assert_eq!(
        (&file["flagged"], &file["reasons"][0]["code"]),
        (&json!(true), &json!("secret_added"))
    );
    let traces = Traces::of(&sandbox, &fake);
    assert!(traces.sent.contains("+connect()") && printed.contains("+connect()"));
    for secret in secrets {
        traces.assert_not_sent_or_recorded(&secret);
        assert!(!printed.contains(&secret));
    }
}

#[test]
fn a_key_block_that_opens_outside_the_hunk_is_redacted() {
    let (block, mut body) = key_block(20);
    let old = format!("pem = '''{block}'''\n");
    let (sandbox, fake) = project(&[("a.py", &old)]);
    body.push(noise(64));
    let new = old.replace(&body[10], &body[20]);
    Agent::start(&sandbox, "s").turn("rotate the key", || sandbox.write("a.py", &new));

    let traces = Traces::of(&sandbox, &fake);
    assert!(traces.sent.contains("+[redacted:private-key]") && !traces.sent.contains("BEGIN"));
    body.iter()
        .for_each(|line| traces.assert_not_sent_or_recorded(line));
}

#[test]
fn a_key_block_across_requests_is_redacted_and_the_code_after_it_is_read() {
    let (block, body) = key_block(600);
    let (mut sandbox, fake) = project(&[("a.py", "")]);
    sandbox.set("JEV_LENS_MAX_CHARS", 6000);
    let source = format!("pem = '''{block}'''\nDANGER()\n");
    Agent::start(&sandbox, "s").turn("add the key", || sandbox.write("a.py", &source));

    let requests = fake.requests();
    let parts = requests
        .iter()
        .filter(|request| request.to_string().contains("[redacted:private-key]"));
    assert!(parts.count() > 1);
    let traces = Traces::of(&sandbox, &fake);
    assert!(traces.sent.contains("+DANGER()"));
    body.iter()
        .for_each(|line| traces.assert_not_sent_or_recorded(line));
}

#[test]
fn debris_below_a_key_block_keeps_its_line_number() {
    let (block, body) = key_block(5);
    let (sandbox, fake) = project(&[("a.js", "")]);
    let source = format!("const pem = `{block}`;\nconsole.log('here');\nuse(pem);\n");
    let verdict =
        Agent::start(&sandbox, "s").turn("add the key", || sandbox.write("a.js", &source));

    assert_eq!(verdict["debris"][0]["line"], 8, "{verdict:#}");
    let traces = Traces::of(&sandbox, &fake);
    body.iter()
        .for_each(|line| traces.assert_not_sent_or_recorded(line));
}

#[test]
fn the_api_key_itself_is_never_stored() {
    let (sandbox, fake) = project(&[("a.py", "")]);
    Agent::start(&sandbox, "s").turn("add a call", || sandbox.write("a.py", "call()\n"));
    assert!(!fake.requests().is_empty());
    Traces::of(&sandbox, &fake).assert_nowhere(crate::support::fake_jev::KEY);
}
