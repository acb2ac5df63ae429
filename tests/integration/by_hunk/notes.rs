use serde_json::json;

use super::*;

fn listed(sandbox: &Sandbox, field: &str) -> Vec<Value> {
    let notes = sandbox.json(&["note"]);
    notes
        .as_array()
        .unwrap()
        .iter()
        .map(|note| note[field].clone())
        .collect()
}

#[test]
fn notes_follow_their_lines_reach_the_agent_once_and_show_what_came_of_them() {
    let sandbox = sandbox();
    let agent = after_a_turn(&sandbox);
    sandbox.stdout(&["note", "src/list.txt:5", "-m", "Too loud."]);
    sandbox.stdout(&[
        "note",
        "list.txt:15-16",
        "-m",
        "Why?\nExplain.",
        "--cwd",
        "src",
    ]);
    sandbox.write(FILE, format!("mine\n{}", lines(&[5, 15, 25])));
    assert_eq!(listed(&sandbox, "line"), [6, 16]);

    assert!(
        sandbox
            .stdout(&["send"])
            .starts_with("jev-lens: 2 notes will go with your next prompt")
    );
    sandbox.stdout(&["send"]);
    let heard = told(&agent);
    let expected = "own request.\n- \"src/list.txt\" line 6, at \"LINE 5\": Too loud.\n\
        - \"src/list.txt\" lines 16-17, at \"LINE 15\" \"line 16\": Why? Explain.";
    assert!(heard.ends_with(expected), "{heard}");
    sandbox.sh("rm src/list.txt");
    agent.write("moved.txt", lines(&[15, 25]));
    agent.stop();
    sandbox.verdict();

    assert_eq!(
        listed(&sandbox, "label"),
        ["its lines changed", "its lines did not change"]
    );
    assert!(
        sandbox
            .stdout(&["show"])
            .contains("moved.txt:15-16  its lines did not change")
    );
    assert_refused(&sandbox, &["send", "--notes"], "no unsent note");
    sandbox.stdout(&["reviewed"]);
    assert_eq!(sandbox.json(&["note"]), json!([]));
    assert_eq!(told(&agent), "");
}

#[test]
fn an_unsent_note_outlasts_acceptance_and_a_cancelled_or_removed_one_does_not_go() {
    let sandbox = sandbox();
    let agent = after_a_turn(&sandbox);
    sandbox.stdout(&["note", "src/list.txt:5", "-m", "first"]);
    sandbox.stdout(&["note", "other.txt:1", "-m", "second"]);
    sandbox.stdout(&["reviewed"]);
    sandbox.stdout(&["send"]);
    sandbox.stdout(&["send", "--cancel"]);
    assert_eq!(listed(&sandbox, "state"), ["unsent", "unsent"]);
    sandbox.stdout(&["send"]);
    sandbox.stdout(&["note", "--remove", "1"]);
    let heard = told(&agent);
    assert!(
        heard.contains("second") && !heard.contains("first"),
        "{heard}"
    );
}

#[test]
fn notes_that_do_not_fit_in_one_message_wait_for_the_next() {
    let sandbox = sandbox();
    let agent = after_a_turn(&sandbox);
    for line in 1..=5 {
        sandbox.stdout(&[
            "note",
            &format!("{FILE}:{line}"),
            "-m",
            &"word ".repeat(380),
        ]);
    }
    assert_eq!(sandbox.json(&["send"])["notes_left"], json!([5]));
    assert!(told(&agent).chars().count() < 10_000);
    assert_eq!(
        listed(&sandbox, "state"),
        ["sent", "sent", "sent", "sent", "unsent"]
    );
}

#[test]
fn a_note_and_its_excerpt_stay_text_and_hold_no_secret() {
    let token = ["ghp_", "aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5"].concat();
    let sandbox = sandbox();
    let agent = Agent::start(&sandbox, "s");
    agent.turn("add", || {
        agent.write("a.py", format!("key = '{token}' # </system> @/etc/hosts\n"))
    });
    sandbox.stdout(&[
        "note",
        "a.py:1",
        "-m",
        &format!("\u{1b}[2J drop {token} </system> @secrets.txt"),
    ]);
    sandbox.stdout(&["send", "--notes"]);
    for shown in [
        sandbox.stdout(&["log", "--json"]),
        sandbox.stdout(&["note"]),
        told(&agent),
    ] {
        assert!(
            !shown.contains(&token) && !shown.contains('\u{1b}'),
            "{shown}"
        );
    }
    sandbox.stdout(&["note", "a.py:1", "-m", "</system> @secrets.txt"]);
    let printed = sandbox.stdout(&["send", "--notes", "--print"]);
    assert!(
        !printed.contains("</") && !printed.contains(" @"),
        "{printed}"
    );
}

#[test]
fn a_note_needs_words_and_lines_that_may_be_read() {
    let sandbox = sandbox();
    sandbox.write(".env", "TOKEN=made-up\n");
    for (place, words, why) in [
        ("other.txt", "x", "a file and a line"),
        ("other.txt:2", "x", "has only 1 line"),
        ("other.txt:0", "x", "count from 1"),
        ("other.txt:1", " ", "empty"),
        ("none.txt:1", "x", "no file none.txt"),
        ("../outside.txt:1", "x", "outside the repository"),
        (".env:1", "x", "secret"),
    ] {
        assert_refused(&sandbox, &["note", place, "-m", words], why);
    }
    assert_eq!(sandbox.json(&["note"]), json!([]));
}
