//! Syntax trees of source files, and what they prove about a change.

mod comments;
mod language;
mod layout;
mod markers;
mod quiet;
mod shape;
mod source;
mod table;

pub(crate) use comments::{Role, Run};
pub use language::Language;
pub(crate) use layout::Layout;
pub use quiet::{Quiet, quiet_change};
pub(crate) use shape::Shape;
pub(crate) use source::{Item, Source};

#[cfg(test)]
mod tests;
