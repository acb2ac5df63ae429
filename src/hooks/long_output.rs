//! Drops the middle of a command's long output from a payload. Decoding it would take longer than
//! all the rest of the hook.

use std::ops::Range;

use bstr::ByteSlice;

use super::input::Output;

/// The fields in which hosts put a command's output.
const FIELDS: [&str; 7] = [
    "stdout",
    "stderr",
    "error",
    "output",
    "tool_response",
    "llmContent",
    "returnDisplay",
];

/// A host may state the exit status at the start.
const HEAD_BYTES: usize = 1024;

/// A line of its own, in place of what was dropped.
pub const GAP: &str = "[jev-lens: output left out]";

/// What is kept of the end.
const TAIL_BYTES: usize = Output::MAX_BYTES / 2;

/// Shortens each long output in `json`, which may be only the start of a payload.
pub fn shorten(json: &mut Vec<u8>) {
    // A payload opens with a brace.
    let mut previous = 0..0;
    while let Some(mut string) = next_string(json, previous.end + 1) {
        let is_output = || {
            FIELDS
                .iter()
                .any(|it| json[previous.clone()] == *it.as_bytes())
                && json[previous.end + 1..string.start - 1].trim_ascii() == b":"
        };
        if string.len() > Output::MAX_BYTES && is_output() {
            // The last escape may not have arrived in full.
            let last = string.end - HEAD_BYTES;
            if let Some(from) = boundary(json, string.start + HEAD_BYTES..last - TAIL_BYTES)
                && let Some(to) = boundary(json, last - TAIL_BYTES..last)
            {
                let gap = format!("\\n{GAP}\\n");
                string.end = string.end + gap.len() - (to - from);
                json.splice(from..to, gap.into_bytes());
            }
        }
        previous = string;
    }
}

/// What follows the first quote at `from` or later, up to the closing one or else to the end.
fn next_string(json: &[u8], from: usize) -> Option<Range<usize>> {
    let start = from + json.get(from..)?.find_byte(b'"')? + 1;
    let closes = |&end: &usize| {
        let backslashes = json[start..end].iter().rev().take_while(|&&it| it == b'\\');
        backslashes.count() % 2 == 0
    };
    let mut quotes = json[start..].find_iter(b"\"").map(|at| start + at);
    Some(start..quotes.find(closes).unwrap_or(json.len()))
}

/// The first place in `range` that is inside neither a character nor an escape.
fn boundary(json: &[u8], mut range: Range<usize>) -> Option<usize> {
    let may_be_half_a_pair = |at: usize| json[at..].starts_with(b"\\u");
    range.find(|&at| {
        json[at].is_ascii() && !json[at - 5..at].contains(&b'\\') && !may_be_half_a_pair(at)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn only_the_middle_of_an_output_goes_and_the_rest_still_decodes() {
        let pieces = [
            "\\",
            "\"",
            "\n",
            "\x1b",
            "é",
            "😀",
            "a",
            "word ",
            "\"stdout\":\"",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..8 {
            let noise: String = (0..Output::MAX_BYTES)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let text = format!("Exit code 1\n{noise}\n1 failed");
            let payload = json!({ "a": ["output", text], "content": text, "stdout": text });
            let payload = payload.to_string().replace('😀', "\\ud83d\\ude00");
            let mut short = Vec::new();
            for chunk in payload.as_bytes().chunks(random.usize(30_000..300_000)) {
                short.extend(chunk);
                shorten(&mut short);
            }
            let short: Value = serde_json::from_slice(&short).unwrap();
            assert!(short["content"] == text && short["a"][1] == text);
            let kept = short["stdout"].as_str().unwrap();
            let (head, tail) = kept.split_once(&format!("\n{GAP}\n")).unwrap();
            assert!(head.len() > 100 && text.starts_with(head));
            assert!(tail.len() > TAIL_BYTES / 6 && text.ends_with(tail));
        }
    }
}
