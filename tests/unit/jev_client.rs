//! The client against the fake, over real sockets.

#[allow(unused, reason = "the integration tests use the rest")]
#[path = "../integration/support/fake_jev/mod.rs"]
mod fake_jev;

use std::time::Duration;

use crate::ask::Permit;
use crate::jev::{Client, Endpoint, Error, Limits, Question, Reply, Request};
use crate::privacy::RedactedJson;
use serde_json::json;

use self::fake_jev::{ALWAYS, FakeJev, Fault, KEY, MODEL};

const LIMITS: Limits = Limits {
    timeout: Duration::from_secs(30),
    retries: 2,
    concurrency: 8,
};
const ONCE: Limits = Limits {
    retries: 0,
    ..LIMITS
};
const PATCH: &str = "+let launch_codes = DANGER;";

fn endpoint(fake: &FakeJev) -> Endpoint {
    Endpoint {
        url: fake.url(),
        key: Some(KEY.into()),
        model: "jev-latest".into(),
    }
}

fn request(patch: &str) -> Request {
    let areas = [("logic", "Runtime code"), ("tests", "Test code")];
    let reach = Question::score("Who notices?", &["Nobody", "Some", "All"]);
    Request {
        state: RedactedJson::new(json!({ "patch": patch })),
        questions: vec![
            ("area".into(), Question::choice("What is edited?", areas)),
            ("reach".into(), reach),
            ("look".into(), Question::noul("Risky?", "Risky", "Calm")),
        ],
    }
}

fn ask_all(endpoint: Endpoint, limits: Limits, requests: &[Request]) -> Vec<Result<Reply, Error>> {
    let client = Client::new(&Permit::FOR_TESTS, endpoint, limits).unwrap();
    client.ask_all(requests, |_| {}, &|| false)
}

fn ask(fake: &FakeJev, limits: Limits) -> Result<Reply, Error> {
    ask_all(endpoint(fake), limits, &[request(PATCH)]).remove(0)
}

fn failing(fault: Fault, times: usize) -> FakeJev {
    let fake = FakeJev::reviewer();
    fake.fail(fault, times);
    fake
}

#[test]
fn all_three_kinds_of_question_are_answered() {
    let fake = FakeJev::reviewer();
    let reply = ask(&fake, LIMITS).unwrap();
    assert_eq!(reply.noul("look"), Some(0.95));
    assert_eq!(reply.choice("area").unwrap().choice, "logic");
    assert!(reply.score("reach").unwrap().score > 1.9);
    assert_eq!(reply.model, MODEL);
    assert!((1..=request(PATCH).estimated_tokens()).contains(&reply.input_tokens));
    assert_eq!(fake.requests(), [json!(request(PATCH).body("jev-latest"))]);
}

#[test]
fn each_error_names_its_remedy_and_only_passing_ones_are_retried() {
    for (fault, attempts, words) in [
        (Fault::TooManyTokens, 1, "token limit"),
        (Fault::PayloadTooLarge, 1, "token limit"),
        (Fault::UnknownModel, 1, "JEV_LENS_MODEL"),
        (Fault::BadKey, 1, "jev-lens login"),
        (Fault::NoKey, 1, "jev-lens login"),
        (Fault::NoCredit, 1, "add credit"),
        (Fault::Firewall, 1, "the key may be fine"),
        (Fault::NotFound, 1, "JEV_LENS_BASE_URL"),
        (Fault::Redirect, 1, "HTTP 307"),
        (Fault::UnsupportedMediaType, 1, "HTTP 415"),
        (Fault::Invalid, 1, "HTTP 422: Invalid value"),
        (Fault::RetryAfter(3600), 1, "rate limit"),
        (Fault::RateLimited, 3, "rate limit"),
        (Fault::RequestTimeout, 3, "HTTP 408"),
        (Fault::ServerError, 3, "HTTP 500"),
        (Fault::Overloaded, 3, "HTTP 529"),
    ] {
        let fake = failing(fault, ALWAYS);
        let line = ask(&fake, LIMITS).unwrap_err().to_string();
        assert!(line.contains(words), "{fault:?}: {line}");
        assert!(!line.contains(KEY) && !line.contains("launch_codes"));
        assert_eq!(fake.requests().len(), attempts, "{fault:?}");
    }
}

