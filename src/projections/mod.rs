//! Pure folds over events.
//!
//! No fold reads the clock, the environment, git or the network. That is what makes a replay
//! exact.

pub mod ban;
pub mod checks;
pub mod decisions;
pub mod delivery;
mod last_run;
pub mod line_notes;
mod roots;
pub mod rules;
mod spells;
mod state;
pub mod state_file;
pub mod traces;
mod turns;
mod undo;
pub mod verdict;

pub use self::last_run::{Fold, LastRun};
pub use self::roots::Roots;
pub use self::spells::{Spell, Spells};
pub use self::state::{Current, Decision, FOLD, State};
pub use self::turns::{Activity, Actor, EARLIER_PROMPTS, Observation, PromptRef, Turns};
pub use self::verdict::{Texts, Verdict, compose, verdict};
