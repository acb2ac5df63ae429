//! The Neovim plugin, in real headless Neovims: the oldest that it supports and the newest.

mod actions;
mod bad_input;
mod diff;
mod editor;
mod findings;
mod interop;
mod popup;
mod routing;
mod strip;
mod verdicts;
