//! Replay, feedback, calibration, the report, retention and `forget`.

mod calibrate;
mod decisions;
mod feedback;
mod fixture;
mod folds;
mod forget;
mod migration;
mod report;
mod retention;
mod story;

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::Value;

use crate::support::sandbox::Sandbox;

fn journal(sandbox: &Sandbox) -> Connection {
    Connection::open(sandbox.repo_data().join("journal.db")).unwrap()
}

/// Runs `sql` on events that the product would never change.
fn tamper(sandbox: &Sandbox, sql: &str) {
    let sql = format!("DROP TRIGGER IF EXISTS events_are_never_changed; {sql}");
    journal(sandbox).execute_batch(&sql).unwrap();
}

/// The exit status and the JSON of a command that may fail.
fn attempt(sandbox: &Sandbox, args: &[&str]) -> (i32, Value) {
    let output = sandbox.run(&[args, &["--json"]].concat());
    let report = serde_json::from_slice(&output.stdout).unwrap();
    (output.status.code().unwrap(), report)
}

#[track_caller]
fn refusal(sandbox: &Sandbox, args: &[&str]) -> String {
    let output = sandbox.run(args);
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn files_under(dir: &Path) -> Vec<PathBuf> {
    let (mut files, mut waiting) = (Vec::new(), vec![dir.to_owned()]);
    while let Some(path) = waiting.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => waiting.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.push(path),
        }
    }
    files
}

fn files_holding(dir: &Path, bytes: impl AsRef<[u8]>) -> Vec<PathBuf> {
    use bstr::ByteSlice;
    let mut files = files_under(dir);
    files.retain(|file| fs::read(file).is_ok_and(|found| found.contains_str(&bytes)));
    files
}
