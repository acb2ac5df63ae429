//! The one integration-test binary. Every test runs in its own [`support::sandbox::Sandbox`].

mod by_hunk;
mod checks;
mod debris;
mod delivery;
mod faults;
mod git;
mod hosts;
mod jev;
mod layers;
mod lens;
mod mcp;
mod nvim;
mod pending;
mod piles;
mod privacy;
mod real_vscode;
mod replay;
mod reviewer;
mod rules;
mod signals;
pub mod support;
mod surfaces;
mod turns;
mod viewer;
