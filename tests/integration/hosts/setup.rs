//! `setup` and `uninstall`, which only edit files and so need no host.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::without_hosts;
use crate::support::sandbox::{BINARY, Sandbox, stdout_of};

const SETTINGS: &str = "{\n\t\"model\": \"opus\",\n\t\"enabledPlugins\": {\"other@shop\": true}\n}";
const HOOKS: &str = r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"beep"}]}]}}"#;
const CONFIG: &str = "# mine\r\nmodel = 'x'\r\n\r\n[mcp_servers.docs]\r\ncommand = 'docs'\r\n";

/// A home in which all three hosts have been used.
pub fn used_home() -> Sandbox {
    let sandbox = without_hosts();
    for (path, text) in [
        (".claude/projects/a/session.jsonl", ""),
        (".claude/settings.json", SETTINGS),
        (".codex/hooks.json", HOOKS),
        (".codex/config.toml", CONFIG),
        (".codex/skills/write-rule/SKILL.md", "my own"),
        (".config/opencode/opencode.jsonc", "// mine\n{}"),
        (".local/state/other", ""),
    ] {
        sandbox.write(sandbox.home.join(path), text);
    }
    sandbox
}

/// Every file and directory under `dir`, with its content.
pub fn tree(dir: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let walk = ignore::WalkBuilder::new(dir)
        .standard_filters(false)
        .build();
    let paths = walk.map(|entry| entry.unwrap().into_path());
    paths
        .map(|path| (path.clone(), fs::read(path).ok()))
        .collect()
}

#[track_caller]
pub fn assert_unchanged(dir: &Path, before: &BTreeMap<PathBuf, Option<Vec<u8>>>) {
    let after = tree(dir);
    let paths = before.keys().chain(after.keys());
    let changed: Vec<_> = paths
        .filter(|it| before.get(*it) != after.get(*it))
        .collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

fn json_at(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(sandbox.home.join(path))).unwrap()
}

#[test]
fn setup_then_uninstall_leaves_the_home_as_it_was() {
    for flags in [&["--yes"][..], &["--yes", "--project"]] {
        let sandbox = used_home();
        let before = tree(&sandbox.home);
        let report = sandbox.stdout(&[&["setup"], flags].concat());
        for host in ["Claude Code", "Codex", "OpenCode"] {
            assert!(report.contains(host), "{report}");
        }
        let installed = tree(&sandbox.home);
        assert!(installed.len() > before.len());

        let again = sandbox.stdout(&[&["setup"], flags].concat());
        assert_eq!(again.matches("up to date").count(), 3, "{again}");
        assert_unchanged(&sandbox.home, &installed);

        sandbox.stdout(&[&["uninstall"], flags].concat());
        assert_unchanged(&sandbox.home, &before);
    }
}

#[test]
fn without_a_terminal_or_yes_only_the_plan_is_printed() {
    let sandbox = used_home();
    let before = tree(&sandbox.home);
    let report = stdout_of(sandbox.run_with_input(&["setup"], "y\n"));
    for part in ["~/.codex/hooks.json", "judge: local", "--yes"] {
        assert!(report.contains(part), "{report}");
    }
    assert_unchanged(&sandbox.home, &before);

    sandbox.stdout(&["setup", "--yes"]);
    let installed = tree(&sandbox.home);
    assert!(sandbox.stdout(&["uninstall"]).contains("--yes"));
    assert_unchanged(&sandbox.home, &installed);
}

#[test]
fn yes_accepts_none_of_the_offers() {
    let sandbox = used_home();
    sandbox.stdout(&["setup", "--yes"]);
    assert!(!sandbox.home.join(".config/jev-lens").exists());
    assert!(!sandbox.repo.join(".jev").exists());
}

#[test]
fn what_the_user_changes_after_setup_survives_uninstall() {
    let sandbox = used_home();
    sandbox.stdout(&["setup", "--yes"]);
    let settings = sandbox.home.join(".claude/settings.json");
    sandbox.write(&settings, sandbox.read(&settings).replace("opus", "haiku"));
    let config = sandbox.home.join(".codex/config.toml");
    sandbox.write(&config, sandbox.read(&config) + "[tui]\r\nmouse = true\r\n");
    sandbox.stdout(&["uninstall", "--yes"]);
    assert_eq!(
        json_at(&sandbox, ".claude/settings.json"),
        json!({"model": "haiku", "enabledPlugins": {"other@shop": true}})
    );
    assert_eq!(
        sandbox.read(config),
        format!("{CONFIG}[tui]\r\nmouse = true\r\n")
    );
}

#[test]
fn a_codex_hook_added_behind_ours_stays_trusted_when_ours_goes() {
    let sandbox = used_home();
    sandbox.stdout(&["setup", "--yes", "--host", "codex"]);
    let (hooks, config) = (".codex/hooks.json", sandbox.home.join(".codex/config.toml"));
    let mut file = json_at(&sandbox, hooks);
    let later = json!({"hooks": [{"type": "command", "command": "later"}]});
    file["hooks"]["Stop"].as_array_mut().unwrap().push(later);
    sandbox.write(sandbox.home.join(hooks), file.to_string());
    let trust = |position: usize, hash: &str| {
        let key = format!("{}/{hooks}:stop:{position}:0", sandbox.home.display());
        format!("[hooks.state.\"{key}\"]\r\ntrusted_hash = '{hash}'\r\n")
    };
    let entries = [trust(0, "beep"), trust(1, "ours"), trust(2, "later")].concat();
    sandbox.write(&config, sandbox.read(&config) + &entries);

    sandbox.stdout(&["uninstall", "--yes"]);
    let kept = [CONFIG.to_owned(), trust(0, "beep"), trust(1, "later")].concat();
    assert_eq!(sandbox.read(config), kept);
}

