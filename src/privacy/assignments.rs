//! Secrets known by the name they are given, in code, configuration, commands and prose.
//!
//! A *label* is an identifier such as `DB_PASSWORD` or `clientSecret`. A *link* joins it to a
//! value: `=`, `": "`, `>`, " is ". The less the label and the link promise, the more the value
//! itself has to look like a credential.

use std::ops::Range;

use super::pattern::Pattern;
use super::values::{self, has_random_run, is_literal, is_opaque, is_wordy, pieces};
use super::{MARKER_START, Secret};
use crate::filekind::is_among;

const KEYWORDS: &[&str] = &[
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "credential",
    "auth",
    "sig",
    "salt",
    "mnemonic",
];

/// A value is judged by this many bytes of its start, which bounds the work for each label.
const WINDOW: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Label {
    /// People choose these, so any literal may be one.
    Password,
    /// As a password, but a lone unquoted word is more likely a variable.
    Secret,
    /// Parsers have tokens too.
    Token,
    /// As a token, but also an everyday word, so it promises nothing in prose.
    Vague,
    /// Maps have keys: only a generated value counts.
    Key,
}

#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// An assignment or comparison.
    Direct,
    /// The text of an XML element.
    Element,
    /// A neighbouring argument or a fallback, which must be quoted.
    Argument,
    /// Blanks or a few words.
    Prose,
}

