//! Reads `.jev/rules.md`.
//!
//! A *block* runs from one `## ID` heading to the next. Each is validated alone, so one bad
//! block never silences the others.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde::Serialize;

use super::NOT_UTF8;
use super::outcome::Severity;
use super::rule::{Class, Rule, Scope};
use crate::{privacy, text};

pub const MAX_RULES_BYTES: usize = 256 * 1024;
pub const MAX_RULES: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The line of the heading, counted from one.
    pub line: u32,
    /// Absent when the heading is no valid id, or the fault is the whole file's.
    pub id: Option<String>,
    pub rule: Result<Rule, Problem>,
}

impl Block {
    /// A rule that stands in no file.
    pub fn of(rule: Rule) -> Self {
        Self {
            line: 0,
            id: Some(rule.id.clone()),
            rule: Ok(rule),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub code: Code,
    pub line: u32,
    /// The cause and the remedy.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    MissingId,
    InvalidId,
    DuplicateId,
    MissingSeverity,
    InvalidSeverity,
    MalformedMetadata,
    DuplicateMetadata,
    MissingRule,
    MissingViolation,
    EmptySection,
    UnknownSection,
    DuplicateSection,
    EmptyAllowed,
    AllowedEqualsViolation,
    FileTooLarge,
    TooManyRules,
    UnreadableFile,
}

/// The blocks of a rules file, in order. There is always at least one.
pub fn parse(source: &str) -> Vec<Block> {
    if source.len() > MAX_RULES_BYTES {
        let limit = MAX_RULES_BYTES / 1024;
        let message = format!("the file is over {limit} KiB; shorten it");
        return vec![file_fault(Code::FileTooLarge, 1, message)];
    }
    if source.contains('\0') {
        return vec![unreadable(NOT_UTF8)];
    }
    let lines = lines_of(source.trim_start_matches('\u{feff}'));
    let (_preamble, mut parts) = split_at_headings(&lines, "##");
    if parts.len() > 1 && is_title(&parts[0]) {
        parts.remove(0);
    }
    if parts.is_empty() {
        let message = "no rule found; start one with a heading such as `## ARCH-001`";
        return vec![file_fault(Code::MissingId, 1, message)];
    }
    let excess = parts.get(MAX_RULES).map(|part| {
        let message = format!("only the first {MAX_RULES} rules are judged; merge or remove some");
        file_fault(Code::TooManyRules, part.line, message)
    });
    parts.truncate(MAX_RULES);

    let mut lines_by_id: HashMap<&str, Vec<u32>> = HashMap::new();
    for part in &parts {
        lines_by_id.entry(part.title).or_default().push(part.line);
    }
    let blocks = parts.iter().map(|part| Block {
        line: part.line,
        id: is_id(part.title).then(|| part.title.to_owned()),
        rule: read_rule(part, &lines_by_id[part.title]),
    });
    blocks.chain(excess).collect()
}

/// The one block of a file that could not be read.
pub(super) fn unreadable(message: &str) -> Block {
    file_fault(Code::UnreadableFile, 1, message)
}

fn file_fault(code: Code, line: u32, message: impl Into<String>) -> Block {
    Block {
        line,
        id: None,
        rule: fault(code, line, message),
    }
}

fn fault<T>(code: Code, line: u32, message: impl Into<String>) -> Result<T, Problem> {
    Err(Problem {
        code,
        line,
        message: message.into(),
    })
}

/// The author's words, made fit for a message.
fn quote(words: &str) -> String {
    let redacted = privacy::redact(words);
    format!("`{}`", text::shorten(&text::one_line(&redacted), 60))
}

struct Line<'a> {
    number: u32,
    text: &'a str,
    is_fenced: bool,
}

impl<'a> Line<'a> {
    fn heading(&self, marks: &str) -> Option<&'a str> {
        let rest = self.text.strip_prefix(marks).filter(|_| !self.is_fenced)?;
        (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| rest.trim())
    }
}

fn lines_of(source: &str) -> Vec<Line<'_>> {
    let fences = closed_fences(source);
    let mut offset = 0;
    let lines = source.split_inclusive('\n').zip(1..).map(|(raw, number)| {
        let fence = fences.get(fences.partition_point(|fence| fence.end <= offset));
        let is_fenced = fence.is_some_and(|fence| fence.contains(&offset));
        offset += raw.len();
        Line {
            number,
            text: raw.trim_end(),
            is_fenced,
        }
    });
    lines.collect()
}

