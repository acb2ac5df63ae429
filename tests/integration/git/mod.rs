//! The git adapter, with real git as the oracle.

mod fixture;
mod history;
mod isolation;
mod layouts;
mod nested;
mod property;
mod retention;
mod snapshots;
mod staged;
mod trees;
mod verdicts;
mod withheld;
