//! The ways in which Jev, or something in front of it, fails.

use serde_json::{Value, json};

use super::http::{Delivery, Response};

/// Faults with a retried status ask for a wait of 1 ms, which keeps tests quick.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    /// 400.
    TooManyTokens,
    /// 400.
    UnknownModel,
    /// 401.
    BadKey,
    /// 402.
    NoCredit,
    /// 403 in JSON.
    NoKey,
    /// 403 in HTML.
    Firewall,
    NotFound,
    /// 408.
    RequestTimeout,
    /// 413.
    PayloadTooLarge,
    /// 415.
    UnsupportedMediaType,
    /// 422, echoing the state.
    Invalid,
    /// 429.
    RateLimited,
    /// 429 with a `Retry-After` of this many seconds.
    RetryAfter(u32),
    /// 500 in plain text.
    ServerError,
    /// 502 in HTML, asking for no particular wait.
    BadGateway,
    /// 529.
    Overloaded,
    /// 307 to another path of this server.
    Redirect,
    /// 200 in HTML, as from a captive portal.
    HtmlBody,
    /// 200 with 9 MiB of padding.
    HugeBody,
    /// Headers and half the body, then nothing.
    StalledBody,
    /// Headers and half the body, then the connection closes.
    CutBody,
    /// No question is answered.
    NoAnswers,
    /// The last question is not answered.
    MissingAnswer,
    /// The last question is refused.
    RefusedAnswer,
    /// The last answer's numbers are negative.
    OutOfRange,
}

impl Fault {
    /// What is sent for `request` in place of `reply`.
    pub(super) fn response(self, request: &Value, mut reply: Value) -> Response {
        let detail = |status, detail: Value| Response::json(status, &json!({ "detail": detail }));
        let html = |status| Response::new(status, "text/html", "<html><h1>Sorry</h1></html>");
        let briefly = |response: Response| response.header("retry-after-ms", 1);
        let rate_limited = || Response::error(429, "rate_limit_error", "Rate limit exceeded");
        let with_last_answer = |answer: Option<Value>| {
            let mut reply = reply.clone();
            let answers = reply["answers"].as_object_mut().unwrap();
            let id = answers.keys().next_back().unwrap().clone();
            answers.remove(&id);
            answers.extend(answer.map(|answer| (id, answer)));
            Response::json(200, &reply)
        };
        match self {
            Self::TooManyTokens => detail(400, json!({ "error_type": "max_tokens_exceeded" })),
            Self::UnknownModel => {
                let message = format!("Unknown model: {}", request["model"].as_str().unwrap());
                Response::error(400, "api_usage_error", &message)
            }
            Self::BadKey => Response::error(401, "authentication_error", "Invalid API key"),
            Self::NoCredit => Response::error(402, "billing_error", "No credits remain"),
            Self::NoKey => Response::error(403, "authentication_error", "Missing API key"),
            Self::Firewall => html(403),
            Self::NotFound => detail(404, json!("Not Found")),
            Self::RequestTimeout => briefly(Response::new(408, "text/plain", "")),
            Self::PayloadTooLarge => Response::new(413, "text/plain", "Payload Too Large"),
            Self::UnsupportedMediaType => detail(415, json!("Unsupported Media Type")),
            Self::Invalid => detail(
                422,
                json!([{
                    "loc": ["body", "state"], "msg": "Invalid value", "type": "value_error",
                    "input": request["state"],
                }]),
            ),
            Self::RateLimited => briefly(rate_limited()),
            Self::RetryAfter(seconds) => rate_limited().header("retry-after", seconds),
            Self::ServerError => briefly(Response::new(500, "text/plain", "Server Error")),
            Self::BadGateway => html(502),
            Self::Overloaded => briefly(Response::error(529, "overloaded_error", "Overloaded")),
            Self::Redirect => html(307).header("location", "/elsewhere"),
            Self::HtmlBody => html(200),
            Self::HugeBody => {
                let padded = reply.to_string() + &" ".repeat(9 << 20);
                Response::new(200, "application/json", padded)
            }
            Self::StalledBody => Response::json(200, &reply).delivered(Delivery::Stalled),
            Self::CutBody => Response::json(200, &reply).delivered(Delivery::Cut),
            Self::NoAnswers => {
                reply["answers"] = json!({});
                Response::json(200, &reply)
            }
            Self::MissingAnswer => with_last_answer(None),
            Self::RefusedAnswer => with_last_answer(Some(json!({ "type": "refusal" }))),
            Self::OutOfRange => {
                let mut answers = reply["answers"].as_object().unwrap().values();
                let mut answer = answers.next_back().unwrap().clone();
                let fields = answer.as_object_mut().unwrap().values_mut();
                fields
                    .filter(|v| v.is_number())
                    .for_each(|v| *v = json!(-0.5));
                with_last_answer(Some(answer))
            }
        }
    }
}
