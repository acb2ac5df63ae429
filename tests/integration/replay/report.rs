//! `report`, in its three forms.

use serde_json::json;

use super::story::{play, project, risky, scripted_jev};
use super::tamper;
use crate::support::agent::Agent;

#[test]
fn the_report_adds_up_the_journal() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    sandbox.stdout(&["strip", "--yes"]);
    let (report, events) = (sandbox.json(&["report"]), sandbox.events());
    let of_type = |kind: &'static str| events.iter().filter(move |event| event["type"] == kind);
    let verdicts = of_type("judged").chain(of_type("compared")).count();
    assert_eq!(
        report["levels"],
        json!({ "ok": 1, "unsure": 1, "look": verdicts - 2 })
    );
    let debris = json!({ "removed": 2, "lines_removed": 2, "deselected": 0, "undone": 2 });
    assert_eq!(report["debris"], debris);
    assert_eq!(
        report["rules"]["API"]["fail"], 2,
        "the turn and the one-off"
    );
    assert_eq!(report["gate"], json!({ "block": 1, "confirm": 1 }));
    assert_eq!(report["usage"]["requests"], jev.requests().len());
    let tokens = of_type("asked").map(|asked| asked["input_tokens"].as_u64().unwrap());
    let tokens: u64 = tokens.sum();
    assert_eq!(report["usage"]["input_tokens"], tokens);
    let cost = report["usage"]["cost_usd"].as_f64().unwrap();
    assert!((cost - jev_lens::jev::cost_usd(tokens)).abs() < 1e-12);
}

#[test]
fn a_line_counts_once_however_many_verdicts_hold_it() {
    let jev = scripted_jev();
    let sandbox = project(&jev);
    let agent = Agent::start(&sandbox, "s");
    agent.turn("Add two names", || {
        agent.write("names.py", "a = 1\nb = 2\n")
    });
    agent.turn("Add a third", || {
        agent.write("names.py", "a = 1\nb = 2\nc = 3\n")
    });
    agent.turn("Add a total", || agent.write("total.py", risky(70)));
    let lines = json!({ "judged": 4, "passed": 3, "no_look": 3 });
    assert_eq!(sandbox.json(&["report"])["lines"], lines);
}

#[test]
fn no_form_holds_a_prompt_a_path_or_code_and_the_page_loads_nothing() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    sandbox.stdout(&["feedback", "--file=total.py", "wrong"]);
    tamper(
        &sandbox,
        r#"UPDATE events SET payload = replace(payload, '"API"', '"<script>\u001b"')"#,
    );
    sandbox.stdout(&["report", "--html", "report.html"]);
    let page = sandbox.read("report.html");
    let root = sandbox.repo.to_str().unwrap();
    for form in [
        &sandbox.stdout(&["report"]),
        &sandbox.stdout(&["report", "--json"]),
        &page,
    ] {
        for private in [
            "marmalade",
            ".py",
            "user.js",
            "query(",
            "pytest",
            "git clean",
            root,
            "\x1b",
        ] {
            assert!(!form.contains(private), "{private} is in {form}");
        }
    }
    for part in ["Reliability", "Trade-off", "&lt;script&gt;"] {
        assert!(page.contains(part), "{part}");
    }
    for part in ["<script", "src=", "href=", "url(", "NaN"] {
        assert!(!page.contains(part), "{part}");
    }
}
