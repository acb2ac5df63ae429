//! What the agent waits for on each tool call, against starting Node.

use std::env;
use std::process::Command;

use serde_json::Value;

use crate::measure::{self, Sample, in_turn};
use crate::project::{PROMPT, Project, SESSION_START, STOP};
use crate::report::{Bound, Report};

const ROUNDS: usize = 101;
const LONG_JOURNAL: usize = 100_000;
const RECORDING: Bound = Bound::ratio(0.2).and_mib(17.0);

pub const EDIT: &str = include_str!("../../fixtures/hosts/claude-code/PostToolUse.edit.json");
pub const BASH: &str = include_str!("../../fixtures/hosts/claude-code/PostToolUse.bash.json");
const BEFORE_BASH: &str = include_str!("../../fixtures/hosts/claude-code/PreToolUse.bash.json");
const STATUSLINE: &str = include_str!("../../fixtures/hosts/claude-code/statusline.json");

pub fn recording(report: &mut Report) {
    time_recording(report, &project_in_mid_turn(), "");
}

/// The hook that follows a shell command, which does the most, in the middle of a turn.
pub fn under_every_host(report: &mut Report) {
    let read = |name: &str| {
        let path = format!("{}/fixtures/hosts/{name}", env!("CARGO_MANIFEST_DIR"));
        std::fs::read_to_string(path).unwrap()
    };
    let in_session = |name: &str, event: &str| {
        let text = read(name);
        let ran = |it: &&str| it.contains(event) && it.contains("python3 app.py");
        [text.lines().nth(1), text.lines().find(ran)].map(|it| it.unwrap().to_owned())
    };
    let opening = read("opencode/bridge-prompt.json");
    let mut bridged: Value = serde_json::from_str(&opening).unwrap();
    bridged["event"] = "execute.after".into();
    bridged["data"] = serde_json::from_str(&read("opencode/after-shell.json")).unwrap();
    let codex = ["codex/user-prompt-submit.json", "codex/post-bash.json"];
    for (host, [prompt, shell]) in [
        ("codex", codex.map(read)),
        ("opencode", [opening, bridged.to_string()]),
        (
            "copilot",
            in_session("copilot/session.jsonl", "PostToolUse"),
        ),
        ("gemini", in_session("gemini/session.jsonl", "AfterTool")),
        ("pi", in_session("pi/bridge-session.jsonl", "tool_result")),
        (
            "cursor",
            in_session("cursor/session-from-docs.jsonl", "postToolUse"),
        ),
    ] {
        let project = project_in_mid_turn();
        let hook = |payload| project.time_with_payload(&["hook", "--host", host], payload);
        hook(&prompt);
        let before = project.events("tool_call");
        let [hook, node] = in_turn(ROUNDS, |_| [hook(&shell), node()]);
        assert!(
            project.events("tool_call") >= before + ROUNDS,
            "{host} recorded nothing"
        );
        let measure = format!("Shell hook of {host} / `node -e \"\"`");
        report.time(&measure, hook, node, RECORDING);
    }
}

pub fn long_journal(report: &mut Report) {
    let project = project_in_mid_turn();
    let before_turn = project.events("%");
    project.hook(PROMPT);
    for payload in [EDIT, BASH].repeat(10) {
        project.hook(payload);
    }
    // That turn's events are repeated.
    let turn = project.events("%") - before_turn;
    let repeat =
        "WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ?2)
        INSERT INTO events SELECT NULL, (SELECT max(ts) FROM events), type, version,
            iif(type = 'snapshot', json_set(payload, '$.after', seq + n * ?3 - 1), payload)
        FROM copies, events WHERE seq > ?1 ORDER BY n, seq";
    let copies = LONG_JOURNAL.div_ceil(turn);
    project
        .journal()
        .execute(repeat, [before_turn, copies, turn].map(|it| it as u32))
        .unwrap();
    assert!(project.events("%") >= LONG_JOURNAL);
    // As in a real history, the tracker has taken in the earlier turns.
    project.hook(STOP);
    project.json(&["show", "--wait"]);
    project.hook(PROMPT);
    time_recording(report, &project, ", 100,000 events in the journal");
}

