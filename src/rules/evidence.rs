//! A change as rules see it. Whatever is in one has been redacted or withheld.

use std::fmt::Write;

use crate::change::diff::{self, Row, TextDiff};
use crate::git::{Content, Mode};
use crate::privacy::{self, Sensitivity};
use crate::repo_path::RepoPath;
use crate::{filekind, text};

#[derive(Clone, Debug, Default)]
pub struct Change {
    task: Option<String>,
    pub files: Vec<FilePatch>,
}

impl Change {
    pub fn new(task: Option<&str>, files: Vec<FilePatch>) -> Self {
        let task = task.map(str::trim).filter(|task| !task.is_empty());
        Self {
            task: task.map(|task| privacy::redact(task).into_owned()),
            files,
        }
    }

    pub fn task(&self) -> Option<&str> {
        self.task.as_deref()
    }
}

/// A file before or after a change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Side {
    pub path: RepoPath,
    pub mode: Mode,
}

/// Which file changed, and how. A missing side means that it was added or deleted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Add(Side),
    Delete(Side),
    /// An edit, a rename or a change of mode.
    Modify {
        old: Side,
        new: Side,
    },
    Copy {
        from: Side,
        to: Side,
    },
}

#[derive(Clone, Debug)]
pub struct FilePatch {
    pub operation: Operation,
    body: Body,
}

#[derive(Clone, Debug)]
enum Body {
    /// The `@@` sections. A pure rename has none.
    Sections(Vec<Vec<Line>>),
    /// The header tells all that there is to tell.
    Media,
    /// On the ignore list.
    LeftOut,
    Unread(Unread),
}

/// Why a file's content cannot be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unread {
    Secret,
    Binary,
    TooLarge,
    Missing,
}

/// A [`Row`] that owns its text.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub sign: char,
    pub old_line: u32,
    pub new_line: u32,
    pub text: String,
}

impl Operation {
    /// The file's name after the change, or before it if it was deleted.
    pub fn path(&self) -> &RepoPath {
        match self {
            Self::Add(side) | Self::Delete(side) => &side.path,
            Self::Modify { new: side, .. } | Self::Copy { to: side, .. } => &side.path,
        }
    }

    /// Both names, so that moving a file takes it out of neither a scope nor secrecy.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        let source = match self {
            Self::Modify { old: side, .. } | Self::Copy { from: side, .. } => Some(&side.path),
            Self::Add(_) | Self::Delete(_) => None,
        };
        source.into_iter().chain([self.path()])
    }

    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        self.paths().map(RepoPath::name)
    }

    pub fn is_secret(&self) -> bool {
        self.names()
            .any(|name| privacy::sensitivity(&name) == Some(Sensitivity::Secret))
    }
}

impl FilePatch {
    /// Compares two contents. An absent side is empty.
    pub fn compare(operation: Operation, old: &Content, new: &Content) -> Self {
        let body = match (old, new) {
            (Content::Bytes(old), Content::Bytes(new)) if old == new => Body::Sections(Vec::new()),
            (Content::Bytes(_), Content::Bytes(new)) if diff::is_binary(new) => {
                return Self::binary(operation);
            }
            (Content::Bytes(old), Content::Bytes(new)) => {
                let old: &[u8] = if diff::is_binary(old) { &[] } else { old };
                Body::Sections(redacted_sections(&TextDiff::new(old, new)))
            }
            _ if filekind::is_media(&operation.path().name()) => Body::Media,
            (Content::TooLarge(_), _) | (_, Content::TooLarge(_)) => Body::Unread(Unread::TooLarge),
            _ => Body::Unread(Unread::Missing),
        };
        Self::new(operation, body)
    }

    /// Binary content under any other name than that of known media could be a program.
    pub(super) fn binary(operation: Operation) -> Self {
        let is_harmless = matches!(operation, Operation::Delete(_))
            || filekind::is_media(&operation.path().name());
        let body = match is_harmless {
            true => Body::Media,
            false => Body::Unread(Unread::Binary),
        };
        Self::new(operation, body)
    }

    /// A patch of which only the sections are known, not the whole files.
    pub(super) fn from_sections(operation: Operation, mut sections: Vec<Vec<Line>>) -> Self {
        redact_sections(&mut sections);
        Self::new(operation, Body::Sections(sections))
    }

    pub fn unread_for(operation: Operation, cause: Unread) -> Self {
        Self::new(operation, Body::Unread(cause))
    }

    pub fn left_out(operation: Operation) -> Self {
        let body = Body::LeftOut;
        Self { operation, body }
    }

    fn new(operation: Operation, body: Body) -> Self {
        let body = match operation.is_secret() {
            true => Body::Unread(Unread::Secret),
            false => body,
        };
        Self { operation, body }
    }

    pub fn path(&self) -> &RepoPath {
        self.operation.path()
    }

    pub fn unread(&self) -> Option<Unread> {
        match self.body {
            Body::Unread(cause) => Some(cause),
            _ => None,
        }
    }

    /// Whether the file is named to Jev but is no evidence.
    pub fn is_left_out(&self) -> bool {
        matches!(self.body, Body::LeftOut)
            || self
                .operation
                .names()
                .all(|name| filekind::is_lockfile(&name))
    }

    /// Lines added and removed, unless the content is binary or withheld.
    pub fn line_counts(&self) -> Option<(usize, usize)> {
        let Body::Sections(sections) = &self.body else {
            return None;
        };
        let count = |sign| {
            sections
                .iter()
                .flatten()
                .filter(|line| line.sign == sign)
                .count()
        };
        Some((count('+'), count('-')))
    }

