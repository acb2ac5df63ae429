//! jev-lens tells a developer whether a coding agent's change needs a look.
//!
//! The library exists for the binary, its tests and its benchmarks; it promises no stable API.
//! `docs/architecture.md` has the flow and the layers.

pub mod checks;
pub mod cli;
pub mod credentials;
pub mod debris;
pub mod diagnostics;
pub mod diff;
pub mod display;
pub mod events;
pub mod filekind;
pub mod git;
pub mod history;
pub mod hooks;
pub mod jev;
pub mod judge;
pub mod mcp;
pub mod platform;
pub mod privacy;
pub mod projections;
pub mod repo_path;
pub mod rules;
pub mod settings;
pub mod setup;
pub mod signals;
pub mod syntax;
pub mod text;
pub mod tracking;
