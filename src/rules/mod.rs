//! Repository rules: plain Markdown policies, each judged against a change.

pub mod config;
pub mod gate;

/// Where a repository keeps its rules.
pub const RULES_PATH: &str = ".jev/rules.md";
/// Where a repository keeps its thresholds and vetoes.
pub const CONFIG_PATH: &str = ".jev/config.yaml";
