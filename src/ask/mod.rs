//! The road to a model.

mod asker;
pub mod ban;
pub mod grouping;

pub use self::asker::{Answered, Asker};
pub use self::ban::endpoint;

/// Hears what the judge is doing, and how many of how many steps are done.
pub type Progress<'a> = &'a dyn Fn(&str, usize, usize);
