//! A file's signals before the rest of the change is known, and how they are listed afterwards.

use std::collections::HashSet;

use super::{Assessment, Kind, Signal, ranking};
use crate::events::Location;
use crate::{privacy, text};

const MAX_TEXT_CHARS: usize = 200;
const SUBJECTS_NAMED: usize = 3;

pub struct Draft {
    pub(super) notes: Vec<Note>,
    /// What the change weighs in the ranking, in lines.
    pub(super) size: f64,
}

/// One finding, in words that are safe to show.
#[derive(Clone)]
pub(super) struct Note {
    pub kind: Kind,
    pub line: Option<u32>,
    pub text: String,
    pub decisive: bool,
    pub other: Option<Location>,
    pub basis: Basis,
    /// How several of its sort are worded together, and its own name among them.
    pub together: Option<(&'static str, String)>,
    /// In how many other files the same was found.
    pub echoes: usize,
}

/// What a finding rests on, where another file may undo it. None of it is redacted or shown.
#[derive(Clone, Default)]
pub(super) enum Basis {
    #[default]
    Nothing,
    AddedLine(String),
    RemovedLine(String),
    Test {
        name: String,
        body: String,
    },
    /// The assertions that a test lost.
    Assertions(Vec<String>),
    /// The words in which an expected text differs.
    Wording(Vec<String>),
    PublicName(String),
    IgnoreRule(String),
}

impl Note {
    pub fn new(kind: Kind, line: Option<u32>, text: &str) -> Self {
        Self {
            kind,
            line,
            text: presentable(text),
            decisive: false,
            other: None,
            basis: Basis::Nothing,
            together: None,
            echoes: 0,
        }
    }

    pub fn decisive(self) -> Self {
        let decisive = true;
        Self { decisive, ..self }
    }
}

pub(super) fn presentable(text: &str) -> String {
    text::one_line(&text::shorten(&privacy::redact(text), MAX_TEXT_CHARS)).into_owned()
}

impl Draft {
    pub fn conclude(mut self) -> Assessment {
        // A fact about a name says all that its signature would.
        let is_fact = |it: &&Note| matches!(it.kind, Kind::ReferenceLeft | Kind::CallerNotUpdated);
        let lines: HashSet<_> = self
            .notes
            .iter()
            .filter(is_fact)
            .map(|it| it.line)
            .collect();
        self.notes
            .retain(|it| it.kind != Kind::SignatureChanged || !lines.contains(&it.line));
        self.notes.sort_by_key(|note| (note.kind, !note.decisive));
        let groups: Vec<&[Note]> = self.notes.chunk_by(|a, b| a.kind == b.kind).collect();
        let mut signals: Vec<Signal> = groups.iter().flat_map(|group| list(group)).collect();
        signals.sort_by_key(|signal| !signal.decisive);
        let weight: f64 = groups.iter().map(|group| group[0].kind.weight()).sum();
        let decisive = signals.iter().any(|signal| signal.decisive);
        Assessment {
            attention: ranking::attention(self.size + weight, decisive),
            signals,
        }
    }
}

/// The signals for notes of one kind. Those that would read the same are listed once.
fn list(notes: &[Note]) -> Vec<Signal> {
    let mut listed: Vec<Vec<&Note>> = Vec::new();
    let mut unlisted = 0;
    for note in notes {
        let wording = |it: &Note| it.together.as_ref().map(|(wording, _)| *wording);
        let has_room = listed.len() < note.kind.most_listed();
        match listed.iter_mut().find(|it| {
            it[0].text == note.text || wording(note).is_some() && wording(it[0]) == wording(note)
        }) {
            Some(alike) if note.together.is_some() => alike.push(note),
            None if has_room => listed.push(vec![note]),
            _ => unlisted += 1,
        }
    }
    let mut signals: Vec<Signal> = listed.iter().map(|alike| signal(alike)).collect();
    if let (Some(last), 1..) = (signals.last_mut(), unlisted) {
        last.text += &format!(" (and {unlisted} more)");
    }
    // Decisive notes are sorted first, so the first signal is decisive if any is.
    if let Some(first) = signals.first_mut() {
        let is_named = |note: &Note| {
            listed
                .iter()
                .any(|it| it[0].decisive && it[0].line == note.line)
        };
        let unnamed = notes.iter().filter(|it| it.decisive && !is_named(it));
        first.further = unnamed.map(|it| it.line).collect();
    }
    signals
}

fn signal(alike: &[&Note]) -> Signal {
    let first = alike[0];
    let mut names: Vec<&str> = alike
        .iter()
        .filter_map(|it| Some(&*it.together.as_ref()?.1))
        .collect();
    names.dedup();
    let mut text = match &first.together {
        Some((wording, _)) if names.len() > 1 => {
            let named = text::some_of(&names, SUBJECTS_NAMED);
            format!(
                "{}: {named}",
                wording.replace("{}", &names.len().to_string())
            )
        }
        _ => first.text.clone(),
    };
    if first.echoes > 0 {
        text += &format!(" (likewise in {})", text::count(first.echoes, "more file"));
    }
    Signal {
        code: first.kind.code(),
        line: first.line,
        text,
        decisive: first.decisive,
        other: first.other.clone(),
        further: Vec::new(),
    }
}
