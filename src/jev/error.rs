//! What can go wrong with a request, in words that are safe to log and to show.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

use super::proxy::Proxy;
use crate::{privacy, text};

const MAX_MESSAGE_CHARS: usize = 160;
/// A server's message that shares this many characters in a row with the request is quoting it.
const ECHO_CHARS: usize = 16;

/// Each displays as one line that holds neither the key nor anything that was sent.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// Split the request and ask again.
    #[error("the request is over Jev's token limit; send less at a time")]
    TooLarge,
    #[error("Jev rejected the API key ({0}); set a valid TYPESAFE_API_KEY or run `jev-lens login`")]
    BadKey(Response),
    #[error("Jev needs an API key ({0}); set TYPESAFE_API_KEY or run `jev-lens login`")]
    NoKey(Response),
    #[error("the Jev account is out of credit ({0}); add credit with your provider")]
    NoCredit(Response),
    #[error("Jev does not offer this model ({0}); check JEV_LENS_MODEL")]
    UnknownModel(Response),
    #[error(
        "Jev's API is not at this address ({0}); JEV_LENS_BASE_URL must be the whole endpoint, \
         usually ending in /v1/systemone"
    )]
    WrongEndpoint(Response),
    #[error(
        "a firewall in front of Jev refused this content (HTTP 403); the key may be fine, \
         so review this part yourself"
    )]
    Firewall,
    #[error("Jev rejected the request ({0}); check that the endpoint and model accept it")]
    Rejected(Response),
    #[error("Jev's rate limit was reached ({0}); try again later")]
    RateLimited(Response),
    #[error("Jev is failing or overloaded ({0}); try again later")]
    Unavailable(Response),
    #[error("Jev did not answer within {} ms; try again or allow more time", .0.as_millis())]
    Timeout(Duration),
    #[error("cannot reach Jev at {host} ({cause}); check the network and JEV_LENS_BASE_URL")]
    Unreachable { host: String, cause: String },
    #[error("cannot reach Jev through {proxy} ({cause}); mend that, or add Jev's host to NO_PROXY")]
    Proxy { proxy: Proxy, cause: String },
    #[error(
        "the certificate of {host} is not trusted ({cause}); if a proxy or your own CA signed it, \
         set SSL_CERT_FILE to a PEM file with that CA"
    )]
    Untrusted { host: String, cause: String },
    #[error("the connection to Jev broke ({0}); try again")]
    Disconnected(String),
    #[error("Jev's reply {0}; try again, and check JEV_LENS_BASE_URL if it persists")]
    BadReply(&'static str),
    #[error("Jev declined to answer about this content; review it yourself")]
    Refused,
    #[error("Jev's reply left a question unanswered")]
    Unanswered,
    /// The reviewer was asked in Jev's place, and this is why it gave no answer.
    #[error("{0}")]
    Reviewer(String),
    /// The reviewer will be asked once the verdict is out.
    #[error("the reviewer has yet to answer")]
    Deferred,
    /// The request was not sent.
    #[error("the call was cancelled")]
    Cancelled,
}

/// An error response, with the server's own explanation if it is safe to repeat.
#[derive(Debug, Clone, PartialEq)]
pub struct Response {
    status: u16,
    message: Option<String>,
}

impl fmt::Display for Response {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "HTTP {}", self.status)?;
        match &self.message {
            Some(message) => write!(f, ": {message}"),
            None => Ok(()),
        }
    }
}

/// What an error must not repeat.
pub(super) struct Sent<'a> {
    pub key: Option<&'a str>,
    pub model: &'a str,
    pub body: &'a str,
}

impl Error {
    /// Whether the same request may succeed a moment later.
    pub(super) fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::RateLimited(_)
                | Self::Unavailable(_)
                | Self::Timeout(_)
                | Self::Unreachable { .. }
                | Self::Proxy { .. }
                | Self::Disconnected(_)
                | Self::BadReply(_)
        )
    }

    /// Whether any other request would fail in the same way.
    pub fn affects_every_request(&self) -> bool {
        matches!(
            self,
            Self::BadKey(_)
                | Self::NoKey(_)
                | Self::NoCredit(_)
                | Self::UnknownModel(_)
                | Self::WrongEndpoint(_)
                | Self::Unreachable { .. }
                | Self::Proxy { .. }
                | Self::Untrusted { .. }
        )
    }

    /// The error as it reads when the request went through `proxy`, which may be what failed.
    pub(super) fn through(self, proxy: &Proxy) -> Self {
        let proxy = proxy.clone();
        match self {
            Self::Unreachable { cause, .. } => Self::Proxy { proxy, cause },
            Self::Rejected(response) if response.status == 407 => {
                let cause = response.to_string();
                Self::Proxy { proxy, cause }
            }
            other => other,
        }
    }

    /// Reads an error response from TypeSafe or from one of the gateways that carry its API.
    pub(super) fn from_response(status: u16, body: &[u8], sent: &Sent) -> Self {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let error_type = first_string(&json, &["/detail/error_type", "/error_type", "/error/type"]);
        let message = message_of(&json).unwrap_or_default();
        let lowercase = message.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lowercase.contains(phrase));
        // Gateways pass TypeSafe's error on as text, or word it their own way.
        let too_large = error_type == Some("max_tokens_exceeded")
            || says(&["max_tokens_exceeded", "context length", "too many tokens"])
            || says(&[
                "too many questions",
                "too long",
                "too large",
                "context size",
                "context window",
            ]);
        let unknown_model = says(&["model"])
            && (message.contains(sent.model) || says(&["unknown model", "not found"]));
        let response = Response {
            status,
            message: sent.safe_to_repeat(&message),
        };
        match status {
            402 => Self::NoCredit(response),
            _ if error_type == Some("billing_error") => Self::NoCredit(response),
            403 if json.is_null() => Self::Firewall,
            401 | 403 if sent.key.is_none() => Self::NoKey(response),
            401 | 403 => Self::BadKey(response),
            413 => Self::TooLarge,
            400 | 422 if too_large => Self::TooLarge,
            400 | 404 if unknown_model => Self::UnknownModel(response),
            300..=399 | 404 | 405 => Self::WrongEndpoint(response),
            429 => Self::RateLimited(response),
            408 | 500..=599 => Self::Unavailable(response),
            _ => Self::Rejected(response),
        }
    }

    pub(super) fn from_transport(error: reqwest::Error, host: &str) -> Self {
        let is_connect = error.is_connect();
        // The URL may hold a password, and only the innermost cause says anything specific.
        let cause = anyhow::Error::from(error.without_url());
        let cause = printable(&cause.root_cause().to_string());
        let host = host.to_owned();
        if is_connect && cause.contains("certificate") {
            Self::Untrusted { host, cause }
        } else if is_connect {
            Self::Unreachable { host, cause }
        } else {
            Self::Disconnected(cause)
        }
    }
}