#[test]
fn a_broken_body_is_an_error_and_a_retry_mends_it() {
    for (fault, words) in [
        (Fault::HtmlBody, "is not JSON"),
        (Fault::HugeBody, "too long"),
        (Fault::CutBody, "connection to Jev broke"),
        (Fault::NoAnswers, "no valid answer"),
        (Fault::BadGateway, "HTTP 502"),
    ] {
        let fake = failing(fault, 2);
        let line = ask(&fake, ONCE).unwrap_err().to_string();
        assert!(line.contains(words), "{fault:?}: {line}");
        assert_eq!(ask(&fake, LIMITS).unwrap().answers.len(), 3, "{fault:?}");
    }
}

#[test]
fn a_retry_waits_as_long_as_the_server_asks() {
    let fake = failing(Fault::RetryAfter(1), 1);
    assert!(ask(&fake, LIMITS).unwrap().latency_ms >= 1000);
}

#[test]
fn the_timeout_covers_a_body_that_never_ends() {
    let timeout = Duration::from_millis(300);
    let result = ask(&failing(Fault::StalledBody, 1), Limits { timeout, ..ONCE });
    assert_eq!(result, Err(Error::Timeout(timeout)));
}

#[test]
fn only_the_missing_or_invalid_answer_is_asked_for_again() {
    for fault in [Fault::MissingAnswer, Fault::OutOfRange] {
        let fake = failing(fault, 1);
        assert_eq!(ask(&fake, LIMITS).unwrap().answers.len(), 3);
        let again = fake.requests().remove(1);
        let ids: Vec<_> = again["questions"].as_object().unwrap().keys().collect();
        assert_eq!(ids, ["look"]);
    }
}

#[test]
fn answers_that_arrived_survive_a_failed_retry() {
    let fake = failing(Fault::OutOfRange, 1);
    fake.fail(Fault::NoCredit, ALWAYS);
    let reply = ask(&fake, LIMITS).unwrap();
    assert_eq!((reply.answers.len(), reply.noul("look")), (2, None));
}

#[test]
fn a_refusal_is_neither_a_no_nor_asked_again() {
    let fake = failing(Fault::RefusedAnswer, ALWAYS);
    assert_eq!(ask(&fake, LIMITS).unwrap().noul("look"), None);
    assert_eq!(fake.requests().len(), 1);

    let mut lone = request(PATCH);
    lone.questions.truncate(1);
    let results = ask_all(endpoint(&fake), LIMITS, &[lone]);
    assert_eq!(results, [Err(Error::Refused)]);
}

#[test]
fn the_largest_request_that_fits_is_accepted_and_a_larger_one_is_not_sent() {
    for line in ["+plain words here\n", "+\"\\\t\u{1}\n", "+привет 🙂 変更\n"] {
        let fake = FakeJev::reviewer();
        let sized = |lines: usize| request(&line.repeat(lines));
        let sizes: Vec<usize> = (0..20_000).collect();
        let too_many = sizes.partition_point(|lines| sized(*lines).fits());
        let requests = [sized(too_many - 1), sized(too_many)];
        let results = ask_all(endpoint(&fake), LIMITS, &requests);
        assert!(results[0].is_ok(), "{:?}", fake.rejections());
        assert_eq!(results[1], Err(Error::TooLarge));
        assert_eq!(fake.requests().len(), 1);
    }
}

#[test]
fn a_batch_keeps_its_order_and_its_concurrency() {
    let fake = FakeJev::with(|request, _| {
        let patch = request["state"]["patch"].as_str().unwrap();
        patch.parse::<f64>().unwrap() / 100.0
    });
    fake.set_latency(Duration::from_millis(250));
    let requests: Vec<_> = (0..24).map(|n| request(&n.to_string())).collect();
    let mut reported = Vec::new();
    let client = Client::new(&Permit::FOR_TESTS, endpoint(&fake), LIMITS).unwrap();
    let results = client.ask_all(&requests, |index| reported.push(index), &|| false);
    for (n, result) in results.into_iter().enumerate() {
        assert_eq!(result.unwrap().noul("look"), Some(n as f64 / 100.0));
    }
    reported.sort();
    assert_eq!(reported, Vec::from_iter(0..24));
    assert_eq!(fake.max_in_flight(), 8);
}

