//! What Jev is shown and asked.
//!
//! The change is the state and each rule is one question about it. Jev answers questions
//! independently and bills a state once, so rules with the same evidence share a request.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::rule::Rule;
use super::slices::{Piece, Size};
use crate::jev::Question;
use crate::repo_path::RepoPath;

/// Raise this when the wording or the shape of a state changes, here or in the built-ins.
pub const VERSION: u32 = 1;

const NO_TASK: &str = "No task was given. Judge the change by itself.";
const MARKER: &str = "[redacted:";
const MARKER_NOTE: &str = "A marker like [redacted:KIND] replaces a secret of that kind that is \
                           written out literally in the file.";
const KEYS: &str = "task diff files also_changed_but_not_shown note, and their punctuation";

/// What a state holds beside patches.
pub(super) struct Context<'a> {
    task: String,
    /// Files in scope, of which a state names those that it does not show.
    names: Vec<&'a RepoPath>,
    /// What is left for patches.
    pub room: Size,
}

impl<'a> Context<'a> {
    /// Only context is ever shortened to fit: the task to half a state, the names to an eighth.
    pub fn new(task: Option<&str>, in_scope: &[&'a RepoPath], limit: Size) -> Self {
        let task = fit_task(task.unwrap_or(NO_TASK), limit / 2);
        let mut names = Vec::new();
        let mut names_size = Size::default();
        for &path in in_scope {
            let grown = names_size + Size::of(path.as_str());
            if !grown.fits(limit / 8) {
                break;
            }
            names.push(path);
            names_size = grown;
        }
        let fixed: Size = [&task, MARKER_NOTE, KEYS].map(Size::of).into_iter().sum();
        Self {
            task,
            names,
            room: limit - fixed - names_size,
        }
    }

    /// The state for [`about_change`].
    pub fn change_state(&self, pieces: &[Piece<'_>]) -> Value {
        let diff: String = pieces.iter().map(|piece| piece.patch.as_str()).collect();
        self.state("diff", diff.into(), pieces)
    }

    /// The state for [`about_file`].
    pub fn files_state(&self, pieces: &[Piece<'_>]) -> Value {
        let item = |piece: &Piece<'_>| json!({ "path": piece.path, "patch": piece.patch });
        self.state("files", pieces.iter().map(item).collect(), pieces)
    }

    fn state(&self, key: &str, patches: Value, pieces: &[Piece<'_>]) -> Value {
        let mut state = Map::new();
        state.insert("task".into(), self.task.as_str().into());
        state.insert(key.into(), patches);
        // A rule such as "with a test" must know that the test is in another slice.
        let shown: BTreeSet<&RepoPath> = pieces.iter().map(|piece| piece.path).collect();
        let others: Vec<_> = self
            .names
            .iter()
            .filter(|path| !shown.contains(*path))
            .collect();
        if !others.is_empty() {
            state.insert("also_changed_but_not_shown".into(), json!(others));
        }
        if pieces.iter().any(|piece| piece.patch.contains(MARKER)) {
            state.insert("note".into(), MARKER_NOTE.into());
        }
        state.into()
    }
}

/// Takes from the middle, since a request tends to stand before or after what was pasted.
fn fit_task(task: &str, room: Size) -> String {
    let mut fitted = task.to_owned();
    let mut end_bytes = task.len().min(room.bytes) / 2;
    while !Size::of(&fitted).fits(room) && end_bytes > 0 {
        end_bytes = end_bytes / 8 * 7;
        let head = &task[..task.floor_char_boundary(end_bytes)];
        let tail = &task[task.ceil_char_boundary(task.len() - end_bytes)..];
        fitted = format!("{head}\n[…]\n{tail}");
    }
    fitted
}

pub(super) fn about_change(rule: &Rule) -> Question {
    question("the change in `diff`", rule)
}

pub(super) fn about_file(rule: &Rule, path: &RepoPath) -> Question {
    question(&format!("the change to `{path}` in `files`"), rule)
}

fn question(subject: &str, rule: &Rule) -> Question {
    let instructions = format!(
        "Does {subject} violate rule {}? The rule: {}",
        rule.id, rule.text
    );
    let mut innocent =
        String::from("The change keeps to the rule, or the rule has no bearing on it.");
    if let Some(allowed) = &rule.allowed {
        innocent = format!("{innocent} This is allowed: {allowed}");
    }
    Question::noul(instructions, &rule.violation, &innocent)
}
