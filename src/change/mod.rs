//! What changed between two trees.

pub mod diff;
pub mod diff_reader;
mod file;
pub mod folds;
pub mod hunks;
mod ignore;
pub mod keys;
mod notebook;
mod patch;
mod reading;
pub mod renames;
pub mod sections;
pub mod splice;

pub use self::file::{ChangedFile, Unreadable, text_in, with_renames};
pub use self::ignore::{Ignore, Treatment, patterns_in};
pub use self::patch::Patch;
pub use self::reading::Reading;
