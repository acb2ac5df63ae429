//! The words that differ between removed lines and those that took their place.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

use super::change::Text;
use crate::change::diff::{self, Replacement};

/// In more text than this, like words are alike by chance.
const MAX_BYTES: usize = 16 << 10;

/// In the old text and in the new one, in order.
pub type Words = [Vec<Range<usize>>; 2];

pub fn differing(texts: [&Text; 2], lines: &Replacement) -> Words {
    let bytes = [texts[0].bytes_of(&lines.old), texts[1].bytes_of(&lines.new)];
    if bytes.iter().any(|it| it.is_empty() || it.len() > MAX_BYTES) {
        return Words::default();
    }
    let starts = [0, 1].map(|side| token_starts(&texts[side].whole, &bytes[side]));
    let [old, new] = [0, 1].map(|side| {
        let (text, starts) = (&texts[side].whole, &starts[side]);
        let hash = |index: usize| {
            // Indentation goes with its first word, or it would pair with that of any new line.
            let is_first = index == 0 || text[..starts[index]].ends_with('\n');
            let is_indent = is_first && text[starts[index]..].starts_with([' ', '\t']);
            let end = starts[(index + 1 + usize::from(is_indent)).min(starts.len() - 1)];
            FixedState::default().hash_one(&text[starts[index]..end])
        };
        Vec::from_iter((0..starts.len() - 1).map(hash))
    });
    let mut words = Words::default();
    for Replacement { old, new } in diff::replacements_by_hash(&old, &new) {
        for (side, tokens) in [old, new].into_iter().enumerate() {
            words[side].push(starts[side][tokens.start]..starts[side][tokens.end]);
        }
    }
    words
}

/// Those of `words` in the `line` that starts at byte `start`, unless they are most of it.
pub fn in_line(words: &[Range<usize>], line: &str, start: usize) -> Vec<Range<usize>> {
    let clip = |at: usize| at.clamp(start, start + line.len()) - start;
    let trimmed = |at: Range<usize>| match line[at.clone()].trim_start().len() {
        0 => at,
        inked => at.end - inked..at.end,
    };
    let own = words.iter().map(|it| clip(it.start)..clip(it.end));
    let own = Vec::from_iter(own.filter(|it| !it.is_empty()).map(trimmed));
    let ink = |text: &str| text.split_whitespace().map(str::len).sum::<usize>();
    let marked: usize = own.iter().map(|it| ink(&line[it.clone()])).sum();
    if 3 * marked > 2 * ink(line) {
        Vec::new()
    } else {
        own
    }
}

/// Where each word, run of blanks and single sign starts, and where the last one ends.
fn token_starts(text: &str, bytes: &Range<usize>) -> Vec<usize> {
    let class = |c: char| (c.is_alphanumeric() || c == '_', c == ' ' || c == '\t');
    let (mut starts, mut before) = (Vec::new(), (false, false));
    for (at, c) in text[bytes.clone()].char_indices() {
        if class(c) == (false, false) || class(c) != before {
            starts.push(bytes.start + at);
        }
        before = class(c);
    }
    starts.push(bytes.end);
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(old: &str, new: &str) -> Vec<String> {
        let texts = [old, new].map(|it| Text::new(it.into()));
        let lines = Replacement {
            old: 0..texts[0].count(),
            new: 0..texts[1].count(),
        };
        let words = &differing(texts.each_ref(), &lines)[1];
        let of_line = |index| {
            let (line, start) = (
                texts[1].line(index),
                texts[1].bytes_of(&(index..index)).start,
            );
            in_line(words, line, start)
                .into_iter()
                .map(move |at| line[at].to_owned())
        };
        lines.new.flat_map(of_line).collect()
    }

    #[test]
    fn only_the_words_that_differ_are_marked_and_a_new_line_has_none() {
        assert_eq!(marked("let größe = 1;\n", "let größe = 設定;\n"), ["設定"]);
        assert_eq!(
            marked(
                "call(first, second)\n",
                "import nothing\ncall(first, third)\n"
            ),
            ["third"]
        );
    }

    #[test]
    fn indentation_is_marked_only_where_it_changed() {
        let (old, new) = ("f(a):\n  b = c(d)\n", "f(a):\n  # Note\n  b = c(e)\n");
        assert_eq!(marked(old, new), ["e"]);
        assert_eq!(marked("  one = two(3)\n", "  won = two(3)\n"), ["won"]);
        assert_eq!(marked("  one = 2\n", "    one = 2\n"), ["    "]);
    }
}
