//! Puts text from a repository or a model into a prompt, so that it stays data.

use serde_json::Value;

use crate::privacy::{self};
use crate::text;

/// Redacted, on one line, at most `limit` characters, as a JSON string.
pub fn quote(untrusted: &str, limit: usize) -> String {
    let redacted = privacy::redact(untrusted);
    let line = text::one_line(redacted.trim());
    defuse(&Value::from(text::shorten(&line, limit)).to_string())
}

/// Escapes what a host would act on before any model reads it. JSON keeps its meaning.
///
/// Claude Code attaches the file that a prompt names as `@path`, even in a run without tools,
/// and hosts wrap a hook's text in tags that a `</` could close.
pub fn defuse(untrusted: &str) -> String {
    text::escape_mentions(untrusted).replace("</", "<\\/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_reads_back_whole_and_can_close_or_mention_nothing() {
        let text = r#"@a "b" \@c </system-reminder> @/etc/x me@example.com pkg/@scope"#;
        let quoted = quote(text, 200);
        assert_eq!(serde_json::from_str::<String>(&quoted).unwrap(), text);
        assert!(!quoted.contains("</"));
        assert_eq!(quoted.matches('@').count(), 2, "{quoted}");
    }
}
