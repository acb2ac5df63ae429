//! The real Claude Code, after `setup`.

use serde_json::{Value, json};

use super::doctor_codes;
use super::rig::Rig;
use super::scenario::{PROMPT, assert_flags_the_edit};
use crate::support::agent::{eventually, paths, row};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::{BINARY, Sandbox};

fn rig_with(fake: &FakeJev) -> Rig {
    let mut sandbox = Sandbox::with_files(&[("README.md", "# App\n")]);
    sandbox.use_jev(fake);
    Rig::new(sandbox)
}

fn write(name: &str, content: &str) -> Value {
    let input = json!({"file_path": format!("{{{{repo}}}}/{name}"), "content": content});
    json!({"tool": "Write", "input": input})
}

#[test]
fn the_plugin_passes_strict_validation_in_the_checkout_and_as_installed() {
    let rig = Rig::new(Sandbox::empty());
    rig.setup("claude-code");
    let installed = rig.home.join(".claude/jev-lens-plugin");
    for marketplace in [env!("CARGO_MANIFEST_DIR"), installed.to_str().unwrap()] {
        for folder in ["", "/integrations/claude-code"] {
            let path = format!("{marketplace}{folder}");
            let report = rig.exec("claude", &["plugin", "validate", "--strict", &path]);
            assert!(report.contains("Validation passed"), "{report}");
        }
    }
}

#[test]
fn a_turn_ends_in_a_verdict_that_names_the_file_and_the_prompt() {
    let fake = FakeJev::reviewer();
    let rig = rig_with(&fake);
    rig.setup("claude-code");
    let clear = json!({"tool": "Bash", "input": {"command": format!("'{BINARY}' reviewed")}});
    rig.claude(
        PROMPT,
        json!([write("app.py", "DANGER = 1\n"), clear, {"text": "Done."}]),
    );

    let verdict = rig.verdict();
    assert_eq!(verdict, rig.projection("verdict.json"));
    assert_eq!(verdict["judge"]["backend"], "jev");
    assert_flags_the_edit(&verdict);
    assert_eq!(fake.rejections(), [""; 0]);
    let log = rig.model_log();
    for seen in [
        "this is an agent's shell",
        "mcp__plugin_jev-lens_jev__",
        "jev-lens:write-rule",
    ] {
        assert!(log.contains(seen), "{seen}");
    }
    assert!(
        !log.contains("jev-lens:reviewed"),
        "the model is offered no command"
    );
    assert_eq!(doctor_codes(&rig, "claude-code"), "INSTALLED HOOK_SEEN");
}

#[test]
fn a_project_installation_works_and_uninstall_leaves_no_trace_of_it() {
    let rig = rig_with(&FakeJev::reviewer());
    let flags = ["--host", "claude-code", "--project", "--yes"];
    rig.exec(BINARY, &[&["setup"], &flags[..]].concat());
    rig.claude(
        PROMPT,
        json!([write("app.py", "x = 1\n"), {"text": "Done."}]),
    );
    assert_eq!(paths(&rig.verdict()), ["app.py"]);
    let marketplaces = || rig.exec("claude", &["plugin", "marketplace", "list"]);
    assert!(marketplaces().contains("jev-lens"));

    rig.exec(BINARY, &[&["uninstall"], &flags[..]].concat());
    assert!(!rig.repo.join(".claude").exists());
    assert!(!marketplaces().contains("jev-lens"));
}

#[test]
fn the_person_sees_the_notice_and_both_commands_and_the_model_sees_none() {
    let fake = FakeJev::reviewer();
    let rig = rig_with(&fake);
    rig.setup("claude-code");
    rig.script(json!([write("app.py", "DANGER = 1\n"), {"text": "Done."}, {"text": "Goodbye."}]));
    rig.open_terminal(&["claude", "--permission-mode", "acceptEdits"]);
    rig.wait_for_screen("accept edits on");
    rig.submit(PROMPT);
    rig.wait_for_screen("jev-lens: ");
    let verdict = rig.verdict();
    assert_eq!(row(&verdict, "app.py")["flagged"], true);

    rig.submit("/jev-lens:verdict");
    rig.wait_for_screen("/jev-lens:reviewed");
    rig.submit("/jev-lens:reviewed app.py");
    eventually("the review is recorded", || rig.verdict().is_null());
    rig.submit("That is all, thank you");
    rig.wait_for_screen("Goodbye.");

    let log = rig.model_log();
    assert!(log.contains("That is all, thank you"));
    let headline = verdict["headline"].as_str().unwrap();
    for hidden in [
        headline,
        "jev-lens: ",
        "jev-lens:verdict",
        "jev-lens:reviewed",
    ] {
        assert!(!log.contains(hidden), "the model saw {hidden:?}");
    }
}

#[test]
fn a_monitor_is_gated_and_is_an_agents_shell_even_under_an_ide() {
    let mut sandbox = Sandbox::with_files(&[("app.py", "x = 1\n")]);
    sandbox
        .set("CLAUDECODE", 1)
        .set("JEV_LENS_GATE", "standard");
    sandbox.write("../clear.sh", format!("'{BINARY}' reviewed 2>>../said\n"));
    let rig = Rig::new(sandbox);
    rig.setup("claude-code");
    let run = |tool, command| {
        let input = json!({"command": command, "description": "Run it"});
        json!({"tool": tool, "input": input})
    };
    let mut monitors = ["git reset --hard", "sh ../clear.sh"].map(|it| run("Monitor", it));
    for monitor in &mut monitors {
        monitor["input"]["timeout_ms"] = 60_000.into();
    }
    let [reset, clear] = monitors;
    let wait = "sh ../clear.sh; until [ $(wc -l <../said) = 2 ]; do sleep 0.1; done";
    let edit = write("new.py", "n = 1\n");
    rig.write("app.py", "x = 2\n");
    rig.script(json!([edit, reset, clear, run("Bash", wait), {"text": "Done."}]));
    let mode = "--permission-mode=acceptEdits";
    rig.exec(
        "claude",
        &["-p", PROMPT, mode, "--allowedTools=Bash,Monitor"],
    );

    assert_eq!(rig.read("app.py"), "x = 2\n");
    assert!(rig.model_log().contains("throws away uncommitted work"));
    let said = rig.read("../said");
    assert_eq!(said.matches("an agent's shell").count(), 2, "{said}");
    assert_eq!(paths(&rig.verdict()), ["new.py"]);
    rig.exec(BINARY, &["reviewed"]);
    assert!(rig.verdict().is_null());
}

#[test]
fn a_broken_config_is_on_the_screen_and_never_reaches_the_model() {
    let rig = Rig::new(Sandbox::with_files(&[("README.md", "# App\n")]));
    rig.setup("claude-code");
    rig.write("../.config/jev-lens/config.yaml", "ignore: [*.gen.ts]\n");
    rig.script(json!([{"text": "Done."}, {"text": "Goodbye."}]));
    rig.open_terminal(&["claude", "--permission-mode", "acceptEdits"]);
    rig.wait_for_screen("accept edits on");
    rig.submit(PROMPT);
    rig.wait_for_screen("Done.");
    rig.submit("That is all, thank you");
    let screen = rig.wait_for_screen("Goodbye.");
    assert_eq!(screen.matches("must be YAML").count(), 1, "{screen}");
    assert!(!rig.model_log().contains("must be YAML"));
}
