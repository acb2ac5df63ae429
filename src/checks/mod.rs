//! The checks lane: did the tests really pass, and is this action risky?
//!
//! Nothing here knows of hosts or of the journal. Code decides what it can, Jev supplies
//! probabilities for the rest, and a pure policy turns those into a decision.

pub mod gate;
mod thresholds;

pub use thresholds::{Lean, Thresholds};
