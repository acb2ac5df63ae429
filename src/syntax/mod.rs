//! Syntax trees of source files, and what they prove about a change.

mod language;
mod table;

pub use language::Language;
