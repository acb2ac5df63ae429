//! Bad replies and failing servers: visible, never green, and whatever did arrive is kept.

use super::*;
use crate::support::fake_jev::http::Response;

type Rule = fn(&str) -> Response;
type Spoiler = fn(String) -> String;

fn text(prompt: &str) -> String {
    review(prompt, |line| line.contains("DANGER")).to_string()
}

fn error(status: u16, message: &str) -> Response {
    Response::json(status, &json!({ "error": { "message": message } })).header("retry-after", 0)
}

#[test]
fn a_flawed_reply_keeps_its_findings_and_clears_nothing() {
    let spoilers: [(Spoiler, &str); 6] = [
        (|json| format!("```json\n{json}\n```"), "code fence"),
        (|json| format!("Here is my review. {json} Thanks!"), "prose"),
        (|json| json[..json.len() - 2].into(), "cut short"),
        (
            |json| json.replacen("[{", r#"[{"path":"../x.py","p":0.9},{"#, 1),
            "not shown",
        ),
        (
            |json| {
                json.replace(
                    r#""findings":["#,
                    r#""findings":[{"quote":"made(up)","text":"Bad."},"#,
                )
                .replace(",]", "]")
            },
            "not in the change",
        ),
        (
            |json| {
                json.replace(r#""findings":["#, r#""findings":[7,"#)
                    .replace(",]", "]")
            },
            "could not be read",
        ),
    ];
    let (sandbox, reviewer) = trusted_project();
    let agent = Agent::start(&sandbox, "s");
    for (n, (spoil, cause)) in spoilers.into_iter().enumerate() {
        reviewer.respond(move |prompt| completion(spoil(text(prompt))));
        let flagged = turn(
            &agent,
            "app.py",
            harmful().replace("(b1)", &format!("({n})")),
        );
        assert_eq!(
            (found(&flagged, "app.py"), level(&flagged)),
            (vec![9], "look"),
            "{cause}"
        );

        let calm = turn(
            &agent,
            "app.py",
            harmless().replace("b1 + 1", &format!("b1 + {n}")),
        );
        assert_eq!(
            (blockers(&calm), found(&calm, "app.py")),
            (vec!["model_failed"], vec![]),
            "{cause}"
        );
        assert_eq!(row(&calm, "app.py")["attention"], 0.02);
        assert!(sandbox.stdout(&["show"]).contains(cause), "{cause}");
    }
    assert_replays(&sandbox);

    answer_as_usual(&reviewer);
    let asked = reviewer.requests().len();
    assert_eq!(level(&agent.turn("Is it done now?", || {})), "unsure");
    assert_eq!(reviewer.requests().len(), asked);
    assert_eq!(level(&sandbox.json(&["judge"])), "ok");
}

#[test]
fn with_no_answer_the_local_judge_ranks_and_says_why() {
    let refusal = |_: &str| {
        Response::json(
            200,
            &json!({ "choices": [{ "message": { "content": null, "refusal": "No." } }] }),
        )
    };
    let failures: [(Rule, &str); 8] = [
        (
            |_| completion("It all looks good to me."),
            "holds no answer",
        ),
        (|_| completion(""), "holds no answer"),
        (refusal, "declined"),
        (|_| error(429, "slow down"), "rate limit"),
        (|_| error(401, "who?"), "login --reviewer"),
        (|_| error(404, "model not found"), "JEV_LENS_REVIEWER_MODEL"),
        (|prompt| error(500, prompt), "failing or overloaded"),
        (
            |_| Response::new(200, "text/html", "<html>"),
            "not a chat completion",
        ),
    ];
    let (sandbox, reviewer) = trusted_project();
    sandbox.write("app.py", harmless());
    for (fail, cause) in failures {
        reviewer.respond(fail);
        let verdict = sandbox.json(&["judge"]);
        assert_eq!(
            (blockers(&verdict), &verdict["judge"]["backend"]),
            (vec!["model_failed"], &json!("local")),
            "{cause}"
        );
        let shown = sandbox.stdout(&["show"]);
        assert!(
            shown.contains("The reviewer failed")
                && shown.contains(cause)
                && !shown.contains("You are"),
            "{shown}"
        );
    }
    answer_as_usual(&reviewer);
    assert_eq!(level(&sandbox.json(&["judge"])), "ok");
    assert_replays(&sandbox);
}

#[test]
fn a_file_that_is_left_out_or_has_no_probability_is_unjudged_and_alone_is_asked_again() {
    for entry in [
        json!(null),
        json!({ "path": "util.py", "p": 7 }),
        json!({ "path": "util.py", "p": "low" }),
    ] {
        let (sandbox, reviewer) = project();
        reviewer.respond(move |prompt| {
            let first = review(prompt, |line| line.contains("DANGER"))["files"][0].take();
            completion(json!({ "files": Vec::from_iter([first, entry.clone()].into_iter().filter(Value::is_object)) }))
        });
        sandbox.write("app.py", harmful());
        sandbox.write("util.py", "u = 2\n");
        let verdict = sandbox.json(&["judge"]);
        assert_eq!(
            (
                found(&verdict, "app.py"),
                &row(&verdict, "util.py")["attention"]
            ),
            (vec![9], &Value::Null)
        );

        answer_as_usual(&reviewer);
        assert_eq!(row(&sandbox.json(&["judge"]), "util.py")["attention"], 0.02);
        assert!(!reviewer.prompts()[1].contains("DANGER"));
    }
}

#[test]
fn a_hang_ends_in_an_unjudged_row() {
    let (mut sandbox, reviewer) = project();
    sandbox.set("JEV_LENS_REVIEWER_TIMEOUT_MS", 500);
    reviewer.hold(true);
    let verdict = turn(&Agent::start(&sandbox, "s"), "app.py", harmless());
    assert_eq!(blockers(&verdict), ["file_unjudged"]);
    assert!(
        reasons(&verdict, "app.py", "unjudged")[0]["text"]
            .as_str()
            .unwrap()
            .contains("in time")
    );
}

#[test]
fn a_request_that_is_too_long_or_was_clipped_is_divided() {
    let clipped = |prompt: &str| {
        let choices = json!([{ "message": { "content": review(prompt, |_| false).to_string() } }]);
        Response::json(
            200,
            &json!({ "choices": choices, "usage": { "prompt_tokens": 2048 } }),
        )
    };
    let refusals: [Rule; 2] = [
        |_| error(400, "request exceeds the available context size"),
        clipped,
    ];
    for refuse in refusals {
        let (sandbox, reviewer) = project();
        reviewer.respond(move |prompt| {
            if prompt.len() > 6000 {
                refuse(prompt)
            } else {
                completion(text(prompt))
            }
        });
        sandbox.write("big.py", module(60).replace("return b59", "return DANGER"));
        let verdict = sandbox.json(&["judge"]);
        assert_eq!(found(&verdict, "big.py"), [299]);
        assert!(!blockers(&verdict).contains(&"file_unjudged") && reviewer.requests().len() > 2);
    }
}

#[test]
fn a_server_without_schemas_and_a_model_that_thinks_aloud_both_work() {
    let (sandbox, reviewer) = project();
    let is_first = std::sync::atomic::AtomicBool::new(true);
    reviewer.respond(move |prompt| {
        match is_first.swap(false, std::sync::atomic::Ordering::SeqCst) {
            true => error(400, "response_format is not supported"),
            false => completion(format!("<think>{{\"files\":[]}}</think>\n{}", text(prompt))),
        }
    });
    sandbox.write("app.py", harmful());
    assert_eq!(
        blockers(&sandbox.json(&["judge"])),
        ["file_flagged", "model_untrusted"]
    );
    assert_eq!(
        Vec::from_iter(
            reviewer
                .requests()
                .iter()
                .map(|it| it.0.get("response_format").is_some())
        ),
        [true, false]
    );
}
