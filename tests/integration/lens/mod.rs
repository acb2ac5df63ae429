//! The lens from end to end: hooks in, a verdict out.

mod bad_input;
mod commands;
mod demo;
mod durability;
mod formats;
mod history;
mod journal;
mod notices;
mod proof;
mod quiet;
mod repositories;
mod reviews;
mod turns;
mod verdicts;

use serde_json::Value;

use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

/// Ten distinct lines, so that edits can be far enough apart to merge.
const MODULE: &str = "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\nf = 6\ng = 7\nh = 8\ni = 9\nj = 10\n";

/// A project judged by a fake that flags whatever says DANGER.
fn project() -> (Sandbox, FakeJev) {
    let fake = FakeJev::reviewer();
    let mut sandbox = Sandbox::with_files(&[("app.py", MODULE), ("util.py", "u = 1\n")]);
    sandbox.use_jev(&fake);
    (sandbox, fake)
}

fn level(verdict: &Value) -> &str {
    verdict["look"]["verdict"].as_str().unwrap_or("none")
}

/// `MODULE` with some lines replaced.
fn module_with(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(MODULE.to_owned(), |text, (old, new)| {
        text.replacen(old, new, 1)
    })
}

/// The added and removed lines that are pending in `path`.
fn size(verdict: &Value, path: &str) -> (u64, u64) {
    let row = crate::support::agent::row(verdict, path);
    (
        row["added"].as_u64().unwrap(),
        row["removed"].as_u64().unwrap(),
    )
}

/// Everything that the fake was sent, as one text.
fn sent(fake: &FakeJev) -> String {
    Value::from(fake.requests()).to_string()
}
