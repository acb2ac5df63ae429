//! `doctor`.

use std::fs;
use std::os::unix::fs::symlink;

use super::setup::{assert_unchanged, tree, used_home};
use super::{doctor_codes, without_hosts};
use crate::support::agent::Agent;
use crate::support::fake_jev::{FakeJev, KEY};
use crate::support::sandbox::BINARY;

#[test]
fn doctor_changes_nothing_sends_nothing_and_never_shows_the_key() {
    let fake = FakeJev::reviewer();
    let mut sandbox = used_home();
    sandbox.use_jev(&fake).stdout(&["setup", "--yes"]);
    let before = tree(&sandbox.home);
    for args in [&["doctor"][..], &["doctor", "--json"]] {
        let report = sandbox.stdout(args);
        assert!(report.contains("TYPESAFE_API_KEY") && !report.contains(KEY));
    }
    assert_unchanged(&sandbox.home, &before);
    assert!(fake.requests().is_empty());
}

#[test]
fn online_makes_one_request_and_names_a_refused_key() {
    let fake = FakeJev::reviewer();
    let mut sandbox = without_hosts();
    let report = sandbox.use_jev(&fake).stdout(&["doctor", "--online"]);
    assert!(report.contains("answered in"), "{report}");
    assert_eq!(fake.requests().len(), 1);

    sandbox.set("TYPESAFE_API_KEY", "not-the-key");
    let output = sandbox.run(&["doctor", "--online"]);
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        report.contains("401") && !report.contains("not-the-key"),
        "{report}"
    );
}

#[test]
fn a_host_is_followed_from_not_set_up_to_calling() {
    let sandbox = used_home();
    assert_eq!(doctor_codes(&sandbox, "claude-code"), "NOT_INSTALLED");
    sandbox.stdout(&["setup", "--yes", "--project"]);
    assert_eq!(
        doctor_codes(&sandbox, "claude-code"),
        "INSTALLED NO_HOOK_SEEN"
    );
    Agent::start(&sandbox, "s");
    assert_eq!(doctor_codes(&sandbox, "claude-code"), "INSTALLED HOOK_SEEN");
    assert_eq!(doctor_codes(&sandbox, "opencode"), "INSTALLED NO_HOOK_SEEN");
    assert_eq!(doctor_codes(&sandbox, "journal"), "JOURNAL_SOUND");
    sandbox.stdout(&["setup", "--yes"]);
    assert!(doctor_codes(&sandbox, "opencode").contains("INSTALLED_TWICE"));
}

#[test]
fn each_fault_is_named_and_only_a_failure_sets_the_exit_status() {
    let disabled = r#"{"enabledPlugins": {"jev-lens@jev-lens": false}}"#;
    for (path, text, subject, code, status) in [
        (
            ".claude/settings.json",
            disabled,
            "claude-code",
            "DISABLED",
            0,
        ),
        (
            "project/.claude/settings.json",
            r#"{"disableAllHooks": true}"#,
            "claude-code",
            "DISABLED",
            0,
        ),
        (
            ".claude/settings.json",
            "{",
            "claude-code",
            "INSPECTION_FAILED",
            1,
        ),
        (
            ".codex/config.toml",
            "features.hooks = false",
            "codex",
            "DISABLED",
            0,
        ),
        (
            ".config/opencode/plugins/jev-lens/index.js",
            "",
            "opencode",
            "OUTDATED",
            0,
        ),
        (
            ".config/jev-lens/config.yaml",
            "gate: loose",
            "settings",
            "SETTINGS_INVALID",
            1,
        ),
        (
            ".config/jev-lens/config.yaml",
            "mode: off",
            "settings",
            "OFF",
            0,
        ),
        (
            ".config/typesafe/key",
            "two words",
            "credential",
            "CREDENTIAL_READ_FAILURE",
            1,
        ),
        (
            "project/.jev/rules.md",
            "## A-1\n\nseverity: loud\n",
            "rules",
            "RULES_INVALID",
            1,
        ),
        (
            "project/.jev/config.yaml",
            "judge: [",
            "config",
            "CONFIG_INVALID",
            1,
        ),
        (
            "project/.jev/config.yaml",
            "judge: local",
            "credential",
            "KEPT_LOCAL",
            0,
        ),
        ("data", "", "journal", "JOURNAL_UNWRITABLE", 1),
    ] {
        let sandbox = used_home();
        sandbox.stdout(&["setup", "--yes"]);
        sandbox.write(sandbox.home.join(path), text);
        let codes = doctor_codes(&sandbox, subject);
        assert!(codes.starts_with(code), "{path}: {codes}");
        assert_eq!(
            sandbox.run(&["doctor"]).status.code(),
            Some(status),
            "{code}"
        );
    }
}

#[test]
fn a_damaged_journal_and_a_hooks_failure_are_reported_and_left_in_place() {
    let sandbox = without_hosts();
    let journal = sandbox.repo_data().join("journal.db");
    sandbox.write(&journal, "not a database, and long enough to tell");
    assert_eq!(doctor_codes(&sandbox, "journal"), "JOURNAL_UNUSABLE");
    assert!(sandbox.read(journal).starts_with("not a database"));

    assert_eq!(doctor_codes(&sandbox, "log"), "");
    sandbox.run_with_input(&["hook"], "{ broken");
    assert_eq!(doctor_codes(&sandbox, "log"), "RECENT_ERROR");
}

#[test]
fn hooks_that_call_a_binary_that_is_gone_are_a_failure() {
    let sandbox = used_home();
    let link = sandbox.home.join("bin/jev-lens");
    symlink(BINARY, &link).unwrap();
    sandbox.stdout(&["setup", "--yes"]);
    fs::remove_file(link).unwrap();
    assert!(doctor_codes(&sandbox, "codex").starts_with("BINARY_MISSING"));
}
