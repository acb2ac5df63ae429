//! Pure folds over events.
//!
//! No fold reads the clock, the environment, git or the network. That is what makes a replay
//! exact.

pub mod checks;
pub mod decisions;
pub mod delivery;
mod headline;
pub mod rules;
mod state;
pub mod state_file;
mod turns;
mod verdict;
pub mod verdict_file;

pub use self::state::{Current, FOLD, State};
pub use self::turns::{Actor, Observation, PromptRef, Turns};
pub use self::verdict::{Texts, compose, compose_alone, outcome};
pub use self::verdict_file::Verdict;
