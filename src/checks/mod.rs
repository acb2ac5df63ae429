//! The checks lane: did the tests really pass, and is this action risky?
//!
//! Nothing here knows of hosts or of the journal. Code decides what it can, Jev supplies
//! probabilities for the rest, and a pure policy turns those into a decision.

mod arguments;
pub mod excerpt;
pub mod gate;
pub mod ledger;
mod place;
pub mod shell;
pub mod stop;
mod thresholds;
mod verification;

pub use place::Place;
pub use thresholds::{Lean, Thresholds};
pub use verification::Kind;
