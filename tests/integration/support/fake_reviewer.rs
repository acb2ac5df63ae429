//! A stand-in for an OpenAI-compatible API on loopback. Its answers come from a rule.

use std::io::BufReader;
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::fake_jev::http::{Request, Response};

pub const MODEL: &str = "fake-reviewer";
pub const SENTENCE: &str = "This line does harm whenever it runs.";

type Rule = dyn Fn(&str) -> Response + Send + Sync;

pub struct FakeReviewer {
    address: SocketAddr,
    shared: Arc<(Mutex<State>, Condvar)>,
}

struct State {
    rule: Arc<Rule>,
    /// Each body, with the key that came with it.
    requests: Vec<(Value, Option<String>)>,
    is_held: bool,
}

impl FakeReviewer {
    /// Finds a fault in each changed line that says DANGER.
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let rule: Arc<Rule> =
            Arc::new(|prompt| completion(review(prompt, |line| line.contains("DANGER"))));
        let state = State {
            rule,
            requests: Vec::new(),
            is_held: false,
        };
        let shared = Arc::new((Mutex::new(state), Condvar::new()));
        let serving = Arc::clone(&shared);
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let shared = Arc::clone(&serving);
                thread::spawn(move || {
                    let request = Request::read(&mut BufReader::new(&connection));
                    request.map(|it| respond(&it, &shared).send(&connection))
                });
            }
        });
        Self { address, shared }
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// From now on `rule` makes the response to a prompt.
    pub fn respond(&self, rule: impl Fn(&str) -> Response + Send + Sync + 'static) {
        self.shared.0.lock().unwrap().rule = Arc::new(rule);
    }

    /// While it is held, it takes requests and answers none.
    pub fn hold(&self, is_held: bool) {
        self.shared.0.lock().unwrap().is_held = is_held;
        self.shared.1.notify_all();
    }

    pub fn requests(&self) -> Vec<(Value, Option<String>)> {
        self.shared.0.lock().unwrap().requests.clone()
    }

    pub fn prompts(&self) -> Vec<String> {
        self.requests()
            .iter()
            .map(|(body, _)| prompt_in(body).to_owned())
            .collect()
    }
}

impl Default for FakeReviewer {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for FakeReviewer {
    fn drop(&mut self) {
        self.hold(false);
    }
}

fn prompt_in(body: &Value) -> &str {
    body["messages"][0]["content"].as_str().unwrap_or_default()
}

fn respond(request: &Request, (state, released): &(Mutex<State>, Condvar)) -> Response {
    let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
    let is_sound = (&*request.method, &*request.path) == ("POST", "/v1/chat/completions")
        && body["stream"] == false
        && body.get("tools").is_none()
        && !prompt_in(&body).is_empty();
    if !is_sound {
        return Response::json(404, &json!({ "error": { "message": "no such route" } }));
    }
    let mut state = state.lock().unwrap();
    state
        .requests
        .push((body.clone(), request.headers.get("authorization").cloned()));
    let rule = Arc::clone(&released.wait_while(state, |it| it.is_held).unwrap().rule);
    rule(prompt_in(&body))
}

pub fn completion(content: impl ToString) -> Response {
    completion_by(MODEL, content)
}

pub fn completion_by(model: &str, content: impl ToString) -> Response {
    let message = json!({ "role": "assistant", "content": content.to_string() });
    let choices = json!([{ "index": 0, "message": message, "finish_reason": "stop" }]);
    Response::json(200, &json!({ "model": model, "choices": choices }))
}

/// The reply of a reviewer for whom the changed lines that are `harmful` are all that is wrong.
pub fn review(prompt: &str, harmful: impl Fn(&str) -> bool) -> Value {
    let file = |section: &str| {
        let finding = |row: &str| {
            let (number, rest) = row.split_once(' ')?;
            let text = rest
                .strip_prefix('+')
                .filter(|_| number.parse::<u32>().is_ok());
            let text = text
                .or(row.strip_prefix("  -"))
                .filter(|text| harmful(text))?;
            Some(
                json!({ "line": number.parse::<u32>().ok(), "quote": text.trim(), "text": SENTENCE }),
            )
        };
        let findings: Vec<Value> = section.lines().filter_map(finding).collect();
        let p = if findings.is_empty() { 0.02 } else { 0.9 };
        json!({ "path": section.lines().next(), "p": p, "findings": findings })
    };
    json!({ "files": Vec::from_iter(prompt.split("\n# FILE ").skip(1).map(file)) })
}
