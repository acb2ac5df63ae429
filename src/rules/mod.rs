//! Repository rules: plain Markdown policies, each judged against a change.
//!
//! A *rule* is one block of `.jev/rules.md`, or a *built-in*. Its *evidence* is the part of a
//! change in its scope, sent in *slices* that each fit one request. Jev's raw answers are a
//! *judgment*, and a judgment and thresholds give *findings*, each with one
//! of five outcomes. Nothing here knows of turns or the journal.

pub mod builtin;
pub mod config;
pub mod judging;
pub mod outcome;
pub mod parse;
pub mod policy;
pub mod questions;
pub mod rule;
mod slices;

/// Where a repository keeps its rules.
pub const RULES_PATH: &str = ".jev/rules.md";
/// Where a repository keeps its thresholds and vetoes.
pub const CONFIG_PATH: &str = ".jev/config.yaml";
/// Both names under which the config is read.
pub const CONFIG_PATHS: [&str; 2] = [CONFIG_PATH, ".jev/config.yml"];
/// What `rules init` writes.
pub const STARTER_RULES: &str = include_str!("starter.md");

const NOT_UTF8: &str = "the file is UTF-16 or not text; save it as UTF-8";
