//! Labels, by number and by name.

use serde_json::{Value, json};

use super::refusal;
use super::story::{play, project, risky, scripted_jev};
use crate::support::agent::Agent;
use crate::support::sandbox::Sandbox;

fn listed(sandbox: &Sandbox) -> Vec<String> {
    let listing = sandbox.json(&["feedback"]);
    let name = |item: &Value| {
        let name = item["id"].as_str().or(item["path"].as_str()).unwrap();
        let line = item["line"].as_u64().map(|line| format!(":{line}"));
        format!("{name}{}", line.unwrap_or_default())
    };
    listing["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(name)
        .collect()
}

#[test]
fn numbers_stay_fixed_to_the_last_listing_and_the_latest_answer_wins() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    assert!(refusal(&sandbox, &["feedback", "1", "wrong"]).contains("no number 1"));
    assert_eq!(
        listed(&sandbox),
        ["API", "total.py", "web/user.js:2", "web/user.js:4"]
    );
    assert_eq!(
        sandbox.stdout(&["feedback", "1", "wrong"]),
        "jev-lens: noted as wrong: rule API\n"
    );
    assert_eq!(
        sandbox.json(&["feedback", "2", "RIGHT"])["subject"]["path"],
        "total.py"
    );
    assert_eq!(sandbox.json(&["feedback", "1", "right"])["recorded"], true);

    let events = sandbox.events().len();
    assert_eq!(sandbox.json(&["feedback", "1", "right"])["recorded"], false);
    assert_eq!(sandbox.events().len(), events);
    assert_eq!(listed(&sandbox), ["web/user.js:2", "web/user.js:4"]);
    let report = sandbox.json(&["report"]);
    assert_eq!(report["labels"], json!({ "right": 2 }));
    assert_eq!(report["rules"]["API"]["precision"]["share"], 1.0);
}

#[test]
fn a_file_a_debris_item_and_a_rule_are_labelled_by_name() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    sandbox.stdout(&["feedback", "--file=total.py", "wrong"]);
    sandbox.stdout(&["feedback", "--file=web/user.js", "--line=2", "right"]);
    sandbox.stdout(&[
        "feedback",
        "--cwd=web",
        "--file=user.js",
        "--line=4",
        "wrong",
    ]);
    sandbox.stdout(&["feedback", "--rule=API", "right"]);
    assert_eq!(listed(&sandbox), [""; 0]);

    for (args, expected) in [
        (&["--file=total.py", "missed"][..], "was raised"),
        (&["--file=other.py", "wrong"], "no verdict has held"),
        (
            &["--file=web/user.js", "--line=3", "wrong"],
            "no finding or debris is",
        ),
        (&["--rule=NONE", "wrong"], "no rule `NONE`"),
        (&["--file=total.py", "maybe"], "not an answer"),
        (&["--file=total.py"], "one finding and one answer"),
        (&["wrong"], "one finding and one answer"),
    ] {
        let said = refusal(&sandbox, &[&["feedback"], args].concat());
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn a_green_can_be_marked_missed_long_after_its_commit() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    let greens = || sandbox.json(&["replay", "--calibrate"])["greens_missed"].clone();
    assert_eq!(
        (&greens()["count"], &greens()["of"]),
        (&json!(0), &json!(1))
    );
    sandbox.stdout(&["feedback", "--file", "calm.py", "missed"]);
    assert_eq!(greens()["count"], 1);
    assert_eq!(
        sandbox.json(&["feedback", "--file", "calm.py", "right"])["label"],
        "fine"
    );
    assert_eq!(greens()["count"], 0);
}

#[test]
fn a_label_holds_until_the_content_changes_and_an_open_fail_outlives_a_later_pass() {
    let jev = scripted_jev();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Add a total", || {
        agent.write("total.py", risky(70));
        agent.write("api/orders.py", "query(1)\n");
    });
    sandbox.stdout(&["feedback", "--file=total.py", "wrong"]);
    agent.turn("Add the users", || agent.write("api/users.py", "users()\n"));
    assert_eq!(
        sandbox.json(&["feedback", "--rule=API", "wrong"])["label"],
        "wrong"
    );
    assert_eq!(listed(&sandbox), [""; 0]);
    agent.turn("Raise the total", || agent.write("total.py", risky(80)));
    assert_eq!(listed(&sandbox), ["total.py"]);
}

#[test]
fn an_agent_can_neither_label_nor_tune_nor_forget() {
    let jev = scripted_jev();
    let mut sandbox = play(&jev);
    let events = sandbox.events();
    sandbox.set("CLAUDE_CODE_CHILD_SESSION", "1");
    for args in [
        &["feedback", "--file=total.py", "wrong"][..],
        &["feedback"],
        &["replay", "--calibrate", "--apply", "--yes"],
        &["forget", "--yes"],
    ] {
        assert!(refusal(&sandbox, args).contains("agent's shell"));
    }
    assert_eq!(sandbox.events(), events);
}

#[test]
fn the_listing_says_what_each_finding_was() {
    let scene = crate::viewer::scene::Scene::judged();
    let listing = scene.stdout(&["feedback"]);
    for words in [
        "behavior change at line 2 in authorize",
        "// Loop over the items",
        "console.log(\"item\", item);",
    ] {
        assert!(listing.contains(&format!("\n      {words}")), "{listing}");
    }
    let items = scene.json(&["feedback"])["items"].take();
    assert!(
        items
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["text"].is_string()),
        "{items:#}"
    );
}
