//! Small helpers for showing and shortening text that users wrote.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

/// No person writes or reads a longer line.
pub const MINIFIED_BYTES: usize = 1500;

/// Whether `c` could move the cursor, start an escape sequence or reorder a line.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` as one line that is safe for a terminal or a log.
pub fn one_line(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' | '\n' | '\r' => line.push(' '),
            c if is_unprintable(c) => line.extend(c.escape_unicode()),
            c => line.push(c),
        }
    }
    line.into()
}

/// `text` with each `@` that a host could take for the mention of a file written as JSON may.
pub fn escape_mentions(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut previous = ' ';
    for c in text.chars() {
        match c {
            '@' if !(previous.is_ascii_alphanumeric() || previous == '/') => {
                safe.push_str("\\u0040")
            }
            c => safe.push(c),
        }
        previous = c;
    }
    safe
}

/// At most `limit` characters of `text`, the last of them an ellipsis if any were dropped.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return text.into();
    }
    let kept = text.chars().take(limit.saturating_sub(1));
    kept.chain(['…']).collect::<String>().into()
}

/// "1 file", "2 files".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// "3 hours ago".
pub fn ago(age: std::time::Duration) -> String {
    let seconds = age.as_secs() as usize;
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    match units.into_iter().find(|&(size, _)| seconds >= size) {
        Some((size, unit)) => format!("{} ago", count(seconds / size, unit)),
        None => "just now".into(),
    }
}

/// The first `digits` hex digits of the SHA-256 of `bytes`.
pub fn digest(bytes: impl AsRef<[u8]>, digits: usize) -> String {
    let mut hash = hex::encode(Sha256::digest(bytes));
    hash.truncate(digits);
    hash
}

/// The last `chars` characters of `text`.
pub fn tail(text: &str, chars: usize) -> &str {
    &text[text
        .char_indices()
        .nth_back(chars)
        .map_or(0, |(at, c)| at + c.len_utf8())..]
}

/// A probability as every surface shows it: rounded down, so that a score just under a threshold
/// does not seem to reach it.
pub fn probability(p: f64) -> String {
    format!("{:.2}", (p * 100.0 + 1e-6).floor() / 100.0)
}

/// "a, b and 3 more", naming at most `limit` of `items`.
pub fn some_of(items: &[impl ToString], limit: usize) -> String {
    let named: Vec<String> = items.iter().take(limit).map(ToString::to_string).collect();
    match items.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_and_line_breaks_become_plain_text() {
        assert_eq!(one_line("a\x1b[2J\nb\u{202e}"), "a\\u{1b}[2J b\\u{202e}");
    }

    #[test]
    fn shortening_counts_characters_not_bytes() {
        assert_eq!(shorten("привет", 6), "привет");
        assert_eq!(shorten("привет🙂", 6), "приве…");
    }
}
