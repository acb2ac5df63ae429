//! Pure folds over events, and the [`Store`] that keeps their files up to date.
//!
//! No fold reads the clock, the environment, git or the network. That is what makes a replay
//! exact.

pub mod checks;
mod decisions;
pub mod delivery;
mod export;
mod headline;
pub mod rules;
mod state;
mod state_file;
mod store;
mod turns;
mod verdict;
pub mod verdict_file;

pub use self::decisions::remove_lines_of;
pub use self::export::export;
pub use self::state::{Current, State};
pub use self::state_file::is_judging;
pub use self::store::{Locked, Store};
pub use self::turns::{Actor, Observation, PromptRef, Turns};
pub use self::verdict::{compose, compose_alone, outcome};
pub use self::verdict_file::Verdict;
