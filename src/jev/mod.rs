//! The client for Jev, TypeSafe's System One API.
//!
//! A *request* holds one *state* (the material to read) and any number of *questions* about it.
//! A *noul* is a yes/no question, answered by the probability of yes; a *choice* picks one label;
//! a *score* picks a place on ordered levels. A *reply* holds only the answers that proved valid,
//! so a caller must treat an absent answer as unknown, never as "no".
//!
//! Only `ask` can have a client, and a request holds only redacted text.

mod client;
mod error;
mod proxy;
mod reply;
mod request;
mod retry;
mod size;
mod tokens;
mod transport;

pub use client::{Client, DEFAULT_URL, Endpoint, Limits};
pub use error::Error;
pub use reply::{Answer, Choice, Given, Reply, Score};
pub use request::{Kind, Question, Request};
pub use size::{Size, pack};
pub use tokens::{
    BYTES_PER_TOKEN, MAX_REQUEST_TOKENS, MAX_STATE_TOKENS, cost_usd, estimate_tokens,
};
pub use transport::Transport;

// These need a permit, which nothing outside this crate can make.
#[cfg(test)]
#[path = "../../tests/unit/jev_client.rs"]
mod client_tests;
