//! The one integration-test binary. Every test runs in its own [`support::sandbox::Sandbox`].

mod checks;
mod debris;
mod git;
mod hosts;
mod jev;
mod mcp;
mod nvim;
mod privacy;
mod rules;
mod signals;
pub mod support;
mod viewer;
