//! `jev-lens review`, in a real terminal.

mod actions;
mod hunks;
mod moving;
pub mod scene;
mod screens;
pub mod terminal;
