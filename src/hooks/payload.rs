//! Reads one JSON value from a host that may never close the pipe.

use std::io::{self, BufReader, Read};
use std::time::Duration;

use anyhow::{Context, Result};
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::platform;

const MAX_BYTES: u64 = 128 * 1024 * 1024;

/// Standard input, which ends after this long a silence.
struct Impatient(Duration);

impl Read for Impatient {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if platform::stdin_is_ready(self.0) {
            io::stdin().read(buffer)
        } else {
            Ok(0)
        }
    }
}

pub fn read(patience: Duration) -> Result<Value> {
    // Larger than the buffer inside `Stdin`, which is then bypassed and cannot hide input from `poll`.
    let stdin = |patience| BufReader::with_capacity(64 * 1024, Impatient(patience).take(MAX_BYTES));
    let raw =
        Box::<RawValue>::deserialize(&mut serde_json::Deserializer::from_reader(stdin(patience)))
            // Spares the host a broken pipe.
            .inspect_err(|_| drop(io::copy(&mut stdin(patience / 20), &mut io::sink())))
            .context("the payload is not one JSON value of at most 128 MiB")?;
    let parsed = serde_json::from_str(raw.get())
        .or_else(|_| serde_json::from_str(&without_half_characters(raw.get())));
    parsed.context("the payload cannot be decoded")
}

/// Hosts written in JavaScript cut long text in the middle of an emoji, leaving half of its
/// escape pair, which no Rust string can hold.
fn without_half_characters(json: &str) -> String {
    let escapes = r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})";
    let mend = |escape: &Captures<'_>| {
        if escape.get(1).is_some() {
            "\u{fffd}".to_owned()
        } else {
            escape[0].to_owned()
        }
    };
    Regex::new(escapes)
        .expect("the pattern is valid")
        .replace_all(json, mend)
        .into_owned()
}