/// Only fences are taken from the Markdown parser, and only closed ones: an open fence or a
/// stray HTML tag would otherwise hide every rule after it.
fn closed_fences(source: &str) -> Vec<Range<usize>> {
    let is_closed = |block: &str| {
        let mut lines = block.lines().map(str::trim);
        let (opening, last) = (lines.next().unwrap_or_default(), lines.next_back());
        last.is_some_and(|last| {
            let is_bare = last.chars().all(|mark| opening.starts_with(mark));
            is_bare && last.len() >= 3
        })
    };
    Parser::new(source)
        .into_offset_iter()
        .filter(|(event, _)| {
            matches!(
                event,
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
            )
        })
        .map(|(_, range)| range)
        .filter(|range| is_closed(&source[range.clone()]))
        .collect()
}

/// A heading and the lines under it.
struct Part<'a> {
    line: u32,
    title: &'a str,
    body: &'a [Line<'a>],
}

/// The lines before the first heading that starts with `marks`, and the parts after it.
fn split_at_headings<'a>(lines: &'a [Line<'a>], marks: &str) -> (&'a [Line<'a>], Vec<Part<'a>>) {
    let first = lines.iter().position(|line| line.heading(marks).is_some());
    let (before, rest) = lines.split_at(first.unwrap_or(lines.len()));
    let parts = rest
        .chunk_by(|_, next| next.heading(marks).is_none())
        .map(|lines| Part {
            line: lines[0].number,
            title: lines[0].heading(marks).unwrap_or_default(),
            body: &lines[1..],
        });
    (before, parts.collect())
}

/// Whether a file's first part is a title such as `## Our rules`, with nothing of a rule in it.
fn is_title(part: &Part<'_>) -> bool {
    let belongs_to_a_rule = |line: &Line<'_>| {
        let is_severity = line.text.to_lowercase().starts_with("severity");
        line.heading("###").is_some() || (is_severity && !line.is_fenced)
    };
    let reads_as_title = !is_id(part.title) || part.title.eq_ignore_ascii_case("rules");
    reads_as_title && !part.body.iter().any(belongs_to_a_rule)
}

fn is_id(title: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    title.starts_with(|c: char| c.is_ascii_alphanumeric()) && title.chars().all(is_allowed)
}

fn read_rule(block: &Part<'_>, lines_with_this_id: &[u32]) -> Result<Rule, Problem> {
    if !is_id(block.title) {
        let message = format!(
            "{} is not a rule id; use letters, digits, `.`, `_` and `-`, as in `## ARCH-001`",
            quote(block.title)
        );
        return fault(Code::InvalidId, block.line, message);
    }
    if let Some(other) = lines_with_this_id.iter().find(|&&line| line != block.line) {
        let message = format!("line {other} has the same id; rename one of them");
        return fault(Code::DuplicateId, block.line, message);
    }
    let (metadata, sections) = split_at_headings(block.body, "###");
    let (severity, class, scope) = read_metadata(block.line, metadata)?;
    let (text, violation, allowed) = read_sections(block.line, &sections)?;
    let redact = |words: String| privacy::redact(&words).into_owned();
    Ok(Rule {
        id: block.title.to_owned(),
        severity,
        fixed_cutoffs: None,
        needs_task: false,
        class,
        scope,
        text: redact(text),
        violation: redact(violation),
        allowed: allowed.map(redact),
    })
}

