//! Syntax trees of source files, and what they prove about a change.

mod assertions;
mod comments;
mod generated;
mod idioms;
mod language;
mod layout;
mod markers;
mod outline;
mod parse;
mod quiet;
mod recent;
mod rows;
mod shape;
mod source;
pub mod symbols;
mod table;

pub(crate) use assertions::{Assertion, assertions};
pub(crate) use comments::{Role, Run};
pub(crate) use generated::is_generated;
pub(crate) use idioms::{Idioms, Topic};
pub use language::Language;
pub(crate) use language::is_function_kind;
pub(crate) use layout::Layout;
pub(crate) use outline::{Declaration, Nature, outline};
pub(crate) use parse::walk;
pub use quiet::{Quiet, quiet_change};
pub(crate) use recent::secrets_in;
pub(crate) use rows::Rows;
pub(crate) use shape::Shape;
pub(crate) use source::{Item, Source};

#[cfg(test)]
mod tests;
