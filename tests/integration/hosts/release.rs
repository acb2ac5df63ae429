//! What a release ships beside the binary.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::setup::tree;
use super::without_hosts;
use crate::support::sandbox::{Sandbox, stdout_of};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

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
