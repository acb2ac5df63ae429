//! Why a chat model gave no answer, in words that hold nothing that was sent.

use crate::hosts::Host;
use crate::jev;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("`{}` is not on PATH, so {} cannot review", .0.program, .0.name())]
    HostMissing(Host),
    #[error("{} is not logged in; start `{}` and log in", .0.name(), .0.program)]
    LoggedOut(Host),
    #[error(
        "{name} is not logged in; log in, or set `host_api_key: true` to have {1} billed",
        name = .0.name()
    )]
    KeyWithheld(Host, &'static str),
    #[error("{name} failed ({1}); see whether it runs by itself, and update it", name = .0.name())]
    HostFailed(Host, String),
    #[error("the reviewer's usage or rate limit was reached; try again later")]
    RateLimited,
    #[error("the reviewer did not answer in time (JEV_LENS_REVIEWER_TIMEOUT_MS)")]
    Timeout,
    #[error(
        "it is too long for the reviewer's context window; widen that, or lower JEV_LENS_MAX_CHARS"
    )]
    TooLarge,
    #[error("the reviewer declined to answer")]
    Refused,
    /// Any other request would fail in the same way.
    #[error("{0}")]
    Unusable(String),
    #[error("{0}")]
    Failed(String),
    /// The request was not sent.
    #[error("{0}")]
    OverLimit(String),
}

impl Error {
    /// Whether there is no use in sending more for now.
    pub fn affects_every_request(&self) -> bool {
        !matches!(
            self,
            Self::TooLarge | Self::Refused | Self::Failed(_) | Self::HostFailed(..)
        )
    }

    /// Whether it is one of our own bounds, and no fault of the reviewer's.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::OverLimit(_) | Self::Timeout | Self::TooLarge)
    }
}

/// The faults of HTTP are the same for both, and the remedies are not.
impl From<jev::Error> for Error {
    fn from(error: jev::Error) -> Self {
        use jev::Error as Http;
        let unusable = |what: String| Self::Unusable(format!("the reviewer's server {what}"));
        let failed = |what: String| Self::Failed(format!("the reviewer's server {what}"));
        match error {
            Http::TooLarge => Self::TooLarge,
            Http::RateLimited(_) => Self::RateLimited,
            Http::Timeout(_) => Self::Timeout,
            Http::Firewall => Self::Refused,
            Http::BadKey(why) | Http::NoKey(why) => unusable(format!(
                "wants a valid key ({why}); run `jev-lens login --reviewer`"
            )),
            Http::NoCredit(why) => {
                unusable(format!("says that the account is out of credit ({why})"))
            }
            Http::UnknownModel(why) => unusable(format!(
                "does not offer this model ({why}); check JEV_LENS_REVIEWER_MODEL"
            )),
            Http::WrongEndpoint(why) => unusable(format!(
                "has no API at this address ({why}); JEV_LENS_REVIEWER usually ends in /v1"
            )),
            Http::Unreachable { host, cause } => {
                unusable(format!("at {host} cannot be reached ({cause})"))
            }
            Http::Proxy { proxy, cause } => {
                unusable(format!("cannot be reached through {proxy} ({cause})"))
            }
            Http::Untrusted { .. } => Self::Unusable(error.to_string()),
            Http::Rejected(why) => failed(format!("rejected the request ({why})")),
            Http::Unavailable(why) => failed(format!("is failing or overloaded ({why})")),
            Http::Disconnected(cause) => failed(format!("broke the connection ({cause})")),
            _ => failed("sent a reply that is not a chat completion".into()),
        }
    }
}
