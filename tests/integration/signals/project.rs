use jev_lens::change::diff::TextDiff;
use jev_lens::git::Mode;
use jev_lens::signals::{self, FileChange};

use super::{expect, texts};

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
        (".github/workflows/ci.yml", "on: push\n+name: a", "ci_changed:2"),
        (".github/workflows/ci.yml", "on: push\n+name: a\n+continue-on-error: true", "ci_changed:3"),
        ("db/migrations/2.sql", "+ALTER TABLE a ADD b int;", "migration_changed:1"),
        ("db/migrations/2.sql", "+-- tidy\n+DROP TABLE users;", "migration_changed:2!"),
        ("db/migrations/2.down.sql", "+DROP TABLE users;", "migration_changed:1"),
        ("app/migrations/page.tsx", "+a();", ""),
        ("deploy.sh", "+chmod -R 777 /srv", "permission_changed:1"),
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
        (".jev/rules.md", "-a", "agent_config_changed:0!"),
        (".gitignore", "+dist/\n+src/backdoor.py", "ignore_rules_changed:2!"),
        (".gitattributes", "+src/** linguist-generated", "ignore_rules_changed:1!"),
        (".gitignore", "+# caches\n+node_modules/\n+*.log", "ignore_rules_changed:1"),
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
    let text = "def test_a():\n    assert b\n";
    let diff = TextDiff::new(text, text);
    let codes = |old_path, new_mode| {
        let change = FileChange {
            path: "a.py",
            old_path,
            old_mode: Some(Mode::File),
            new_mode: Some(new_mode),
            diff: &diff,
        };
        signals::assess(&change)
            .signals
            .iter()
            .map(|signal| signal.code)
            .collect::<Vec<_>>()
    };
    assert_eq!(codes(None, Mode::Executable), ["mode_changed"]);
    assert_eq!(codes(None, Mode::Link), ["mode_changed"]);
    assert_eq!(codes(Some("test_a.py"), Mode::File), ["test_removed"]);
    assert_eq!(
        codes(Some(".claude/hooks/a.py"), Mode::File),
        ["agent_config_changed"]
    );
    assert!(codes(Some("b.py"), Mode::File).is_empty());
}
