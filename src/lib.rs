//! jev-lens tells a developer whether a coding agent's change needs a look.
//!
//! The library exists for the binary, its tests and its benchmarks; it promises no stable API.
//! `docs/internals/architecture.md` has the flow and the layers.

pub mod actions;
pub mod ask;
pub mod change;
pub mod chat;
pub mod cli;
pub mod debris;
pub mod display;
pub mod events;
pub mod filekind;
pub mod gate;
pub mod git;
pub mod hooks;
pub mod hosts;
pub mod insights;
pub mod jev;
pub mod judge;
pub mod ledger;
pub mod lockfile;
pub mod mcp;
pub mod names;
pub mod oid;
pub mod platform;
pub mod privacy;
pub mod projections;
pub mod repo_path;
pub mod rules;
pub mod settings;
pub mod setup;
pub mod shell;
pub mod signals;
pub mod store;
pub mod survey;
pub mod syntax;
pub mod text;
pub mod tracking;
pub mod viewer;

/// A property test tries the same cases on every run, and writes no file.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
