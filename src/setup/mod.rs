//! Installing jev-lens into the hosts and editors, taking it out again, and checking on it.
//!
//! A *target* is one host, for all repositories or for one. Its *layout* is what an installation
//! consists of: *folders* that are ours alone, and *edits* to files that are the user's. A *receipt*
//! remembers what the edits cannot tell afterwards. A host is run only to ask its version.

mod assets;
mod binary;
mod check;
mod config_file;
pub mod doctor;
mod editor;
mod folder;
mod hosts;
mod json;
mod receipt;
pub mod reviewer;
mod target;
pub mod vsix;

pub use binary::Binary;
pub use check::{Check, Status};
pub use config_file::Uneditable;
pub use editor::{Editor, Extension};
pub use hosts::{check_version, is_present};
pub use target::Target;