impl Sent<'_> {
    fn safe_to_repeat(&self, message: &str) -> Option<String> {
        let message = match self.key {
            Some(key) => message.replace(key, "[key]"),
            None => message.to_owned(),
        };
        let message = printable(&message);
        // Naming the model is no leak, and is how a wrong one is explained.
        let parts = match self.model {
            "" => vec![message.as_str()],
            model => message.split(model).collect(),
        };
        let quotes_request = parts.into_iter().any(|part| {
            let chars: Vec<char> = part.chars().collect();
            let mut runs = chars.windows(ECHO_CHARS).map(String::from_iter);
            runs.any(|run| self.body.contains(&run))
        });
        (!message.is_empty() && !quotes_request).then_some(message)
    }
}

fn printable(message: &str) -> String {
    let redacted = privacy::redact(message);
    text::shorten(text::one_line(&redacted).trim(), MAX_MESSAGE_CHARS).into_owned()
}

/// The explanation in an error body. A raw body is never used, nor the `input` of a validation
/// error: both can hold what was sent.
fn message_of(json: &Value) -> Option<String> {
    let places = [
        "/error",
        "/error/message",
        "/message",
        "/detail",
        "/detail/message",
        "/detail/0/msg",
        "/errors/0/message",
    ];
    first_string(json, &places).map(str::to_owned)
}

fn first_string<'a>(json: &'a Value, pointers: &[&str]) -> Option<&'a str> {
    pointers.iter().find_map(|at| json.pointer(at)?.as_str())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const SENT: Sent = Sent {
        key: Some("the-key"),
        model: "system.ai.typesafeai-jev-1-14-0",
        body: r#"{"model":"system.ai.typesafeai-jev-1-14-0","state":"let launch_codes = load();"}"#,
    };

    fn shown(status: u16, body: &Value) -> String {
        Error::from_response(status, body.to_string().as_bytes(), &SENT).to_string()
    }

    #[test]
    fn every_providers_error_shape_gives_its_message() {
        for body in [
            json!({ "detail": { "error_type": "api_usage_error", "message": "no good" } }),
            json!({ "detail": "no good" }),
            json!({ "detail": [{ "loc": ["body"], "msg": "no good", "input": "private" }] }),
            json!({ "error": { "code": 400, "message": "no good" } }),
            json!({ "message": "no good", "error_type": "invalid_request" }),
            json!({ "error": "no good" }),
            json!({ "errors": [{ "message": "no good" }] }),
        ] {
            assert!(shown(400, &body).contains("(HTTP 400: no good)"), "{body}");
        }
    }

    #[test]
    fn a_gateways_wording_of_the_token_limit_is_recognised() {
        for body in [
            json!({ "error_type": "max_tokens_exceeded" }),
            json!({ "error": { "message": r#"{"detail":{"error_type":"max_tokens_exceeded"}}"# } }),
            json!({ "error": "input exceeds the model's context length" }),
        ] {
            assert_eq!(shown(400, &body), Error::TooLarge.to_string());
        }
    }

    #[test]
    fn a_message_never_repeats_the_key_or_the_request() {
        let line = shown(401, &json!({ "error": "bad key the-key\n\u{1b}[2J" }));
        assert!(line.contains("bad key [key] \\u{1b}[2J"), "{line}");
        let line = shown(
            400,
            &json!({ "error": "cannot read 'launch_codes = load()'" }),
        );
        assert!(line.contains("(HTTP 400)"), "{line}");
    }

    #[test]
    fn a_secret_in_a_message_is_redacted() {
        let token = format!("ghp_{}", "a1B2c3D4e".repeat(4));
        let line = shown(500, &json!({ "error": format!("upstream used {token}") }));
        assert!(line.contains("upstream used [redacted:"), "{line}");
    }

    #[test]
    fn an_unknown_model_is_named() {
        let line = shown(404, &json!({ "error": format!("no model {}", SENT.model) }));
        assert!(line.contains(SENT.model) && line.contains("JEV_LENS_MODEL"));
    }
}
