//! Tells a `sed` that prints or edits from one that could do more: its scripts can read, write
//! and run things of their own.

use std::iter::Peekable;
use std::str::Chars;

use super::harmless::Effect;
use crate::shell::{Word, is_among};

pub(super) fn effect(arguments: &[Word]) -> Effect<'_> {
    let (mut scripts, mut files, mut in_place) = (Vec::new(), Vec::new(), false);
    let mut words = arguments.iter().peekable();
    while let Some(word) = words.next() {
        match word.as_str() {
            "-e" | "-ne" | "--expression" => scripts.extend(words.next()),
            "-i" | "-Ei" | "-ri" | "--in-place" | "-i.bak" => {
                in_place = true;
                // BSD sed wants a suffix, and is given an empty one.
                words.next_if(|suffix| suffix.text.is_empty());
            }
            flag if is_among(flag, "-n -E -r -nE -En -s -z --quiet") => {}
            option if option.starts_with('-') => return Effect::Unknown,
            _ => files.push(word),
        }
    }
    if scripts.is_empty() && !files.is_empty() {
        scripts.push(files.remove(0));
    }
    if scripts.is_empty() || !scripts.iter().all(|script| is_plain(&script.text)) {
        Effect::Unknown
    } else if in_place {
        Effect::Edits(files)
    } else {
        Effect::Reads
    }
}

/// Whether `script` only substitutes, deletes, prints and quits.
fn is_plain(script: &str) -> bool {
    let mut chars = script.chars().peekable();
    while let Some(c) = chars.next() {
        let is_plain = match c {
            '/' => skip_part(&mut chars, '/', true),
            's' => chars.next().is_some_and(|delimiter| {
                "/|#,@:!~%".contains(delimiter)
                    && skip_part(&mut chars, delimiter, true)
                    && skip_part(&mut chars, delimiter, false)
            }),
            // Addresses, separators, the harmless commands and the harmless flags of `s`.
            _ => c.is_ascii_digit() || "$,+~! ;\n{}dpq=gI".contains(c),
        };
        if !is_plain {
            return false;
        }
    }
    true
}

/// Passes over a pattern or a replacement. Versions of sed disagree about a delimiter inside
/// brackets, so that fails.
fn skip_part(chars: &mut Peekable<Chars>, delimiter: char, is_pattern: bool) -> bool {
    let mut open_brackets = 0_usize;
    while let Some(c) = chars.next() {
        match c {
            _ if c == delimiter => return open_brackets == 0,
            '\\' if open_brackets == 0 => drop(chars.next()),
            '[' if is_pattern && open_brackets == 0 => {
                open_brackets = 1;
                chars.next_if_eq(&'^');
                chars.next_if_eq(&']');
            }
            '[' if is_pattern && chars.peek().is_some_and(|&c| ":.=".contains(c)) => {
                open_brackets += 1;
            }
            ']' => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
    }
    false
}
