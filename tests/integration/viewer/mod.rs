//! `jev-lens review`, in a real terminal.

mod actions;
pub mod scene;
mod screens;
pub mod terminal;