#[test]
fn one_client_serves_one_batch_after_another() {
    let fake = FakeJev::reviewer();
    let client = Client::new(&Permit::FOR_TESTS, endpoint(&fake), ONCE).unwrap();
    for _ in 0..3 {
        client
            .ask_all(&[request(PATCH)], |_| {}, &|| false)
            .remove(0)
            .unwrap();
    }
    assert_eq!(fake.requests().len(), 3);
}

#[test]
fn a_batch_stops_sending_when_nothing_can_get_through() {
    for (fault, most) in [(Fault::NoCredit, 8), (Fault::ServerError, 15)] {
        let fake = failing(fault, ALWAYS);
        let results = ask_all(endpoint(&fake), ONCE, &vec![request(PATCH); 100]);
        assert_eq!(results.iter().filter(|r| r.is_err()).count(), 100);
        assert!(fake.requests().len() <= most, "{fault:?}");
    }
}

#[test]
fn a_firewall_on_some_content_does_not_stop_the_rest() {
    let fake = FakeJev::reviewer();
    fake.fail_when(|body| body["state"]["patch"] == PATCH, Fault::Firewall);
    let mut requests = vec![request(PATCH); 30];
    requests.push(request("+calm"));
    let results = ask_all(endpoint(&fake), LIMITS, &requests);
    assert_eq!(results[29], Err(Error::Firewall));
    assert!(results[30].is_ok());
}

#[test]
fn a_key_is_sent_only_when_there_is_one() {
    let fake = FakeJev::reviewer();
    let ask_with = |key: Option<&str>| {
        let key = key.map(str::to_owned);
        let endpoint = Endpoint {
            key,
            ..endpoint(&fake)
        };
        ask_all(endpoint, LIMITS, &[request(PATCH)]).remove(0)
    };
    assert!(matches!(ask_with(Some("wrong")), Err(Error::BadKey(_))));
    assert!(matches!(ask_with(None), Err(Error::NoKey(_))));
    fake.allow_keyless();
    assert!(ask_with(None).is_ok());
}

#[test]
fn a_failed_handshake_names_the_host_and_no_credentials() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap().to_string();
    let hanging_up = std::thread::spawn(move || drop(listener.accept()));
    let endpoint = Endpoint {
        url: format!("https://me:hunter2@{host}/v1/systemone?k=hunter2"),
        key: Some(KEY.into()),
        model: "jev-latest".into(),
    };
    let debug = format!("{endpoint:?}");
    let error = ask_all(endpoint, ONCE, &[request(PATCH)])
        .remove(0)
        .unwrap_err();
    hanging_up.join().unwrap();
    assert!(matches!(error, Error::Unreachable { .. }), "{error}");
    for shown in [debug, error.to_string()] {
        assert!(shown.contains(&host) && !shown.contains("hunter2") && !shown.contains(KEY));
    }
}

#[test]
fn a_malformed_address_or_key_is_refused_without_being_shown() {
    let fake = FakeJev::reviewer();
    let refusal = |endpoint| {
        Client::new(&Permit::FOR_TESTS, endpoint, LIMITS)
            .err()
            .unwrap()
            .to_string()
    };
    for url in ["", "localhost:8080", "file:///jev"] {
        let endpoint = Endpoint {
            url: url.into(),
            ..endpoint(&fake)
        };
        assert!(refusal(endpoint).contains("JEV_LENS_BASE_URL"));
    }
    let key = Some("two words".to_owned());
    let line = refusal(Endpoint {
        key,
        ..endpoint(&fake)
    });
    assert!(line.contains("no spaces") && !line.contains("two words"));
}