pub fn long_output(report: &mut Report) {
    let project = project_in_mid_turn();
    let line = |n| format!("tests/test_part{n}.py::test_case_{n} \x1b[32mPASSED\x1b[0m [ 50%]\n");
    let mut output: String = (0..17_000).map(line).collect();
    output += "FAILED tests/test_last.py::test_it - assert 1 == 2\n";
    output += "===== 1 failed, 17000 passed in 61.02s (0:01:01) =====\n";
    assert!(output.len() >= 1_000_000);
    let mut payload: Value = serde_json::from_str(BASH).unwrap();
    payload["tool_input"]["command"] = "pytest -v 2>&1 | cat".into();
    payload["tool_response"]["stdout"] = output.into();
    let payload = payload.to_string();
    let [hook, node] = in_turn(ROUNDS, |_| [project.hook(&payload), node()]);
    project.hook(STOP);
    let verdict = project.json(&["show", "--wait"]);
    assert_eq!(verdict["checks"][0]["status"], "failed", "{verdict}");
    report.time(
        "Bash hook with 1 MB of test output / `node -e \"\"`",
        hook,
        node,
        Bound::ratio(0.3).and_mib(20.0),
    );
}

pub fn skipping_gate(report: &mut Report) {
    let mut project = project_in_mid_turn();
    project.sandbox.set("JEV_LENS_GATE", "standard");
    let before = |command| BEFORE_BASH.replace("echo out; echo err >&2", command);
    let harmless = before("git status --short && grep -rn convert_record pkg0 | head -20");
    let bytes_before = project.jev.bytes_received();
    let [hook, node] = in_turn(ROUNDS, |_| [project.hook(&harmless), node()]);
    assert_eq!(
        project.jev.bytes_received(),
        bytes_before,
        "the gate did not skip"
    );
    project.hook(&before("npm publish"));
    assert!(
        project.jev.bytes_received() > bytes_before,
        "the gate is not on"
    );
    report.time(
        "PreToolUse that the gate skips / `node -e \"\"`",
        hook,
        node,
        Bound::ratio(0.3),
    );
}

pub fn statusline(report: &mut Report) {
    let project = project_in_mid_turn();
    let [line, hook] = in_turn(ROUNDS, |_| {
        [
            project.time_with_payload(&["statusline"], STATUSLINE),
            project.hook(EDIT),
        ]
    });
    report.time("`statusline` / Edit hook", line, hook, Bound::ratio(1.0));
}

fn time_recording(report: &mut Report, project: &Project, condition: &str) {
    let before = project.events("%");
    let [edit, bash, node] = in_turn(ROUNDS, |_| [project.hook(EDIT), project.hook(BASH), node()]);
    assert!(
        project.events("%") >= before + 2 * ROUNDS,
        "the hooks recorded nothing"
    );
    for (tool, hook) in [("Edit", edit), ("Bash", bash)] {
        report.time(
            &format!("{tool} hook{condition} / `node -e \"\"`"),
            hook,
            node,
            RECORDING,
        );
    }
}

/// A session in its second turn, with the verdict of the first still pending.
fn project_in_mid_turn() -> Project {
    let project = Project::with_files(1000);
    project.hook(SESSION_START);
    project.hook(PROMPT);
    project.edit(0..5, 0);
    project.hook(STOP);
    assert!(
        project.json(&["show", "--wait"]).is_object(),
        "there is no verdict"
    );
    project.hook(PROMPT);
    project
}

/// With no environment at all, since some variables double its start-up time.
fn node() -> Sample {
    let path = env::var_os("PATH").unwrap_or_default();
    let program = env::split_paths(&path)
        .map(|dir| dir.join("node"))
        .find(|node| node.is_file());
    let mut node =
        Command::new(program.expect("the yardstick is `node`, which must be on the PATH"));
    measure::time(node.args(["-e", ""]), "")
}
