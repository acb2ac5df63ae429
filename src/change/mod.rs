//! What changed between two trees.

pub mod diff;
mod file;
pub mod hunks;
mod ignore;
pub mod keys;
pub mod renames;

pub use self::file::{ChangedFile, Unreadable, text_in, with_renames};
pub use self::ignore::Ignore;
