//! What a release ships beside the binary.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;

use super::setup::tree;
use super::without_hosts;
use crate::support::sandbox::{CHECKOUT, Sandbox, stdout_of};

#[test]
fn the_crate_the_binary_and_the_plugin_have_one_version() {
    let version = env!("CARGO_PKG_VERSION");
    let plugin = include_str!("../../../integrations/claude-code/.claude-plugin/plugin.json");
    let plugin: Value = serde_json::from_str(plugin).unwrap();
    assert_eq!(plugin["version"], version);
    let said = Sandbox::empty().stdout(&["--version"]);
    assert_eq!(said, format!("jev-lens {version}\n"));
}

#[test]
fn every_host_gets_every_skill_and_calls_the_binary_by_its_path() {
    let sandbox = without_hosts();
    sandbox.stdout(&[
        "setup",
        "--yes",
        "--host=claude-code",
        "--host=codex",
        "--host=opencode",
    ]);
    let skills = Path::new(CHECKOUT).join("integrations/claude-code/skills");
    for skill in fs::read_dir(skills).unwrap() {
        let name = skill.unwrap().file_name();
        for folder in [
            ".claude/jev-lens-plugin/integrations/claude-code/skills",
            ".codex/skills/jev-lens",
            ".config/opencode/skills/jev-lens",
        ] {
            let text = sandbox.read(sandbox.home.join(folder).join(&name).join("SKILL.md"));
            assert!(text.contains("is not on PATH. Run it as"), "{folder}");
        }
    }
    for (path, content) in tree(&sandbox.home) {
        let text = String::from_utf8_lossy(content.as_deref().unwrap_or_default());
        for bare in ["\"command\": \"jev-lens", "= \"jev-lens\""] {
            assert!(!text.contains(bare), "{path:?}");
        }
    }
}

#[test]
fn bash_completes_commands_and_hosts() {
    let sandbox = Sandbox::empty();
    let script = sandbox.stdout(&["completions", "bash"]);
    for (words, expected) in [("doc", "doctor"), ("setup --host cod", "codex")] {
        let call = format!(
            "{script}\nCOMP_WORDS=(jev-lens {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))\n\
             _jev__lens jev-lens \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD - 1]}}\"\n\
             echo \"${{COMPREPLY[*]}}\""
        );
        sandbox.write("try.bash", call);
        let offered = stdout_of(sandbox.command("bash").arg("try.bash").output().unwrap());
        assert_eq!(offered.trim(), expected);
    }
}

#[test]
fn the_man_page_covers_nested_commands_and_their_flags_but_no_hidden_one() {
    let page = Sandbox::empty().stdout(&["man"]).replace("\\-", "-");
    for part in [".TH jev-lens 1", ".SS \"jev-lens rules init\"", "--online"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("jev-lens worker"));
}

#[test]
fn the_workflows_run_only_scripts_that_can_be_run_and_on_no_deprecated_runner() {
    let script = regex::Regex::new(r"run: ((?:scripts|\.ci)/\S+)").unwrap();
    let mut scripts = Vec::new();
    for name in ["ci", "release"] {
        let text = fs::read_to_string(format!("{CHECKOUT}/.github/workflows/{name}.yml")).unwrap();
        scripts.extend(script.captures_iter(&text).map(|it| it[1].to_owned()));
        for runner in ["ubuntu-20", "ubuntu-22", "macos-13", "macos-14"] {
            assert!(!text.contains(runner), "{name}: {runner}");
        }
    }
    assert!(scripts.contains(&"scripts/archive".to_owned()));
    for script in scripts {
        let file = Path::new(CHECKOUT).join(&script).metadata().unwrap();
        assert_ne!(file.permissions().mode() & 0o100, 0, "{script}");
    }
}
