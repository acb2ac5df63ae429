//! An installation that release 0.1.0 made, after the binary has been replaced.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use super::rig::Rig;
use super::scenario::PROMPT;
use super::setup::{assert_unchanged, tree};
use super::{doctor_codes, without_hosts};
use crate::support::agent::paths;
use crate::support::sandbox::{BINARY, Sandbox, stdout_of};

const PLUGIN: &str = ".claude/jev-lens-plugin/integrations/claude-code";

/// Writes the files under `folder` that its `setup` left in an empty home, less the Markdown.
pub fn install_as_released(sandbox: &Sandbox, folder: &str) {
    let binary = Path::new(BINARY).canonicalize().unwrap();
    let files = include_str!("../../../fixtures/hosts/installed-by-0.1.0.json")
        .replace("{{home}}", sandbox.home.to_str().unwrap())
        .replace("{{binary}}", binary.to_str().unwrap());
    let files: BTreeMap<String, String> = serde_json::from_str(&files).unwrap();
    for (path, text) in files.iter().filter(|(path, _)| path.starts_with(folder)) {
        let mut path = sandbox.home.join(path);
        if path.parent().unwrap().ends_with("installs") {
            // A receipt is named for the directory that it is about.
            let receipt: Value = serde_json::from_str(text).unwrap();
            let name = jev_lens::text::digest(receipt["config_dir"].as_str().unwrap(), 16);
            path.set_file_name(name + ".json");
        }
        sandbox.write(path, text);
    }
}

#[test]
fn the_bare_command_is_a_hook_only_when_our_plugin_runs_it() {
    let mut sandbox = without_hosts();
    install_as_released(&sandbox, ".claude");
    sandbox.write("app.py", "x = 2\n");
    let plugin = sandbox.home.join(PLUGIN);
    sandbox.set("CLAUDE_PLUGIN_ROOT", plugin.display());
    let output = sandbox.run_with_input(&[], "{}");
    assert!(output.stderr.is_empty() && stdout_of(output).is_empty());

    // Another plugin's script, with a pipe that stays open and holds the script's own input.
    fs::write(plugin.join(".claude-plugin/plugin.json"), r#"{"name":"x"}"#).unwrap();
    let mut script = sandbox.command("/bin/sh");
    script.args(["-c", r#""$0"; read -r line; echo "$line""#, BINARY]);
    let script = script.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut script = script.spawn().unwrap();
    let mut pipe = script.stdin.take().unwrap();
    pipe.write_all(b"{\"mine\": 1}\n").unwrap();
    let said = stdout_of(script.wait_with_output().unwrap());
    assert!(said.contains("app.py"), "{said}");
    assert!(said.ends_with("{\"mine\": 1}\n"), "{said}");
    assert_eq!(paths(&sandbox.verdict()), ["app.py"]);
}

#[test]
fn setup_upgrades_it_without_touching_what_codex_trusts_and_uninstall_removes_it_all() {
    for upgrades in [false, true] {
        let sandbox = without_hosts();
        sandbox.write("../.local/state/other", "");
        let before = tree(&sandbox.home);
        install_as_released(&sandbox, "");
        assert_eq!(
            doctor_codes(&sandbox, "claude-code"),
            "OUTDATED NO_HOOK_SEEN"
        );
        if upgrades {
            let codex =
                || ["hooks.json", "config.toml"].map(|it| sandbox.read(format!("../.codex/{it}")));
            let trusted = codex();
            sandbox.stdout(&["setup", "--yes"]);
            assert_eq!(codex(), trusted);
            for host in ["claude-code", "opencode"] {
                assert_eq!(doctor_codes(&sandbox, host), "INSTALLED NO_HOOK_SEEN");
            }
        }
        sandbox.stdout(&["uninstall", "--yes"]);
        assert_unchanged(&sandbox.home, &before);
    }
}

#[test]
fn its_hooks_fire_in_real_claude_real_codex_and_real_opencode() {
    let rig = Rig::new(Sandbox::with_files(&[("app.py", "")]));
    for folder in [".claude", ".codex/hooks.json", ".config/opencode"] {
        install_as_released(&rig, folder);
    }
    let turn = |tool, input| json!([{"tool": tool, "input": input}, {"text": "Done."}]);
    let touch = |name| format!("echo 'n = 1' >{name}.py");
    let script = format!("await tools.exec_command({})", json!({"cmd": touch("b")}));
    rig.claude(PROMPT, turn("Bash", json!({"command": touch("a")})));
    assert_eq!(rig.verdict()["session"]["host"], "claude-code");
    rig.codex(PROMPT, turn("exec", script.into()));
    assert_eq!(rig.verdict()["session"]["host"], "codex");
    rig.opencode(PROMPT, turn("shell", json!({"command": touch("c")})));
    assert_eq!(rig.verdict()["session"]["host"], "opencode");
    assert_eq!(paths(&rig.verdict()), ["a.py", "b.py", "c.py"]);
}
