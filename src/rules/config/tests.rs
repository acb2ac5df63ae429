use super::*;

const FULL: &str = "\
version: 1
thresholds:
  error:
    warn: 0.3
    fail: 0.8
  warning:
    warn: 0.5
remediation:
  auto_propose: false
  propose_on:
    - FAIL
  model: local/llama
";

#[test]
fn a_full_file_sets_thresholds_and_the_veto() {
    let thresholds = Thresholds {
        error_warn: 0.3,
        error_fail: 0.8,
        warning_warn: 0.5,
    };
    let expected = RepoConfig {
        thresholds,
        delivery_vetoed: true,
        ..RepoConfig::default()
    };
    assert_eq!(RepoConfig::parse(FULL), Ok(expected));
    assert!(vetoes_delivery(FULL));
    assert!(!demands_local(FULL));
}

#[test]
fn what_is_left_out_has_its_default() {
    for text in ["", "# nothing yet\n", "version: 1\n", "thresholds:\n"] {
        assert_eq!(RepoConfig::parse(text), Ok(RepoConfig::default()), "{text}");
        assert!(!demands_local(text) && !vetoes_delivery(text), "{text}");
    }
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    for text in [
        FULL.replace('\n', "\r\n"),
        format!("\u{feff}{FULL}"),
        FULL.to_uppercase(),
        format!("# Our settings\n\n---\n{FULL}"),
        format!("Our settings\n\n{FULL}"),
    ] {
        assert_eq!(RepoConfig::parse(&text), RepoConfig::parse(FULL), "{text}");
        assert!(!demands_local(&text), "{text}");
    }
}

#[test]
fn a_fault_is_reported_at_its_line() {
    for (from, to, line, words) in [
        ("version: 1", "version: 2", 1, "must be 1"),
        ("fail: 0.8", "fail: 80", 5, "from 0 to 1"),
        ("fail: 0.8", "fail: 0.3", 4, "must be below"),
        ("fail: 0.8", "fial: 0.8", 5, "fial"),
        ("fail: 0.8", "fail: high", 5, "correct or remove"),
        ("fail: 0.8", "warn: 0.2", 5, "duplicate"),
        ("auto_propose: false", "delivery: agent", 9, "delivery"),
        ("- FAIL", "- WARN", 11, "[FAIL]"),
        ("local/llama", "llama", 12, "provider/model"),
    ] {
        let text = FULL.replace(from, to);
        let error = RepoConfig::parse(&text).unwrap_err();
        assert_eq!(error.line, line, "{error}");
        assert!(error.message.contains(words), "{error}");
        assert!(vetoes_delivery(&text));
    }
}

#[test]
fn a_repository_cannot_name_an_endpoint_a_key_or_a_gate() {
    let config = RepoConfig::parse("base_url: http://localhost:1\napi_key: k\ngate: off\n");
    let expected = RepoConfig {
        ignored_keys: vec!["base_url".into(), "api_key".into(), "gate".into()],
        ..RepoConfig::default()
    };
    assert_eq!(config, Ok(expected));
}

#[test]
fn a_file_that_might_ask_for_the_local_judge_gets_it() {
    assert!(RepoConfig::parse("judge: local").is_ok());
    for text in [
        "judge: local",
        "\u{feff}Judge: LOCAL\r\n",
        "judge: local\nversion: 7\n",
        "judge: local\njudge: jev\n",
        "judge: locl\n",
        "jugde: local\n",
        "judge:local\n",
        "judge local\nversion: 1\n",
        "thresholds:\n  judge: local\n",
        "version: 1\n---\njudge: local\n",
        "<<<<<<< HEAD\nversion: 1\n=======\n",
        "thresholds: [",
        "j\0u\0d\0g\0e\0:\0 \0l\0o\0c\0a\0l\0",
        &"[".repeat(10_000),
        &"#".repeat(MAX_CONFIG_BYTES + 1),
    ] {
        assert!(demands_local(text), "{}", text::shorten(text, 60));
    }
}

#[test]
fn a_readable_file_that_does_not_ask_leaves_the_judge_alone() {
    for text in ["judge: jev", "# judge: local\n", "version: 7\n"] {
        assert!(!demands_local(text), "{text}");
    }
}
