//! Text that a program wrote.

use crate::privacy::pattern::Pattern;
use crate::text::MINIFIED_BYTES;

const HEAD_BYTES: usize = 3000;
const HEAD_ROWS: usize = 6;

/// Whether its first lines say so, it starts as a bundle does, or most of it is on very long lines.
pub(crate) fn is_generated(text: &str) -> bool {
    static MARK: Pattern = Pattern::new(
        r"(?i)@generated|(?:auto-?|code )generated|generated (?:by|from|with)|do not edit",
    );
    static BUNDLE: Pattern = Pattern::new(
        r"(?m)^var __(?:defProp|create|getOwnPropNames|commonJS|esm|require) =|__webpack_(?:require|modules)__",
    );
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let long = text
        .lines()
        .map(str::len)
        .filter(|&bytes| bytes > MINIFIED_BYTES);
    head.lines().take(HEAD_ROWS).any(|line| MARK.is_match(line))
        || BUNDLE.is_match(head)
        || 2 * long.sum::<usize>() > text.len()
}