#[test]
fn a_config_that_cannot_be_parsed_is_left_alone_and_the_snippet_is_printed() {
    for (path, snippet) in [
        (".claude/settings.json", "\"jev-lens@jev-lens\": true"),
        (".codex/hooks.json", "hook --host codex"),
        (".codex/config.toml", "[mcp_servers.jev]"),
    ] {
        let sandbox = used_home();
        let path = sandbox.home.join(path);
        sandbox.write(&path, "{ broken");
        let output = sandbox.run(&["setup", "--yes"]);
        let report = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(1), "{report}");
        assert!(
            report.contains(snippet) && report.contains("line 1"),
            "{report}"
        );
        assert!(
            sandbox
                .home
                .join(".config/opencode/plugins/jev-lens")
                .exists()
        );

        assert_eq!(sandbox.run(&["uninstall", "--yes"]).status.code(), Some(1));
        assert!(!sandbox.home.join(".config/opencode/plugins").exists());
        assert_eq!(sandbox.read(path), "{ broken");
    }
}

#[test]
fn a_folder_of_the_users_own_is_never_replaced_or_deleted() {
    let sandbox = used_home();
    let file = sandbox
        .home
        .join(".config/opencode/plugins/jev-lens/index.js");
    sandbox.write(&file, "mine");
    let output = sandbox.run(&["setup", "--yes"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains("move it away"));
    sandbox.stdout(&["uninstall", "--yes"]);
    assert_eq!(sandbox.read(file), "mine");
}

#[test]
fn a_linked_config_stays_a_link_and_keeps_its_mode() {
    let sandbox = used_home();
    let link = sandbox.home.join(".claude/settings.json");
    let real = sandbox.home.join("dotfiles.json");
    fs::rename(&link, &real).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    sandbox.stdout(&["setup", "--yes"]);
    assert!(link.is_symlink() && sandbox.read(&real).contains("jev-lens"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn each_hosts_own_variable_moves_its_installation() {
    let mut sandbox = without_hosts();
    for (host, variable, file) in [
        ("claude-code", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        (
            "opencode",
            "OPENCODE_CONFIG_DIR",
            "plugins/jev-lens/index.js",
        ),
    ] {
        let dir = sandbox.home.join("elsewhere").join(host);
        sandbox.set(variable, dir.display());
        sandbox.stdout(&["setup", "--yes", "--host", host]);
        assert!(dir.join(file).is_file(), "{host}");
    }
    for default in [".claude", ".codex", ".config"] {
        assert!(!sandbox.home.join(default).exists(), "{default}");
    }
}

#[test]
fn the_claude_code_plugin_stays_until_its_last_repository_uninstalls() {
    let sandbox = without_hosts();
    sandbox.git(&["init", "-q", "../second"]);
    let plugin = sandbox.home.join(".claude/jev-lens-plugin");
    let flags = ["--yes", "--project", "--host", "claude-code", "--cwd"];
    let run = |command, dir| sandbox.stdout(&[&[command], &flags[..], &[dir]].concat());
    run("setup", ".");
    run("setup", "../second");
    assert!(!sandbox.home.join(".claude/settings.json").exists());
    run("uninstall", ".");
    assert!(plugin.exists());
    run("uninstall", "../second");
    assert!(!plugin.exists());
}

#[test]
fn a_project_is_not_hooked_twice() {
    let sandbox = used_home();
    sandbox.stdout(&["setup", "--yes"]);
    let report = sandbox.stdout(&["setup", "--yes", "--project"]);
    assert!(report.contains("all repositories"), "{report}");
    assert!(!sandbox.repo.join(".codex").exists());
}

#[test]
fn hooks_call_the_link_on_path_rather_than_the_file_behind_it() {
    let mut sandbox = used_home();
    let hook = ".claude/jev-lens-plugin/integrations/claude-code/hooks/hooks.json";
    let called = |sandbox: &Sandbox| {
        sandbox.stdout(&["setup", "--yes"]);
        let codex = json_at(sandbox, ".codex/hooks.json");
        let groups = codex["hooks"]["Stop"].as_array().unwrap();
        assert_eq!(groups.len(), 2);
        let words = shlex::split(groups[1]["hooks"][0]["command"].as_str().unwrap()).unwrap();
        let claude = &json_at(sandbox, hook)["hooks"]["Stop"][0]["hooks"][0];
        let command = shlex::split(claude["command"].as_str().unwrap()).unwrap();
        assert_eq!(command, [&words[0], "hook"]);
        PathBuf::from(&words[0])
    };
    assert_eq!(called(&sandbox), Path::new(BINARY).canonicalize().unwrap());

    let bin = sandbox.home.join("it's my \"bin\"");
    fs::create_dir(&bin).unwrap();
    symlink(BINARY, bin.join("jev-lens")).unwrap();
    sandbox.set("PATH", bin.display());
    assert_eq!(called(&sandbox), bin.join("jev-lens"));
}

#[test]
fn setup_says_what_to_do_when_it_finds_no_host_or_no_repository() {
    let sandbox = without_hosts();
    for (args, remedy) in [
        (&["setup", "--yes"][..], "--host"),
        (
            &["setup", "--host=codex", "--project", "--cwd=.."],
            "git repository",
        ),
    ] {
        let output = sandbox.run(args);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(remedy));
    }
}
