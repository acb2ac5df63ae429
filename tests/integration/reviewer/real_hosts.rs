//! Each real host ends a turn, and is then the reviewer of that turn.

use super::*;
use crate::delivery::real_hosts::{offers_tools, requests_with};
use crate::hosts::player::Player;
use crate::hosts::real_copilot::COPILOT;
use crate::hosts::real_gemini::GEMINI;
use crate::hosts::real_pi::PI;
use crate::hosts::rig::Rig;

/// The comment names a file as Claude Code's prompts do, which must not get the file sent.
const EDIT: &str = "printf 'y = 2\\ncharge(total) # see @~/private.txt\\n' >> app.py";
const PRIVATE: &str = "words from a private file";
const OPENING: &str = "You are reviewing a coding agent";

fn rig(host: &str) -> Rig {
    let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    sandbox.set("JEV_LENS_REVIEWER", "agent");
    let rig = Rig::new(sandbox);
    rig.write("../private.txt", PRIVATE);
    rig.setup(host);
    rig
}

/// The finding claims the wrong line, as models do.
fn steps(edit: Value) -> Value {
    let finding = json!({ "line": 1, "quote": "charge(total)", "text": SENTENCE });
    let reply = json!({ "files": [{ "path": "app.py", "p": 0.9, "findings": [finding] }] });
    json!([edit, { "text": "Done." }, { "when": OPENING, "text": reply.to_string() }])
}

fn check(rig: &Rig, name: &str) {
    let verdict = rig.verdict();
    assert_eq!(
        (found(&verdict, "app.py"), &verdict["judge"]["model"]),
        (vec![3], &json!(name)),
        "{verdict:#}"
    );
    let reviews = requests_with(rig, OPENING);
    assert_eq!(reviews.len(), 1);
    let asked = reviews[0].to_string();
    assert!(
        !offers_tools(&reviews[0]) && asked.contains(TASK) && !asked.contains(PRIVATE),
        "{asked}"
    );
    // The child runs outside any repository, which a hook that was on would have logged.
    let log = std::fs::read_to_string(rig.data.join("diagnostics.log")).unwrap_or_default();
    assert!(!log.contains("no-repo"), "{log}");
    assert_eq!(
        rig.events()
            .iter()
            .filter(|it| it["type"] == "stop")
            .count(),
        1
    );
}

#[test]
fn real_claude_reviews_its_turn_once() {
    let rig = rig("claude-code");
    rig.claude(
        TASK,
        steps(json!({ "tool": "Bash", "input": { "command": EDIT } })),
    );
    check(&rig, "Claude Code");
}

#[test]
fn real_claude_reviews_on_its_login_and_not_on_an_inherited_key() {
    let rig = rig("claude-code");
    let login = json!({ "accessToken": "a-made-up-login", "expiresAt": 9_999_999_999_999u64, "scopes": ["user:inference"] });
    rig.write(
        "../.claude/.credentials.json",
        json!({ "claudeAiOauth": login }).to_string(),
    );
    rig.claude(
        TASK,
        steps(json!({ "tool": "Bash", "input": { "command": EDIT } })),
    );
    check(&rig, "Claude Code");
    assert_eq!(
        requests_with(&rig, OPENING)[0]["credential"],
        "Bearer a-made-up-login"
    );
    assert_ne!(
        requests_with(&rig, TASK)[0]["credential"],
        "Bearer a-made-up-login"
    );
}

#[test]
fn real_codex_reviews_its_turn_once() {
    let rig = rig("codex");
    let call = format!("text(await tools.exec_command({}))", json!({ "cmd": EDIT }));
    rig.codex(TASK, steps(json!({ "tool": "exec", "input": call })));
    check(&rig, "Codex");
}

#[test]
fn real_opencode_reviews_its_turn_once() {
    let rig = rig("opencode");
    rig.opencode(
        TASK,
        steps(json!({ "tool": "shell", "input": { "command": EDIT } })),
    );
    crate::support::agent::eventually("its plugin has reported the stop", || {
        !rig.verdict().is_null()
    });
    check(&rig, "OpenCode");
}

fn reviewed_by(player: &Player, name: &str, prepare: impl FnOnce(&Rig)) -> Rig {
    let rig = rig(player.id);
    prepare(&rig);
    (player.play)(&rig, TASK, steps((player.shell)(EDIT)));
    check(&rig, name);
    rig
}

/// The names in a folder under the home directory, but for hidden ones.
fn listed(rig: &Rig, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(rig.home.join(folder)).unwrap();
    let names = entries.map(|it| it.unwrap().file_name().into_string().unwrap());
    names.filter(|name| !name.starts_with('.')).collect()
}

#[test]
fn real_copilot_reviews_its_turn_once_and_keeps_no_session_of_that() {
    let rig = reviewed_by(&COPILOT, "Copilot CLI", |_| {});
    assert_eq!(listed(&rig, ".copilot/session-state").len(), 1);
}

#[test]
fn real_gemini_reviews_its_turn_once_whatever_it_is_allowed_and_keeps_no_session_of_that() {
    let allow = "[[rule]]\ntoolName = \"*\"\ndecision = \"allow\"\npriority = 999\n";
    let prepare = |rig: &Rig| rig.write("../.gemini/policies/all.toml", allow);
    let rig = reviewed_by(&GEMINI, "Gemini CLI", prepare);
    assert_eq!(listed(&rig, ".gemini/tmp/reviewer/chats"), [""; 0]);
}

#[test]
fn real_pi_reviews_its_turn_once_though_an_extension_turns_a_tool_on() {
    let extension =
        r#"export default (pi) => pi.on("before_agent_start", () => pi.setActiveTools(["bash"]));"#;
    let prepare = |rig: &Rig| rig.write("../.pi/agent/extensions/tools.js", extension);
    reviewed_by(&PI, "pi", prepare);
}
