//! Jev's token limits and price, and an estimate of tokens that errs on the high side.

use serde_json::Value;

/// The most that a state and all its questions may hold.
pub const MAX_REQUEST_TOKENS: u64 = 64_000;
/// The most that a state and any one of its questions may hold.
pub(super) const MAX_STATE_AND_QUESTION_TOKENS: u64 = 32_000;
/// The largest state that leaves room for a long question.
pub const MAX_STATE_TOKENS: u64 = 30_000;

const USD_PER_MILLION_INPUT_TOKENS: f64 = 0.042;
/// No text is estimated to be sparser than this.
pub const BYTES_PER_TOKEN: u64 = 3;
const LETTERS_PER_TOKEN: u32 = 4;
const SPACES_PER_TOKEN: u32 = 4;

/// What `input_tokens` cost. Output is free.
pub fn cost_usd(input_tokens: u64) -> f64 {
    input_tokens as f64 * USD_PER_MILLION_INPUT_TOKENS / 1e6
}

/// The tokens that `text` takes as a string in a request.
///
/// Jev's tokenizer is not published. Prose runs at about 3.7 characters a token, but hashes,
/// minified code and non-Latin text are far denser, so this takes the larger of a count by size
/// and a count by kind of character. A text never needs more than the sum of its lines, so callers
/// can pack line by line.
pub fn estimate_tokens(text: &str) -> u64 {
    let escaped_bytes: u64 = text.bytes().map(escaped_len).sum();
    count_pieces(text).max(escaped_bytes.div_ceil(BYTES_PER_TOKEN))
}

/// The tokens of a JSON value, with its keys, quotes and separators.
pub(super) fn estimate_value(value: &Value) -> u64 {
    const PUNCTUATION: u64 = 2;
    let mut total = 0;
    let mut unvisited = vec![value];
    while let Some(value) = unvisited.pop() {
        total += PUNCTUATION;
        match value {
            Value::String(text) => total += estimate_tokens(text),
            Value::Array(items) => unvisited.extend(items),
            Value::Object(fields) => {
                total += fields.keys().map(|k| estimate_tokens(k) + 1).sum::<u64>();
                unvisited.extend(fields.values());
            }
            scalar => total += estimate_tokens(&scalar.to_string()),
        }
    }
    total
}

fn escaped_len(byte: u8) -> u64 {
    match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        0..0x20 => 6,
        _ => 1,
    }
}

/// Cuts `text` where byte-pair tokenizers commonly do: within long words, at a capital, and
/// around each digit and sign.
fn count_pieces(text: &str) -> u64 {
    let (mut pieces, mut letters, mut spaces) = (0, 0, 0);
    let mut previous = '\n';
    for c in text.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            letters = 0;
        }
        letters = if c.is_ascii_alphabetic() {
            letters + 1
        } else {
            0
        };
        spaces = if c == ' ' { spaces + 1 } else { 0 };
        pieces += match c {
            'a'..='z' | 'A'..='Z' => u64::from(letters % LETTERS_PER_TOKEN == 1),
            // A lone space joins the word after it.
            ' ' => u64::from(spaces % SPACES_PER_TOKEN == 2),
            c if c.is_ascii() => 1,
            c => c.len_utf8() as u64 - 1,
        };
        previous = c;
    }
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn chars_per_token(text: &str) -> f64 {
        text.chars().count() as f64 / estimate_tokens(text) as f64
    }

    #[test]
    fn prose_is_overestimated_but_not_wildly() {
        let rate = chars_per_token("The retry loop gives up after the third failed attempt. ");
        assert!((2.5..=3.0).contains(&rate), "{rate}");
    }

    #[test]
    fn dense_text_counts_far_more_than_prose() {
        assert!(chars_per_token("9f86d081884c7d659a2feaa0c55ad015") < 1.4);
        assert!(chars_per_token("if(!a[i]){b=c?d:e;f(g,h)}") < 1.2);
        assert!(chars_per_token("привет") <= 1.0);
        assert!(chars_per_token("変更を確認") <= 0.5);
        assert!(chars_per_token("🙂🙂") < 0.4);
    }

    #[test]
    fn three_million_tokens_cost_about_thirteen_cents() {
        assert!((cost_usd(3_000_000) - 0.126).abs() < 1e-9);
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_text_needs_no_more_than_its_lines(text in "([a-zA-Z0-9 \"\t{}я🙂]{0,30}\n){0,8}") {
            let by_line: u64 = text.split_inclusive('\n').map(estimate_tokens).sum();
            prop_assert!(estimate_tokens(&text) <= by_line);
        }

        #[test]
        fn a_string_is_never_under_a_third_of_its_wire_size(text in any::<String>()) {
            let value = Value::from(text);
            prop_assert!(estimate_value(&value) * 3 >= value.to_string().len() as u64);
        }
    }
}