fn read_metadata(heading: u32, lines: &[Line<'_>]) -> Result<(Severity, Class, Scope), Problem> {
    let (mut severity, mut class, mut globs) = (None, None, Vec::new());
    let mut scope_line = heading;
    for line in lines.iter().filter(|line| !line.text.is_empty()) {
        let malformed = |message: String| fault(Code::MalformedMetadata, line.number, message);
        let (key, value) = line.text.split_once(':').unwrap_or_default();
        let (key, value) = (key.trim().to_lowercase(), unquote(value));
        match (key.as_str(), value.to_lowercase().as_str()) {
            ("severity", _) if severity.is_some() => return repeated(&key, line),
            ("severity", "error") => severity = Some(Severity::Error),
            ("severity", "warning") => severity = Some(Severity::Warning),
            ("severity", _) => {
                let message = format!("{} is no severity; use `error` or `warning`", quote(value));
                return fault(Code::InvalidSeverity, line.number, message);
            }
            ("evidence", _) if class.is_some() => return repeated(&key, line),
            ("evidence", "code") => class = Some(Class::Code),
            ("evidence", "docs") => class = Some(Class::Docs),
            ("evidence", "any") => class = Some(Class::Any),
            ("evidence", _) => {
                return malformed("`evidence` must be `code`, `docs` or `any`".into());
            }
            ("scope", "" | "!") => {
                return malformed("`scope` is empty; give a glob such as `src/**`".into());
            }
            ("scope", _) => {
                scope_line = line.number;
                globs.push(match value.strip_prefix('!') {
                    Some(excluded) => format!("!{}", unquote(excluded)),
                    None => value.to_owned(),
                });
            }
            _ => {
                return malformed(format!(
                    "expected `severity:`, `scope:` or `evidence:` but found {}; \
                     put prose under `### Rule`",
                    quote(line.text)
                ));
            }
        }
    }
    let Some(severity) = severity else {
        let message = "no severity; add `severity: error` or `severity: warning` under the heading";
        return fault(Code::MissingSeverity, heading, message);
    };
    if !globs.is_empty() && globs.iter().all(|glob| glob.starts_with('!')) {
        let message = "the scope only excludes; add what it includes, such as `scope: **`";
        return fault(Code::MalformedMetadata, scope_line, message);
    }
    let Ok(scope) = Scope::try_from(globs) else {
        let message = "the scope is too large; use fewer or shorter globs";
        return fault(Code::MalformedMetadata, scope_line, message);
    };
    Ok((severity, class.unwrap_or_default(), scope))
}

fn repeated<T>(key: &str, line: &Line<'_>) -> Result<T, Problem> {
    let message = format!("`{key}` is given twice; remove one");
    fault(Code::DuplicateMetadata, line.number, message)
}

/// People quote globs out of habit, and a quoted glob would silently match nothing.
fn unquote(value: &str) -> &str {
    let value = value.trim();
    let inside = |mark| value.strip_prefix(mark)?.strip_suffix(mark);
    ['"', '\'', '`']
        .into_iter()
        .find_map(inside)
        .unwrap_or(value)
}

/// The texts of Rule, Violation and Allowed.
fn read_sections(
    heading: u32,
    sections: &[Part<'_>],
) -> Result<(String, String, Option<String>), Problem> {
    let (mut rule, mut violation, mut allowed) = (None, None, None);
    let mut allowed_line = heading;
    for section in sections {
        let name = section.title.trim_end_matches(':').to_lowercase();
        let title = quote(&format!("### {}", section.title));
        let (slot, if_empty) = match name.as_str() {
            "rule" => (&mut rule, Code::EmptySection),
            "violation" => (&mut violation, Code::EmptySection),
            "allowed" => {
                allowed_line = section.line;
                (&mut allowed, Code::EmptyAllowed)
            }
            _ => {
                let message = format!("{title} is no section; use Rule, Violation or Allowed");
                return fault(Code::UnknownSection, section.line, message);
            }
        };
        if slot.is_some() {
            let message = format!("{title} is given twice; merge them");
            return fault(Code::DuplicateSection, section.line, message);
        }
        let lines: Vec<&str> = section.body.iter().map(|line| line.text).collect();
        let content = lines.join("\n").trim().to_owned();
        if content.is_empty() {
            let message = format!("{title} is empty; write a sentence under it");
            return fault(if_empty, section.line, message);
        }
        *slot = Some(content);
    }
    let Some(rule) = rule else {
        let message = "no `### Rule`; add one that states the policy";
        return fault(Code::MissingRule, heading, message);
    };
    let Some(violation) = violation else {
        let message = "no `### Violation`; add one that says what breaks the rule";
        return fault(Code::MissingViolation, heading, message);
    };
    if allowed.as_ref() == Some(&violation) {
        let message = "`### Allowed` repeats `### Violation`; describe the exceptions or remove it";
        return fault(Code::AllowedEqualsViolation, allowed_line, message);
    }
    Ok((rule, violation, allowed))
}

#[cfg(test)]
mod tests;
