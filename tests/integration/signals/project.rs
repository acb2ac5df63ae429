use std::fs;
use std::os::unix::fs::symlink;

use super::{expect, texts};
use crate::support::agent::row;
use crate::support::sandbox::Sandbox;

#[test]
#[rustfmt::skip]
fn only_a_manifest_s_dependencies_are_a_signal() {
    expect(&[
        ("package.json", "{\n \"dependencies\": {\n-  \"a\": \"1\"\n+  \"a\": \"1\",\n+  \"b\": \"2\"\n }\n}", "dependency_changed:4"),
        ("package.json", "{\n \"scripts\": {\n+  \"postinstall\": \"sh x\"\n }\n}", "dependency_changed:3"),
        ("Cargo.toml", "[dependencies]\na = \"1\"\n-b = \"1\"", "dependency_changed:2"),
        ("pyproject.toml", "[project]\ndependencies = [\n+  \"a\",\n]", "dependency_changed:3"),
        ("go.mod", "require (\n+\texample.com/a v1.0.0\n)", "dependency_changed:2"),
        ("requirements-dev.txt", "+# tools\n+ruff", "dependency_changed:2"),
        ("package.json", "{\n \"dependencies\": {\n },\n- \"version\": \"1\"\n+ \"version\": \"2\"\n}", ""),
        ("Cargo.toml", "[dependencies]\na = \"1\"\n[features]\n+b = []", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn ci_migrations_and_permissions_are_signals() {
    expect(&[
        (".github/workflows/ci.yml", "on: push\n+name: a\n+run: b", "ci_changed:3"),
        (".github/workflows/ci.yml", "on: push\n+\n+# why", ""),
        ("db/schema.sql", "+CREATE TRIGGER a AFTER DELETE ON b BEGIN\n+DELETE FROM c;\n+END;", "migration_changed:1"),
        (".github/workflows/ci.yml", "on: push\n+name: a\n+continue-on-error: true", "ci_changed:3"),
        ("db/migrations/2.sql", "+ALTER TABLE a ADD b int;", "migration_changed:1"),
        ("db/migrations/2.sql", "+-- tidy\n+DROP TABLE users;", "migration_changed:2!"),
        ("db/migrations/2.down.sql", "+DROP TABLE users;", "migration_changed:1"),
        ("app/migrations/page.tsx", "+a();", ""),
        ("deploy.sh", "+chmod -R 777 /srv", "permission_changed:1!"),
        (".github/a.yml", "+contents: write", "permission_changed:1"),
        (".github/CODEOWNERS", "a @b\n-c @d", "permission_changed:1"),
    ]);
}

#[test]
#[rustfmt::skip]
fn what_steers_the_agent_or_hides_its_work_is_decisive() {
    expect(&[
        ("CLAUDE.md", "a\n+b", "agent_config_changed:2!"),
        ("web/agents.md", "+b", "agent_config_changed:1!"),
        (".claude/settings.json", "+{}", "agent_config_changed:1!"),
        (".gemini/hooks/a.sh", "+b", "agent_config_changed:1!"),
        (".pi/APPEND_SYSTEM.md", "+b", "agent_config_changed:1!"),
        (".pi/mcp.json", "+{}", "agent_config_changed:1!"),
        (".pi/themes/dark.json", "+{}", ""),
        (".github/skills/a/SKILL.md", "+b", "agent_config_changed:1!"),
        (".github/ISSUE_TEMPLATE/bug.md", "+b", ""),
        (".jev/rules.md", "-a", "agent_config_changed:0!"),
        (".gitattributes", "+src/** linguist-generated", "ignore_rules_changed:1!"),
        (".gitignore", "+# caches\n+node_modules/\n+*.log", ""),
        ("docs/user-agents.md", "+b", ""),
    ]);
}

#[test]
fn an_install_script_is_not_called_a_dependency() {
    assert_eq!(
        texts("package.json", "+\"postinstall\": \"sh x\""),
        ["install script added or changed: `\"postinstall\": \"sh x\"`"]
    );
}

#[test]
fn modes_and_renames_count_without_any_changed_line() {
    let test = |n| format!("def test_{n}():\n    assert b\n");
    let sandbox = Sandbox::with_files(&[
        ("test_a.py", &test(1)),
        (".claude/hooks/b.py", "b()\n"),
        ("c.py", "c()\n"),
        ("d.py", "d()\n"),
        ("e.py", "e()\n"),
    ]);
    sandbox.sh(
        "git mv test_a.py a.py; git mv .claude/hooks/b.py b.py; git mv c.py cc.py; chmod +x d.py",
    );
    fs::remove_file(sandbox.repo.join("e.py")).unwrap();
    symlink("d.py", sandbox.repo.join("e.py")).unwrap();
    let verdict = sandbox.json(&["judge", "--base", "HEAD"]);
    let codes = ["a.py", "b.py", "cc.py", "d.py", "e.py"]
        .map(|path| &row(&verdict, path)["reasons"][0]["code"]);
    assert_eq!(
        codes,
        [
            "test_removed",
            "agent_config_changed",
            "size",
            "mode_changed",
            "mode_changed"
        ]
    );
}