/// Tried in order, on the text after a label.
static LINKS: [(Link, Pattern); 7] = [
    // After a declared type.
    (
        Link::Direct,
        Pattern::new(r"^(?:: ?[\w&<>\[\]'.|? ]{1,40} | +string |\[\d*\] *)=\s*"),
    ),
    // A name and its value as two fields.
    (
        Link::Direct,
        Pattern::new(r#"^["']?,?\s+["']?[vV]alue["']? *[:=] *"#),
    ),
    (
        Link::Direct,
        Pattern::new(
            r#"^(?:\\*["'`]|\*\*)?\]?[ \t]*(?:[=!]==?|[:?]=|=>|:-|<-|=|:(?:\*\*)?)[ \t]*(?:[|>][-+]?\r?\n[ \t]+)?"#,
        ),
    ),
    (
        Link::Element,
        Pattern::new(r"^(?:</(?:key|name)>\s*<(?:string|value))?>(?:<!\[CDATA\[)?"),
    ),
    (
        Link::Argument,
        Pattern::new(r#"^\\?["'], *|^["']?[\])]?[ \t]*(?:[(:=]|= ?\(|\|\||\?\?|or )\s*"#),
    ),
    (
        Link::Prose,
        Pattern::new(
            r"^(?: (?:for|of|on|to)(?: [\w@.'-]+){1,5}?)?(?: (?:is|was|to|be)(?: now)?:?|:) +",
        ),
    ),
    (Link::Prose, Pattern::new(r"^[ \t]+")),
];

/// `lower` is `text` with its ASCII letters in lower case.
pub fn find(text: &str, lower: &str) -> Vec<Secret> {
    let hits = KEYWORDS.iter().flat_map(|word| lower.match_indices(word));
    let mut hits: Vec<usize> = hits.map(|(at, _)| at).collect();
    hits.sort_unstable();

    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let mut found = Vec::new();
    let mut done = 0;
    for hit in hits {
        if hit < done {
            continue;
        }
        let start = done + text[done..hit].trim_end_matches(is_in_name).len();
        done = text.len() - text[hit..].trim_start_matches(is_in_name).len();
        if let Some(secret) = Site::at(text, start..done).and_then(|site| site.secret()) {
            done = secret.range.end;
            found.push(secret);
        }
    }
    found
}

fn label_of(name: &str, before: &str) -> Option<Label> {
    const SUFFIXES: &str = "base b bytes dev hex live plain prod production raw staging str value";
    const KEY_KINDS: &str = "access account admin api app auth client consumer encryption hmac \
                             jwt license master private secret service shared signing subscription";
    let mut words: Vec<String> = pieces(name).map(str::to_lowercase).collect();
    while words
        .pop_if(|word| values::has_digit(word) || is_among(word, SUFFIXES))
        .is_some()
    {}
    let last = words.pop()?;
    let ends_as = |endings: &str| endings.split(' ').any(|ending| last.ends_with(ending));
    let is_constant = !name.contains(|c: char| c.is_ascii_lowercase());
    // "API key" in prose is two identifiers.
    let qualifier = words.last().cloned().unwrap_or_else(|| {
        let word = before.strip_suffix([' ', '.']).unwrap_or_default();
        word.rsplit([' ', '.', '\n'])
            .next()
            .unwrap_or_default()
            .to_lowercase()
    });
    Some(match last.as_str() {
        _ if ends_as("password passwd passphrase passcode mnemonic") => Label::Password,
        "pass" | "pwd" | "pw" if is_among(&qualifier, "db admin mysql redis root smtp user") => {
            Label::Password
        }
        "pwd" => Label::Secret,
        "pass" if is_constant && !words.is_empty() => Label::Secret,
        _ if ends_as("secret apikey secretkey accesskey privatekey") => Label::Secret,
        "key" if is_among(&qualifier, KEY_KINDS) => Label::Secret,
        "key" if is_among(&qualifier, "public pub cache idempotency") => return None,
        _ if ends_as("token") => Label::Token,
        "pass" | "pw" | "credential" | "credentials" | "auth" | "authorization" => Label::Vague,
        "key" | "keys" | "secrets" | "tokens" | "salt" | "sig" | "signature" => Label::Key,
        "id" | "hash" | "url" | "uri" | "path" | "file" | "name" => return None,
        _ if words
            .iter()
            .any(|word| is_among(word, "password secret token")) =>
        {
            Label::Key
        }
        _ => return None,
    })
}

/// A label in its text.
struct Site<'a> {
    text: &'a str,
    name: &'a str,
    /// The end of the text before the name.
    before: &'a str,
    end: usize,
    label: Label,
}

impl<'a> Site<'a> {
    fn at(text: &'a str, name: Range<usize>) -> Option<Self> {
        let before = &text[text.ceil_char_boundary(name.start.saturating_sub(80))..name.start];
        if before.ends_with(MARKER_START) || name.len() > WINDOW {
            return None;
        }
        Some(Self {
            text,
            before,
            end: name.end,
            label: label_of(&text[name.clone()], before)?,
            name: &text[name],
        })
    }

    fn window(&self, start: usize) -> &'a str {
        &self.text[start..self.text.floor_char_boundary(start + WINDOW)]
    }

    fn secret(&self) -> Option<Secret> {
        let mut range = LINKS.iter().find_map(|(link, pattern)| {
            let written = pattern.find(self.window(self.end))?;
            self.value(*link, written)
        })?;
        if range.len() >= WINDOW / 2 {
            let is_encoded = |c: char| c.is_ascii_alphanumeric() || "+/=_.%-".contains(c);
            range.end =
                self.text.len() - self.text[range.end..].trim_start_matches(is_encoded).len();
        }
        let kind = match self.label {
            Label::Password => "password",
            Label::Token | Label::Vague => "token",
            Label::Secret | Label::Key => "secret",
        };
        Some(Secret { kind, range })
    }

    fn value(&self, link: Link, written_link: &str) -> Option<Range<usize>> {
        static OPENING: Pattern = Pattern::new(r#"^(?:[bru@L]|r#|\[\]byte\()?(?:"""|\\*["'`])"#);
        if self.label == Label::Vague && link != Link::Direct {
            return None;
        }
        let start = self.end + written_link.len();
        let rest = self.window(start);
        let is_cut = start + rest.len() < self.text.len();
        if link == Link::Element {
            let value = &rest[..rest.find("</").or(is_cut.then_some(rest.len()))?];
            let value = value.trim_end_matches("]]>");
            let is_secret = !value.contains(['<', '\n', '\r']) && self.accepts_quoted(value, link);
            return is_secret.then_some(start..start + value.len());
        }
        // In a shell, this runs a command.
        if written_link == "=" && rest.starts_with('`') {
            return None;
        }
        if let Some(opening) = OPENING.find(rest) {
            let value = quoted(&rest[opening.len()..], opening, is_cut)?;
            let start = start + opening.len();
            let is_secret = self.accepts_quoted(value, link);
            return is_secret.then_some(start..start + value.len());
        }
        let value = bare(rest, link == Link::Prose);
        let is_secret = self.accepts_bare(value, link, written_link, &rest[value.len()..]);
        is_secret.then_some(start..start + value.len())
    }

    /// The least that the label asks of any value.
    fn fits_label(&self, value: &str) -> bool {
        static TOKEN_SHAPED: Pattern = Pattern::new(r"^[\w+/=.:%~|@!-]+$");
        match self.label {
            Label::Password => value.len() >= 4,
            Label::Secret => value.len() >= 8 || is_opaque(value),
            Label::Token | Label::Vague => {
                is_opaque(value) && (value.len() >= 8 || !is_wordy(value))
            }
            Label::Key => {
                value.len() >= 20
                    && TOKEN_SHAPED.is_match(value)
                    && values::has_digit(value)
                    && has_random_run(value, 16)
            }
        }
    }

    fn accepts_quoted(&self, value: &str, link: Link) -> bool {
        // In `"password=" + p + "&"` the quote after the link closes a string.
        static BETWEEN_STRINGS: Pattern =
            Pattern::new(r"^\s|^[+,.;)\]}].*[\s+,.(\[{:]$|^[,;)]\s|^\)");
        if !self.fits_label(value) || !is_literal(value) || BETWEEN_STRINGS.is_match(value) {
            return false;
        }
        if value.contains(char::is_whitespace) {
            return self.label == Label::Password && link != Link::Argument && is_passphrase(value);
        }
        match link {
            // A bare word in another script or with a capital is a caption: "Password": "Passwort".
            Link::Direct | Link::Element => is_opaque(value) || !self.is_caption_or_key(value),
            Link::Prose if self.label == Label::Password => {
                is_opaque(value) || !value.contains(['_', '.', '('])
            }
            Link::Argument | Link::Prose => is_opaque(value),
        }
    }

    /// Whether `value` repeats the label, as enumerations do, or is a caption for a field.
    fn is_caption_or_key(&self, value: &str) -> bool {
        let letters = |text: &str| pieces(text).collect::<String>().to_lowercase();
        let mut rest = value.chars();
        let is_capitalised =
            rest.next().is_some_and(char::is_uppercase) && rest.all(char::is_lowercase);
        let (value_letters, name_letters) = (letters(value), letters(self.name));
        let is_constant = !self.name.contains(|c: char| c.is_ascii_lowercase());
        name_letters.ends_with(&value_letters)
            || (value_letters.ends_with(&name_letters) && value.contains(['.', ':', '/']))
            || (!is_constant && (is_capitalised || !value.is_ascii()))
    }

    fn accepts_bare(&self, value: &str, link: Link, written_link: &str, after: &str) -> bool {
        static EXPRESSION: Pattern = Pattern::new(
            r"(?x) ^[(\[{<>=:|&*\\-] | ^!+[\w(]+[.?(] | ^[!@$]*[A-Za-z_][\w.:?!>-]*[(\[<{] | ^[!@$\#][A-Za-z_.]+$
            | ^\$?[A-Za-z_]\w*(?:[?!]?\.|::|->)\$?[A-Za-z_]",
        );
        static IDENTIFIER: Pattern = Pattern::new(r"^[A-Za-z_]\w*[!?]?$");
        if link == Link::Argument || !self.fits_label(value) || !is_literal(value) {
            return false;
        }
        let is_generated = has_random_run(value, 14) && values::has_digit(value);
        if EXPRESSION.is_match(value) && (!is_generated || value.contains(['(', '['])) {
            return false;
        }
        let is_tight = written_link == "=";
        let is_constant = !self.name.contains(|c: char| c.is_ascii_lowercase());
        let line_start = self.before.rsplit('\n').next().unwrap_or_default();
        let is_flag =
            self.name.starts_with('-') && self.name.len() > 2 && !self.starts_line(line_start);
        let is_parameter = line_start.ends_with([';', '?', '&']);
        // Where no language would read the value as a variable.
        let is_plain_text = (is_tight && (is_flag || is_parameter))
            || (is_tight && is_constant && !after.starts_with([',', ')']))
            || (is_constant && written_link.trim_end().ends_with([':', '-']) && ends_line(after));
        if is_plain_text {
            return true;
        }
        if link == Link::Prose {
            let is_stated = is_flag || written_link.contains(" is");
            let is_last_word =
                ends_line(after.trim_start_matches('.')) && self.label == Label::Password;
            return (is_opaque(value)
                && (is_stated || !is_wordy(value) || self.label == Label::Password))
                || (is_flag && is_last_word && !value.contains(char::is_uppercase))
                || (is_stated && is_last_word && value.matches('-').count() >= 2);
        }
        if is_opaque(value) {
            let is_setting = self.starts_line(line_start) && ends_line(after);
            let is_camel_case =
                value.starts_with(char::is_lowercase) && value.contains(char::is_uppercase);
            let is_variable = IDENTIFIER.is_match(value)
                && is_wordy(value)
                && (after.starts_with([';', ')'])
                    || pieces(value).count() > 2
                        && !value.ends_with(|c: char| c.is_ascii_digit() || c == '!')
                    || (is_camel_case && !is_setting)
                    || value.contains('_')
                    || !values::has_digit(value));
            return !is_variable;
        }
        // `password: swordfish`, alone on a line of YAML, INI or properties.
        let is_word = value.len() >= 6
            && value
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
        let may_be_word = self.label == Label::Password || value.contains('-');
        is_word
            && may_be_word
            && ends_line(after)
            && self.starts_line(
                line_start
                    .trim_end_matches(|c: char| is_tight && (c.is_ascii_lowercase() || c == '.')),
            )
    }

    fn starts_line(&self, line_start: &str) -> bool {
        !self.name.starts_with("--") && line_start.chars().all(|c| " \t+-\u{feff}".contains(c))
    }
}

fn ends_line(after: &str) -> bool {
    let after = after.trim_start_matches([' ', '\t']);
    after.is_empty() || after.starts_with(['\r', '\n', '#'])
}

/// The content of the string that `opening` began. One that outruns the window is cut there.
fn quoted<'a>(rest: &'a str, opening: &str, may_be_cut: bool) -> Option<&'a str> {
    let quote = opening.chars().next_back()?;
    let is_nested = opening.contains('\\');
    let mut is_escaped = false;
    for (at, c) in rest.char_indices() {
        match c {
            '\n' | '\r' => return None,
            _ if c == quote && is_nested => return Some(rest[..at].trim_end_matches('\\')),
            _ if c == quote && !is_escaped => return Some(&rest[..at]),
            _ => is_escaped = c == '\\' && !is_escaped,
        }
    }
    may_be_cut.then_some(rest)
}

/// An unquoted value: up to a blank, or to whatever could start other code or another parameter.
fn bare(rest: &str, is_prose: bool) -> &str {
    static STOP: Pattern = Pattern::new(r#"[\x00-\x20"'`;|,\\]|&(?:[&\s]|$|[\w.-]+=)|</|\$\("#);
    let value = &rest[..STOP
        .ranges(rest)
        .next()
        .map_or(rest.len(), |stop| stop.start)];
    let value = value.trim_end_matches([')', '}', ']', '.', ':']);
    if is_prose {
        value.trim_end_matches('?')
    } else {
        value
    }
}

/// Several words can be a password, but more often they are a message about one.
fn is_passphrase(value: &str) -> bool {
    const SENTENCE_WORDS: &str = "a an and are be cannot enter for in invalid is must no not of or \
                                  password passphrase please required the to with you";
    let starts_like_sentence = value.starts_with(char::is_uppercase) && !values::has_digit(value);
    value.is_ascii()
        && !starts_like_sentence
        && !value.contains(['(', ';', '|', '=', '/', ':', '<', '$'])
        && !value.contains(" -")
        && !pieces(value).any(|word| is_among(&word.to_lowercase(), SENTENCE_WORDS))
}
