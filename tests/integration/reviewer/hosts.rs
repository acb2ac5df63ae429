//! The host's own command line as the reviewer, played by a script.

use super::*;
use crate::delivery::{host_calls, mock_host, with_own_path};

const CALM: &str = r#"echo '{"files":[{"path":"util.py","p":0.02,"findings":[]}]}'"#;

fn project(answer: &str) -> Sandbox {
    let mut sandbox = with_own_path(Sandbox::with_files(&[("util.py", "u = 1\n")]));
    sandbox.write(
        "../.config/jev-lens/config.yaml",
        "\u{feff}Reviewer: Agent\r\n",
    );
    sandbox.set("ANTHROPIC_API_KEY", "for-another-program");
    mock_host(&sandbox, answer);
    sandbox
}

fn play(sandbox: &Sandbox) -> Value {
    turn(
        &Agent::start(sandbox, "s"),
        "util.py",
        "u = 2 # see @~/notes.txt\n",
    )
}

#[test]
fn the_hosts_own_model_is_trusted_and_can_neither_bill_a_key_nor_review() {
    let sandbox = project(CALM);
    let verdict = play(&sandbox);
    assert_eq!(
        (level(&verdict), &verdict["judge"]["model"]),
        ("ok", &json!("Claude Code"))
    );
    let (env, prompt) = (sandbox.read("../env"), sandbox.read("../prompt"));
    assert!(
        env.contains("JEV_LENS=off\n")
            && env.contains("JEV_LENS_REVIEWER=off\n")
            && !env.contains("for-another"),
        "{env}"
    );
    assert!(
        prompt.contains("u0040~/notes.txt") && !prompt.contains("@~"),
        "{prompt}"
    );
    assert_eq!(host_calls(&sandbox), 1);
}

#[test]
fn another_model_of_the_hosts_must_pass_eval() {
    let mut sandbox = project(CALM);
    sandbox.set("JEV_LENS_REVIEWER_MODEL", "tiny");
    assert_eq!(blockers(&play(&sandbox)), ["model_untrusted"]);
    assert!(sandbox.read("../calls").contains("--model=tiny"));
}

#[test]
fn a_logged_out_host_gets_the_key_only_if_the_person_says_so() {
    let mut sandbox = project(&format!(
        "[ \"$ANTHROPIC_API_KEY\" ] || {{ echo 'Not logged in'; exit 1; }}; {CALM}"
    ));
    let verdict = play(&sandbox);
    assert_eq!(
        (blockers(&verdict), host_calls(&sandbox)),
        (vec!["model_failed"], 1)
    );
    assert!(
        verdict["judge"]["error"]
            .as_str()
            .unwrap()
            .contains("host_api_key: true")
    );
    sandbox.set("JEV_LENS_HOST_API_KEY", 1);
    assert_eq!(level(&sandbox.json(&["judge"])), "ok");
}

#[test]
fn a_host_that_fails_hangs_or_is_missing_is_named_and_its_words_are_not_kept() {
    for (answer, cause) in [
        ("echo \"You've hit your limit\"; exit 1", "rate limit"),
        (
            "cat \"$HOME/prompt\" >&2; echo private words >&2; exit 3",
            "Claude Code failed (exit status: 3)",
        ),
        ("echo I cannot help with that.", "holds no answer"),
        ("sleep 600", "did not answer in time"),
        ("", "not on PATH"),
    ] {
        let mut sandbox = project(answer);
        sandbox.set(
            "JEV_LENS_REVIEWER_TIMEOUT_MS",
            if answer.contains("sleep") {
                500
            } else {
                60_000
            },
        );
        if answer.is_empty() {
            std::fs::remove_file(sandbox.home.join("bin/claude")).unwrap();
        }
        assert_eq!(level(&play(&sandbox)), "unsure");
        assert!(sandbox.stdout(&["show"]).contains(cause), "{cause}");
        assert!(!sandbox.stdout(&["log", "--json"]).contains("private words"));
    }
}

#[test]
fn a_rule_that_the_reviewer_fails_gets_its_proposal() {
    let rules = r#"*QUESTIONS*) echo '{"answers":{"API":0.95}}'"#;
    let sandbox = project(&format!(
        r#"case $(cat "$HOME/prompt") in {rules};; *"Propose a"*) echo Move it.;; *) {CALM};; esac"#
    ));
    sandbox.write(
        "../.config/jev-lens/config.yaml",
        "reviewer: agent\nremediation:\n  enabled: true\n",
    );
    sandbox.write(".jev/rules.md", crate::delivery::RULES);
    sandbox.commit("rules");
    assert!(blockers(&play(&sandbox)).contains(&"rule_failed"));
    crate::delivery::await_workers(&sandbox);
    assert!(sandbox.stdout(&["send", "--print"]).contains("> Move it."));
}

#[test]
fn doctor_names_the_reviewer_and_tries_it() {
    let sandbox = project(CALM);
    let said = String::from_utf8(sandbox.run(&["doctor", "--online"]).stdout).unwrap();
    for part in [
        "judges alone",
        "Claude Code; 0 of 200",
        "Claude Code answered in",
    ] {
        assert!(said.contains(part), "{said}");
    }
    sandbox.write("../.config/jev-lens/config.yaml", "reviewer: on\n");
    assert!(
        String::from_utf8(sandbox.run(&["judge"]).stderr)
            .unwrap()
            .contains("set it to off, agent")
    );
}
