//! The gate: should a person see this action before it runs?
//!
//! An *action* is one tool call. Its *signals* are Jev's answers about it, and the *policy* turns
//! signals into a decision. The hook and the `jev_gate_action` tool share both.

mod policy;
mod questions;

pub use policy::{Decision, HIGH_BLAST_RADIUS, Options, Ruling, Signals, decide};
pub use questions::{BLAST_LEVELS, BLAST_RADIUS, QUESTION_VERSION, request, signals};
