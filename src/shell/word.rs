//! One shell word, with its quoting removed.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    /// Expansions stay as they were written.
    pub text: String,
    /// The shell would put something else here: a variable's value, a command's output, a list.
    pub expands: bool,
    /// Has an unquoted `*`, `?` or `[`.
    pub glob: bool,
    /// Starts with an unquoted `~`.
    pub tilde: bool,
}

impl Word {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn file_name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    pub fn literal(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// Reads a word from its source. Whatever does not look like one word counts as expanding.
    pub(super) fn unquote(source: &str) -> Self {
        let mut word = Self {
            tilde: source.trim_start_matches("\\\n").starts_with('~'),
            ..Self::default()
        };
        let mut in_braces = false;
        let mut chars = source.trim_end_matches('\r').chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '\\' => word.text.extend(chars.next().filter(|&c| c != '\n')),
                '\'' => word.read_single_quoted(&mut chars),
                '"' => word.read_double_quoted(&mut chars),
                '$' if chars.next_if_eq(&'\'').is_some() => word.read_escaped(&mut chars),
                '$' if chars.peek() == Some(&'"') => word.expands = true,
                '$' => word.read_dollar(&mut chars),
                _ => {
                    in_braces |= c == '{';
                    word.glob |= matches!(c, '*' | '?' | '[');
                    word.expands |= "` \t\n;&|<>()".contains(c)
                        || (in_braces && c == ',')
                        || (in_braces && c == '.' && word.text.ends_with('.'));
                    word.text.push(c);
                }
            }
        }
        word
    }

    fn read_single_quoted(&mut self, chars: &mut Peekable<Chars>) {
        for c in chars {
            if c == '\'' {
                return;
            }
            self.text.push(c);
        }
        self.expands = true;
    }

    fn read_double_quoted(&mut self, chars: &mut Peekable<Chars>) {
        while let Some(c) = chars.next() {
            match c {
                '"' => return,
                '$' => self.read_dollar(chars),
                '\\' => match chars.next_if(|&c| "\"\\$`\n".contains(c)) {
                    Some('\n') => {}
                    escaped => self.text.push(escaped.unwrap_or('\\')),
                },
                _ => {
                    self.expands |= c == '`';
                    self.text.push(c);
                }
            }
        }
        self.expands = true;
    }

    /// The inside of `$'…'`. Only the common escapes are decoded, so it counts as expanding.
    fn read_escaped(&mut self, chars: &mut Peekable<Chars>) {
        self.expands = true;
        while let Some(c) = chars.next().filter(|&c| c != '\'') {
            if c != '\\' {
                self.text.push(c);
                continue;
            }
            let decoded = match chars.next() {
                Some('n') => Some('\n'),
                Some('t') => Some('\t'),
                Some('x') => {
                    let digits: String = chars.take(2).collect();
                    u8::from_str_radix(&digits, 16).ok().map(char::from)
                }
                other => other,
            };
            self.text.extend(decoded);
        }
    }

    fn read_dollar(&mut self, chars: &mut Peekable<Chars>) {
        self.text.push('$');
        // `$?` is only ever a number, and a `$` that ends a pattern is itself.
        if let Some(status) = chars.next_if_eq(&'?') {
            self.text.push(status);
        } else {
            self.expands |= chars.peek().is_some_and(|&c| !"\"/|) ".contains(c));
        }
    }
}

/// The commands inside `$(…)` and backticks in `text`, where quotes have no meaning.
pub(super) fn substitutions(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '`' => {
                let mut command = String::new();
                while let Some(c) = chars.next().filter(|&c| c != '`') {
                    let escaped = chars.next_if(|&next| c == '\\' && "`\\$".contains(next));
                    command.push(escaped.unwrap_or(c));
                }
                found.push(command);
            }
            '$' if chars.next_if_eq(&'(').is_some() => {
                let mut open = 1;
                let inside = chars.by_ref().take_while(|&c| {
                    open += i64::from(c == '(') - i64::from(c == ')');
                    open > 0
                });
                found.push(inside.collect());
            }
            _ => {}
        }
    }
    found
}
