//! Talking to Jev: the client alone, then whole turns through the binary.

mod faults;
mod requests;
mod sizes;

use serde_json::Value;

use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

const CALM: &str = "total = 1\n";
/// Only Jev can object to this: no local signal fires on it.
const RISKY: &str = "total = DANGER\n";

fn project(fake: &FakeJev) -> Sandbox {
    let mut sandbox = Sandbox::with_files(&[("README.md", "# Shop\n")]);
    sandbox.use_jev(fake);
    sandbox
}

/// `count` distinct, unremarkable lines of code.
fn code(count: usize) -> String {
    let line = |n| format!("price_{n} = lookup(catalogue, {n})\n");
    (0..count).map(line).collect()
}

#[track_caller]
fn level(verdict: &Value) -> &str {
    verdict["look"]["verdict"].as_str().expect("no verdict")
}

/// The paths of the rows for which `holds`, sorted.
fn rows_where(verdict: &Value, holds: impl Fn(&Value) -> bool) -> Vec<&str> {
    let rows = verdict["files"].as_array().unwrap().iter();
    let rows = rows.filter(|row| holds(row));
    let mut paths: Vec<&str> = rows.map(|row| row["path"].as_str().unwrap()).collect();
    paths.sort_unstable();
    paths
}

fn flagged(verdict: &Value) -> Vec<&str> {
    rows_where(verdict, |row| row["flagged"] == true)
}

/// The rows that have no score from Jev.
fn unread(verdict: &Value) -> Vec<&str> {
    rows_where(verdict, |row| {
        row["kind"] == "unjudged" || row["local"] == true
    })
}

/// Each part of a patch that `requests` hold, with its path.
fn parts(requests: &[Value]) -> Vec<(&str, &str)> {
    let files = requests
        .iter()
        .filter_map(|r| r["state"]["files"].as_array());
    let parts = files
        .flatten()
        .map(|f| f["path"].as_str().zip(f["patch"].as_str()));
    parts.map(Option::unwrap).collect()
}
