//! The Neovim plugin, in real headless Neovims: the oldest that it supports and the newest.

mod actions;
mod bad_input;
mod diff;
pub mod editor;
mod findings;
mod hunks;
pub mod interop;
mod paths;
mod popup;
mod routing;
pub mod script;
mod strip;
mod verdicts;