    /// The first changed line of the new file, counted from one.
    pub fn first_line(&self) -> Option<u32> {
        let mut lines = self.sections().iter().flatten();
        lines
            .find(|line| line.sign != ' ')
            .map(|line| line.new_line)
    }

    fn sections(&self) -> &[Vec<Line>] {
        match &self.body {
            Body::Sections(sections) => sections,
            Body::Media | Body::LeftOut | Body::Unread(_) => &[],
        }
    }

    /// A lower bound on the size of the patch.
    pub fn bytes(&self) -> usize {
        let lines = self.sections().iter().flatten();
        lines.map(|line| line.text.len() + 2).sum()
    }

    /// The patch in parts, each with the file's header and at most `max_bytes` of hunks.
    pub(super) fn parts(&self, max_bytes: usize) -> Vec<String> {
        let rows: Vec<Vec<Row<'_>>> = (self.sections().iter())
            .map(|section| section.iter().map(Line::row).collect())
            .collect();
        let header = self.header();
        let parts = diff::patch_parts(&rows, max_bytes);
        if parts.is_empty() {
            return vec![header];
        }
        parts.iter().map(|part| format!("{header}{part}")).collect()
    }

    fn header(&self) -> String {
        let (old, new) = match &self.operation {
            Operation::Add(new) => (None, Some(new)),
            Operation::Delete(old) => (Some(old), None),
            Operation::Modify { old, new } | Operation::Copy { from: old, to: new } => {
                (Some(old), Some(new))
            }
        };
        let to = self.path();
        let from = old.map_or(to, |old| &old.path);
        let mut header = format!("diff --git a/{from} b/{to}\n");
        let mut line = |line: String| writeln!(header, "{line}").expect("a string takes any text");
        match (
            old.map(|old| old.mode.octal()),
            new.map(|new| new.mode.octal()),
        ) {
            (None, Some(mode)) => line(format!("new file mode {mode}")),
            (Some(mode), None) => line(format!("deleted file mode {mode}")),
            (Some(old), Some(new)) if old != new => line(format!("old mode {old}\nnew mode {new}")),
            _ => {}
        }
        if matches!(self.operation, Operation::Copy { .. }) {
            line(format!("copy from {from}\ncopy to {to}"));
        } else if from != to {
            line(format!("rename from {from}\nrename to {to}"));
        }
        let old = old.map_or("/dev/null".into(), |_| format!("a/{from}"));
        let new = new.map_or("/dev/null".into(), |_| format!("b/{to}"));
        if matches!(self.body, Body::Media) {
            line(format!("Binary files {old} and {new} differ"));
        } else if !self.sections().is_empty() {
            line(format!("--- {old}\n+++ {new}"));
        }
        header
    }
}

impl Unread {
    /// Says that `path` and `others` more files went unread.
    pub(super) fn explain(self, path: &RepoPath, others: usize) -> String {
        let cause = match self {
            Self::Secret => "is a secret file, which is never sent",
            Self::Binary => "is not text",
            Self::TooLarge => "is too large to read",
            Self::Missing => "could not be read",
        };
        let more = match others {
            0 => String::new(),
            _ => format!(" ({} also unread)", text::count(others, "other file")),
        };
        format!("{path} {cause}{more}; review it yourself, or exclude it from the rule's scope")
    }
}

impl Line {
    fn row(&self) -> Row<'_> {
        Row {
            sign: self.sign,
            old_line: self.old_line,
            new_line: self.new_line,
            text: &self.text,
        }
    }
}

fn redacted_sections(diff: &TextDiff) -> Vec<Vec<Line>> {
    let redacted = diff.map_text(|text| privacy::redact(text).into_owned());
    let own = |row: Row<'_>| Line {
        sign: row.sign,
        old_line: row.old_line,
        new_line: row.new_line,
        text: row.text.to_owned(),
    };
    let sections = redacted.sections().into_iter();
    sections
        .map(|rows| rows.into_iter().map(own).collect())
        .collect()
}

/// Redacts each side as running text, since a secret can span lines and signs would break it up.
fn redact_sections(sections: &mut [Vec<Line>]) {
    let mut lines: Vec<&mut Line> = sections.iter_mut().flatten().collect();
    let sides = ['+', '-'].map(|absent| {
        let members: Vec<usize> = (0..lines.len())
            .filter(|&i| lines[i].sign != absent)
            .collect();
        let texts: Vec<&str> = members.iter().map(|&i| lines[i].text.as_str()).collect();
        let redacted = privacy::redact(&texts.join("\n")).into_owned();
        let changed = (members.into_iter().zip(redacted.split('\n')))
            .filter(|&(i, text)| text != lines[i].text)
            .map(|(i, text)| (i, text.to_owned()));
        changed.collect::<Vec<_>>()
    });
    for (i, text) in sides.into_iter().flatten() {
        lines[i].text = text;
    }
    for line in lines {
        if let Some(material) = key_material(&line.text) {
            line.text = line.text.replace(material, "[redacted:possible-key]");
        }
    }
}

/// A hunk can fall inside a key block and show neither end of it. What gives such a line away is
/// that it holds nothing but base64, as wide as PEM or OpenSSH wraps it.
fn key_material(line: &str) -> Option<&str> {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/".contains(c);
    let mut words = line.split(|c| !is_base64(c)).filter(|word| word.len() > 1);
    let word = words.next().filter(|word| matches!(word.len(), 64 | 70))?;
    let is_mixed = word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
    (is_mixed && words.next().is_none()).then_some(word)
}
