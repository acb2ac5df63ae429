//! Sends findings back to the agent. `events::delivery` defines the words.

pub mod bounded;
mod consent;
mod host;
pub mod mail;
mod remediation;
mod request;

pub use self::remediation::after_verdict;
