//! A strict stand-in for Jev on loopback.
//!
//! It checks the key, the wire format and the token limits as the real service does, and can
//! produce each of its faults. Its answers come from a rule that the test chooses, so they say
//! nothing about Jev's accuracy. It uses nothing from the crate, so benchmarks include it by path.

mod answers;
mod fault;
pub mod http;
mod validate;

use std::io::BufReader;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use serde_json::{Map, Value, json};

pub use answers::pick;
pub use fault::Fault;
use http::{Request, Response};

pub const KEY: &str = "fake-jev-key";
/// The version that answers.
pub const MODEL: &str = "jev-1.14.0";
/// For [`FakeJev::fail`]: until healed.
pub const ALWAYS: usize = usize::MAX;

type Answerer = dyn Fn(&Value, &str) -> Value + Send + Sync;

pub struct FakeJev {
    address: SocketAddr,
    server: Arc<Server>,
}

struct Server {
    answer: Box<Answerer>,
    state: Mutex<State>,
    stopped: AtomicBool,
}

#[derive(Default)]
struct State {
    requests: Vec<Value>,
    rejections: Vec<String>,
    bytes_received: usize,
    in_flight: usize,
    max_in_flight: usize,
    latency: Duration,
    keyless: bool,
    model: Option<&'static str>,
    faults: Vec<PlannedFault>,
}

struct PlannedFault {
    applies: Box<dyn Fn(&Value) -> bool + Send>,
    fault: Fault,
    times: usize,
}

impl FakeJev {
    pub const KEY: &str = KEY;

    /// An ideal reviewer: a noul is 0.95 when its subject holds the text `DANGER`, else 0.03.
    ///
    /// The subject is the items of `state.files` that the question names, by place or by path, else
    /// the whole state. Debris nouls (`d0`, `d1`, ...) are 0.95. A choice takes its first option,
    /// and a score its lowest level, or its highest on `DANGER`.
    pub fn reviewer() -> Self {
        Self::with(answers::review)
    }

    /// Answers by `rule(request, question id)`. For a noul that is the probability of yes. For a
    /// choice or score it is the place of the pick, from 0 for the first option to 1 for the last.
    pub fn with(rule: impl Fn(&Value, &str) -> f64 + Send + Sync + 'static) -> Self {
        Self::answering(move |request, id| {
            answers::from_number(&request["questions"][id], rule(request, id))
        })
    }

    /// Answers with whatever `answer(request, question id)` returns; see [`pick`].
    pub fn answering(answer: impl Fn(&Value, &str) -> Value + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let server = Arc::new(Server {
            answer: Box::new(answer),
            state: Mutex::default(),
            stopped: AtomicBool::new(false),
        });
        let accepting = Arc::clone(&server);
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                if accepting.stopped.load(Ordering::SeqCst) {
                    break;
                }
                let server = Arc::clone(&accepting);
                thread::spawn(move || server.serve(&connection));
            }
        });
        Self { address, server }
    }

    /// For `JEV_LENS_BASE_URL`.
    pub fn url(&self) -> String {
        format!("{}/v1/systemone", self.root())
    }

    /// For `TYPESAFE_BASE_URL`.
    pub fn root(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Every body received, in order, the failed ones too.
    pub fn requests(&self) -> Vec<Value> {
        self.server.state().requests.clone()
    }

    /// Why requests were turned down, planned faults aside. A correct client leaves this empty.
    pub fn rejections(&self) -> Vec<String> {
        self.server.state().rejections.clone()
    }

    /// The size of all bodies received.
    pub fn bytes_received(&self) -> usize {
        self.server.state().bytes_received
    }

    pub fn max_in_flight(&self) -> usize {
        self.server.state().max_in_flight
    }

    pub fn set_latency(&self, latency: Duration) {
        self.server.state().latency = latency;
    }

    /// Names another model in its replies.
    pub fn answer_as(&self, model: &'static str) {
        self.server.state().model = Some(model);
    }

    /// Stops asking for a key, like a self-hosted server.
    pub fn allow_keyless(&self) {
        self.server.state().keyless = true;
    }

    /// Meets the next `times` requests with `fault`. Each retry is a request.
    pub fn fail(&self, fault: Fault, times: usize) {
        self.plan(|_| true, fault, times);
    }

    /// Meets every request whose body `applies` with `fault`.
    pub fn fail_when(&self, applies: impl Fn(&Value) -> bool + Send + 'static, fault: Fault) {
        self.plan(applies, fault, ALWAYS);
    }

    pub fn heal(&self) {
        self.server.state().faults.clear();
    }

    fn plan(&self, applies: impl Fn(&Value) -> bool + Send + 'static, fault: Fault, times: usize) {
        self.server.state().faults.push(PlannedFault {
            applies: Box::new(applies),
            fault,
            times,
        });
    }
}

impl Drop for FakeJev {
    fn drop(&mut self) {
        self.server.stopped.store(true, Ordering::SeqCst);
        // Wakes the accepting thread so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

impl Server {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn serve(&self, connection: &TcpStream) {
        connection.set_nodelay(true).unwrap();
        let mut reader = BufReader::new(connection);
        while let Some(request) = Request::read(&mut reader) {
            if !self.respond(&request).send(connection) {
                break;
            }
        }
    }

    fn respond(&self, request: &Request) -> Response {
        let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let (latency, keyless) = {
            let mut state = self.state();
            state.requests.push(body.clone());
            state.bytes_received += request.body.len();
            state.in_flight += 1;
            state.max_in_flight = state.max_in_flight.max(state.in_flight);
            (state.latency, state.keyless)
        };
        let response = match validate::admit(request, &body, keyless) {
            Ok(input_tokens) => self.answer_or_fail(&body, input_tokens),
            Err(rejection) => {
                let why = format!("{} {}", rejection.status, rejection.body);
                self.state().rejections.push(why);
                rejection
            }
        };
        thread::sleep(latency);
        self.state().in_flight -= 1;
        response
    }

    fn answer_or_fail(&self, body: &Value, input_tokens: usize) -> Response {
        let fault = self.state().take_fault(body);
        let ids = body["questions"].as_object().unwrap().keys();
        let answers: Map<String, Value> = ids
            .map(|id| (id.clone(), (self.answer)(body, id)))
            .collect();
        let usage = json!({ "input_tokens": input_tokens, "output_tokens": 20 * answers.len() });
        let model = self.state().model.unwrap_or(MODEL);
        let reply = json!({ "model": model, "usage": usage, "answers": answers });
        match fault {
            Some(fault) => fault.response(body, reply),
            None => Response::json(200, &reply),
        }
    }
}

impl State {
    fn take_fault(&mut self, body: &Value) -> Option<Fault> {
        let mut faults = self.faults.iter_mut();
        let planned = faults.find(|planned| planned.times > 0 && (planned.applies)(body))?;
        planned.times -= 1;
        Some(planned.fault)
    }
}
